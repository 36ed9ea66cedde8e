//! Shaders from separate files, translated together.

use shaderlift::{Basis, Input, Options, Stage};

use super::{assert_same_outputs, fact, fixture, refusal, translate};
use crate::harness::{Assembler, Runner};

/// A triangle over the whole target. `param1` is (1, 2, 4, 0.5), but for what `fetch` does to v7.
fn vertex(fetch: &str) -> String {
    format!(
        "v_mov_b32 v7, 1.0; {fetch}
        v_and_b32 v1, 1, v0; v_lshrrev_b32 v2, 1, v0; v_cvt_f32_u32 v1, v1; v_cvt_f32_u32 v2, v2
        v_mad_f32 v1, v1, 4.0, -1.0; v_mad_f32 v2, v2, 4.0, -1.0
        v_mov_b32 v3, 0.5; v_mov_b32 v4, 1.0; v_mov_b32 v5, 2.0; v_mov_b32 v6, 4.0
        exp pos0 v1, v2, v3, v4 done; exp param1 v7, v5, v6, v3; s_endpgm"
    )
}

/// Shows the x of `attr0` and of `attr1`, and their w.
const PIXEL: &str = "s_mov_b32 m0, s0; v_interp_mov_f32 v2, p0, attr0.x; v_interp_mov_f32 v3, p0, attr1.x
    v_interp_mov_f32 v4, p0, attr0.w; v_interp_mov_f32 v5, p0, attr1.w; exp mrt0 v2, v3, v4, v5 done vm; s_endpgm";

/// The first pixel that the sources draw when they are linked.
#[track_caller]
fn draw(sources: &[&str], facts: &[(&str, &str)]) -> [f32; 4] {
    let files: Vec<Vec<u8>> = sources.iter().map(|source| Assembler::PS5.assemble(source)).collect();
    let inputs: Vec<Input> = files.iter().map(|file| Input::new(file)).collect();
    let mut options = Options::default();
    options.facts.extend(facts.iter().map(|&(name, value)| (name.into(), value.into())));
    let run = shaderlift::prepare(inputs[0].linked_with(&inputs[1..]), &options);
    let outputs = Runner::Vulkan.execute(&run.unwrap_or_else(|error| panic!("{error}"))).unwrap();
    outputs["color0"].first_chunk().unwrap().map(f32::from_bits)
}

#[test]
fn bare_pairs_draw_what_their_captures_do() {
    for (isa, name) in [
        ("rdna2", "triangle.aco-w32"),
        ("rdna2", "textured.llvm-w32-legacy"),
        ("maxwell", "gallery-aurora.uam"),
    ] {
        let capture = fixture(isa, name);
        let [vertex, pixel] = ["vertex.bin", "fragment.bin"].map(|file| Input::new(&capture.files[file]));
        assert_same_outputs(vertex.linked_with(&[pixel]), &capture);
        assert_eq!(translate(vertex.linked_with(&[pixel])), translate(pixel.linked_with(&[vertex])));
    }
}

#[test]
fn an_attribute_that_nothing_exports_has_a_default() {
    assert_eq!(draw(&[&vertex(""), PIXEL], &[]), [0.0, 1.0, 0.0, 0.5]);
    assert_eq!(draw(&[&vertex(""), PIXEL], &[("attribute-sources", "param1,0001")]), [1.0, 0.0, 0.5, 1.0]);
}

#[test]
fn a_fetch_shader_and_a_second_half_join_in_any_order() {
    let (caller, fetch) = (vertex("s_swappc_b64 s[0:1], s[0:1]"), "v_mov_b32 v7, 4.0; s_setpc_b64 s[0:1]");
    for order in [[&caller, fetch, PIXEL], [fetch, PIXEL, &caller]] {
        assert_eq!(draw(&order, &[])[1], 4.0);
    }
    let (front, back) = ("v_mov_b32 v9, 2.0; s_setpc_b64 s[6:7]", vertex("v_mov_b32 v7, v9"));
    assert_eq!(draw(&[&back, PIXEL, front], &[])[1], 2.0);
    let fetching_front = "s_swappc_b64 s[0:1], s[0:1]; v_add_f32 v9, v7, v7; s_setpc_b64 s[6:7]";
    assert_eq!(draw(&[&back, fetch, PIXEL, fetching_front], &[])[1], 8.0);
    assert!(refusal(Input::new(&Assembler::PS5.assemble(&caller))).contains("link the code that it goes to"));
}

#[test]
fn a_fact_can_be_about_one_stage() {
    let [vertex, pixel] = [&vertex(""), PIXEL].map(|source| Assembler::PS5.assemble(source));
    let mut options = Options::default();
    options.stage = Some(Stage::Fragment);
    options.facts.insert("vertex.wave".into(), "32".into());
    let pair =
        shaderlift::translate(Input::new(&pixel).linked_with(&[Input::new(&vertex)]), &options).unwrap();
    assert_eq!(
        [0, 1].map(|shader| fact(&pair, shader, "wave")),
        [("32", Basis::Given), ("64", Basis::Assumed)]
    );
    assert_eq!(fact(&pair, 1, "attribute-sources").1, Basis::Assumed);
}

#[test]
fn maxwell_s_vertex_parts_are_ordered_by_name_or_else_as_given() {
    let [first, second] = ["triangle.uam", "gallery-aurora.uam"]
        .map(|name| fixture("maxwell", name).files.remove("vertex.bin").unwrap());
    let (first, second) = (Input::new(&first), Input::new(&second));
    let named = translate(second.linked_with(&[first.named("0123456789abcdef_VA_0123456789abcdef.ash")]));
    let as_given = translate(first.linked_with(&[second]));
    let instructions = [first, second].map(|part| translate(part).shaders[0].instructions);
    assert_eq!(named.shaders[0].instructions, instructions.iter().sum::<usize>());
    assert_eq!(named.modules, as_given.modules);
    assert_ne!(named.modules, translate(second.linked_with(&[first])).modules);
    let warns = |translation: &shaderlift::Translation| {
        translation.diagnostics.iter().any(|warning| warning.message.contains("runs first"))
    };
    assert!(warns(&as_given) && !warns(&named));
}

#[test]
fn what_makes_no_pipeline_is_refused() {
    let [ps5, switch, kernel] =
        [("rdna2", "triangle.aco-w32"), ("maxwell", "triangle.uam"), ("rdna2", "scale-floats.aco-w32")]
            .map(|(isa, name)| fixture(isa, name));
    let pixel = Input::new(&ps5.files["fragment.bin"]);
    let cases = [
        (pixel, "two fragment shaders"),
        (Input::new(&switch.files["vertex.bin"]), "rdna2 code cannot be linked with maxwell code"),
        (Input::new(&kernel.files["compute.bin"]), "a compute shader cannot be linked"),
        (Input::new(&ps5.files["capture.json"]).with_files(&ps5.files), "a capture has all its shaders"),
    ];
    for (other, wanted) in cases {
        let message = refusal(pixel.linked_with(&[other]));
        assert!(message.contains(wanted), "{message}");
    }
}
