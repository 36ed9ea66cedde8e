// The built page's list, report, panes and sheets, in a browser without WebGPU.
import assert from "node:assert/strict";
import path from "node:path";
import { after, test } from "node:test";
import { strFromU8, unzipSync, zipSync } from "fflate";
import { disassemble, translate } from "shaderlift";
import { scratchFolder } from "../../scripts/lib/scratch.mjs";
import { fixture, readFixture } from "../support/captures.mjs";
import { UNTRANSLATABLE } from "../support/dumps.mjs";
import { download, drop, openPane, openSheet, settled, startSite } from "../support/site.mjs";
import { arithmetic, line, numbered } from "../support/workbench.mjs";

const site = await startSite({ hasWebGpu: false });
const scratch = scratchFolder();
// The tests share a page, since starting the translator costs more than most of them.
const page = await site.open({ after }, { link: "#demo=wireframe-ps5&panes=machine" });
after(async () => {
  await site.close();
  scratch.remove();
});

const rows = () => page.getByRole("listbox", { name: "Your shaders" }).getByRole("option");

/**
 * @param {string} label
 * @param {string} value
 */
async function commit(label, value) {
  await page.getByLabel(label, { exact: true }).fill(value);
  await page.keyboard.press("Enter");
  await settled(page);
}

test("job: find why one of 500 dumps fails, and go to the instruction", async (context) => {
  for (let number = 0; number < 500; number++) {
    const dump = number === 317 ? UNTRANSLATABLE.bytes : arithmetic(0.5);
    scratch.write(`game/shader_${number}.bin`, numbered(dump, number));
  }
  await drop(page, path.join(scratch.root, "game"));
  assert.ok((await rows().count()) < 50, "only the rows in sight exist");

  await page.getByRole("button", { name: "1 failed" }).click();
  await page.getByRole("heading", { name: "Translated 499 of 500 shaders" }).waitFor();
  const saved = await download(page.locator("main"), ".json");
  const { inputs } = /** @type {import("shaderlift/unstable").Report} */ (
    JSON.parse(`${saved.bytes}`)
  );
  assert.deepEqual(
    inputs.filter(({ ok }) => !ok).map((input) => input.path),
    ["game/shader_317.bin"],
  );

  await page
    .getByRole("region", { name: "Unsupported" })
    .getByRole("button", { name: /s_sethalt/ })
    .click();
  await settled(page, "shader_317.bin");
  assert.equal(await rows().count(), 1);
  const marked = page.getByRole("region", { name: "Machine code" }).locator(".line-selected");
  assert.match(await marked.innerText(), /^s_sethalt 1/);
  await (await openSheet(page, "Diagnostics")).getByRole("button", { name: "s_trap 2" }).click();
  await marked.filter({ hasText: "s_trap 2" }).waitFor();

  await context.test("search, filters and keys go along the list", async () => {
    await page.getByRole("button", { name: "Stop filtering by this cause" }).click();
    await page.getByLabel("Status", { exact: true }).selectOption("Failed");
    assert.equal(await rows().getAttribute("title"), "game/shader_317.bin");
    await page.getByLabel("Status", { exact: true }).selectOption("Status");
    await page.getByLabel("Search the shaders").fill("SHADER_49");
    assert.equal(await rows().count(), 11);
    await page.getByLabel("Search the shaders").fill("");
    await page.getByRole("listbox").press("End");
    await settled(page, "shader_499.bin");
    await page.getByRole("option", { name: "shader_499.bin", selected: true }).waitFor();
  });

  await context.test("a saved report is compared with the shaders after a change", async () => {
    await page.getByRole("listbox").press("Delete");
    await page.getByRole("link", { name: "Report" }).click();
    const choosing = page.waitForEvent("filechooser");
    await page.getByRole("button", { name: "Compare with a saved report" }).click();
    await (await choosing).setFiles(scratch.write("before.json", saved.bytes));
    assert.match(
      await page.getByRole("region", { name: "Removed" }).innerText(),
      /shader_499\.bin/,
    );
    assert.match(
      await page.getByRole("region", { name: "Comparison" }).innerText(),
      /499\s+Unchanged/,
    );
  });

  await context.test("the listed shaders are removed", async () => {
    await page.getByRole("link", { name: "Workbench" }).click();
    await page.getByRole("button", { name: "Remove the listed shaders" }).click();
    await page
      .getByRole("dialog", { name: "Remove 499 shaders?" })
      .getByRole("button", { name: "Remove" })
      .click();
    await page.getByRole("listbox", { name: "Demos" }).waitFor();
    await settled(page);
  });
});

test("a dump's panes", async (context) => {
  const [bytes, fileName] = [arithmetic(7.25), "sum.bin"];
  await drop(page, scratch.write(fileName, bytes));
  const machine = page.getByRole("region", { name: "Machine code" });

  await context.test("give the package's output, one by one and as a zip", async () => {
    await page.getByRole("button", { name: "Zip" }).click();
    const zip = unzipSync((await download(page.getByRole("dialog"), ".zip")).bytes);
    const listed = strFromU8(zip["sum.compute.s"] ?? new Uint8Array())
      .trimEnd()
      .split("\n");
    const [listing] = await disassemble(bytes, { fileName });
    assert.deepEqual(
      listed.map((each) => each.split(";")[0]?.trimEnd()),
      listing?.lines.map(({ text }) => text),
    );
    for (const [title, to, readable] of /** @type {const} */ ([
      ["SPIR-V", "spv", false],
      ["SPIR-V", "spvasm", false],
      ["WGSL", "wgsl", true],
      ["GLSL", "glsl", true],
      ["HLSL", "hlsl", false],
      ["MSL", "msl", false],
      ["GLASM", "glasm", false],
    ])) {
      const code = (await translate(bytes, { to, readable, fileName })).modules[0]?.code ?? "";
      const file = await download(await openPane(page, title), `.${to}`);
      assert.deepEqual(
        file.bytes,
        typeof code === "string" ? Buffer.from(code) : Buffer.from(code.buffer),
        to,
      );
      assert.deepEqual(Buffer.from(zip[file.name] ?? []), file.bytes, file.name);
    }
  });

  await context.test("light up each other's lines, both ways", async () => {
    for (const [title, addition] of /** @type {const} */ ([
      ["IR", /fadd/],
      ["SPIR-V", /OpFAdd/],
      ["GLSL", /7\.25/],
    ])) {
      await openPane(page, "Machine code");
      const pane = await openPane(page, title);
      await line(machine, "v_add_f32").click();
      await pane.locator(".line-selected.line-pointed", { hasText: addition }).waitFor();
      await line(machine, "s_endpgm").click();
      await line(pane, addition).hover();
      await machine.locator(".line-pointed", { hasText: "v_add_f32" }).waitFor();
    }
  });

  await context.test("explain an opcode, to the pointer and to the keyboard", async () => {
    await machine.getByText(/^v_mul_f32/).hover();
    assert.match(await machine.getByRole("tooltip").innerText(), /v_mul_f32.*(multipl|×|\*)/is);
    const spirv = await openPane(page, "SPIR-V");
    await spirv.getByText("OpFAdd").click();
    await page.keyboard.press("F1");
    assert.match(await spirv.getByRole("tooltip").innerText(), /OpFAdd.*Arithmetic/s);
  });

  await context.test("search and fold", async () => {
    const glsl = await openPane(page, "GLSL");
    await glsl.getByRole("textbox", { name: "GLSL" }).press("Control+f");
    await page.keyboard.type("7.25");
    await glsl.locator(".cm-searchMatch").first().waitFor();
    await page.keyboard.press("Escape");
    await line(glsl, "void main").click();
    await page.keyboard.press("Control+Shift+BracketLeft");
    await line(glsl, "7.25").waitFor({ state: "detached" });
  });

  await context.test("show how another differs", async () => {
    await drop(page, scratch.write("other.bin", arithmetic(9.5)));
    const diff = await openPane(page, "Diff");
    await diff.getByLabel("Compare with").selectOption(fileName);
    assert.match(await diff.locator(".cm-deletedChunk").innerText(), /7\.25/);
    assert.match(await diff.locator(".cm-changedLine").innerText(), /9\.5/);
  });
});

test("the graph has a box for each block, which leads to its lines", async () => {
  await drop(page, fixture("flow-nested-loops.llvm-w32", "compute.bin"));
  const [listing] = await disassemble(readFixture("flow-nested-loops.llvm-w32", "compute.bin"));
  await openPane(page, "Machine code");
  const graph = await openPane(page, "Graph");
  const boxes = graph.getByRole("button", { name: "Block at" });
  assert.equal(await boxes.count(), listing?.blocks.length);
  assert.ok((await graph.locator(".edge.back").count()) >= 2);
  await boxes.last().press("Enter");
  const last = listing?.lines[listing.blocks.at(-1)?.start ?? 0]?.text;
  await page.locator(".line-selected", { hasText: last }).first().waitFor();
});

test("facts and names translate again, and come back from their sidecar", async () => {
  await drop(page, scratch.write("tuned.bin", arithmetic(1.5)));
  const wgsl = await openPane(page, "WGSL");
  const facts = await openSheet(page, "Facts");
  const row = facts.getByRole("row", { name: "workgroup-size" });
  assert.match(await row.innerText(), /assumed/);

  await commit("workgroup-size", "many");
  assert.match(await wgsl.innerText(), /No WGSL.*many/s);
  await page.getByRole("button", { name: "1 failed" }).waitFor();
  await commit("Another fact", "workgroup-size = 16,1,1");
  assert.match(await row.innerText(), /given/);
  await line(wgsl, "@workgroup_size(16").waitFor();

  const names = await openSheet(page, "Names");
  const generated = await names.locator("code").first().innerText();
  await commit(`New name for ${generated}`, "totals");
  await wgsl.getByRole("textbox", { name: "WGSL" }).press("Control+f");
  await page.keyboard.type("totals");
  await page.keyboard.press("Enter");
  await page.keyboard.press("Escape");
  await page.keyboard.press("F2");
  await commit("New name", "sums");
  const renamed = await download(wgsl, ".wgsl");
  assert.match(`${renamed.bytes}`, /\bsums\b/);

  const sidecar = await download(names, "sidecar");
  scratch.write(`again/${sidecar.name}`, sidecar.bytes);
  await drop(page, path.dirname(scratch.write("again/tuned.bin", arithmetic(1.5))));
  assert.deepEqual((await download(wgsl, ".wgsl")).bytes, renamed.bytes);
});

test("a changed fact keeps the reader's place, and the lines stay linked", async () => {
  await drop(page, scratch.write("long.bin", arithmetic(1.5, 300)));
  const [machine, spirv] = [await openPane(page, "Machine code"), await openPane(page, "SPIR-V")];
  await openSheet(page, "Facts");
  const scroller = spirv.locator(".cm-scroller");
  await scroller.evaluate((element) => element.scrollTo(0, 2000));
  await commit("workgroup-size", "32,1,1");
  assert.ok((await scroller.evaluate((element) => element.scrollTop)) > 1000);

  await scroller.evaluate((element) => element.scrollTo(0, 0));
  await line(spirv, "LocalSize 32 1 1").waitFor();
  await line(machine, "v_cvt_f32_u32").click();
  await spirv.locator(".line-selected", { hasText: "OpConvertUToF" }).waitFor();
});

test("a zip's shaders are listed and linked as a pair, and its names stay text", async () => {
  const markup = "<marquee>fragment.bin";
  const zip = zipSync({
    [markup]: readFixture("triangle.uam", "fragment.bin"),
    "vertex.bin": readFixture("triangle.uam", "vertex.bin"),
  });
  await drop(page, scratch.write("pair.zip", zip), markup);
  assert.equal(await page.locator("marquee").count(), 0);

  await page.getByRole("button", { name: "Link a pair" }).click();
  await page.getByLabel("Link with").selectOption("pair.zip/vertex.bin");
  await page.getByRole("button", { name: "Done" }).click();
  await page
    .getByRole("group", { name: "Stage in view" })
    .getByRole("button", { name: "vertex" })
    .click();
  assert.match(`${(await download(await openPane(page, "WGSL"), ".wgsl")).bytes}`, /@vertex/);
});

test("pasted text opens, and what is no shader is named", async () => {
  await page.getByRole("button", { name: "Paste" }).click();
  await page.getByRole("textbox", { name: "Text" }).fill("0x7E020280, 0xBF810000");
  await page.getByRole("button", { name: "Open", exact: true }).click();
  await settled(page, "pasted.txt");
  await line(await openPane(page, "Machine code"), "v1, 0").waitFor();

  await drop(
    page,
    scratch.write("notes.zip", zipSync({ "plan.md": Buffer.from("Nothing to see.") })),
    "",
  );
  await page
    .getByRole("log")
    .getByText(/No shader was found.*plan\.md/)
    .waitFor();
});

test("a trap is reported, and the next shader translates", async () => {
  await drop(page, scratch.write("first.bin", arithmetic(3)));
  await drop(page, scratch.write("second.bin", arithmetic(4)));
  // The first worker is the one that the panes share.
  const [worker] = page.workers();
  // No known input causes a trap, so the clock does, from deep inside the translator.
  await worker?.evaluate(() => {
    const working = performance.now;
    performance.now = () => {
      performance.now = working;
      throw new WebAssembly.RuntimeError("unreachable");
    };
  });
  await page.getByRole("listbox").getByRole("option", { name: "first.bin" }).click();
  await settled(page, "first.bin");
  assert.match(await (await openSheet(page, "Diagnostics")).innerText(), /the translator crashed/);
  await page.getByRole("listbox").getByRole("option", { name: "second.bin" }).click();
  await settled(page, "second.bin");
  assert.match(await page.locator(".summary").innerText(), /Translated/);
});
