//! Modifiers, saturation and the manual's own examples, with results that were worked out by hand.

use shaderlift::Chip;

use crate::harness::{Assembler, Kernel, Runner};

/// An instruction; v2, v3 and v4; and what it leaves in v1, which starts as `OLD`.
type Example = (&'static str, [u32; 3], u32);

const OLD: u32 = 0x1122_3344;

const fn f(value: f32) -> u32 {
    value.to_bits()
}

/// Runs each example on operands from memory, and again on constants.
fn check(chip: Chip, mode: u32, examples: &[Example]) {
    let mut source = String::new();
    for (index, (instruction, [x, y, z], _)) in examples.iter().enumerate() {
        let loaded = format!("buffer_load_dwordx3 v[2:4], off, s[0:3], 0 offset:{}", 12 * index);
        let known = format!("v_mov_b32 v2, {x:#x}; v_mov_b32 v3, {y:#x}; v_mov_b32 v4, {z:#x}");
        for (operands, offset) in [(loaded, 8 * index), (known, 8 * index + 4)] {
            source += &format!("{operands}; v_mov_b32 v1, {OLD:#x}; {instruction}\n");
            source += &format!("buffer_store_dword v1, off, s[4:7], 0 offset:{offset}\n");
        }
    }
    let kernel = Kernel {
        assembler: Assembler { chip, wave_size: 32 },
        threads: 1,
        input: examples.iter().flat_map(|example| example.1).collect(),
        output_words: 2 * examples.len(),
        mode,
        ..Kernel::new(source)
    };
    for runner in Runner::ALL {
        let output = &runner.run(&kernel.capture()).unwrap_or_else(|error| panic!("{error}"))["output"];
        let wrong = examples.iter().zip(output.chunks(2)).filter(|(example, got)| *got != [example.2; 2]);
        let wrong: Vec<_> = wrong.map(|(example, got)| format!("{example:x?} gave {got:x?}")).collect();
        assert!(wrong.is_empty(), "{runner:?}:\n{}", wrong.join("\n"));
    }
}

const USUAL: u32 = 0x2c_0000;

#[test]
#[rustfmt::skip]
fn float_modifiers_apply_in_order() {
    check(Chip::Gfx1013, USUAL, &[
        ("v_add_f32_e64 v1, -|v2|, |v3|", [f(-3.0), f(-1.0), 0], f(-2.0)),
        ("v_add_f32_e64 v1, v2, v3 clamp div:2", [f(1.0), f(0.5), 0], f(0.75)),
        ("v_add_f32_e64 v1, v2, v3 clamp mul:4", [f(0.25), f(0.125), 0], f(1.0)),
        ("v_fma_f32 v1, v2, v3, -v4 mul:2", [f(2.0), f(3.0), f(1.0)], f(10.0)),
        ("v_cvt_f32_i32_e64 v1, v2 div:2", [-3_i32 as u32, 0, 0], f(-1.5)),
        ("v_cvt_i32_f32_e64 v1, -v2 clamp", [f(7.5), 0, 0], -7_i32 as u32),
        // v_mov_b32_e64 v1, -|v2|, and its SDWA form, which LLVM cannot assemble.
        (".long 0xd5810101, 0x20000102", [f(2.0), 0, 0], f(-2.0)),
        (".long 0x7e0202f9, 0x00360602", [f(2.0), 0, 0], f(-2.0)),
        ("v_cndmask_b32_e64 v1, v2, -|v3|, exec_lo", [0, f(2.0), 0], f(-2.0)),
        ("v_cmp_class_f32_e64 vcc_lo, -v2, 4; v_mov_b32 v1, vcc_lo", [f(f32::INFINITY), 0, 0], 1),
        ("v_cmp_class_f16_e64 vcc_lo, -|v2|, 16; v_mov_b32 v1, vcc_lo", [0x7c00_0001, 0, 0], 1),
        ("v_med3_f32 v1, v2, 0, 1.0", [f(f32::NAN), 0, 0], 0),
        ("v_med3_f32 v1, 4.0, v2, -1.0", [f(f32::NAN), 0, 0], f(-1.0)),
        ("v_med3_f32 v1, 4.0, v2, -1.0", [f(9.0), 0, 0], f(4.0)),
        ("v_fract_f32 v1, v2", [f(-1e-20), 0, 0], 0x3f7f_ffff),
        ("v_cvt_rpi_i32_f32 v1, v2", [0x3eff_ffff, 0, 0], 0),
        ("v_cvt_off_f32_i4 v1, v2", [0b1001, 0, 0], f(-0.4375)),
    ]);
}

#[test]
#[rustfmt::skip]
fn the_float_mode_decides_output_modifiers_and_half_rounding() {
    let doubled = "v_add_f32_e64 v1, v2, v2 mul:2";
    let half_doubled = "v_add_f16_e64 v1, v2, v2 mul:2";
    check(Chip::Gfx1013, USUAL, &[
        (half_doubled, [0x3c00, 0, 0], 0x1122_4000),
        ("s_denorm_mode 0; v_add_f16_e64 v1, v2, v2 mul:2; s_denorm_mode 12", [0x3c00, 0, 0], 0x1122_4400),
        ("v_cvt_f16_f32 v1, v2", [f(1.9999), 0, 0], 0x1122_4000),
        ("s_round_mode 12; v_cvt_f16_f32 v1, v2; s_round_mode 0", [f(1.9999), 0, 0], 0x1122_3fff),
    ]);
    let (ieee, denormals) = (USUAL | 1 << 23, USUAL | 3 << 16);
    for mode in [ieee, denormals] {
        check(Chip::Gfx1013, mode, &[(doubled, [f(1.0), 0, 0], f(2.0))]);
    }
}

#[test]
#[rustfmt::skip]
fn halves_are_picked_and_the_other_half_is_kept() {
    check(Chip::Gfx1030, USUAL, &[
        ("v_add_f16 v1, 1.0, v2", [0xffff_4000, 0, 0], 0x1122_4200),
        ("v_add_nc_u16 v1, v2, v3 op_sel:[1,0,1]", [0xfff0_0001, 0x0002_0020, 0], 0x0010_3344),
        ("v_fma_f16 v1, v2, v3, -v4 op_sel:[0,1,1,0]", [0x4000, 0x4200_0000, 0x3c00_0000], 0x1122_4500),
        ("v_mad_i32_i16 v1, v2, v3, v4 op_sel:[1,0,0,0]", [0xfffe_0000, 3, 0x10_0000], 0xf_fffa),
        ("v_pack_b32_f16 v1, -v2, |v3| op_sel:[1,0,0]", [0x3c00_0000, 0xc000, 0], 0x4000_bc00),
        ("v_alignbit_b32 v1, v2, v3, v4 op_sel:[0,0,1,0]", [0xab, 0xcd00, 0x8_0001], 0xab00_00cd),
        ("v_pk_add_f16 v1, v2, v3 op_sel:[1,0] op_sel_hi:[0,1] neg_hi:[0,1]", [0x4000_4400, 0x3c00_3800, 0], 0x4200_4100),
        ("v_pk_mul_f16 v1, v2, 0.5 op_sel_hi:[1,0] clamp", [0x4400_3c00, 0, 0], 0x3c00_3800),
        ("v_pk_add_f16 v1, v2, 2.0", [0x3c00_3c00, 0, 0], 0x3c00_4200),
        ("v_pk_add_u16 v1, v2, 0x10002", [0x5_ffff, 0, 0], 0x6_0001),
        ("v_fma_mix_f32 v1, |v2|, v3, -v4 op_sel:[1,0,0] op_sel_hi:[1,0,1]", [0xc000_0000, f(3.0), 0x3c00], f(5.0)),
        ("v_fma_mix_f32 v1, v2, 2.0, 1.0 op_sel_hi:[1,1,0]", [0x4200, 0, 0], f(7.0)),
        ("v_fma_mixhi_f16 v1, v2, v3, v4 clamp", [f(2.0), f(3.0), 0], 0x3c00_3344),
        ("v_dot2_f32_f16 v1, v2, v3, v4 neg_lo:[1,0,1]", [0x4000_3c00, 0x4400_4200, f(1.0)], f(4.0)),
        ("v_add_f16 v1, v2, v3; v_fma_f16 v1, v1, v1, v1 op_sel:[0,0,0,1]; v_pk_add_f16 v1, v1, v1", [0x3c00, 0x3c00, 0], 0x4a00_4400),
    ]);
}

#[test]
#[rustfmt::skip]
fn sdwa_selects_extends_and_places() {
    check(Chip::Gfx1013, USUAL, &[
        ("v_mov_b32_sdwa v1, sext(v2) src0_sel:BYTE_1", [0x8000, 0, 0], 0xffff_ff80),
        ("v_mov_b32_sdwa v1, v2 dst_sel:BYTE_1 dst_unused:UNUSED_PAD src0_sel:WORD_1", [0x12f4_0000, 0, 0], 0xf400),
        ("v_mov_b32_sdwa v1, v2 dst_sel:BYTE_1 dst_unused:UNUSED_SEXT", [0xf4, 0, 0], 0xffff_f400),
        ("v_add_nc_u32_sdwa v1, v2, v3 dst_sel:WORD_0 dst_unused:UNUSED_PRESERVE src1_sel:BYTE_3", [0xffff, 0x0200_0000, 0], 0x1122_0001),
        ("v_mul_f16_sdwa v1, -v2, v3 dst_sel:WORD_1 dst_unused:UNUSED_PRESERVE src0_sel:WORD_1", [0x4000_0000, 0x4200, 0], 0xc600_3344),
        ("v_cvt_f32_i32_sdwa v1, sext(v2) src0_sel:WORD_1", [0xfffe_0000, 0, 0], f(-2.0)),
        ("v_cvt_f16_i16_sdwa v1, sext(v2) dst_sel:WORD_0 dst_unused:UNUSED_PAD src0_sel:BYTE_0", [0xff, 0, 0], 0xbc00),
        // LLVM cannot write these: v_cndmask_b32 v1, sext(v2.WORD_0), v3, and the same of -sext(v2.BYTE_0).
        ("s_mov_b32 vcc_lo, 0; .long 0x020206f9, 0x060c0602", [0x1_8001, 0, 0], 0xffff_8001),
        ("s_mov_b32 vcc_lo, 0; .long 0x020206f9, 0x06180602", [0x81, 0, 0], 0x7fff_ff81),
        ("v_cmp_lt_i16_sdwa s20, v2, v3 src0_sel:BYTE_0 src1_sel:WORD_1; v_mov_b32 v1, s20", [0xff, 0x1_0000, 0], 0),
        ("v_cmp_lt_i16_sdwa s20, sext(v2), v3 src0_sel:BYTE_0 src1_sel:WORD_1; v_mov_b32 v1, s20", [0xff, 0x1_0000, 0], 1),
    ]);
}

#[test]
#[rustfmt::skip]
fn clamp_saturates_integers() {
    const MAX: u32 = u32::MAX;
    const LEAST: u32 = 0x8000_0000;
    check(Chip::Gfx1030, USUAL, &[
        ("v_add_nc_u32_e64 v1, v2, v3 clamp", [MAX, 2, 0], MAX),
        ("v_subrev_nc_u32_e64 v1, v2, v3 clamp", [3, 2, 0], 0),
        ("v_add_nc_i32 v1, v2, v3 clamp", [LEAST, MAX, 0], LEAST),
        ("v_sub_nc_i32 v1, v2, v3 clamp", [0, LEAST, 0], LEAST - 1),
        ("v_sub_nc_i32 v1, v2, v3 clamp", [MAX, LEAST, 0], LEAST - 1),
        ("v_add_co_u32 v1, vcc_lo, v2, v3 clamp", [MAX, 2, 0], MAX),
        ("v_sub_co_u32 v1, vcc_lo, v2, v3 clamp", [1, 2, 0], 0),
        ("v_mul_u32_u24_e64 v1, v2, v3 clamp", [0x1_0000, 0x1_0000, 0], MAX),
        ("v_mad_i32_i24 v1, v2, v3, v4 clamp", [0x80_0000, 0x200, 5], LEAST),
        ("v_mad_i32_i24 v1, v2, v3, v4 clamp", [0x40_0000, 0x200, -5_i32 as u32], LEAST - 5),
        ("v_mad_u32_u16 v1, v2, v3, v4 clamp", [0xffff, 0xffff, 0x2_0000], MAX),
        ("v_add_nc_i16 v1, v2, v3 clamp", [0x7fff, 1, 0], 0x1122_7fff),
        ("v_mad_u16 v1, v2, v3, v4 clamp", [0xffff, 0xffff, 0xffff], 0x1122_ffff),
        ("v_pk_sub_u16 v1, v2, v3 clamp", [0x5_0001, 0x2_0002, 0], 0x3_0000),
        ("v_pk_sub_i16 v1, v2, v3 clamp", [0x8000_7fff, 0x1_ffff, 0], 0x8000_7fff),
        ("v_sad_u8 v1, v2, v3, v4 clamp", [0xff, 0, MAX - 1], MAX),
        ("v_dot2_i32_i16 v1, v2, v3, v4 clamp", [0x8000_8000, 0x8000_8000, -2_i32 as u32], LEAST - 2),
        ("v_dot2_i32_i16 v1, v2, v3, v4 clamp", [0x8000_8000, 0x8000_8000, 0], LEAST - 1),
        ("v_dot4_i32_i8 v1, v2, v3, v4 clamp", [0x80, 0x7f, LEAST + 1], LEAST),
        ("v_dot8_u32_u4 v1, v2, v3, v4 clamp", [MAX, MAX, MAX - 1799], MAX),
        ("v_mad_u64_u32 v[0:1], null, v2, v2, v[3:4] clamp", [MAX, 0, 2], MAX),
        ("v_mad_i64_i32 v[0:1], null, v2, v2, v[3:4] clamp", [LEAST, 0, 0x4000_0000], LEAST - 1),
        ("v_mad_i64_i32 v[1:2], null, v2, -1, v[3:4] clamp", [1, 0, LEAST], 0),
        ("v_mov_b32 v5, v4; v_qsad_pk_u16_u8 v[6:7], v[2:3], 0, v[4:5] clamp; v_mov_b32 v1, v6", [0xff, 0, 0x7_ff80], 0x7_ffff),
    ]);
}

#[test]
#[rustfmt::skip]
fn the_examples_in_the_manual_hold() {
    let infinity = f(f32::INFINITY);
    check(Chip::Gfx1030, USUAL, &[
        ("v_readfirstlane_b32 s20, v2; s_absdiff_i32 s20, s20, -2; v_mov_b32 v1, s20", [0x8000_0000, 0, 0], 0x7fff_fffe),
        ("v_readfirstlane_b32 s20, v2; s_flbit_i32 s20, s20; v_mov_b32 v1, s20", [0xffff_3333, 0, 0], 16),
        ("v_ffbh_i32 v1, v2", [0xffff_fffe, 0, 0], 31),
        ("v_rcp_f32 v1, v2", [f(-0.0), 0, 0], f(f32::NEG_INFINITY)),
        ("v_rsq_f32 v1, v2", [infinity, 0, 0], 0),
        ("v_sqrt_f32 v1, v2", [infinity, 0, 0], infinity),
        ("v_log_f32 v1, v2", [0, 0, 0], f(f32::NEG_INFINITY)),
        ("v_exp_f32 v1, v2", [f(f32::NEG_INFINITY), 0, 0], 0),
        ("v_cos_f16 v1, v2", [0x7bff, 0, 0], 0x1122_3c00),
        ("v_sin_f16 v1, v2", [0x3400, 0, 0], 0x1122_3c00),
        ("v_rcp_f16 v1, v2", [0xc000, 0, 0], 0x1122_b800),
    ]);
}
