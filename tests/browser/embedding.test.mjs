// The element, the pipeline helper and the example pages, with no bundler.
import assert from "node:assert/strict";
import { after, test } from "node:test";
import { ROOT } from "../../scripts/lib/shell.mjs";
import { readFixture } from "../support/captures.mjs";
import { launchChromium } from "../support/chromium.mjs";
import { assertShows, canvasPixels, countColours } from "../support/pictures.mjs";
import { serve } from "../support/server.mjs";

const FRONT_PAGE = `<!doctype html>
<link rel="icon" href="data:,">
<script type="importmap">
  { "imports": { "shaderlift": "./web/dist/index.js", "shaderlift/pipeline": "./web/dist/pipeline.js" } }
</script>
<script type="module" src="web/dist/element.js"></script>`;

const [browser, server] = await Promise.all([launchChromium(), serve(ROOT, FRONT_PAGE)]);
after(async () => {
  server.close();
  await browser.close();
});

/**
 * @param {import("node:test").TestContext} context
 * @param {string} [address]
 */
async function open(context, address = "") {
  const page = await browser.newPage({ reducedMotion: "reduce" });
  context.after(() => page.close());
  page.setDefaultTimeout(90_000);
  await page.goto(server.url + address);
  return page;
}

/**
 * Sets attributes of the page's one element, and gives the event that follows.
 * @param {import("playwright-core").Page} page
 * @param {Record<string, string>} attributes
 */
function embed(page, attributes) {
  return page.evaluate((given) => {
    const tag = "shaderlift-preview";
    const element =
      document.querySelector(tag) ?? document.body.appendChild(document.createElement(tag));
    for (const [name, value] of Object.entries(given)) element.setAttribute(name, value);
    return new Promise((resolve) => {
      for (const type of ["load", "error"]) element.addEventListener(type, () => resolve(type));
    });
  }, attributes);
}

test("the element shows a capture or a dump, and says why it cannot", async (context) => {
  const page = await open(context);
  const [canvas, folder] = [page.locator("canvas"), "tests/fixtures/maxwell/triangle.uam"];
  assert.equal(
    await embed(page, { src: `${folder}/capture.json`, width: "64", height: "64" }),
    "load",
  );
  assertShows(await canvasPixels(canvas), readFixture("triangle.uam", "expected", "color0.bin"));

  assert.equal(await embed(page, { src: `${folder}/fragment.bin`, height: "8" }), "load");
  assert.equal(countColours(await canvasPixels(canvas)), 64 * 8);

  assert.equal(await embed(page, { src: `${folder}/absent.bin` }), "error");
  assert.match(await page.getByRole("status").innerText(), /absent\.bin answered 404/);
});

test("the element's example draws its demo", async (context) => {
  const page = await open(context, "examples/element.html");
  await page.locator("canvas[width]").waitFor();
  assert.ok(
    countColours(await canvasPixels(page.getByRole("img", { name: "Northern lights" }))) > 1000,
  );
});

test("the WebGPU example draws its dump", async (context) => {
  const page = await open(context, "examples/webgpu.html");
  const status = page.getByRole("status").filter({ hasNotText: "Translating" });
  assert.match(await status.innerText(), /^Drawn from \d+ RDNA 2 instructions/);
  // A picture of one colour compresses to a few hundred bytes.
  assert.ok((await page.locator("canvas").screenshot()).length > 20_000);
});

test("a compute pipeline runs with resources bound by name, and wrong calls are refused", async (context) => {
  const page = await open(context);
  const dump = readFixture("add-integers.aco-w32", "compute.bin");
  const { sums, refusals } = await page.evaluate(async (bytes) => {
    const [{ translate }, { createPipeline }] = await Promise.all([
      import("shaderlift"),
      import("shaderlift/pipeline"),
    ]);
    const device = await (await navigator.gpu.requestAdapter())?.requestDevice();
    if (!device) throw new Error("there is no WebGPU");
    const translation = await translate(bytes, { to: "wgsl", reflection: true });
    const made = await createPipeline(device, translation);
    if (made.kind !== "compute") throw new Error(made.kind);
    const { STORAGE, COPY_DST, COPY_SRC, MAP_READ } = GPUBufferUsage;
    const filled = (/** @type {number} */ step) => {
      const buffer = device.createBuffer({ size: 16, usage: STORAGE | COPY_DST | COPY_SRC });
      device.queue.writeBuffer(buffer, 0, Uint32Array.of(step, 2 * step, 3 * step, 4 * step));
      return { buffer };
    };
    const resources = { buffer0: filled(1), buffer1: filled(10), buffer2: filled(0) };
    const encoder = device.createCommandEncoder();
    const pass = encoder.beginComputePass();
    pass.setPipeline(made.pipeline);
    made.createBindGroups(resources).forEach((group, index) => pass.setBindGroup(index, group));
    pass.dispatchWorkgroups(1);
    pass.end();
    const result = device.createBuffer({ size: 16, usage: COPY_DST | MAP_READ });
    encoder.copyBufferToBuffer(resources.buffer2.buffer, 0, result, 0, 16);
    device.queue.submit([encoder.finish()]);
    await result.mapAsync(GPUMapMode.READ);
    const wrongCalls = [
      async () => made.createBindGroups({}),
      () => createPipeline(device, { ...translation, reflection: null }),
      () => createPipeline(device, translation, /** @type {object} */ ({ target: [] })),
    ];
    return {
      sums: [...new Uint32Array(result.getMappedRange())],
      refusals: await Promise.all(wrongCalls.map((call) => call().then(() => "", String))),
    };
  }, dump);
  // The shader computes (a + b) ^ (a - index).
  assert.deepEqual(sums, [11 ^ 1, 22 ^ 1, 33 ^ 1, 44 ^ 1]);
  assert.match(
    refusals.join("\n"),
    /^TypeError.*`buffer0`.*\nTypeError.*reflection: true.*\nTypeError.*`target`/,
  );
});
