// The built page, with WebGPU.
import assert from "node:assert/strict";
import fs from "node:fs";
import { after, test } from "node:test";
import { disassemble, translate } from "shaderlift";
import { fixture, readBytes, readFixture } from "../support/captures.mjs";
import { ENDLESS } from "../support/dumps.mjs";
import { canvasPixels, download, drop, openTab, settled, startSite } from "../support/site.mjs";

const site = await startSite();
after(() => site.close());

/**
 * Checks the screen against a target's floats, allowing for rounding to 8 bits.
 * @param {number[][]} pixels
 * @param {Uint8Array} target
 */
function assertShows(pixels, target) {
  const floats = new Float32Array(Uint8Array.from(target).buffer);
  assert.equal(pixels.length * 4, floats.length);
  const wrong = pixels.filter((rgb, pixel) =>
    rgb.some((got, channel) => {
      const want = 255 * Math.min(Math.max(floats[4 * pixel + channel] ?? 0, 0), 1);
      return Math.abs(got - want) > 1.5;
    }),
  );
  assert.ok(wrong.length <= pixels.length / 100, `${wrong.length} pixels are wrong`);
}

/** @param {number[][]} pixels */
function countColours(pixels) {
  return new Set(pixels.map(String)).size;
}

test("it opens on a gallery shader that moves, with the others a click away", async (context) => {
  const page = await site.open(context, { reducedMotion: "no-preference" });
  await page.getByRole("button", { name: "Pause" }).click();
  const first = await canvasPixels(page);
  assert.ok(countColours(first) > 1000);

  const clock = page.locator(".preview .toolbar > span");
  const paused = await clock.innerText();
  await page.getByRole("button", { name: "Play", exact: true }).click();
  await clock.filter({ hasNotText: paused }).waitFor();
  await page.getByRole("button", { name: "Pause" }).click();
  assert.notDeepEqual(await canvasPixels(page), first);

  for (const { console, last } of [
    { console: "PS5", last: /s_endpgm/ },
    { console: "Switch", last: /EXIT/ },
  ]) {
    await page.getByRole("button", { name: `Aurora on ${console}` }).click();
    await settled(page, `Aurora on ${console}`);
    assert.ok(countColours(await canvasPixels(page)) > 1000);
    const listing = await download(await openTab(page, "Disassembly"), ".s");
    assert.match(listing.bytes.toString(), last);
  }
});

test("a dropped pixel shader gives each download, and a picture", async (context) => {
  const page = await site.open(context);
  const dump = fixture("textured.llvm-w32-legacy", "fragment.bin");
  await drop(page, dump);
  const bytes = readBytes(dump);
  const spv = await translate(bytes, { fileName: "fragment.bin" });

  const listing = await download(await openTab(page, "Disassembly"), ".s");
  const listed = listing.bytes.toString().trimEnd().split("\n");
  assert.deepEqual(
    listed.map((line) => line.split(";")[0]?.trimEnd()),
    (await disassemble(bytes))[0]?.lines.map(({ text }) => text),
  );

  const binary = await download(await openTab(page, "SPIR-V"), ".spv");
  assert.equal(binary.name, "fragment.fragment.spv");
  assert.deepEqual(new Uint32Array(Uint8Array.from(binary.bytes).buffer), spv.modules[0]?.code);
  for (const [tab, to] of /** @type {const} */ ([
    ["SPIR-V", "spvasm"],
    ["WGSL", "wgsl"],
  ])) {
    const panel = await openTab(page, tab);
    const code = (await translate(bytes, { to, fileName: "fragment.bin" })).modules[0]?.code;
    assert.equal((await download(panel, `.${to}`)).bytes.toString(), code);
    const shown = await panel.locator(".code pre:last-child").allTextContents();
    assert.equal(shown.join("\n"), code?.trimEnd());
  }

  /** @param {string} tab */
  const json = async (tab) =>
    JSON.parse((await download(await openTab(page, tab), ".json")).bytes.toString());
  assert.deepEqual((await json("Bindings")).vulkan.bindings, spv.bindings);
  assert.deepEqual(await json("Facts"), spv.shaders[0]?.facts);
  assert.deepEqual((await json("Diagnostics")).slice(0, 1), spv.diagnostics.slice(0, 1));

  const preview = page.locator(".preview");
  assert.match(await preview.innerText(), /stand-in inputs/);
  const pixels = await canvasPixels(page);
  assert.ok(countColours(pixels) > 10);
  assertShows(pixels, (await download(preview, ".bin")).bytes);
});

test("a dropped capture draws its expected picture", async (context) => {
  const page = await site.open(context);
  await drop(page, fixture("triangle.aco-w32"));
  assertShows(await canvasPixels(page), readFixture("triangle.aco-w32", "expected", "color0.bin"));

  const panel = await openTab(page, "WGSL");
  await panel.getByLabel("Module").selectOption("vertex");
  const { name, bytes } = await download(panel, ".wgsl");
  assert.equal(name, "triangle.aco-w32.vertex.wgsl");
  assert.match(bytes.toString(), /@vertex/);
});

test("a picked compute capture shows its buffer as a table, or its image", async (context) => {
  const page = await site.open(context);
  /** @param {string} name */
  async function pick(name) {
    const [chooser] = await Promise.all([
      page.waitForEvent("filechooser"),
      page.getByRole("button", { name: "folder" }).click(),
    ]);
    await chooser.setFiles(fixture(name));
    await settled(page, name);
  }

  await pick("add-integers.aco-w32");
  const preview = page.locator(".preview");
  const { name, bytes } = await download(preview, ".bin");
  const expected = fs.readFileSync(fixture("add-integers.aco-w32", "expected", name));
  assert.deepEqual(bytes, expected);
  await preview.getByLabel("Type").selectOption("u32");
  const cells = await preview.locator("td:not(:first-child)").allTextContents();
  assert.ok(cells.length > 0);
  assert.deepEqual(
    cells,
    cells.map((_, index) => `${expected.readUInt32LE(4 * index)}`),
  );

  await pick("image-store.aco-w32");
  assert.ok(countColours(await canvasPixels(page)) > 10);
});

test("a dump's endless loop ends in the preview, and only there", async (context) => {
  const page = await site.open(context);
  const file = { name: "endless.bin", mimeType: "", buffer: Buffer.from(ENDLESS) };
  await page.locator("input[multiple]").setInputFiles(file);
  await settled(page, file.name);
  const { bytes } = await download(page.locator(".preview"), ".bin");
  assert.equal(bytes.readUInt32LE(0), 10_000);
  const wgsl = await download(await openTab(page, "WGSL"), ".wgsl");
  assert.doesNotMatch(wgsl.bytes.toString(), /10000/);
});
