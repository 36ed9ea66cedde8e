//! Makes one instruction ready to evaluate.

use shaderlift_amd::format;
use shaderlift_amd::image::{Access, Operands, PENDING};
use shaderlift_amd::isa::{Fields, Instruction, Opcode, Operand};
use shaderlift_amd::lift::{FloatMode, Machine, Register, Transfer, lift_step};
use shaderlift_amd::resolve::direct;
use shaderlift_ir::texel::Numeric;
use shaderlift_ir::{Builder, Diagnostic, Function, Inst, Op, Type, Value, rewrite};

use super::wave::{TRANSFER, is_scalar};
use crate::Result;
use crate::gpu::IMAGE_STEPS;
use crate::image::convert_data;
use crate::wave::Routine;

pub(super) struct Fragment {
    pub routine: Routine,
    /// The condition or the target is left in the wave's [`TRANSFER`] registers.
    pub transfer: Transfer,
    pub float_mode: FloatMode,
    /// What the routine's pending operation does. Its data are whole components, not the words of registers.
    pub image: Option<Access>,
    pub steps: u64,
}

/// The register whose value decides what IR an instruction becomes: one that holds a format or a float mode.
pub(super) fn deciding_register(instruction: &Instruction) -> Option<Register> {
    let (operand, index) = match instruction.fields {
        Fields::Buffer(buffer) => (buffer.resource, 3),
        Fields::Image(image) if image.d16 => (image.resource, 1),
        Fields::Salu(salu) if instruction.opcode == Opcode::s_setreg_b32 => (salu.src[0], 0),
        _ => return None,
    };
    match operand {
        Operand::Sgpr(first @ ..=shaderlift_amd::isa::M0) => Some(Register::Sgpr(first + index)),
        _ => None,
    }
}

impl Fragment {
    /// `address` is the instruction's own, and `known` is the value of its [`deciding_register`].
    pub fn new(
        instruction: &Instruction,
        address: u64,
        machine: Machine,
        known: Option<(Register, u32)>,
    ) -> Result<(Self, Vec<Diagnostic>)> {
        let mut step = lift_step(instruction, machine, known.as_slice())?;
        let transferred: &[Value] = match &step.transfer {
            Transfer::Branch(condition) => std::slice::from_ref(condition),
            Transfer::Jump(target) => target,
            Transfer::Next | Transfer::End => &[],
        };
        let mut b = Builder::new(&mut step.function);
        let writes = step.writes.iter().map(|&(register, value)| (register.variable(), value));
        for (register, value) in writes.chain((TRANSFER as u32..).zip(transferred.iter().copied())) {
            b.push(Inst::new(Op::Set, Type::Void, 0, &[value]).with_aux(register));
        }
        let origin = address.wrapping_sub(instruction.offset.into());
        let mut image = None;
        rewrite(&mut step.function, |b, value| match b.function.inst(value) {
            Inst { op: Op::CodeAddress, imm, .. } => Some(b.u32((origin >> (32 * imm)) as u32)),
            inst @ Inst { op: Op::PendingRead | Op::PendingWrite, imm: PENDING, .. } => {
                let access = *image.insert(step.images.get(inst.aux()));
                Some(convert_data(b, value, access, numeric(b.function, value), 0))
            }
            _ => direct::lower(b, value),
        });
        let routine = Routine::new(&step.function, is_scalar, |memory| memory == direct::PRIVATE)?;
        let steps = if image.is_some() { IMAGE_STEPS } else { 1 + routine.len() as u64 / 16 };
        Ok((
            Fragment { routine, transfer: step.transfer, float_mode: step.float_mode, image, steps },
            step.warnings,
        ))
    }
}

/// How the components of the image that a pending operation names are read, if its T# is known.
fn numeric(function: &Function, pending: Value) -> Numeric {
    let operands = Operands::from_slice(function.operands(pending));
    let layout = function.word(operands.image[1]).and_then(|word| format::layout(word >> 20 & 0x1ff));
    layout.map_or(Numeric::Float, |layout| layout.numeric)
}
