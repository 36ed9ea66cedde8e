//! The state of one wave.

use shaderlift_amd::isa::Target;
use shaderlift_amd::lift::{FloatMode, Register};

use super::program::{Program, Unit};
use crate::gpu::JUNK;
use crate::wave::{MAX_LANES, Row, mask_of};

/// The first of two registers, after the machine's own, in which an instruction says where the wave goes.
pub(super) const TRANSFER: usize = Register::COUNT as usize;

pub(super) fn is_scalar(register: u32) -> bool {
    register >= Register::COUNT
        || !matches!(Register::from_variable(register), Register::Vgpr(_) | Register::Exec | Register::Alive)
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Status {
    Running,
    AtBarrier,
    Ended,
}

/// One component of an export target.
pub(super) struct Exported {
    pub target: Target,
    pub component: usize,
    /// The lanes that have exported it.
    pub lanes: u64,
    /// Whether the values are 16 bits wide.
    pub compressed: bool,
    pub values: Row,
}

/// What a wave leaves outside its registers.
#[derive(Default)]
pub(super) struct Effects {
    pub exports: Vec<Exported>,
    /// The payload of `MSG_GS_ALLOC_REQ`.
    pub allocation: Option<u32>,
    /// For each lane of a legacy geometry shader, the lengths of the strips that it has emitted.
    pub strips: Vec<Vec<u32>>,
    /// Word n of a lane's scratch memory is at n times the wave's size, plus the lane.
    pub scratch: Vec<[u8; 4]>,
}

pub(super) struct Wave {
    pub(super) registers: Vec<Row>,
    pub(super) pc: u64,
    pub(super) float_mode: FloatMode,
    pub(super) status: Status,
    pub(super) effects: Effects,
    pub(super) index: usize,
    size: usize,
    next_sgpr: u8,
}

impl Wave {
    /// A wave at its entry point, with its first `active` lanes on and its user data in place.
    pub(super) fn new(program: &Program, index: usize, active: usize) -> Self {
        let mut wave = Wave {
            registers: vec![[JUNK; MAX_LANES]; TRANSFER + 2],
            pc: program.address,
            float_mode: program.machine.float_mode,
            status: Status::Running,
            effects: Effects::default(),
            index,
            size: program.wave_size(),
            next_sgpr: if matches!(program.unit, Unit::Gs | Unit::Hs) { 8 } else { 0 },
        };
        wave.set(Register::Scc, 0, 0);
        for lane in 0..wave.size {
            wave.set(Register::Exec, lane, (lane < active).into());
            wave.set(Register::Alive, lane, (lane < active).into());
        }
        program.user_data.iter().for_each(|&word| wave.push_sgpr(word));
        wave
    }

    /// A wave of a GS or HS group, with every lane on and s0 to s5 filled but for s2 and s4.
    /// `counts` are how many threads of the group have its first job and its second.
    pub(super) fn merged(program: &Program, index: usize, waves: usize, counts: [usize; 2]) -> Self {
        let size = program.wave_size();
        let mut wave = Wave::new(program, index, size);
        let unit = if program.unit == Unit::Hs { "HS" } else { "GS" };
        for (number, half) in [(0, "LO"), (1, "HI")] {
            wave.set_sgpr(number, program.state.get(&format!("SPI_SHADER_USER_DATA_ADDR_{half}_{unit}")));
        }
        let [first, second] = counts.map(|count| count.saturating_sub(index * size).min(size));
        wave.set_sgpr(3, (first | second << 8 | index << 24 | waves << 28) as u32);
        wave.set_sgpr(5, program.scratch_offset(index));
        wave
    }

    /// The wave's number in its group.
    pub fn index(&self) -> usize {
        self.index
    }

    /// The number of lanes.
    pub fn size(&self) -> usize {
        self.size
    }

    /// A register in one lane. A Boolean is 0 or 1.
    pub fn read(&self, register: Register, lane: usize) -> u32 {
        let variable = register.variable();
        self.registers[variable as usize][if is_scalar(variable) { 0 } else { lane % self.size }]
    }

    /// The lanes in which a Boolean such as [`Register::Exec`] holds.
    pub fn mask(&self, register: Register) -> u64 {
        mask_of(&self.registers[register.variable() as usize][..self.size])
    }

    pub(super) fn set(&mut self, register: Register, lane: usize, value: u32) {
        self.registers[register.variable() as usize][lane] = value;
    }

    pub(super) fn set_sgpr(&mut self, number: u8, value: u32) {
        self.set(Register::Sgpr(number), 0, value);
    }

    /// Fills the next free SGPR.
    pub(super) fn push_sgpr(&mut self, value: u32) {
        self.set_sgpr(self.next_sgpr, value);
        self.next_sgpr += 1;
    }

    /// Fills consecutive VGPRs of one lane.
    pub(super) fn set_vgprs(&mut self, first: u8, lane: usize, values: &[u32]) {
        (first..).zip(values).for_each(|(number, &value)| self.set(Register::Vgpr(number), lane, value));
    }

    /// What one lane has exported.
    pub(super) fn exports(&self, lane: usize) -> impl Iterator<Item = (&Exported, u32)> {
        let exports = self.effects.exports.iter().filter(move |exported| exported.lanes >> lane & 1 != 0);
        exports.map(move |exported| (exported, exported.values[lane]))
    }
}
