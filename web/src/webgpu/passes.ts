// Compiles a job's modules and pipelines, and records its dispatches and draws.

import { bind, type BoundResources } from "./bindings.ts";
import { checked } from "./device.ts";
import {
  type ComputePass,
  GpuError,
  item,
  type Job,
  type JobModule,
  type RenderPass,
} from "./job.ts";
import type { Resources } from "./resources.ts";

/** Records one pass. */
export type Recorder = (encoder: GPUCommandEncoder) => void;

interface Context {
  device: GPUDevice;
  resources: Resources;
  stages: GPUProgrammableStage[];
}

export async function compilePasses(
  device: GPUDevice,
  job: Job,
  resources: Resources,
): Promise<Recorder[]> {
  const stages = await Promise.all(job.modules.map((module) => compileModule(device, module)));
  const context = { device, resources, stages };
  return Promise.all(
    job.passes.map(async (pass) => {
      const bound = await checked(device, () => bind(device, job, resources, pass.bindings));
      return pass.kind === "compute"
        ? compileDispatch(context, pass, bound)
        : compileDraw(context, pass, bound);
    }),
  );
}

async function compileModule(
  device: GPUDevice,
  { label, code, entryPoint }: JobModule,
): Promise<GPUProgrammableStage> {
  if (typeof code !== "string") throw new GpuError(`module "${label}" is not WGSL`);
  return {
    module: await checked(device, () => device.createShaderModule({ label, code })),
    entryPoint,
  };
}

function pipelineFailed(cause: Error): never {
  throw new GpuError(cause.message, { cause });
}

async function compileDispatch(
  { device, stages }: Context,
  pass: ComputePass,
  { layout, groups }: BoundResources,
): Promise<Recorder> {
  const compute = item(stages, pass.module, "module");
  const pipeline = await device
    .createComputePipelineAsync({ layout, compute })
    .catch(pipelineFailed);
  return (encoder) => {
    const commands = encoder.beginComputePass();
    commands.setPipeline(pipeline);
    groups.forEach((group, index) => commands.setBindGroup(index, group));
    commands.dispatchWorkgroups(...pass.workgroups);
    commands.end();
  };
}

async function compileDraw(
  context: Context,
  pass: RenderPass,
  { layout, groups }: BoundResources,
): Promise<Recorder> {
  const pipeline = await context.device
    .createRenderPipelineAsync({ layout, ...pipelineState(context, pass) })
    .catch(pipelineFailed);
  const attachments = attachmentsOf(context.resources, pass);
  const { x, y, width, height, minDepth, maxDepth } = pass.viewport;
  return (encoder) => {
    const commands = encoder.beginRenderPass(attachments);
    commands.setPipeline(pipeline);
    groups.forEach((group, index) => commands.setBindGroup(index, group));
    commands.setViewport(x, y, width, height, minDepth, maxDepth);
    commands.draw(pass.vertices, pass.instances);
    commands.end();
  };
}

function pipelineState(
  { resources, stages }: Context,
  pass: RenderPass,
): Omit<GPURenderPipelineDescriptor, "layout"> {
  const textureOf = (target: { texture: number }): GPUTexture =>
    item(resources.textures, target.texture, "texture");
  const first = pass.colors[0] ?? pass.depth;
  if (!first) throw new GpuError("a draw has no target");
  const state: Omit<GPURenderPipelineDescriptor, "layout"> = {
    vertex: item(stages, pass.vertex, "module"),
    primitive: { topology: pass.topology, cullMode: pass.cull, frontFace: pass.frontFace },
    multisample: { count: textureOf(first).sampleCount },
  };
  if (typeof pass.fragment === "number") {
    const targets = pass.colors.map((target) => ({
      format: textureOf(target).format,
      writeMask: target.writeMask,
    }));
    state.fragment = { ...item(stages, pass.fragment, "module"), targets };
  }
  if (pass.depth) {
    const { compare: depthCompare, write: depthWriteEnabled } = pass.depth;
    state.depthStencil = { format: textureOf(pass.depth).format, depthCompare, depthWriteEnabled };
  }
  return state;
}

function attachmentsOf(
  resources: Resources,
  { colors, depth }: RenderPass,
): GPURenderPassDescriptor {
  const viewOf = (texture: number): GPUTextureView =>
    item(resources.textures, texture, "texture").createView({ dimension: "2d", mipLevelCount: 1 });
  const attachments: GPURenderPassDescriptor = {
    colorAttachments: colors.map(({ texture, clear }) => ({
      view: viewOf(texture),
      clearValue: clear ?? undefined,
      loadOp: clear ? "clear" : "load",
      storeOp: "store",
    })),
  };
  if (depth) {
    attachments.depthStencilAttachment = {
      view: viewOf(depth.texture),
      depthClearValue: depth.clear ?? undefined,
      depthLoadOp: typeof depth.clear === "number" ? "clear" : "load",
      depthStoreOp: "store",
    };
  }
  return attachments;
}
