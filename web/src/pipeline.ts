// Makes a WebGPU pipeline from a translation.

import type { Translation } from "./types.ts";
import { checked } from "./webgpu/device.ts";

/** What a pipeline needs beyond its shaders. */
export interface PipelineOptions {
  /** Which of the translation's `passes` to make. By default the last, which draws if any does. */
  pass?: number;
  /** A vertex stage, for a lone fragment shader. Its resources, if any, go in `layouts`. */
  vertex?: GPUVertexState;
  /** A fragment stage, for a lone vertex shader. Without one, it draws depth alone. */
  fragment?: GPUFragmentState;
  /** The targets of a translated fragment shader. */
  targets?: (GPUColorTargetState | null)[];
  /** Layouts for groups that the translation leaves empty or does not have, by number. */
  layouts?: Record<number, GPUBindGroupLayout>;
  primitive?: GPUPrimitiveState;
  depthStencil?: GPUDepthStencilState;
  multisample?: GPUMultisampleState;
}

/** A pipeline, and a way to bind its resources by their names. */
export type Pipeline = (
  | { kind: "compute"; pipeline: GPUComputePipeline }
  | { kind: "render"; pipeline: GPURenderPipeline }
) & {
  /** By the number of the group. */
  layouts: GPUBindGroupLayout[];
  /**
   * Makes the translation's groups, by number. A resource is named `NAME`, or `MODULE.NAME` where two
   * modules need different ones. A group from {@link PipelineOptions.layouts} is `null`.
   */
  createBindGroups(resources: Record<string, GPUBindingResource>): (GPUBindGroup | null)[];
};

/**
 * Makes a pipeline from the result of `translate(bytes, { to: "wgsl", reflection: true })`.
 *
 * @throws A `TypeError` if the result or the options do not suit, and otherwise the device's message.
 */
export async function createPipeline(
  device: GPUDevice,
  translation: Translation<"wgsl">,
  options: PipelineOptions = {},
): Promise<Pipeline> {
  const { pass = -1, vertex, fragment, targets, layouts: given = {}, ...rest } = options;
  const { primitive, depthStencil, multisample, ...unknown } = rest;
  for (const name in unknown) throw new TypeError(`bad option: unknown field \`${name}\``);
  const { reflection, modules } = translation;
  if (!reflection || modules.some(({ code }) => typeof code !== "string")) {
    throw new TypeError('a pipeline needs a translation with { to: "wgsl", reflection: true }');
  }
  const described = reflection.pipelines.at(pass);
  if (!described) throw new TypeError(`the translation has no pass ${pass}`);

  const own = described.bindGroupLayouts;
  const count = Math.max(own.length, ...Object.keys(given).map((group) => Number(group) + 1));
  const { layouts, layout, stages } = await checked(device, () => {
    const bindGroupLayouts = Array.from(
      { length: count },
      (_, group) => given[group] ?? device.createBindGroupLayout(own[group] ?? { entries: [] }),
    );
    const compiled = described.modules.map((index) => {
      const { name: label, stage, code, entryPoint } = modules[index]!;
      return [stage, { module: device.createShaderModule({ label, code }), entryPoint }] as const;
    });
    const made = device.createPipelineLayout({ bindGroupLayouts });
    return { layouts: bindGroupLayouts, layout: made, stages: new Map(compiled) };
  });

  function createBindGroups(named: Record<string, GPUBindingResource>): (GPUBindGroup | null)[] {
    const entries = layouts.map(() => new Map<number, GPUBindGroupEntry>());
    for (const module of described!.modules.map((index) => reflection!.modules[index]!)) {
      for (const { name, group, binding, description } of module.resources) {
        const resource = named[`${module.name}.${name}`] ?? named[name];
        if (!resource) throw new TypeError(`${module.name} needs \`${name}\`: ${description}`);
        entries[group]!.set(binding, { binding, resource });
      }
    }
    return layouts.map((each, group) =>
      given[group]
        ? null
        : device.createBindGroup({ layout: each, entries: [...entries[group]!.values()] }),
    );
  }

  const [compute, pixels] = [stages.get("compute"), stages.get("fragment")];
  if (compute) {
    const pipeline = await device.createComputePipelineAsync({ layout, compute });
    return { kind: "compute", pipeline, layouts, createBindGroups };
  }
  const first = stages.get("vertex") ?? vertex;
  if (!first) throw new TypeError("a lone fragment shader needs the option `vertex`");
  if (pixels && !targets) throw new TypeError("a fragment shader needs the option `targets`");
  const pipeline = await device.createRenderPipelineAsync({
    layout,
    vertex: first,
    fragment: pixels && targets ? { ...pixels, targets } : fragment,
    primitive,
    depthStencil,
    multisample,
  });
  return { kind: "render", pipeline, layouts, createBindGroups };
}
