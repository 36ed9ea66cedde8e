//! Captures that are made of dumps, or changed by a set-up: the interpreter and Vulkan must run them alike.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use serde_json::{Value, json};
use shaderlift::scene::Place;
use shaderlift::{Input, Options, Scene};

use crate::harness::{Assembler, Capture, Runner};

const EDGE: usize = 16;

fn fixture(path: &str) -> Vec<u8> {
    std::fs::read(Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/fixtures").join(path)).unwrap()
}

fn make(input: Input, mut set_up: Value) -> Scene {
    set_up.as_object_mut().unwrap().entry("size").or_insert(json!([EDGE, EDGE]));
    let made = shaderlift::scene(input, &Options::default(), &serde_json::from_value(set_up).unwrap());
    made.unwrap_or_else(|error| panic!("{error}"))
}

/// The first output as floats, once both runners agree on it in all but the pixels on an edge.
#[track_caller]
fn run(scene: &Scene) -> Vec<f32> {
    let json = serde_json::from_slice(&scene.files["capture.json"]).unwrap();
    let capture = Capture { json, files: scene.files.clone(), options: Options::default() };
    let [interpreted, translated] = [Runner::Interpreter, Runner::Vulkan].map(|runner| {
        let outputs = runner.run(&capture).unwrap_or_else(|error| panic!("{runner:?}: {error}"));
        outputs[&scene.outputs[0].name].iter().map(|&bits| f32::from_bits(bits)).collect::<Vec<_>>()
    });
    let is_near = |(x, y): (&f32, &f32)| x.to_bits() == y.to_bits() || x.is_normal() && (x - y).abs() < 0.01;
    let different = interpreted.iter().zip(&translated).filter(|&pair| !is_near(pair)).count();
    assert!(different <= interpreted.len() / 50, "{different} of {} words differ", interpreted.len());
    translated
}

fn distinct(values: &[f32]) -> usize {
    values.iter().map(|value| value.to_bits()).collect::<BTreeSet<_>>().len()
}

#[test]
fn a_dump_of_each_stage_shows_something() {
    let dumps = [
        "rdna2/textured.llvm-w32-legacy/fragment.bin",
        "rdna2/game-edge-antialias.aco-w64/fragment.bin",
        "rdna2/triangle.aco-w32/vertex.bin",
        "rdna2/textured.llvm-w32-legacy/vertex.bin",
        "rdna2/triangle.aco-w64-cull/vertex.bin",
        "rdna2/vertex-pulling.aco-w32/vertex.bin",
        "rdna2/image-store.aco-w32/compute.bin",
        "rdna2/texel-buffers.aco-w32/compute.bin",
        "rdna2/scale-floats.aco-w32/compute.bin",
        "maxwell/textured.nak/fragment.bin",
        "maxwell/triangle.uam/vertex.bin",
        "maxwell/geometry-instanced.uam/geometry.bin",
        "maxwell/tessellation-flat.uam/tess-control.bin",
        "maxwell/tessellation-flat.uam/tess-eval.bin",
        "maxwell/texture-fetch-gather.uam/compute.bin",
    ];
    for dump in dumps {
        println!("{dump}");
        let scene = make(Input::new(&fixture(dump)), json!({"workgroups": [2, 2, 1]}));
        assert!(scene.stand_ins && distinct(&run(&scene)) > 4);
    }
}

#[test]
fn a_maxwell_dump_without_its_header_draws_the_same() {
    let dump = fixture("maxwell/textured.nak/fragment.bin");
    let [whole, cut] = [&dump[..], &dump[80..]].map(|code| run(&make(Input::new(code), json!({}))));
    assert_eq!(whole, cut);
}

#[test]
fn a_pair_draws_its_mesh_with_its_own_pixel_shader() {
    for folder in ["rdna2/triangle.aco-w32", "maxwell/triangle.uam"] {
        let [vertex, fragment] =
            ["vertex", "fragment"].map(|stage| fixture(&format!("{folder}/{stage}.bin")));
        let partners = [Input::new(&fragment)];
        let draw = |mesh: &str| make(Input::new(&vertex).linked_with(&partners), json!({"mesh": mesh}));
        let (sphere, torus) = (draw("sphere"), draw("torus"));
        assert_eq!(sphere.files["fragment.bin"], fragment);
        let centre = 4 * (EDGE * EDGE / 2 + EDGE / 2);
        assert!(run(&sphere)[centre..centre + 4] != [0.0; 4] && run(&torus)[centre..centre + 4] == [0.0; 4]);
    }
}

#[test]
fn constants_are_found_behind_pointers_and_in_user_data() {
    let code = Assembler::PS5.assemble(
        "s_mov_b32 m0, s3; s_load_dwordx2 s[4:5], s[0:1], 0x10; s_waitcnt lgkmcnt(0)
        s_load_dwordx4 s[8:11], s[4:5], 0x20; s_load_dword s6, s[4:5], 0x44; s_waitcnt lgkmcnt(0)
        s_buffer_load_dword s7, s[8:11], 0x8; s_waitcnt lgkmcnt(0)
        v_mul_f32 v2, 2.0, s2; v_mul_f32 v3, 2.0, s6; v_mul_f32 v4, 2.0, s7
        v_interp_p1_f32 v5, v0, attr3.x; v_interp_p2_f32 v5, v1, attr3.x
        exp mrt0 v2, v3, v4, v5 done vm; s_endpgm",
    );
    let mut scene = make(Input::new(&code), json!({}));
    let mut json: Value = serde_json::from_slice(&scene.files["capture.json"]).unwrap();
    assert!(scene.constants.iter().all(|constant| constant.is_float));
    for constant in &scene.constants {
        let bits = (constant.offset as f32 + f32::from(constant.group == "constants0")).to_bits();
        match &constant.place {
            Place::File { file, offset } => {
                scene.files.get_mut(file).unwrap()[*offset..][..4].copy_from_slice(&bits.to_le_bytes());
            }
            Place::Register { shader, register } => json["shaders"][shader]["state"][register] = bits.into(),
        }
    }
    scene.files.insert("capture.json".into(), json.to_string().into_bytes());
    let pixel = &run(&scene)[4 * 3..][..4];
    assert_eq!(pixel[..3], [2.0 * 8.0, 2.0 * 68.0, 2.0 * 9.0]);
    assert!((pixel[3] - 3.5 / EDGE as f32).abs() < 1e-5, "an input runs from 0 to 1 across the target");
}

#[test]
fn the_last_matrix_is_a_camera_and_the_first_the_identity() {
    let multiply = |to: u32, from: u32, first: u32| {
        let term = |row: u32, column: u32| {
            let operation = if column == 0 { "v_mul_f32" } else { "v_fmac_f32" };
            format!("{operation} v{}, s{}, v{};", to + row, first + 4 * column + row, from + column)
        };
        (0..16).map(|index| term(index / 4, index % 4)).collect::<String>()
    };
    let code = Assembler::PS5.assemble(&format!(
        "buffer_load_format_xyz v[4:6], v0, s[4:7], 0 idxen; v_mov_b32 v7, 1.0
        s_buffer_load_dwordx16 s[16:31], s[0:3], 0; s_buffer_load_dwordx16 s[32:47], s[0:3], 0x40; s_waitcnt 0
        {} {} exp pos0 v12, v13, v14, v15 done; exp param0 v8, v9, v10, v11; s_endpgm",
        multiply(8, 4, 16),
        multiply(12, 8, 32)
    ));
    let scene = make(Input::new(&code), json!({"mesh": "sphere", "size": [15, 15]}));
    assert!(scene.is_projected && scene.streams.len() == 1);
    let picture = run(&scene);
    let at = |x: usize, y: usize| &picture[4 * (15 * y + x)..][..3];
    assert!(at(7, 7)[2] > 0.98, "the middle shows the nearest point");
    assert!(at(12, 7)[0] > 0.5 && at(7, 2)[1] > 0.5, "x runs to the right, and y up");
    assert_eq!(at(0, 0), [0.0; 3]);
}

fn files_of(folder: &str) -> BTreeMap<String, Vec<u8>> {
    let json: Value = serde_json::from_slice(&fixture(&format!("{folder}/capture.json"))).unwrap();
    let entries = ["shaders", "memory"].into_iter().flat_map(|key| json[key].as_array().unwrap());
    let names = entries.filter_map(|entry| entry["code"].as_str().or(entry["file"].as_str()));
    names.chain(["capture.json"]).map(|name| (name.into(), fixture(&format!("{folder}/{name}")))).collect()
}

#[test]
fn a_picture_replaces_the_texture_of_a_dump_or_a_capture() {
    for folder in ["rdna2/textured.llvm-w32-legacy", "maxwell/textured.nak"] {
        let mut files = files_of(folder);
        files.insert("green".into(), [0, 255, 0, 255].repeat(15));
        for name in ["capture.json", "fragment.bin"] {
            let input = Input::new(&files[name]).with_files(&files);
            let plain = make(input, json!({}));
            let painted = make(
                input,
                json!({"pictures": {&plain.textures[0].name: {"size": [5, 3], "file": "green"}}}),
            );
            let has_red = |scene: &Scene| run(scene).chunks(4).any(|pixel| pixel[0] != 0.0);
            assert!(has_red(&plain) && !has_red(&painted), "{folder}/{name}");
        }
    }
}

#[test]
fn a_capture_keeps_its_picture_at_its_own_size_and_at_another() {
    for folder in ["rdna2/triangle.aco-w32", "maxwell/triangle.uam"] {
        let files = files_of(folder);
        let input = Input::new(&files["capture.json"]).with_files(&files);
        let own = run(&make(input, json!({"size": null})));
        let expected = fixture(&format!("{folder}/expected/color0.bin"));
        let expected: Vec<f32> = expected.as_chunks().0.iter().copied().map(f32::from_le_bytes).collect();
        assert!(own.len() == expected.len() && own.iter().zip(&expected).all(|(x, y)| (x - y).abs() < 1e-3));
        let mean = |picture: &[f32]| picture.iter().sum::<f32>() / picture.len() as f32;
        let wide = run(&make(input, json!({"size": [48, 24]})));
        assert!(wide.len() == 4 * 48 * 24 && (mean(&wide) / mean(&own) - 1.0).abs() < 0.05);
    }
}

#[test]
fn a_set_up_beyond_the_limits_is_refused() {
    let dump = fixture("rdna2/add-integers.aco-w32/compute.bin");
    let picture = json!({"pictures": {"texture0": {"size": [2, 2], "file": "absent"}}});
    for (set_up, code) in [
        (json!({"size": [0, 1]}), "invalid-option"),
        (picture, "invalid-option"),
        (json!({"size": [8192, 8192]}), "limit-exceeded"),
    ] {
        let made = shaderlift::scene(
            Input::new(&dump),
            &Options::default(),
            &serde_json::from_value(set_up).unwrap(),
        );
        assert_eq!(made.unwrap_err().diagnostics[0].code, code);
    }
}
