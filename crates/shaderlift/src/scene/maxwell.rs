//! The state, headers, textures and stand-in stages of a Maxwell capture.

use shaderlift_input::maxwell::{
    ConstantBuffer, Dimension, Domain, Filter, Pipeline, Primitives, Sampler, Spacing, State, Step,
    Tessellation, Texture, Topology, VertexAttribute, Wrap,
};
use shaderlift_input::{ConstantWord, Embedded, Facts, Shader, Source};
use shaderlift_ir::guest;
use shaderlift_ir::texel::Format;
use shaderlift_ir::{Diagnostic, Shape, Stage};
use shaderlift_maxwell::attribute::{AttributeSet, CLIP_DISTANCES, GENERIC, POSITION};
use shaderlift_maxwell::header::Header;
use shaderlift_maxwell::isa::assemble;
use shaderlift_maxwell::resolve::Tables;
use shaderlift_resources::image::{Descriptor, Descriptors};

use super::draft::{Launch, Solver, store};
use super::furnish::{Furnishing, Image, VERTEX_BYTES, bytes_of, fact};

/// Where a header's maps of attributes start, in bits.
const INPUT_MAP: u32 = 0x14 * 8;
const OUTPUT_MAP: u32 = 0x32 * 8;
const MODE_MAP: u32 = 0x18 * 8;
const MAPPED_END: u32 = 0x3a0;
/// Leaves in R9 the handle of the input vertex whose number is in R8.
const FIND_VERTEX: &str = "S2R R0, SR_INVOCATION_INFO; LOP.AND R1, R0, 0xff; BFE.U32 R0, R0, 0x810;
    XMAD R0, R0, R1, R8; ISBERD R9, [R0];";

/// Makes a texture, and gives what the recipe's handle then names. Every handle has sampler 0.
pub(super) fn describe_image(
    mut solver: Solver,
    Image { shape, extent, levels, layout }: Image,
    pipeline: &mut Pipeline,
) -> Result<Option<Descriptor>, Diagnostic> {
    let handle = solver.want_all(&[pipeline.textures.len() as u32 + 1]);
    if pipeline.texture(handle[0]).is_none() {
        let dim = match shape {
            Shape::D2 => Dimension::D2,
            Shape::D2Array => Dimension::D2Array,
            Shape::D3 => Dimension::D3,
            Shape::Cube => Dimension::Cube,
            Shape::CubeArray => Dimension::CubeArray,
        };
        let format = Format::with_layout(layout).unwrap_or(Format::Rgba32Float).name().into();
        let mut texture = [Texture { index: handle[0] & 0xf_ffff, address: 0, dim, extent, levels, format }];
        let size = Tables::new(&texture, &[]).image(&handle)?.map_or(0, |image| bytes_of(&image));
        texture[0].address = solver.draft.allocate(size);
        pipeline.textures.extend(texture);
    }
    if pipeline.sampler(handle[0]).is_none() {
        let (index, filter) = (handle[0] >> 20, Filter::Linear);
        pipeline.samplers.push(Sampler { index, filter, mip: filter, address: Wrap::Repeat, compare: None });
    }
    Tables::new(&pipeline.textures, &[]).image(&handle)
}

/// Gives every shader its state and its header, and adds the stages that the draw lacks.
pub(super) fn complete(it: &mut Furnishing) {
    for index in 0..it.launches.len() {
        for (place, _) in stated_words(&it.source.shaders[index]) {
            it.draft.bind_slot(&mut it.launches[index], place.slot);
        }
        let (facts, launch, stage) =
            (it.facts(index), &it.launches[index], it.pipeline.front_end.stage(index));
        let bind = |(&slot, &(address, size))| ConstantBuffer { slot, address, size };
        let attribute = |location: u8| {
            let [low, high] = [0, 1].map(|half| launch.user_data.get(&(4 * u16::from(location) + half)));
            let [format, stride, step] =
                fact::<Vec<String>>(facts, &format!("attribute-{location}"))?.try_into().ok()?;
            let step = if step == "vertex" { Step::Vertex } else { Step::Instance };
            let address = guest::address(*low?, *high?);
            Some(VertexAttribute { location, address, stride: stride.parse().ok()?, step, format })
        };
        let shader = &mut it.source.shaders[index];
        shader.maxwell = Some(State {
            constant_buffers: launch.slots.iter().map(bind).collect(),
            texture_handle_slot: fact::<u32>(facts, "texture-handle-slot").map(|slot| slot as u8),
            workgroup_size: fact(facts, "workgroup-size"),
            shared_memory_size: fact(facts, "shared-bytes"),
            local_memory_size: fact(facts, "local-bytes"),
            vertex_attributes: (0..32).filter_map(attribute).collect(),
            tessellation: (stage == Stage::TessEval).then(|| tessellation(facts)),
            ..shader.maxwell.take().unwrap_or_default()
        });
        if stage != Stage::Compute && Header::parse(&shader.code).is_none() {
            shader.code.splice(0..0, Description::of(stage, facts).header());
        }
    }
    if it.pipeline.front_end.stage(0) != Stage::Compute {
        add_stages(it);
    }
}

/// The words of constant buffers that a container gives, such as the compiler's own.
fn stated_words(Shader { stated, .. }: &Shader) -> impl Iterator<Item = (ConstantWord, u32)> {
    let embedded = stated.embedded.iter().flat_map(|&Embedded { slot, ref words }| {
        (0..).step_by(4).zip(words).map(move |(offset, &word)| (ConstantWord { slot, offset }, word))
    });
    embedded.chain(stated.words.iter().copied())
}

/// Puts those words in place of any stand-ins.
pub(super) fn store_stated_words(source: &mut Source, launch: &Launch) {
    let Some(memory) = &mut source.memory else { return };
    for (ConstantWord { slot, offset }, word) in stated_words(&source.shaders[launch.shader]) {
        if let Some((address, _)) = launch.slots.get(&slot).filter(|buffer| offset < buffer.1) {
            store(memory, address + u64::from(offset), word);
        }
    }
}

fn tessellation(facts: &Facts) -> Tessellation {
    let text = |name| fact::<String>(facts, name).unwrap_or_default();
    Tessellation {
        domain: match &*text("domain") {
            "quads" => Domain::Quads,
            "isolines" => Domain::Isolines,
            _ => Domain::Triangles,
        },
        spacing: match &*text("spacing") {
            "fractional-odd" => Spacing::FractionalOdd,
            "fractional-even" => Spacing::FractionalEven,
            _ => Spacing::Equal,
        },
        output: match &*text("primitives") {
            "triangles-ccw" => Primitives::TrianglesCcw,
            "lines" => Primitives::Lines,
            "points" => Primitives::Points,
            _ => Primitives::TrianglesCw,
        },
    }
}

/// What a header says.
#[derive(Clone, Copy)]
struct Description {
    stage: Stage,
    inputs: AttributeSet,
    outputs: AttributeSet,
    flat: AttributeSet,
    linear: AttributeSet,
    /// Output control points, or geometry invocations.
    threads: u32,
    /// Words 0, 3, 4, 18 and 19, beyond the above.
    extras: [u32; 5],
}

impl Description {
    fn of(stage: Stage, facts: &Facts) -> Self {
        let set = |name| fact(facts, name).unwrap_or_default();
        let number = |name| fact::<u32>(facts, name).unwrap_or(0);
        let flag = |name| u32::from(fact(facts, name) == Some(true));
        let masks = (0..8).zip(fact::<Vec<u32>>(facts, "color-masks").unwrap_or_default());
        let is_geometry = stage == Stage::Geometry;
        let topology = if is_geometry { [1, 1, 6, 7][number("output-vertices").min(3) as usize] } else { 0 };
        Description {
            stage,
            inputs: set("inputs"),
            outputs: set("outputs"),
            flat: set("flat-inputs"),
            linear: set("linear-inputs"),
            threads: number(if is_geometry { "invocations" } else { "output-vertices" }),
            extras: [
                flag("passthrough") << 24,
                topology << 24,
                number("max-vertices"),
                masks.map(|(target, mask)| mask << (4 * target)).sum(),
                flag("writes-sample-mask") | flag("writes-depth") << 1,
            ],
        }
    }

    fn header(self) -> [u32; Header::WORDS] {
        let mut words = [0; Header::WORDS];
        let stages = [Stage::Vertex, Stage::TessControl, Stage::TessEval, Stage::Geometry, Stage::Fragment];
        let number = stages.iter().take_while(|&&stage| stage != self.stage).count() as u32 + 1;
        let is_fragment = self.stage == Stage::Fragment;
        let mut put = |bit: u32, value: u32| words[bit as usize / 32] |= value << (bit % 32);
        put(0, (1 + u32::from(is_fragment)) | 3 << 5 | number << 10);
        put(56, if self.stage == Stage::TessControl { 128 } else { 0 });
        put(88, self.threads);
        for (word, bits) in [0, 3, 4, 18, 19].into_iter().zip(self.extras) {
            put(32 * word, bits);
        }
        for address in self.inputs.iter().filter(|&address| address < MAPPED_END) {
            if !is_fragment || address < GENERIC.start {
                put(INPUT_MAP + address / 4, 1);
            } else if GENERIC.contains(&address) {
                let mode = if self.flat.contains(address) {
                    1
                } else {
                    2 + u32::from(self.linear.contains(address))
                };
                put(MODE_MAP + (address - GENERIC.start) / 2, mode);
            }
        }
        for address in self.outputs.iter().filter(|&address| address < MAPPED_END) {
            put(OUTPUT_MAP + address / 4, 1);
        }
        words
    }

    fn shader(self, text: &str, state: State) -> Shader {
        let words = assemble(&format!("{text} EXIT")).expect("the stand-in stages are valid code");
        let halves = words.into_iter().flat_map(|word| [word as u32, (word >> 32) as u32]);
        let code = self.header().into_iter().chain(halves).collect();
        Shader { code, stage: Some(self.stage), maxwell: Some(state), ..Shader::default() }
    }
}

/// The position, and each whole location of which `inputs` has a part.
fn vectors(inputs: AttributeSet) -> AttributeSet {
    let generic = GENERIC.filter(|address| (0..4).any(|word| inputs.contains(address / 16 * 16 + 4 * word)));
    generic.step_by(4).collect::<AttributeSet>() | AttributeSet::of(POSITION..GENERIC.start)
}

/// Repeats some code for each vector of a set.
fn for_vectors(set: AttributeSet, code: impl Fn(u32) -> String) -> String {
    set.iter().filter(|address| address % 16 == 0).map(code).collect()
}

fn add_stages(it: &mut Furnishing) {
    let last = it.launches.len() - 1;
    let [first, last] =
        [0, last].map(|index| Description::of(it.pipeline.front_end.stage(index), it.facts(index)));
    let corners = fact(it.facts(0), "input-vertices").unwrap_or(3);
    let plain =
        |stage, inputs, outputs| Description { inputs, outputs, ..Description::of(stage, &Facts::default()) };
    let (passed, shown) =
        (vectors(first.inputs), it.varying.map(|location| GENERIC.start + 16 * u32::from(location)));
    let mut added = Vec::new();
    if let Some(address) = it.vertices {
        let attribute = |location: u8| VertexAttribute {
            location,
            address: address + 16 * u64::from(location),
            stride: VERTEX_BYTES,
            step: Step::Vertex,
            format: "float32x4".into(),
        };
        let state = State { vertex_attributes: vec![attribute(0), attribute(1)], ..State::default() };
        let inputs = AttributeSet::of(GENERIC.start..GENERIC.start + 32);
        added.push(plain(Stage::Vertex, inputs, passed).shader(&vertex_code(first, passed), state));
    }
    if first.stage == Stage::TessEval {
        let copies = for_vectors(passed, |at| format!("ALD.128 R4, a[{at:#x}], R9; AST.128 a[{at:#x}], R4;"));
        let levels: String = (0..6).map(|level| format!("AST.P a[{:#x}], R2;", 4 * level)).collect();
        let text =
            format!("S2R R8, SR_INVOCATION_ID; {FIND_VERTEX} {copies} MOV32I R2, 0x40800000; {levels}");
        let control = Description { threads: corners, ..plain(Stage::TessControl, passed, passed) };
        added.push(control.shader(&text, State::default()));
    }
    let mut shown = shown.filter(|address| GENERIC.contains(address));
    if last.stage == Stage::TessControl {
        let passed = vectors(last.outputs);
        shown = passed.iter().find(|address| GENERIC.contains(address));
        let state = State { tessellation: Some(Tessellation::default()), ..State::default() };
        added.push(
            plain(Stage::TessEval, passed, passed).shader(&evaluation_code(last.threads, passed), state),
        );
    }
    if last.stage != Stage::Fragment {
        let inputs =
            shown.map_or_else(AttributeSet::default, |at| AttributeSet::of(at..at + 12) & last.outputs);
        let channel = |index: u32| match shown.map(|at| at + 4 * index).filter(|&at| inputs.contains(at)) {
            Some(at) => format!("IPA R{index}, a[{at:#x}], R4;"),
            None => format!("MOV32I R{index}, 0x3f800000;"),
        };
        let text =
            format!("IPA.PASS R4, a[0x7c], RZ; MUFU.RCP R4, R4; {}", (0..4).map(channel).collect::<String>());
        let fragment = Description {
            extras: [0, 0, 0, 0xf, 0],
            ..plain(Stage::Fragment, inputs, AttributeSet::default())
        };
        added.push(fragment.shader(&text, State::default()));
    }
    it.source.shaders.extend(added);
    let draw = &mut it.source.maxwell.get_or_insert_default().draw;
    draw.patch_vertices = corners;
    draw.topology = match (first.stage, corners) {
        (Stage::TessControl | Stage::TessEval, _) => Topology::Patches,
        (Stage::Geometry, 1) => Topology::Points,
        (Stage::Geometry, 2) => Topology::Lines,
        _ => Topology::Triangles,
    };
    let distances =
        CLIP_DISTANCES.step_by(4).zip(0..).filter(|(address, _)| first.outputs.contains(*address));
    draw.clip_distance_mask = distances.fold(0, |mask, (_, bit): (_, u8)| mask | 1 << bit);
}

/// Hands on the position, and a second vector as every varying. Flat ones are zeros.
fn vertex_code(next: Description, passed: AttributeSet) -> String {
    // A later stage that does not read the position takes it from its first input.
    let takes_position = next.stage != Stage::Fragment && !next.inputs.contains(POSITION);
    let first = passed.iter().find(|address| GENERIC.contains(address)).filter(|_| takes_position);
    let store = |at: u32| {
        let is_flat = (0..4).any(|word| next.flat.contains(at + 4 * word));
        let register = if at == POSITION || Some(at) == first { 0 } else { 4 << u32::from(is_flat) };
        format!("AST.128 a[{at:#x}], R{register};")
    };
    let zeros: String = (8..12).map(|register| format!("MOV R{register}, RZ;")).collect();
    format!("ALD.128 R0, a[0x80]; ALD.128 R4, a[0x90]; {zeros} {}", for_vectors(passed, store))
}

/// Blends the first three of a patch's `points` across a triangle.
fn evaluation_code(points: u32, passed: AttributeSet) -> String {
    let weights = "S2R R8, SR_LANEID; ALD.O.64 R12, a[0x2f0], R8; FADD R14, R12, R13; FADD R14, -R14, 1;";
    let handle = |corner: u32| {
        format!("MOV32I R8, {:#x}; {FIND_VERTEX} MOV R{}, R9;", corner.min(points.max(1) - 1), 16 + corner)
    };
    let blend = |at: u32| {
        let add = |corner: u32| {
            let sum = |word: u32| if corner == 0 { "RZ".into() } else { format!("R{}", 4 + word) };
            let terms =
                (0..4).map(|word| format!("FFMA R{}, R{word}, R{}, {};", 4 + word, 12 + corner, sum(word)));
            format!("ALD.128 R0, a[{at:#x}], R{}; {}", 16 + corner, terms.collect::<String>())
        };
        format!("{} AST.128 a[{at:#x}], R4;", (0..3).map(add).collect::<String>())
    };
    format!("{weights} {} {}", (0..3).map(handle).collect::<String>(), for_vectors(passed, blend))
}
