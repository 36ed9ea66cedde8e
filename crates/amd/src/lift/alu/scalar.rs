//! The scalar ALU. A 32-bit operand is handled as a pair whose high word is zero.

use shaderlift_ir::{Builder, Op, Value};

use super::compare::Relation;
use super::pair::{self, Pair};
use super::relative::{self, Indexed};
use super::{bits, integer};
use crate::isa::Opcode::{self, *};
use crate::isa::{Encoding, Instruction, Operand, Salu, Type};
use crate::lift::{Lifted, Lifter, unsupported};

pub(super) fn lift(l: &mut Lifter, instruction: &Instruction, salu: &Salu) -> Lifted {
    let (opcode, info) = (instruction.opcode, instruction.info());
    let [x, y] = [0, 1].map(|index| read(l, salu.src[index], info.src[index]));
    if matches!(info.encoding, Encoding::Sopc | Encoding::Sopk) && info.dst == Type::None {
        let holds = compare(&mut l.b, opcode, x, y);
        l.set_scc(holds);
    } else if let Some(logic) = Logic::of(opcode) {
        let result = logic.apply(&mut l.b, info.dst, x, y);
        write_and_test(l, salu.dst, info.dst, result);
    } else if let Some((logic, saves_old)) = Logic::on_exec(opcode) {
        let old = read(l, Operand::EXEC, info.dst);
        let new = logic.apply(&mut l.b, info.dst, x, old);
        write(l, salu.dst, info.dst, if saves_old { old } else { new });
        write_and_test(l, Operand::EXEC, info.dst, new);
    } else if let Some(result) = plain(l, opcode, salu.dst, x, y) {
        write(l, salu.dst, info.dst, result);
    } else if let Some(result) = tested(l, opcode, x, y) {
        write_and_test(l, salu.dst, info.dst, result);
    } else if let Some((result, flag)) = flagged(l, opcode, x[0], y[0]) {
        l.write(salu.dst, result);
        l.set_scc(flag);
    } else {
        move_relative(l, opcode, salu, x).ok_or_else(|| unsupported(instruction))?;
    }
    Ok(())
}

fn is_wide(ty: Type) -> bool {
    matches!(ty, Type::B64 | Type::I64)
}

fn word(x: Value) -> Pair {
    [x, Value::ZERO]
}

fn read(l: &mut Lifter, operand: Operand, ty: Type) -> Pair {
    if is_wide(ty) { l.read_pair(operand, ty) } else { word(l.read(operand, ty)) }
}

fn write(l: &mut Lifter, dst: Operand, ty: Type, value: Pair) {
    if is_wide(ty) { l.write_pair(dst, value) } else { l.write(dst, value[0]) }
}

fn write_and_test(l: &mut Lifter, dst: Operand, ty: Type, value: Pair) {
    write(l, dst, ty, value);
    let is_nonzero = pair::is_nonzero(&mut l.b, if is_wide(ty) { value } else { word(value[0]) });
    l.set_scc(is_nonzero);
}

fn compare(b: &mut Builder, opcode: Opcode, x: Pair, y: Pair) -> Value {
    let info = opcode.info();
    match opcode {
        s_bitcmp0_b32 | s_bitcmp1_b32 | s_bitcmp0_b64 | s_bitcmp1_b64 => {
            let is_high = if is_wide(info.src[0]) { pair::is_in_high_word(b, y[0]) } else { Value::FALSE };
            let word = b.select(is_high, x[1], x[0]);
            let is_set = bits::test(b, word, y[0]);
            if matches!(opcode, s_bitcmp1_b32 | s_bitcmp1_b64) { is_set } else { b.not(is_set) }
        }
        s_cmp_eq_u64 | s_cmp_lg_u64 => Relation::of(info).pairs(b, x, y, false),
        _ => Relation::of(info).words(b, x[0], y[0], info.src[0].is_signed()),
    }
}

/// A bitwise operation, and which of its operands or result is inverted.
#[derive(Clone, Copy)]
struct Logic(Op, Invert);

#[derive(Clone, Copy, PartialEq)]
enum Invert {
    Nothing,
    First,
    Second,
    Result,
}

impl Logic {
    fn of(opcode: Opcode) -> Option<Self> {
        Some(match opcode {
            s_and_b32 | s_and_b64 => Logic(Op::And, Invert::Nothing),
            s_or_b32 | s_or_b64 => Logic(Op::Or, Invert::Nothing),
            s_xor_b32 | s_xor_b64 => Logic(Op::Xor, Invert::Nothing),
            s_andn2_b32 | s_andn2_b64 => Logic(Op::And, Invert::Second),
            s_orn2_b32 | s_orn2_b64 => Logic(Op::Or, Invert::Second),
            s_nand_b32 | s_nand_b64 => Logic(Op::And, Invert::Result),
            s_nor_b32 | s_nor_b64 => Logic(Op::Or, Invert::Result),
            s_xnor_b32 | s_xnor_b64 => Logic(Op::Xor, Invert::Result),
            _ => return None,
        })
    }

    /// An operation whose second operand and result are EXEC, and whether the destination gets the old EXEC.
    fn on_exec(opcode: Opcode) -> Option<(Self, bool)> {
        Some(match opcode {
            s_and_saveexec_b32 | s_and_saveexec_b64 => (Logic(Op::And, Invert::Nothing), true),
            s_or_saveexec_b32 | s_or_saveexec_b64 => (Logic(Op::Or, Invert::Nothing), true),
            s_xor_saveexec_b32 | s_xor_saveexec_b64 => (Logic(Op::Xor, Invert::Nothing), true),
            s_andn1_saveexec_b32 | s_andn1_saveexec_b64 => (Logic(Op::And, Invert::First), true),
            s_orn1_saveexec_b32 | s_orn1_saveexec_b64 => (Logic(Op::Or, Invert::First), true),
            s_andn2_saveexec_b32 | s_andn2_saveexec_b64 => (Logic(Op::And, Invert::Second), true),
            s_orn2_saveexec_b32 | s_orn2_saveexec_b64 => (Logic(Op::Or, Invert::Second), true),
            s_nand_saveexec_b32 | s_nand_saveexec_b64 => (Logic(Op::And, Invert::Result), true),
            s_nor_saveexec_b32 | s_nor_saveexec_b64 => (Logic(Op::Or, Invert::Result), true),
            s_xnor_saveexec_b32 | s_xnor_saveexec_b64 => (Logic(Op::Xor, Invert::Result), true),
            s_andn1_wrexec_b32 | s_andn1_wrexec_b64 => (Logic(Op::And, Invert::First), false),
            s_andn2_wrexec_b32 | s_andn2_wrexec_b64 => (Logic(Op::And, Invert::Second), false),
            _ => return None,
        })
    }

    fn apply(self, b: &mut Builder, ty: Type, x: Pair, y: Pair) -> Pair {
        let Logic(op, inverted) = self;
        let invert = |b: &mut Builder, which: Invert, x: Value| if inverted == which { b.not(x) } else { x };
        let mut result = [Value::ZERO; 2];
        for half in 0..usize::from(ty.dwords(true)) {
            let operands = [invert(b, Invert::First, x[half]), invert(b, Invert::Second, y[half])];
            let combined = b.pure(op, &operands);
            result[half] = invert(b, Invert::Result, combined);
        }
        result
    }
}

/// The operations that leave SCC alone.
fn plain(l: &mut Lifter, opcode: Opcode, dst: Operand, x: Pair, y: Pair) -> Option<Pair> {
    let ty = opcode.info().dst;
    let b = &mut l.b;
    Some(match opcode {
        s_mov_b32 | s_mov_b64 | s_movk_i32 => x,
        s_cselect_b32 | s_cselect_b64 => {
            let scc = l.scc();
            pair::select(&mut l.b, scc, x, y)
        }
        s_cmov_b32 | s_cmov_b64 | s_cmovk_i32 => {
            let (scc, old) = (l.scc(), read(l, dst, ty));
            pair::select(&mut l.b, scc, x, old)
        }
        s_bitset0_b32 | s_bitset0_b64 | s_bitset1_b32 | s_bitset1_b64 => {
            let one = b.u32(1);
            let bit = if is_wide(ty) { pair::shift_left(b, word(one), x[0]) } else { word(b.shl(one, x[0])) };
            let sets = matches!(opcode, s_bitset1_b32 | s_bitset1_b64);
            let logic = if sets { Logic(Op::Or, Invert::Nothing) } else { Logic(Op::And, Invert::Second) };
            let old = read(l, dst, ty);
            logic.apply(&mut l.b, ty, old, bit)
        }
        s_mul_i32 | s_mulk_i32 => word(b.imul(x[0], y[0])),
        s_mul_hi_u32 => word(b.umul_hi(x[0], y[0])),
        s_mul_hi_i32 => word(b.smul_hi(x[0], y[0])),
        s_bfm_b32 => word(bits::field_mask(b, x[0], y[0])),
        s_bfm_b64 => {
            let mask = pair::low_mask(b, x[0]);
            pair::shift_left(b, mask, y[0])
        }
        s_pack_ll_b32_b16 => word(bits::pack(b, [x[0], y[0]])),
        s_pack_lh_b32_b16 => word(bits::insert(b, y[0], x[0], 0, 16)),
        s_pack_hh_b32_b16 => {
            let low = b.shr_imm(x[0], 16);
            word(bits::insert(b, y[0], low, 0, 16))
        }
        s_brev_b32 => word(b.bit_reverse(x[0])),
        s_brev_b64 => bits::reverse64(b, x),
        s_ff1_i32_b32 => word(b.find_lsb(x[0])),
        s_ff1_i32_b64 => word(bits::find_lsb64(b, x)),
        s_ff0_i32_b32 => {
            let inverse = b.not(x[0]);
            word(b.find_lsb(inverse))
        }
        s_ff0_i32_b64 => {
            let inverse = x.map(|half| b.not(half));
            word(bits::find_lsb64(b, inverse))
        }
        s_flbit_i32_b32 => word(bits::leading_zeros(b, x[0])),
        s_flbit_i32 => {
            let magnitude = bits::without_sign(b, x[0], x[0]);
            word(bits::leading_zeros(b, magnitude))
        }
        s_flbit_i32_b64 | s_flbit_i32_i64 => {
            let top = if opcode == s_flbit_i32_i64 { x[1] } else { Value::ZERO };
            let magnitude = x.map(|half| bits::without_sign(b, half, top));
            let reversed = bits::reverse64(b, magnitude);
            word(bits::find_lsb64(b, reversed))
        }
        s_sext_i32_i8 => word(b.signed_field(x[0], 0, 8)),
        s_sext_i32_i16 => word(b.signed_field(x[0], 0, 16)),
        s_bitreplicate_b64_b32 => [0, 16].map(|first| {
            let half = b.field(x[0], first, 16);
            bits::replicate(b, half)
        }),
        _ => return None,
    })
}

/// The other operations after which SCC says whether the result is not zero.
fn tested(l: &mut Lifter, opcode: Opcode, x: Pair, y: Pair) -> Option<Pair> {
    let info = opcode.info();
    let signed = info.dst.is_signed();
    let is_lane_mask = is_wide(info.dst) == l.wave64();
    let b = &mut l.b;
    Some(match opcode {
        s_not_b32 => word(b.not(x[0])),
        s_not_b64 => x.map(|half| b.not(half)),
        s_lshl_b32 => word(b.shl(x[0], y[0])),
        s_lshr_b32 => word(b.shr(x[0], y[0])),
        s_ashr_i32 => word(b.sar(x[0], y[0])),
        s_lshl_b64 => pair::shift_left(b, x, y[0]),
        s_lshr_b64 | s_ashr_i64 => pair::shift_right(b, x, y[0], signed),
        s_bfe_u32 | s_bfe_i32 => word(bits::scalar_extract(b, x[0], y[0], signed)),
        s_bfe_u64 | s_bfe_i64 => bits::scalar_extract64(b, x, y[0], signed),
        s_abs_i32 => word(integer::absolute(b, x[0])),
        s_absdiff_i32 => {
            let difference = b.isub(x[0], y[0]);
            word(integer::absolute(b, difference))
        }
        s_bcnt0_i32_b32 | s_bcnt0_i32_b64 | s_bcnt1_i32_b32 | s_bcnt1_i32_b64 => {
            let [low, high] = x.map(|half| b.bit_count(half));
            let ones = b.iadd(low, high);
            if matches!(opcode, s_bcnt1_i32_b32 | s_bcnt1_i32_b64) {
                return Some(word(ones));
            }
            let width = b.u32(32 * u32::from(info.src[0].dwords(true)));
            word(b.isub(width, ones))
        }
        s_wqm_b32 | s_wqm_b64 if is_lane_mask && x.iter().any(|&half| b.function.op(half) != Op::Const) => {
            let bit = b.lane_bit(x[0], x[1]);
            let in_quad = b.quad_any(bit);
            [0, 1].map(|half| b.ballot(in_quad, half))
        }
        s_wqm_b32 | s_wqm_b64 => x.map(|half| bits::whole_quads(b, half)),
        s_quadmask_b32 | s_quadmask_b64 => {
            let [low, high] = x.map(|half| bits::quad_mask(b, half));
            let high = b.shl_imm(high, 8);
            word(b.or(low, high))
        }
        _ => return None,
    })
}

/// The arithmetic that gives SCC a meaning of its own.
fn flagged(l: &mut Lifter, opcode: Opcode, x: Value, y: Value) -> Option<(Value, Value)> {
    let carry = if matches!(opcode, s_addc_u32 | s_subb_u32) { l.scc() } else { Value::FALSE };
    let b = &mut l.b;
    let signed = |b: &mut Builder, op: Op| {
        let result = b.pure(op, &[x, y]);
        (result, integer::overflows(b, op, x, y, result))
    };
    let shift_and_add = |b: &mut Builder, count: u32| {
        let (shifted, lost) = (b.shl_imm(x, count), b.shr_imm(x, 32 - count));
        let (sum, carry) = pair::add_with_carry(b, shifted, y, Value::FALSE);
        let has_lost = b.ine(lost, Value::ZERO);
        (sum, b.or(carry, has_lost))
    };
    Some(match opcode {
        s_add_u32 | s_addc_u32 => pair::add_with_carry(b, x, y, carry),
        s_sub_u32 | s_subb_u32 => pair::subtract_with_borrow(b, x, y, carry),
        s_add_i32 | s_addk_i32 => signed(b, Op::IAdd),
        s_sub_i32 => signed(b, Op::ISub),
        s_min_i32 => (b.smin(x, y), b.slt(x, y)),
        s_min_u32 => (b.umin(x, y), b.ult(x, y)),
        s_max_i32 => (b.smax(x, y), b.slt(y, x)),
        s_max_u32 => (b.umax(x, y), b.ult(y, x)),
        s_lshl1_add_u32 => shift_and_add(b, 1),
        s_lshl2_add_u32 => shift_and_add(b, 2),
        s_lshl3_add_u32 => shift_and_add(b, 3),
        s_lshl4_add_u32 => shift_and_add(b, 4),
        _ => return None,
    })
}

fn move_relative(l: &mut Lifter, opcode: Opcode, salu: &Salu, mut value: Pair) -> Option<()> {
    let [source_index, destination_index] = match opcode {
        s_movrels_b32 | s_movrels_b64 => [Some(l.m0()), None],
        s_movreld_b32 | s_movreld_b64 => [None, Some(l.m0())],
        s_movrelsd_2_b32 => relative::split_index(l).map(Some),
        _ => return None,
    };
    let ty = opcode.info().dst;
    let words = usize::from(ty.dwords(true));
    let halves = |base: Operand, index: Value| [Indexed::new(base, index), Indexed::new(base, index).next()];
    if let Some(index) = source_index {
        for (word, source) in value.iter_mut().zip(halves(salu.src[0], index)).take(words) {
            *word = source.read(l, |l, register| l.read(register, Type::B32));
        }
    }
    let Some(index) = destination_index else {
        write(l, salu.dst, ty, value);
        return Some(());
    };
    for (word, destination) in value.into_iter().zip(halves(salu.dst, index)).take(words) {
        destination.for_each(l, |l, register, is_hit| {
            let old = l.read(register, Type::B32);
            let merged = l.b.select(is_hit, word, old);
            l.write(register, merged);
        });
    }
    Some(())
}
