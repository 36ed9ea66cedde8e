//! Descriptors that a branch or an index picks.

use super::bench::{Bench, floats};
use super::image::*;

const TABLE: u64 = 0x3000_0000;

/// Runs with s[16:17] pointing at T#s of three layers of one image, and then a null one. The
/// second shows its texel in y.
fn with_table(image: &Image, code: &str, lanes: &[Vec<u32>]) -> Bench {
    let mut table = [[0; 8]; 4];
    for (descriptor, layer) in table[..3].iter_mut().zip(0..) {
        *descriptor = image.clone().swizzled(if layer == 1 { [0, 4, 0, 0] } else { [4, 0, 0, 0] }).descriptor;
        descriptor[4] = layer * 0x1_0001;
    }
    let mut bench =
        Bench::new(image, Sampler::NEAREST, &format!("s_mov_b64 s[16:17], {TABLE}; {code}"), lanes);
    bench.capture.add_memory(TABLE, table.as_flattened(), None);
    bench
}

/// Runs `access` once for each value of v7, with that entry of the table in s[0:7].
fn waterfall(access: &str) -> String {
    format!(
        "v_and_b32 v7, 3, v7; s_mov_b64 s[20:21], exec
        next: v_readfirstlane_b32 s18, v7; v_cmp_eq_u32 vcc, s18, v7; s_and_saveexec_b64 s[22:23], vcc
        s_lshl_b32 s18, s18, 5; s_load_dwordx8 s[0:7], s[16:17], s18; {access}
        s_xor_b64 exec, exec, s[22:23]; s_cbranch_execnz next; s_mov_b64 exec, s[20:21]"
    )
}

#[test]
fn each_lane_samples_its_own_entry() {
    let code = waterfall("image_sample_lz v[16:17], v[4:6], s[0:7], s[8:11] dmask:3 dim:2D_ARRAY");
    let lanes = [2, 1, 3, 0, 1].map(|entry| [floats([0.75, 0.25, 0.0]), vec![entry]].concat());
    let expected = [[201.0, 0.0], [0.0, 101.0], [0.0, 0.0], [1.0, 0.0], [0.0, 101.0]];
    with_table(&Image::labelled(ARRAY, [2, 2, 3], 1), &code, &lanes)
        .gives_words(&expected.map(|[x, y]| [x, y, 0.0, 0.0].map(f32::to_bits)));
}

#[test]
fn each_lane_stores_to_its_own_entry() {
    let with = |texels: [u128; 3]| Image::new(ARRAY, R32_UINT, [1, 1, 3], 1, |_, [.., z]| texels[z as usize]);
    let code = waterfall("image_store v[8:9], v[4:6], s[0:7] dmask:3 dim:2D_ARRAY unorm");
    let lanes = [1, 3, 2].map(|entry| vec![0, 0, 0, entry, 10 + entry, 20 + entry]);
    with_table(&with([1, 2, 3]), &code, &lanes).leaves(&with([1, 21, 12]));
}

#[test]
fn a_branch_picks_the_image() {
    let code = "s_buffer_load_dword s18, s[12:15], 12; s_load_dwordx8 s[0:7], s[16:17], 0
        s_cmp_eq_u32 s18, 0; s_cbranch_scc1 chosen; s_load_dwordx8 s[0:7], s[16:17], 64
        chosen: image_load v16, v[4:6], s[0:7] dmask:1 dim:2D_ARRAY unorm";
    for (flag, expected) in [(0, 11.0), (1, 211.0)] {
        with_table(&Image::labelled(ARRAY, [2, 2, 3], 1), code, &[vec![1, 1, 0, flag]])
            .gives_floats(&[expected]);
    }
}

#[test]
fn a_descriptor_and_its_table_are_traced_through_spills() {
    let each = |code: fn(u32) -> String| (0..8).map(code).collect::<Vec<_>>().join("; ");
    let (spill, reload) = (
        each(|n| format!("v_writelane_b32 v30, s{n}, {n}")),
        each(|n| format!("v_readlane_b32 s{n}, v30, {n}")),
    );
    let code = format!(
        "v_writelane_b32 v30, s16, 20; s_load_dwordx8 s[0:7], s[16:17], 0; {spill}; s_mov_b32 s16, 0
        s_buffer_load_dword s18, s[12:15], 12; s_cmp_eq_u32 s18, 0; s_cbranch_scc1 chosen
        v_readlane_b32 s16, v30, 20; s_load_dwordx8 s[0:7], s[16:17], 64; {spill}
        chosen: s_mov_b64 s[0:1], 0; {reload}; {spill}; {reload}
        image_load v16, v[4:6], s[0:7] dmask:1 dim:2D_ARRAY unorm"
    );
    for (flag, expected) in [(0, 11.0), (1, 211.0)] {
        with_table(&Image::labelled(ARRAY, [2, 2, 3], 1), &code, &[vec![1, 1, 0, flag]])
            .gives_floats(&[expected]);
    }
}

#[test]
fn a_descriptor_is_traced_through_a_swap_with_a_number() {
    let code = "s_load_dwordx8 s[0:7], s[16:17], 64; v_readfirstlane_b32 s18, v4; s_mov_b32 s19, -1
        s_xor_b64 s[0:1], s[0:1], s[18:19]; s_xor_b64 s[18:19], s[0:1], s[18:19]; s_xor_b64 s[0:1], s[0:1], s[18:19]
        s_mov_b64 s[0:1], s[18:19]; image_load v16, v[4:6], s[0:7] dmask:1 dim:2D_ARRAY unorm";
    with_table(&Image::labelled(ARRAY, [2, 2, 3], 1), code, &[vec![1, 1, 0]]).gives_floats(&[211.0]);
}

#[test]
fn other_lanes_leftovers_are_no_candidates() {
    let each = |code: fn(u32) -> String| (0..8).map(code).collect::<Vec<_>>().join("; ");
    let code = format!(
        "{}; s_load_dwordx8 s[0:7], s[16:17], 64; v_mov_b32 v16, 0; s_mov_b64 s[20:21], exec
        v_cmpx_ne_u32 0, v7; {}; s_mov_b64 exec, s[20:21]; v_cmpx_eq_u32 1, v7; {}
        image_load v16, v[4:6], s[0:7] dmask:1 dim:2D_ARRAY unorm; s_mov_b64 exec, s[20:21]",
        each(|n| format!("v_mul_lo_u32 v{}, v7, {}", 24 + n, 1001 + n)),
        each(|n| format!("v_mov_b32 v{}, s{n}", 24 + n)),
        each(|n| format!("v_readfirstlane_b32 s{n}, v{}", 24 + n)),
    );
    let lanes = [0, 1, 2].map(|flag| vec![1, 1, 0, flag]);
    let bench = with_table(&Image::labelled(ARRAY, [2, 2, 3], 1), &code, &lanes);
    bench.gives_floats(&[0.0, 211.0, 0.0]);
    let translation = bench.capture.with_input(|input| shaderlift::translate(input, &Default::default()));
    assert!(translation.unwrap().diagnostics.iter().any(|found| found.message.contains("no descriptor")));
}
