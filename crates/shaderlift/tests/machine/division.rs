//! The instruction sequences that compilers divide and reduce angles with.

use fastrand::Rng;

use crate::harness::{Kernel, Runner};

/// Runs `source` with each pair of operands in v[2:5], and gives what it leaves in v[6:7].
fn run(runner: Runner, source: &str, operands: &[[u64; 2]]) -> Vec<u64> {
    let source = format!(
        "v_lshl_add_u32 v0, s8, 6, v0; v_lshlrev_b32 v1, 4, v0; buffer_load_dwordx4 v[2:5], v1, s[0:3], 0 offen
        v_mov_b32 v7, 0; {source}; v_lshlrev_b32 v1, 3, v0; buffer_store_dwordx2 v[6:7], v1, s[4:7], 0 offen"
    );
    let input = operands.as_flattened().iter().flat_map(|&bits| [bits as u32, (bits >> 32) as u32]).collect();
    let (groups, output_words) = (operands.len().div_ceil(64) as u32, 2 * operands.len());
    let outputs =
        runner.run(&Kernel { input, groups, output_words, ..Kernel::new(source) }.capture()).unwrap();
    outputs["output"].chunks(2).map(|words| u64::from(words[0]) | u64::from(words[1]) << 32).collect()
}

/// Every pair of the special values, and random normal numbers of any size.
fn operands(exponent_bits: u32, fraction_bits: u32) -> Vec<[u64; 2]> {
    let (rng, greatest) = (&mut Rng::with_seed(5), (1 << exponent_bits) - 1);
    let (sign, infinity, least) =
        (1 << (exponent_bits + fraction_bits), greatest << fraction_bits, 1 << fraction_bits);
    let special = [
        0,
        sign,
        infinity,
        sign | infinity,
        infinity + least / 2,
        infinity - 1,
        least,
        (greatest / 2) << fraction_bits,
    ];
    let mut normal = || rng.u64(least..infinity) | if rng.bool() { sign } else { 0 };
    let random: Vec<_> = (0..960).map(|_| [normal(), normal()]).collect();
    special.iter().flat_map(|&x| special.map(|y| [x, y])).chain(random).collect()
}

/// A quotient must be correctly rounded. A denormal one may be flushed, or rounded twice.
fn is_right(got: f64, want: f64, least_normal: f64, least: f64) -> bool {
    let is_tiny = want.abs() < least_normal && (got == 0.0 || (got - want).abs() <= least);
    got.to_bits() == want.to_bits() || (got.is_nan() && want.is_nan()) || is_tiny
}

#[test]
fn binary32_division_is_correctly_rounded() {
    let source = "v_div_scale_f32 v10, null, v4, v4, v2; v_rcp_f32 v11, v10; v_fma_f32 v12, -v10, v11, 1.0
        v_fmac_f32 v11, v12, v11; v_div_scale_f32 v13, vcc, v2, v4, v2; v_mul_f32 v14, v13, v11
        v_fma_f32 v15, -v10, v14, v13; v_fmac_f32 v14, v15, v11; v_fma_f32 v15, -v10, v14, v13
        v_div_fmas_f32 v6, v15, v11, v14; v_div_fixup_f32 v6, v6, v4, v2";
    let (operands, value) = (operands(8, 23), |bits: u64| f32::from_bits(bits as u32));
    for runner in Runner::ALL {
        for (&[x, y], got) in operands.iter().zip(run(runner, source, &operands)) {
            let (got, want) = (value(got).into(), (value(x) / value(y)).into());
            assert!(
                is_right(got, want, f32::MIN_POSITIVE.into(), value(1).into()),
                "{runner:?}: {x:x} / {y:x} gave {got:e}, not {want:e}"
            );
        }
    }
}

#[test]
fn binary64_division_is_correctly_rounded() {
    let source = "v_div_scale_f64 v[10:11], null, v[4:5], v[4:5], v[2:3]; v_rcp_f64 v[12:13], v[10:11]
        v_fma_f64 v[14:15], -v[10:11], v[12:13], 1.0; v_fma_f64 v[12:13], v[12:13], v[14:15], v[12:13]
        v_div_scale_f64 v[16:17], vcc, v[2:3], v[4:5], v[2:3]; v_mul_f64 v[18:19], v[16:17], v[12:13]
        v_fma_f64 v[14:15], -v[10:11], v[18:19], v[16:17]; v_div_fmas_f64 v[6:7], v[14:15], v[12:13], v[18:19]
        v_div_fixup_f64 v[6:7], v[6:7], v[4:5], v[2:3]";
    let (operands, value) = (operands(11, 52), f64::from_bits);
    for runner in [Runner::Interpreter, Runner::Vulkan] {
        for (&[x, y], got) in operands.iter().zip(run(runner, source, &operands)) {
            let (got, want) = (value(got), value(x) / value(y));
            assert!(
                is_right(got, want, f64::MIN_POSITIVE, value(1)),
                "{runner:?}: {x:x} / {y:x} gave {got:e}, not {want:e}"
            );
        }
    }
}

#[test]
fn the_segments_of_two_over_pi_reduce_huge_angles() {
    let rng = &mut Rng::with_seed(7);
    let angles: Vec<f64> = (0..200).map(|step| libm::ldexp(1.0 + rng.f64(), 5 * step + 24)).collect();
    let operands: Vec<_> =
        angles.iter().flat_map(|angle| [0, 1, 2].map(|segment| [angle.to_bits(), segment])).collect();
    for runner in [Runner::Interpreter, Runner::Vulkan] {
        let segments = run(runner, "v_trig_preop_f64 v[6:7], v[2:3], v4", &operands);
        for (&angle, segments) in angles.iter().zip(segments.chunks(3)) {
            // The instruction scales its result up for the greatest angles, which callers scale down.
            let scaled = if angle >= libm::ldexp(1.0, 945) { libm::ldexp(angle, -128) } else { angle };
            let quarter_turns: f64 = (segments.iter().map(|&bits| f64::from_bits(bits)))
                .map(|segment| scaled * segment % 4.0 + scaled.mul_add(segment, -scaled * segment) % 4.0)
                .sum();
            let sine = (quarter_turns * std::f64::consts::FRAC_PI_2).sin();
            assert!(
                (sine - libm::sin(angle)).abs() < 1e-12,
                "{runner:?}: the sine of {angle:e} is not {sine}"
            );
        }
    }
}
