// Fills the depth textures that WebGPU cannot copy to, by drawing.

import type { JobTexture } from "./job.ts";
import { levelsOf } from "./texels.ts";

const COPY = /* wgsl */ `
@vertex fn corner(@builtin(vertex_index) index: u32) -> @builtin(position) vec4f {
  return vec4f(vec2f(vec2u(index << 1, index) & vec2u(2)) * 2 - 1, 0, 1);
}
@group(0) @binding(0) var source: texture_2d<f32>;
@fragment fn depth(@builtin(position) position: vec4f) -> @builtin(frag_depth) f32 {
  return textureLoad(source, vec2u(position.xy), 0).r;
}
`;

/** Fills a `depth32float` texture by drawing each of its images from a colour texture. */
export function uploadDepth(device: GPUDevice, target: GPUTexture, texture: JobTexture): void {
  const copy = depthCopier(device, texture.format);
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
      copy(staging.createView(), image);
    }
    staging.destroy();
  }
}

function depthCopier(
  device: GPUDevice,
  format: GPUTextureFormat,
): (source: GPUTextureView, view: GPUTextureView) => void {
  const texture = { sampleType: "unfilterable-float" } as const;
  const layout = device.createBindGroupLayout({
    entries: [{ binding: 0, visibility: GPUShaderStage.FRAGMENT, texture }],
  });
  const module = device.createShaderModule({ code: COPY });
  const pipeline = device.createRenderPipeline({
    layout: device.createPipelineLayout({ bindGroupLayouts: [layout] }),
    vertex: { module },
    fragment: { module, targets: [] },
    depthStencil: { format, depthWriteEnabled: true, depthCompare: "always" },
  });
  return (source, view) => {
    const encoder = device.createCommandEncoder();
    const pass = encoder.beginRenderPass({
      colorAttachments: [],
      depthStencilAttachment: { view, depthLoadOp: "load", depthStoreOp: "store" },
    });
    pass.setPipeline(pipeline);
    pass.setBindGroup(
      0,
      device.createBindGroup({ layout, entries: [{ binding: 0, resource: source }] }),
    );
    pass.draw(3);
    pass.end();
    device.queue.submit([encoder.finish()]);
  };
}
