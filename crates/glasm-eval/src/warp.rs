//! Runs 32 invocations together, with a mask of those that take each branch.

use crate::bindings::{Bound, Device};
use crate::opcodes::Opcode;
use crate::program::{Base, Instruction, Interpolation, Program};
use crate::registers::{LANES, Lanes, Registers, UNDEFINED, lanes_of};
use crate::{Result, alu};

/// A warp that runs longer is taken to be in an endless loop.
const MAX_TURNS: u32 = 1 << 24;

/// The lanes that wait for the end of a block.
enum Block {
    If { otherwise: u32, finished: u32 },
    Rep { broken: u32, continued: u32 },
}

pub(crate) struct Warp<'a> {
    pub program: &'a Program,
    pub bound: &'a Bound,
    pub registers: Registers<'a>,
    next: usize,
    started: u32,
    pub active: u32,
    /// The lanes that only serve derivatives, and write no memory.
    pub helpers: u32,
    pub killed: u32,
    blocks: Vec<Block>,
    turns: u32,
    /// The current instruction's result.
    pub result: [Lanes; 4],
}

impl<'a> Warp<'a> {
    pub fn new(program: &'a Program, bound: &'a Bound) -> Self {
        let (registers, blocks, result) = (Registers::new(&program.vectors), Vec::new(), [[0; LANES]; 4]);
        Warp {
            program,
            bound,
            registers,
            next: 0,
            started: 0,
            active: 0,
            helpers: 0,
            killed: 0,
            blocks,
            turns: 0,
            result,
        }
    }

    /// Starts up to 32 invocations. `attribute` gives a binding's value in a lane.
    pub fn start(
        &mut self,
        count: usize,
        attribute: impl Fn(&str, Interpolation, usize) -> Option<[u32; 4]>,
    ) -> Result<()> {
        self.started = u32::MAX >> (LANES - count.min(LANES));
        (self.next, self.active, self.helpers, self.killed, self.turns) = (0, self.started, 0, 0, 0);
        self.registers.forget();
        for input in &self.program.inputs {
            let local = self.bound.locals.get(&input.name).map(|&x| [x, 0, 0, 0]);
            for lane in lanes_of(self.started) {
                let value = local.or_else(|| attribute(&input.name, input.interpolation, lane));
                let value = value.ok_or_else(|| format!("nothing is bound to {}", input.name))?;
                for (component, bits) in self.registers.vectors[input.vector].iter_mut().zip(value) {
                    component[lane] = bits.into();
                }
            }
        }
        Ok(())
    }

    /// A result variable in a lane, if the program has it.
    pub fn output(&self, name: &str, lane: usize) -> Option<[u32; 4]> {
        let result = self.program.results.iter().find(|result| result.name == name)?;
        Some(self.registers.vectors[result.vector].each_ref().map(|component| component[lane] as u32))
    }

    /// Runs to the end, or gives the `BAR` at which it stops.
    pub fn run(&mut self, device: &mut Device) -> Result<Option<usize>> {
        while let Some(instruction) = self.program.instructions.get(self.next) {
            self.next += 1;
            self.step(instruction, device).map_err(|error| format!("line {}: {error}", instruction.line))?;
            if instruction.opcode == Opcode::Bar && self.active != 0 {
                return Ok(Some(self.next));
            }
        }
        Ok(None)
    }

    fn step(&mut self, instruction: &Instruction, device: &mut Device) -> Result<()> {
        let passing = |warp: &Self| {
            warp.active
                & (0..4).fold(0, |any, component| any | warp.registers.passes(instruction.test, component))
        };
        match (instruction.opcode, self.blocks.last_mut()) {
            (Opcode::Else, Some(Block::If { otherwise, finished })) => {
                *finished = std::mem::replace(&mut self.active, std::mem::take(otherwise));
                self.skip_if_idle(instruction);
            }
            (Opcode::EndIf, Some(Block::If { otherwise, finished })) => {
                self.active |= *otherwise | *finished;
                self.blocks.pop();
            }
            (Opcode::EndRep, Some(Block::Rep { broken, continued })) => {
                self.active |= std::mem::take(continued);
                self.turns += 1;
                if self.active == 0 {
                    self.active = *broken;
                    self.blocks.pop();
                } else if self.turns > MAX_TURNS {
                    return Err("the loop does not end".into());
                } else {
                    self.next = instruction.partner + 1;
                }
            }
            (Opcode::If, _) => {
                let taken = passing(self);
                self.blocks.push(Block::If { otherwise: self.active & !taken, finished: 0 });
                self.active = taken;
                self.skip_if_idle(instruction);
            }
            (Opcode::Rep, _) => {
                self.blocks.push(Block::Rep { broken: 0, continued: 0 });
                self.skip_if_idle(instruction);
            }
            _ if self.active == 0 => {}
            (Opcode::Brk | Opcode::Cont | Opcode::Ret, _) => self.leave(instruction.opcode, passing(self)),
            (Opcode::Kil, _) => self.kill(instruction),
            (Opcode::Bar, _) if self.active != self.started => return Err("BAR is in divergent flow".into()),
            (Opcode::Bar | Opcode::MemBar, _) => {}
            _ => self.execute(instruction, device)?,
        }
        Ok(())
    }

    fn skip_if_idle(&mut self, opener: &Instruction) {
        if self.active == 0 {
            self.next = opener.partner;
        }
    }

    fn leave(&mut self, opcode: Opcode, lanes: u32) {
        self.active &= !lanes;
        match (opcode, self.blocks.iter_mut().rfind(|block| matches!(block, Block::Rep { .. }))) {
            (Opcode::Brk, Some(Block::Rep { broken, .. })) => *broken |= lanes,
            (Opcode::Cont, Some(Block::Rep { continued, .. })) => *continued |= lanes,
            _ => {}
        }
    }

    /// A killed lane stops at once, so that a neighbour's later derivative is wrong.
    fn kill(&mut self, instruction: &Instruction) {
        let ty = instruction.ty;
        for component in 0..4 {
            let values = self.registers.read(&instruction.operands[0], component);
            for lane in lanes_of(self.active) {
                let is_negative = match ty.base {
                    Base::Float => ty.real(values[lane]) < 0.0,
                    Base::Signed => ty.signed(values[lane]) < 0,
                    Base::Unsigned => false,
                };
                self.killed |= u32::from(is_negative) << lane;
            }
        }
        self.active &= !self.killed;
    }

    fn execute(&mut self, instruction: &Instruction, device: &mut Device) -> Result<()> {
        let mask = instruction.destination.map_or(0, |destination| destination.mask);
        let written = (0..4).filter(|component| mask >> component & 1 == 1);
        if instruction.memory.is_some() || instruction.access.is_some() {
            self.result = [[UNDEFINED & instruction.ty.all_ones(); LANES]; 4];
            self.access_memory(instruction, device)?;
            self.access_texture(instruction, device)?;
        } else {
            for component in written.clone() {
                self.result[component] = alu::compute(&self.registers, instruction, component)
                    .ok_or("the opcode is not evaluated")?;
            }
        }
        let Some(destination) = &instruction.destination else { return Ok(()) };
        let lanes =
            [0, 1, 2, 3].map(|component| self.active & self.registers.passes(instruction.test, component));
        for component in written {
            let (values, ty) = (&mut self.result[component], destination.ty);
            if ty.base == Base::Float && instruction.has("SAT") {
                *values = values.map(|bits| ty.real_bits(ty.real(bits).clamp(0.0, 1.0)));
            }
            self.registers.write(destination, component, values, lanes[component], instruction.sets_codes)?;
        }
        Ok(())
    }
}
