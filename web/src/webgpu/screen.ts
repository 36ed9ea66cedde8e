// Full-screen draws: they show a target on a canvas, and fill the depth textures that WebGPU
// cannot copy to.

import type { JobTexture } from "./job.ts";
import { levelsOf } from "./texels.ts";

const TRIANGLE = /* wgsl */ `
@vertex fn corner(@builtin(vertex_index) index: u32) -> Corner {
  let uv = vec2f(vec2u(index << 1, index) & vec2u(2));
  return Corner(vec4f(uv.x * 2 - 1, 1 - uv.y * 2, 0, 1), uv);
}
struct Corner { @builtin(position) position: vec4f, @location(0) uv: vec2f }
@group(0) @binding(0) var source: texture_2d<f32>;
fn texel(uv: vec2f) -> vec4f {
  return textureLoad(source, vec2u(uv * vec2f(textureDimensions(source))), 0);
}
@fragment fn color(in: Corner) -> @location(0) vec4f { return vec4f(texel(in.uv).rgb, 1); }
@fragment fn depth(in: Corner) -> @builtin(frag_depth) f32 { return texel(in.uv).r; }
`;

/** Copies 2D float textures to attachments of one format, scaling them to fit. */
export class Copier {
  readonly #device: GPUDevice;
  readonly #layout: GPUBindGroupLayout;
  readonly #pipeline: GPURenderPipeline;
  readonly #isDepth: boolean;

  constructor(device: GPUDevice, format: GPUTextureFormat) {
    this.#device = device;
    this.#isDepth = format.startsWith("depth");
    const texture = { sampleType: "unfilterable-float" } as const;
    this.#layout = device.createBindGroupLayout({
      entries: [{ binding: 0, visibility: GPUShaderStage.FRAGMENT, texture }],
    });
    const module = device.createShaderModule({ code: TRIANGLE });
    const stages: Partial<GPURenderPipelineDescriptor> = this.#isDepth
      ? {
          fragment: { module, entryPoint: "depth", targets: [] },
          depthStencil: { format, depthWriteEnabled: true, depthCompare: "always" },
        }
      : { fragment: { module, entryPoint: "color", targets: [{ format }] } };
    this.#pipeline = device.createRenderPipeline({
      layout: device.createPipelineLayout({ bindGroupLayouts: [this.#layout] }),
      vertex: { module },
      ...stages,
    });
  }

  copy(source: GPUTextureView, view: GPUTextureView): void {
    const attachments: GPURenderPassDescriptor = this.#isDepth
      ? {
          colorAttachments: [],
          depthStencilAttachment: { view, depthLoadOp: "load", depthStoreOp: "store" },
        }
      : { colorAttachments: [{ view, loadOp: "clear", storeOp: "store" }] };
    const entries = [{ binding: 0, resource: source }];
    const encoder = this.#device.createCommandEncoder();
    const pass = encoder.beginRenderPass(attachments);
    pass.setPipeline(this.#pipeline);
    pass.setBindGroup(0, this.#device.createBindGroup({ layout: this.#layout, entries }));
    pass.draw(3);
    pass.end();
    this.#device.queue.submit([encoder.finish()]);
  }
}

/** Fills a `depth32float` texture by drawing each of its images from a colour texture. */
export function uploadDepth(device: GPUDevice, target: GPUTexture, texture: JobTexture): void {
  const copier = new Copier(device, texture.format);
  const usage = GPUTextureUsage.COPY_DST | GPUTextureUsage.TEXTURE_BINDING;
  for (const { mipLevel, offset, bytesPerRow, rowsPerImage, size } of levelsOf(texture)) {
    const [width, height, layers] = size;
    const staging = device.createTexture({ format: "r32float", size: [width, height], usage });
    for (let layer = 0; layer < layers; layer++) {
      const layout = { offset: offset + layer * bytesPerRow * rowsPerImage, bytesPerRow };
      device.queue.writeTexture({ texture: staging }, texture.data, layout, [width, height]);
      const image = target.createView({
        dimension: "2d",
        baseMipLevel: mipLevel,
        mipLevelCount: 1,
        baseArrayLayer: layer,
      });
      copier.copy(staging.createView(), image);
    }
    staging.destroy();
  }
}
