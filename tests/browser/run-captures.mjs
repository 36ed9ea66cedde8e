// Runs captures with the npm package in headless Chromium, by executing their WGSL on WebGPU.
//
// With --readable, that is the WGSL that is printed for people.
// The outputs of A/capture.json go to DIR/A/OUTPUT.bin. A capture that fails leaves none.
// Exit status: 0, all ran; 1, some failed and the rest ran; 2, a wrong call.
import fs from "node:fs";
import path from "node:path";
import { parseArgs } from "node:util";
import { buildPackage, PACKAGE_ENTRY } from "../../scripts/lib/artifacts.mjs";
import { readCapture } from "../support/captures.mjs";

const USAGE = "usage: node tests/browser/run-captures.mjs [--readable] --out DIR CAPTURE...";
const SECONDS_FOR_A_CAPTURE = 110;

function readArguments() {
  try {
    const { values, positionals } = parseArgs({
      options: { out: { type: "string" }, readable: { type: "boolean", default: false } },
      allowPositionals: true,
    });
    const { out, readable } = values;
    if (out && positionals.length > 0) return { out, readable, captures: positionals };
  } catch (error) {
    console.error(String(error));
  }
  console.error(USAGE);
  return process.exit(2);
}

/**
 * Runs in the browser. Each capture gets a device of its own, so a lost one costs only that capture.
 * @param {{bytes: Uint8Array, files: Record<string, Uint8Array>, readable: boolean}} capture
 * @returns {Promise<{outputs: [string, Uint8Array][]} | {failure: string}>}
 */
async function runInPage({ bytes, files, readable }) {
  const { assembleOutput, prepare, requestDevice, runJob } = await import("shaderlift/unstable");
  let device;
  try {
    const { job, outputs } = await prepare(bytes, { files, fileName: "capture.json", readable });
    device = await requestDevice();
    const readbacks = await runJob(device, job);
    return { outputs: outputs.map((output) => [output.name, assembleOutput(output, readbacks)]) };
  } catch (error) {
    return { failure: error instanceof Error ? error.message : String(error) };
  } finally {
    device?.destroy();
  }
}

/**
 * @template T
 * @param {Promise<T>} work
 * @returns {Promise<T>}
 */
function withDeadline(work) {
  return new Promise((resolve, reject) => {
    const overdue = new Error(`no result after ${SECONDS_FOR_A_CAPTURE} seconds`);
    const timer = setTimeout(reject, SECONDS_FOR_A_CAPTURE * 1000, overdue);
    work.then(resolve, reject).finally(() => clearTimeout(timer));
  });
}

const { out, readable, captures } = readArguments();
if (!fs.existsSync(PACKAGE_ENTRY)) buildPackage();
// Playwright is not there until the build has installed it.
const { openPackagePage } = await import("../support/chromium.mjs");

let session;
for (const location of captures) {
  let failure;
  try {
    const { folder, bytes, files } = readCapture(location);
    session ??= await openPackagePage();
    const result = await withDeadline(session.page.evaluate(runInPage, { bytes, files, readable }));
    if ("failure" in result) failure = result.failure;
    else writeOutputs(path.join(out, path.basename(path.resolve(folder))), result.outputs);
  } catch (error) {
    failure = String(error);
    // The browser may have crashed or hung, so the next capture gets a new one.
    await session?.close();
    session = undefined;
  }
  if (failure !== undefined) {
    console.error(`${location}: ${failure}`);
    process.exitCode = 1;
  }
}
await session?.close();

/**
 * @param {string} folder
 * @param {[string, Uint8Array][]} outputs
 */
function writeOutputs(folder, outputs) {
  const unfit = outputs.find(([name]) => name !== path.basename(name));
  if (unfit) throw new Error(`\`${unfit[0]}\` cannot name an output`);
  fs.mkdirSync(folder, { recursive: true });
  for (const [name, bytes] of outputs) fs.writeFileSync(path.join(folder, `${name}.bin`), bytes);
}
