//! Loads, stores, atomic operations and queries, and how images lie in memory.

use super::bench::{Bench, floats};
use super::image::*;
use crate::harness::Runner;

fn bench(image: &Image, code: &str, lanes: &[Vec<u32>]) -> Bench {
    Bench::new(image, Sampler::NEAREST, code, lanes)
}

fn numbered(kind: u32, size: [u32; 3], levels: u32) -> Image {
    Image::new(kind, R32_UINT, size, levels, |level, position| (label(level, position) + 1).into())
}

/// Two coordinates in v[4:5], and data from v16.
fn at([x, y]: [u32; 2], data: &[u32]) -> Vec<u32> {
    [&[x, y][..], &[0; 10], data].concat()
}

const LOAD: &str = "image_load v[16:19], v[4:5], s[0:7] dmask:15 dim:2D unorm";
const STORE: &str = "image_store v[16:19], v[4:5], s[0:7] dmask:15 dim:2D unorm";

#[test]
fn loads_outside_the_image_give_zeros_before_the_swizzle() {
    let image = numbered(ARRAY, [7, 5, 3], 3).swizzled([4, 0, 0, 1]);
    let lanes = [
        [6, 4, 2, 0],
        [2, 1, 1, 1],
        [3, 0, 0, 1],
        [0, u32::MAX, 0, 0],
        [0, 0, 3, 0],
        [0, 0, 0, 3],
        [0, 0, 0, 32],
    ];
    let code = "image_load_mip v[16:19], v[4:7], s[0:7] dmask:15 dim:2D_ARRAY unorm";
    bench(&image, code, &lanes.map(Vec::from))
        .gives_words(&[247, 10_113, 0, 0, 0, 0, 0].map(|x| [x, 0, 0, 1]));
}

#[test]
fn a_descriptor_shows_a_range_of_levels_and_layers() {
    let mut image = numbered(ARRAY, [9, 9, 4], 4);
    image.descriptor[3] = image.descriptor[3] & !0xf_0000 | 0x2_1000;
    image.descriptor[4] = 1 << 16 | 2;
    let lanes = [[3, 3, 0, 0], [1, 0, 1, 1], [0, 0, 2, 0], [0, 0, 0, 2]].map(Vec::from);
    let code = "image_load_mip v16, v[4:7], s[0:7] dmask:1 dim:2D_ARRAY unorm";
    bench(&image, code, &lanes).gives_words(&[10_134, 20_202, 0, 0].map(|x| [x, 0, 0, 0]));
    let query = "image_get_resinfo v[16:19], v4, s[0:7] dmask:15 dim:2D_ARRAY";
    bench(&image, query, &[vec![0], vec![1]]).gives_words(&[[4, 4, 2, 2], [2, 2, 2, 2]]);
}

#[test]
fn short_descriptors_and_short_addresses() {
    let code = "s_mov_b32 s4, 77\nimage_load v16, v4, s[0:7] dmask:1 dim:2D unorm r128 a16";
    bench(&numbered(FLAT, [8, 8, 1], 1), code, &[vec![3 << 16 | 2]]).gives_words(&[[33, 0, 0, 0]]);
}

#[test]
fn a_null_descriptor_reads_zeros_and_drops_stores() {
    let image = Image { descriptor: [0; 8], ..numbered(FLAT, [2, 2, 1], 1) };
    let both = bench(&image, &format!("{STORE}\n{LOAD}"), &[at([0, 0], &[9; 4])]);
    both.gives_words(&[[0; 4]]);
    both.leaves(&image);
}

/// A format, the bits of a texel, and its components.
const CONVERSIONS: [(Format, u128, [f32; 4]); 9] = [
    ((4, 1), 0xfb, [-5.0, 0.0, 0.0, 1.0]),
    ((24, 4), 0x7fff_8001, [-1.0, 1.0, 0.0, 1.0]),
    ((36, 4), 0x7000_0000 | 0x400 << 11 | 0x3e0, [1.5, 2.0, 0.5, 1.0]),
    ((46, 4), 1023 << 22 | 5 << 12 | 7 << 2 | 3, [3.0, 7.0, 5.0, 1023.0]),
    ((74, 12), 0x4040_0000_4000_0000_3f80_0000, [1.0, 2.0, 3.0, 1.0]),
    ((129, 2), 0x00ff, [1.0, 0.0, 0.0, 1.0]),
    ((132, 4), 17 << 27 | 64 << 18 | 128 << 9 | 384, [3.0, 1.0, 0.5, 1.0]),
    ((133, 2), 0x07e0, [0.0, 1.0, 0.0, 1.0]),
    ((134, 2), 0x801f, [1.0, 0.0, 0.0, 1.0]),
];

#[test]
fn formats_that_hosts_lack_are_loaded_and_stored() {
    for (format, bits, components) in CONVERSIONS {
        let with = |bits: u128| {
            Image::new(FLAT, format, [3, 2, 1], 1, |_, at| if at == [1, 1, 0] { bits } else { 0x11 })
        };
        let prepared = bench(&with(bits), LOAD, &[vec![1, 1]]);
        for outcome in Runner::ALL.map(|runner| prepared.on(runner)) {
            let loaded = outcome.words[0].map(f32::from_bits);
            assert!(
                loaded.iter().zip(components).all(|(x, y)| (x - y).abs() < 1e-6),
                "{format:?}: {loaded:?}"
            );
        }
        let lanes = [[1, 1], [3, 0], [0, 2]].map(|position| at(position, &floats(components)));
        bench(&with(0), STORE, &lanes).leaves(&with(bits));
    }
}

#[test]
fn compressed_blocks_lie_in_rows() {
    let mut image =
        Image::new(FLAT, (169, 8), [2, 2, 1], 1, |_, at| if at == [1, 1, 0] { 0xf800 } else { 0x1f });
    (image.descriptor[1], image.descriptor[2]) = (169 << 20 | 3 << 30, 7 << 14 | 1);
    let expected = [[1.0, 0.0, 0.0, 1.0], [0.0, 0.0, 1.0, 1.0]].map(|colour| colour.map(f32::to_bits));
    bench(&image, LOAD, &[vec![5, 6], vec![5, 3]]).gives_words(&expected);
}

#[test]
fn stores_saturate_unswizzle_and_zero_what_the_mask_omits() {
    let with = |bits: u128| Image::new(FLAT, RGBA8_UINT, [1, 1, 1], 1, |_, _| bits).swizzled([6, 5, 4, 7]);
    let code = "image_store v[16:17], v[4:5], s[0:7] dmask:9 dim:2D unorm";
    bench(&with(0x1111_1111), code, &[at([0, 0], &[300, 7])]).leaves(&with(0x07ff_0000));
    let code = "image_store v16, v[4:5], s[0:7] dmask:6 dim:2D unorm d16";
    bench(&with(0x1111_1111), code, &[at([0, 0], &[0x0002_0003])]).leaves(&with(0x0302));
}

#[test]
fn neighbours_in_one_word_are_stored_together() {
    let with = |base: u32| Image::new(FLAT, R8_UINT, [7, 3, 1], 1, |_, at| (base + label(0, at)).into());
    let lanes: Vec<_> = (0..21).map(|number| vec![number % 7, number / 7]).collect();
    bench(&with(0), &format!("{LOAD}\ns_waitcnt 0\nv_add_nc_u32 v16, 50, v16\n{STORE}"), &lanes)
        .leaves(&with(50));
}

#[test]
fn a_store_reaches_any_level() {
    let with = |bits: u128| {
        Image::new(
            VOLUME,
            R32_UINT,
            [5, 4, 4],
            3,
            |level, at| if (level, at) == (1, [1, 0, 1]) { bits } else { 1 },
        )
    };
    let lanes = [vec![1, 0, 1, 1, 77], vec![0, 0, 2, 1, 88], vec![0, 0, 0, 3, 99]];
    bench(&with(1), "image_store_mip v8, v[4:7], s[0:7] dmask:1 dim:3D unorm", &lanes).leaves(&with(77));
}

#[test]
fn packed_accesses_keep_the_bits() {
    let with = |bits: u128| Image::new(FLAT, (15, 2), [2, 1, 1], 1, |_, [x, ..]| [bits, 0x8080][x as usize]);
    let lanes = [at([0, 0], &[0xabcd_1234]), at([2, 0], &[1])];
    for (opcode, expected) in [("pck", 0x9080), ("pck_sgn", 0xffff_9080)] {
        let code = format!("image_load_{opcode} v16, v[4:5], s[0:7] dmask:1 dim:2D unorm");
        bench(&with(0x9080), &code, &lanes).gives_words(&[[expected, 0, 0, 0], [0; 4]]);
    }
    bench(&with(0), "image_store_pck v16, v[4:5], s[0:7] dmask:1 dim:2D unorm", &lanes).leaves(&with(0x1234));
}

#[test]
fn atomic_operations_return_the_old_texel() {
    let [one, two, minus] = [1f32, 2.0, -3.0].map(f32::to_bits);
    for (opcode, old, [value, second], new) in [
        ("sub", 9, [2, 0], 7),
        ("smin", 9, [u32::MAX, 0], u32::MAX),
        ("umax", 9, [u32::MAX, 0], u32::MAX),
        ("smax", 9, [u32::MAX, 0], 9),
        ("umin", u32::MAX, [9, 0], 9),
        ("and", 9, [3, 0], 1),
        ("or", 9, [3, 0], 11),
        ("fmax", minus, [one, 0], one),
        ("cmpswap", 9, [4, 9], 4),
        ("inc", 9, [9, 0], 0),
        ("dec", 0, [5, 0], 5),
        ("fmin", one, [minus, 0], minus),
        ("fcmpswap", one, [two, one], two),
    ] {
        let with = |word: u32| Image::new(FLAT, R32_UINT, [2, 2, 1], 1, |_, [x, y, _]| (x * y * word).into());
        let (data, dmask) = if second == 0 { ("v16", 1) } else { ("v[16:17]", 3) };
        let code = format!("image_atomic_{opcode} {data}, v[4:5], s[0:7] dmask:{dmask} dim:2D unorm glc");
        let lanes = [[1, 1], [3, 0]].map(|position| at(position, &[value, second]));
        let prepared = bench(&with(old), &code, &lanes);
        for outcome in Runner::ALL.map(|runner| prepared.on(runner)) {
            assert_eq!(outcome.words, [[old, second, 0, 0], [0, second, 0, 0]], "{opcode}");
            assert!(outcome.image == with(new).bytes, "{opcode}");
        }
    }
}

#[test]
fn wide_atomic_operations_carry_on_vulkan() {
    let with = |bits: u128| Image::new(FLAT, (62, 8), [2, 1, 1], 1, |_, [x, ..]| bits * u128::from(x));
    let code = "image_atomic_add v[16:17], v[4:5], s[0:7] dmask:3 dim:2D unorm";
    let bench = bench(&with(0xffff_ffff), code, &[at([1, 0], &[1, 2])]);
    assert!(bench.try_on(Runner::Vulkan).unwrap().image == with(3 << 32).bytes);
    assert!(bench.try_on(Runner::Chromium).is_err());
}

#[test]
fn more_storage_images_than_webgpu_binds() {
    let with = |base: u32| Image::new(ARRAY, R32_UINT, [1, 1, 6], 1, |_, [.., z]| (base * z).into());
    let store = |layer: u32| {
        format!(
            "s_mov_b32 s4, {}\nv_mov_b32 v16, {}\nimage_store v16, v[4:6], s[0:7] dmask:1 dim:2D_ARRAY unorm\n",
            layer * 0x1_0001,
            layer * 3
        )
    };
    bench(&with(1), &(0..6).map(store).collect::<String>(), &[vec![]]).leaves(&with(3));
}

#[test]
fn what_cannot_be_bound_is_named() {
    let refusal = |change: fn(&mut Image)| {
        let mut image = numbered(FLAT, [8, 8, 1], 1);
        change(&mut image);
        bench(&image, LOAD, &[vec![]]).try_on(Runner::Vulkan).err().expect("a refusal")
    };
    assert!(refusal(|image| image.descriptor[3] |= 27 << 20).contains("SW_64KB_R_X"));
    assert!(refusal(|image| image.descriptor[1] = 147 << 20).contains("FORMAT 147"));
    assert!(refusal(|image| image.descriptor[2] = u32::MAX).contains("outside the capture's memory"));
}

#[test]
fn no_descriptor_causes_a_panic() {
    let mut random = fastrand::Rng::with_seed(1);
    let code = format!("{LOAD}\nimage_sample_c_l v15, v[4:8], s[0:7], s[8:11] dmask:1 dim:CUBE");
    let mut accepted = 0;
    for round in 0..60 {
        let mut image = numbered(8 + round % 8, [8, 8, 12], 3);
        let mut sampler = Sampler::NEAREST;
        sampler.0.fill_with(|| random.u32(..));
        for _ in 0..4 {
            image.descriptor[random.usize(1..6)] ^= 1 << random.u32(0..32);
        }
        let bench = Bench::new(&image, sampler, &code, &[vec![]]);
        if let Ok(run) = bench.capture.with_input(|input| shaderlift::prepare(input, &bench.capture.options))
        {
            run.job.check().unwrap();
            accepted += 1;
        }
    }
    assert!(accepted > 0);
}
