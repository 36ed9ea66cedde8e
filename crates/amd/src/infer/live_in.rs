//! What a shader does with the SGPRs that it starts with.

use shaderlift_ir::{Function, Op, Terminator, Value};

use crate::flow::{Flow, ignores_sgprs, written_sgprs};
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
pub(super) fn vgpr_uses(flow: &Flow, function: &Function) -> Vec<(u8, Value, usize)> {
    let mut uses = Vec::with_capacity(16);
    function.instructions().for_each(|user| {
        let mut has_argument = false;
        function.visit_operands(user, |operand| has_argument |= function.op(operand) == Op::Argument);
        if !has_argument {
            return;
        }
        for (index, &operand) in function.operands(user).iter().enumerate() {
            if let Some(Register::Vgpr(number)) = argument(function, operand)
                && is_source(flow, function, user, Operand::Vgpr(number))
            {
                uses.push((number, user, index));
            }
        }
    });
    uses
}

fn is_source(flow: &Flow, function: &Function, user: Value, register: Operand) -> bool {
    match flow.instruction_at(function.offset(user)).map(|instruction| &instruction.fields) {
        Some(Fields::Valu(valu)) if function.op(user) == Op::Select => {
            valu.dst != register && valu.src.contains(&register)
        }
        Some(Fields::Valu(valu)) if valu.dst == register => valu.src.contains(&register),
        Some(Fields::Interp(_)) => false,
        _ => function.op(user) != Op::Select,
    }
}

/// The SGPRs whose first contents are used as numbers, as bits.
///
/// Compilers also merge bits into masks that start as anything, which says nothing of the inputs.
pub(super) struct Numeric {
    pub plainly: u128,
    /// A loop's variable may start as anything too, so this is weaker evidence.
    pub through_phis: u128,
}

impl Numeric {
    pub fn new(function: &Function) -> Self {
        let only_carries = |value: Value| match function.op(value) {
            Op::Phi | Op::Select | Op::Not => true,
            Op::And | Op::Or | Op::Xor => function.word(function.inst(value).args[1]).is_none(),
            _ => false,
        };
        let sgprs = |is_numeric: &[bool]| {
            arguments(function).fold(0, |set: u128, (register, value)| match register {
                Register::Sgpr(number) if is_numeric[value.index()] => set | 1 << number,
                _ => set,
            })
        };
        let mut is_numeric = vec![false; function.value_count()];
        for block in function.blocks.iter().rev() {
            if let Terminator::Branch(condition, ..) = block.terminator {
                is_numeric[condition.index()] = true;
            }
            for &user in block.insts.iter().rev() {
                let computes = function.op(user) != Op::LaneBit;
                if computes && (is_numeric[user.index()] || !only_carries(user)) {
                    function.visit_operands(user, |operand| is_numeric[operand.index()] = true);
                }
            }
        }
        let plainly = sgprs(&is_numeric);
        let phis = function.blocks.iter().flat_map(|block| &block.phis);
        let mut work: Vec<Value> = phis.copied().filter(|phi| is_numeric[phi.index()]).collect();
        while let Some(user) = work.pop() {
            for &operand in function.operands(user) {
                if !std::mem::replace(&mut is_numeric[operand.index()], true) && only_carries(operand) {
                    work.push(operand);
                }
            }
        }
        Numeric { plainly, through_phis: sgprs(&is_numeric) }
    }
}

/// One more than the highest SGPR of a set that is below `limit`, or zero.
pub(super) fn end_below(sgprs: u128, limit: u8) -> u8 {
    (u128::BITS - (sgprs & ((1 << limit) - 1)).leading_zeros()) as u8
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
        let in_order = flow.blocks().iter().flat_map(|block| flow.instructions_of(block));
        in_order.filter(|instruction| !ignores_sgprs(instruction)).for_each(|instruction| {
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
        });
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
    end_below(Numeric::new(function).through_phis, limit).saturating_sub(first).into()
}
