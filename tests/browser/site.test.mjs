// The built page as a site: links, reloads, offline use, its security policy and accessibility.
// Every test here serves it from a sub-path, and fails on a console error or a foreign request.
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { after, test } from "node:test";
import axe from "axe-core";
import { scratchFolder } from "../../scripts/lib/scratch.mjs";
import { UNTRANSLATABLE } from "../support/dumps.mjs";
import { FROZEN } from "../support/frozen.mjs";
import { download, drop, openPane, openSheet, settled, startSite } from "../support/site.mjs";
import { arithmetic, line } from "../support/workbench.mjs";

const site = await startSite({ hasWebGpu: false });
const scratch = scratchFolder();
after(async () => {
  await site.close();
  scratch.remove();
});

const QUIET = { link: "#demo=wireframe-ps5&panes=machine" };

/** @typedef {import("playwright-core").Page} Page */

/** @param {Page} page */
const shownPanes = (page) => page.locator(".pane-title h3").allInnerTexts();

/**
 * Runs in the browser: replaces what the page has saved.
 * @param {Record<string, any>} records A shelf's blob is in Base64.
 */
async function saveFrozenWorkspace(records) {
  for (const shelf of Object.values(records).filter((record) => "blob" in record)) {
    shelf.blob = new Blob([Uint8Array.from(atob(shelf.blob), (byte) => byte.charCodeAt(0))]);
  }
  // As in a new tab, which remembers no shader of its own.
  history.replaceState(null, "");
  const opening = indexedDB.open("shaderlift");
  await new Promise((resolve) => opening.addEventListener("success", resolve));
  const writing = opening.result.transaction("workspace", "readwrite");
  for (const [key, value] of Object.entries(records))
    writing.objectStore("workspace").put(value, key);
  await new Promise((resolve) => writing.addEventListener("complete", resolve));
}

test("the bare address opens a demo, whose first translation needs only a small module", async (context) => {
  const page = await site.open(context);
  assert.deepEqual(await shownPanes(page), ["Machine code", "WGSL", "Preview"]);
  assert.match(await page.getByRole("region", { name: "Preview" }).innerText(), /WebGPU/);

  await page.route("**/full*.wasm", () => {});
  await page.reload();
  await page.getByText("Translated", { exact: true }).waitFor();
  await page.getByRole("region", { name: "WGSL" }).locator(".cm-line").first().waitFor();
});

test("a link carries a demo and its options, and never a user's dump", async (context) => {
  const link =
    "#v=1&demo=aurora-switch&panes=glsl,machine&sheet=facts&glsl=es&spirv=webgpu&fact.fragment.stage=fragment&name.a=b";
  const page = await site.open(context, { link });
  await settled(page, "Aurora");
  assert.deepEqual(await shownPanes(page), ["Machine code", "GLSL"]);
  assert.match(await page.getByRole("row", { name: /^stage/ }).innerText(), /given/);
  await line(page.getByRole("region", { name: "GLSL" }), "#version 300 es").waitFor();
  assert.equal(page.url(), site.url + link);

  await drop(page, scratch.write("secret.bin", arithmetic(1)));
  assert.equal(page.url(), site.url);
  await page.goBack();
  await settled(page, "Aurora");

  await page.goto(`${site.url}#v=2&demo=ocean-ps5`);
  await page.getByText("This link is of version 2").waitFor();
  await page.goto(`${site.url}#demo=nowhere`);
  await page.getByText("no demo called “nowhere”").waitFor();
});

test("the workspace survives a reload, and the page then works offline", async (context) => {
  const page = await site.open(context, { ...QUIET, serviceWorkers: "allow" });
  scratch.write("kept/a.bin", arithmetic(1.25));
  await drop(page, path.dirname(scratch.write("kept/b.bin", arithmetic(2.75))));
  await page.getByRole("option", { name: "b.bin" }).click();
  await openPane(page, "WGSL");
  await (await openSheet(page, "Facts")).getByLabel("workgroup-size").fill("4,4,1");
  await page.keyboard.press("Enter");
  await page.getByRole("button", { name: "Theme" }).click();
  await settled(page);
  await page.waitForFunction(() => navigator.serviceWorker.controller);

  site.setOnline(false);
  context.after(() => site.setOnline(true));
  await page.reload();
  await settled(page, "kept/b.bin");
  assert.equal(await page.getByRole("listbox").getByRole("option").count(), 2);
  assert.equal(await page.locator("html").getAttribute("data-theme"), "light");
  const { bytes } = await download(page.getByRole("region", { name: "WGSL" }), ".wgsl");
  assert.match(`${bytes}`, /@workgroup_size\(4, 4.*2\.75/s);
  // Its script and its worker have not been fetched before.
  await (await openPane(page, "Graph")).getByRole("button", { name: "Block at" }).waitFor();
});

test("a workspace of version 1 opens, and a newer one is refused and left alone", async (context) => {
  const page = await site.open(context, { link: "#view=report" });
  const frozen = JSON.parse(fs.readFileSync(path.join(FROZEN, "workspace.json"), "utf8"));
  await page.evaluate(saveFrozenWorkspace, frozen);
  await page.reload();
  await page.getByRole("heading", { name: "Translated 3 of 5 shaders" }).waitFor();
  await page.getByRole("link", { name: "Workbench" }).click();
  await settled(page, "sum.bin");
  assert.deepEqual(await shownPanes(page), ["Machine code", "WGSL"]);
  assert.equal(await page.locator("html").getAttribute("data-theme"), "light");
  assert.match(await page.getByRole("row", { name: /^wave/ }).innerText(), /given/);
  const { bytes } = await download(page.getByRole("region", { name: "WGSL" }), ".wgsl");
  assert.match(`${bytes}`, /\btotals\b.*@workgroup_size\(8, 2/s);
  const listed = await page.getByRole("listbox").getByRole("option").allInnerTexts();
  assert.match(listed.join(), /cut short.*vertex \+ fragment.*vertex\.bin.*sum\.bin.*s_trap/s);
  await page.getByRole("option", { name: "fragment.bin" }).click();
  await page.getByRole("group", { name: "Stage in view" }).waitFor();
  await settled(page);

  await page.evaluate(saveFrozenWorkspace, { desk: { version: 2 } });
  for (let visit = 0; visit < 2; visit++) {
    await page.reload();
    await page.getByText("the saved workspace is of version 2").waitFor();
  }
});

test("the security policy refuses inline scripts and styles", async (context) => {
  const page = await site.open(context, { ...QUIET, expectedErrors: /Content Security Policy/ });
  const policy = await page.locator("meta[http-equiv]").getAttribute("content");
  assert.match(policy ?? "", /^default-src 'self';/);
  assert.doesNotMatch(policy ?? "", /'unsafe-|\*|:/);
  await assert.rejects(
    page.addScriptTag({ content: "document.title = 'ran'" }),
    /Content Security Policy/,
  );
  await assert.rejects(page.addStyleTag({ content: "body { color: red }" }));
  // The editor has its styles all the same.
  const layout = await page
    .locator(".cm-scroller")
    .evaluate((element) => getComputedStyle(element).display);
  assert.equal(layout, "flex");
});

for (const [colorScheme, width] of /** @type {const} */ ([
  ["light", 1440],
  ["dark", 400],
])) {
  test(`every view is clean under axe, and fits: ${colorScheme}, ${width} pixels`, async (context) => {
    const page = await site.open(context, {
      ...QUIET,
      colorScheme,
      viewport: { width, height: 800 },
    });
    await page.evaluate(axe.source);
    /** @param {string} view */
    async function inspect(view) {
      await settled(page);
      const { violations } = /** @type {axe.AxeResults} */ (
        await page.evaluate("axe.run({ resultTypes: ['violations'] })")
      );
      const found = violations.flatMap(({ id, nodes }) =>
        nodes.map(({ html, failureSummary }) => `${id}: ${html}: ${failureSummary}`),
      );
      assert.deepEqual(found, [], view);
      const overflow = await page
        .locator("html, main")
        .evaluateAll((all) => all.map((each) => each.scrollWidth - each.clientWidth));
      assert.deepEqual(overflow, [0, 0], view);
    }

    scratch.write("mixed/a.bin", arithmetic(1.5));
    await drop(page, path.dirname(scratch.write("mixed/b.bin", UNTRANSLATABLE.bytes)));
    for (const { pane, sheet } of [
      { pane: "GLSL", sheet: "Facts" },
      { pane: "Graph", sheet: "Bindings" },
      { pane: "Diff", sheet: "Names" },
    ]) {
      await openPane(page, pane);
      await openSheet(page, sheet);
      await inspect(`${pane} and ${sheet}`);
    }
    await page.keyboard.press("]");
    await openSheet(page, "Diagnostics");
    await inspect("a failure");
    await page.getByRole("button", { name: "List of shaders" }).click();
    await inspect("the list, toggled");
    await page.keyboard.press("?");
    await inspect("a dialog");
    await page.keyboard.press("Escape");
    for (const view of ["Report", "Gallery"]) {
      await page.getByRole("link", { name: view, exact: true }).click();
      await inspect(view);
    }
  });
}
