//! Attributes, fragment results and stages that the captured shaders do not use.

use serde_json::{Value, json};
use shaderlift::{Input, Options};
use shaderlift_maxwell::isa::assemble;

use crate::harness::{Capture, Runner, bytes};

const VERTICES: u64 = 0x5_0000_0000;

/// Covers the target with a triangle whose w is 2. Leaves the vertex's number in R8.
const COVER: &str =
    "ALD R8, a[0x2fc]; LOP.AND R0, R8, 0x1; LOP.AND R1, R8, 0x2; I2F.F32.S32 R0, R0; I2F.F32.S32 R1, R1;
    FMUL R0, R0, 8; FMUL R1, R1, 4; FADD R0, R0, -2; FADD R1, R1, -2; MOV R2, RZ; MOV32I R3, 0x40000000;
    AST.128 a[0x70], R0";
const SHOW_FLAT: &str = "IPA.CONSTANT R0, a[0x80], RZ; IPA.CONSTANT R1, a[0x84], RZ;
    IPA.CONSTANT R2, a[0x88], RZ; IPA.CONSTANT R3, a[0x8c], RZ";

/// A header that lists the position and four locations, both in and out. `words` are or-ed into it.
fn program(stage: u32, words: &[(usize, u32)], source: &str) -> Vec<u8> {
    let mut header = [0; 20];
    header[0] = 3 << 5 | stage << 10 | if stage == 5 { 2 } else { 1 };
    if stage != 5 {
        (header[5], header[6], header[13]) = (0xf << 28, 0xffff, 0xffff_f000);
    }
    words.iter().for_each(|&(index, bits)| header[index] |= bits);
    let code = assemble(&format!("{source}; EXIT")).unwrap_or_else(|error| panic!("{error}"));
    bytes(&header).into_iter().chain(code.into_iter().flat_map(u64::to_le_bytes)).collect()
}

/// A draw of three vertices into two pixels.
struct Draw(Capture);

impl Draw {
    fn new(vertex: &str) -> Self {
        let draw = json!({"size": [2, 1], "targets": 1, "vertices": 3, "instances": 1});
        let mut capture = Capture::new(json!({"draw": draw}));
        capture.json["isa"] = json!("maxwell");
        Draw(capture).with("vertex", program(1, &[], vertex), json!({}))
    }

    fn with(mut self, stage: &str, code: Vec<u8>, state: Value) -> Self {
        let shader = json!({"stage": stage, "code": stage, "state": state});
        self.0.json["shaders"].as_array_mut().unwrap().push(shader);
        self.0.files.insert(stage.into(), code);
        self
    }

    /// `modes` has two bits for each input component.
    fn with_fragment(self, modes: u32, source: &str) -> Self {
        self.with("fragment", program(5, &[(6, modes), (18, 0xf)], source), json!({}))
    }

    #[track_caller]
    fn expect(&self, runners: &[Runner], output: &str, expected: &[f32]) {
        for runner in runners {
            let outputs = runner.run(&self.0).unwrap_or_else(|error| panic!("{runner:?}: {error}"));
            let got: Vec<f32> = outputs[output].iter().map(|&bits| f32::from_bits(bits)).collect();
            let is_near = got.iter().zip(expected).all(|(got, wanted)| (got - wanted).abs() < 1e-4);
            assert!(is_near && got.len() == expected.len(), "{runner:?} gave {got:?}, not {expected:?}");
        }
    }
}

fn floats(first: u8, values: [f32; 4]) -> String {
    let moves =
        (first..).zip(values).map(|(register, value)| format!("MOV32I R{register}, {:#x}", value.to_bits()));
    moves.collect::<Vec<_>>().join("; ")
}

#[test]
fn attributes_are_indexed_by_registers() {
    let vertex = format!(
        "{COVER}; {}; ALD R9, a[0x2f8]; SHL R9, R9, 0x4; AL2P.O.128 R10, R9, 0x90; AST.PHYS.128 a[R10], R4;
        AL2P R10, R9, 0x84; ALD.PHYS R4, a[R10]; AST a[0x80], R4",
        floats(4, [1.0, 2.0, 3.0, 4.0])
    );
    let fragment = "IPA.PASS R4, a[0x70], RZ; F2I.S32.F32.TRUNC R4, R4; ISCADD R4, R4, 0x90, 0x3;
        IPA.IDX.CONSTANT R0, a[R4], RZ, PT; IPA.CONSTANT R1, a[0x80], RZ; MOV R2, RZ; MOV R3, RZ";
    let mut draw = Draw::new(&vertex).with_fragment(0x5555, fragment);
    draw.0.add_memory(VERTICES, &[0, 7f32.to_bits()], None);
    draw.0.json["shaders"][0]["state"]["vertex_attributes"] =
        json!([{"location": 0, "address": VERTICES, "stride": 0, "step": "vertex", "format": "float32x2"}]);
    draw.expect(&Runner::ALL, "color0", &[1.0, 7.0, 0.0, 0.0, 3.0, 7.0, 0.0, 0.0]);
}

#[test]
fn a_pixel_s_waterfall_finds_its_lane_in_a_ballot() {
    let fragment = "IPA.PASS R4, a[0x70], RZ; PBK done;
        turn: VOTE.ANY R5, PT, PT; FLO.U32 R5, R5; SHFL.IDX PT, R0, R4, R5, 0x1f;
        ISETP.EQ.AND P0, PT, R0, R4, PT; @P0 BRK; BRA turn; done: MOV R1, RZ; MOV R2, RZ; MOV R3, RZ";
    let draw = Draw::new(COVER).with_fragment(0, fragment);
    draw.expect(&Runner::ALL, "color0", &[0.5, 0.0, 0.0, 0.0, 1.5, 0.0, 0.0, 0.0]);
}

#[test]
fn vertex_formats_are_read_at_any_alignment() {
    let cases = [
        ("unorm8x3", 1, [0.2, 0.4, 1.0, 1.0]),
        ("unorm8x4-bgra", 0, [0.4, 0.2, 0.0, 1.0]),
        ("float16x2", 6, [1.0, -2.0, 0.0, 1.0]),
    ];
    for (format, offset, expected) in cases {
        let mut draw = Draw::new(&format!("{COVER}; ALD.128 R4, a[0x80]; AST.128 a[0x80], R4"))
            .with_fragment(0x55, SHOW_FLAT);
        draw.0.add_memory(VERTICES, &[0xff66_3300, 0x3c00_0000, 0xc000, 0], None);
        draw.0.json["shaders"][0]["state"]["vertex_attributes"] = json!([{"location": 0, "address": VERTICES + offset, "stride": 0, "step": "instance", "format": format}]);
        draw.expect(&Runner::ALL, "color0", &[expected; 2].concat());
    }
}

#[test]
fn one_location_is_interpolated_in_three_ways_and_at_an_offset() {
    let vertex = format!("{COVER}; AST a[0x80], R0; AST a[0x84], R0; AST a[0x88], R0");
    let fragment = "IPA.PASS R4, a[0x7c], RZ; MUFU.RCP R4, R4; IPA.PASS R0, a[0x80], RZ; FMUL R0, R0, R4;
        IPA.CONSTANT R1, a[0x84], RZ; IPA.PASS R2, a[0x88], RZ; MOV32I R5, 0xfc00; IPA.OFFSET R3, a[0x80], R4, R5";
    let draw = Draw::new(&vertex).with_fragment(0b11_01_10, fragment);
    draw.expect(&Runner::ALL, "color0", &[-1.0, -2.0, -1.0, -1.5, 1.0, -2.0, 1.0, 0.5]);

    let headerless =
        shaderlift::translate(Input::new(&draw.0.files["fragment"][80..]), &Options::default()).unwrap();
    let fact = |name: &str| &headerless.shaders[0].facts.iter().find(|fact| fact.name == name).unwrap().value;
    assert_eq!(
        ["stage", "flat-inputs", "linear-inputs", "color-masks"].map(fact),
        ["fragment", "0x84", "0x88", "15"]
    );
}

#[test]
fn depth_follows_the_sample_mask_and_a_partly_written_target() {
    let fragment = format!(
        "{}; IPA.PASS R6, a[0x70], RZ; FSET.LT.AND R4, R6, 1, PT; MOV32I R5, 0x3e800000",
        floats(0, [1.0, 2.0, 3.0, 4.0])
    );
    let mut draw =
        Draw::new(COVER).with("fragment", program(5, &[(18, 0b1001), (19, 3)], &fragment), json!({}));
    draw.0.json["draw"]["depth"] = json!(true);
    draw.expect(&Runner::ALL, "color0", &[1.0, 0.0, 0.0, 4.0, 0.0, 0.0, 0.0, 0.0]);
    draw.expect(&Runner::ALL, "depth", &[0.25, 1.0]);
}

#[test]
fn a_vertex_shader_s_first_part_runs_before_its_second() {
    let second = "ALD R4, a[0x90]; FADD R4, R4, 1; MOV R5, R4; AST.64 a[0x80], R4";
    let mut draw = Draw::new(second).with_fragment(0x55, SHOW_FLAT);
    let first =
        format!("{COVER}; AST a[0x90], R3; ISETP.EQ.AND P0, PT, R8, RZ, PT; @P0 EXIT; AST a[0x90], RZ");
    draw.0.files.insert("first".into(), program(0, &[], &first));
    draw.0.json["shaders"][0]["state"]["first_part"] = json!("first");
    draw.expect(&Runner::ALL, "color0", &[[3.0, 3.0, 0.0, 1.0]; 2].concat());
}

#[test]
fn a_passthrough_geometry_shader_adds_to_its_primitive() {
    let geometry =
        program(4, &[(0, 1 << 24)], "MOV32I R0, 0x1; ISBERD R0, [R0]; ALD R1, a[0x70], R0; AST a[0x84], R1");
    let draw = Draw::new(&format!("{COVER}; AST a[0x80], R3")).with("geometry", geometry, json!({}));
    draw.with_fragment(0x55, SHOW_FLAT).expect(&Runner::ALL, "color0", &[[2.0, 6.0, 0.0, 1.0]; 2].concat());
}

const FIRST_VERTEX: &str = "S2R R20, SR_INVOCATION_INFO; LOP.AND R21, R20, 0xff; BFE.U32 R20, R20, 0x810;
    IMUL.U32.U32 R20, R20, R21";

/// Two patches, of which the second covers the target with one triangle.
fn tessellated() -> Draw {
    let control = "ALD R0, a[0x60]; I2F.F32.S32 R0, R0; AST.P a[0x0], R0; AST.P a[0x4], R0; AST.P a[0x8], R0;
        AST.P a[0x10], R0; MOV32I R1, 0x40a00000; AST.P a[0x20], R1";
    let evaluation = "S2R R4, SR_LANEID; ALD.O.64 R0, a[0x2f0], R4; FMUL R0, R0, 4; FMUL R1, R1, 4; FADD R0, R0, -1;
        FADD R1, R1, -1; MOV R2, RZ; MOV32I R3, 0x3f800000; AST.128 a[0x70], R0; ALD.P R4, a[0x20]; AST a[0x80], R4";
    let state =
        json!({"tessellation": {"domain": "triangles", "spacing": "equal", "output": "triangles-cw"}});
    let mut draw = Draw::new("NOP")
        .with("tess-control", program(2, &[(1, 12 << 24), (2, 1 << 24)], control), json!({}))
        .with("tess-eval", program(3, &[], evaluation), state);
    for (key, value) in [("topology", json!("patches")), ("patch_vertices", json!(2)), ("vertices", json!(4))]
    {
        draw.0.json["draw"][key] = value;
    }
    draw
}

#[test]
fn a_tessellated_fragment_knows_its_patch() {
    let fragment = format!("{SHOW_FLAT}; IPA.CONSTANT R1, a[0x60], RZ; I2F.F32.S32 R1, R1");
    tessellated().with_fragment(0x55, &fragment).expect(
        &Runner::ALL,
        "color0",
        &[[5.0, 1.0, 0.0, 1.0]; 2].concat(),
    );
}

#[test]
fn a_geometry_shader_follows_tessellation() {
    let geometry = format!(
        "{FIRST_VERTEX}; MOV R10, RZ; MOV R11, RZ; ALD R5, a[0x60]; I2F.F32.S32 R5, R5;
        next: IADD R12, R20, R11; ISBERD R12, [R12]; ALD.128 R0, a[0x70], R12; ALD R4, a[0x80], R12;
        AST.128 a[0x70], R0, R10; AST.64 a[0x80], R4, R10; OUT.EMIT R10, R10, RZ;
        IADD R11, R11, 0x1; ISETP.LT.AND P0, PT, R11, 0x3, PT; @P0 BRA next"
    );
    let draw = tessellated().with(
        "geometry",
        program(4, &[(2, 1 << 24), (3, 7 << 24), (4, 3)], &geometry),
        json!({}),
    );
    let fragment = "IPA.CONSTANT R0, a[0x80], RZ; IPA.CONSTANT R1, a[0x84], RZ; MOV R2, RZ; MOV R3, RZ";
    draw.with_fragment(0x5, fragment).expect(&Runner::ALL, "color0", &[[5.0, 1.0, 0.0, 0.0]; 2].concat());
}

#[test]
fn a_fragment_knows_its_coverage_its_sample_and_which_way_is_down() {
    let fragment = "S2R R4, SR_THREAD_KILL; I2F.F32.S32 R0, R4; S2R R1, SR_Y_DIRECTION;
        PIXLD.COVMASK R4, [RZ]; I2F.F32.S32 R2, R4; PIXLD.MY_INDEX R4, [RZ]; I2F.F32.S32 R3, R4";
    Draw::new(COVER).with_fragment(0, fragment).expect(
        &Runner::ALL,
        "color0",
        &[[0.0, 1.0, 1.0, 0.0]; 2].concat(),
    );
}
