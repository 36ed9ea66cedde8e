//! Readable source of small kernels: what it calls things, and that it computes what the interpreter does.

use std::collections::BTreeSet;

use shaderlift::{Format, Options};

use crate::harness::{Kernel, Runner};

fn options() -> Options {
    let mut options = Options::default();
    (options.to, options.readable) = (Format::Wgsl, true);
    options
}

/// Gives the text, after checking it in Chromium.
fn print(kernel: &Kernel) -> String {
    let capture = kernel.capture();
    let run = capture.with_input(|input| shaderlift::prepare(input, &options())).unwrap();
    let text = run.translation.modules[0].code.text().unwrap().to_owned();
    assert_eq!(Runner::Chromium.execute(&run), Runner::Interpreter.run(&capture), "{text}");
    text
}

#[test]
fn an_inserted_instruction_changes_only_the_lines_near_it() {
    let round = |shift: u32| {
        format!(
            "v_lshrrev_b32 v2, {shift}, v1; v_xor_b32 v1, v1, v2; v_mul_u32_u24 v2, v1, v1; v_add_nc_u32 v1, v1, v2;"
        )
    };
    let rounds: String = (3..12).map(round).collect();
    let [before, after] = ["", "v_mul_lo_u32 v2, v1, v1; v_sub_nc_u32 v1, v2, v1;"].map(|inserted| {
        let text = print(&Kernel::giving_v1(&format!(
            "v_add_nc_u32 v1, 77, v0; {inserted} v_bfrev_b32 v1, v1; {rounds}"
        )));
        text.lines().map(String::from).collect::<BTreeSet<_>>()
    });
    assert!(before.iter().filter(|line| line.contains("let ")).count() > 18);
    let changed: Vec<_> = before.difference(&after).collect();
    assert!((1..=6).contains(&changed.len()), "{changed:#?}");
}

#[test]
fn variables_that_trade_places_keep_their_values() {
    let mut kernel = Kernel::giving_v1(
        "v_mov_b32 v1, v0; v_mov_b32 v2, 5; v_mov_b32 v3, 9; s_mov_b32 s20, 0
        again: s_cmp_lt_u32 s20, s8; s_cbranch_scc0 done
        v_mov_b32 v4, v1; v_mov_b32 v1, v2; v_add_nc_u32 v2, s20, v3; v_mov_b32 v3, v4
        s_add_u32 s20, s20, 1; s_branch again
        done: v_mad_u32_u24 v1, v1, v2, v3",
    );
    kernel.user_data = vec![7];
    assert!(print(&kernel).contains("break"));
}

#[test]
fn the_sign_of_negative_zero_is_zero() {
    let mut kernel = Kernel::giving_v1(
        "v_lshlrev_b32 v1, 2, v0; buffer_load_dword v1, v1, s[0:3], 0 offen; s_waitcnt vmcnt(0)
        v_add_f32 v1, 0, v1; v_med3_i32 v1, v1, -1, 1",
    );
    kernel.input = [-0.0, 0.0, -2.5, 7.0].map(f32::to_bits).into();
    assert!(print(&kernel).contains("without_negative_zero("));
}

#[test]
fn constants_that_have_no_literal_keep_their_bits() {
    for bits in [0x7f80_0000u32, 0xff7f_ffff, 0x8000_0000, 0x15ae_43fd] {
        let source = format!(
            "v_cvt_f32_u32 v1, v0; v_cmp_gt_u32 vcc, 2, v0; v_mov_b32 v2, {bits:#x}; v_cndmask_b32 v1, v1, v2, vcc"
        );
        assert!(print(&Kernel::giving_v1(&source)).contains("store_float_"));
    }
}

#[test]
fn a_product_that_measures_an_error_stays_fused() {
    let source = |addend: &str| {
        format!(
            "v_cvt_f32_u32 v2, v0; v_add_f32 v3, 1.0, v2; v_mul_f32 v4, v2, v3; v_fma_f32 v1, v2, v3, {addend}"
        )
    };
    assert!(print(&Kernel::giving_v1(&source("-v4"))).contains("fma("));
    assert!(!print(&Kernel::giving_v1(&source("-v2"))).contains("fma("));
}
