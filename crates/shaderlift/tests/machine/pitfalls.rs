//! Faults that other translators have shipped, each cut down to a few instructions.

use serde_json::json;
use shaderlift::{Input, Options, Stage};

use crate::harness::{Assembler, Capture, Kernel, raw_buffer, validate};

const TABLE: u64 = 0x90_0000_0000;
const DATA: u64 = 0x91_0000_0000;
const ONE: u32 = 1.0_f32.to_bits();

/// A shader that has the address of `table` in s[8:9].
fn with_table(source: &str, table: Vec<u32>, data: Vec<u32>) -> Kernel {
    let (user_data, memory) = (vec![TABLE as u32, (TABLE >> 32) as u32], vec![(TABLE, table), (DATA, data)]);
    Kernel { user_data, memory, ..Kernel::giving_v1(source) }
}

/// A shader with a T# in s[16:23] and a nearest, edge-clamping S# in s[24:27]. The image has layers of 4 by 4
/// floats, each of which is 100 × layer + 10 × y + x.
fn with_image(source: &str, kind: u32, layers: u32) -> Kernel {
    let image = [(DATA >> 8) as u32, 22 << 20 | 3 << 30, 3 << 14, kind << 28 | 0xfac, layers - 1, 0, 0, 0];
    let texel = |word: u32| ((100 * (word / 256) + 10 * (word / 64 % 4) + word % 64) as f32).to_bits();
    let load = "s_load_dwordx8 s[16:23], s[8:9], 0; s_load_dwordx4 s[24:27], s[8:9], 32";
    let table = [&image[..], &[0o222, 0xfff << 12, 0, 0]].concat();
    with_table(&format!("{load}; {source}"), table, (0..256 * layers).map(texel).collect())
}

#[test]
fn a_texel_offset_is_signed_and_need_not_be_constant() {
    let sample = "v_mov_b32 v3, 0.375; v_mov_b32 v4, 0.625
        image_sample_lz_o v1, v[2:4], s[16:23], s[24:27] dmask:1 dim:2D; v_cvt_u32_f32 v1, v1";
    with_image(&format!("v_mov_b32 v2, 0x3f01; {sample}"), 9, 1).expect(|_| 12);
    let in_odd_lanes = "v_and_b32 v2, 1, v0; v_mul_u32_u24 v2, 0x3f01, v2";
    with_image(&format!("{in_odd_lanes}; {sample}"), 9, 1).expect(|lane| [21, 12][lane as usize % 2]);
}

#[test]
fn cube_coordinates_are_face_coordinates_from_one_to_two() {
    let sample = |s: f32, t: f32| {
        let source = format!(
            "v_mov_b32 v2, {s}; v_mov_b32 v3, {t}; v_mov_b32 v4, 10.0
            image_sample_lz v1, v[2:4], s[16:23], s[24:27] dmask:1 dim:CUBE; v_cvt_u32_f32 v1, v1"
        );
        with_image(&source, 11, 12)
    };
    // Face 2 of cube 1 is layer 8. Its centre lies between these texels.
    sample(1.501, 1.501).expect(|_| 822);
    sample(1.499, 1.499).expect(|_| 811);
    sample(1.9, 1.1).expect(|_| 803);
}

#[test]
fn a_64_bit_comparison_reads_both_words() {
    let source = "v_mov_b32 v1, 0; v_and_b32 v2, 1, v0; v_and_b32 v3, 2, v0
        v_cmpx_ne_u64_e64 0, v[2:3]; v_mov_b32 v1, 1";
    Kernel::giving_v1(source).expect(|lane| u32::from(lane % 4 != 0));
}

#[test]
fn sdwa_preserves_the_other_bytes() {
    let source = "v_mov_b32 v2, 0xab; v_mov_b32 v1, 0x11223344
        v_mov_b32_sdwa v1, v2 dst_sel:BYTE_2 dst_unused:UNUSED_PRESERVE";
    Kernel::giving_v1(source).expect(|_| 0x11ab_3344);
}

#[test]
fn trap_registers_and_vcc_hold_data() {
    let source =
        "s_mov_b32 ttmp7, 5; s_mov_b32 s20, ttmp7; s_add_u32 vcc_hi, s8, 0x700; s_mov_b32 vcc_lo, 0x30
        v_mov_b32 v1, s20; v_add3_u32 v1, v1, vcc_lo, vcc_hi";
    Kernel::giving_v1(source).expect(|_| 0x735);
}

#[test]
fn a_ray_intersection_of_five_words_is_decoded_and_translated() {
    let ray =
        "image_bvh64_intersect_ray v[20:23], [v2, v1, v4, v3, v6, v5, v8, v7, v10, v9, v12, v11], s[8:11]";
    assert_eq!(Assembler::PS5.assemble(ray).len(), 20);
    // One triangle at z = 4, and a ray from the origin along z.
    let vertices = [-1.0, -1.0, 4.0, 3.0, -1.0, 4.0, -1.0, 3.0, 4.0_f32].map(f32::to_bits);
    let source = format!(
        "v_mov_b32 v2, 0; v_mov_b32 v1, 0; v_mov_b32 v4, 100.0; v_mov_b32 v3, 0; v_mov_b32 v6, 0; v_mov_b32 v5, 0
        v_mov_b32 v8, 0; v_mov_b32 v7, 0; v_mov_b32 v10, 1.0; v_mov_b32 v9, 0; v_mov_b32 v12, 0; v_mov_b32 v11, 1.0
        {ray}; v_rcp_f32 v21, v21; v_mul_f32 v1, v20, v21"
    );
    let (user_data, memory) =
        (vec![(DATA >> 8) as u32, 0, 0, 8 << 28], vec![(DATA, [&vertices[..], &[0; 7]].concat())]);
    Kernel { user_data, memory, ..Kernel::giving_v1(&source) }.expect(|_| 4.0_f32.to_bits());
}

/// A triangle that covers a target of 4 by 4 pixels and exports only `param0`.
fn draw(fragment: &str, user_data: &[u32], input_control: [u32; 4]) -> Capture {
    let mut capture =
        Capture::new(json!({"draw": {"size": [4, 4], "targets": 1, "vertices": 3, "instances": 1}}));
    let vertex = "v_and_b32 v1, 1, v0; v_lshrrev_b32 v2, 1, v0; v_cvt_f32_u32 v1, v1; v_cvt_f32_u32 v2, v2
        v_fma_f32 v1, v1, 4.0, -1.0; v_fma_f32 v2, v2, 4.0, -1.0; v_mov_b32 v3, 0; v_mov_b32 v4, 1.0
        exp pos0 v1, v2, v3, v4 done; exp param0 v4, v4, v4, v4; s_endpgm";
    let two = 2.0_f32.to_bits();
    let state = json!({
        "SPI_SHADER_PGM_RSRC1_VS": 0x2c_0003, "VGT_PRIMITIVE_TYPE": 4, "SPI_SHADER_POS_FORMAT": 4,
        "PA_CL_CLIP_CNTL": 0x108_0000, "PA_CL_VTE_CNTL": 0x43f, "PA_CL_VPORT_ZSCALE": ONE,
        "PA_CL_VPORT_XSCALE": two, "PA_CL_VPORT_XOFFSET": two, "PA_CL_VPORT_YSCALE": two, "PA_CL_VPORT_YOFFSET": two,
    });
    capture.add_shader("vertex", Assembler::PS5, vertex, state);
    // v0 and v1 are the barycentric coordinates, and v2 and v3 the pixel's.
    let mut state = json!({
        "SPI_SHADER_PGM_RSRC1_PS": 0x2c_0003, "SPI_SHADER_PGM_RSRC2_PS": user_data.len() << 1,
        "SPI_PS_INPUT_ENA": 0x302, "SPI_PS_INPUT_ADDR": 0x302, "SPI_PS_IN_CONTROL": 4,
        "SPI_SHADER_COL_FORMAT": 9, "CB_TARGET_MASK": 15, "CB_SHADER_MASK": 15,
    });
    for (index, control) in input_control.iter().enumerate() {
        state[format!("SPI_PS_INPUT_CNTL_{index}")] = json!(control);
    }
    for (index, word) in user_data.iter().enumerate() {
        state[format!("SPI_SHADER_USER_DATA_PS_{index}")] = json!(word);
    }
    capture.add_shader("fragment", Assembler::PS5, fragment, state);
    capture
}

#[test]
fn an_attribute_that_no_one_exports_takes_its_default() {
    let fragment = "s_mov_b32 m0, s0; v_interp_p1_f32 v4, v0, attr3.x; v_interp_p2_f32 v4, v1, attr3.x
        v_interp_p1_f32 v5, v0, attr3.w; v_interp_p2_f32 v5, v1, attr3.w; exp mrt0 v4, v4, v4, v5 done vm; s_endpgm";
    draw(fragment, &[], [0, 0, 0, 0x120]).expect("color0", &[0, 0, 0, ONE].repeat(16));
    draw(fragment, &[], [0, 1, 2, 3]).expect("color0", &[0; 64]);
}

#[test]
fn a_descriptor_is_the_one_that_its_index_picks() {
    // The index is the group's number, so it is not known until the shader runs.
    let source = "s_lshl_b32 s20, s10, 4; s_load_dwordx4 s[12:15], s[8:9], s20
        buffer_load_dword v1, off, s[12:15], 0; s_lshl_b32 s20, s10, 2
        buffer_store_dword v1, off, s[4:7], s20";
    let table = [2, 0, 1].map(|entry| raw_buffer(DATA + 256 * entry, 4)).concat();
    let kernel = Kernel { source: source.into(), ..with_table("", table, (0..192).collect()) };
    Kernel { threads: 1, groups: 3, output_words: 3, ..kernel }.expect(|group| [128, 0, 64][group as usize]);
}

#[test]
fn a_dump_without_a_resource_table_gets_inferred_resources() {
    let code = Assembler::PS5.assemble(
        "s_load_dwordx4 s[4:7], s[0:1], 0; s_load_dwordx8 s[8:15], s[0:1], 16; v_mov_b32 v1, 0
        image_load v2, v[0:1], s[8:15] dmask:1 dim:2D; buffer_store_dword v2, v0, s[4:7], 0 idxen; s_endpgm",
    );
    let translation = shaderlift::translate(Input::new(&code), &Options::default()).unwrap();
    validate(&translation.modules[0].code.to_bytes()).unwrap();
    assert_eq!(translation.modules[0].stage, Stage::Compute);
    let has = |kind: &str, writable| {
        translation.bindings.iter().any(|binding| (binding.kind.name(), binding.writable) == (kind, writable))
    };
    assert!(has("texture", false) && has("storage-buffer", true), "{:#?}", translation.bindings);
}

#[test]
fn regions_may_overlap_and_code_and_tables_may_follow_the_first_end() {
    let source = "v_mov_b32 v1, 0; s_bitcmp1_b32 s8, 0; s_cbranch_scc1 second
        v_add_nc_u32 v1, 1, v1; s_bitcmp1_b32 s8, 1; s_cbranch_scc1 late
        second: v_add_nc_u32 v1, 16, v1; s_bitcmp1_b32 s8, 2; s_cbranch_scc1 late
        store: v_lshlrev_b32_e64 v2, 2, s8; buffer_store_dword v1, v2, s[4:7], 0 offen; s_endpgm
        table: .long 0x100, 0xffffffff
        late: s_getpc_b64 s[20:21]; here: s_sub_u32 s20, s20, here - table; s_subb_u32 s21, s21, 0
        s_load_dword s22, s[20:21], 0; v_add_nc_u32 v1, s22, v1; s_branch store";
    let expected = [0x11, 0x10, 0x101, 0x10, 0x111, 0x110, 0x101, 0x110];
    Kernel { threads: 1, groups: 8, output_words: 8, ..Kernel::new(source) }
        .expect(|group| expected[group as usize]);
}

#[test]
fn a_sample_may_lie_under_a_branch_that_differs_by_pixel() {
    let fragment = "s_load_dwordx8 s[16:23], s[0:1], 0; s_load_dwordx4 s[24:27], s[0:1], 32
        s_mov_b64 s[6:7], exec; s_wqm_b64 exec, exec; v_mov_b32 v6, -1.0; v_mul_f32 v4, 0.25, v2; v_mul_f32 v5, 0.25, v3
        v_cmp_gt_f32 vcc, 2.0, v2; s_and_saveexec_b64 s[4:5], vcc; s_cbranch_execz done
        image_sample v6, v[4:5], s[16:23], s[24:27] dmask:1 dim:2D
        done: s_mov_b64 exec, s[6:7]; exp mrt0 v6, v6, v6, v6 done vm; s_endpgm";
    let image = with_image("", 9, 1);
    let mut capture = draw(fragment, &image.user_data, [0; 4]);
    for (address, words) in &image.memory {
        capture.add_memory(*address, words, None);
    }
    let colour = |pixel: u32| if pixel % 4 < 2 { (pixel / 4 * 10 + pixel % 4) as f32 } else { -1.0 };
    capture.expect("color0", &(0..64).map(|word| colour(word / 4).to_bits()).collect::<Vec<_>>());
}

/// Runs `source` with `operand` in v2, where no translator can fold it.
fn with_operand(source: &str, operand: f32) -> Kernel {
    let source = format!("buffer_load_dword v2, off, s[0:3], 0; {source}");
    Kernel { input: vec![operand.to_bits()], ..Kernel::giving_v1(&source) }
}

#[test]
fn a_legacy_product_of_zero_and_infinity_is_zero() {
    with_operand("v_mul_legacy_f32 v1, 0, v2", f32::INFINITY).expect(|_| 0);
    with_operand("v_mul_legacy_f32 v1, 0x7f800000, v2", -0.0).expect(|_| 0);
}

#[test]
fn a_clamp_turns_nan_into_zero_only_in_dx10_mode() {
    let clamp = "v_add_f32_e64 v1, v2, 0 clamp";
    with_operand(clamp, f32::NAN).expect(|_| 0);
    let kernel = with_operand(&format!("{clamp}; v_bfe_u32 v1, v1, 22, 9"), f32::NAN);
    Kernel { mode: 0xc_0000, ..kernel }.expect(|_| 0x1ff);
}

#[test]
fn an_infinite_constant_is_allowed() {
    with_operand("v_mov_b32 v3, 0x7f800000; v_min_f32 v1, v3, v2", 1.0).expect(|_| ONE);
}

#[test]
fn cmpx_leaves_vcc_alone_and_a_spilled_mask_survives() {
    let masks = "v_cmp_gt_u32 vcc, 8, v0; s_mov_b64 exec, 0x0f; v_cmpx_lt_u32 1, v0";
    let report =
        "s_mov_b64 s[20:21], exec; s_mov_b64 exec, -1; v_mov_b32 v1, s20; v_lshl_or_b32 v1, vcc_lo, 8, v1";
    Kernel::giving_v1(&format!("{masks}; {report}")).expect(|_| 0xff0c);
    let spill = "v_writelane_b32 v2, vcc_lo, 20; v_writelane_b32 v2, vcc_hi, 21; s_mov_b64 vcc, 0
        v_readlane_b32 s20, v2, 20; v_readlane_b32 s21, v2, 21; s_mov_b64 exec, s[20:21]; v_mov_b32 v1, 1";
    Kernel::giving_v1(&format!("v_mov_b32 v1, 0; {masks}; {spill}")).expect(|lane| u32::from(lane < 8));
}

#[test]
fn a_branch_on_exec_tests_the_whole_wave() {
    let source = "v_add_nc_u32 v2, 100, v0; v_mov_b32 v1, 0; v_cmpx_eq_u32 5, v0; s_cbranch_execz end
        v_readlane_b32 s20, v2, 40; v_mov_b32 v1, s20; end:";
    Kernel::giving_v1(source).expect(|lane| if lane == 5 { 140 } else { 0 });
}

#[test]
fn a_literal_is_a_mask_in_wave32() {
    let kernel = |source: &str| Kernel {
        assembler: Assembler { wave_size: 32, ..Assembler::PS5 },
        ..Kernel::giving_v1(source)
    };
    // llvm-mc refuses `v_add_co_ci_u32 v1, s20, 0, v0, LITERAL` and `v_cndmask_b32 v1, 0, v0, LITERAL`.
    kernel(".long 0xd5281401, 0x03fe0080, 0xfffffffe").expect(|n| n + u32::from(n % 32 != 0));
    kernel(".long 0xd5010001, 0x03fe0080, 0x8000f00e").expect(|n| n * (0x8000_f00e_u32 >> (n % 32) & 1));
}
