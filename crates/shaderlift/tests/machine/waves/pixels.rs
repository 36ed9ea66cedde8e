//! Quads, kills and wave operations in pixel shaders.

use super::translate;
use crate::draws::{EXPORT, expect, interpolate, triangle};
use crate::harness::{Capture, Runner};

/// A pixel shader that starts with the pixel's centre in v8 and v9, and shows v4 and v5.
fn pixels(source: &str) -> Capture {
    let centre = format!("{}; {}", interpolate(8, 2, "attr0.x"), interpolate(9, 2, "attr0.y"));
    triangle(
        1.0,
        &format!("s_mov_b64 s[20:21], exec; s_wqm_b64 exec, exec; {centre}; {source}; {EXPORT}"),
        &[0],
        9,
    )
}

fn codes(capture: &Capture) -> Vec<String> {
    translate(capture).diagnostics.iter().map(|diagnostic| diagnostic.code.to_string()).collect()
}

#[test]
fn any_quad_swizzle_keeps_all_its_bits() {
    let capture = pixels(
        "v_cvt_u32_f32 v6, v8; v_cvt_u32_f32 v7, v9; v_lshl_add_u32 v6, v7, 2, v6; v_mul_lo_u32 v6, 0x9e3779b1, v6
         v_mov_b32_dpp v7, v6 quad_perm:[3,0,0,2]; v_and_b32 v4, 0xfff, v7; v_lshrrev_b32 v5, 20, v7
         v_cvt_f32_u32 v4, v4; v_cvt_f32_u32 v5, v5; s_mov_b64 exec, s[20:21]",
    );
    assert!(codes(&capture).is_empty());
    expect(&capture, |x, y| {
        let (x, y) = (x as u32, y as u32);
        let source = [3, 0, 0, 2][(y % 2 * 2 + x % 2) as usize];
        let word = ((y & 2 | source >> 1) * 4 + (x & 2 | source & 1)).wrapping_mul(0x9e37_79b1);
        [(word & 0xfff) as f32, (word >> 20) as f32]
    });
}

#[test]
fn a_killed_pixel_still_gives_its_neighbours_their_derivatives() {
    let capture = pixels(
        "v_cmp_gt_f32 vcc, 1.0, v8; s_andn2_b64 s[20:21], s[20:21], vcc; s_cbranch_scc1 alive
         s_mov_b64 exec, 0; exp null off, off, off, off done vm; s_endpgm
         alive: s_wqm_b64 exec, s[20:21]; v_mul_f32 v6, v8, v8; v_mov_b32_dpp v7, v6 quad_perm:[0,0,2,2]
         v_sub_f32_dpp v4, v6, v7 quad_perm:[1,1,3,3]; v_mov_b32 v5, 1.0; s_mov_b64 exec, s[20:21]",
    );
    assert!(codes(&capture).is_empty());
    expect(&capture, |x, _| if x < 1.0 { [0.0; 2] } else { [if x < 2.0 { 2.0 } else { 6.0 }, 1.0] });
}

#[test]
fn a_reduction_becomes_that_of_one_lane_with_a_warning() {
    let steps = ["quad_perm:[1,0,3,2]", "quad_perm:[2,3,0,1]", "row_half_mirror", "row_mirror"];
    let steps = steps.map(|step| format!("v_add_nc_u32_dpp v6, v6, v6 {step}")).join(";");
    // The wave's sum of 3 over its number of lanes is 3, however it is packed.
    let capture = pixels(&format!(
        "s_mov_b64 exec, -1; v_cndmask_b32 v6, 0, 3, s[20:21]; {steps}; v_permlanex16_b32 v7, v6, 0, 0
         v_add_nc_u32 v6, v6, v7; v_readlane_b32 s22, v6, 0; v_readlane_b32 s23, v6, 63; s_mov_b64 exec, s[20:21]
         s_add_u32 s22, s22, s23; s_bcnt1_i32_b64 s23, exec; v_cvt_f32_u32 v4, s22; v_cvt_f32_u32 v5, s23
         v_rcp_f32 v5, v5; v_mul_f32 v4, v4, v5; v_mov_b32 v5, v9"
    ));
    let codes = codes(&capture);
    assert!(!codes.is_empty() && codes.iter().all(|code| code == "lane-assumed"), "{codes:?}");
    expect(&capture, |_, y| [3.0, y]);
}

#[test]
fn a_derivative_stays_one_when_its_result_is_reduced() {
    let steps = [1, 2, 4, 8].map(|mask| format!("v_max_u32_dpp v6, v6, v6 row_xmask:{mask}")).join(";");
    let capture = pixels(&format!(
        "v_mul_f32 v7, 3.0, v9; v_mov_b32_dpp v10, v7 quad_perm:[2,3,2,3]; v_mov_b32_dpp v11, v7 quad_perm:[0,1,0,1]
         v_sub_f32 v5, v10, v11; s_mov_b64 exec, -1; v_cndmask_b32 v6, 0, v5, s[20:21]; {steps}
         v_permlanex16_b32 v7, v6, 0, 0; v_max_u32 v6, v6, v7; v_readlane_b32 s22, v6, 0
         s_mov_b64 exec, s[20:21]; v_mov_b32 v4, s22"
    ));
    expect(&capture, |_, _| [3.0; 2]);
}

#[test]
fn a_wave_counts_no_more_pixels_than_the_draw_has() {
    let capture = pixels(
        "s_bcnt1_i32_b64 s22, s[20:21]; s_sub_u32 s22, s22, 1; v_cmp_lt_u32 vcc, s22, 16
         v_cndmask_b32 v4, 0, 1.0, vcc; v_mov_b32 v5, v9; s_mov_b64 exec, s[20:21]",
    );
    expect(&capture, |_, y| [1.0, y]);
}

#[test]
fn exec_as_a_number_has_the_lanes_that_ballots_have() {
    let ballots = "v_cmp_lt_f32 s[22:23], 1.0, v8; v_cmp_ge_f32 s[24:25], 1.0, v8; s_or_b32 s22, s22, s24";
    let comparisons = [
        "v_mov_b32 v6, s20; v_cmp_eq_u32 vcc, s22, v6",
        "v_mov_b32 v6, exec_lo; v_cmp_eq_u32 vcc, s22, v6",
        "s_cmp_eq_u32 s22, s20; s_cselect_b64 vcc, -1, 0",
        "s_flbit_i32_b32 s22, s22; s_flbit_i32_b32 s23, exec_lo; s_cmp_eq_u32 s22, s23; s_cselect_b64 vcc, -1, 0",
        "s_and_saveexec_b64 s[26:27], exec; v_mov_b32 v6, s26; v_cmp_eq_u32 vcc, s22, v6",
    ];
    for comparison in comparisons {
        let show = "v_cndmask_b32 v4, 0, 1.0, vcc; v_mov_b32 v5, v9";
        expect(&pixels(&format!("s_mov_b64 exec, s[20:21]; {ballots}; {comparison}; {show}")), |_, y| {
            [1.0, y]
        });
    }
}

#[test]
fn a_vote_among_pixels_is_warned_of() {
    let show = "v_cndmask_b32 v4, 0, 1.0, vcc; v_mov_b32 v5, 0; s_mov_b64 exec, s[20:21]";
    for vote in ["s_wqm_b64 vcc, vcc", "s_cmp_lg_u64 vcc, 0; s_cselect_b64 vcc, -1, 0"] {
        assert_eq!(
            codes(&pixels(&format!("v_cmp_gt_f32 vcc, 1.0, v8; {vote}; {show}"))),
            ["lane-assumed"],
            "{vote}"
        );
    }
}

#[test]
fn a_read_of_the_first_pixel_that_votes_is_of_its_own_value() {
    let capture = pixels(
        "s_mov_b64 exec, s[20:21]; v_mov_b32 v4, 0; v_mov_b32 v5, 0; v_cmp_lt_f32 s[24:25], 1.0, v8
         next: s_cmp_eq_u64 s[24:25], 0; s_cbranch_scc1 done; s_ff1_i32_b64 s22, s[24:25]; v_readlane_b32 s23, v8, s22
         v_cmp_eq_f32 vcc, s23, v8; v_cndmask_b32_e64 v4, v4, s23, vcc; s_andn2_b64 s[24:25], s[24:25], vcc; s_branch next
         done: s_nop 0",
    );
    assert_eq!(codes(&capture), ["lane-assumed"]);
    expect(&capture, |x, _| [if x > 1.0 { x } else { 0.0 }, 0.0]);
}

#[test]
fn a_number_in_a_register_that_may_hold_a_mask_is_tested_whole() {
    let capture = pixels(
        "s_mov_b64 exec, s[20:21]; v_mov_b32 v4, 0; v_mov_b32 v5, 0; s_mov_b32 s22, 0x48; s_mov_b32 s26, 0
         again: s_cmp_eq_u32 s22, 0; s_cbranch_scc1 done; v_add_f32 v4, 1.0, v4
         s_mov_b64 s[24:25], exec; s_add_i32 s26, s26, 1; s_cmp_gt_u32 s26, 9; s_cbranch_scc1 next
         s_add_i32 s23, s22, -1; s_and_b32 s24, s22, s23
         next: s_mov_b32 s22, s24; s_cmp_gt_u32 s26, 9; s_cbranch_scc0 again; done: s_nop 0",
    );
    expect(&capture, |_, _| [2.0, 0.0]);
}

#[test]
fn a_read_of_another_pixel_of_the_wave_is_refused() {
    let capture =
        pixels("v_readlane_b32 s22, v8, 9; v_mov_b32 v4, s22; v_mov_b32 v5, 0; s_mov_b64 exec, s[20:21]");
    let error = Runner::Vulkan.run(&capture).unwrap_err();
    assert!(error.contains("unsupported-cross-lane") && error.contains("v_readlane_b32"), "{error}");
}

#[test]
fn a_pixel_killed_in_a_loop_helps_although_exec_is_narrowed_apart() {
    let capture = pixels(
        "v_mov_b32 v4, 0; v_mov_b32 v5, 0; s_mov_b32 s22, 0
         again: v_cmp_eq_f32 vcc, 0.5, v8; s_and_saveexec_b64 s[24:25], s[20:21]; s_andn2_b64 exec, exec, vcc
         s_andn2_b64 s[20:21], s[20:21], vcc; s_cbranch_scc1 alive; exp null off, off, off, off done vm; s_endpgm
         alive: s_mov_b64 exec, s[24:25]; v_add_f32 v5, v5, v8; v_mov_b32_dpp v7, v5 quad_perm:[0,0,2,2]
         v_sub_f32_dpp v4, v5, v7 quad_perm:[1,1,3,3]; v_cmp_gt_f32 vcc, 9.0, v9; s_and_b64 exec, exec, vcc
         s_add_u32 s22, s22, 1; s_cmp_lt_u32 s22, 2; s_cbranch_scc1 again; s_mov_b64 exec, s[20:21]",
    );
    expect(&capture, |x, _| if x < 1.0 { [0.0; 2] } else { [2.0, 2.0 * x] });
}

#[test]
fn a_reduction_may_leave_out_helpers_in_whole_quad_mode() {
    let steps = ["quad_perm:[1,0,3,2]", "quad_perm:[2,3,0,1]", "row_half_mirror", "row_mirror"];
    let steps = steps.map(|step| format!("v_max_u32_dpp v6, v6, v6 {step}")).join(";");
    let capture = pixels(&format!(
        "s_andn2_b64 vcc, exec, s[20:21]; s_not_b64 vcc, vcc; s_and_b64 exec, exec, vcc
         s_or_saveexec_b64 s[24:25], -1; v_cndmask_b32 v6, 0, 3, s[24:25]; {steps}; v_readlane_b32 s22, v6, 15
         s_mov_b64 exec, s[20:21]; v_cvt_f32_u32 v4, s22; v_mov_b32 v5, v9"
    ));
    expect(&capture, |_, y| [3.0, y]);
}

#[test]
fn a_pixel_that_exports_no_samples_is_not_drawn() {
    let mut capture = pixels(
        "s_mov_b64 exec, s[20:21]; v_cvt_u32_f32 v6, v8; exp mrtz off, off, v6, off; v_mov_b32 v4, v8; v_mov_b32 v5, v9",
    );
    let state = &mut capture.json["shaders"][1]["state"];
    (state["DB_SHADER_CONTROL"], state["SPI_SHADER_Z_FORMAT"]) = ((1 << 8).into(), 9.into());
    expect(&capture, |x, y| if x % 2.0 > 1.0 { [x, y] } else { [0.0; 2] });
}

#[test]
fn a_demoted_pixel_helps_past_a_later_kill_that_ignores_it() {
    let capture = pixels(
        "v_cmp_eq_f32 vcc, 0.5, v8; s_andn2_b64 s[20:21], s[20:21], vcc; v_cmp_lt_f32 vcc, 2.0, v9
         s_andn2_b64 exec, exec, vcc; s_andn2_b64 s[20:21], s[20:21], vcc; s_cbranch_scc1 alive
         exp null off, off, off, off done vm; s_endpgm
         alive: v_mul_f32 v6, v8, v8; v_mov_b32_dpp v7, v6 quad_perm:[0,0,2,2]
         v_sub_f32_dpp v4, v6, v7 quad_perm:[1,1,3,3]; v_mov_b32 v5, 1.0; s_mov_b64 exec, s[20:21]",
    );
    expect(
        &capture,
        |x, y| if x < 1.0 || y > 2.0 { [0.0; 2] } else { [if x < 2.0 { 2.0 } else { 6.0 }, 1.0] },
    );
}
