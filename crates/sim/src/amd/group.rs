//! Steps the waves that share an LDS and a barrier.

use shaderlift_amd::isa::Opcode;
use shaderlift_amd::lift::{Register, Transfer};

use super::pixel::Attributes;
use super::program::Program;
use super::surroundings::Reach;
use super::view::View;
use super::wave::{Status, TRANSFER};
use super::{Gpu, Wave};
use crate::Result;
use crate::debug::Executed;
use crate::gpu::{LAUNCH_STEPS, SCRATCH_WORDS_PER_STEP, TURN};

pub(super) struct Group<'a> {
    pub waves: Vec<Wave>,
    lds: Vec<u8>,
    attributes: &'a Attributes,
}

impl<'a> Group<'a> {
    /// Runs waves to their end, and gives them back.
    pub fn run(
        gpu: &mut Gpu,
        program: &mut Program,
        waves: Vec<Wave>,
        attributes: &'a Attributes,
    ) -> Result<Vec<Wave>> {
        gpu.budget.spend(LAUNCH_STEPS * waves.len() as u64)?;
        if let Some(probe) = &mut gpu.probe {
            probe.launch(program.machine.stage, waves.len(), program.wave_size());
        }
        let mut group = Group { waves, lds: vec![gpu.junk(); program.lds_bytes], attributes };
        while group.waves.iter().any(|wave| wave.status != Status::Ended) {
            for index in gpu.turns(group.waves.len()) {
                for _ in 0..TURN {
                    let Wave { status: Status::Running, pc, .. } = group.waves[index] else { break };
                    group.step(gpu, program, index).map_err(|error| program.locate(error, pc))?;
                }
            }
            // A barrier does not wait for waves that have ended.
            if group.waves.iter().all(|wave| wave.status != Status::Running) {
                let waiting = group.waves.iter_mut().filter(|wave| wave.status == Status::AtBarrier);
                waiting.for_each(|wave| wave.status = Status::Running);
            }
        }
        let scratch_words: usize = group.waves.iter().map(|wave| wave.effects.scratch.len()).sum();
        gpu.budget.spend(scratch_words as u64 / SCRATCH_WORDS_PER_STEP)?;
        Ok(group.waves)
    }

    /// Runs one instruction of one wave.
    fn step(&mut self, gpu: &mut Gpu, program: &mut Program, index: usize) -> Result<()> {
        let wave = &mut self.waves[index];
        let instruction = program.instruction(&gpu.memory, wave.pc)?;
        let mut lanes = 0;
        if let Some(probe) = &mut gpu.probe {
            let offset = wave.pc.wrapping_sub(program.address) as u32;
            probe.before(index, &View { wave, state: program.state }, offset, &|| instruction.to_string())?;
            lanes = wave.mask(Register::Exec) & wave.mask(Register::Alive);
        }
        let fragment = program.fragment(gpu, wave, &instruction)?;
        gpu.budget.spend(fragment.steps)?;
        let wave_size = wave.size();
        let [low, high] = [Register::FlatScratchLow, Register::FlatScratchHigh]
            .map(|register| u64::from(wave.registers[register.variable() as usize][0]));
        let mut reach = Reach {
            junk: gpu.junk(),
            memory: &mut gpu.memory,
            gds: &mut gpu.gds,
            codecs: &mut gpu.codecs,
            lds: &mut self.lds,
            effects: &mut wave.effects,
            attributes: self.attributes,
            image: fragment.image,
            wave_size,
            wave_index: index,
            scratch_bytes: program.scratch.1,
            scratch_address: low | high << 32,
        };
        gpu.evaluator.run(&fragment.routine, wave_size, u64::MAX, &mut wave.registers, &mut reach)?;
        wave.float_mode = fragment.float_mode;
        let [low, high] = [TRANSFER, TRANSFER + 1].map(|register| u64::from(wave.registers[register][0]));
        match (fragment.transfer, instruction.branch_target()) {
            (Transfer::End, _) => wave.status = Status::Ended,
            (Transfer::Jump(_), _) => wave.pc = low | high << 32,
            (Transfer::Branch(_), Some(target)) if low != 0 => {
                wave.pc = wave.pc.wrapping_add_signed(target - i64::from(instruction.offset));
            }
            _ => wave.pc = wave.pc.wrapping_add(instruction.length.into()),
        }
        if instruction.opcode == Opcode::s_barrier {
            wave.status = Status::AtBarrier;
        }
        let Gpu { probe: Some(probe), evaluator, memory, .. } = gpu else { return Ok(()) };
        let executed = Executed { routine: &fragment.routine, evaluator, memory, lanes, registers: &[] };
        probe.after(index, &View { wave, state: program.state }, &executed)
    }
}
