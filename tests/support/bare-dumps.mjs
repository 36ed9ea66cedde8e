// Checks that shaders translate with nothing but their code, to output that others accept.
import { spawnSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { ShaderliftError, translate } from "shaderlift";
import { readBytes } from "./captures.mjs";
import { openPackagePage } from "./chromium.mjs";
import { isBeyondWebGpu } from "./refusals.mjs";

const STAGES = ["compute", "vertex", "fragment"];

/**
 * Translates each compute, vertex and fragment shader of the captures under a meaningless name.
 * spirv-val must accept its SPIR-V, and Chromium its WGSL.
 * @param {string[]} folders
 */
export async function checkBareDumps(folders) {
  const files = folders.flatMap((folder) => STAGES.map((name) => path.join(folder, `${name}.bin`)));
  const present = files.filter((file) => fs.existsSync(file));
  const distinct = [
    ...new Map(present.map((file) => [fs.readFileSync(file, "hex"), file])).values(),
  ];
  const { page, close } = await openPackagePage();
  try {
    const device = await page.evaluateHandle(async () =>
      (await import("shaderlift/unstable")).requestDevice(),
    );
    const failures = [];
    let beyondWebGpu = 0;
    for (const file of distinct) {
      const spirv = await spirvProblem(file).catch(refusal);
      const wgsl = await wgslProblem(file, device).catch(refusal);
      const isExcused = wgsl !== undefined && isBeyondWebGpu(wgsl);
      if (isExcused) beyondWebGpu++;
      const problem = spirv ?? (isExcused ? undefined : wgsl);
      if (problem) failures.push(`${file}: ${problem}`);
    }
    return { checked: distinct.length, beyondWebGpu, failures };
  } finally {
    await close();
  }
}

/** @param {unknown} error */
function refusal(error) {
  if (error instanceof ShaderliftError) return error.message;
  throw error;
}

/** @param {string} file */
async function spirvProblem(file) {
  const { modules, shaders } = await translate(readBytes(file), { fileName: "dump.bin" });
  const stage = shaders[0]?.stage;
  if (stage !== path.basename(file, ".bin")) return `it was taken for a ${stage} shader`;
  if (modules.length === 0) return "it gave no module";
  return modules.map(({ code }) => spirvValComplaint(code)).find(Boolean);
}

/** @param {Uint32Array} words */
export function spirvValComplaint(words) {
  const { status, stderr, error } = spawnSync("spirv-val", ["--target-env", "vulkan1.3", "-"], {
    input: new Uint8Array(words.buffer, words.byteOffset, words.byteLength),
    encoding: "utf8",
  });
  if (error) throw new Error("spirv-val did not run; `npm test` installs it", { cause: error });
  return status === 0 ? undefined : `spirv-val: ${stderr}`;
}

/**
 * @param {string} file
 * @param {import("playwright-core").JSHandle<GPUDevice>} device
 */
async function wgslProblem(file, device) {
  const { modules } = await translate(readBytes(file), { fileName: "dump.bin", to: "wgsl" });
  const texts = modules.map(({ code }) => code);
  return device.evaluate(async (gpu, codes) => {
    const infos = codes.map((code) => gpu.createShaderModule({ code }).getCompilationInfo());
    const messages = (await Promise.all(infos)).flatMap((info) => info.messages);
    const error = messages.find(({ type }) => type === "error");
    return error && `Chromium, line ${error.lineNum}: ${error.message}`;
  }, texts);
}
