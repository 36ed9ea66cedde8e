// Runs jobs in Chromium for the Rust tests. Each line of input is a job as JSON, and is answered
// by a line with `{ "Ok": readbacks }` or `{ "Err": message }`.
import path from "node:path";
import readline from "node:readline";
import { build } from "vite";
import { ROOT } from "../../scripts/lib/shell.mjs";
import { openPackagePage } from "./chromium.mjs";

/** Bundles the runner from its sources, so that the package need not be built. */
async function runnerScript() {
  const entry = path.join(ROOT, "web/src/webgpu/index.ts");
  const result = await build({
    configFile: false,
    logLevel: "silent",
    build: { write: false, lib: { entry, name: "runner", formats: ["iife"] } },
  });
  const [bundle] = [result].flat();
  if (!bundle || !("output" in bundle)) throw new Error("the runner was not bundled");
  return bundle.output[0].code;
}

/** @param {string} line */
async function runInPage(line) {
  const page = /** @type {any} */ (globalThis);
  try {
    const job = JSON.parse(line);
    for (const item of [...job.buffers, ...job.textures]) item.data = Uint8Array.from(item.data);
    page.device ??= await page.runner.requestDevice();
    /** @type {Uint8Array[]} */
    const readbacks = await page.runner.runJob(page.device, job);
    return JSON.stringify({ Ok: readbacks.map((bytes) => Array.from(bytes)) });
  } catch (error) {
    return JSON.stringify({ Err: String(error) });
  }
}

const content = await runnerScript();
const { page, close } = await openPackagePage();
try {
  await page.addScriptTag({ content });
  for await (const line of readline.createInterface({ input: process.stdin })) {
    console.log(await page.evaluate(runInPage, line));
  }
} finally {
  await close();
}
