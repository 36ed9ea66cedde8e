//! What a compute wave starts with.

use shaderlift_input::{FactValue, Facts, Finding};
use shaderlift_ir::{Builder, Builtin, Diagnostic, Function, Interface, Op, Program, Stage, Value};

use super::registers::Registers;
use super::{Evidence, Start, Surface, bind_leaving_dead_code, decide_user_sgprs, fact_names, stray_export};
use crate::lift::{Register, Slot};

/// The most threads in a workgroup.
pub(crate) const MAX_THREADS: u32 = 1024;
pub(crate) const WORKGROUP_SIZE: &str = "workgroup-size";

fact_names! {
    /// What the SGPRs after user data may hold, in the hardware's order.
    SystemSgpr {
        GroupX = "group-x",
        GroupY = "group-y",
        GroupZ = "group-z",
        /// The number of waves in the group, and this wave's index.
        WaveInfo = "wave-info",
        ScratchOffset = "scratch-offset",
    }
}

/// What the code shows.
pub(crate) struct Findings {
    pub workgroup_size: Finding<[u32; 3]>,
    pub user_sgprs: Finding<u32>,
    pub system_sgprs: Finding<Vec<SystemSgpr>>,
}

fn stated_size(registers: Registers) -> Option<Finding<[u32; 3]>> {
    let size = ["COMPUTE_NUM_THREAD_X", "COMPUTE_NUM_THREAD_Y", "COMPUTE_NUM_THREAD_Z"]
        .map(|name| registers.state.bits(name, 15, 0));
    registers.knows("COMPUTE_NUM_THREAD_X").then(|| Finding::given(size, "COMPUTE_NUM_THREAD"))
}

fn stated_system_sgprs(registers: Registers) -> Option<Finding<Vec<SystemSgpr>>> {
    registers.finding(registers.rsrc(2), |word| {
        let enabled = SystemSgpr::ALL.iter().zip([7, 8, 9, 10, 0]).filter(|&(_, bit)| word >> bit & 1 != 0);
        enabled.map(|(&sgpr, _)| sgpr).collect()
    })
}

#[derive(Clone, Debug)]
pub(crate) struct Compute {
    workgroup_size: [u32; 3],
    user_sgprs: u8,
    system_sgprs: Vec<SystemSgpr>,
}

impl Compute {
    pub fn decide(facts: &mut Facts, evidence: Evidence<Findings>) -> Result<Self, Diagnostic> {
        let workgroup_size =
            facts.decide(WORKGROUP_SIZE, evidence.find(stated_size, |code| &code.workgroup_size))?;
        let threads = workgroup_size.iter().fold(1, |product: u32, &size| product.saturating_mul(size));
        if !(1..=MAX_THREADS).contains(&threads) {
            let wanted = format!("from 1 to {MAX_THREADS} threads in all");
            return Err(Facts::invalid(WORKGROUP_SIZE, &workgroup_size.show(), &wanted));
        }
        let user_sgprs =
            decide_user_sgprs(facts, evidence.find(Registers::user_sgprs, |code| &code.user_sgprs))?;
        let system_sgprs =
            facts.decide("system-sgprs", evidence.find(stated_system_sgprs, |code| &code.system_sgprs))?;
        Ok(Compute { workgroup_size, user_sgprs, system_sgprs })
    }

    fn threads(&self) -> u32 {
        self.workgroup_size.iter().product()
    }

    pub fn uses_scratch(&self) -> bool {
        self.system_sgprs.contains(&SystemSgpr::ScratchOffset)
    }

    /// Whether the last wave has lanes without a thread.
    pub fn is_padded(&self, wave_size: u32) -> bool {
        !self.threads().is_multiple_of(wave_size)
    }

    pub fn program(&self, mut function: Box<Function>) -> Result<Program, Diagnostic> {
        bind_leaving_dead_code(&mut function, &mut &*self)?;
        let interface = Interface { workgroup_size: self.workgroup_size, ..Interface::default() };
        Ok(Program { stage: Stage::Compute, function, interface })
    }

    pub(super) fn start_of(&self, register: Register) -> Start {
        match register {
            Register::Sgpr(number) if number < self.user_sgprs => Start::Input(Op::UserData, number.into()),
            Register::Sgpr(number) => match self.system_sgprs.get(usize::from(number - self.user_sgprs)) {
                Some(SystemSgpr::GroupX) => Start::builtin(Builtin::GroupX),
                Some(SystemSgpr::GroupY) => Start::builtin(Builtin::GroupY),
                Some(SystemSgpr::GroupZ) => Start::builtin(Builtin::GroupZ),
                Some(SystemSgpr::WaveInfo) => Start::Built,
                Some(SystemSgpr::ScratchOffset) => Start::ZERO,
                None => Start::Anything,
            },
            Register::Vgpr(axis @ 0..3) if self.workgroup_size[usize::from(axis)] == 1 => Start::ZERO,
            Register::Vgpr(axis @ 0..3) => {
                Start::builtin([Builtin::LocalX, Builtin::LocalY, Builtin::LocalZ][usize::from(axis)])
            }
            _ => Start::Anything,
        }
    }

    /// The one register that takes code to fill, and its contents.
    pub fn built_start(&self, b: &mut Builder) -> Option<(Register, Value)> {
        let place = self.system_sgprs.iter().position(|&sgpr| sgpr == SystemSgpr::WaveInfo)?;
        Some((Register::Sgpr(self.user_sgprs + place as u8), self.wave_info(b)))
    }

    /// The count of waves in 5:0, this wave's index in 11:6 and 24:20, and in 31 whether it is first.
    fn wave_info(&self, b: &mut Builder) -> Value {
        let wave_size = b.function.wave_size;
        let waves = self.threads().div_ceil(wave_size);
        let thread = if waves == 1 { Value::ZERO } else { b.builtin(Builtin::LocalIndex) };
        let index = b.shr_imm(thread, wave_size.ilog2());
        let index = b.and_imm(index, waves.next_power_of_two() - 1);
        let (is_first, top_bit) = (b.ieq(index, Value::ZERO), b.u32(1 << 31));
        let fields = [b.shl_imm(index, 6), b.shl_imm(index, 20), b.select(is_first, top_bit, Value::ZERO)];
        let count = b.u32(waves);
        fields.into_iter().fold(count, |word, field| b.or(word, field))
    }
}

impl Surface for &Compute {
    fn entry(&mut self, b: &mut Builder, register: Register, _: Value) -> Option<Value> {
        self.start_of(register).value(b, |b| Some(self.wave_info(b)))
    }

    fn export(&mut self, _: &mut Builder, _: Slot, _: Value, _: Value) -> Result<(), Diagnostic> {
        Err(stray_export())
    }
}
