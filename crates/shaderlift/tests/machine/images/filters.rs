//! Our filters and decompression against the Vulkan driver's. WebGPU's profile computes what
//! Vulkan's asks of the driver, such as a filter on 32-bit floats.

use super::bench::Bench;
use super::image::*;
use crate::harness::Runner;

/// A driver's weights have 8 bits, along each of up to four axes.
const TOLERANCE: f32 = 4.0 / 256.0;

fn noise(kind: u32, size: [u32; 3], levels: u32) -> Image {
    Image::new(kind, R32_FLOAT, size, levels, |level, position| {
        fastrand::Rng::with_seed(label(level, position).into()).f32().to_bits().into()
    })
}

/// Both profiles agree in 64 lanes whose addresses come from `lane`.
fn agree(image: &Image, sampler: Sampler, code: &str, lane: impl Fn(&mut fastrand::Rng) -> Vec<f32>) {
    let mut random = fastrand::Rng::with_seed(sampler.0[0].into());
    let lanes: Vec<Vec<u32>> =
        (0..64).map(|_| lane(&mut random).into_iter().map(f32::to_bits).collect()).collect();
    let bench = Bench::new(image, sampler, code, &lanes);
    let [driver, shader] = [Runner::Vulkan, Runner::Chromium].map(|runner| bench.on(runner).words);
    assert!(driver.iter().any(|words| *words != driver[0]), "every lane reads the same");
    for (lane, (driver, shader)) in driver.into_iter().zip(shader).enumerate() {
        let [driver, shader] = [driver, shader].map(|words| words.map(f32::from_bits));
        let is_near = driver.iter().zip(shader).all(|(driver, shader)| (driver - shader).abs() <= TOLERANCE);
        assert!(is_near, "lane {lane} of {code} with {sampler:x?}: {driver:?} and {shader:?}");
    }
}

fn around(random: &mut fastrand::Rng) -> f32 {
    random.f32() * 3.0 - 1.0
}

#[test]
fn every_wrap_mode_in_every_dimension() {
    for mode in [0, 1, 2, 6] {
        let sampler = Sampler::TRILINEAR.wrapping(mode).with(3, 30, 2, 2);
        for (kind, dim) in [(ARRAY, "2D_ARRAY"), (VOLUME, "3D")] {
            let code = format!("image_sample_l v16, v[4:7], s[0:7], s[8:11] dmask:1 dim:{dim}");
            agree(&noise(kind, [6, 5, 4], 3), sampler, &code, |random| {
                let third = if kind == ARRAY { random.i32(-1..6) as f32 } else { around(random) };
                vec![around(random), around(random), third, around(random) + 0.5]
            });
        }
    }
}

#[test]
fn magnifying_and_minifying_have_their_own_filters() {
    let code = "image_sample_l v16, v[4:6], s[0:7], s[8:11] dmask:1 dim:2D";
    for filters in [0b0001, 0b0100] {
        agree(&noise(FLAT, [8, 8, 1], 3), Sampler::NEAREST.with(2, 20, 4, filters), code, |random| {
            vec![around(random), around(random), around(random)]
        });
    }
}

#[test]
fn cubes_have_no_seams() {
    let code = "image_sample_lz v16, v[4:6], s[0:7], s[8:11] dmask:1 dim:CUBE";
    agree(&noise(CUBE, [4, 4, 12], 1), Sampler::BILINEAR, code, |random| {
        let near_edge = 1.01 + 0.1 * random.f32() + if random.bool() { 0.88 } else { 0.0 };
        let mut place = vec![near_edge, 1.15 + 0.7 * random.f32()];
        random.shuffle(&mut place);
        [place, vec![(random.u32(0..6) + 8 * random.u32(0..2)) as f32]].concat()
    });
}

#[test]
fn gathers_keep_their_order() {
    let code = "image_gather4_lz v[16:19], v[4:5], s[0:7], s[8:11] dmask:1 dim:2D";
    agree(&noise(FLAT, [6, 5, 1], 1), Sampler::BILINEAR.wrapping(1), code, |random| {
        vec![around(random), around(random)]
    });
}

#[test]
fn blocks_decompress_as_the_driver_reads_them() {
    let code = "image_load v[16:19], v[4:5], s[0:7] dmask:15 dim:2D unorm";
    let lanes: Vec<_> = (0..42).map(|number| vec![number % 7, number / 7]).collect();
    for format in 169..=182 {
        let block_bytes = if matches!(format, 169 | 170 | 175 | 176) { 8 } else { 16 };
        let mut image = Image::new(FLAT, (format, block_bytes), [2, 2, 1], 1, |_, position| {
            // The lowest bits keep clear of the reserved modes.
            fastrand::Rng::with_seed(label(format, position).into()).u128(..) & !1 | 2
        });
        // 7 by 6 texels.
        (image.descriptor[1], image.descriptor[2]) = (format << 20 | 2 << 30, 5 << 14 | 1);
        let bench = Bench::new(&image, Sampler::NEAREST, code, &lanes);
        let [driver, ours] = [Runner::Vulkan, Runner::Chromium].map(|runner| bench.on(runner).words);
        assert!(driver.iter().any(|words| *words != driver[0]), "every lane reads the same");
        for (driver, ours) in driver.as_flattened().iter().zip(ours.as_flattened()) {
            let [driver, ours] = [*driver, *ours].map(f32::from_bits);
            assert!((driver - ours).abs() <= TOLERANCE, "FORMAT {format}: {driver} and {ours}");
        }
    }
}

#[test]
fn comparisons_are_filtered() {
    let code = "image_sample_c_l v16, v[4:7], s[0:7], s[8:11] dmask:1 dim:2D";
    for function in [1, 6] {
        agree(&noise(FLAT, [8, 8, 1], 3), Sampler::TRILINEAR.with(0, 12, 3, function), code, |random| {
            vec![random.f32(), around(random), around(random), 2.0 * random.f32()]
        });
    }
}
