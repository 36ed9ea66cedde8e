//! What is particular to the caches of yuzu and Ryujinx.

use shaderlift::{Basis, BindingKind, Input, Stage, Translation};

use super::write::{YUZU_LAYOUTS, ryujinx, words, yuzu};
use super::{Packed, Program, entry_names, translate};

const NAMES: [&str; 6] =
    ["0000-vertex", "0000-fragment", "0001-compute", "0002-vertex", "0002-geometry", "0002-fragment"];

fn with_pipelines<T>(write: impl FnOnce(&[&[Program]]) -> T) -> T {
    let pipelines = ["triangle.uam", "add-integers.uam", "geometry-instanced.uam"].map(Program::named);
    write(&pipelines.each_ref().map(Vec::as_slice))
}

fn in_both(pipeline: &[Program]) -> [Translation; 2] {
    [Packed::new("vulkan.bin", yuzu(&[pipeline], YUZU_LAYOUTS[0])), ryujinx(&[pipeline], 1)]
        .map(|cache| cache.translate())
}

#[test]
fn every_layout_of_a_yuzu_cache_gives_the_same_entries() {
    let open = |layout| {
        let twice = with_pipelines(|pipelines| yuzu(&[pipelines, pipelines].concat(), layout));
        shaderlift::open(Input::new(&twice))
    };
    let first = open(YUZU_LAYOUTS[0]);
    assert_eq!((&entry_names(&first)[..6], first.entries.len(), first.damaged.len()), (&NAMES[..], 12, 0));
    assert_eq!(first.entries[1].program.as_deref(), Some("0000"));
    assert_eq!(first.entries[1].bytes, first.entries[7].bytes);
    for layout in YUZU_LAYOUTS {
        assert!(open(layout) == first, "{layout:?}");
    }
}

#[test]
fn a_yuzu_cache_that_is_cut_gives_what_came_before_and_says_so() {
    let file = with_pipelines(|pipelines| yuzu(pipelines, YUZU_LAYOUTS[0]));
    let whole = shaderlift::open(Input::new(&file)).entries;
    let ends =
        [0, 1, 2].map(|count| with_pipelines(|pipelines| yuzu(&pipelines[..count], YUZU_LAYOUTS[0]).len()));
    for length in (9..file.len()).step_by(37).filter(|length| !ends.contains(length)) {
        let opened = shaderlift::open(Input::new(&file[..length]));
        let at_least = [0, 0, 2, 3][ends.partition_point(|&end| end <= length)];
        assert!(whole.starts_with(&opened.entries) && opened.entries.len() >= at_least, "{length}");
        assert!(opened.damaged[0].diagnostic.message.contains("cut short"), "{length}");
    }
}

#[test]
fn a_ryujinx_cache_is_read_once_in_each_compression() {
    for method in 0..3 {
        let cache = with_pipelines(|pipelines| ryujinx(pipelines, method));
        assert_eq!((entry_names(&cache.open()), cache.open().damaged.len()), (NAMES.to_vec(), 0));
        for part in ["guest.data", "shared.toc", "shared.data"] {
            let opened = shaderlift::open(cache.input_of(part));
            assert_eq!((opened.entries.len(), opened.skipped[0].part_of.as_deref()), (0, Some("guest.toc")));
            assert!(Packed::new(part, cache.files[part].clone()).error().contains("guest.toc is missing"));
        }
    }
}

#[test]
fn a_ryujinx_cache_gives_what_is_left_of_it() {
    let whole = with_pipelines(|pipelines| ryujinx(pipelines, 1));
    let cut = |name: &str| {
        let mut cache = whole.clone();
        let file = cache.files.get_mut(name).unwrap();
        file.truncate(file.len() - if name.ends_with("toc") { 3 } else { 40 });
        cache.open()
    };
    for (name, entries) in [("guest.toc", 5), ("guest.data", 5), ("shared.toc", 6), ("shared.data", 6)] {
        let opened = cut(name);
        assert_eq!((opened.entries.len(), &entry_names(&opened)[..3]), (entries, &NAMES[..3]), "{name}");
        assert!(
            opened.damaged.iter().any(|damage| damage.diagnostic.message.contains("cut short")),
            "{name}"
        );
    }
    let mut guests = whole.clone();
    guests.files.retain(|name, _| name.starts_with("guest"));
    let stages = |cache: &Packed| Vec::from_iter(cache.open().entries.iter().map(|entry| entry.stages[0]));
    assert_eq!(stages(&guests), stages(&whole));
    assert!(Packed::new("guest.toc", whole.bytes().to_vec()).error().contains("guest.data is missing"));
}

#[test]
fn a_jump_table_comes_from_the_cache() {
    let source = "S2R R0, SR_TID.X; LOP.AND R0, R0, 0x4; LDC R0, c[0x1][R0]; BRX R0 -0x30; MOV R1, 0x7";
    let program = Program { constants: words(&[0x30, 0x38]), ..Program::assembled(source) };
    assert!(Packed::new("bare", program.code.clone()).error().contains("table is missing"));
    for translation in in_both(&[program]) {
        assert!(
            translation.shaders[0]
                .facts
                .iter()
                .any(|fact| fact.name.starts_with("jump-table") && fact.value == "48,56")
        );
    }
}

#[test]
fn a_texture_type_tells_a_buffer_from_a_row() {
    let fetch = Program::assembled("S2R R4, SR_TID.X; TLDS.LZ RZ, R0, R4, 0x8, 1D, R");
    for (types, kind) in [([7, 6], BindingKind::StorageBuffer), ([0, 0], BindingKind::Texture)] {
        for translation in in_both(&[Program { textures: vec![(8, types)], ..fetch.clone() }]) {
            let image = translation.bindings.iter().find(|binding| binding.description.contains("image"));
            let fact = translation.shaders[0].facts.iter().find(|fact| fact.name == "image0-type");
            assert_eq!((image.unwrap().kind, fact.unwrap().basis), (kind, Basis::Given));
        }
    }
}

#[test]
fn a_texture_type_shapes_measures_and_coordinates() {
    let measure = Program::assembled("TXQ R0, RZ, TEX_HEADER_DIMENSION, 0x8, 0x7");
    let is_guessed = |translation: &Translation| {
        translation.diagnostics.iter().any(|found| found.message.contains("only measured"))
    };
    assert!(is_guessed(&translate(Input::new(&measure.code))));
    assert!(!in_both(&[Program { textures: vec![(8, [4, 2])], ..measure }]).iter().any(is_guessed));

    // A rectangle's coordinates are divided by its size, which takes `OpImageQuerySizeLod`.
    const QUERY_SIZE: u32 = 5 << 16 | 103;
    let sample = Program::assembled("MOV R4, c[0x3][0x0]; MOV R5, c[0x3][0x4]; TEX.LZ R0, R4, 0x8, 2D, 0xf");
    for (types, is_rectangle) in [([2, 1], false), ([8, 7], true)] {
        for translation in in_both(&[Program { textures: vec![(8, types)], ..sample.clone() }]) {
            let code = translation.modules[0].code.to_bytes();
            assert_eq!(code.as_chunks().0.contains(&QUERY_SIZE.to_le_bytes()), is_rectangle);
        }
    }
}

#[test]
fn the_two_parts_of_a_vertex_shader_are_one_entry() {
    let [first, second] = ["triangle.uam", "textured.nak"].map(|name| Program::named(name).remove(0));
    let count = |program: &Program| translate(Input::new(&program.code)).shaders[0].instructions;
    for translation in in_both(&[first.clone(), second.clone()]) {
        assert_eq!(translation.shaders[0].stage, Stage::Vertex);
        assert_eq!(translation.shaders[0].instructions, count(&first) + count(&second));
    }
}
