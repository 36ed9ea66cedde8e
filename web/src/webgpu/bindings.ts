// Turns a pass's bindings into a pipeline layout and bind groups.

import { item, type Job, type JobBinding, type Resource } from "./job.ts";
import type { Resources } from "./resources.ts";

export interface BoundResources {
  layout: GPUPipelineLayout;
  groups: GPUBindGroup[];
}

export function bind(
  device: GPUDevice,
  job: Job,
  resources: Resources,
  bindings: JobBinding[],
): BoundResources {
  const count = bindings.reduce((groups, { group }) => Math.max(groups, group + 1), 0);
  const bindGroupLayouts: GPUBindGroupLayout[] = [];
  const groups: GPUBindGroup[] = [];
  for (let index = 0; index < count; index++) {
    const members = bindings.filter(({ group }) => group === index);
    const layout = device.createBindGroupLayout({
      entries: members.map(({ binding, visibility, resource }) => ({
        binding,
        visibility: stagesOf(visibility),
        ...layoutOf(device, job, resource),
      })),
    });
    const entries = members.map(({ binding, resource }) => ({
      binding,
      resource: objectOf(resources, resource),
    }));
    bindGroupLayouts.push(layout);
    groups.push(device.createBindGroup({ layout, entries }));
  }
  return { layout: device.createPipelineLayout({ bindGroupLayouts }), groups };
}

function stagesOf(visibility: JobBinding["visibility"]): GPUShaderStageFlags {
  const { COMPUTE, VERTEX, FRAGMENT } = GPUShaderStage;
  return {
    compute: COMPUTE,
    vertex: VERTEX,
    fragment: FRAGMENT,
    "vertex-and-fragment": VERTEX | FRAGMENT,
  }[visibility];
}

function layoutOf(
  device: GPUDevice,
  job: Job,
  resource: Resource,
): Partial<GPUBindGroupLayoutEntry> {
  switch (resource.kind) {
    case "uniform-buffer":
      return { buffer: { type: "uniform" } };
    case "storage-buffer":
      return { buffer: { type: resource.writable ? "storage" : "read-only-storage" } };
    case "texture": {
      const { format, samples } = item(job.textures, resource.texture, "texture");
      // Such a texture can still be read with a nearest sampler. With a linear one, WebGPU objects.
      const cannotFilter =
        samples > 1 ||
        /^(depth|[rgba]+16[su]norm)/.test(format) ||
        (format.endsWith("32float") && !device.features.has("float32-filterable"));
      const sampleType =
        resource.sampleType === "float" && cannotFilter
          ? "unfilterable-float"
          : resource.sampleType;
      return {
        texture: { sampleType, viewDimension: resource.view.dimension, multisampled: samples > 1 },
      };
    }
    case "storage-texture": {
      const { format } = item(job.textures, resource.texture, "texture");
      return {
        storageTexture: { format, access: resource.access, viewDimension: resource.view.dimension },
      };
    }
    case "sampler": {
      const { compare, magFilter, minFilter, mipFilter } = item(
        job.samplers,
        resource.sampler,
        "sampler",
      );
      if (compare) return { sampler: { type: "comparison" } };
      const filters = [magFilter, minFilter, mipFilter].includes("linear");
      return { sampler: { type: filters ? "filtering" : "non-filtering" } };
    }
  }
}

function objectOf(resources: Resources, resource: Resource): GPUBindingResource {
  switch (resource.kind) {
    case "uniform-buffer":
    case "storage-buffer":
      return { buffer: item(resources.buffers, resource.buffer, "buffer") };
    case "texture":
    case "storage-texture":
      return item(resources.textures, resource.texture, "texture").createView({
        dimension: resource.view.dimension,
        baseMipLevel: resource.view.baseLevel,
        mipLevelCount: resource.view.levels,
        baseArrayLayer: resource.view.baseLayer,
        arrayLayerCount: resource.view.layers,
      });
    case "sampler":
      return item(resources.samplers, resource.sampler, "sampler");
  }
}
