// GPU work as plain data: the serialised form of the `shaderlift-job` crate, which documents it.

/** Items refer to one another by index. Passes run in order, and see what earlier ones wrote. */
export interface Job {
  version: number;
  modules: JobModule[];
  buffers: JobBuffer[];
  textures: JobTexture[];
  samplers: JobSampler[];
  passes: JobPass[];
  readbacks: Readback[];
}

export const JOB_VERSION = 1;

export interface JobModule {
  label: string;
  /** WGSL. A job for Vulkan has SPIR-V words here, which this runner refuses. */
  code: string | ArrayLike<number>;
  entryPoint: string;
}

export interface JobBuffer {
  label: string;
  size: number;
  /** The first bytes. The rest are zeros. */
  data: Uint8Array;
}

export interface JobTexture {
  label: string;
  format: GPUTextureFormat;
  dimension: GPUTextureDimension;
  size: [number, number, number];
  levels: number;
  samples: number;
  /** Tightly packed texels, level by level, each level layer by layer. Empty for zeros. */
  data: Uint8Array;
}

export type AddressMode = GPUAddressMode | "clamp-to-border" | "mirror-clamp-to-edge";

export interface JobSampler {
  address: [AddressMode, AddressMode, AddressMode];
  magFilter: GPUFilterMode;
  minFilter: GPUFilterMode;
  mipFilter: GPUMipmapFilterMode;
  minLod: number;
  maxLod: number;
  lodBias: number;
  maxAnisotropy: number;
  compare?: GPUCompareFunction | null;
}

export type JobPass = ComputePass | RenderPass;

export interface ComputePass {
  kind: "compute";
  module: number;
  bindings: JobBinding[];
  workgroups: [number, number, number];
}

export interface RenderPass {
  kind: "render";
  vertex: number;
  fragment?: number | null;
  bindings: JobBinding[];
  topology: GPUPrimitiveTopology;
  cull: GPUCullMode;
  frontFace: GPUFrontFace;
  viewport: Record<"x" | "y" | "width" | "height" | "minDepth" | "maxDepth", number>;
  colors: ColorTarget[];
  depth?: DepthTarget | null;
  vertices: number;
  instances: number;
}

export interface ColorTarget {
  texture: number;
  clear?: [number, number, number, number] | null;
  writeMask: number;
}

export interface DepthTarget {
  texture: number;
  clear?: number | null;
  compare: GPUCompareFunction;
  write: boolean;
}

export interface JobBinding {
  group: number;
  binding: number;
  visibility: "compute" | "vertex" | "fragment" | "vertex-and-fragment";
  resource: Resource;
}

export type Resource =
  | { kind: "uniform-buffer"; buffer: number }
  | { kind: "storage-buffer"; buffer: number; writable: boolean }
  | { kind: "texture"; texture: number; view: TextureView; sampleType: GPUTextureSampleType }
  | { kind: "storage-texture"; texture: number; view: TextureView; access: GPUStorageTextureAccess }
  | { kind: "sampler"; sampler: number };

export interface TextureView {
  dimension: GPUTextureViewDimension;
  baseLevel: number;
  levels: number;
  baseLayer: number;
  layers: number;
}

export type Readback = { kind: "buffer"; buffer: number } | { kind: "texture"; texture: number };

/** Bytes of a capture's file that a buffer starts with. Writing there changes what shaders read. */
export interface Placement {
  file: string;
  fileOffset: number;
  buffer: number;
  bufferOffset: number;
  size: number;
}

/** Why a job did not run. */
export class GpuError extends Error {
  override readonly name = "GpuError";
}

/** Looks up an index that a job holds. */
export function item<T>(list: readonly T[], index: number, what: string): T {
  const found = list[index];
  if (found === undefined) throw new GpuError(`the job has no ${what} ${index}`);
  return found;
}
