//! The names of the registers that translation reads, by the numbers that containers use.

use shaderlift_input::State;
use shaderlift_ir::Stage;

/// The first of the registers that belong to one shader, and of those that a whole draw shares.
pub(super) const SHADER_BASE: u32 = 0x2c00;
pub(super) const CONTEXT_BASE: u32 = 0xa000;
pub(super) const STAGES: &str = "VGT_SHADER_STAGES_EN";
pub(super) const OUTPUT_PRIMITIVE: &str = "VGT_GS_OUT_PRIM_TYPE";
const INPUT_CONTROLS: std::ops::Range<u32> = 0xa191..0xa1b1;

const NAMES: &[(u32, &str)] = &[
    (0x2c0a, "SPI_SHADER_PGM_RSRC1_PS"),
    (0x2c0b, "SPI_SHADER_PGM_RSRC2_PS"),
    (0x2c4a, "SPI_SHADER_PGM_RSRC1_VS"),
    (0x2c4b, "SPI_SHADER_PGM_RSRC2_VS"),
    (0x2c8a, "SPI_SHADER_PGM_RSRC1_GS"),
    (0x2c8b, "SPI_SHADER_PGM_RSRC2_GS"),
    (0x2d0a, "SPI_SHADER_PGM_RSRC1_HS"),
    (0x2d0b, "SPI_SHADER_PGM_RSRC2_HS"),
    (0x2e07, "COMPUTE_NUM_THREAD_X"),
    (0x2e08, "COMPUTE_NUM_THREAD_Y"),
    (0x2e09, "COMPUTE_NUM_THREAD_Z"),
    (0x2e12, "COMPUTE_PGM_RSRC1"),
    (0x2e13, "COMPUTE_PGM_RSRC2"),
    (0x2e28, "COMPUTE_PGM_RSRC3"),
    (0xa1b4, "SPI_PS_INPUT_ADDR"),
    (0xa1b6, "SPI_PS_IN_CONTROL"),
    (0xa1b8, "SPI_BARYC_CNTL"),
    (0xa1c5, "SPI_SHADER_COL_FORMAT"),
    (0xa203, "DB_SHADER_CONTROL"),
    (0xa207, "PA_CL_VS_OUT_CNTL"),
    (0xa291, "VGT_GS_ONCHIP_CNTL"),
    (0xa29b, OUTPUT_PRIMITIVE),
    (0xa2a1, "VGT_PRIMITIVEID_EN"),
    (0xa2ab, "VGT_ESGS_RING_ITEMSIZE"),
    (0xa2ac, "VGT_GSVS_RING_ITEMSIZE"),
    (0xa2ce, "VGT_GS_MAX_VERT_OUT"),
    (0xa2d3, "GE_NGG_SUBGRP_CNTL"),
    (0xa2d5, STAGES),
    (0xa2d6, "VGT_LS_HS_CONFIG"),
    (0xa2db, "VGT_TF_PARAM"),
    (0xa2e4, "VGT_GS_INSTANCE_CNT"),
];

/// Records a register, if translation reads it.
pub(super) fn record(state: &mut State, number: u32, value: u32) {
    let listed = NAMES.iter().find(|known| known.0 == number).map(|known| known.1.into());
    let control = || format!("SPI_PS_INPUT_CNTL_{}", number - INPUT_CONTROLS.start);
    state.extend(listed.or(INPUT_CONTROLS.contains(&number).then(control)).map(|name| (name, value)));
}

pub(super) fn record_workgroup_size(state: &mut State, size: [u32; 3]) {
    state.extend(["X", "Y", "Z"].map(|axis| format!("COMPUTE_NUM_THREAD_{axis}")).into_iter().zip(size));
}

/// What the hardware's GS stage runs. Merged shaders go under their later stage.
pub(super) fn stage_of_gs(state: &State) -> Stage {
    match (state.bits(STAGES, 20, 19), state.bit(STAGES, 5), state.bits(STAGES, 4, 3)) {
        (1.., ..) => Stage::Mesh,
        (_, true, _) => Stage::Geometry,
        (.., 1) => Stage::TessEval,
        _ => Stage::Vertex,
    }
}

/// What the hardware's VS stage runs.
pub(super) fn stage_of_vs(state: &State) -> Stage {
    match state.bits(STAGES, 7, 6) {
        1 => Stage::TessEval,
        2 => Stage::GeometryCopy,
        _ => Stage::Vertex,
    }
}
