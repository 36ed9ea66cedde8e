//! The vector operations that take widened sources to one widened result.
//!
//! One arm serves an operation's 16-bit, packed, 32-bit and 64-bit opcodes; see [`super::operands`].

use shaderlift_ir::{Builder, Op, Value};

use super::float::{self, Cube};
use super::integer::{self, Sum};
use super::operands::element;
use super::{anatomy, bits, division, pair};
use crate::isa::Opcode::{self, *};
use crate::isa::Type;

/// The result, or `None` for an opcode that is not of this kind. `clamp` counts for integers only.
#[inline]
pub(super) fn compute(b: &mut Builder, opcode: Opcode, sources: [Value; 3], clamp: bool) -> Option<Value> {
    float_arithmetic(b, opcode, sources)
        .or_else(|| bitwise(b, opcode, sources))
        .or_else(|| integer_arithmetic(b, opcode, sources, clamp))
        .or_else(|| conversion(b, opcode, sources))
}

/// `outer(inner(x, y), z)`.
fn chain(b: &mut Builder, inner: Op, outer: Op, [x, y, z]: [Value; 3]) -> Value {
    let first = b.pure(inner, &[x, y]);
    b.pure(outer, &[first, z])
}

fn float_arithmetic(b: &mut Builder, opcode: Opcode, sources: [Value; 3]) -> Option<Value> {
    let [x, y, z] = sources;
    Some(match opcode {
        v_add_f16 | v_add_f32 | v_add_f64 | v_pk_add_f16 => b.fadd(x, y),
        v_sub_f16 | v_sub_f32 => b.fsub(x, y),
        v_subrev_f16 | v_subrev_f32 => b.fsub(y, x),
        v_mul_f16 | v_mul_f32 | v_mul_f64 | v_pk_mul_f16 => b.fmul(x, y),
        v_fma_f16 | v_fmac_f16 | v_fmamk_f16 | v_fmaak_f16 | v_pk_fma_f16 | v_pk_fmac_f16 => b.ffma(x, y, z),
        v_fma_f32 | v_fmac_f32 | v_fmamk_f32 | v_fmaak_f32 | v_fma_f64 => b.ffma(x, y, z),
        v_fma_mix_f32 | v_fma_mixlo_f16 | v_fma_mixhi_f16 => b.ffma(x, y, z),
        v_mad_f32 | v_mac_f32 | v_madmk_f32 | v_madak_f32 => chain(b, Op::FMul, Op::FAdd, sources),
        v_mul_legacy_f32 => float::multiply_legacy(b, x, y),
        v_mad_legacy_f32 | v_mac_legacy_f32 => {
            let product = float::multiply_legacy(b, x, y);
            b.fadd(product, z)
        }
        v_fma_legacy_f32 | v_fmac_legacy_f32 => float::fma_legacy(b, sources),
        v_mullit_f32 => float::multiply_for_lighting(b, sources),
        v_min_f16 | v_min_f32 | v_min_f64 | v_pk_min_f16 => b.fmin(x, y),
        v_max_f16 | v_max_f32 | v_max_f64 | v_pk_max_f16 => b.fmax(x, y),
        v_min3_f16 | v_min3_f32 => chain(b, Op::FMin, Op::FMin, sources),
        v_max3_f16 | v_max3_f32 => chain(b, Op::FMax, Op::FMax, sources),
        v_med3_f16 | v_med3_f32 => float::median(b, sources),
        v_floor_f16 | v_floor_f32 | v_floor_f64 => b.floor(x),
        v_ceil_f16 | v_ceil_f32 | v_ceil_f64 => b.ceil(x),
        v_trunc_f16 | v_trunc_f32 | v_trunc_f64 => b.trunc(x),
        v_rndne_f16 | v_rndne_f32 | v_rndne_f64 => b.round_even(x),
        v_fract_f16 | v_fract_f32 | v_fract_f64 => float::fraction(b, x, opcode.info().dst),
        v_rcp_f16 | v_rcp_f32 | v_rcp_iflag_f32 | v_rcp_f64 => float::reciprocal(b, x),
        v_sqrt_f16 | v_sqrt_f32 | v_sqrt_f64 => b.sqrt(x),
        v_rsq_f16 | v_rsq_f32 | v_rsq_f64 => b.rsq(x),
        v_exp_f16 | v_exp_f32 => b.exp2(x),
        v_log_f16 | v_log_f32 => b.log2(x),
        v_sin_f16 | v_sin_f32 => {
            let angle = float::radians(b, x);
            b.sin(angle)
        }
        v_cos_f16 | v_cos_f32 => {
            let angle = float::radians(b, x);
            b.cos(angle)
        }
        v_ldexp_f16 | v_ldexp_f32 | v_ldexp_f64 => b.ldexp(x, y),
        v_frexp_mant_f16 | v_frexp_mant_f32 | v_frexp_mant_f64 => anatomy::split(b, x).0,
        v_frexp_exp_i16_f16 | v_frexp_exp_i32_f32 | v_frexp_exp_i32_f64 => anatomy::split(b, x).1,
        v_div_fixup_f16 | v_div_fixup_f32 | v_div_fixup_f64 => division::fix_up(b, sources),
        v_trig_preop_f64 => division::two_over_pi_segment(b, x, y),
        v_cubeid_f32 => Cube::new(b, sources).face(b),
        v_cubesc_f32 => Cube::new(b, sources).s(b),
        v_cubetc_f32 => Cube::new(b, sources).t(b),
        v_cubema_f32 => Cube::new(b, sources).twice_major_axis(b),
        _ => return None,
    })
}

fn bitwise(b: &mut Builder, opcode: Opcode, sources: [Value; 3]) -> Option<Value> {
    let [x, y, z] = sources;
    let shift16 = |b: &mut Builder, op: Op| {
        let count = b.and_imm(x, 15);
        b.pure(op, &[y, count])
    };
    Some(match opcode {
        v_mov_b32 => x,
        v_cndmask_b32 => b.select(z, y, x),
        v_not_b32 => b.not(x),
        v_and_b32 => b.and(x, y),
        v_or_b32 => b.or(x, y),
        v_xor_b32 => b.xor(x, y),
        v_xnor_b32 => chain(b, Op::Xor, Op::Xor, [x, y, Value::ONES]),
        v_or3_b32 => chain(b, Op::Or, Op::Or, sources),
        v_xor3_b32 => chain(b, Op::Xor, Op::Xor, sources),
        v_and_or_b32 => chain(b, Op::And, Op::Or, sources),
        v_lshl_or_b32 => chain(b, Op::Shl, Op::Or, sources),
        v_lshlrev_b32 => b.shl(y, x),
        v_lshrrev_b32 => b.shr(y, x),
        v_ashrrev_i32 => b.sar(y, x),
        v_lshlrev_b16 | v_pk_lshlrev_b16 => shift16(b, Op::Shl),
        v_lshrrev_b16 | v_pk_lshrrev_b16 => shift16(b, Op::Shr),
        v_ashrrev_i16 | v_pk_ashrrev_i16 => shift16(b, Op::Sar),
        v_bfe_u32 => bits::extract(b, x, y, z, false),
        v_bfe_i32 => bits::extract(b, x, y, z, true),
        v_bfi_b32 => bits::blend(b, x, y, z),
        v_bfm_b32 => bits::field_mask(b, x, y),
        v_bfrev_b32 => b.bit_reverse(x),
        v_ffbl_b32 => b.find_lsb(x),
        v_ffbh_u32 => bits::leading_zeros(b, x),
        v_ffbh_i32 => {
            let magnitude = bits::without_sign(b, x, x);
            bits::leading_zeros(b, magnitude)
        }
        v_bcnt_u32_b32 => {
            let count = b.bit_count(x);
            b.iadd(count, y)
        }
        v_alignbit_b32 => pair::funnel_right(b, [y, x], z),
        // The manual reads five bits of the count. AMD's later manuals correct that to two.
        v_alignbyte_b32 => {
            let count = b.shl_imm(z, 3);
            pair::funnel_right(b, [y, x], count)
        }
        v_perm_b32 => bits::permute_bytes(b, [y, x], z),
        _ => return None,
    })
}

fn integer_arithmetic(b: &mut Builder, opcode: Opcode, sources: [Value; 3], clamp: bool) -> Option<Value> {
    let [x, y, z] = sources;
    let signed = opcode.info().dst.is_signed();
    let sum = Sum { signed, saturates: clamp };
    let low24 = |b: &mut Builder| [x, y].map(|factor| bits::field(b, factor, 0, 24, signed));
    let add_distances = |b: &mut Builder, width: u32, masked: bool, first: u32| {
        let distances = integer::sum_of_distances(b, x, y, width, masked);
        let placed = b.shl_imm(distances, first);
        sum.add(b, placed, z)
    };
    Some(match opcode {
        v_add_nc_u32 | v_add_nc_i32 => sum.add(b, x, y),
        v_sub_nc_u32 | v_sub_nc_i32 => sum.subtract(b, x, y),
        v_subrev_nc_u32 => sum.subtract(b, y, x),
        v_add3_u32 => chain(b, Op::IAdd, Op::IAdd, sources),
        v_xad_u32 => chain(b, Op::Xor, Op::IAdd, sources),
        v_lshl_add_u32 => chain(b, Op::Shl, Op::IAdd, sources),
        v_add_lshl_u32 => chain(b, Op::IAdd, Op::Shl, sources),
        v_mul_lo_u32 | v_mul_lo_i32 => b.imul(x, y),
        v_mul_hi_u32 => b.umul_hi(x, y),
        v_mul_hi_i32 => b.smul_hi(x, y),
        v_mul_u32_u24 | v_mul_i32_i24 | v_mad_u32_u24 | v_mad_i32_i24 => {
            let [x, y] = low24(b);
            sum.multiply_add(b, x, y, z)
        }
        v_mul_hi_u32_u24 | v_mul_hi_i32_i24 => {
            let [x, y] = low24(b);
            pair::multiply(b, x, y, signed)[1]
        }
        v_mad_u32_u16 | v_mad_i32_i16 => {
            let product = b.imul(x, y);
            sum.add(b, product, z)
        }
        v_min_u16 | v_min_u32 | v_pk_min_u16 => b.umin(x, y),
        v_max_u16 | v_max_u32 | v_pk_max_u16 => b.umax(x, y),
        v_min_i16 | v_min_i32 | v_pk_min_i16 => b.smin(x, y),
        v_max_i16 | v_max_i32 | v_pk_max_i16 => b.smax(x, y),
        v_min3_u16 | v_min3_u32 => chain(b, Op::UMin, Op::UMin, sources),
        v_max3_u16 | v_max3_u32 => chain(b, Op::UMax, Op::UMax, sources),
        v_min3_i16 | v_min3_i32 => chain(b, Op::SMin, Op::SMin, sources),
        v_max3_i16 | v_max3_i32 => chain(b, Op::SMax, Op::SMax, sources),
        v_med3_u16 | v_med3_u32 => integer::median(b, [Op::UMin, Op::UMax], sources),
        v_med3_i16 | v_med3_i32 => integer::median(b, [Op::SMin, Op::SMax], sources),
        v_dot4_u32_u8 | v_dot4_i32_i8 | v_dot4c_i32_i8 => sum.dot_of_fields(b, 8, sources),
        v_dot8_u32_u4 | v_dot8_i32_i4 => sum.dot_of_fields(b, 4, sources),
        v_sad_u8 => add_distances(b, 8, false, 0),
        v_sad_hi_u8 => add_distances(b, 8, false, 16),
        v_msad_u8 => add_distances(b, 8, true, 0),
        v_sad_u16 => add_distances(b, 16, false, 0),
        v_sad_u32 => add_distances(b, 32, false, 0),
        v_lerp_u8 => integer::average_bytes(b, sources),
        _ => return short_arithmetic(b, opcode, sources, clamp),
    })
}

/// Arithmetic on 16 bits, which a word holds exactly.
fn short_arithmetic(b: &mut Builder, opcode: Opcode, sources: [Value; 3], clamp: bool) -> Option<Value> {
    let [x, y, _] = sources;
    let exact = match opcode {
        v_sub_nc_u16 | v_pk_sub_u16 if clamp => return Some(integer::saturating(b, Op::ISub, x, y, false)),
        v_sub_nc_u16 | v_sub_nc_i16 | v_pk_sub_u16 | v_pk_sub_i16 => b.isub(x, y),
        v_add_nc_u16 | v_add_nc_i16 | v_pk_add_u16 | v_pk_add_i16 => b.iadd(x, y),
        v_mul_lo_u16 | v_pk_mul_lo_u16 => b.imul(x, y),
        v_mad_u16 | v_mad_i16 | v_pk_mad_u16 | v_pk_mad_i16 => chain(b, Op::IMul, Op::IAdd, sources),
        _ => return None,
    };
    Some(if clamp { integer::clamp(b, exact, 16, opcode.info().dst.is_signed()) } else { exact })
}

/// An instruction that packs two conversions has this meaning for each of its sources.
fn conversion(b: &mut Builder, opcode: Opcode, sources: [Value; 3]) -> Option<Value> {
    let x = sources[0];
    let signed = element(opcode.info().dst) == Type::I16;
    let byte = |b: &mut Builder, position: u32| {
        let byte = b.field(x, 8 * position, 8);
        b.u_to_f(byte)
    };
    Some(match opcode {
        v_cvt_f32_f16 | v_cvt_f16_f32 | v_pack_b32_f16 => x,
        v_cvt_f64_f32 => b.f_to_double(x),
        v_cvt_f32_f64 => b.double_to_f(x),
        v_cvt_f32_i32 | v_cvt_f16_i16 => b.s_to_f(x),
        v_cvt_f32_u32 | v_cvt_f16_u16 => b.u_to_f(x),
        v_cvt_f64_i32 => b.s_to_double(x),
        v_cvt_f64_u32 => b.u_to_double(x),
        v_cvt_i32_f32 | v_cvt_i32_f64 => b.f_to_s(x),
        v_cvt_u32_f32 | v_cvt_u32_f64 => b.f_to_u(x),
        v_cvt_i16_f16 | v_cvt_u16_f16 => {
            let whole = if signed { b.f_to_s(x) } else { b.f_to_u(x) };
            integer::clamp(b, whole, 16, signed)
        }
        v_cvt_flr_i32_f32 => {
            let whole = b.floor(x);
            b.f_to_s(whole)
        }
        v_cvt_rpi_i32_f32 => float::round_half_up(b, x),
        v_cvt_f32_ubyte0 => byte(b, 0),
        v_cvt_f32_ubyte1 => byte(b, 1),
        v_cvt_f32_ubyte2 => byte(b, 2),
        v_cvt_f32_ubyte3 => byte(b, 3),
        v_cvt_off_f32_i4 => {
            let sixteenths = b.signed_field(x, 0, 4);
            let sixteenths = b.s_to_f(sixteenths);
            float::scale(b, sixteenths, 1.0 / 16.0)
        }
        v_cvt_norm_i16_f16 | v_cvt_pknorm_i16_f16 | v_cvt_pknorm_i16_f32 => float::to_normalized(b, x, true),
        v_cvt_norm_u16_f16 | v_cvt_pknorm_u16_f16 | v_cvt_pknorm_u16_f32 => float::to_normalized(b, x, false),
        v_cvt_pk_i16_i32 | v_cvt_pk_u16_u32 => integer::clamp(b, x, 16, signed),
        v_cvt_pk_u8_f32 => float::insert_as_byte(b, sources),
        v_sat_pk_u8_i16 => {
            let [low, high] = [0, 16].map(|first| {
                let (half, greatest) = (b.signed_field(x, first, 16), b.u32(255));
                integer::median(b, [Op::SMin, Op::SMax], [half, Value::ZERO, greatest])
            });
            let high = b.shl_imm(high, 8);
            b.or(low, high)
        }
        _ => return None,
    })
}
