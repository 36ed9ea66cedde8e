// Measures what the page's first translation loads, and how the page responds to 5,000 dumps and to
// a shader of 50,000 instructions.
import fs from "node:fs";
import path from "node:path";
import { setTimeout } from "node:timers/promises";
import zlib from "node:zlib";
import { readBytes } from "../../tests/support/captures.mjs";
import { writeDistinctDumps } from "../../tests/support/distinct-dumps.mjs";
import { drop, openPane, settled, SITE, startSite } from "../../tests/support/site.mjs";
import { arithmetic } from "../../tests/support/workbench.mjs";
import { providePage, scratch } from "./setup.mjs";
import { table } from "./table.mjs";

/** @typedef {import("playwright-core").Page} Page */

const DUMPS = 5000;
const INSTRUCTIONS = 50_000;
/** The editor, and what the first translation does not wait for. */
const LATER = /\/(?:code-view|linked-code|machine|source|full_bg)-[^/]*$/;

/**
 * @param {Page} page
 * @param {string} url The site's.
 */
async function firstLoad(page, url) {
  /** @type {Set<string>} */
  const loaded = new Set();
  page.context().on("request", (request) => loaded.add(request.url().slice(url.length)));
  await page.reload();
  await settled(page);
  const first = [...loaded].filter((file) => /\.(?:js|wasm)$/.test(file) && !LATER.test(file));
  const [brotli, gzip] = [zlib.brotliCompressSync, zlib.gzipSync].map((compress) => {
    const sizes = first.map((file) => compress(readBytes(path.join(SITE, file))).length);
    return Math.round(sizes.reduce((sum, size) => sum + size) / 1000);
  });
  return `The first translation loads ${brotli} KB with Brotli, or ${gzip} KB with gzip.`;
}

/** @param {import("playwright-core").Locator} scroller */
function scrollThrough(scroller) {
  return scroller.evaluate(async (element) => {
    for (let step = 1; step <= 100; step++) {
      element.scrollTop = (element.scrollHeight * step) / 100;
      await new Promise(requestAnimationFrame);
    }
  });
}

/** @param {Page} page */
async function longestTasks(page) {
  const devtools = await page.context().newCDPSession(page);
  await devtools.send("Performance.enable");
  /** @type {string[][]} */
  const lines = [];

  /** The CPU time of the page's thread so far, in milliseconds. It answers between two tasks. */
  async function threadTime() {
    const { metrics } = await devtools.send("Performance.getMetrics");
    return 1000 * (metrics.find(({ name }) => name === "ThreadTime")?.value ?? NaN);
  }

  /**
   * Notes how long some work takes, and the most CPU time that the page's thread used between two
   * answers. That bounds its longest task, whatever else the machine is doing.
   * @param {string} name
   * @param {() => Promise<unknown>} work
   */
  async function measure(name, work) {
    const start = performance.now();
    let [before, longest] = [await threadTime(), 0];
    const working = work()
      .then(() => settled(page))
      .then(() => true);
    while (!(await Promise.race([working, setTimeout(20, false)]))) {
      const now = await threadTime();
      [before, longest] = [now, Math.max(longest, now - before)];
    }
    lines.push([name, ((performance.now() - start) / 1000).toFixed(1), `${Math.ceil(longest)}`]);
  }

  const folder = scratch("dumps");
  writeDistinctDumps(folder, DUMPS);
  await measure(`Opening ${DUMPS} dumps`, () => drop(page, folder));
  await measure("Scrolling their list in 100 frames", () =>
    scrollThrough(page.getByRole("listbox")),
  );
  await measure("Searching it", () =>
    page.getByLabel("Search the shaders").pressSequentially("42 frag"),
  );
  await measure("Their report", () => page.getByRole("link", { name: "Report" }).click());
  await page.getByRole("link", { name: "Workbench" }).click();

  const long = path.join(scratch("page"), "long.bin");
  fs.writeFileSync(long, arithmetic(1.5, INSTRUCTIONS));
  await measure(`Opening ${INSTRUCTIONS} instructions`, () => drop(page, long));
  await measure("Showing their SPIR-V", () => openPane(page, "SPIR-V"));
  const scroller = page.locator(".cm-scroller").first();
  await measure("Scrolling them in 100 frames", () => scrollThrough(scroller));
  await measure("Following 50 lines in both panes", async () => {
    await scroller.click();
    for (let step = 0; step < 50; step++) await page.keyboard.press("ArrowUp");
  });
  return table(["In the page", "Seconds", "Longest task, ms"], lines);
}

/** @returns {Promise<import("./table.mjs").Result>} */
export async function responsiveness() {
  providePage();
  const site = await startSite({ hasWebGpu: false });
  const page = await site.open({ after() {} }, { link: "#demo=ocean-ps5&panes=machine" });
  page.setDefaultTimeout(900_000);
  const details = [await firstLoad(page, site.url), await longestTasks(page)];
  await site.close();
  return { rows: [], details };
}
