//! Makes one instruction ready to evaluate.

use shaderlift_amd::format;
use shaderlift_amd::image::{Access, Operands, Operation, PENDING};
use shaderlift_amd::isa::{Fields, Instruction, Opcode, Operand};
use shaderlift_amd::lift::{FloatMode, Machine, Register, Transfer, lift_step};
use shaderlift_amd::resolve::direct;
use shaderlift_ir::texel::Numeric;
use shaderlift_ir::{Builder, Diagnostic, Inst, Op, Type, Value, rewrite};

use super::wave::{TRANSFER, is_scalar};
use crate::Result;
use crate::gpu::IMAGE_STEPS;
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
                Some(convert_image_data(b, value, access))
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

/// Moves the choice and the packing of components out of an image operation, into IR.
fn convert_image_data(b: &mut Builder, pending: Value, access: Access) -> Value {
    let op = b.function.op(pending);
    let mut list = b.function.operands(pending).to_vec();
    let operands = Operands::from_slice(&list);
    let layout = b.function.word(operands.image[1]).and_then(|word| format::layout(word >> 20 & 0x1ff));
    let numeric = layout.map_or(Numeric::Float, |layout| layout.numeric);
    if access.operation == Operation::Store || access.operation == Operation::StoreBits {
        let data = list.len() - operands.data.len();
        list[data..].copy_from_slice(&access.collect(b, numeric, operands.data));
    }
    let tuple = b.list(op, Type::Tuple, PENDING, 0, &list);
    if access.operation.writes() {
        return tuple;
    }
    let results = [0, 1, 2, 3].map(|component| b.extract(tuple, component));
    let words = access.deliver(b, numeric, results);
    b.tuple(&words)
}
