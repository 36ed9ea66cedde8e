//! What each atomic leaves and gives, in a buffer, at a global address and in LDS.

use super::*;
use crate::harness::{Assembler, Runner};

const FLOATS: [u32; 4] = [0x3f80_0000, 0xc000_0000, 0x4040_0000, 0x3e80_0000];
const INTEGERS: [u32; 4] = [0, 5, 9, 0xffff_fff0];

type Rule = fn(u32, u32, u32) -> u32;

fn float(bits: u32) -> f32 {
    f32::from_bits(bits)
}

/// Each lane tries one combination of the old value and the two operands, which are in v1, v2 and v3.
/// `template` applies an instruction, and leaves what it gave in v2 and what it left in v1.
fn check(template: &str, cases: &[(&str, [u32; 4], Rule)]) {
    let operands =
        |values: [u32; 4], lane: u32| [lane % 4, lane / 4 % 4, lane / 16].map(|index| values[index as usize]);
    let (mut source, mut input, mut expected) = (String::new(), Vec::new(), Vec::new());
    for (number, &(name, values, rule)) in cases.iter().enumerate() {
        source += &format!(
            "v_mad_u32_u24 v8, v0, 12, {}; buffer_load_dwordx3 v[1:3], v8, s[0:3], 0 offen; {}
            v_lshl_add_u32 v8, v0, 3, {}; buffer_store_dwordx2 v[1:2], v8, s[4:7], 0 offen;",
            number * 768,
            template.replace('*', name),
            number * 512,
        );
        for [old, first, second] in (0..64).map(|lane| operands(values, lane)) {
            input.extend([old, first, second]);
            expected.extend([rule(old, first, second), old]);
        }
    }
    let kernel = kernel(&format!("{source} s_endpgm"), &[], &[0; 64]);
    let assembler = Assembler { chip: shaderlift::Chip::Gfx1030, ..kernel.assembler };
    Kernel { assembler, input, output_words: expected.len(), lds_bytes: 512, ..kernel }
        .capture()
        .expect("output", &expected);
}

fn increment(old: u32, limit: u32, _: u32) -> u32 {
    if old >= limit { 0 } else { old + 1 }
}

fn decrement(old: u32, limit: u32, _: u32) -> u32 {
    if old == 0 || old > limit { limit } else { old - 1 }
}

#[test]
fn atomics_in_memory() {
    let template = "global_store_dword v62, v1, s[10:11]; global_atomic_* s[10:11] glc; global_load_dword v1, v62, s[10:11]";
    check(
        template,
        &[
            ("swap v2, v62, v2,", INTEGERS, |_, x, _| x),
            ("cmpswap v2, v62, v[2:3],", INTEGERS, |old, x, compared| if old == compared { x } else { old }),
            ("add v2, v62, v2,", INTEGERS, |old, x, _| old.wrapping_add(x)),
            ("sub v2, v62, v2,", INTEGERS, |old, x, _| old.wrapping_sub(x)),
            ("csub v2, v62, v2,", INTEGERS, |old, x, _| old.saturating_sub(x)),
            ("smin v2, v62, v2,", INTEGERS, |old, x, _| (old as i32).min(x as i32) as u32),
            ("smax v2, v62, v2,", INTEGERS, |old, x, _| (old as i32).max(x as i32) as u32),
            ("umin v2, v62, v2,", INTEGERS, |old, x, _| old.min(x)),
            ("umax v2, v62, v2,", INTEGERS, |old, x, _| old.max(x)),
            ("and v2, v62, v2,", INTEGERS, |old, x, _| old & x),
            ("or v2, v62, v2,", INTEGERS, |old, x, _| old | x),
            ("xor v2, v62, v2,", INTEGERS, |old, x, _| old ^ x),
            ("inc v2, v62, v2,", INTEGERS, increment),
            ("dec v2, v62, v2,", INTEGERS, decrement),
            ("fcmpswap v2, v62, v[2:3],", FLOATS, |old, x, compared| if old == compared { x } else { old }),
            ("fmin v2, v62, v2,", FLOATS, |old, x, _| float(old).min(float(x)).to_bits()),
            ("fmax v2, v62, v2,", FLOATS, |old, x, _| float(old).max(float(x)).to_bits()),
        ],
    );
}

#[test]
fn atomics_in_lds() {
    check(
        "ds_write_b32 v62, v1; ds_*; ds_read_b32 v1, v62",
        &[
            ("wrxchg_rtn_b32 v2, v62, v2", INTEGERS, |_, x, _| x),
            (
                "cmpst_rtn_b32 v2, v62, v2, v3",
                INTEGERS,
                |old, compared, x| if old == compared { x } else { old },
            ),
            ("rsub_rtn_u32 v2, v62, v2", INTEGERS, |old, x, _| x.wrapping_sub(old)),
            ("min_rtn_i32 v2, v62, v2", INTEGERS, |old, x, _| (old as i32).min(x as i32) as u32),
            ("max_rtn_u32 v2, v62, v2", INTEGERS, |old, x, _| old.max(x)),
            ("inc_rtn_u32 v2, v62, v2", INTEGERS, increment),
            ("dec_rtn_u32 v2, v62, v2", INTEGERS, decrement),
            ("mskor_rtn_b32 v2, v62, v2, v3", INTEGERS, |old, mask, x| old & !mask | x),
            ("wrap_rtn_b32 v2, v62, v2, v3", INTEGERS, |old, x, y| {
                old.checked_sub(x).unwrap_or(old.wrapping_add(y))
            }),
            (
                "cmpst_rtn_f32 v2, v62, v2, v3",
                FLOATS,
                |old, compared, x| if old == compared { x } else { old },
            ),
            ("add_rtn_f32 v2, v62, v2", FLOATS, |old, x, _| (float(old) + float(x)).to_bits()),
            ("min_rtn_f32 v2, v62, v2", FLOATS, |old, x, _| float(old).min(float(x)).to_bits()),
            ("max_rtn_f32 v2, v62, v2", FLOATS, |old, x, _| float(old).max(float(x)).to_bits()),
        ],
    );
}

#[test]
fn an_atomic_out_of_range_gives_zero() {
    let source = "v_mov_b32 v1, 5; buffer_atomic_add v1, v62, s[0:3], 0 offen glc";
    Kernel { input: counting(10), ..kernel(source, &[], &[]) }.expect(|n| if n < 10 { 1000 + n } else { 0 });
}

#[test]
fn wide_atomics_carry_and_compare_both_words() {
    let source = "v_mov_b32 v2, -1; v_mov_b32 v3, 0; buffer_atomic_add_x2 v[2:3], off, s[4:7], 0
        v_mov_b32 v2, 7; v_sub_nc_u32 v3, 0, v0; buffer_atomic_smin_x2 v[2:3], off, s[4:7], 0 offset:8";
    let outputs = Runner::Vulkan.run(&Kernel { output_words: 4, ..Kernel::new(source) }.capture()).unwrap();
    assert_eq!(outputs["output"], [-64, 63, 7, -63].map(i32::cast_unsigned));
}
