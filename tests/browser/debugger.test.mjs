// The debugger and Verify, on the built page.
import assert from "node:assert/strict";
import { after, test } from "node:test";
import axe from "axe-core";
import { scratchFolder } from "../../scripts/lib/scratch.mjs";
import { fixture } from "../support/captures.mjs";
import { longWave } from "../support/long-wave.mjs";
import { drop, openPane, settled, startSite } from "../support/site.mjs";
import { arithmetic, line } from "../support/workbench.mjs";

const site = await startSite();
const scratch = scratchFolder();
after(async () => {
  await site.close();
  scratch.remove();
});

const QUIET = { link: "#demo=ocean-ps5&panes=machine" };

/** @typedef {import("playwright-core").Page} Page */
/** @typedef {import("playwright-core").Locator} Locator */

/**
 * @param {Page} page
 * @param {string} keys
 */
async function press(page, keys) {
  await page.keyboard.press(keys);
  await settled(page);
}

/**
 * The names and values that a part of the debugger lists.
 * @param {Locator} area
 */
async function listed(area) {
  const values = await area.locator("dd").allInnerTexts();
  const names = await area.locator("dt").allInnerTexts();
  return Object.fromEntries(names.map((name, index) => [name, values[index]]));
}

/** @param {Page} page */
async function assertAccessible(page) {
  await page.evaluate(axe.source);
  const { violations } = /** @type {axe.AxeResults} */ (
    await page.evaluate("axe.run('.debugger, .verify', { resultTypes: ['violations'] })")
  );
  const found = violations.flatMap(({ id, nodes }) => nodes.map(({ html }) => `${id}: ${html}`));
  assert.deepEqual(found, []);
}

/** Runs in the browser: makes the GPU compute 3.5 for 2.5, and swap the first two colours. */
function spoilTranslations() {
  const create = GPUDevice.prototype.createShaderModule;
  GPUDevice.prototype.createShaderModule = function ({ code, ...rest }) {
    const wrong = code
      .replaceAll(/\b2\.5/g, "3.5")
      .replace(/(@fragment[^]*return )([^;]+);/, "$1($2).yxzw;");
    return create.call(this, { ...rest, code: wrong });
  };
}

for (const [name, opcode] of /** @type {const} */ ([
  ["triangle.aco-w32", /exp mrt0/],
  ["triangle.uam", /EXIT/],
])) {
  test(`a clicked pixel of ${name} is stepped to the export of its value`, async (context) => {
    const page = await site.open(context, QUIET);
    await drop(page, fixture(name));
    const preview = await openPane(page, "Preview");
    await preview.locator("canvas").first().click();
    const inspector = preview.getByRole("status", { name: "Picked pixel" });
    const pixel = (await inspector.locator("dd:not(.muted)").allInnerTexts()).map(Number);
    assert.equal(new Set(pixel).size, 4, `${pixel} has channels that could be mixed up`);
    await inspector.getByRole("button", { name: "Debug" }).click();
    await settled(page);

    const pane = page.getByRole("region", { name: "Debugger", exact: true });
    const writes = pane.getByRole("group", { name: "Writes" });
    while (!(await writes.isVisible())) {
      assert.doesNotMatch(await pane.getByRole("status").innerText(), /ended/);
      await page.keyboard.press("F10");
    }
    assert.match(await pane.locator(".line-current").innerText(), opcode);
    const exported = await listed(writes);
    pixel.forEach((value, channel) => {
      // The GPU interpolates in its own way, so the last bits may differ.
      const error = Math.abs(Number(exported[`color0.${"rgba"[channel]}`]) - value);
      assert.ok(error < 1e-4, `${JSON.stringify(exported)} is not ${pixel}`);
    });
    const machine = await openPane(page, "Machine code");
    assert.match(await machine.locator(".line-selected").innerText(), opcode);
  });
}

test("a thread's long wave is walked both ways by keyboard", async (context) => {
  const page = await site.open(context, { ...QUIET, colorScheme: "dark" });
  await drop(page, scratch.write("loop.bin", longWave(3000)));
  const pane = await openPane(page, "Debugger");
  await pane.getByRole("spinbutton", { name: "x" }).fill("5");
  await press(page, "Enter");
  const [position, operands] = [pane.getByRole("status"), pane.getByLabel("This instruction")];
  assert.equal(await position.innerText(), "Step 0 of 12,007");
  await pane.getByRole("button", { name: "Float" }).click();

  await line(pane, "v_add_f32").click();
  for (const keys of ["F9", "F8", "F8"]) await press(page, keys);
  assert.equal(await position.innerText(), "Step 6 of 12,007 · Breakpoint");
  assert.deepEqual(await listed(operands), { v1: "6 → 7" });
  await press(page, "F10");
  const changed = await pane.getByLabel("Vector registers").locator("mark").allInnerTexts();
  assert.deepEqual(changed.slice(0, 3), ["2", "3", "4"]);

  await press(page, "Alt+KeyN");
  assert.deepEqual(await listed(operands), { v2: "-3005 → NaN" });
  await press(page, "Shift+F8");
  assert.deepEqual(await listed(operands), { v1: "3004 → 3005" });
  await press(page, "Shift+F10");
  assert.match(await operands.innerText(), /s_cbranch_scc1/);
  await press(page, "Alt+KeyW");
  await pane.getByRole("button", { name: "Hex" }).click();
  const written = await listed(pane.getByRole("group", { name: "Writes" }));
  assert.deepEqual(written, { "buffer0+0x14": "0x453bd000" });
  await assertAccessible(page);
});

test("Verify passes a right translation, and leads from a wrong one's difference to its store", async (context) => {
  const page = await site.open(context, QUIET);
  await drop(page, scratch.write("sum.bin", arithmetic(1.5)));
  const pane = await openPane(page, "Verify");
  async function verdict() {
    await pane.getByRole("button", { name: "Verify", exact: true }).click();
    await settled(page);
    return pane.getByRole("alert").innerText();
  }
  assert.match(await verdict(), /agrees/);
  await page.evaluate(spoilTranslations);
  assert.match(await verdict(), /differs/);
  await pane.getByRole("button", { name: "Float" }).click();
  const row = pane.getByRole("row", { name: "word 2 " });
  assert.deepEqual(await row.getByRole("cell").allInnerTexts(), ["word 2", "8.75", "12.25"]);
  await row.getByRole("button").click();
  await settled(page);
  const writes = page.getByRole("group", { name: "Writes" });
  assert.deepEqual(await listed(writes), { "buffer0+0x8": "8.75" });

  await drop(page, fixture("triangle.uam"));
  assert.equal(await pane.getByRole("alert").count(), 0);
  assert.match(await verdict(), /differs/);
  await pane.getByRole("img", { name: "Difference" }).click();
  await settled(page);
  assert.match(await page.getByRole("combobox", { name: "Lane" }).innerText(), /at 3\d, 3\d ●/);
  await assertAccessible(page);
});
