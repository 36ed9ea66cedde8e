//! The public API as it was released. A break of it stops this file from compiling, and an addition does not.

use std::collections::BTreeMap;
use std::fmt::{Debug, Display};
use std::hash::Hash;
use std::marker::PhantomData;
use std::ops::ControlFlow;
use std::str::FromStr;

use serde::Serialize;
use serde::de::DeserializeOwned;
use shaderlift::*;

/// Unlike a reference, the result is never coerced to another type.
fn type_of<T>(_: &T) -> PhantomData<T> {
    PhantomData
}

macro_rules! fields {
    ($($name:ident { $($field:tt: $ty:ty),* })*) => {
        $(const _: fn($name) = |value| { $(let _: PhantomData<$ty> = type_of(&value.$field);)* };)*
    };
}

macro_rules! variants {
    ($($name:ident::$variant:ident { $($field:tt: $ty:ty),* })*) => {$(
        const _: fn($name) = |value| {
            $(if let $name::$variant { $field: field, .. } = &value {
                let _: PhantomData<$ty> = type_of(field);
            })*
        };
    )*};
}

macro_rules! implement {
    ([$($bounds:tt)*] $($ty:ty),*) => {
        const _: () = {
            const fn check<T: $($bounds)*>() {}
            $(check::<$ty>();)*
        };
    };
}

macro_rules! names {
    ($($name:ident { $($variant:ident: $text:literal),* })*) => {$(
        implement!([Copy + Debug + Display + Eq + Hash + FromStr<Err = Error> + DeserializeOwned] $name);
        $(
            assert_eq!(($name::$variant.name(), $text.parse()), ($text, Ok($name::$variant)));
            assert_eq!(serde_json::json!($name::$variant), $text);
            assert!($name::ALL.contains(&$name::$variant));
        )*
    )*};
}

type Given = Input<'static>;
type StaticGuest = Guest<'static>;
type Visit = fn(Item) -> ControlFlow<()>;

const _: fn(Input, &Options) -> Result<Translation, Error> = translate;
const _: fn(Input, &Options) -> Result<Vec<Listing>, Error> = disassemble;
const _: fn(Input) -> Opened = open;
const _: fn(Input, Visit) = open_each;
const _: fn(&str, Option<Isa>) -> Option<Explanation> = explain;
const _: fn(&'static [u8]) -> Given = Input::new;
const _: fn(Given, &'static str) -> Given = Input::named;
const _: fn(Given, &'static dyn Files) -> Given = Input::with_files;
const _: fn(Given, &'static [Given]) -> Given = Input::linked_with;
const _: fn(&Given) -> bool = Input::is_container;
const _: fn(&Options) -> Result<(), Error> = Options::validate;
const _: fn(&Code) -> Option<&str> = Code::text;
const _: fn(&Code) -> Option<&[u32]> = Code::words;
const _: fn(&Code) -> Vec<u8> = Code::to_bytes;
const _: fn(&Origin, &Guest) -> Option<Contents> = Origin::locate;
const _: fn(&SourceMap, u32) -> Option<&Mapping> = SourceMap::at_offset;
const _: fn(&SourceMap, u32) -> Vec<&Mapping> =
    |map, at| map.at_line(at).chain(map.at_ir_line(at)).chain(map.at_word(at)).collect();
const _: [u32; 2] = [Reflection::VERSION, SourceMap::VERSION];
const _: Slot = Slot { group: 0, binding: 0 };

/// Callers write these, so the trait can gain no method that they must write too.
struct NoFiles;

impl Files for NoFiles {
    fn read(&self, name: &str) -> Result<Vec<u8>, String> {
        Err(name.into())
    }
}

variants! {
    Code::Words { 0: Vec<u32> }
    Code::Text { 0: String }
    Pass::Compute { module: usize }
    Pass::Render { vertex: Option<usize>, fragment: Option<usize> }
    Contents::Memory { address: u64, size: u64 }
    Contents::Words { 0: Vec<u32> }
    Contents::Descriptor { 0: Vec<u32> }
    Item::Entry { 0: Entry }
    Item::Damaged { 0: Omission }
    Item::Skipped { 0: Omission }
    BindingLayout::Buffer { r#type: &'static str, min_binding_size: u32 }
    BindingLayout::Sampler { r#type: &'static str }
    BindingLayout::Texture { sample_type: &'static str, view_dimension: &'static str, multisampled: bool }
    BindingLayout::StorageTexture { access: &'static str, format: String, view_dimension: &'static str }
}

fields! {
    Slot { group: u32, binding: u32 }
    Options { to: Format, target: Option<Target>, readable: bool, names: BTreeMap<String, String>,
        slice: Option<String>, isa: Option<Isa>, chip: Option<Chip>, stage: Option<Stage>,
        wave: Option<u32>, workgroup_size: Option<[u32; 3]>, facts: BTreeMap<String, String>,
        entry: Option<String>, form: Option<Form>, native_subgroups: bool, loop_limit: Option<u32>,
        bindings: BTreeMap<String, Slot>, reflection: bool, source_map: bool, comments: bool,
        debug_lines: bool, clock: Option<fn() -> f64> }
    Translation { target: Target, shaders: Vec<Shader>, modules: Vec<Module>, bindings: Vec<Binding>,
        passes: Vec<Pass>, reflection: Option<Reflection>, diagnostics: Vec<Diagnostic>,
        timings: Vec<Timing> }
    Module { name: String, stage: Stage, shader: Option<usize>, entry_point: String, form: Form,
        workgroup_size: Option<[u32; 3]>, subgroup_size: Option<u32>, inputs: Vec<Varying>,
        outputs: Vec<Varying>, names: Vec<String>, slices: Vec<String>, source_map: Option<SourceMap>,
        code: Code }
    Varying { location: u32, description: String }
    Binding { module: usize, group: u32, binding: u32, name: String, kind: BindingKind, writable: bool,
        min_size: u32, origin: Origin, description: String }
    Timing { phase: &'static str, milliseconds: f64 }
    Shader { isa: Isa, stage: Stage, instructions: usize, facts: Vec<Fact>, spirv: Option<SpirvSummary> }
    SpirvSummary { capabilities: Vec<String>, extensions: Vec<String>, classes: BTreeMap<String, usize>,
        opcodes: BTreeMap<String, usize>, scopes: BTreeMap<String, usize>, image_operands: BTreeMap<String,
        usize>, results: usize, typed_results: usize }
    Fact { name: String, value: String, basis: Basis, reason: String }
    Listing { shader: Shader, lines: Vec<Line>, blocks: Vec<Block> }
    Block { start: usize, end: usize, successors: Vec<usize> }
    Line { offset: u32, words: Vec<u32>, text: String }
    Diagnostic { severity: Severity, code: String, message: String, stage: Option<Stage>,
        offset: Option<u32>, instruction: Option<String>, help: Option<String> }
    Error { diagnostics: Vec<Diagnostic> }
    StaticGuest { user_data: &'static [u32], code_address: Option<u64>, constant_buffers: &'static [Option<(u64,
        u32)>], memory: Vec<(u64, &'static [u8])> }
    Opened { entries: Vec<Entry>, damaged: Vec<Omission>, skipped: Vec<Omission> }
    Entry { name: String, path: String, format: String, stages: Vec<Stage>, program: Option<String>,
        variation: Vec<(String, String)>, bytes: Vec<u8>, sidecar: Option<PackedSidecar> }
    PackedSidecar { bytes: Vec<u8>, entry: String }
    Omission { name: String, diagnostic: Diagnostic, part_of: Option<String> }
    Explanation { isa: Isa, opcode: String, summary: String, class: String, details: Vec<Detail> }
    Detail { label: String, text: String }
    Reflection { version: u32, target: Target, modules: Vec<ModuleInterface>,
        pipelines: Vec<PipelineInterface> }
    ModuleInterface { name: String, stage: Stage, entry_point: String, workgroup_size: Option<[u32; 3]>,
        resources: Vec<Resource>, inputs: Vec<StageVariable>, outputs: Vec<StageVariable>,
        features: Vec<String>, limits: BTreeMap<String, u32> }
    Resource { name: String, group: u32, binding: u32, slot: Option<String>, kind: BindingKind,
        readable: bool, writable: bool, min_size: u32, shape: Option<&'static str>,
        sample_type: Option<&'static str>, multisampled: bool, format: Option<String>, comparison: bool,
        filtering: bool, members: Vec<Member>, origin: Origin, description: String }
    Member { name: String, offset: u32, size: u32, type_name: String }
    StageVariable { name: String, location: Option<u32>, builtin: Option<String>, type_name: String,
        interpolation: Option<&'static str>, sampling: Option<&'static str> }
    PipelineInterface { modules: Vec<usize>, bind_group_layouts: Vec<BindGroupLayout> }
    BindGroupLayout { entries: Vec<BindGroupLayoutEntry> }
    BindGroupLayoutEntry { binding: u32, visibility: u32, layout: BindingLayout }
    SourceMap { version: u32, ir: String, instructions: Vec<Mapping> }
    Mapping { offset: u32, fate: Fate, reason: Option<&'static str>, ir_lines: Vec<u32>, lines: Vec<u32>,
        words: Vec<u32> }
}

implement!([Copy + Debug + Eq + Ord + Serialize + DeserializeOwned + Send + Sync] Slot);
implement!([Clone + Debug + Default + Serialize + DeserializeOwned + Send + Sync] Options);
implement!([Copy + Debug] Given);
implement!([Files] NoFiles, BTreeMap<String, Vec<u8>>);
implement!([Default] Format);
implement!([Display] Diagnostic, Explanation, Origin);
implement!([std::error::Error + From<Diagnostic>] Error);
implement!([Clone + Debug + PartialEq + Serialize + Send + Sync] Translation, Module, Binding, Timing,
    Origin, Reflection, ModuleInterface, Resource);
implement!([Clone + Debug + Eq + Serialize + Send + Sync] Code, Varying, Pass, Shader, SpirvSummary, Fact,
    Listing, Block, Line, Error, Entry, PackedSidecar, Omission, Explanation, Detail, Member,
    StageVariable, PipelineInterface, BindGroupLayoutEntry, BindingLayout, SourceMap, Mapping);
implement!([Clone + Debug + Eq + Serialize + DeserializeOwned + Send + Sync] Diagnostic);
implement!([Clone + Debug + Default + Send + Sync] StaticGuest);
implement!([Clone + Debug + Eq + Send + Sync] Contents, Item);
implement!([Clone + Debug + Default + Eq + Serialize + Send + Sync] Opened, BindGroupLayout);

#[test]
fn every_name_keeps_its_meaning() {
    names! {
        Format { Spv: "spv", Spvasm: "spvasm", Wgsl: "wgsl", Glsl: "glsl", Hlsl: "hlsl", Msl: "msl",
            Glasm: "glasm" }
        Target { Vulkan: "vulkan", Webgpu: "webgpu", Opengl: "opengl", Webgl: "webgl" }
        Isa { Rdna2: "rdna2", Maxwell: "maxwell", Spirv: "spirv" }
        Chip { Gfx1010: "gfx1010", Gfx1013: "gfx1013", Gfx1030: "gfx1030" }
        Stage { Compute: "compute", Vertex: "vertex", TessControl: "tess-control", TessEval: "tess-eval",
            Geometry: "geometry", GeometryCopy: "geometry-copy", Mesh: "mesh", Fragment: "fragment" }
        Form { Lane: "lane", Exact: "exact" }
        BindingKind { UniformBuffer: "uniform-buffer", StorageBuffer: "storage-buffer", Texture: "texture",
            StorageTexture: "storage-texture", Sampler: "sampler" }
        Basis { Given: "given", Inferred: "inferred", Assumed: "assumed" }
        Severity { Error: "error", Warning: "warning", Note: "note" }
        Fate { Kept: "kept", Folded: "folded", Removed: "removed" }
    }
}

#[test]
fn every_feature_is_still_there() {
    let released = "capture containers explain glasm interpreter languages maxwell rdna2 readable reflection \
        scene source-maps spirv-input spvasm text triage wgsl";
    let manifest = include_str!("../../Cargo.toml");
    let defaults = manifest.lines().find(|line| line.starts_with("default = ")).unwrap();
    for feature in released.split_whitespace() {
        assert!(defaults.contains(&format!("{feature:?}")), "{feature}");
    }
}
