//! Files that are brought by mistake, files beyond the limits, and damaged files.

use shaderlift::{Input, Options};

use super::write::{self, Labels, Variation, every_container, sarc, words, yaz0, zip, zstd};
use super::{Packed, Program, stored};

#[test]
fn a_wrong_file_is_named_with_the_one_to_bring() {
    let padded = |start: &[u8]| [start, &[1; 64]].concat();
    let ps4_code = words(&[0xbeeb_03ff, 9, 0x7e00_0280, 0xbf81_0000]);
    let mut cubin = stored("cuda-jump-table.cubin").bytes().to_vec();
    cubin[0x30] = 86;
    let mut bzip2 = zip(&[("a", &ps4_code)]);
    let record = bzip2.windows(4).position(|magic| magic == b"PK\x01\x02").unwrap();
    bzip2[record + 10] = 12;
    let cases = [
        ("vulkan_pipelines.bin", padded(b"yuzuvkch"), "pipeline cache", "vulkan.bin"),
        ("vulkan_nvidia.toc", padded(b"TOCH"), "host shaders", "guest.toc"),
        ("vulkan_nvidia.data", padded(b"\x02"), "host shaders", "guest.toc"),
        ("_PipelineCache/PPSA01234.bin", padded(b"\x07\0"), "host pipelines", "_Shaders/original"),
        ("cache.bin", padded(&words(&[32, 1, 0x10de])), "Vulkan pipeline cache", "guest's code"),
        ("a.sb", [&[0; 0x24][..], &padded(b"Shdr")].concat(), "PS4", "PS5"),
        ("fs_0x00000000deadbeef_0.bin", ps4_code.clone(), "PS4", "PS5"),
        ("a.bin", [&ps4_code[..], b"OrbShdr\0"].concat(), "PS4", "PS5"),
        ("a.bin", words(&[0x7e00_0280, 0xbfb0_0000, 0xbf9f_0000]), "RDNA 3", "RDNA 1 and 2"),
        ("a.bin", words(&[0x794d, 0, 0x0380_0000, 0x000f_ea00]), "newer NVIDIA GPU", "Maxwell"),
        ("a.cubin", cubin, "sm_86, a newer GPU", "sm_53"),
        ("a.control", padded(&words(&[0x9876_1234, 0xc9])), "Switch 2", "first Switch"),
        ("a.bfsha", padded(b"FSHA\x04\x05\0\x04\xfe\xff"), "Wii U", "Switch game"),
        ("a.zs", padded(b"\x28\xb5\x2f\xfd\x21\x01\x10"), "dictionaries", "zstd -d -D"),
        ("a.zip", bzip2, "not compressed with Deflate", "folder"),
        ("a.7z", padded(b"7z\xbc\xaf"), "7-Zip", "ZIP"),
    ];
    for (name, bytes, what, remedy) in cases {
        let error = shaderlift::translate(Input::new(&bytes).named(name), &Options::default()).unwrap_err();
        let found = &error.diagnostics[0];
        assert!(found.code == "foreign-input" && found.message.contains(what), "{name}: {found}");
        assert!(found.help.as_ref().unwrap().contains(remedy), "{name}: {found}");
    }
}

fn patched(mut file: Vec<u8>, offset: usize, bytes: &[u8]) -> Vec<u8> {
    file[offset..][..bytes.len()].copy_from_slice(bytes);
    file
}

/// A ZIP archive whose directory gives each file this size.
fn declaring(size: u32, files: &[(&str, &[u8])]) -> Vec<u8> {
    let file = zip(files);
    let records: Vec<_> =
        (0..file.len()).filter(|&offset| file[offset..].starts_with(b"PK\x01\x02")).collect();
    records.into_iter().fold(file, |file, record| patched(file, record + 24, &size.to_le_bytes()))
}

#[test]
fn what_exceeds_a_limit_is_refused_before_it_is_unpacked() {
    let shader = write::dksh(&Program::named("add-integers.uam"));
    let nested = |depth: usize| (0..depth).fold(shader.clone(), |inner, _| yaz0(&inner));
    assert_eq!(shaderlift::open(Input::new(&nested(8))).entries.len(), 1);
    let many_guests = [&b"TOCG\x01\0\x01\0"[..], &vec![0; 24 + 16 * 500_001]].concat();
    let cases = [
        (nested(9), "more than 8 deep"),
        (patched(yaz0(&shader), 4, &[0xff; 4]), "limit of 268435456 bytes"),
        (b"\x28\xb5\x2f\xfd\x80\x00\xff\xff\xff\x7f\x01\0\0".to_vec(), "limit of 268435456 bytes"),
        (declaring(1 << 30, &[("a", &shader)]), "limit of 268435456 bytes"),
        (declaring(200 << 20, &[("a", &shader), ("b", &shader)]), "bytes in all"),
        (
            [&b"\x28\xb5\x2f\xfd\0\x38"[..], &b"\x02\0\x10\0".repeat(200)].concat(),
            "does not declare its size",
        ),
        (many_guests, "more than 500000"),
    ];
    for (file, limit) in cases {
        let opened = shaderlift::open(Input::new(&file));
        let found = &opened.damaged[0].diagnostic;
        assert!(
            opened.entries.is_empty() && found.code == "limit-exceeded" && found.message.contains(limit),
            "{found}"
        );
    }
    let understated = shaderlift::open(Input::new(&declaring(16, &[("a", &shader)])));
    assert_eq!((understated.entries.len(), understated.damaged.len()), (0, 1));
}

fn samples() -> Vec<Packed> {
    let (draw, dispatch) = (Program::named("triangle.uam"), Program::named("add-integers.uam"));
    let names = &[("a", 0), ("b", 1)];
    let labels = Labels {
        inputs: names,
        outputs: names,
        samplers: names,
        blocks: names,
        storage: names,
        uniforms: names,
    };
    let variations = [Variation { programs: &draw, choices: [0, 1] }];
    let shader = write::dksh(&dispatch);
    let files = [
        write::bnsh("a", &variations, Some(&labels)),
        write::bfsha(5, "a", &variations, &labels),
        write::bfsha(9, "a", &variations, &labels),
        write::nvn_code(&draw[1]),
        zip(&[("a", &shader), ("b/c", &shader)]),
        sarc(&[("a", &shader), ("b/c", &shader)]),
        yaz0(&shader),
        zstd(&shader),
    ];
    let mut samples = [every_container(&draw), every_container(&dispatch)].concat();
    samples.extend(files.map(|file| Packed::new("file", file)));
    samples.extend([write::ryujinx(&[&draw], 0), write::ryujinx(&[&draw], 1)]);
    samples.extend(["cuda-jump-table.cubin", "version-1.entry"].map(stored));
    samples
}

/// Changes a word, mostly one that holds something, or cuts the file.
fn damage(file: &mut Vec<u8>, random: &mut fastrand::Rng) {
    if random.u8(..8) == 0 {
        return file.truncate(random.usize(..=file.len()));
    }
    let words = file.as_chunks_mut::<4>().0;
    let Some(last) = words.len().checked_sub(1) else { return };
    let places: Vec<usize> = (0..8).map(|_| random.usize(..=last) >> random.u8(..4)).collect();
    let place = places.iter().copied().find(|&place| words[place] != [0; 4]).unwrap_or(places[0]);
    let old = u32::from_le_bytes(words[place]);
    let values =
        [0, 1, !0, 1 << 31, 0xffff, old.wrapping_add(4), old ^ 1 << random.u32(..32), random.u32(..)];
    words[place] = values[random.usize(..values.len())].to_le_bytes();
}

#[test]
fn no_damage_makes_a_reader_panic() {
    let rounds = std::env::var("SHADERLIFT_ROUNDS").map_or(120, |rounds| rounds.parse().unwrap());
    let mut random = fastrand::Rng::with_seed(5);
    for sample in samples() {
        crate::seeds::offer(
            &sample.files.iter().map(|(name, bytes)| (&**name, &**bytes)).collect::<Vec<_>>(),
        );
        let (whole, mut noticed) = (sample.open(), 0);
        assert!(!whole.entries.is_empty() && whole.damaged.is_empty(), "{}", sample.name);
        for round in 0..rounds {
            let mut damaged = sample.clone();
            for _ in 0..random.usize(1..4) {
                let index = random.usize(..sample.files.len());
                damage(damaged.files.values_mut().nth(index).unwrap(), &mut random);
            }
            let opened = damaged.open();
            noticed += usize::from(!opened.damaged.is_empty());
            let changed = opened.entries.iter().find(|entry| !whole.entries.contains(entry));
            if let Some(entry) = changed.filter(|_| round % 8 == 0)
                && let Err(error) = shaderlift::translate(Input::new(&entry.bytes), &Options::default())
            {
                assert!(
                    error.diagnostics.iter().all(|found| found.code != "internal"),
                    "{}: {error}",
                    sample.name
                );
            }
        }
        assert!(noticed > 0, "{}", sample.name);
    }
}
