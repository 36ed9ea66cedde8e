// Draws each gallery pixel shader as an emulator would, with plain WebGPU.
//
// The translator sees only the shader's code. The test stands for the console: it has the
// capture's user data and memory, and learns what to bind from the reflection alone.
import assert from "node:assert/strict";
import path from "node:path";
import { after, test } from "node:test";
import { translate } from "shaderlift";
import { withoutHeader } from "../support/bare-dumps.mjs";
import {
  allFixtures,
  difference,
  readBytes,
  readCapture,
  rulesInChromium,
} from "../support/captures.mjs";
import { openPackagePage } from "../support/chromium.mjs";

const { page, close } = await openPackagePage();
after(close);

/**
 * @param {number} low
 * @param {number} high
 */
function pointer(low, high) {
  return (high & 0xffff) * 2 ** 32 + low;
}

/** @typedef {{constant_buffers?: {slot: number, address: string, size: number}[]}} Slots */

/** @param {string} folder */
function readConsole(folder) {
  const { bytes, files } = readCapture(folder);
  /**
   * @type {{
   *   isa: string,
   *   shaders: {stage: string, state: Record<string, string> & Slots}[],
   *   memory: {address: string, file?: string, size?: number}[],
   *   draw: {size: [number, number]},
   * }}
   */
  const { isa, shaders, memory, draw } = JSON.parse(new TextDecoder().decode(bytes));
  const state = shaders.find(({ stage }) => stage === "fragment")?.state;
  return {
    isa,
    size: draw.size,
    /** @param {number | undefined} slot */
    constantBuffer: (slot) =>
      state?.constant_buffers?.find((each) => each.slot === slot) ??
      assert.fail(`slot ${slot} is not bound`),
    /** @param {number} index */
    userData: (index) => Number(state?.[`SPI_SHADER_USER_DATA_PS_${index}`]),
    /**
     * Without a size, it reads to the end of the allocation.
     * @type {(address: number, size?: number) => Uint8Array}
     */
    read(address, size) {
      for (const region of memory) {
        const start = address - Number(region.address);
        const file = region.file ? files[region.file] : new Uint8Array(region.size ?? 0);
        if (file && start >= 0 && start + (size ?? 1) <= file.length)
          return file.slice(start).slice(0, size);
      }
      return assert.fail(`there is no memory at 0x${address.toString(16)}`);
    },
  };
}

/**
 * The memory that a binding's constant buffer, pointer or buffer descriptor covers.
 * @param {import("shaderlift").Binding} binding
 * @param {ReturnType<typeof readConsole>} guest
 */
function contentsOf({ origin }, guest) {
  if (origin.type === "constantBuffer") {
    const { address, size } = guest.constantBuffer(origin.slot);
    return guest.read(Number(address), size);
  }
  if (origin.type === "pointer" && origin.pointer.place) {
    const { constantBuffer, offsets } = origin.pointer.place;
    let address = Number(guest.constantBuffer(constantBuffer).address);
    for (const offset of offsets) {
      const [low = 0, high = 0] = new Uint32Array(guest.read(address + offset, 8).buffer);
      address = pointer(low, high);
    }
    return guest.read(address);
  }
  assert.ok(origin.type === "buffer" && origin.descriptor.place, JSON.stringify(origin));
  const { userData, high, offsets } = origin.descriptor.place;
  let words = [0, 1, 2, 3].map((index) => guest.userData(userData + index));
  if (high !== null) words[1] = high;
  for (const offset of offsets) {
    const address = pointer(words[0] ?? 0, words[1] ?? 0) + offset;
    words = [...new Uint32Array(guest.read(address, 16).buffer)];
  }
  for (const { word, mask, value } of origin.descriptor.requires) {
    assert.equal(((words[word] ?? 0) & mask) >>> 0, value);
  }
  const [low = 0, highAndStride = 0, records = 0] = words;
  const stride = (highAndStride >> 16) & 0x3fff;
  return guest.read(pointer(low, highAndStride), records * Math.max(stride, 1));
}

/**
 * Runs in the browser. The gallery's one attribute is the position in the picture, from 0 to 1.
 * @param {{
 *   fragment: import("shaderlift").Module<"wgsl">,
 *   buffers: (import("shaderlift").Binding & {contents: Uint8Array})[],
 *   size: [number, number],
 * }} draw
 */
async function drawInPage({ fragment, buffers, size }) {
  const device = await (await navigator.gpu.requestAdapter())?.requestDevice();
  if (!device) throw new Error("there is no WebGPU");
  const vertex = `
    struct Corner { @builtin(position) at: vec4f, @location(${fragment.inputs[0]?.location}) uv: vec4f }
    @vertex fn main(@builtin(vertex_index) index: u32) -> Corner {
      let uv = vec2f(vec2u(index << 1, index) & vec2u(2));
      return Corner(vec4f(uv.x * 2 - 1, 1 - uv.y * 2, 0, 1), vec4f(uv, 0, 1));
    }`;
  const pipeline = await device.createRenderPipelineAsync({
    layout: "auto",
    vertex: { module: device.createShaderModule({ code: vertex }) },
    fragment: {
      module: device.createShaderModule({ code: fragment.code }),
      entryPoint: fragment.entryPoint,
      targets: [{ format: "rgba32float" }],
    },
  });
  const { COPY_DST, MAP_READ, STORAGE, UNIFORM } = GPUBufferUsage;
  const usage = GPUTextureUsage.RENDER_ATTACHMENT | GPUTextureUsage.COPY_SRC;
  const texture = device.createTexture({ format: "rgba32float", size, usage });
  const encoder = device.createCommandEncoder();
  const pass = encoder.beginRenderPass({
    colorAttachments: [{ view: texture.createView(), loadOp: "clear", storeOp: "store" }],
  });
  pass.setPipeline(pipeline);
  for (const group of new Set(buffers.map((each) => each.group))) {
    const own = buffers.filter((each) => each.group === group);
    const entries = own.map(({ binding, kind, minSize, contents }) => {
      const use = kind === "uniform-buffer" ? UNIFORM : STORAGE;
      const buffer = device.createBuffer({
        size: Math.max(contents.length, minSize),
        usage: use | COPY_DST,
      });
      device.queue.writeBuffer(buffer, 0, contents);
      return { binding, resource: { buffer } };
    });
    const layout = pipeline.getBindGroupLayout(group);
    pass.setBindGroup(group, device.createBindGroup({ layout, entries }));
  }
  pass.draw(3);
  pass.end();
  const bytesPerRow = size[0] * 16;
  const buffer = device.createBuffer({ size: bytesPerRow * size[1], usage: COPY_DST | MAP_READ });
  encoder.copyTextureToBuffer({ texture }, { buffer, bytesPerRow }, size);
  device.queue.submit([encoder.finish()]);
  await buffer.mapAsync(GPUMapMode.READ);
  return new Uint8Array(buffer.getMappedRange().slice(0));
}

const gallery = allFixtures().filter((each) => path.basename(each).startsWith("gallery-"));
assert.ok(gallery.length > 0);
for (const folder of gallery) {
  test(`the bare pixel shader of ${path.basename(folder)} draws its picture`, async () => {
    const code = readBytes(path.join(folder, "fragment.bin"));
    const guest = readConsole(folder);
    const { bytes, fileName } =
      guest.isa === "maxwell"
        ? withoutHeader(code, "fragment")
        : { bytes: code, fileName: "dump.bin" };
    const { modules, bindings } = await translate(bytes, { to: "wgsl", fileName });
    const [fragment] = modules;
    assert.equal(fragment?.inputs.length, 1);
    const buffers = bindings.map((each) => ({ ...each, contents: contentsOf(each, guest) }));
    const got = await page.evaluate(drawInPage, { fragment, buffers, size: guest.size });
    const rule = new Map(rulesInChromium(folder)).get("color0");
    assert.ok(rule);
    const want = readBytes(path.join(folder, "expected", "color0.bin"));
    assert.equal(difference(got, want, rule), undefined);
  });
}
