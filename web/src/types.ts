// The package's options and results. Results are plain data, and later releases may add to them.
import type { Origin } from "./origin.ts";

/** The contents of a file. */
export type Bytes = ArrayBuffer | ArrayBufferView;

/**
 * `spv` is SPIR-V words, and `spvasm` is SPIR-V as text. `wgsl` implies the `webgpu` target, and
 * `glasm`, which is NV_gpu_program5 assembly, the `opengl` target.
 */
export type Format = "spv" | "spvasm" | "wgsl" | "glsl" | "hlsl" | "msl" | "glasm";
export type Target = "vulkan" | "webgpu" | "opengl" | "webgl";
export type Isa = "rdna2" | "maxwell" | "spirv";
/** A GPU, by LLVM's name. The PS5 is `gfx1013`. */
export type Chip = "gfx1010" | "gfx1013" | "gfx1030";
export type Stage =
  | "compute"
  | "vertex"
  | "tess-control"
  | "tess-eval"
  | "geometry"
  | "geometry-copy"
  | "mesh"
  | "fragment";
/** In `lane` form each invocation runs alone. In `exact` form a wave's run in lockstep. */
export type Form = "lane" | "exact";

/** A file that is translated together with the input. */
export interface LinkedInput {
  bytes: Bytes;
  fileName?: string;
  /** The files beside it that it needs. */
  files?: Readonly<Record<string, Bytes>>;
}

/** Choices for a call. A fact that is left out is taken from the input, or else detected. */
export interface Options<To extends Format = Format> {
  /** The language of the modules: `spv` unless set. */
  to?: To;
  /** The API that will run them: `webgpu` for WGSL, and otherwise `vulkan` unless set. */
  target?: Target;
  /** Prints WGSL or GLSL that is meant for people. */
  readable?: boolean;
  /** Your names for things in readable source, each under its entry in {@link Module.names}. */
  names?: Readonly<Record<string, string>>;
  /** Keeps in readable source only what feeds one of {@link Module.slices}. */
  slice?: string;
  /** The input's name, in which emulators record the stage. */
  fileName?: string;
  /** When the input is a `capture.json`, the files that it names. */
  files?: Readonly<Record<string, Bytes>>;
  /**
   * Shaders to translate together with the input, in any order: the vertex or the pixel shader at its
   * other end, its fetch shader, or its other half. Options hold for them all, but `stage` for the
   * input only. A fact with a name such as `fragment.wave` holds for the shader of that stage.
   */
  link?: readonly LinkedInput[];
  isa?: Isa;
  chip?: Chip;
  /** The stage of a bare dump. */
  stage?: Stage;
  /** The lanes in a wave. */
  wave?: 32 | 64;
  /** The threads in a compute shader's workgroup. */
  workgroupSize?: readonly [number, number, number];
  /** Values for other facts, each under its {@link Fact.name} and written as its value is. */
  facts?: Readonly<Record<string, string>>;
  /** Which shader of a container that has several: the name or the index of one of its entries. */
  entry?: string;
  /** Forces a form. Unless set, a shader takes lane form wherever that is shown to be exact. */
  form?: Form;
  /** Uses Vulkan's subgroups for exact form. They must be as large as the guest's waves. */
  nativeSubgroups?: boolean;
  /**
   * The most turns that an invocation takes, in all its loops together. Past that its results are
   * wrong, but made-up inputs cannot hang the GPU.
   */
  loopLimit?: number;
  /** Moves resources, each under its {@link Binding.name}, or for one module under `MODULE.NAME`. */
  bindings?: Readonly<Record<string, Slot>>;
  /** Fills {@link Translation.reflection}. */
  reflection?: boolean;
  /** Fills {@link Module.sourceMap}. */
  sourceMap?: boolean;
  /** Puts each machine instruction in a comment above the first line that it became. */
  comments?: boolean;
  /** Puts the guest's disassembly and its lines in the SPIR-V, for debuggers such as RenderDoc. */
  debugLines?: boolean;
  /** Fills {@link Translation.timings}. */
  timings?: boolean;
}

/** A plan that does on the host what the input does on the guest. */
export interface Translation<To extends Format = Format> {
  target: Target;
  /** The guest's shaders. */
  shaders: Shader[];
  /** The host's shaders. */
  modules: Module<To>[];
  /** The resources that the modules declare. */
  bindings: Binding[];
  /** The order in which the modules run. */
  passes: Pass[];
  /** The modules' interfaces in full, if {@link Options.reflection} is set. */
  reflection: Reflection | null;
  /** Warnings and notes. */
  diagnostics: Diagnostic[];
  /** The time that each phase took, if {@link Options.timings} is set. */
  timings: Timing[];
}

/** One of the input's shaders. A dump has one, and a capture one for each stage. */
export interface Shader {
  isa: Isa;
  stage: Stage;
  /** The number of its machine instructions. */
  instructions: number;
  facts: Fact[];
  /** For a SPIR-V module. */
  spirv?: SpirvSummary;
}

/** A SPIR-V module in the terms of the Khronos grammar. Each record counts uses by name. */
export interface SpirvSummary {
  capabilities: string[];
  extensions: string[];
  classes: Record<string, number>;
  /** An extended instruction is named as in `OpExtInst Sin`. */
  opcodes: Record<string, number>;
  scopes: Record<string, number>;
  imageOperands: Record<string, number>;
  /** The number of instructions that have a result, and of those whose result has a type. */
  results: number;
  typedResults: number;
}

/** Something that translation relies on and the code does not state, such as the wave size. */
export interface Fact {
  /** Its key in {@link Options.facts}. */
  name: string;
  value: string;
  /** The input or the options gave it, the code shows it, or nothing does and it may be wrong. */
  basis: "given" | "inferred" | "assumed";
  /** The evidence, in words. */
  reason: string;
}

/** A host shader with one entry point. */
export interface Module<To extends Format = Format> {
  /** A name that is unique in the plan and fit for a file, such as `fragment`. */
  name: string;
  /** Its stage on the host: compute, vertex or fragment. */
  stage: Stage;
  /** The index of the guest shader that it comes from. A generated module has none. */
  shader: number | null;
  entryPoint: string;
  form: Form;
  workgroupSize: [number, number, number] | null;
  /** The size of the full subgroups that it needs, with {@link Options.nativeSubgroups}. */
  subgroupSize: number | null;
  inputs: Varying[];
  outputs: Varying[];
  /** In readable source, the names that {@link Options.names} can replace, as they are without it. */
  names: string[];
  /** In readable source, what it writes: the choices for {@link Options.slice}. */
  slices: string[];
  /** What each machine instruction became, if {@link Options.sourceMap} is set. */
  sourceMap: SourceMap | null;
  code: To extends "spv" ? Uint32Array<ArrayBuffer> : string;
}

/** A value that passes between stages, or from a fragment shader to a target. */
export interface Varying {
  location: number;
  /** Its type and interpolation, in words. */
  description: string;
}

/** A resource that a module declares. */
export interface Binding {
  /** The index of the module. */
  module: number;
  /** Its descriptor set or bind group. */
  group: number;
  binding: number;
  /** Its name in the module. */
  name: string;
  kind: "uniform-buffer" | "storage-buffer" | "texture" | "storage-texture" | "sampler";
  writable: boolean;
  /** The bytes that a uniform buffer must have at least; pad with zeros. It is 0 for other kinds. */
  minSize: number;
  /** Where the guest keeps it. */
  origin: Origin;
  /** The same, in words. */
  description: string;
}

/** A step of the plan, with modules given by index. A lone shader's draw lacks the other stage. */
export type Pass =
  | { kind: "compute"; module: number }
  | { kind: "render"; vertex: number | null; fragment: number | null };

/** Something that could not be translated, or was assumed or approximated. */
export interface Diagnostic {
  severity: "error" | "warning" | "note";
  /** A stable name for its kind, such as `unsupported-instruction`. */
  code: string;
  message: string;
  /** The guest shader that it is about. */
  stage: Stage | null;
  /** The byte offset of the instruction in that shader. */
  offset: number | null;
  /** The disassembly of that instruction. */
  instruction: string | null;
  /** What the user can do about it. */
  help: string | null;
}

/** The time spent in one phase. The set of phases may change in any release. */
export interface Timing {
  phase: string;
  milliseconds: number;
}

/** The disassembly of one shader. */
export interface Listing {
  shader: Shader;
  lines: Line[];
  /** Its control-flow graph. Every line is in one block, and blocks are in the order of lines. */
  blocks: Block[];
}

/** Lines that always run one after the other. */
export interface Block {
  /** The index of its first line, and the index after its last. */
  start: number;
  end: number;
  /** The indices of the blocks that can follow it: where a branch is taken first. */
  successors: number[];
}

/** One machine instruction. */
export interface Line {
  /** Its byte offset from the shader's start. */
  offset: number;
  /** Its encoding. */
  words: number[];
  text: string;
}

/** Where a resource is bound. */
export interface Slot {
  group: number;
  binding: number;
}

/** The way from a guest shader's instructions to one module's code. */
export interface SourceMap {
  /** The IR that the code was written from, as text. Its syntax may change in any release. */
  ir: string;
  /** One for each line of the shader's listing, in the same order. */
  instructions: Mapping[];
}

/** It has code of its own, it is part of other instructions' code, or nothing depends on it. */
export type Fate = "kept" | "folded" | "removed";

/** What one machine instruction became. Lines count from 1, and every list is in order. */
export interface Mapping {
  /** Its byte offset in the guest shader. */
  offset: number;
  fate: Fate;
  /** Why it was removed, in words. */
  reason: string | null;
  /** Its lines of {@link SourceMap.ir}. */
  irLines: number[];
  /** Its lines of the module's code, if that is text. */
  lines: number[];
  /** The index of the first word of each of its instructions, for `spv` and `spvasm`. */
  words: number[];
}

/** The interface of every module of a plan. Within a version, fields are only ever added. */
export interface Reflection {
  version: number;
  target: Target;
  /** In the order of {@link Translation.modules}. */
  modules: ModuleInterface[];
  /** In the order of {@link Translation.passes}. */
  pipelines: PipelineInterface[];
}

/** What one module reads, writes and needs. */
export interface ModuleInterface {
  name: string;
  stage: Stage;
  entryPoint: string;
  workgroupSize: [number, number, number] | null;
  resources: Resource[];
  inputs: StageVariable[];
  outputs: StageVariable[];
  /** The optional features that it needs, by the names of Vulkan or of WebGPU. */
  features: string[];
  /** The limits that it needs above WebGPU's defaults, ready for `requiredLimits`. */
  limits: Record<string, number>;
}

/** A bound resource. */
export interface Resource {
  /** Its key in {@link Options.bindings}. */
  name: string;
  group: number;
  binding: number;
  /** Where naga's GLSL, HLSL or MSL has it, such as `register(t2, space1)`. */
  slot: string | null;
  kind: Binding["kind"];
  readable: boolean;
  writable: boolean;
  /** The bytes that a buffer must have at least. */
  minSize: number;
  /** A texture's shape, by WebGPU's name, such as `2d-array`. */
  shape: string | null;
  /** What sampling a texture gives: `float`, `uint`, `sint` or `depth`. */
  sampleType: string | null;
  multisampled: boolean;
  /** A storage texture's format, by WebGPU's name. */
  format: string | null;
  /** Whether a sampler compares. */
  comparison: boolean;
  /** The parts of a constant buffer that the module reads, in order. */
  members: Member[];
  origin: Origin;
  description: string;
}

/** A part of a constant buffer. Its offset and size are in bytes. */
export interface Member {
  name: string;
  offset: number;
  size: number;
  /** As WGSL writes it, such as `vec4<f32>`. */
  type: string;
}

/** An input or an output: a location, or else a built-in. */
export interface StageVariable {
  name: string;
  location: number | null;
  /** SPIR-V's name for the built-in, such as `FragCoord`. */
  builtin: string | null;
  /** As WGSL writes it. */
  type: string;
  /** Between the vertex and the fragment stage: `perspective`, `linear` or `flat`. */
  interpolation: string | null;
  /** Likewise: `center`, `centroid` or `sample`. */
  sampling: string | null;
}

/** What one pass binds. */
export interface PipelineInterface {
  /** Its modules, by index. */
  modules: number[];
  /** A descriptor for `createBindGroupLayout` for each group from 0 on, if the target is WebGPU. */
  bindGroupLayouts: BindGroupLayout[];
}

/** A `GPUBindGroupLayoutDescriptor`. */
export interface BindGroupLayout {
  entries: BindGroupLayoutEntry[];
}

/** A `GPUBindGroupLayoutEntry`. It has one of the last four members. */
export interface BindGroupLayoutEntry {
  binding: number;
  visibility: number;
  buffer?: { type: "uniform" | "storage" | "read-only-storage"; minBindingSize: number };
  sampler?: { type: "filtering" | "comparison" };
  texture?: {
    sampleType: "float" | "unfilterable-float" | "depth" | "sint" | "uint";
    viewDimension: "1d" | "2d" | "2d-array" | "cube" | "cube-array" | "3d";
    multisampled: boolean;
  };
  storageTexture?: {
    access: "write-only" | "read-only" | "read-write";
    // Any narrower type would need WebGPU's own declarations.
    // oxlint-disable-next-line typescript/no-explicit-any
    format: any;
    viewDimension: "1d" | "2d" | "2d-array" | "3d";
  };
}

/** What an opcode does. */
export interface Explanation {
  isa: Isa;
  /** Its name, without modifiers. */
  opcode: string;
  /** What it does, in a line. */
  summary: string;
  /** Its family, such as `Vector ALU` or SPIR-V's `Image`. */
  class: string;
  /** More, in the order in which to show it: the result, operands, capabilities and so on. */
  details: Detail[];
}

export interface Detail {
  label: string;
  text: string;
}

/** What a file holds. */
export interface Opened {
  /** Its shaders, in its own order. */
  entries: Entry[];
  /** The parts that should have given shaders, and could not be read. */
  damaged: Omission[];
  /** The files that were passed over: those that are no shader, and those read with another. */
  skipped: Omission[];
}

/** A shader from a container, or the shaders of one pipeline or capture. */
export interface Entry {
  /** The way to it through archives and containers. Empty if the file is itself the shader. */
  name: string;
  /** The name as a relative path that stays inside a folder. Two entries may have the same. */
  path: string;
  /** What it came from, such as `BFSHA`, `capture` or `dump`. */
  format: string;
  /** Its stages, if the file states them. */
  stages: Stage[];
  /** A name that it shares with the other stages of its program, where each has an entry. */
  program: string | null;
  /** The options that choose this variation of the program, each with its value. */
  variation: [string, string][];
  /** An input for `translate` that needs no name and no other file. Equal shaders have equal bytes. */
  bytes: Uint8Array;
  /** The sidecar that lay beside its file in an archive. */
  sidecar: PackedSidecar | null;
}

/** A sidecar from an archive. */
export interface PackedSidecar {
  /** The sidecar's file. */
  bytes: Uint8Array;
  /** The name by which the sidecar knows the entry. */
  entry: string;
}

/** A file, or a part of one, that gave no entry. */
export interface Omission {
  /** Its name, as an entry's would be. */
  name: string;
  /** Why. */
  diagnostic: Diagnostic;
  /** The file beside it that it is read with. Opening that one gives its shaders. */
  partOf: string | null;
}
