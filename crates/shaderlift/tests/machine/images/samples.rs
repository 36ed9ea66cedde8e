//! Samples and gathers whose results follow from the manual.

use super::bench::{Bench, floats};
use super::image::*;

const NEAREST: Sampler = Sampler::NEAREST;
/// The centre of texel (2, 3) of 8 by 8.
const U: f32 = 2.5 / 8.0;
const V: f32 = 3.5 / 8.0;

fn flat(levels: u32) -> Image {
    Image::labelled(FLAT, [8, 8, 1], levels)
}

/// An instruction with `count` addresses from v4, whose results go to v16 and up.
fn code(opcode: &str, count: u32, rest: &str) -> String {
    let data = if opcode.starts_with("gather") { "v[16:19]" } else { "v16" };
    let addresses = if count == 1 { "v4".into() } else { format!("v[4:{}]", 3 + count) };
    format!("image_{opcode} {data}, {addresses}, s[0:7], s[8:11] dmask:1 dim:{rest}")
}

fn after(word: u32, rest: Vec<u32>) -> Vec<u32> {
    [vec![word], rest].concat()
}

fn halves(low: f32, high: f32) -> u32 {
    let half = |number: f32| u32::from(half::f16::from_f32(number).to_bits());
    half(low) | half(high) << 16
}

#[test]
fn offsets_are_signed_whether_constant_or_not() {
    let sample = code("sample_lz_o", 3, "2D");
    for (offset, expected) in [(0x3f01, 23.0), (0x1f20, 22.0), (0x0935, 47.0)] {
        let lanes = [after(offset, floats([U, V]))];
        Bench::new(&flat(1), NEAREST, &sample, &lanes).gives_floats(&[expected]);
        let constant = format!("v_mov_b32 v4, {offset}\n{sample}");
        Bench::new(&flat(1), NEAREST, &constant, &lanes).gives_floats(&[expected]);
    }
}

#[test]
fn an_offset_counts_texels_of_the_level_read() {
    let lanes = [0.0, 1.0].map(|level| after(0x0101, floats([U, V, level])));
    Bench::new(&flat(3), NEAREST, &code("sample_l_o", 4, "2D"), &lanes).gives_floats(&[43.0, 10_022.0]);
}

#[test]
fn cube_coordinates_name_a_layer_a_face_and_a_place() {
    let places = [(1.5, 1.5, [1, 1]), (1.1, 1.5, [0, 1]), (1.5, 1.9, [1, 2]), (1.9, 1.1, [2, 0])];
    for cubes in [1, 2] {
        let (mut lanes, mut expected) = (Vec::new(), Vec::new());
        for slice in 0..6 * cubes {
            for (s, t, [x, y]) in places {
                lanes.push(floats([s, t, (slice / 6 * 8 + slice % 6) as f32]));
                expected.push(label(0, [x, y, slice]) as f32);
            }
        }
        let image = Image::labelled(CUBE, [3, 3, 6 * cubes], 1);
        Bench::new(&image, NEAREST, &code("sample_lz", 3, "CUBE"), &lanes).gives_floats(&expected);
    }
}

#[test]
fn cube_gradients_are_along_the_face() {
    let lanes: Vec<_> = (0..6).map(|face| floats([0.25, 0.0, 0.0, 0.01, 1.4, 1.6, face as f32])).collect();
    let expected: Vec<_> = (0..6).map(|face| label(1, [1, 2, face]) as f32).collect();
    let image = Image::labelled(CUBE, [8, 8, 6], 4);
    Bench::new(&image, NEAREST, &code("sample_d", 7, "CUBE"), &lanes).gives_floats(&expected);
}

#[test]
fn a_row_array_has_its_layer_second() {
    let image = Image::labelled(ROW_ARRAY, [8, 1, 3], 2);
    let lanes = [floats([U, 2.0, 0.0]), floats([U, 9.0, 1.0])];
    Bench::new(&image, NEAREST, &code("sample_l", 3, "1D_ARRAY"), &lanes).gives_floats(&[202.0, 10_201.0]);
    let row = Image::labelled(ROW, [8, 1, 1], 1);
    let bordered = Sampler::BILINEAR.wrapping(6);
    Bench::new(&row, bordered, &code("sample_lz", 1, "1D"), &[floats([0.5])]).gives_floats(&[3.5]);
}

#[test]
fn levels_take_the_samplers_bias_and_every_clamp() {
    let explicit = code("sample_l", 3, "2D");
    let lanes = [0.0, 1.0, 9.0].map(|level| floats([0.0, 0.0, level]));
    let check = |image: &Image, sampler: Sampler, levels: [f32; 3]| {
        Bench::new(image, sampler, &explicit, &lanes).gives_floats(&levels.map(|level| level * 10_000.0));
    };
    check(&flat(4), NEAREST.with(2, 0, 14, 0x100), [1.0, 2.0, 3.0]);
    check(&flat(4), NEAREST.with(2, 0, 14, 0x3f00), [0.0, 0.0, 3.0]);
    check(&flat(4), NEAREST.with(1, 0, 24, 0x20_0100), [1.0, 1.0, 2.0]);
    check(&flat(4), NEAREST.with(2, 26, 2, 0), [0.0; 3]);
    let mut resident = flat(4);
    resident.descriptor[1] |= 0x200 << 8;
    check(&resident, NEAREST, [2.0, 2.0, 3.0]);

    let lanes = [0.0, 2.0].map(|least| floats([0.25, 0.0, 0.0, 0.0, 0.0, 0.0, least]));
    Bench::new(&flat(4), NEAREST, &code("sample_d_cl", 7, "2D"), &lanes).gives_floats(&[10_000.0, 20_000.0]);
}

#[test]
fn a_compute_shaders_quad_gives_the_level() {
    let quad = |step: f32| [[0.0, 0.0], [step, 0.0], [0.0, 0.01], [step, 0.01]].map(floats);
    let lanes = [quad(0.125), quad(0.5)].concat();
    let expected = [0.0, 1.0, 0.0, 1.0, 20_000.0, 20_001.0, 20_000.0, 20_001.0];
    let mut bench = Bench::new(&flat(4), NEAREST, &code("sample", 2, "2D"), &lanes);
    bench.gives_floats(&expected);

    // The PS5's `image_sample_a` is the same with bit 0 set.
    let words = bench.capture.files.get_mut("compute.bin").unwrap().as_chunks_mut::<4>().0;
    words.iter_mut().find(|word| word[2..] == [0x80, 0xf0]).unwrap()[0] |= 1;
    bench.gives_floats(&expected);

    let query = "image_get_lod v[16:17], v[4:5], s[0:7], s[8:11] dmask:3 dim:2D";
    let levels = |clamped: f32, raw: f32| [[clamped.to_bits(), raw.to_bits(), 0, 0]; 4];
    let lanes = [quad(0.5), quad(4.0)].concat();
    Bench::new(&flat(4), NEAREST, query, &lanes).gives_words(&[levels(2.0, 2.0), levels(3.0, 5.0)].concat());
}

#[test]
fn addresses_and_gradients_may_be_halves() {
    let lanes = [vec![halves(U, V), halves(1.0, 77.0)]];
    Bench::new(&flat(3), NEAREST, &code("sample_l", 2, "2D a16"), &lanes).gives_floats(&[10_011.0]);
    let volume = Image::labelled(VOLUME, [8, 8, 8], 3);
    let gradients = vec![halves(0.0, 0.0), halves(0.0, 77.0), halves(0.0, 0.0), halves(0.25, 77.0)];
    let lanes = [[gradients, floats([U, V, 0.9])].concat()];
    Bench::new(&volume, NEAREST, &code("sample_d_g16", 7, "3D"), &lanes).gives_floats(&[10_311.0]);
}

#[test]
fn results_follow_the_swizzle_the_mask_and_d16() {
    let image = Image::new(FLAT, RGBA8_UNORM, [1, 1, 1], 1, |_, _| 0x00ff_0000).swizzled([6, 0, 4, 1]);
    let run = |data: &str, flags: &str| {
        let sample = format!("image_sample_lz {data}, [v9, v4], s[0:7], s[8:11] {flags}");
        Bench::new(&image, NEAREST, &sample, &[vec![7; 16]])
    };
    let one = 1f32.to_bits();
    run("v[16:18]", "dmask:0xd dim:2D").gives_words(&[[one, 0, one, 7]]);
    run("v[16:17]", "dmask:0xd dim:2D d16").gives_words(&[[0x3c00, 0x3c00, 7, 7]]);
    run("v[16:17]", "dmask:1 dim:2D tfe").gives_words(&[[one, 0, 7, 7]]);
}

#[test]
fn unnormalized_coordinates_count_texels() {
    let image = Image::labelled(FLAT, [7, 7, 1], 1);
    let lanes: Vec<_> = (0..7).map(|x| floats([x as f32, 3.0])).collect();
    let expected: Vec<_> = (30..37).map(|label| label as f32).collect();
    Bench::new(&image, NEAREST, &code("sample_lz", 2, "2D unorm"), &lanes).gives_floats(&expected);
    let forced = Sampler::BILINEAR.with(0, 15, 1, 1);
    Bench::new(&flat(1), forced, &code("sample_lz", 2, "2D"), &[floats([3.0, 3.5])]).gives_floats(&[32.5]);
}

#[test]
fn wrap_modes_that_hosts_lack() {
    let image =
        Image::new(ROW, R32_FLOAT, [4, 1, 1], 1, |_, [x, ..]| (10.0 * (x + 1) as f32).to_bits().into());
    let lanes = [-2.0, -0.375, 0.0, 2.0].map(|u| floats([u]));
    for (mode, expected) in [
        (3, [40.0, 20.0, 10.0, 40.0]),
        (4, [5.5, 5.5, 5.5, 20.5]),
        (5, [20.5, 20.0, 10.0, 20.5]),
        (6, [1.0, 1.0, 5.5, 1.0]),
        (7, [1.0, 20.0, 10.0, 1.0]),
    ] {
        let white = Sampler::BILINEAR.wrapping(mode).with(3, 30, 2, 2);
        Bench::new(&image, white, &code("sample_lz", 1, "1D"), &lanes).gives_floats(&expected);
    }
    let from_table = Sampler::BILINEAR.wrapping(6).with(3, 30, 2, 3);
    let bench = Bench::new(&image, from_table, &code("sample_lz", 1, "1D"), &lanes);
    let translation = bench.capture.with_input(|input| shaderlift::translate(input, &bench.capture.options));
    assert!(translation.unwrap().diagnostics.iter().any(|diagnostic| diagnostic.code == "approximated"));
}

#[test]
fn reductions_take_the_least_or_the_greatest_texel_that_has_weight() {
    let lanes = [floats([0.5, 0.5]), floats([U, 0.5])];
    for (mode, expected) in [(1, [33.0, 32.0]), (2, [44.0, 42.0])] {
        let sampler = Sampler::BILINEAR.with(0, 29, 2, mode);
        Bench::new(&flat(1), sampler, &code("sample_lz", 2, "2D"), &lanes).gives_floats(&expected);
    }
}

#[test]
fn integers_are_sampled_whole() {
    let image = Image::new(FLAT, R32_UINT, [8, 8, 1], 2, |level, at| (label(level, at) | 0xffc0_0000).into());
    let lanes = [floats([U - 1.0, V, 0.0]), floats([U, V, 1.0])];
    let expected = [32, 10_011].map(|label| [label | 0xffc0_0000, 0, 0, 0]);
    Bench::new(&image, NEAREST, &code("sample_l", 3, "2D"), &lanes).gives_words(&expected);
}

#[test]
fn gathers_read_any_level_with_any_offset() {
    let texels = |labels: [f32; 4]| labels.map(f32::to_bits);
    let lanes = [after(0x3f09, floats([0.5, 0.5]))];
    let expected = texels([34.0, 35.0, 25.0, 24.0]);
    Bench::new(&flat(2), NEAREST, &code("gather4_lz_o", 3, "2D"), &lanes).gives_words(&[expected]);
    let expected = texels([10_021.0, 10_022.0, 10_012.0, 10_011.0]);
    let lanes = [floats([0.5, 0.5, 1.0])];
    Bench::new(&flat(2), NEAREST, &code("gather4_l", 3, "2D"), &lanes).gives_words(&[expected]);
    let ones = flat(1).swizzled([1, 4, 4, 4]);
    Bench::new(&ones, NEAREST, &code("gather4_lz", 2, "2D"), &lanes).gives_words(&[texels([1.0; 4])]);
}

#[test]
fn comparisons_read_the_level_asked_for() {
    let depths = Image::new(FLAT, R16_UNORM, [4, 4, 1], 2, |level, _| [0x4000, 0xc000][level as usize]);
    let lanes = [0.0, 1.0].map(|level| floats([0.5, 0.5, 0.5, level]));
    Bench::new(&depths, NEAREST, &code("sample_c_l", 4, "2D"), &lanes).gives_floats(&[0.0, 1.0]);
    let both = format!(
        "{}\nimage_sample_lz v17, v[5:6], s[0:7], s[8:11] dmask:1 dim:2D",
        code("sample_c_lz", 3, "2D")
    );
    let depths = Image::new(FLAT, R32_FLOAT, [4, 4, 1], 1, |_, _| 0.75f32.to_bits().into());
    Bench::new(&depths, NEAREST, &both, &lanes[..1]).gives_words(&[[1.0, 0.75, 0.0, 0.0].map(f32::to_bits)]);
}
