// Draws a bare PS5 pixel shader with WebGPU. Serve the repository's root, and open webgpu.html.
import { translate } from "shaderlift";
import { createPipeline } from "shaderlift/pipeline";

const DUMP = "../tests/fixtures/rdna2/gallery-lattice.aco-w32/fragment.bin";

/** A triangle that covers the canvas. The dump's one input is at location 0. */
const VERTEX_SHADER = `
struct Corner { @builtin(position) position: vec4f, @location(0) uv: vec4f }
@vertex fn main(@builtin(vertex_index) index: u32) -> Corner {
  let uv = vec2f(vec2u(index << 1, index) & vec2u(2));
  return Corner(vec4f(uv.x * 2 - 1, 1 - uv.y * 2, 0, 1), vec4f(uv, 0, 1));
}`;

const canvas = /** @type {HTMLCanvasElement} */ (document.querySelector("canvas"));
const status = /** @type {HTMLElement} */ (document.querySelector("p"));

async function start() {
  const device = await (await navigator.gpu?.requestAdapter())?.requestDevice();
  const context = canvas.getContext("webgpu");
  if (!device || !context) throw new Error("this browser has no WebGPU");
  const format = navigator.gpu.getPreferredCanvasFormat();
  context.configure({ device, format });

  const dump = await (await fetch(DUMP)).arrayBuffer();
  const translation = await translate(dump, { to: "wgsl", reflection: true });
  const made = await createPipeline(device, translation, {
    vertex: { module: device.createShaderModule({ code: VERTEX_SHADER }) },
    targets: [{ format }],
  });
  if (made.kind !== "render") throw new Error("the dump is not a pixel shader");

  // `translation.bindings` lists the names. This buffer holds the resolution and the time.
  const usage = GPUBufferUsage.UNIFORM | GPUBufferUsage.COPY_DST;
  const buffer = device.createBuffer({ size: 16, usage });
  const groups = made.createBindGroups({ constants0: { buffer } });
  const wantsCalm = matchMedia("(prefers-reduced-motion: reduce)");

  do {
    const seconds = performance.now() / 1000;
    device.queue.writeBuffer(buffer, 0, Float32Array.of(canvas.width, canvas.height, seconds));
    const encoder = device.createCommandEncoder();
    const view = context.getCurrentTexture().createView();
    const pass = encoder.beginRenderPass({
      colorAttachments: [{ view, loadOp: "clear", storeOp: "store" }],
    });
    pass.setPipeline(made.pipeline);
    groups.forEach((group, index) => pass.setBindGroup(index, group));
    pass.draw(3);
    pass.end();
    device.queue.submit([encoder.finish()]);
    await device.queue.onSubmittedWorkDone();
    status.textContent = `Drawn from ${translation.shaders[0]?.instructions} RDNA 2 instructions.`;
    await new Promise(requestAnimationFrame);
  } while (!wantsCalm.matches);
}

start().catch((/** @type {unknown} */ error) => (status.textContent = `Failed: ${String(error)}`));
