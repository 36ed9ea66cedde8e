//! Interpolation, exports, and the stages that run as compute passes.

use serde_json::{Value, json};

use crate::harness::{Assembler, Capture, Runner, raw_buffer};

const RSRC1: u32 = 0x2c_0007;
const RING: u64 = 0x90_0000_0000;
const RING_BYTES: usize = 4096;

fn draw(size: [u32; 2], vertices: u32, instances: u32) -> Capture {
    Capture::new(json!({"draw": {"size": size, "targets": 1, "vertices": vertices, "instances": instances}}))
}

/// Adds a shader, with the viewport of the whole target among its registers.
fn add(capture: &mut Capture, stage: &str, source: &str, mut state: Value) {
    for (axis, name) in ["X", "Y"].into_iter().enumerate() {
        let half = (capture.json["draw"]["size"][axis].as_f64().unwrap() as f32 / 2.0).to_bits();
        (state[format!("PA_CL_VPORT_{name}SCALE")], state[format!("PA_CL_VPORT_{name}OFFSET")]) =
            (json!(half), json!(half));
    }
    state["PA_CL_VPORT_ZSCALE"] = json!(1.0_f32.to_bits());
    capture.add_shader(stage, Assembler::PS5, &format!("{source}; s_endpgm"), state);
}

/// Adds a pixel shader with perspective barycentrics in v0 and v1, and linear ones in v2 and v3.
fn add_fragment(capture: &mut Capture, source: &str, controls: &[u32], format: u32) {
    let mut state = json!({
        "SPI_SHADER_PGM_RSRC1_PS": RSRC1, "SPI_PS_INPUT_ENA": 0x22, "SPI_PS_INPUT_ADDR": 0x22,
        "SPI_PS_IN_CONTROL": controls.len(), "SPI_SHADER_COL_FORMAT": format,
    });
    for (index, control) in controls.iter().enumerate() {
        state[format!("SPI_PS_INPUT_CNTL_{index}")] = json!(control);
    }
    add(capture, "fragment", &format!("s_mov_b32 m0, s0; {source}"), state);
}

/// Exports v4 and v5 as red and green, in sixteenths, so that rounding errors do not show.
pub const EXPORT: &str =
    "v_mul_f32 v4, 16.0, v4; v_mul_f32 v5, 16.0, v5; v_rndne_f32 v4, v4; v_rndne_f32 v5, v5
    v_mov_b32 v6, 0; exp mrt0 v4, v5, v6, v6 done vm";

/// `expected` gives red and green at a pixel's centre.
#[track_caller]
pub fn expect(capture: &Capture, expected: impl Fn(f32, f32) -> [f32; 2]) {
    let [width, height] = [0, 1].map(|axis| capture.json["draw"]["size"][axis].as_u64().unwrap());
    let pixel = |index: u64| {
        let [red, green] = expected((index % width) as f32 + 0.5, (index / width) as f32 + 0.5);
        [red, green, 0.0, 0.0].map(|channel| (channel * 16.0).round_ties_even().to_bits())
    };
    capture.expect("color0", &(0..width * height).flat_map(pixel).collect::<Vec<_>>());
}

/// A triangle over 4 by 4 pixels whose right vertex has this w. `param0` is the window's x and y,
/// and `param1` has the same as two halves.
pub fn triangle(right_w: f32, fragment: &str, controls: &[u32], format: u32) -> Capture {
    let mut capture = draw([4, 4], 3, 1);
    let vertex = format!(
        "v_cmp_eq_u32 vcc, 1, v0; v_cndmask_b32 v4, 1.0, {right_w:?}, vcc
        v_and_b32 v1, 1, v0; v_lshrrev_b32 v2, 1, v0; v_cvt_f32_u32 v1, v1; v_cvt_f32_u32 v2, v2
        v_mul_f32 v5, 8.0, v1; v_mul_f32 v6, 8.0, v2; v_cvt_pkrtz_f16_f32 v7, v5, v6
        v_fma_f32 v1, v1, 4.0, -1.0; v_mul_f32 v1, v1, v4; v_fma_f32 v2, v2, 4.0, -1.0; v_mul_f32 v2, v2, v4
        v_mov_b32 v3, 0; exp pos0 v1, v2, v3, v4 done; exp param0 v5, v6, v4, v4; exp param1 v7, v7, v7, v7"
    );
    add(&mut capture, "vertex", &vertex, json!({"SPI_SHADER_PGM_RSRC1_VS": RSRC1, "VGT_PRIMITIVE_TYPE": 4}));
    add_fragment(&mut capture, fragment, controls, format);
    capture
}

pub fn interpolate(dst: u8, barycentrics: u8, channel: &str) -> String {
    format!(
        "v_interp_p1_f32 v{dst}, v{barycentrics}, {channel}; v_interp_p2_f32 v{dst}, v{}, {channel}",
        barycentrics + 1
    )
}

#[test]
fn one_attribute_may_be_interpolated_in_two_ways() {
    let fragment = format!("{}; {}; {EXPORT}", interpolate(4, 0, "attr0.x"), interpolate(5, 2, "attr0.x"));
    expect(&triangle(2.0, &fragment, &[0], 9), |x, _| [x / 2.0 / (1.0 - x / 16.0), x]);
}

#[test]
fn barycentrics_are_followed_through_copies_and_branches() {
    let fragment = format!(
        "v_mov_b32 v8, v2; v_mov_b32 v9, v3; {}; v_cmp_gt_f32 vcc, 2.0, v4; s_and_saveexec_b64 s[2:3], vcc
        s_cbranch_execz other; v_mov_b32 v8, 1.0; v_mov_b32 v9, 1.0; v_add_f32 v5, v8, v9
        other: s_andn2_b64 exec, s[2:3], exec; {}; s_mov_b64 exec, s[2:3]; {EXPORT}",
        interpolate(4, 2, "attr0.x"),
        interpolate(5, 8, "attr0.y")
    );
    expect(&triangle(2.0, &fragment, &[0], 9), |x, y| [x, if x < 2.0 { 2.0 } else { y }]);
}

#[test]
fn the_sample_point_may_be_moved() {
    let moved = |dst: u8, source: u8| {
        format!(
            "v_mov_b32_dpp v10, v{source} quad_perm:[0,0,0,0]; v_sub_f32_dpp v11, v{source}, v10 quad_perm:[1,1,1,1]
            v_sub_f32_dpp v12, v{source}, v10 quad_perm:[2,2,2,2]
            v_fma_f32 v{dst}, v11, 0.5, v{source}; v_fmac_f32 v{dst}, -0.25, v12"
        )
    };
    let fragment = format!(
        "s_mov_b64 s[2:3], exec; s_wqm_b64 exec, exec; {}; {}; {}; {}; s_mov_b64 exec, s[2:3]; {EXPORT}",
        moved(8, 0),
        moved(9, 1),
        interpolate(4, 8, "attr0.x"),
        interpolate(5, 8, "attr0.y")
    );
    expect(&triangle(1.0, &fragment, &[0], 9), |x, y| [x + 0.5, y - 0.25]);
}

#[test]
fn each_half_of_an_attribute_is_interpolated_alone() {
    let half = |dst: u8, which: &str| {
        format!(
            "v_interp_p1ll_f16 v8, v0, attr0.x {which}; v_interp_p2_f16 v{dst}, v1, attr0.x, v8 {which}
            v_cvt_f32_f16 v{dst}, v{dst}"
        )
    };
    let fragment = format!("{}; {}; {EXPORT}", half(4, ""), half(5, "high"));
    expect(&triangle(1.0, &fragment, &[1 | 1 << 19 | 3 << 24], 9), |x, y| [x, y]);
}

#[test]
fn custom_interpolation_is_refused() {
    let scaled = format!("v_mul_f32 v0, 0.5, v0; v_mul_f32 v1, 0.5, v1; {}", interpolate(4, 0, "attr0.x"));
    for source in [
        "v_interp_mov_f32 v4, p10, attr0.x",
        "v_interp_p1_f32 v4, v0, attr0.x",
        "v_add_f32 v4, v0, v1",
        &scaled,
    ] {
        let capture = triangle(1.0, &format!("{source}; v_mov_b32 v5, 0; {EXPORT}"), &[0], 9);
        let error = Runner::Vulkan.run(&capture).unwrap_err();
        assert!(
            error.contains("unsupported-instruction") && error.contains("interpolated values"),
            "{error}"
        );
    }
}

#[test]
fn a_compressed_export_has_its_target_s_format() {
    let fragment =
        "v_mov_b32 v4, 0x7fff0000; v_mov_b32 v5, 0x80018000; exp mrt0 v4, v4, v5, v5 done compr vm";
    let signed_normalized = [0.0_f32, 1.0, -1.0, -1.0].map(f32::to_bits);
    triangle(1.0, fragment, &[], 6).expect("color0", &signed_normalized.repeat(16));
}

/// An NGG shader that exports the primitive it is given. `vertex` leaves x and y in v10 and v11, and
/// `param0` in v12 and v13. Through LDS, each thread gets them back as its group's work.
fn ngg(vertex: &str, through_lds: bool) -> String {
    let detour =
        "v_lshlrev_b32 v14, 3, v9; ds_write_b64 v14, v[10:11]; v_mov_b32 v10, 0; ds_read_b64 v[10:11], v14";
    format!(
        "s_bfe_u32 s6, s3, 0x80008; s_and_b32 s7, s3, 0xff; s_lshl_b32 m0, s6, 12; s_or_b32 m0, m0, s7
        s_sendmsg sendmsg(MSG_GS_ALLOC_REQ); v_mbcnt_lo_u32_b32 v9, -1, 0; v_mbcnt_hi_u32_b32 v9, -1, v9
        v_cmpx_gt_u32 s6, v9; v_lshrrev_b32 v2, 16, v0; v_and_b32 v0, 0xffff, v0
        v_lshl_or_b32 v0, v2, 10, v0; v_lshl_or_b32 v0, v1, 20, v0; exp prim v0, off, off, off done
        s_mov_b64 exec, -1; v_cmpx_gt_u32 s7, v9; {vertex}; {}
        v_mov_b32 v2, 0; v_mov_b32 v3, 1.0; exp pos0 v10, v11, v2, v3 done; exp param0 v12, v13, v2, v2",
        if through_lds { detour } else { "" }
    )
}

fn ngg_state(primitive_type: u32) -> Value {
    json!({
        "SPI_SHADER_PGM_RSRC1_GS": RSRC1, "SPI_SHADER_PGM_RSRC2_GS": 1 << 19, "VGT_SHADER_STAGES_EN": 1 << 13,
        "VGT_PRIMITIVE_TYPE": primitive_type, "VGT_GS_OUT_PRIM_TYPE": 2, "VGT_GS_ONCHIP_CNTL": 64 | 21 << 11,
        "VGT_ESGS_RING_ITEMSIZE": 1, "GE_NGG_SUBGRP_CNTL": 3,
    })
}

#[test]
fn groups_keep_a_strip_s_winding_and_provoking_vertex_in_every_instance() {
    // Triangle n of instance m covers the centre of pixel (n, m).
    let vertex = "v_and_b32 v10, -2, v5; v_cvt_f32_u32 v10, v10; v_fmaak_f32 v10, v10, v15, -1.0
        v_and_b32 v11, 1, v5; v_add_nc_u32 v11, v8, v11; v_cvt_f32_u32 v11, v11; v_add_f32 v11, -1.0, v11
        v_cvt_f32_u32 v12, v5; v_cvt_f32_u32 v13, v8";
    for (provokes_last, distance) in [(0, 0.0), (1, 2.0)] {
        let (mut capture, mut state) = (draw([64, 2], 66, 2), ngg_state(6));
        state["PA_SU_SC_MODE_CNTL"] = json!(1 << 1 | provokes_last << 19);
        add(&mut capture, "vertex", &ngg(&format!("v_mov_b32 v15, 0.03125; {vertex}"), true), state);
        let fragment =
            format!("v_interp_mov_f32 v4, p0, attr0.x; v_interp_mov_f32 v5, p0, attr0.y; {EXPORT}");
        add_fragment(&mut capture, &fragment, &[1 << 10], 9);
        expect(&capture, |x, y| [x.floor() + distance, y.floor()]);
    }
}

#[test]
fn a_vertex_shader_works_in_groups_if_exec_can_reach_arithmetic() {
    for (first, modules) in [("1", 2), ("exec_lo", 3)] {
        let vertex = format!(
            "s_mov_b32 s20, {first}; s_cmp_eq_u32 s8, 0; s_cbranch_scc1 other; s_mov_b64 s[20:21], exec; s_branch done
            other: v_cvt_f32_u32 v10, s20; done: v_mov_b32 v11, 0"
        );
        let mut capture = draw([4, 4], 3, 1);
        add(&mut capture, "vertex", &ngg(&vertex, false), ngg_state(4));
        add_fragment(&mut capture, EXPORT, &[], 9);
        let translation = capture.with_input(|input| shaderlift::translate(input, &capture.options));
        assert_eq!(translation.unwrap().modules.len(), modules, "{first}");
    }
}

#[test]
fn a_vertex_shader_that_makes_its_own_primitives_keeps_them() {
    // Its one triangle covers the target, but what it exports is null, or joins one vertex to itself.
    let vertex =
        "v_and_b32 v10, 1, v5; v_lshrrev_b32 v11, 1, v5; v_cvt_f32_u32 v10, v10; v_cvt_f32_u32 v11, v11
        v_fma_f32 v10, v10, 4.0, -1.0; v_fma_f32 v11, v11, 4.0, -1.0; v_mov_b32 v12, 1.0; v_mov_b32 v13, 1.0";
    let culled_by_choice = "v_cmp_eq_u32 vcc, 0, v2; v_bfrev_b32 v3, 1; v_cndmask_b32 v0, v3, v0, vcc";
    let culled_by_data = "v_xor_b32 v2, 1, v5; v_lshl_or_b32 v0, v2, 31, v0";
    let culled = [
        culled_by_choice,
        culled_by_data,
        "v_or_b32 v0, 0x80000000, v0",
        "v_mov_b32 v0, 0",
        "s_lshl_b32 s9, s8, 31; v_or_b32 v0, s9, v0",
        "s_cmp_eq_u32 s8, 1; s_cselect_b32 s9, 1, 0; v_lshl_or_b32 v0, s9, 31, v0",
        "s_cmp_eq_u32 s8, 1; s_cbranch_scc1 past",
        "v_cmpx_eq_u32 s8, v9",
        "s_cmp_eq_u32 s6, 1; s_cbranch_scc1 second; exp prim v0, off, off, off done; s_branch past; second: v_mov_b32 v0, 0",
        "v_cmp_eq_u32 vcc, 7, v1; s_and_saveexec_b64 s[10:11], vcc",
    ];
    let kept = ["v_nop", "s_cmp_eq_u32 s8, 0; s_cbranch_scc1 past"].map(|primitive| (primitive, 1.0));
    for (primitive, color) in culled.map(|primitive| (primitive, 0.0)).into_iter().chain(kept) {
        let (mut capture, mut state) = (draw([4, 4], 3, 1), ngg_state(4));
        (state["SPI_SHADER_PGM_RSRC2_GS"], state["SPI_SHADER_USER_DATA_GS_0"]) =
            (json!(1 << 19 | 1 << 1), json!(1));
        let source = ngg(vertex, false).replace("exp prim", &format!("{primitive}; exp prim"));
        let source = source.replace("s_mov_b64 exec, -1", "past: s_mov_b64 exec, -1");
        add(&mut capture, "vertex", &source, state);
        let fragment =
            format!("{}; {}; {EXPORT}", interpolate(4, 0, "attr0.x"), interpolate(5, 0, "attr0.y"));
        add_fragment(&mut capture, &fragment, &[0], 9);
        expect(&capture, |_, _| [color; 2]);
    }
}

/// Four quad patches side by side, in groups of three. Patch n is divided n + 1 times each way, and
/// its `param0` is u squared, which shows where the divisions are, and n.
fn patches(stage: &str, through_lds: bool) -> Capture {
    let mut capture = draw([48, 2], 4, 1);
    let control = "v_mbcnt_lo_u32_b32 v9, -1, 0; v_mbcnt_hi_u32_b32 v9, -1, v9; s_bfe_u32 s6, s3, 0x80008
        v_cmpx_gt_u32 s6, v9; v_and_b32 v1, 0xff, v1; v_mul_u32_u24 v1, 24, v1
        v_cvt_f32_u32 v4, v0; v_add_f32 v4, 1.0, v4; v_mov_b32 v5, v4; v_mov_b32 v6, v4
        buffer_store_dwordx3 v[4:6], v1, s[8:11], s4 offen; buffer_store_dwordx3 v[4:6], v1, s[8:11], s4 offen offset:12";
    let mut state = json!({
        "SPI_SHADER_PGM_RSRC1_HS": RSRC1, "SPI_SHADER_PGM_RSRC2_HS": 4 << 1, "VGT_LS_HS_CONFIG": 3 | 1 << 8 | 1 << 14,
        "VGT_TF_PARAM": 2 | 2 << 5, "VGT_TF_MEMORY_BASE": RING >> 8, "VGT_TF_RING_SIZE": RING_BYTES / 4,
    });
    for (index, word) in raw_buffer(RING, RING_BYTES).into_iter().enumerate() {
        state[format!("SPI_SHADER_USER_DATA_HS_{index}")] = json!(word);
    }
    add(&mut capture, "tess-control", control, state);
    capture.add_memory(RING, &[0; RING_BYTES / 4], None);
    // s4 differs from patch to patch, and must still come back from a spill.
    let evaluation = "v_writelane_b32 v30, s4, 3; v_readlane_b32 s20, v30, 3; s_sub_u32 s20, s20, s4
        v_add_nc_u32 v8, s20, v8; v_cvt_f32_u32 v13, v8; v_add_f32 v10, v13, v5; v_fma_f32 v10, v10, 0.5, -1.0
        v_fma_f32 v11, v6, 2.0, -1.0; v_mul_f32 v12, v5, v5; v_mul_f32 v12, 18.0, v12";
    add(&mut capture, stage, &ngg(evaluation, through_lds), ngg_state(9));
    let fragment = format!("{}; {}; {EXPORT}", interpolate(4, 0, "attr0.x"), interpolate(5, 0, "attr0.y"));
    add_fragment(&mut capture, &fragment, &[0], 9);
    capture
}

#[test]
fn patches_reach_a_vertex_shader_a_group_and_a_geometry_shader_alike() {
    for (stage, through_lds) in [("tess-eval", false), ("tess-eval", true), ("geometry", true)] {
        expect(&patches(stage, through_lds), |x, _| {
            let (patch, u) = ((x / 12.0).floor(), x % 12.0 / 12.0);
            let left = (u * (patch + 1.0)).floor() / (patch + 1.0);
            let right = left + 1.0 / (patch + 1.0);
            [18.0 * (u * (left + right) - left * right), patch]
        });
    }
}

#[test]
fn patches_share_a_legacy_geometry_shader_s_ring() {
    let mut capture = patches("geometry", false);
    capture.json["shaders"].as_array_mut().unwrap().truncate(1);
    capture.json["memory"].as_array_mut().unwrap().truncate(2);
    let mut state = ngg_state(9);
    (state["VGT_SHADER_STAGES_EN"], state["VGT_GS_MAX_VERT_OUT"]) = (json!(1 << 5), json!(3));
    // Room for two groups of 21 triangles for each of the four patches.
    (state["VGT_GSVS_RING_ITEMSIZE"], state["VGT_GSVS_RING_SIZE"]) = (json!(1), json!(8));
    add(&mut capture, "geometry", "s_sendmsg sendmsg(MSG_GS, GS_OP_EMIT, 0)", state);
    let state = json!({"SPI_SHADER_PGM_RSRC1_VS": RSRC1});
    add(&mut capture, "geometry-copy", "exp pos0 v0, v0, v0, v0 done", state);
    let translation = capture.with_input(|input| shaderlift::translate(input, &capture.options)).unwrap();
    let notes = &translation.diagnostics;
    assert!(notes.iter().any(|note| note.message.contains("first 42 primitives")), "{notes:?}");
}

#[test]
fn a_draw_that_overflows_its_rings_is_refused() {
    let mut capture = patches("tess-eval", false);
    capture.json["draw"]["vertices"] = json!(RING_BYTES);
    let error = Runner::Vulkan.run(&capture).unwrap_err();
    assert!(error.contains("limit-exceeded") && error.contains("rings"), "{error}");
}

#[test]
fn a_hardware_vertex_shader_is_told_its_primitive() {
    // Triangle n covers the centre of pixel n.
    let vertex =
        "v_cvt_f32_u32 v5, v2; v_mad_i32_i24 v0, v2, -3, v0; v_and_b32 v1, 1, v0; v_add_nc_u32 v1, v1, v2
        v_cvt_f32_u32 v1, v1; v_fma_f32 v1, v1, 0.5, -1.0; v_and_b32 v2, 2, v0; v_cvt_f32_u32 v2, v2
        v_fma_f32 v2, v2, 4.0, -1.0; v_mov_b32 v3, 0; v_mov_b32 v4, 1.0
        exp pos0 v1, v2, v3, v4 done; exp param0 v5, v4, v4, v4";
    let mut capture = draw([4, 1], 12, 1);
    let state = json!({"SPI_SHADER_PGM_RSRC1_VS": RSRC1, "VGT_PRIMITIVE_TYPE": 4, "VGT_PRIMITIVEID_EN": 1});
    add(&mut capture, "vertex", vertex, state);
    let fragment = format!("v_interp_mov_f32 v4, p0, attr0.x; v_interp_mov_f32 v5, p0, attr0.y; {EXPORT}");
    add_fragment(&mut capture, &fragment, &[1 << 10], 9);
    expect(&capture, |x, _| [x.floor(), 1.0]);
}
