//! Loops that never end, under a limit on their turns.

use crate::harness::{Kernel, Runner};

#[track_caller]
fn expect(kernel: &Kernel, limit: u32, expected: impl Fn(u32) -> u32) {
    let mut capture = kernel.capture();
    capture.options.loop_limit = Some(limit);
    let expected: Vec<u32> = (0..kernel.output_words as u32).map(expected).collect();
    for runner in [Runner::Vulkan, Runner::Chromium] {
        assert_eq!(runner.run(&capture).unwrap()["output"], expected, "{runner:?}");
    }
}

/// Counts in v1, and stores each count, until s9 is the input's first word.
const COUNT: &str = "s_buffer_load_dword s10, s[0:3], 0; s_mov_b32 s9, 0; v_lshlrev_b32 v2, 2, v0
    again: s_add_u32 s9, s9, 2; v_add_nc_u32 v1, 1, v1; buffer_store_dword v1, v2, s[4:7], 0 offen
    s_cmp_lg_u32 s9, s10; s_cbranch_scc1 again";

#[test]
fn only_a_loop_past_the_limit_is_cut_short() {
    let counting = |end: u32| Kernel { input: vec![end], ..Kernel::new(format!("v_mov_b32 v1, 0; {COUNT}")) };
    expect(&counting(1), 100, |_| 100);
    expect(&counting(198), 100, |_| 99);
}

#[test]
fn nested_loops_share_the_limit() {
    let source =
        format!("v_mov_b32 v1, 0; outer: s_nop 0; {COUNT}; s_cmp_lg_u32 s9, 1; s_cbranch_scc1 outer");
    // Each outer turn is one of the hundred, and its inner loop is four more.
    expect(&Kernel { input: vec![8], ..Kernel::new(source) }, 100, |_| 80);
}

#[test]
fn waves_that_run_out_at_different_times_pass_their_barriers() {
    let source = "v_mov_b32 v1, 0; v_lshlrev_b32 v2, 2, v0; v_mov_b32 v3, 0
        v_cmp_gt_u32 vcc, 64, v0; s_cbranch_vccnz meet
        early: v_add_nc_u32 v3, 1, v3; v_cmp_gt_u32 vcc, 30, v3; s_cbranch_vccnz early
        meet: v_add_nc_u32 v1, 1, v1; buffer_store_dword v1, v2, s[4:7], 0 offen; s_barrier; s_branch meet";
    let kernel = Kernel { threads: 128, output_words: 128, ..Kernel::new(source) };
    expect(&kernel, 100, |thread| if thread < 64 { 100 } else { 70 });
}
