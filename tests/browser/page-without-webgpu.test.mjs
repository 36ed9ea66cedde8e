// The built page in a browser without WebGPU, where all but the preview must work.
import assert from "node:assert/strict";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { after, test } from "node:test";
import { fixture } from "../support/captures.mjs";
import { UNTRANSLATABLE } from "../support/dumps.mjs";
import { download, drop, openTab, settled, startSite } from "../support/site.mjs";

const COMPUTE_SHADER = fixture("add-integers.aco-w32", "compute.bin");

const site = await startSite({ hasWebGpu: false });
const scratch = fs.mkdtempSync(path.join(os.tmpdir(), "shaderlift-"));
after(async () => {
  await site.close();
  fs.rmSync(scratch, { recursive: true });
});

/**
 * @param {string} name
 * @param {string | Uint8Array} contents
 */
function scratchFile(name, contents) {
  fs.writeFileSync(path.join(scratch, name), contents);
  return path.join(scratch, name);
}

test("the preview says why it is missing, and the rest works", async (context) => {
  const page = await site.open(context);
  assert.match(await page.locator(".preview").innerText(), /needs WebGPU.*(no WebGPU|no adapter)/s);
  const { bytes } = await download(await openTab(page, "WGSL"), ".wgsl");
  assert.match(bytes.toString(), /@fragment/);
});

test("a changed fact translates again, and a refused one can be undone", async (context) => {
  const page = await site.open(context);
  await drop(page, COMPUTE_SHADER);
  const field = page.getByLabel("workgroup-size");
  const row = page.getByRole("row").filter({ has: field });
  await openTab(page, "Facts");
  assert.doesNotMatch(await row.innerText(), /given/);

  await field.fill("16,1,1");
  await field.press("Enter");
  await row.getByText("given", { exact: true }).waitFor();
  const { bytes } = await download(await openTab(page, "WGSL"), ".wgsl");
  assert.match(bytes.toString(), /@workgroup_size\(16, 1, 1\)/);

  await openTab(page, "Facts");
  await field.fill("many");
  await field.press("Enter");
  await page.locator(".diagnostics", { hasText: "many" }).waitFor();
  await (await openTab(page, "Facts")).getByRole("button", { name: "Undo changes" }).click();
  await page.locator(".summary .success").waitFor();
});

test("an error leads to its instruction", async (context) => {
  const page = await site.open(context);
  await drop(page, scratchFile("refused.bin", UNTRANSLATABLE.bytes));
  assert.match(await page.getByRole("status").innerText(), /2 errors/);
  await page.getByRole("button", { name: "s_sethalt 1" }).click();
  const mark = await page.locator(".code .mark").boundingBox();
  const line = await page.locator(".token-operation", { hasText: "s_sethalt" }).boundingBox();
  assert.ok(mark && line && mark.y <= line.y && line.y + line.height <= mark.y + mark.height);
});

test("text from a file stays text", async (context) => {
  const page = await site.open(context);
  const markup = "<marquee>";
  const shaders = [{ stage: "compute", code: markup, address: "0x100", state: {} }];
  const capture = { version: 1, isa: "rdna2", shaders, memory: [], dispatch: [1, 1, 1] };
  await drop(page, scratchFile("capture.json", JSON.stringify(capture)));
  assert.ok((await page.getByRole("tabpanel").innerText()).includes(markup));
  assert.equal(await page.locator("marquee").count(), 0);
});

test("a trap is reported, and a new worker takes over", async (context) => {
  const page = await site.open(context);
  const [worker] = page.workers();
  assert.ok(worker);
  // No known input causes a trap, so the clock does, from deep inside the translator.
  await worker.evaluate(() => {
    performance.now = () => {
      throw new WebAssembly.RuntimeError("unreachable");
    };
  });
  await Promise.all([worker.waitForEvent("close"), drop(page, COMPUTE_SHADER)]);
  assert.match(await page.getByRole("tabpanel").innerText(), /the translator crashed/);

  await page.getByRole("button", { name: "Aurora on Switch" }).click();
  await settled(page, "Aurora on Switch");
  assert.match(await page.getByRole("status").innerText(), /Translated/);
});

test("the arrow keys move along the tabs", async (context) => {
  const page = await site.open(context);
  await page.getByRole("tab", { name: "Disassembly" }).press("ArrowRight");
  assert.equal(await page.getByRole("tab", { selected: true }).innerText(), "SPIR-V");
  await page.keyboard.press("ArrowLeft");
  await page.keyboard.press("ArrowLeft");
  assert.equal(await page.getByRole("tabpanel", { name: "Diagnostics" }).count(), 1);
});

test("no tab makes a narrow window scroll sideways", async (context) => {
  const page = await site.open(context, { viewport: { width: 360, height: 740 } });
  for (const tab of ["Disassembly", "SPIR-V", "WGSL", "Bindings", "Facts", "Diagnostics"]) {
    await openTab(page, tab);
    assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 360, tab);
  }
});
