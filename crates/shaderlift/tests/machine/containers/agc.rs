//! The PS5's shader files, and KytyPS5's dumps of them.

use std::collections::BTreeMap;

use shaderlift::{Basis, Format, Input, Options, Stage};

use super::{Captured, assert_same_facts, assert_same_outputs, data, fact, fixture, refusal, translate};
use crate::harness::{Assembler, bytes, object};

const CHECKSUM: u32 = 0x1234_abcd;

/// Code as the PS5's compiler leaves it: padded, and followed by a block of its own and a trailer.
pub fn blob(code: &[u8]) -> Vec<u8> {
    let mut blob = [code, &bytes(&[0xbf9f_0000; 5])].concat();
    let length = blob.len() as u32;
    blob.resize(blob.len().next_multiple_of(16), 0);
    blob.extend(b"sl00\x10\0\0\0\x10\0\0\0\0\0\0\0barefoot");
    blob.extend(bytes(&[CHECKSUM, 0, 1, length, 0, 16, 0, 0, 0, 0]));
    blob
}

#[derive(Clone, Default)]
pub struct Header {
    kind: u8,
    /// By number.
    registers: Vec<[u32; 2]>,
    dispatch_modifier: u32,
    inputs: Vec<u32>,
    outputs: Vec<u32>,
    /// The direct offsets, and the four lists of descriptors.
    user_data: [Vec<u16>; 5],
}

impl Header {
    /// The console's library makes the input controls from semantics, so no header has them.
    pub fn of(kind: u8, shader: Captured) -> Self {
        let registers = shader.registers().filter(|[number, _]| !(0xa191..0xa1b1).contains(number)).collect();
        let dispatch_modifier = shader.register("COMPUTE_DISPATCH_INITIATOR").unwrap_or(0);
        Header { kind, registers, dispatch_modifier, ..Header::default() }
    }

    pub fn bytes(&self, code_bytes: usize) -> Vec<u8> {
        fn append(header: &mut Vec<u8>, pointer: usize, contents: &[u8]) {
            let distance = (header.len() - pointer) as u64;
            header[pointer..][..8].copy_from_slice(&distance.to_le_bytes());
            header.extend(contents);
        }
        let [shader, context] = [0x2c00, 0xa000].map(|base: u32| {
            let own =
                self.registers.iter().filter(|[number, _]| number >> 12 == base >> 12 && *number != 0xa2d5);
            own.flat_map(|[number, value]| [number - base, *value]).collect::<Vec<_>>()
        });
        let stages =
            self.registers.iter().find(|pair| pair[0] == 0xa2d5).map_or([0; 2], |pair| [0x2d5, pair[1]]);
        let mut header = bytes(&[u32::from_le_bytes(*b"1234"), 0x18]);
        header.resize(0x44, 0);
        header.extend(bytes(&[
            code_bytes as u32,
            0,
            6,
            self.inputs.len() as u32,
            (self.outputs.len() as u32) << 16,
        ]));
        header.extend([0x30, 0, self.kind, context.len() as u8 / 2, shader.len() as u8 / 2, 0, 0, 0]);
        let specials = [0, 0, stages[0], stages[1], self.dispatch_modifier, 0, 0, 0, 0, 0, 0, 0];
        let arrays = [&context[..], &shader, &specials, &self.inputs, &self.outputs];
        for (pointer, words) in (0x18..).step_by(8).zip(arrays) {
            append(&mut header, pointer, &bytes(words));
        }
        let (map, counts) =
            (header.len(), self.user_data.iter().flat_map(|list| (list.len() as u16).to_le_bytes()));
        append(&mut header, 0x08, &[0; 0x2c].into_iter().chain(counts).collect::<Vec<_>>());
        for (pointer, list) in (map..).step_by(8).zip(&self.user_data) {
            append(
                &mut header,
                pointer,
                &list.iter().flat_map(|entry| entry.to_le_bytes()).collect::<Vec<_>>(),
            );
        }
        header
    }

    pub fn file(&self, code: &[u8], metadata: &[u8]) -> Vec<u8> {
        let code = blob(code);
        let sections =
            [("shader_text", &code[..]), ("shader_header", &self.bytes(code.len())), ("metadata", metadata)];
        let source = sections.map(|(name, contents)| format!(".section .{name},\"a\"\n{}", data(contents)));
        object("amdgcn", "gfx1013", &source.concat())
    }
}

/// A `.metadata` section that names a constant buffer with two members, a buffer and an input.
pub fn metadata() -> Vec<u8> {
    let mut section = b"sl00\0\0\0\0\0\0\0\0\0\0\0\0".to_vec();
    let mut add = |contents: &[u8]| {
        section.extend(contents);
        (section.len() - contents.len()) as u32
    };
    let [scene, tint, view, points, input] =
        ["scene", "tint", "view", "points", "in.glow"].map(|name| add(format!("{name}\0").as_bytes()));
    // A node is its type, its sibling and its child, and its fields: a kind and a tag, and a value.
    let mut node = |kind: u8, links: [Option<u32>; 2], fields: &[(u16, u32)]| {
        let head = kind << 2 | u8::from(links[0].is_some()) | u8::from(links[1].is_some()) << 1;
        let tags = fields.iter().flat_map(|field| field.0.to_le_bytes());
        let schema = add(&[head].into_iter().chain(tags).chain([0, 0]).collect::<Vec<_>>());
        let values = fields.iter().filter(|field| field.0 >> 12 != 5).map(|field| field.1);
        let numbers = [schema].into_iter().chain(links.into_iter().flatten()).chain(values);
        add(&numbers.flat_map(|number| [number as u8 | 0x80, (number >> 7) as u8]).collect::<Vec<_>>())
    };
    let (name, slot, of_type) = (0x301e, 0x101b, 0x4024);
    let vector = node(0x13, [None; 2], &[(0x1029, 1), (0x102b, 4)]);
    let matrix = node(0x14, [None; 2], &[(0x1029, 1), (0x102a, 4), (0x102b, 4), (0x502c, 0)]);
    let second = node(0x19, [None; 2], &[(name, view), (0x1021, 16), (of_type, matrix)]);
    let first = node(0x19, [Some(second), None], &[(name, tint), (of_type, vector)]);
    let members = node(0x15, [None, Some(first)], &[]);
    let holder = node(0x18, [None; 2], &[(of_type, members)]);
    let last = node(0x04, [None; 2], &[(slot, 0), (name, input), (0x301f, input)]);
    let buffer = node(0x1a, [Some(last), None], &[(slot, 1), (name, points)]);
    let constants = node(0x07, [Some(buffer), None], &[(slot, 0), (name, scene), (of_type, holder)]);
    let list = node(0x03, [None, Some(constants)], &[]);
    let shader = node(0x02, [None, Some(list)], &[]);
    let root = node(0x01, [None, Some(shader)], &[]);
    section[4..8].copy_from_slice(&root.to_le_bytes());
    section
}

#[test]
fn a_compute_shader_is_its_capture_s_in_each_layout() {
    for name in ["scale-floats.aco-w32", "shared-reverse.aco22-w64"] {
        let capture = fixture("rdna2", name);
        let shader = Captured::all(&capture)[0];
        let (header, code) = (Header::of(0, shader), blob(shader.code));
        let (file, loose) = (header.file(shader.code, &[]), header.bytes(code.len()));
        let together = [&loose, &vec![0; 1024 - loose.len()], &code[..]].concat();
        let files = BTreeMap::from(
            [("a.header", &loose), ("a.code", &code), ("code.bin", &code)]
                .map(|(name, bytes)| (name.to_owned(), bytes.clone())),
        );
        let beside = [(&loose, "a.header"), (&code, "a.code"), (&loose, "header.bin")]
            .map(|(bytes, name)| Input::new(bytes).named(name).with_files(&files));
        assert_same_facts(Input::new(&file), &capture);
        assert_same_outputs(Input::new(&file), &capture);
        for input in beside.into_iter().chain([Input::new(&together)]) {
            assert_eq!(translate(input), translate(Input::new(&file)), "{input:?}");
        }
    }
}

#[test]
fn a_header_needs_its_own_code() {
    let capture = fixture("rdna2", "scale-floats.aco-w32");
    let shader = Captured::all(&capture)[0];
    let header = Header::of(0, shader).bytes(4096);
    assert!(refusal(Input::new(&header)).contains("header, without its code"));
    let files = BTreeMap::from([("a.code".into(), blob(shader.code))]);
    assert!(refusal(Input::new(&header).named("a.header").with_files(&files)).contains("another checksum"));
}

#[test]
fn a_pair_is_matched_by_its_semantics() {
    let capture = fixture("rdna2", "triangle.aco-w32");
    let [vertex, pixel] = Captured::all(&capture)[..] else { panic!() };
    let vertex_file = Header { outputs: vec![0x709, 0x00f], ..Header::of(2, vertex) }.file(vertex.code, &[]);
    let pixel_file =
        |semantic| Header { inputs: vec![semantic], ..Header::of(1, pixel) }.file(pixel.code, &[]);
    let (matched, unmatched, other) =
        (pixel_file(0x0f), pixel_file(0x10 | 3 << 28), [Input::new(&vertex_file)]);

    let pair = Input::new(&matched).linked_with(&other);
    assert_same_facts(pair, &capture);
    assert_same_outputs(pair, &capture);
    assert_eq!(fact(&translate(pair), 1, "attribute-sources"), ("param0", Basis::Given));

    let defaulted = translate(Input::new(&unmatched).linked_with(&other));
    assert_eq!(fact(&defaulted, 1, "attribute-sources"), ("1111", Basis::Given));
    assert!(
        defaulted.diagnostics.iter().any(|note| note.message.contains("attr0, so it reads as (1, 1, 1, 1)"))
    );
}

#[test]
fn bindings_have_the_source_s_names_or_else_their_slots() {
    let code = Assembler::PS5.assemble(
        "s_mov_b32 m0, s10; v_interp_p1_f32 v2, v0, attr0.x; v_interp_p2_f32 v2, v1, attr0.x
        s_buffer_load_dword s12, s[0:3], 4; s_load_dwordx4 s[16:19], s[8:9], 16
        buffer_load_dword v3, v2, s[4:7], 0 offen; v_mul_f32 v3, s12, v3; buffer_store_dword v3, off, s[16:19], 0
        exp mrt0 v3, v3, v3, v3 done vm; s_endpgm",
    );
    let direct = vec![0xffff, 0xffff, 0xffff, 0xffff, 0xffff, 8];
    let user_data = [direct, vec![0x7fff, 0x8004], vec![0x8000 | 36], Vec::new(), vec![0x8000]];
    let header = Header { kind: 1, user_data, inputs: vec![15], ..Header::default() };
    for (metadata, wanted) in [(metadata(), ["points", "scene", "u0"]), (Vec::new(), ["b0", "t1", "u0"])] {
        let translation = translate(Input::new(&header.file(&code, &metadata)));
        let mut names: Vec<&str> = translation.bindings.iter().map(|binding| &*binding.name).collect();
        names.sort_unstable();
        assert_eq!(names, wanted);
        // The header has no registers, so the code must show what they would say.
        assert_eq!(fact(&translation, 0, "user-sgprs"), ("10", Basis::Inferred));
    }
    let vertex = Assembler::PS5.assemble("exp pos0 v0, v0, v0, v0 done; exp param0 v0, v0, v0, v0; s_endpgm");
    let (file, other, mut options) =
        (header.file(&code, &metadata()), [Input::new(&vertex)], Options::default());
    (options.to, options.readable) = (Format::Wgsl, true);
    for input in [Input::new(&file), Input::new(&file).linked_with(&other)] {
        let modules = shaderlift::translate(input, &options).unwrap().modules;
        let source = modules.last().unwrap().code.text().unwrap();
        assert!(source.contains("scene.tint.y") && source.contains("glow"), "{source}");
    }
}

#[test]
fn the_halves_of_a_fused_shader_share_their_registers() {
    let front = Assembler::PS5.assemble("v_add_nc_u32 v9, s10, v5; s_setpc_b64 s[6:7]");
    let back = Assembler::PS5.assemble("v_cvt_f32_u32 v9, v9; exp pos0 v9, v9, v9, v9 done; s_endpgm");
    let half = |kind, rsrc2, code| {
        let registers = vec![[0x2c8a, 0x2c_0003], [0x2c8b, rsrc2], [0xa2d5, 0x0200_2000]];
        Header { kind, registers, ..Header::default() }.file(code, &[])
    };
    let (front, back) = (half(4, 3 << 1, &front), half(6, 0, &back));
    let fused = translate(Input::new(&back).linked_with(&[Input::new(&front)]));
    assert_eq!((fused.shaders.len(), fused.shaders[0].stage), (1, Stage::Vertex));
    assert_eq!(fact(&fused, 0, "user-sgprs"), ("3", Basis::Given));
    assert_eq!(fused.bindings[0].description, "the words user[2]");
}

#[test]
fn of_kyty_s_folder_only_the_guest_s_code_is_taken() {
    let capture = fixture("rdna2", "triangle.aco-w32");
    let (name, code) = ("0003_new_shader_ps_00000000deadbeef", &capture.files["fragment.bin"]);
    // Some dumps run on into whatever follows the trailer.
    let dump = [&blob(code)[..], b"1234\x18\0\0\0"].concat();
    let modules = translate(Input::new(code)).modules;
    let open = |path: String, bytes: &[u8]| shaderlift::open(Input::new(bytes).named(&path));

    let entry = open(format!("_Shaders/original/{name}.bin"), &dump).entries.remove(0);
    let translation = translate(Input::new(&entry.bytes));
    assert_eq!(translation.modules, modules);
    assert_eq!(fact(&translation, 0, "stage"), ("fragment", Basis::Given));
    assert_eq!(fact(&translation, 0, "chip"), ("gfx1013", Basis::Inferred));

    let listing = b"0x00000000: S_MOV_B32 m0, s2\n0x00000004: S_ENDPGM\n";
    for opened in [
        open(format!("_Shaders/original/{name}.rdna2"), listing),
        open(format!("_Shaders/{name}.spv"), &modules[0].code.to_bytes()),
    ] {
        assert_eq!((opened.entries.len(), opened.damaged.len(), opened.skipped.len()), (0, 0, 1));
    }
}
