// The package's options and results. Results are plain data, and later releases may add to them.
import type { Origin } from "./origin.ts";

/** The contents of a file. */
export type Bytes = ArrayBuffer | ArrayBufferView;

/**
 * `spv` is SPIR-V words, and `spvasm` is SPIR-V as text. `wgsl` implies the `webgpu` target, and
 * `glasm`, which is NV_gpu_program5 assembly, the `opengl` target.
 */
export type Format = "spv" | "spvasm" | "wgsl" | "glasm";
export type Target = "vulkan" | "webgpu" | "opengl" | "webgl";
export type Isa = "rdna2" | "maxwell";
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
  /** Forces a form. Unless set, a shader takes lane form wherever that is shown to be exact. */
  form?: Form;
  /** Uses Vulkan's subgroups for exact form. They must be as large as the guest's waves. */
  nativeSubgroups?: boolean;
  /**
   * The most turns that an invocation takes, in all its loops together. Past that its results are
   * wrong, but made-up inputs cannot hang the GPU.
   */
  loopLimit?: number;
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
}

/** One machine instruction. */
export interface Line {
  /** Its byte offset from the shader's start. */
  offset: number;
  /** Its encoding. */
  words: number[];
  text: string;
}
