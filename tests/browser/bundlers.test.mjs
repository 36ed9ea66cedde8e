// The installed package in a Vite build and a webpack build, on the page's thread and in a worker.
// SHADERLIFT_INSTALL names something else to install than a tarball, such as a git URL.
import assert from "node:assert/strict";
import path from "node:path";
import { after, test } from "node:test";
import { promisify } from "node:util";
import { translate } from "shaderlift";
import { build } from "vite";
import webpack from "webpack";
import { fixture, readBytes } from "../support/captures.mjs";
import { launchChromium } from "../support/chromium.mjs";
import { installInProject } from "../support/project.mjs";
import { serve } from "../support/server.mjs";

const DUMP_FILE = fixture("gallery-aurora.aco-w32", "fragment.bin");
const DUMP = readBytes(DUMP_FILE);
const project = installInProject(process.env.SHADERLIFT_INSTALL);
const browser = await launchChromium({ hasWebGpu: false });
after(async () => {
  await browser.close();
  project.remove();
});

project.write("index.html", '<!doctype html><script type="module" src="./main.js"></script>');
project.write(
  "main.js",
  `import { initialize, translate, translateSync } from "shaderlift";
  globalThis.calls = {
    async here(bytes, to) {
      return (await translate(bytes, { to })).modules[0].code;
    },
    async synchronously(bytes, to) {
      await initialize();
      return translateSync(bytes, { to }).modules[0].code;
    },
    inWorker(bytes, to) {
      const worker = new Worker(new URL("./worker.js", import.meta.url), { type: "module" });
      worker.postMessage({ bytes, to });
      return new Promise((resolve) => (worker.onmessage = ({ data }) => resolve(data.modules[0].code)));
    },
  };`,
);
project.write(
  "worker.js",
  `import { translate } from "shaderlift";
  onmessage = async ({ data: { bytes, to } }) => postMessage(await translate(bytes, { to }));`,
);

/** @param {"wgsl" | "hlsl"} to */
async function expected(to) {
  return (await translate(DUMP, { to })).modules[0]?.code;
}

/**
 * @param {string} site
 * @param {string} [index]
 */
async function checkSite(site, index) {
  const [server, page] = await Promise.all([serve(site, index), browser.newPage()]);
  /** @type {Set<string>} */
  const modules = new Set();
  page.on("request", (request) => request.url().endsWith(".wasm") && modules.add(request.url()));
  /**
   * @param {string} name
   * @param {string} to
   */
  const call = (name, to) =>
    page.evaluate(
      (given) =>
        Reflect.get(globalThis, "calls")[given.name](new Uint8Array(given.bytes), given.to),
      { name, to, bytes: [...DUMP] },
    );
  try {
    await page.goto(server.url);
    for (const name of ["here", "inWorker"]) {
      assert.equal(await call(name, "wgsl"), await expected("wgsl"), name);
    }
    assert.equal(modules.size, 1, "WGSL needs only one instruction set's module");
    assert.equal(await call("synchronously", "wgsl"), await expected("wgsl"));
    assert.equal(await call("here", "hlsl"), await expected("hlsl"));
  } finally {
    await page.close();
    server.close();
  }
}

test("it translates in Node", async () => {
  const script = `
    import { readFileSync } from "node:fs";
    import { translate } from "shaderlift";
    const { modules } = await translate(readFileSync(process.argv[1]), { to: "wgsl" });
    process.stdout.write(modules[0].code);`;
  const printed = project.run(process.execPath, "--input-type=module", "--eval", script, DUMP_FILE);
  assert.equal(printed, await expected("wgsl"));
});

test("it translates in a Vite build", async () => {
  await build({ root: project.folder, base: "./", logLevel: "error", configFile: false });
  await checkSite(path.join(project.folder, "dist"));
});

test("it translates in a webpack build", async () => {
  const site = path.join(project.folder, "packed");
  const compiler = webpack({
    mode: "production",
    context: project.folder,
    entry: "./main.js",
    output: { path: site },
    optimization: { minimize: false },
    performance: false,
  });
  const stats = await promisify(compiler.run.bind(compiler))();
  assert.equal(stats?.toString("errors-warnings"), "webpack compiled successfully");
  await checkSite(site, '<!doctype html><script src="main.js"></script>');
});
