//! What is inferred from a bare dump, on code in other styles than the fixtures' compilers have.

use shaderlift::{Basis, Input, Options};

use crate::harness::Assembler;

const STORE: &str = "buffer_store_dword v1, v0, s[0:3], 0 offen";

fn assemble(wave_size: u32, source: &str) -> Vec<u8> {
    Assembler { wave_size, ..Assembler::PS5 }.assemble(&format!("{source}; s_endpgm"))
}

#[track_caller]
fn fact(code: &[u8], options: &Options, name: &str) -> (String, Basis) {
    let translation =
        shaderlift::translate(Input::new(code), options).unwrap_or_else(|error| panic!("{error}"));
    let fact = translation.shaders[0].facts.iter().find(|fact| fact.name == name).unwrap();
    (fact.value.clone(), fact.basis)
}

#[track_caller]
fn values<const N: usize>(source: &str, names: [&str; N]) -> [String; N] {
    let code = assemble(64, source);
    names.map(|name| fact(&code, &Options::default(), name).0)
}

#[test]
fn the_wave_size_shows_in_masks() {
    let cases = [
        (32, "v_cmp_lt_u32 vcc_hi, 3, v0; v_cndmask_b32 v1, 0, 1, vcc_hi"),
        (32, "v_cmp_lt_u32 vcc_lo, 3, v0; s_and_saveexec_b32 s6, vcc_lo"),
        (32, "v_cmp_lt_u32 s6, 3, v0; s_not_b32 s6, s6; v_cndmask_b32 v1, 0, 1, s6"),
        (64, "v_cmp_lt_u32 vcc, 3, v0; s_and_saveexec_b64 s[6:7], vcc"),
        (64, "s_mov_b32 exec_lo, 1; s_mov_b32 exec_hi, 1"),
        (
            64,
            "s_mov_b32 vcc_hi, 3; v_cmp_lt_u32 s[6:7], vcc_hi, v0; s_not_b64 vcc, s[6:7]; v_cndmask_b32 v1, 0, 1, vcc",
        ),
    ];
    for (size, source) in cases {
        let found = fact(&assemble(size, &format!("{source}; {STORE}")), &Options::default(), "wave");
        assert_eq!(found, (size.to_string(), Basis::Inferred), "{source}");
    }
}

#[test]
fn group_ids_are_told_from_user_data_by_how_they_meet_thread_ids() {
    let names = ["user-sgprs", "system-sgprs", "workgroup-size"];
    let flat = format!("v_lshl_add_u32 v0, s5, 7, v0; v_mov_b32 v1, s4; {STORE}");
    assert_eq!(values(&flat, names), ["5", "group-x", "128,1,1"]);
    let tiled = format!(
        "v_mad_u32_u24 v0, s6, 10, v0; s_lshl_b32 s7, s7, 2; v_or_b32 v1, s7, v1; v_xor_b32 v1, s5, v1; {STORE}"
    );
    assert_eq!(values(&tiled, names), ["6", "group-x,group-y", "10,4,1"]);
    let wide = format!("v_mad_u32_u24 v0, s6, 48, v0; v_xor_b32 v1, s5, v1; {STORE}");
    assert_eq!(values(&wide, ["workgroup-size"]), ["48,4,1"]);
    let waves = format!("v_lshl_add_u32 v0, s4, 8, v0; s_bfe_u32 s5, s5, 0x60006; v_mov_b32 v1, s5; {STORE}");
    assert_eq!(values(&waves, names), ["4", "group-x,wave-info", "256,1,1"]);
}

#[test]
fn pixel_inputs_follow_the_hardware_s_order() {
    let cases = [
        ("v_add_f32 v9, v2, v3", "perspective-center,x,y"),
        ("v_rcp_f32 v9, v3; v_mul_f32 v9, v2, v9", "perspective-center,z,w"),
        ("v_cmp_lt_f32 vcc, 0, v4; v_cndmask_b32 v9, v2, v3, vcc", "perspective-center,x,y,front-face"),
        (
            "v_lshrrev_b32 v9, 16, v3; v_cmp_ne_u32 vcc, 0, v2; v_cndmask_b32 v9, 0, v9, vcc",
            "perspective-center,front-face,packed-position",
        ),
        (
            "v_interp_p1_f32 v9, v2, attr1.x; v_interp_p2_f32 v9, v3, attr1.x",
            "perspective-center,linear-center",
        ),
        (
            "v_cmpx_lt_f32 0, v8; v_mov_b32 v9, 1.0; v_add_f32 v9, v9, v8; s_mov_b64 exec, -1",
            "perspective-center",
        ),
    ];
    for (source, inputs) in cases {
        let source = format!(
            "s_mov_b32 m0, s6; v_interp_p1_f32 v8, v0, attr0.x; v_interp_p2_f32 v8, v1, attr0.x
            {source}; exp mrt0 v8, v9, v8, v8 done vm"
        );
        assert_eq!(
            values(&source, ["stage", "user-sgprs", "pixel-inputs"]),
            ["fragment", "6", inputs],
            "{source}"
        );
    }
}

#[test]
fn a_colour_s_format_is_that_of_its_packing() {
    let source = "v_cvt_pknorm_u16_f32 v4, v2, v3; v_cvt_pk_i16_i32 v5, 1, 2
        exp mrt0 v4, v4, v4, v4 compr; exp mrt1 v2, v2, v2, v2; exp mrt2 v5, v5, v5, v5 done compr vm";
    assert_eq!(values(source, ["color-formats"]), ["unorm16,float32,sint16"]);
}

#[test]
fn user_data_starts_at_s8_only_in_ngg() {
    let vertex = "v_mov_b32 v1, s9; exp pos0 v1, v1, v1, v1 done";
    let names = ["stage", "ngg", "user-sgprs"];
    assert_eq!(values(vertex, names), ["vertex", "false", "10"]);
    assert_eq!(values(&format!("exp prim v0, off, off, off done; {vertex}"), names), ["vertex", "true", "2"]);
}

#[test]
fn the_user_has_the_last_word_within_limits() {
    let (code, mut options) =
        (assemble(64, &format!("v_lshl_add_u32 v0, s4, 6, v0; {STORE}")), Options::default());
    options.workgroup_size = Some([10, 1, 1]);
    assert_eq!(fact(&code, &options, "workgroup-size"), ("10,1,1".into(), Basis::Given));
    for (name, value) in [("user-sgprs", "33"), ("system-sgprs", "group-w"), ("float-mode", "0x400")] {
        options.facts = [(name.into(), value.into())].into();
        let error = shaderlift::translate(Input::new(&code), &options).unwrap_err();
        assert!(error.diagnostics[0].code == "invalid-option" && error.to_string().contains(name), "{error}");
    }
}

#[test]
fn a_stage_that_needs_its_registers_asks_for_a_capture() {
    let code = assemble(64, "s_sendmsg sendmsg(MSG_GS, GS_OP_EMIT, 0)");
    let error = shaderlift::translate(Input::new(&code), &Options::default()).unwrap_err();
    assert!(
        error.diagnostics[0].code == "unsupported-stage" && error.to_string().contains("geometry"),
        "{error}"
    );
}

#[test]
fn a_mask_s_neighbour_shows_the_wave_size_only_while_it_is_needed() {
    let choose = "v_cmp_lt_u32 s6, 3, v0; v_cndmask_b32 v1, 0, v1, s6";
    let cases = [
        (format!("s_mov_b32 s7, 5; {choose}; v_add_nc_u32 v1, s7, v1"), ("32", Basis::Inferred)),
        (format!("s_mov_b32 s7, 5; v_add_nc_u32 v1, s7, v0; {choose}"), ("64", Basis::Assumed)),
        ("v_cmp_lt_u32 s6, 3, v0; v_xor_b32 v1, s6, s7".into(), ("64", Basis::Inferred)),
        ("s_mov_b32 s7, 0; v_cmp_lt_u32 s6, 3, v0; v_xor_b32 v1, s6, s7".into(), ("32", Basis::Inferred)),
        ("v_mbcnt_lo_u32_b32 v1, -1, 0".into(), ("32", Basis::Inferred)),
        ("v_mbcnt_lo_u32_b32 v1, -1, 0; v_mbcnt_hi_u32_b32 v1, -1, v1".into(), ("64", Basis::Inferred)),
    ];
    for (source, wanted) in cases {
        let (size, basis) = fact(&assemble(32, &format!("{source}; {STORE}")), &Options::default(), "wave");
        assert_eq!((&*size, basis), wanted, "{source}");
    }
}

#[test]
fn a_stage_that_the_code_leaves_open_is_assumed() {
    let uncounted = "exp prim v0, off, off, off done; exp pos0 v1, v1, v1, v1 done";
    let export = format!("s_bfm_b64 exec, s3, 0; {uncounted}");
    let cases = [
        (uncounted.into(), ("vertex", Basis::Assumed)),
        (format!("v_cvt_f32_u32 v5, v5; v_add_f32 v1, v5, v5; {export}"), ("vertex", Basis::Inferred)),
        (format!("v_add_f32 v1, v5, v6; {export}"), ("tess-eval", Basis::Inferred)),
        (format!("ds_read_b32 v1, v5; {export}"), ("vertex", Basis::Assumed)),
        (format!("s_bfm_b64 exec, s3, 0; {STORE}"), ("compute", Basis::Assumed)),
        (STORE.into(), ("compute", Basis::Inferred)),
    ];
    for (source, wanted) in cases {
        let listings =
            shaderlift::disassemble(Input::new(&assemble(64, &source)), &Options::default()).unwrap();
        let stage = listings[0].shader.facts.iter().find(|fact| fact.name == "stage").unwrap();
        assert_eq!((&*stage.value, stage.basis), wanted, "{source}");
    }
}

#[test]
fn an_image_holds_integers_if_nothing_takes_its_texels_for_floats() {
    let load = "image_load v1, v[0:1], s[4:11] dmask:1 dim:SQ_RSRC_IMG_2D";
    let store = "image_store v[2:3], v[0:1], s[4:11] dmask:3 dim:SQ_RSRC_IMG_2D";
    let cases = [
        (format!("{load}; v_cvt_f32_i32 v1, v1; {STORE}"), "r32sint"),
        (format!("{load}; v_lshrrev_b32 v1, 8, v1; {STORE}"), "r32uint"),
        (format!("{load}; v_lshrrev_b32 v2, 1, v1; v_mul_f32 v1, v1, v2; {STORE}"), "rgba8unorm"),
        (format!("v_cvt_u32_f32 v2, v0; v_add_nc_u32 v3, v0, v1; {store}"), "rg32uint"),
        (format!("v_cvt_f32_u32 v2, v0; v_add_nc_u32 v3, v0, v1; {store}"), "rg32float"),
    ];
    for (source, format) in cases {
        assert_eq!(values(&source, ["image0-format"]), [format], "{source}");
    }
}
