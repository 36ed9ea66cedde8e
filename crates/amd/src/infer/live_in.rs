//! What a shader does with the SGPRs that it starts with.

use shaderlift_ir::{Function, Op, Terminator, Value};

use crate::flow::{Flow, written_sgprs};
use crate::isa::{Encoding, Fields, Instruction, M0, Opcode, Operand, Type};
use crate::lift::Register;

/// The registers that are read before they are written, each with its value in a simplified function.
pub(super) fn arguments(function: &Function) -> impl Iterator<Item = (Register, Value)> {
    let values = function.inputs().iter().filter(|&&value| function.op(value) == Op::Argument);
    values.map(|&value| (Register::from_variable(function.inst(value).aux()), value))
}

/// The register that a value is the first contents of.
pub(super) fn argument(function: &Function, value: Value) -> Option<Register> {
    let inst = function.inst(value);
    (inst.op == Op::Argument).then(|| Register::from_variable(inst.aux()))
}

/// Each use of a VGPR's first contents: the VGPR, the user, and which of its operands it is.
///
/// It leaves out what a write keeps of a register: the inactive lanes, or the other half.
/// Interpolation is left out too.
pub(super) fn vgpr_uses<'a>(
    flow: &'a Flow,
    function: &'a Function,
) -> impl Iterator<Item = (u8, Value, usize)> + 'a {
    let operands = function.instructions().flat_map(|user| {
        function.operands(user).iter().enumerate().map(move |(index, &operand)| (operand, user, index))
    });
    operands.filter_map(|(operand, user, index)| {
        let Register::Vgpr(number) = argument(function, operand)? else { return None };
        let register = Operand::Vgpr(number);
        let is_source = match flow.instruction_at(function.offset(user)).map(|instruction| instruction.fields)
        {
            Some(Fields::Valu(valu)) if function.op(user) == Op::Select => {
                valu.dst != register && valu.src.contains(&register)
            }
            Some(Fields::Valu(valu)) if valu.dst == register => valu.src.contains(&register),
            Some(Fields::Interp(_)) => false,
            _ => function.op(user) != Op::Select,
        };
        is_source.then_some((number, user, index))
    })
}

/// The SGPRs below `limit` whose first contents are used as numbers, in order.
///
/// Compilers also merge bits into masks that start as anything, which says nothing of the inputs.
/// Likewise a loop's variable may start as anything, so `through_phis` gives weaker evidence.
pub(super) fn numeric_sgprs(function: &Function, limit: u8, through_phis: bool) -> Vec<u8> {
    let only_carries = |value: Value| match function.op(value) {
        Op::Phi | Op::Select | Op::Not => true,
        Op::And | Op::Or | Op::Xor => function.word(function.operands(value)[1]).is_none(),
        _ => false,
    };
    let computes = |&value: &Value| !only_carries(value) && function.op(value) != Op::LaneBit;
    let mut work: Vec<Value> = function.instructions().filter(computes).collect();
    work.extend(function.blocks.iter().filter_map(|block| match block.terminator {
        Terminator::Branch(condition, ..) if only_carries(condition) => Some(condition),
        _ => None,
    }));
    let mut is_numeric = vec![false; function.value_count()];
    while let Some(user) = work.pop() {
        for &operand in function.operands(user) {
            if !std::mem::replace(&mut is_numeric[operand.index()], true)
                && only_carries(operand)
                && (through_phis || function.op(operand) != Op::Phi)
            {
                work.push(operand);
            }
        }
    }
    let mut sgprs: Vec<u8> = arguments(function)
        .filter_map(|(register, value)| match register {
            Register::Sgpr(number) if number < limit && is_numeric[value.index()] => Some(number),
            _ => None,
        })
        .collect();
    sgprs.sort_unstable();
    sgprs
}

/// The parts that first contents play, found by following copies from block to block.
#[derive(Default)]
pub(super) struct Roles {
    /// The highest SGPR that is part of a descriptor or an address.
    pub last_address: Option<u8>,
    /// The SGPR that is in M0 when attributes are interpolated.
    pub primitive_mask: Option<u8>,
    /// The SGPR that is added to the base of scratch memory.
    pub scratch_offset: Option<u8>,
}

#[derive(Clone, Copy)]
enum Holds {
    Other,
    Copy(u8),
    /// The low half of an address, with this SGPR added.
    Displaced(u8),
}

impl Roles {
    pub fn new(flow: &Flow) -> Self {
        let mut roles = Roles::default();
        let mut holds: [Holds; 128] = std::array::from_fn(|number| Holds::Copy(number as u8));
        for instruction in flow.blocks().iter().flat_map(|block| flow.instructions_of(block)) {
            let held = |operand: Operand, index: u8| match operand {
                Operand::Sgpr(first) => holds[usize::from((first + index) & 127)],
                _ => Holds::Other,
            };
            roles.observe(instruction, held);
            let results = match (instruction.opcode, instruction.fields) {
                (Opcode::s_mov_b32 | Opcode::s_mov_b64, Fields::Salu(salu)) => {
                    [0, 1].map(|index| held(salu.src[0], index))
                }
                (Opcode::s_add_u32, Fields::Salu(salu)) => match salu.src.map(|source| held(source, 0)) {
                    [Holds::Copy(x), Holds::Copy(y)] => [Holds::Displaced(x.max(y)), Holds::Other],
                    [_, Holds::Copy(added)] => [Holds::Displaced(added), Holds::Other],
                    _ => [Holds::Other; 2],
                },
                _ => [Holds::Other; 2],
            };
            for (index, register) in written_sgprs(instruction).enumerate() {
                holds[usize::from(register & 127)] = results.get(index).copied().unwrap_or(Holds::Other);
            }
        }
        roles.scratch_offset = roles.scratch_offset.filter(|&offset| Some(offset) > roles.last_address);
        roles
    }

    fn observe(&mut self, instruction: &Instruction, held: impl Fn(Operand, u8) -> Holds) {
        let mut address = |operand: Operand, ty: Type| {
            for index in 0..ty.dwords(false) {
                if let Holds::Copy(number @ ..64) = held(operand, index) {
                    self.last_address = self.last_address.max(Some(number));
                }
            }
        };
        let scratch_base = match instruction.fields {
            Fields::Smem(smem) => return address(smem.base, instruction.info().src[0]),
            Fields::Flat(flat) if instruction.encoding == Encoding::Global => {
                return address(flat.saddr, Type::B64);
            }
            Fields::Image(image) => {
                address(image.resource, if image.r128 { Type::B128 } else { Type::B256 });
                return address(image.sampler, Type::B128);
            }
            Fields::Buffer(buffer) => {
                address(buffer.resource, Type::B128);
                buffer.resource
            }
            Fields::Salu(salu) if instruction.opcode == Opcode::s_setreg_b32 => salu.src[0],
            Fields::Interp(_) => {
                if let Holds::Copy(number @ ..=32) = held(Operand::Sgpr(M0), 0) {
                    self.primitive_mask.get_or_insert(number);
                }
                return;
            }
            _ => return,
        };
        if let Holds::Displaced(number) = held(scratch_base, 0) {
            self.scratch_offset = self.scratch_offset.max(Some(number));
        }
    }
}

/// How many SGPRs from `first` on hold user data, in a stage where only the scratch offset follows.
pub(super) fn user_sgprs(function: &Function, roles: &Roles, first: u8) -> u32 {
    let limit = roles.scratch_offset.filter(|&offset| offset > first).unwrap_or(u8::MAX).min(first + 32);
    numeric_sgprs(function, limit, true).last().map_or(0, |last| (last + 1).saturating_sub(first).into())
}
