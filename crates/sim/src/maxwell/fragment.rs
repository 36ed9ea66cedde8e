//! Makes one instruction ready to evaluate.

use shaderlift_ir::texel::Numeric;
use shaderlift_ir::{Builder, Diagnostic, Inst, Op, Type, rewrite};
use shaderlift_maxwell::isa::Instruction;
use shaderlift_maxwell::lift::{Machine, lift_step, texture};
use shaderlift_maxwell::resolve::direct;
use shaderlift_resources::image::{Access, PENDING};

use super::warp::GUARD;
use crate::Result;
use crate::gpu::IMAGE_STEPS;
use crate::image::convert_data;
use crate::wave::Routine;

pub(super) struct Fragment {
    pub instruction: Instruction,
    /// It leaves the instruction's guard in the warp's [`GUARD`] row.
    pub routine: Routine,
    /// What the routine's pending operations do, by their `aux`.
    pub images: Vec<Access>,
    pub steps: u64,
}

impl Fragment {
    pub fn new(instruction: Instruction, machine: Machine) -> Result<(Self, Vec<Diagnostic>)> {
        let mut step = lift_step(&instruction, machine)?;
        let mut b = Builder::new(&mut step.function);
        let writes = step.writes.iter().map(|&(variable, value)| (variable.number(), value));
        for (row, value) in writes.chain([(GUARD as u32, step.guard)]) {
            b.push(Inst::new(Op::Set, Type::Void, 0, &[value]).with_aux(row));
        }
        let mut images = Vec::new();
        rewrite(&mut step.function, |b, value| match b.function.inst(value) {
            inst @ Inst { op: Op::PendingRead | Op::PendingWrite, imm: PENDING, .. } => {
                let access = texture::access(inst.aux());
                images.push(access);
                Some(convert_data(b, value, access, Numeric::Float, images.len() as u32 - 1))
            }
            _ => direct::lower(b, value),
        });
        let routine = Routine::new(&step.function, |_| false, |memory| memory != direct::CONSTANTS)?;
        let steps = 1 + routine.len() as u64 / 16 + IMAGE_STEPS * images.len() as u64;
        Ok((Fragment { instruction, routine, images, steps }, step.warnings))
    }
}
