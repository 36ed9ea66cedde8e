// The preview and the gallery, on the built page.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { after, test } from "node:test";
import { translate } from "shaderlift";
import { scratchFolder } from "../../scripts/lib/scratch.mjs";
import { ROOT, run } from "../../scripts/lib/shell.mjs";
import { fixture, readFixture } from "../support/captures.mjs";
import { ENDLESS } from "../support/dumps.mjs";
import { assertShows, canvasPixels, countColours } from "../support/pictures.mjs";
import { download, drop, openPane, settled, startSite } from "../support/site.mjs";

/** @typedef {import("playwright-core").Locator} Locator */

/** The Rust tests leave it there. */
const CLI = path.join(ROOT, "target", "debug", "shaderlift");

const TEXTURED = "textured.llvm-w32-legacy";
/** `v_mov_b32 v0, s0; exp mrt0 v0, v0, v0, v0 done vm; s_endpgm` */
const SHOWS_USER_DATA = new Uint8Array(
  Uint32Array.of(0x7e000200, 0xf800180f, 0, 0xbf810000).buffer,
);

const [site, scratch] = [await startSite(), scratchFolder()];
after(async () => {
  scratch.remove();
  await site.close();
});

/**
 * Opens a file in the preview. No demo is run on the way.
 * @param {import("node:test").TestContext} context
 * @param {string} location
 * @param {{on?: typeof site, before?: () => void}} [options] `before` runs in the page.
 */
async function preview(context, location, { on = site, before } = {}) {
  const page = await on.open(context, { link: "#demo=wireframe-ps5&panes=machine" });
  if (before) await page.evaluate(before);
  await drop(page, location);
  const pane = await openPane(page, "Preview");
  return { page, pane, pixels: () => canvasPixels(pane.getByRole("img")) };
}

/**
 * @param {Locator} field
 * @param {string} text
 */
async function enter(field, text) {
  await field.fill(text);
  await field.press("Enter");
  await settled(field.page());
}

/**
 * @param {Locator} pane
 * @param {string} label
 * @param {string} option
 */
async function select(pane, label, option) {
  await pane.getByRole("combobox", { name: label, exact: true }).selectOption(option);
  await settled(pane.page());
}

/**
 * Exports the set-up, and checks that both runners of the command line draw what the page shows.
 * @param {Locator} pane
 */
async function assertReplays(pane) {
  const [zip] = await Promise.all([
    pane.page().waitForEvent("download"),
    pane.getByRole("button", { name: "Export capture" }).click(),
  ]);
  const file = scratch.write(zip.suggestedFilename(), fs.readFileSync(await zip.path()));
  if (!fs.existsSync(CLI)) run("cargo", ["build", "--locked"]);
  for (const runner of ["vulkan", "interpreter"]) {
    const out = fs.mkdtempSync(path.join(scratch.root, runner));
    execFileSync(CLI, ["run", "--on", runner, "--out", out, file]);
    const written = fs.readdirSync(out, { recursive: true, encoding: "utf8" });
    const target = written.find((name) => name.endsWith("color0.bin")) ?? assert.fail("no target");
    assertShows(await canvasPixels(pane.getByRole("img")), fs.readFileSync(path.join(out, target)));
  }
}

test("a dump's constants, time and texture change its picture, and the export replays it", async (context) => {
  const { page, pane, pixels } = await preview(context, fixture(TEXTURED, "fragment.bin"));
  await select(pane, "Size", "64 × 64");
  assert.match(await pane.innerText(), /stand-in inputs/);
  const seen = [await pixels()];
  const assertChanged = async () => {
    const now = await pixels();
    assert.ok(countColours(now) > 10);
    assert.notDeepEqual(now, seen.at(-1));
    seen.push(now);
  };

  await enter(pane.locator(".preview-constant").getByRole("textbox").first(), "0.3");
  await assertChanged();
  await pane.locator(".preview-constant").getByRole("slider").first().press("PageUp");
  await settled(page);
  await assertChanged();
  await pane.getByLabel("Constant that holds the time").selectOption({ index: 2 });
  await enter(pane.getByLabel("Seconds"), "0.1");
  await assertChanged();

  const [chooser] = await Promise.all([
    page.waitForEvent("filechooser"),
    pane.getByRole("button", { name: "Choose…" }).click(),
  ]);
  await chooser.setFiles(path.join(ROOT, "www", "src", "gallery", "thumbnails", "ocean.webp"));
  await pane.getByRole("button", { name: "Remove the picture" }).waitFor();
  await settled(page);
  await assertChanged();
  await assertReplays(pane);
});

test("a vertex shader draws the chosen mesh from the camera, and the export replays it", async (context) => {
  const { page, pane, pixels } = await preview(context, fixture("triangle.uam", "vertex.bin"));
  await select(pane, "Size", "64 × 64");
  const torus = await pixels();
  await select(pane, "Mesh", "Cube");
  const cube = await pixels();
  assert.notDeepEqual(cube, torus);
  await pane.getByRole("img").press("Shift+ArrowLeft");
  await settled(page);
  assert.notDeepEqual(await pixels(), cube);
  await assertReplays(pane);
});

test("a capture shows its picture, its channels, a pixel's value, and NaN", async (context) => {
  const { page, pane, pixels } = await preview(context, fixture(TEXTURED));
  const colour = await pixels();
  assertShows(colour, readFixture(TEXTURED, "expected", "color0.bin"));

  const canvas = pane.getByRole("img");
  const { width } = (await canvas.boundingBox()) ?? assert.fail();
  await canvas.click({ position: { x: (10.5 * width) / 64, y: (20.5 * width) / 64 } });
  await canvas.press("ArrowRight");
  await settled(page);
  const { bytes } = await download(pane, "color0.bin");
  const wanted = [0, 1, 2, 3].map((part) => bytes.readFloatLE(16 * (20 * 64 + 11) + 4 * part));
  const shown = await pane.locator("dt + dd").allTextContents();
  assert.deepEqual(
    shown.map((text) => Math.fround(Number(text))),
    wanted,
  );

  await pane.getByRole("button", { name: "G", exact: true }).click();
  await settled(page);
  assert.deepEqual(
    await pixels(),
    colour.map(([, green]) => [green, green, green]),
  );

  await drop(page, scratch.write("grey.bin", SHOWS_USER_DATA));
  await select(pane, "Size", "16 × 16");
  await enter(pane.locator(".preview-constant").getByRole("textbox").first(), "nan");
  assert.match(await pane.innerText(), /256 not finite/);
  assert.deepEqual(new Set((await pixels()).map(String)), new Set(["255,0,255"]));
});

test("a buffer shows as a table or as a picture, and an input's words can be edited", async (context) => {
  const { page, pane, pixels } = await preview(context, fixture("add-integers.aco-w32"));
  const name = await pane.getByRole("combobox", { name: "Output" }).inputValue();
  const expected = Buffer.from(readFixture("add-integers.aco-w32", "expected", `${name}.bin`));
  await pane.getByRole("button", { name: "u32" }).click();
  const cells = await pane.locator("td").allTextContents();
  assert.ok(cells.length > 0);
  assert.deepEqual(
    cells,
    cells.map((_, index) => `${expected.readUInt32LE(4 * index)}`),
  );

  await pane.getByRole("button", { name: "Picture" }).click();
  await select(pane, "Texel format", "rgba8unorm");
  assert.deepEqual((await pixels())[1], [...expected.subarray(4, 7)]);

  await select(pane, "Output", "Input binding0.bin");
  await enter(pane.getByLabel("Value of the word"), "0x0");
  await select(pane, "Output", name);
  // The shader computes (a + b) ^ (a - index).
  const { bytes } = await download(pane, `${name}.bin`);
  const other = Buffer.from(readFixture("add-integers.aco-w32", "binding1.bin"));
  assert.equal(bytes.readUInt32LE(0), other.readUInt32LE(0));

  await drop(page, scratch.write("endless.bin", ENDLESS));
  await pane.getByRole("button", { name: "u32" }).click();
  assert.equal(await pane.locator("td").first().innerText(), "10000", "a dump's loops are ended");
});

test("SPIR-V has a preview with constants, and no capture", async (context) => {
  const { modules } = await translate(readFixture(TEXTURED, "fragment.bin"), {
    target: "webgpu",
  });
  const words = modules[0]?.code ?? assert.fail();
  const { pane, pixels } = await preview(
    context,
    scratch.write("a.spv", new Uint8Array(words.slice().buffer)),
  );
  await enter(pane.locator(".preview-constant").getByRole("textbox").first(), "0.3");
  const before = await pixels();
  await enter(pane.locator(".preview-constant").getByRole("textbox").first(), "0.9");
  assert.notDeepEqual(await pixels(), before);
  assert.equal(await pane.getByRole("button", { name: "Export capture" }).count(), 0);
});

/** Runs in the page, and lets a test lose its devices or see them as small. */
function watchDevices() {
  const request = GPUAdapter.prototype.requestDevice;
  const devices = /** @type {GPUDevice[]} */ ([]);
  Object.assign(globalThis, { devices });
  GPUAdapter.prototype.requestDevice = async function (descriptor) {
    // The second has the default limits, which allow only two targets of four floats.
    devices.push(await request.call(this, devices.length === 0 ? descriptor : {}));
    return /** @type {GPUDevice} */ (devices.at(-1));
  };
}

test("a lost device is replaced, and what exceeds a device's limits runs on the interpreter", async (context) => {
  const folder = fixture(TEXTURED);
  const { page, pane, pixels } = await preview(context, folder, { before: watchDevices });
  const before = await pixels();
  await page.evaluate("devices[0].destroy()");
  await enter(pane.locator(".preview-constant").getByRole("textbox").first(), "0.3");
  assert.notDeepEqual(await pixels(), before);
  assert.equal(await page.evaluate("devices.length"), 2);
  assert.match(await pane.innerText(), /on WebGPU/);

  const large = path.join(scratch.root, "three-targets");
  fs.cpSync(folder, large, { recursive: true });
  const capture = JSON.parse(fs.readFileSync(path.join(large, "capture.json"), "utf8"));
  capture.draw.targets = 3;
  fs.writeFileSync(path.join(large, "capture.json"), JSON.stringify(capture));
  await drop(page, large);
  assert.match(await pane.innerText(), /The interpreter ran the machine code, because .*exceeds/);
  assertShows(await pixels(), readFixture(TEXTURED, "expected", "color0.bin"));
});

test("without WebGPU, the interpreter draws the preview", async (context) => {
  const on = await startSite({ hasWebGpu: false });
  try {
    const { pane, pixels } = await preview(context, fixture("triangle.uam"), { on });
    assert.match(await pane.innerText(), /The interpreter ran the machine code, because .*WebGPU/);
    assertShows(await pixels(), readFixture("triangle.uam", "expected", "color0.bin"));
  } finally {
    await on.close();
  }
});

test("a demo of the gallery runs there, opens with a click, and plays", async (context) => {
  const page = await site.open(context, { link: "#demo=wireframe-ps5&panes=machine&view=gallery" });
  assert.ok((await page.locator(".gallery-card").count()) >= 13);
  const card = page.getByRole("button", { name: "Patches on Switch" });
  await card.hover();
  // Without scrolling back, so that the large demo at the top stays out of sight and still.
  await page.getByRole("button", { name: "Play" }).dispatchEvent("click");
  await card.getByText("live").waitFor();
  assert.ok(countColours(await canvasPixels(card.locator("canvas"))) > 100);

  await card.click();
  await settled(page, "Patches on Switch");
  const pane = page.getByRole("region", { name: "Preview" });
  const first = await canvasPixels(pane.getByRole("img"));
  const [seconds, start] = [
    pane.getByLabel("Seconds"),
    await pane.getByLabel("Seconds").inputValue(),
  ];
  await pane.getByRole("button", { name: "Play" }).click();
  while (Number(await seconds.inputValue()) < Number(start) + 0.1) await settled(page);
  await pane.getByRole("button", { name: "Pause" }).click();
  await settled(page);
  assert.notDeepEqual(await canvasPixels(pane.getByRole("img")), first);

  for (const demo of ["water-switch", "atmosphere-ps5"]) {
    await page.goto(`${site.url}#demo=${demo}&panes=preview`);
    await page
      .locator(".summary h2", { hasText: new RegExp(demo.replace("-", " on "), "i") })
      .waitFor();
    await settled(page);
    assert.ok(countColours(await canvasPixels(pane.getByRole("img"))) > 100, demo);
  }
});
