//! Handles, and the forms of texture and surface instructions that compilers seldom write.

use shaderlift::BindingKind;

use super::kernel::{Kernel, mentions, origins};

/// R4 and R5 are the centre of the texel in the thread's column and row 2, of 8 × 4.
const CENTRE: &str = "I2F.F32.U32 R4, R40; FADD R4, R4, 0.5; FMUL R4, R4, 0.125; MOV32I R5, 0x3f200000";

fn float(number: u32) -> u32 {
    (number as f32).to_bits()
}

/// Texels that hold their own number, counting from `first`.
fn numbered(first: u32, count: u32) -> Vec<u32> {
    (first..first + count).map(float).collect()
}

/// A kernel with a texture of 8 × 4 and three levels.
fn sampling(source: &str) -> Kernel {
    Kernel::new(&format!("{CENTRE}; {source}"), &[0]).with_texture(
        "2d",
        [8, 4, 1],
        3,
        "r32float",
        &numbered(0, 42),
    )
}

#[test]
fn a_word_or_an_immediate_is_one_texture_and_one_sampler() {
    let kernel =
        sampling("MOV R6, c[0x2][0x0]; LOP32I.OR R6, R6, 0x100000; TEX.B.LZ R0, R4, R6, 0x0, 2D, 0x1");
    let kernel = kernel.with_constants(2, &[1]);
    kernel.expect(|n| [float(16 + n), 0, 0, 0]);
    let bound = origins(&kernel.translate_bare(&[]));
    let expected = [
        "the image whose descriptor is at byte 0x0 of constant buffer 2",
        "the sampler whose descriptor is computed as or(c[2][0], 0x100000)",
    ];
    assert_eq!(bound.iter().filter(|origin| origin.contains("descriptor")).collect::<Vec<_>>(), expected);
}

#[test]
fn a_handle_is_picked_by_an_index_or_loaded_from_memory() {
    let source =
        "LOP.AND R6, R40, 0x1; SHL R6, R6, 0x2; LDC R6, c[0x0][R6+0x20]; TEX.B.LZ R0, R4, R6, 0x0, 2D, 0x1;
        MOV R8, c[0x2][0x0]; MOV R9, c[0x2][0x4]; LDG.E R6, [R8+0x4]; TEX.B.LZ R1, R4, R6, 0x0, 2D, 0x1";
    let mut kernel = sampling(source).with_texture("2d", [8, 4, 1], 1, "r32float", &numbered(100, 32));
    kernel.capture.add_memory(0x9_0000_0000, &[0, 0x20_0002], None);
    kernel.with_constants(2, &[0, 9]).expect(|n| [float(16 + n + 100 * (n % 2)), float(116 + n), 0, 0]);
}

#[test]
fn a_handle_that_the_shader_computes_is_refused() {
    let error = sampling("S2R R6, SR_CTAID.X; TEX.B.LZ R0, R4, R6, 0x0, 2D, 0x1").translate().unwrap_err();
    assert!(error.to_string().contains("untraced-descriptor"), "{error}");
}

#[test]
fn a_1d_fetch_may_be_of_a_buffer() {
    let source =
        "SHL R4, R40, 0xc; TLDS.LZ RZ, R0, R4, 0x8, 1D, R; TXQ R1, RZ, TEX_HEADER_DIMENSION, 0x8, 0x3";
    let kernel =
        Kernel::new(source, &[0]).with_texture("buffer", [20_000, 1, 1], 1, "r32float", &numbered(1, 20_000));
    kernel.expect(|n| [if n < 5 { float((n << 12) + 1) } else { 0 }, 20_000, 0, 0]);
    let kind = |facts: &[(&str, &str)]| {
        let translation = kernel.translate_bare(facts);
        let image =
            translation.bindings.iter().find(|binding| binding.origin.to_string().starts_with("the image"));
        (image.unwrap().kind, mentions(&translation, "`image0-type` is 1d"))
    };
    assert_eq!(kind(&[]), (BindingKind::Texture, true));
    assert_eq!(kind(&[("image0-type", "buffer")]), (BindingKind::StorageBuffer, false));
}

#[test]
fn each_texel_of_a_gather_may_have_its_own_offset() {
    let source = "FADD R4, R4, 0.03125; FADD R5, R5, 0.0625; MOV32I R6, 0xff000001; MOV32I R7, 0x013efe00;
        TLD4.R.PTP R0, R4, R6, 0x8, 2D, 0xf";
    sampling(source).expect(|n| [16 + (n + 1).min(7), 8 + n, n, 24 + n.saturating_sub(2)].map(float));
}

#[test]
fn short_forms_pack_halves() {
    let source = "MOV32I R6, 0x3f800000; TEXS.F16.LL R1, R0, R4, R6, 0x8, 2D, RGBA;
        MOV R6, 0x1; MOV R7, 0x2; TLDS.F16.LZ RZ, R2, R6, R7, 0x8, 2D, RA";
    sampling(source).expect(|n| [0x5080 + 0x20 * (n / 2), 0x3c00_0000, 0x3c00_4c40, 0]);
}

#[test]
fn levels_are_clamped_and_queried() {
    let source = "MOV32I R6, 0x1000000; MOV R8, RZ; MOV R9, RZ; MOV R10, RZ; MOV R11, RZ; SHL R6, R6, 0x4;
        TXD.LC R0, R4, R8, 0x8, 2D, 0x1;
        LOP.AND R6, R40, 0x1; I2F.F32.U32 R4, R6; FMUL R4, R4, 0.0625; MOV R5, RZ; TMML.LOD R1, R4, 0x8, 2D, 0x3";
    sampling(source).expect(|n| [float(36 + n / 2), -256_i32 as u32, 0, 0]);
}

#[test]
fn sizes_follow_the_texture_and_are_zero_past_its_levels() {
    let source = "TXQ R0, R40, TEX_HEADER_DIMENSION, 0x8, 0xf";
    let check = |dim: &str, extent: [u32; 3], sizes: [[u32; 3]; 2]| {
        Kernel::new(source, &[0]).with_texture(dim, extent, 2, "r32float", &[0; 64]).expect(|level| {
            let [x, y, z] = sizes.get(level as usize).copied().unwrap_or_default();
            [x, y, z, 2]
        });
    };
    check("1d-array", [8, 1, 3], [[8, 3, 0], [4, 3, 0]]);
    check("cube-array", [2, 2, 12], [[2, 2, 2], [1, 1, 2]]);
    check("3d", [4, 2, 4], [[4, 2, 4], [2, 1, 2]]);
}

#[test]
fn an_array_of_cubes_takes_its_layer_first() {
    let source = "LOP.AND R4, R40, 0x1; MOV32I R5, 0x3e000000; MOV32I R6, 0xc0000000; MOV R7, RZ;
        TEX.LZ R0, R4, 0x8, ARRAY_CUBE, 0x1; TEX.LZ R1, R4, 0x9, ARRAY_CUBE, 0x1; TLD4.R R2, R4, 0x8, ARRAY_CUBE, 0x1";
    let faces = |texel: fn(u32) -> u32| (0..12 * 16).map(|number| texel(number / 16)).collect::<Vec<_>>();
    Kernel::new(source, &[0])
        .with_texture("cube-array", [4, 4, 12], 1, "r32float", &faces(float))
        .with_texture("cube-array", [4, 4, 12], 1, "r32uint", &faces(|face| face))
        .expect(|n| [float(3 + 6 * (n % 2)), 3 + 6 * (n % 2), float(3 + 6 * (n % 2)), 0]);
}

#[test]
fn coordinates_outside_are_clamped_or_ignored() {
    let source = "IADD R4, R40, -0x2; MOV R5, 0x1; TLD.LZ.CL R0, R4, 0x8, 2D, 0x1; SULD.P.2D.R R1, [R4], 0x8;
        SULD.P.2D.R.IGN R2, [R4], 0x8; SHL R4, R4, 0x2; SULD.D.BA.2D.IGN R3, [R4], 0x8";
    Kernel::new(source, &[0]).with_texture("2d", [4, 2, 1], 1, "r32uint", &[1, 2, 3, 4, 5, 6, 7, 8]).expect(
        |n| {
            let (nearest, inside) = (3 + n.clamp(2, 5), if (2..6).contains(&n) { 3 + n } else { 0 });
            [nearest, nearest, inside, inside]
        },
    );
}

#[test]
fn surfaces_take_raw_stores_and_reductions() {
    let source = "IADD R4, R40, 0x100; SUST.D.1D_BUFFER.U8.IGN [R40], R4, 0x8;
        LOP.AND R4, R40, 0x1; MOV R5, 0x1; SURED.D.1D_ARRAY.ADD.IGN [R4], R40, 0x9";
    let kernel = Kernel::new(source, &[0])
        .with_texture("buffer", [8, 1, 1], 1, "r8unorm", &[0; 2])
        .with_texture("1d-array", [2, 1, 2], 1, "r32uint", &[1; 4]);
    kernel.finish().expect("texture1", &[0x0302_0100, 0x0706_0504]);
    kernel.finish().expect("texture2", &[1, 1, 13, 17]);
    kernel.translate_bare(&[]);
}

#[test]
fn a_texture_that_cannot_exist_is_refused() {
    for (extent, levels, format) in
        [([0, 1, 1], 1, "r32float"), ([4, 4, 1], 9, "r32float"), ([4, 4, 1], 1, "astc")]
    {
        let kernel = Kernel::new("TLD.LZ R0, R0, 0x8, 2D, 0x1", &[0])
            .with_texture("2d", extent, levels, format, &[0; 16]);
        assert!(kernel.translate().unwrap_err().to_string().contains("texture 1"));
    }
}

#[test]
fn a_dump_s_handles_are_nvn_s_unless_its_layout_is_another_driver_s() {
    let cases = [
        ("TEX.LZ R0, R4, RZ, 0x28, 2D, 0x1", "2"),
        ("TEX.LZ R0, R4, RZ, 0x29, 2D, 0x1", "0"),
        ("TEX.LZ R0, R4, RZ, 0x28, 2D, 0x1; MOV R1, c[0x0][0x140]", "0"),
        ("TEX.LZ R0, R4, RZ, 0x29, 2D, 0x1; TEX.LZ R1, R4, RZ, 0x8, 2D, 0x1", "2"),
    ];
    for (source, slot) in cases {
        let facts = sampling(source).translate_bare(&[]).shaders.remove(0).facts;
        let found = facts.iter().find(|fact| fact.name == "texture-handle-slot").unwrap();
        assert_eq!(found.value, slot, "{source}");
    }
}
