// Creates and fills a job's buffers, textures and samplers.

import {
  type AddressMode,
  GpuError,
  item,
  type Job,
  type JobBuffer,
  type JobSampler,
  type JobTexture,
} from "./job.ts";
import { uploadDepth } from "./depth.ts";
import { levelsOf } from "./texels.ts";

/** The WebGPU objects for a job's resources, under the job's indices. */
export class Resources {
  readonly buffers: GPUBuffer[] = [];
  readonly textures: GPUTexture[] = [];
  readonly samplers: GPUSampler[] = [];

  create(device: GPUDevice, job: Job): void {
    for (const buffer of job.buffers) this.buffers.push(createBuffer(device, buffer));
    const usages = textureUsages(job);
    for (const [index, texture] of job.textures.entries()) {
      this.textures.push(createTexture(device, texture, usages.get(index) ?? 0));
    }
    for (const sampler of job.samplers) this.samplers.push(createSampler(device, sampler));
  }

  reset(device: GPUDevice, job: Job): void {
    for (const { resource } of job.passes.flatMap(({ bindings }) => bindings)) {
      if (resource.kind === "storage-buffer" && resource.writable) {
        const { data, size } = item(job.buffers, resource.buffer, "buffer");
        const whole = new Uint8Array(size);
        whole.set(data);
        device.queue.writeBuffer(item(this.buffers, resource.buffer, "buffer"), 0, whole);
      } else if (resource.kind === "storage-texture") {
        const texture = item(job.textures, resource.texture, "texture");
        uploadTexels(device, item(this.textures, resource.texture, "texture"), texture);
      }
    }
  }

  destroy(): void {
    for (const resource of [...this.buffers, ...this.textures]) resource.destroy();
  }
}

function createBuffer(device: GPUDevice, { label, size, data }: JobBuffer): GPUBuffer {
  const { UNIFORM, STORAGE, COPY_SRC, COPY_DST } = GPUBufferUsage;
  const usage = UNIFORM | STORAGE | COPY_SRC | COPY_DST;
  const mappedAtCreation = data.length > 0;
  const buffer = device.createBuffer({ label, size, usage, mappedAtCreation });
  if (mappedAtCreation) {
    new Uint8Array(buffer.getMappedRange()).set(data);
    buffer.unmap();
  }
  return buffer;
}

/** What the passes do with each texture, beyond sampling and copying. */
function textureUsages(job: Job): Map<number, GPUTextureUsageFlags> {
  const usages = new Map<number, GPUTextureUsageFlags>();
  const add = (texture: number, usage: GPUTextureUsageFlags): void => {
    usages.set(texture, (usages.get(texture) ?? 0) | usage);
  };
  for (const pass of job.passes) {
    for (const { resource } of pass.bindings) {
      if (resource.kind === "storage-texture")
        add(resource.texture, GPUTextureUsage.STORAGE_BINDING);
    }
    if (pass.kind !== "render") continue;
    for (const target of [...pass.colors, pass.depth]) {
      if (target) add(target.texture, GPUTextureUsage.RENDER_ATTACHMENT);
    }
  }
  return usages;
}

function createTexture(
  device: GPUDevice,
  texture: JobTexture,
  usage: GPUTextureUsageFlags,
): GPUTexture {
  const { TEXTURE_BINDING, COPY_SRC, COPY_DST, RENDER_ATTACHMENT } = GPUTextureUsage;
  const { label, format, dimension, size, levels, samples, data } = texture;
  const isFilledByDrawing = format === "depth32float";
  const attachment = isFilledByDrawing || samples > 1 ? RENDER_ATTACHMENT : 0;
  const created = device.createTexture({
    label,
    format,
    dimension,
    size,
    mipLevelCount: levels,
    sampleCount: samples,
    usage: usage | attachment | TEXTURE_BINDING | COPY_SRC | COPY_DST,
  });
  if (data.length === 0) return created;
  if (isFilledByDrawing) uploadDepth(device, created, texture);
  else uploadTexels(device, created, texture);
  return created;
}

function uploadTexels(device: GPUDevice, target: GPUTexture, texture: JobTexture): void {
  for (const level of levelsOf(texture)) {
    const { offset, bytesPerRow, rowsPerImage, size, mipLevel } = level;
    const end = offset + bytesPerRow * rowsPerImage * size[2];
    const data = texture.data.length > 0 ? texture.data : new Uint8Array(end);
    device.queue.writeTexture({ texture: target, mipLevel }, data, level, size);
  }
}

function addressMode(mode: AddressMode): GPUAddressMode {
  if (mode === "clamp-to-border" || mode === "mirror-clamp-to-edge") {
    throw new GpuError(`WebGPU has no ${mode} addressing`);
  }
  return mode;
}

function createSampler(device: GPUDevice, sampler: JobSampler): GPUSampler {
  if (sampler.lodBias !== 0) throw new GpuError("WebGPU's samplers have no LOD bias");
  return device.createSampler({
    addressModeU: addressMode(sampler.address[0]),
    addressModeV: addressMode(sampler.address[1]),
    addressModeW: addressMode(sampler.address[2]),
    magFilter: sampler.magFilter,
    minFilter: sampler.minFilter,
    mipmapFilter: sampler.mipFilter,
    lodMinClamp: sampler.minLod,
    lodMaxClamp: Math.max(sampler.minLod, sampler.maxLod),
    maxAnisotropy: sampler.maxAnisotropy,
    compare: sampler.compare ?? undefined,
  });
}
