// Generated from the Rust types by `BLESS=1 cargo test -p shaderlift --lib`.
import type { Origin } from "./origin.ts";
import type { BindGroupLayout } from "./types.ts";

/** The language of the modules. */
export type Format = "spv" | "spvasm" | "wgsl" | "glsl" | "hlsl" | "msl" | "glasm";

/** The API that will run the modules. */
export type Target = "vulkan" | "webgpu" | "opengl" | "webgl";

/** An instruction set. */
export type Isa = "rdna2" | "maxwell" | "spirv";

/** A GPU, by LLVM's name. A few opcodes differ between chips. */
export type Chip = "gfx1010" | "gfx1013" | "gfx1030";

/** A shader's place in the pipeline. */
export type Stage =
  | "compute"
  | "vertex"
  | "tess-control"
  | "tess-eval"
  | "geometry"
  | "geometry-copy"
  | "mesh"
  | "fragment";

/** How a module stands for the guest's waves. */
export type Form = "lane" | "exact";

/** Where a resource is bound. */
export type Slot = {
  /** The descriptor set, bind group or register space. */
  group: number;
  /** The number in that group. */
  binding: number;
};

/** A plan that does on the host what the input does on the guest. */
export type Translation = {
  /** The API that the modules are for. */
  target: Target;
  /** The guest's shaders. */
  shaders: Array<Shader>;
  /** The host's shaders. */
  modules: Array<Module>;
  /** The resources that the modules declare. */
  bindings: Array<Binding>;
  /** The order in which the modules run. */
  passes: Array<Pass>;
  /** The modules' interfaces in full, if `Options.reflection` is set. */
  reflection: Reflection | null;
  /** Warnings and notes. */
  diagnostics: Array<Diagnostic>;
  /** The time that each phase took, if `Options.clock` is set. */
  timings: Array<Timing>;
};

/** One of the input's shaders. A dump has one, and a capture one for each stage. */
export type Shader = {
  /** Its instruction set. */
  isa: Isa;
  /** Its stage. */
  stage: Stage;
  /** The number of its machine instructions. */
  instructions: number;
  /** What translation relies on that is not in the code. */
  facts: Array<Fact>;
  /** For a SPIR-V module. */
  spirv?: SpirvSummary;
};

/** A SPIR-V module in the terms of the Khronos grammar. Each map counts uses by name. */
export type SpirvSummary = {
  /** The capabilities that it declares. */
  capabilities: Array<string>;
  /** The extensions that it declares. */
  extensions: Array<string>;
  /** The classes of its instructions, such as `Arithmetic`. */
  classes: { [key in string]: number };
  /** Its opcodes. An extended instruction is named as in `OpExtInst Sin`. */
  opcodes: { [key in string]: number };
  /** The values of its scope operands. */
  scopes: { [key in string]: number };
  /** Its image operands. */
  imageOperands: { [key in string]: number };
  /** The number of instructions that have a result. */
  results: number;
  /** The number of those whose result has a type. */
  typedResults: number;
};

/** Something that translation relies on, such as the wave size. */
export type Fact = {
  /** Its key in `Options.facts`. */
  name: string;
  /** Its value. */
  value: string;
  /** How the value was found. */
  basis: Basis;
  /** The evidence, in words. */
  reason: string;
};

/** How a fact's value was found. */
export type Basis = "given" | "inferred" | "assumed";

/** A host shader with one entry point. */
export type Module = {
  /** A name that is unique in the plan and fit for a file, such as `fragment`. */
  name: string;
  /** Its stage on the host: compute, vertex or fragment. */
  stage: Stage;
  /** The index of the guest shader that it comes from. A generated module has none. */
  shader: number | null;
  /** The name of its entry point. */
  entryPoint: string;
  /** How it stands for the guest's waves. */
  form: Form;
  /** The size of a compute module's workgroups. */
  workgroupSize: [number, number, number] | null;
  /** The size of the full subgroups that it needs, with native subgroup operations. */
  subgroupSize: number | null;
  /** The locations that it reads. */
  inputs: Array<Varying>;
  /** The locations that it writes. */
  outputs: Array<Varying>;
  /** In readable source, the names that `Options.names` can replace, as
   * they are without it. */
  names: Array<string>;
  /** In readable source, what it writes: the choices for `Options.slice`. */
  slices: Array<string>;
  /** What each machine instruction became, if `Options.sourceMap` is
   * set and the module comes from machine code. */
  sourceMap: SourceMap | null;
  /** Its code. */
  code: Uint32Array | string;
};

/** A value that passes between stages, or from a fragment shader to a target. */
export type Varying = {
  /** Its location in the module. */
  location: number;
  /** Its type and interpolation, in words. */
  description: string;
};

/** A resource that a module declares. */
export type Binding = {
  /** The index of the module. */
  module: number;
  /** Its descriptor set or bind group. */
  group: number;
  /** Its number in the group. */
  binding: number;
  /** Its name in the module. */
  name: string;
  /** The type of resource. */
  kind: BindingKind;
  /** Whether the module writes to it. */
  writable: boolean;
  /** The bytes that a uniform buffer must have at least; pad with zeros. It is 0 for other kinds. */
  minSize: number;
  /** Where the guest keeps it. */
  origin: Origin;
  /** The same, in words. */
  description: string;
};

/** The type of resource that a binding takes. */
export type BindingKind =
  "uniform-buffer" | "storage-buffer" | "texture" | "storage-texture" | "sampler";

/** A step of the plan. Modules are given by index. */
export type Pass =
  | {
      kind: "compute";
      /** The compute module. */
      module: number;
    }
  | {
      kind: "render";
      /** The vertex module. */
      vertex: number | null;
      /** The fragment module. */
      fragment: number | null;
    };

/** Something that could not be translated, or was assumed or approximated. */
export type Diagnostic = {
  /** How much it matters. */
  severity: Severity;
  /** A stable name for its kind, such as `unsupported-instruction`. */
  code: string;
  /** What happened. */
  message: string;
  /** The guest shader that it is about. */
  stage: Stage | null;
  /** The byte offset of the instruction in that shader. */
  offset: number | null;
  /** The disassembly of that instruction. */
  instruction: string | null;
  /** What the user can do about it. */
  help: string | null;
};

/** How much a diagnostic matters. */
export type Severity = "error" | "warning" | "note";

/** The time spent in one phase, over all modules. */
export type Timing = {
  /** The phase. The set of phases may change in any release. */
  phase: string;
  /** The time, by the caller's clock. */
  milliseconds: number;
};

/** The disassembly of one shader. */
export type Listing = {
  /** The shader. */
  shader: Shader;
  /** Its instructions, in the order of their offsets. */
  lines: Array<Line>;
  /** Its control-flow graph. Every line is in one block, and blocks are in the order of their lines. */
  blocks: Array<Block>;
};

/** Lines that always run one after the other. */
export type Block = {
  /** The index of its first line. */
  start: number;
  /** The index after its last line. */
  end: number;
  /** The indices of the blocks that can follow it: where a branch is taken first. A call leads to
   * its function, and a return to every place that it can return to. */
  successors: Array<number>;
};

/** One machine instruction. */
export type Line = {
  /** Its byte offset from the shader's start. */
  offset: number;
  /** Its encoding. */
  words: Array<number>;
  /** Its assembly text. */
  text: string;
};

/** The way from a guest shader's instructions to one module's code, and back. */
export type SourceMap = {
  /** `SourceMap.VERSION`. */
  version: number;
  /** The IR that the code was written from, as text. Its syntax may change in any release. */
  ir: string;
  /** One for each line of the shader's listing, in the same order. */
  instructions: Array<Mapping>;
};

/** What is left of a machine instruction. */
export type Fate = "kept" | "folded" | "removed";

/** What one machine instruction became. Lines count from 1, and every list is in order. */
export type Mapping = {
  /** Its byte offset in the guest shader. */
  offset: number;
  /** Whether it is still in the code. */
  fate: Fate;
  /** Why it was removed, in words. */
  reason: string | null;
  /** Its lines of `SourceMap.ir`. */
  irLines: Array<number>;
  /** Its lines of the module's code, if that is text. */
  lines: Array<number>;
  /** The index of the first word of each of its instructions, if the code is SPIR-V or `spvasm`. */
  words: Array<number>;
};

/** The interface of every module of a plan. Within a version, fields are only ever added. */
export type Reflection = {
  /** `Reflection.VERSION`. */
  version: number;
  /** The API that the modules are for. */
  target: Target;
  /** In the order of `Translation.modules`. */
  modules: Array<ModuleInterface>;
  /** In the order of `Translation.passes`. */
  pipelines: Array<PipelineInterface>;
};

/** What one module reads, writes and needs. */
export type ModuleInterface = {
  /** The module's name in the plan. */
  name: string;
  /** Its stage on the host. */
  stage: Stage;
  /** The name of its entry point. */
  entryPoint: string;
  /** The size of a compute module's workgroups. */
  workgroupSize: [number, number, number] | null;
  /** The resources that it declares. */
  resources: Array<Resource>;
  /** The locations and built-ins that it reads. */
  inputs: Array<StageVariable>;
  /** The locations and built-ins that it writes. */
  outputs: Array<StageVariable>;
  /** The optional features that it needs, by the names of Vulkan or of WebGPU. */
  features: Array<string>;
  /** The limits that it needs above WebGPU's defaults, ready for `requiredLimits`. */
  limits: { [key in string]: number };
};

/** A bound resource. */
export type Resource = {
  /** Its key in `Options.bindings`. */
  name: string;
  /** Its descriptor set or bind group. */
  group: number;
  /** Its number in the group. */
  binding: number;
  /** Where naga's GLSL, HLSL or MSL has it, in that language's words, such as `register(t2, space1)`. */
  slot: string | null;
  /** The type of resource. */
  kind: BindingKind;
  /** Whether the module may read it. */
  readable: boolean;
  /** Whether the module may write it. */
  writable: boolean;
  /** The bytes that a buffer must have at least. */
  minSize: number;
  /** A texture's shape, by WebGPU's name, such as `2d-array`. */
  shape: string | null;
  /** What sampling a texture gives: `float`, `uint`, `sint` or `depth`. */
  sampleType: string | null;
  /** Whether a texture has several samples for each texel. */
  multisampled: boolean;
  /** A storage texture's format, by WebGPU's name. */
  format: string | null;
  /** Whether a sampler compares. */
  comparison: boolean;
  /** Whether a sampler may filter. On WebGPU one that reads integers may not. */
  filtering: boolean;
  /** The parts of a constant buffer that the module reads, in order. */
  members: Array<Member>;
  /** Where the guest keeps it. */
  origin: Origin;
  /** The same, in words. */
  description: string;
};

/** A part of a constant buffer. */
export type Member = {
  /** The name that the input gives it, or else one made from its offset. */
  name: string;
  /** Its byte offset. */
  offset: number;
  /** Its bytes. */
  size: number;
  /** Its type as WGSL writes it, such as `vec4<f32>`. */
  type: string;
};

/** An input or an output: a location, or else a built-in. */
export type StageVariable = {
  /** Its name in the SPIR-V. */
  name: string;
  /** Its location. */
  location: number | null;
  /** SPIR-V's name for the built-in, such as `FragCoord`. */
  builtin: string | null;
  /** Its type as WGSL writes it. */
  type: string;
  /** Between the vertex and the fragment stage: `perspective`, `linear` or `flat`. */
  interpolation: string | null;
  /** Likewise: `center`, `centroid` or `sample`. */
  sampling: string | null;
};

/** What one pass binds. */
export type PipelineInterface = {
  /** Its modules, by index. */
  modules: Array<number>;
  /** A descriptor for `createBindGroupLayout` for each group from 0 on, if the target is WebGPU. */
  bindGroupLayouts: Array<BindGroupLayout>;
};

/** What an opcode does. Its words may change in any release. */
export type Explanation = {
  /** The instruction set that has it. */
  isa: Isa;
  /** Its name, without modifiers. */
  opcode: string;
  /** What it does, in a line. */
  summary: string;
  /** Its family, such as `Vector ALU` or SPIR-V's `Image`. */
  class: string;
  /** More, in the order in which to show it: the result, operands, capabilities and so on. */
  details: Array<Detail>;
};

/** One thing about an opcode. */
export type Detail = {
  /** What it is about, such as `Operands` or a modifier. */
  label: string;
  /** What there is to say. */
  text: string;
};

/** What a file holds. */
export type Opened = {
  /** Its shaders, in its own order. */
  entries: Array<Entry>;
  /** The parts that should have given shaders, and could not be read. */
  damaged: Array<Omission>;
  /** The files that were passed over: those that are no shader, and those that are read with another. */
  skipped: Array<Omission>;
};

/** A shader from a container, or the shaders of one pipeline or capture. */
export type Entry = {
  /** The way to it through archives and containers, with `/` between the steps. It is one line of any
   * text, and is empty if the file is itself the shader. */
  name: string;
  /** The name as a relative path that stays inside a folder and is valid on every system. Two entries
   * may have the same. */
  path: string;
  /** What it came from, such as `BFSHA`, `capture` or `dump`. */
  format: string;
  /** Its stages, if the file states them. */
  stages: Array<Stage>;
  /** A name that it shares with the other stages of its program, where each has an entry. */
  program: string | null;
  /** The options that choose this variation of the program, each with its value. */
  variation: Array<[string, string]>;
  /** An input for `translate` that needs no name and no other file. It holds the code
   * and all that the container states of it, but not the entry's name, so equal shaders have equal bytes. */
  bytes: Uint8Array;
  /** The sidecar that lay beside its file in an archive. */
  sidecar: PackedSidecar | null;
};

/** A sidecar from an archive. */
export type PackedSidecar = {
  /** The sidecar's file. */
  bytes: Uint8Array;
  /** The name by which the sidecar knows the entry. */
  entry: string;
};

/** A file, or a part of one, that gave no entry. */
export type Omission = {
  /** Its name, as an entry's would be. */
  name: string;
  /** Why. */
  diagnostic: Diagnostic;
  /** The file beside it that it is read with. Opening that one gives its shaders. */
  partOf: string | null;
};
