// The package's options and results. Results are plain data, and later releases may add to them.
import type * as results from "./results.ts";
import type { Chip, Form, Format, Isa, Slot, Stage, Target } from "./results.ts";

export type * from "./results.ts";

/** The contents of a file. */
export type Bytes = ArrayBuffer | ArrayBufferView;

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
  /** Values for other facts, each under its `Fact.name` and written as its value is. */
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
  /** Moves resources, each under its `Binding.name`, or for one module under `MODULE.NAME`. */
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
export interface Translation<To extends Format = Format> extends results.Translation {
  /** The host's shaders. */
  modules: Module<To>[];
}

/** A host shader with one entry point. */
export interface Module<To extends Format = Format> extends results.Module {
  /** Words for `spv`, and text for every other format. */
  code: To extends "spv" ? Uint32Array<ArrayBuffer> : string;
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
  sampler?: { type: "filtering" | "non-filtering" | "comparison" };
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
