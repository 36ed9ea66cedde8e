// Uses the built page as a person would.
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { ROOT } from "../../scripts/lib/shell.mjs";
import { launchChromium } from "./chromium.mjs";
import { serve } from "./server.mjs";

/** @typedef {import("playwright-core").Page} Page */

/** The production build, unless the environment names another. */
export const SITE = process.env.SHADERLIFT_SITE ?? path.join(ROOT, "www", "dist");

/** @param {{hasWebGpu?: boolean}} [options] */
export async function startSite(options) {
  const browser = await launchChromium(options);
  const server = await serve(SITE);
  return {
    url: server.url,
    setOnline: server.setOnline,
    /**
     * Opens the page for one test, which fails if the page logs an error or sends anything.
     * Unless asked, it prefers no motion, which spares the software GPU, and keeps no offline copy.
     * @param {{after(hook: () => Promise<void>): void}} test
     * @param {import("playwright-core").BrowserContextOptions & {link?: string, expectedErrors?: RegExp}} [options] `link` is
     *   added to the site's address.
     */
    async open(test, { link = "", expectedErrors, ...preferences } = {}) {
      const viewport = { width: 1440, height: 900 };
      const page = await browser.newPage({
        viewport,
        reducedMotion: "reduce",
        serviceWorkers: "block",
        ...preferences,
      });
      page.setDefaultTimeout(60_000);
      /** @type {string[]} */
      const problems = [];
      page.on("pageerror", (error) => problems.push(String(error)));
      page.on("console", (entry) => entry.type() === "error" && problems.push(entry.text()));
      page.on("request", (request) => {
        const isOwn = request.method() === "GET" && request.url().startsWith(server.url);
        if (!isOwn) problems.push(`${request.method()} ${request.url()}`);
      });
      test.after(async () => {
        await page.close();
        assert.deepEqual(
          problems.filter((problem) => !expectedErrors?.test(problem)),
          [],
        );
      });
      await page.goto(server.url + link);
      await settled(page);
      return page;
    },
    async close() {
      server.close();
      await browser.close();
    },
  };
}

/**
 * Waits until nothing is busy, and a shader whose name holds `name` is in view.
 * @param {Page} page
 * @param {string} [name]
 */
export async function settled(page, name) {
  await page.locator(name ? ".summary h2" : "main", { hasText: name }).waitFor();
  // One step's end starts the next a frame or two later.
  const calm = await page.evaluateHandle(() => ({ frames: 0 }));
  await page.waitForFunction((count) => {
    count.frames = document.querySelector('[aria-busy="true"]') ? 0 : count.frames + 1;
    return count.frames > 4;
  }, calm);
}

/**
 * Drags a file or a folder from the disk onto the page, and waits for the result.
 * @param {Page} page
 * @param {string} location
 * @param {string} [name] Part of the name of the shader that opens. With "", any outcome will do.
 */
export async function drop(page, location, name = path.basename(location)) {
  const devtools = await page.context().newCDPSession(page);
  const data = { items: [], files: [location], dragOperationsMask: 1 };
  for (const type of /** @type {const} */ (["dragEnter", "dragOver", "drop"])) {
    await devtools.send("Input.dispatchDragEvent", { type, x: 200, y: 200, data });
  }
  await settled(page, name);
}

/**
 * Brings a pane into view by its title, and returns it.
 * @param {Page} page
 * @param {string} name
 */
export async function openPane(page, name) {
  const button = page
    .getByRole("group", { name: "Panes" })
    .getByRole("button", { name, exact: true });
  const pane = page.getByRole("region", { name, exact: true });
  // Touching a pane keeps it from giving way to the next.
  if ((await button.getAttribute("aria-pressed")) === "true")
    await pane.dispatchEvent("pointerdown");
  else await button.click();
  await settled(page);
  return pane;
}

/**
 * Opens one of the sheets below the panes, and returns it.
 * @param {Page} page
 * @param {string} name
 */
export async function openSheet(page, name) {
  const button = page.getByRole("group", { name: "Sheets" }).getByRole("button", { name });
  if ((await button.getAttribute("aria-expanded")) !== "true") await button.click();
  await settled(page);
  return page.getByRole("region", { name, exact: true });
}

/**
 * Clicks the download button for an extension, and returns the file.
 * @param {import("playwright-core").Locator} area
 * @param {string} extension
 */
export async function download(area, extension) {
  const [file] = await Promise.all([
    area.page().waitForEvent("download"),
    area.getByRole("button", { name: `Download ${extension}`, exact: true }).click(),
  ]);
  return { name: file.suggestedFilename(), bytes: fs.readFileSync(await file.path()) };
}
