// Checks that shaders translate with nothing but their code, to output that others accept.
import { spawnSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { ShaderliftError, translate } from "shaderlift";
import { readBytes } from "./captures.mjs";
import { openPackagePage } from "./chromium.mjs";
import { isBeyondWebGpu, lacksJumpTable } from "./refusals.mjs";

/** The stages that WebGPU has. An RDNA shader of any other needs its registers. */
const HOST_STAGES = ["compute", "vertex", "fragment"];
/** What yuzu calls each stage, in the name of a Maxwell dump that has no header. */
const YUZU_STAGES = {
  compute: "CS",
  vertex: "VB",
  "tess-control": "TC",
  "tess-eval": "TE",
  geometry: "GS",
  fragment: "FS",
};
const HEADER_BYTES = 80;

/** @typedef {{label: string, stage: string, bytes: Uint8Array, fileName: string}} Dump */

/**
 * A Maxwell shader as yuzu dumps it.
 * @param {Uint8Array} bytes
 * @param {keyof typeof YUZU_STAGES} stage
 */
export function withoutHeader(bytes, stage) {
  const fileName = `${YUZU_STAGES[stage]}0123456789abcdef.ash`;
  return { bytes: bytes.slice(stage === "compute" ? 0 : HEADER_BYTES), fileName };
}

/**
 * Each shader of a capture under a meaningless name, and a Maxwell one without its header too.
 * @param {string} folder
 * @returns {Dump[]}
 */
function dumpsOf(folder) {
  const { isa } = JSON.parse(fs.readFileSync(path.join(folder, "capture.json"), "utf8"));
  const stages = /** @type {(keyof typeof YUZU_STAGES)[]} */ (Object.keys(YUZU_STAGES));
  return stages.flatMap((stage) => {
    const label = path.join(folder, `${stage}.bin`);
    if (!fs.existsSync(label)) return [];
    const whole = { label, stage, bytes: readBytes(label), fileName: "dump.bin" };
    if (isa !== "maxwell") return HOST_STAGES.includes(stage) ? [whole] : [];
    const cut = {
      label: `${label} without its header`,
      stage,
      ...withoutHeader(whole.bytes, stage),
    };
    return stage === "compute" ? [whole] : [whole, cut];
  });
}

/**
 * Translates the captures' shaders alone. spirv-val must accept the SPIR-V, and Chromium the WGSL
 * of a stage that it has.
 * @param {string[]} folders
 */
export async function checkBareDumps(folders) {
  const dumps = folders.flatMap(dumpsOf);
  const distinct = new Map(dumps.map((dump) => [Buffer.from(dump.bytes).toString("hex"), dump]));
  const { page, close } = await openPackagePage();
  try {
    const device = await page.evaluateHandle(async () =>
      (await import("shaderlift/unstable")).requestDevice(),
    );
    const failures = [];
    let [beyondWebGpu, lackingTables] = [0, 0];
    for (const dump of distinct.values()) {
      const spirv = await spirvProblem(dump).catch(refusal);
      if (spirv && lacksJumpTable(spirv)) lackingTables++;
      else if (spirv) failures.push(`${dump.label}: ${spirv}`);
      else if (HOST_STAGES.includes(dump.stage)) {
        const wgsl = await wgslProblem(dump, device).catch(refusal);
        if (wgsl && isBeyondWebGpu(wgsl)) beyondWebGpu++;
        else if (wgsl) failures.push(`${dump.label}: ${wgsl}`);
      }
    }
    return { checked: distinct.size, beyondWebGpu, lackingTables, failures };
  } finally {
    await close();
  }
}

/** @param {unknown} error */
function refusal(error) {
  if (error instanceof ShaderliftError) return error.message;
  throw error;
}

/** @param {Dump} dump */
async function spirvProblem({ bytes, fileName, stage }) {
  const { modules, shaders } = await translate(bytes, { fileName });
  const found = shaders[0]?.stage;
  if (found !== stage) return `it was taken for a ${found} shader`;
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
 * @param {Dump} dump
 * @param {import("playwright-core").JSHandle<GPUDevice>} device
 */
async function wgslProblem({ bytes, fileName }, device) {
  const { modules } = await translate(bytes, { fileName, to: "wgsl" });
  const texts = modules.map(({ code }) => code);
  return device.evaluate(async (gpu, codes) => {
    const infos = codes.map((code) => gpu.createShaderModule({ code }).getCompilationInfo());
    const messages = (await Promise.all(infos)).flatMap((info) => info.messages);
    const error = messages.find(({ type }) => type === "error");
    return error && `Chromium, line ${error.lineNum}: ${error.message}`;
  }, texts);
}
