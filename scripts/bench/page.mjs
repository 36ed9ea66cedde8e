// How soon the page shows its first picture, and new text after a fact is changed.
import fs from "node:fs";
import path from "node:path";
import { launchChromium } from "../../tests/support/chromium.mjs";
import { serve } from "../../tests/support/server.mjs";
import { drop, openSheet, settled, SITE, startSite } from "../../tests/support/site.mjs";
import { ROOT, say } from "../lib/shell.mjs";
import { providePage, scratch } from "./setup.mjs";
import { generate } from "./shapes.mjs";
import { median, whole } from "./table.mjs";

const [PICTURE_MILLISECONDS, TEXT_MILLISECONDS] = [1000, 16];
const [STARTS, CHANGES] = [9, 9];
/** A compute shader of 1,025 instructions. */
const MAXWELL = path.join(ROOT, "www/src/gallery/captures/maxwell/game-atmosphere.nak/compute.bin");

/** Runs in the page before its own script, and leaves a promise of the time from device to picture. */
function watchForPicture() {
  let deviceAt = NaN;
  const { requestDevice } = GPUAdapter.prototype;
  GPUAdapter.prototype.requestDevice = async function (descriptor) {
    const device = await requestDevice.call(this, descriptor);
    deviceAt ||= performance.now();
    return device;
  };
  const picture = new Promise((resolve) => {
    new MutationObserver(() => {
      if (document.querySelector(".gallery-screen.live")) resolve(performance.now() - deviceAt);
    }).observe(document, { subtree: true, attributes: true });
  });
  Reflect.set(globalThis, "picture", picture);
}

/**
 * In a browser of its own, so that nothing is cached.
 * @returns {Promise<number>}
 */
async function timeFirstPicture() {
  const [browser, server] = [await launchChromium(), await serve(SITE)];
  const page = await browser.newPage({ viewport: { width: 1440, height: 900 } });
  await page.addInitScript(watchForPicture);
  await page.goto(`${server.url}#view=gallery`);
  await page.locator(".gallery-screen.live").first().waitFor();
  const milliseconds = await page.evaluate(() => Reflect.get(globalThis, "picture"));
  server.close();
  await browser.close();
  return milliseconds;
}

/**
 * Runs in the page. It presses Enter in a fact's field, and waits for the editor to hold the result.
 * @param {Element} field
 * @param {string} wanted
 * @returns {Promise<number>}
 */
function timeChange(field, wanted) {
  const editor = document.querySelector('[aria-label="WGSL"] .code-view')?.shadowRoot;
  return new Promise((resolve, reject) => {
    if (!editor) throw new Error("the WGSL is not in view");
    setTimeout(() => reject(new Error(`${wanted} never came`)), 10_000);
    const watcher = new MutationObserver(() => {
      if (!editor.textContent?.includes(wanted)) return;
      resolve(performance.now() - start);
      watcher.disconnect();
    });
    watcher.observe(editor, { subtree: true, childList: true, characterData: true });
    const start = performance.now();
    field.dispatchEvent(new KeyboardEvent("keydown", { key: "Enter" }));
  });
}

/**
 * @param {import("playwright-core").Page} page
 * @param {string} file
 */
async function timeChanges(page, file) {
  await drop(page, file);
  const field = (await openSheet(page, "Facts")).getByLabel("workgroup-size");
  const times = [];
  for (let width = 2; width < 2 + CHANGES; width++) {
    await field.fill(`${width},2,1`);
    times.push(await field.evaluate(timeChange, `@workgroup_size(${width}, 2`));
    await settled(page);
  }
  return times;
}

/** @returns {Promise<import("./table.mjs").Row>} */
async function firstPicture() {
  say("Opening the gallery");
  const times = [];
  for (let start = 0; start < STARTS; start++) times.push(await timeFirstPicture());
  return {
    name: "The page, cold: first gallery picture",
    target: `within ${whole(PICTURE_MILLISECONDS)} ms of the device`,
    figure: `${whole(median(times))} ms; at best ${whole(Math.min(...times))}`,
    isMet: median(times) <= PICTURE_MILLISECONDS,
    method: `Median of ${STARTS} new browsers on SwiftShader, until a demo has drawn its own frame`,
  };
}

/** @returns {Promise<import("./table.mjs").Row[]>} */
async function changedFacts() {
  say("Changing facts");
  const generated = path.join(scratch("page"), "ifs.bin");
  fs.writeFileSync(generated, generate("rdna2", "ifs", 1050));
  const site = await startSite();
  const rows = [];
  for (const [isa, file] of Object.entries({ Maxwell: MAXWELL, "RDNA 2": generated })) {
    const page = await site.open({ after() {} });
    const times = await timeChanges(page, file);
    await page.close();
    rows.push({
      name: `The page: from a changed fact to new text, 1,000 ${isa} instructions`,
      target: `at most ${TEXT_MILLISECONDS} ms`,
      figure: `${median(times).toFixed(1)} ms; at best ${Math.min(...times).toFixed(1)}`,
      isMet: median(times) <= TEXT_MILLISECONDS,
      method: `Median of ${CHANGES} changes with the usual panes, from Enter until the editor holds the readable WGSL`,
    });
  }
  await site.close();
  return rows;
}

/** @returns {Promise<import("./table.mjs").Result>} */
export async function pageLatency() {
  providePage();
  return { rows: [await firstPicture(), ...(await changedFacts())] };
}
