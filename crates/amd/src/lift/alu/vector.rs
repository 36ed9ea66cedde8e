//! The vector ALU: sorts instructions by the shape of their operands and results.

use shaderlift_ir::Value;

use super::anatomy::{Format, Parts};
use super::compare::Relation;
use super::integer::{self, Sum};
use super::lanes::{self, Policy};
use super::meaning::compute;
use super::operands::{self, Operands, element, has};
use super::relative::{self, Indexed};
use super::{bits, division, pair};
use crate::isa::Opcode::{self, *};
use crate::isa::{Encoding, Instruction, Omod, Operand, Swizzle, Type, Valu};
use crate::lift::{Lifted, Lifter, unsupported};

#[inline]
pub(super) fn lift(l: &mut Lifter, instruction: &Instruction, valu: &Valu) -> Lifted {
    let opcode = instruction.opcode;
    if IS_WORDWISE[opcode as usize]
        && matches!(valu.swizzle, Swizzle::None)
        && valu.abs | valu.neg == 0
        && !valu.clamp
        && valu.omod == Omod::None
        && let Operand::Vgpr(register) = valu.dst
    {
        return lift_wordwise(l, opcode, valu, register).ok_or_else(|| unsupported(instruction));
    }
    lift_any(l, instruction, valu)
}

/// By opcode, whether it makes one word from words of its own lane, as most do.
static IS_WORDWISE: [bool; Opcode::ALL.len()] = {
    const fn is_word(ty: Type) -> bool {
        matches!(ty, Type::B32 | Type::I32 | Type::F32)
    }
    let (mut table, mut index) = ([false; _], 0);
    while index < table.len() {
        let (opcode, info) = (Opcode::ALL[index], Opcode::ALL[index].info());
        let [x, y, z] = info.src;
        table[opcode as usize] = matches!(info.encoding, Encoding::Vop1 | Encoding::Vop2 | Encoding::Vop3)
            && is_word(info.dst)
            && is_word(x)
            && (is_word(y) || matches!(y, Type::None))
            && (is_word(z) || matches!(z, Type::None))
            && !has_rules_of_its_own(opcode);
        index += 1;
    }
    table
};

/// The opcodes on words that [`lift_any`] or their operands treat apart.
const fn has_rules_of_its_own(opcode: Opcode) -> bool {
    matches!(
        opcode,
        v_readfirstlane_b32 | v_readlane_b32 | v_writelane_b32 | v_permlane16_b32 | v_permlanex16_b32
    ) || matches!(
        opcode,
        v_swap_b32 | v_swaprel_b32 | v_movrels_b32 | v_movreld_b32 | v_movrelsd_b32 | v_movrelsd_2_b32
    ) || matches!(opcode, v_add_co_u32 | v_sub_co_u32 | v_subrev_co_u32 | v_div_scale_f32 | v_div_fmas_f32)
        || matches!(opcode, v_mbcnt_lo_u32_b32 | v_mbcnt_hi_u32_b32 | v_alignbit_b32 | v_alignbyte_b32)
}

/// What [`lift_any`] comes to for such an opcode, without modifiers.
#[inline(never)]
fn lift_wordwise(l: &mut Lifter, opcode: Opcode, valu: &Valu, register: u8) -> Option<()> {
    let (types, exec) = (opcode.info().src, l.exec());
    let mut source = |index: usize| {
        if types[index] == Type::None { Value::ZERO } else { l.read(valu.src[index], types[index]) }
    };
    let sources = [source(0), source(1), source(2)];
    let result = compute(&mut l.b, opcode, sources, false)?;
    l.set_vgpr_where(register, exec, result);
    Some(())
}

#[inline(never)]
fn lift_any(l: &mut Lifter, instruction: &Instruction, valu: &Valu) -> Lifted {
    let opcode = instruction.opcode;
    match opcode {
        v_nop | v_pipeflush | v_clrexcp => {}
        v_readfirstlane_b32 | v_readlane_b32 | v_writelane_b32 => move_by_lane(l, opcode, valu),
        v_permlane16_b32 | v_permlanex16_b32 => permute(l, opcode, valu),
        v_swap_b32 | v_swaprel_b32 => swap(l, opcode, valu),
        v_movrels_b32 | v_movreld_b32 | v_movrelsd_b32 | v_movrelsd_2_b32 => move_relative(l, opcode, valu),
        _ => calculate(&mut Operands::new(l, opcode, valu, None)).ok_or_else(|| unsupported(instruction))?,
    }
    Ok(())
}

#[inline]
fn calculate(o: &mut Operands) -> Option<()> {
    let (opcode, info, clamp) = (o.opcode, o.info, o.valu.clamp);
    let sum = Sum { signed: info.dst.is_signed(), saturates: clamp };
    match opcode {
        _ if info.encoding == Encoding::Vopc => {
            let holds = compare(o);
            o.write_mask(holds);
        }
        _ if info.dst.is_packed() => {
            let halves = [half_of_result(o, false)?, half_of_result(o, true)?];
            let packed = bits::pack(&mut o.l.b, halves);
            o.write_bits(packed);
        }
        _ if info.src[0].is_packed() => dot2(o, sum),
        v_add_co_u32 | v_add_co_ci_u32 | v_sub_co_u32 | v_sub_co_ci_u32 => carry(o),
        v_subrev_co_u32 | v_subrev_co_ci_u32 => carry(o),
        v_mad_u64_u32 | v_mad_i64_i32 => {
            let (x, y, addend) = (o.source(0), o.source(1), o.pair(2));
            let (total, top) = sum.multiply_add64(&mut o.l.b, x, y, addend);
            o.write_words(&total);
            o.write_mask(top);
        }
        v_lshlrev_b64 | v_lshrrev_b64 | v_ashrrev_i64 => {
            let (count, x) = (o.source(0), o.pair(1));
            let shifted = match opcode {
                v_lshlrev_b64 => pair::shift_left(&mut o.l.b, x, count),
                _ => pair::shift_right(&mut o.l.b, x, count, sum.signed),
            };
            o.write_words(&shifted);
        }
        v_qsad_pk_u16_u8 | v_mqsad_pk_u16_u8 | v_mqsad_u32_u8 => sliding_distances(o, sum),
        v_div_scale_f32 | v_div_scale_f64 => {
            let sources = o.sources();
            let (scaled, needs_rescaling) = division::scale(&mut o.l.b, sources);
            o.write(scaled);
            o.write_mask(needs_rescaling);
        }
        v_div_fmas_f32 | v_div_fmas_f64 => {
            let (sources, needs_rescaling) = (o.sources(), o.mask(Operand::VCC));
            let quotient = division::fma_and_rescale(&mut o.l.b, sources, needs_rescaling);
            o.write(quotient);
        }
        v_mbcnt_lo_u32_b32 | v_mbcnt_hi_u32_b32 => {
            let (mask, addend) = (o.source(0), o.source(1));
            let count = match opcode {
                v_mbcnt_lo_u32_b32 => lanes::count_below_in_low_half(o.l, mask, addend),
                _ => lanes::count_below_in_high_half(o.l, mask, addend),
            };
            o.write(count);
        }
        _ => {
            let sources = o.sources();
            let result = compute(&mut o.l.b, opcode, sources, clamp)?;
            o.write(result);
        }
    }
    Some(())
}

fn compare(o: &mut Operands) -> Value {
    let [ty, second, _] = o.info.src;
    let relation = Relation::of(o.info);
    match ty {
        Type::B64 | Type::I64 => {
            let (x, y) = (o.pair(0), o.pair(1));
            relation.pairs(&mut o.l.b, x, y, ty.is_signed())
        }
        // Only a class test has sources of two types.
        Type::F16 if ty != second => {
            let (top, classes) = (o.half_bits(0), o.source(1));
            Parts { format: Format::HALF, top, rest: Value::ZERO }.is_in(&mut o.l.b, classes)
        }
        _ => {
            let (x, y) = (o.source(0), o.source(1));
            let b = &mut o.l.b;
            match ty {
                _ if ty != second => Parts::of(b, x).is_in(b, y),
                _ if ty.is_float() => relation.floats(b, x, y),
                _ => relation.words(b, x, y, ty.is_signed()),
            }
        }
    }
}

/// One half of a packed result. It comes from a half of each packed source, or from one plain source.
fn half_of_result(o: &mut Operands, high: bool) -> Option<Value> {
    let index = usize::from(high);
    let sources = match o.opcode {
        v_pack_b32_f16 if !o.valu.clamp => return Some(o.half_bits(index)),
        v_cvt_pkrtz_f16_f32 => {
            let x = o.source(index);
            let x = o.modified(x);
            return Some(o.l.b.f_to_half_rtz(x));
        }
        _ if o.info.src[0].is_packed() => [0, 1, 2].map(|index| o.element(index, high)),
        _ => [o.source(index), Value::ZERO, Value::ZERO],
    };
    let result = compute(&mut o.l.b, o.opcode, sources, o.valu.clamp)?;
    Some(o.narrow(result, element(o.info.dst)))
}

fn dot2(o: &mut Operands, sum: Sum) {
    let factors = [false, true].map(|high| [o.element(0, high), o.element(1, high)]);
    let addend = o.source(2);
    let b = &mut o.l.b;
    let total = if o.info.dst.is_float() {
        let [[x0, y0], [x1, y1]] = factors;
        let first = b.fmul(x0, y0);
        let both = b.ffma(x1, y1, first);
        b.fadd(both, addend)
    } else {
        sum.dot(b, &factors, addend)
    };
    o.write(total);
}

fn carry(o: &mut Operands) {
    let (x, y) = (o.source(0), o.source(1));
    let carry = if o.info.src[2] == Type::Mask { o.source(2) } else { Value::FALSE };
    let b = &mut o.l.b;
    let ((result, carry), limit) = match o.opcode {
        v_add_co_u32 | v_add_co_ci_u32 => (pair::add_with_carry(b, x, y, carry), Value::ONES),
        v_sub_co_u32 | v_sub_co_ci_u32 => (pair::subtract_with_borrow(b, x, y, carry), Value::ZERO),
        _ => (pair::subtract_with_borrow(b, y, x, carry), Value::ZERO),
    };
    let result = if o.valu.clamp { b.select(carry, limit, result) } else { result };
    o.write(result);
    o.write_mask(carry);
}

fn sliding_distances(o: &mut Operands, sum: Sum) {
    let (window, reference) = (o.pair(0), o.source(1));
    let distances = integer::sliding_distances(&mut o.l.b, window, reference, o.opcode != v_qsad_pk_u16_u8);
    if o.info.dst == Type::B128 {
        let addends: [Value; 4] = o.l.read_words(o.valu.src[2]);
        let totals = [0, 1, 2, 3].map(|index| sum.add(&mut o.l.b, distances[index], addends[index]));
        return o.write_words(&totals);
    }
    let addends = o.pair(2);
    let b = &mut o.l.b;
    let words = [0, 1].map(|word| {
        let totals = [0, 1].map(|half| {
            let addend = b.field(addends[word], 16 * half as u32, 16);
            let total = b.iadd(distances[2 * word + half], addend);
            if sum.saturates { integer::clamp(b, total, 16, false) } else { total }
        });
        bits::pack(b, totals)
    });
    o.write_words(&words);
}

/// Moves between a scalar and one lane of a VGPR, whether or not that lane is active.
fn move_by_lane(l: &mut Lifter, opcode: Opcode, valu: &Valu) {
    if opcode == v_readfirstlane_b32 {
        // With EXEC empty this reads lane 0, which is then inactive.
        let (value, exec) = (l.read_raw(valu.src[0], Type::B32), l.exec());
        let first = l.b.read_first(value, exec);
        return l.write(valu.dst, first);
    }
    let (value, number) = (l.read_raw(valu.src[0], Type::B32), l.read(valu.src[1], Type::B32));
    let (lane, last) = (l.lane(), l.wave_size() - 1);
    let number = l.b.and_imm(number, last);
    if let Operand::Vgpr(register) = valu.dst {
        let is_chosen = l.b.ieq(lane, number);
        l.set_vgpr_where(register, is_chosen, value);
    } else {
        let chosen = l.b.shuffle(value, number);
        l.write(valu.dst, chosen);
    }
}

fn permute(l: &mut Lifter, opcode: Opcode, valu: &Valu) {
    let raw = l.read_raw(valu.src[0], Type::B32);
    let table = [1, 2].map(|index| l.read(valu.src[index], Type::B32));
    let policy = Policy { fetch_inactive: has(valu.op_sel, 0), zero_fill: has(valu.op_sel, 1) };
    let fetched = lanes::permute(l, raw, table, opcode == v_permlanex16_b32, policy);
    if let Operand::Vgpr(register) = valu.dst {
        l.set_vgpr_where(register, fetched.writes, fetched.value);
    }
}

fn swap(l: &mut Lifter, opcode: Opcode, valu: &Valu) {
    let indices = if opcode == v_swaprel_b32 { relative::split_index(l) } else { [Value::ZERO; 2] };
    let places = [Indexed::new(valu.src[0], indices[0]), Indexed::new(valu.dst, indices[1])];
    let [source, destination] = places.map(|place| place.read(l, |l, register| l.read(register, Type::B32)));
    for (place, value) in places.into_iter().zip([destination, source]) {
        place.for_each(l, |l, register, is_hit| {
            let old = l.read(register, Type::B32);
            let merged = l.b.select(is_hit, value, old);
            l.write(register, merged);
        });
    }
}

fn move_relative(l: &mut Lifter, opcode: Opcode, valu: &Valu) {
    let [source_index, destination_index] = match opcode {
        v_movrels_b32 => [l.m0(), Value::ZERO],
        v_movreld_b32 => [Value::ZERO, l.m0()],
        v_movrelsd_b32 => [l.m0(); 2],
        _ => relative::split_index(l),
    };
    let reads_other_lanes = matches!(valu.swizzle, Swizzle::Dpp16(_) | Swizzle::Dpp8(_));
    let source = (opcode != v_movreld_b32).then(|| {
        Indexed::new(valu.src[0], source_index).read(l, |l, register| {
            if reads_other_lanes { l.read_raw(register, Type::B32) } else { l.read(register, Type::B32) }
        })
    });
    let mut operands = Operands::new(l, opcode, valu, source);
    let (value, guard) = (operands.source(0), operands.guard);
    Indexed::new(valu.dst, destination_index).for_each(l, |l, register, is_hit| {
        let Operand::Vgpr(register) = register else { return };
        let (placed, old) = (operands::place(l, opcode, valu, register, value), l.vgpr(register));
        let merged = l.b.select(is_hit, placed, old);
        l.set_vgpr_where(register, guard, merged);
    });
}
