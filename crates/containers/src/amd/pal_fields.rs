//! Packs the named fields of PAL's metadata 3 into the registers that they stand for.

use shaderlift_input::State;

use super::metadata::Node;
use super::registers::{OUTPUT_PRIMITIVE, STAGES};

/// Fields by their keys, each with its lowest bit.
type Fields = &'static [(&'static str, u32)];

/// Each register, its key, and its fields. One without fields is a plain number.
#[rustfmt::skip]
const GRAPHICS: &[(&str, &str, Fields)] = &[
    (STAGES, ".vgt_shader_stages_en", &[
        (".ls_stage_en", 0), (".hs_stage_en", 2), (".es_stage_en", 3), (".gs_stage_en", 5), (".vs_stage_en", 6),
        (".primgen_en", 13), (".gs_fast_launch", 19), (".primgen_passthru_en", 25),
    ]),
    ("SPI_PS_INPUT_ADDR", ".spi_ps_input_addr", &[
        (".persp_sample_ena", 0), (".persp_center_ena", 1), (".persp_centroid_ena", 2), (".persp_pull_model_ena", 3),
        (".linear_sample_ena", 4), (".linear_center_ena", 5), (".linear_centroid_ena", 6),
        (".line_stipple_tex_ena", 7), (".pos_x_float_ena", 8), (".pos_y_float_ena", 9), (".pos_z_float_ena", 10),
        (".pos_w_float_ena", 11), (".front_face_ena", 12), (".ancillary_ena", 13), (".sample_coverage_ena", 14),
        (".pos_fixed_pt_ena", 15),
    ]),
    ("SPI_PS_IN_CONTROL", ".spi_ps_in_control", &[(".num_interps", 0), (".num_prim_interp", 9)]),
    ("SPI_BARYC_CNTL", ".spi_baryc_cntl", &[(".front_face_all_bits", 24)]),
    ("SPI_SHADER_COL_FORMAT", ".spi_shader_col_format", &[
        (".col_0_export_format", 0), (".col_1_export_format", 4), (".col_2_export_format", 8),
        (".col_3_export_format", 12), (".col_4_export_format", 16), (".col_5_export_format", 20),
        (".col_6_export_format", 24), (".col_7_export_format", 28),
    ]),
    ("DB_SHADER_CONTROL", ".db_shader_control", &[
        (".z_export_enable", 0), (".stencil_test_val_export_enable", 1), (".mask_export_enable", 8),
        (".depth_before_shader", 12),
    ]),
    ("PA_CL_VS_OUT_CNTL", ".pa_cl_vs_out_cntl", &[
        (".clip_dist_ena_0", 0), (".clip_dist_ena_1", 1), (".clip_dist_ena_2", 2), (".clip_dist_ena_3", 3),
        (".clip_dist_ena_4", 4), (".clip_dist_ena_5", 5), (".clip_dist_ena_6", 6), (".clip_dist_ena_7", 7),
        (".cull_dist_ena_0", 8), (".cull_dist_ena_1", 9), (".cull_dist_ena_2", 10), (".cull_dist_ena_3", 11),
        (".cull_dist_ena_4", 12), (".cull_dist_ena_5", 13), (".cull_dist_ena_6", 14), (".cull_dist_ena_7", 15),
        (".use_vtx_point_size", 16), (".use_vtx_render_target_indx", 18), (".use_vtx_viewport_indx", 19),
        (".vs_out_misc_vec_ena", 21), (".vs_out_cc_dist0_vec_ena", 22), (".vs_out_cc_dist1_vec_ena", 23),
    ]),
    ("VGT_GS_ONCHIP_CNTL", ".vgt_gs_onchip_cntl", &[(".es_verts_per_subgroup", 0), (".gs_prims_per_subgroup", 11)]),
    ("VGT_GS_INSTANCE_CNT", ".vgt_gs_instance_cnt", &[(".enable", 0), (".count", 2)]),
    ("GE_NGG_SUBGRP_CNTL", ".ge_ngg_subgrp_cntl", &[(".prim_amp_factor", 0)]),
    ("VGT_LS_HS_CONFIG", ".vgt_ls_hs_config", &[
        (".num_patches", 0), (".hs_num_input_cp", 8), (".hs_num_output_cp", 14),
    ]),
    ("VGT_TF_PARAM", ".vgt_tf_param", &[(".type", 0), (".partitioning", 2), (".topology", 5)]),
    ("VGT_GS_MAX_VERT_OUT", ".vgt_gs_max_vert_out", &[]),
    ("VGT_ESGS_RING_ITEMSIZE", ".vgt_esgs_ring_itemsize", &[]),
    ("VGT_GSVS_RING_ITEMSIZE", ".vgt_gsvs_ring_itemsize", &[]),
    ("VGT_PRIMITIVEID_EN", ".vgt_primitive_id_en", &[]),
];
const INPUT_CONTROL: Fields = &[(".offset", 0), (".default_val", 8), (".flat_shade", 10)];
const OUTPUT_PRIMITIVES: [&str; 3] = ["PointList", "LineStrip", "TriStrip"];
const COMPUTE_ENABLES: Fields =
    &[(".tgid_x_en", 7), (".tgid_y_en", 8), (".tgid_z_en", 9), (".tg_size_en", 10)];
/// The driver always sets it, so no field says so.
const DX10_CLAMP: u32 = 1 << 21;

fn pack(node: Node, fields: Fields) -> u32 {
    let bits = fields.iter().map(|&(key, low)| node.get(key).number().unwrap_or(0) << low);
    bits.fold(node.number().unwrap_or(0), |word, field| word | field)
}

/// The registers that the stages of a draw share.
pub(super) fn graphics(all: Node) -> State {
    let listed = GRAPHICS.iter().filter(|(_, key, _)| !all.get(key).is_absent());
    let mut state =
        State::from_iter(listed.map(|&(name, key, fields)| (name.into(), pack(all.get(key), fields))));
    let controls = (0..32).zip(all.get(".spi_ps_input_cntl").items());
    state.extend(
        controls.map(|(index, node)| (format!("SPI_PS_INPUT_CNTL_{index}"), pack(node, INPUT_CONTROL))),
    );
    let primitive = all.get(".vgt_gs_out_prim_type").get(".outprim_type");
    let named = (0..).zip(OUTPUT_PRIMITIVES).find(|&(_, name)| primitive.text() == Some(name));
    state.extend(
        named.map(|found| found.0).or(primitive.number()).map(|kind| (OUTPUT_PRIMITIVE.into(), kind)),
    );
    state
}

/// The `PGM_RSRC` registers of the stage with this suffix, so far as its fields give them.
pub(super) fn resources(suffix: &str, stage: Node, compute: Node) -> impl Iterator<Item = (String, u32)> {
    let number = |key| stage.get(key).number();
    let granule = if number(".wavefront_size") == Some(32) { 8 } else { 4 };
    let vgprs = (number(".vgpr_count").unwrap_or(256).clamp(1, 256) - 1) / granule;
    let overflow_bit = match suffix {
        "CS" => 26,
        "PS" => 29,
        "HS" => 30,
        _ => 31,
    };
    let first = number(".float_mode").map(|mode| {
        let flags =
            pack(stage, &[(".ieee_mode", 23)]) | number(".fp16_overflow").unwrap_or(0) << overflow_bit;
        vgprs | (mode & 0xff) << 12 | DX10_CLAMP | flags
    });
    let shared_vgprs = number(".shared_vgpr_cnt").unwrap_or(0) & 15;
    let second = number(".user_sgprs").map(|count| {
        let own = if suffix == "CS" {
            pack(compute, COMPUTE_ENABLES)
        } else {
            (count & 32) << 22 | shared_vgprs << 28
        };
        pack(stage, &[(".scratch_en", 0)]) | (count & 31) << 1 | own
    });
    let third = Some(shared_vgprs).filter(|&count| count != 0 && suffix == "CS");
    (1..).zip([first, second, third]).filter_map(move |(index, value)| {
        let name = match suffix {
            "CS" => format!("COMPUTE_PGM_RSRC{index}"),
            _ => format!("SPI_SHADER_PGM_RSRC{index}_{suffix}"),
        };
        Some((name, value?))
    })
}
