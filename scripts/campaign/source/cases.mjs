// Makes source cases of generated programs. The answers come from running them on the host.
import { spawnSync } from "node:child_process";
import path from "node:path";
import { fileURLToPath } from "node:url";
import { hasDerivatives, spell } from "./dialects.mjs";
import { PICTURE, SLOTS } from "./generate.mjs";
import { shadersAround } from "./stages.mjs";

/**
 * @typedef {import("./generate.mjs").Program} Program
 * @typedef {import("../trial.mjs").Files} Files
 */

const HOST_HEADER = fileURLToPath(new URL("host.h", import.meta.url));
/** Where the members of host.h's `Outputs` start, and where it ends. */
const OUTPUTS = { totals: 8192, color: 8304, end: 10352 };
const TEXELS = { dim: "2d", extent: [16, 16, 1], format: "r32uint" };
const TEXEL_BYTES = 16;

/** @param {number} side 2 covers half of the target, and 4 all of it. */
const triangle = (side) => `#version 450
void main() { gl_Position = vec4(vec2(gl_VertexIndex & 1, gl_VertexIndex >> 1) * ${side} - 1, 0, 1); }
`;

/**
 * The picture in the corner of a target that is so many times as wide and as high.
 * @param {Uint8Array} picture
 * @param {number} scale
 */
function inCorner(picture, scale) {
  const [target, row] = [new Uint8Array(picture.length * scale ** 2), PICTURE.width * TEXEL_BYTES];
  for (let y = 0; y < PICTURE.height; y++) {
    target.set(picture.subarray(y * row, (y + 1) * row), y * row * scale);
  }
  return target;
}

/** @param {number[]} words */
const bytesOf = (words) => new Uint8Array(Uint32Array.from(words).buffer);

/**
 * Runs programs under the undefined-behaviour sanitizer, and throws if any is not well defined.
 * @param {Program[]} programs
 * @param {string} scratch
 */
function runOnHost(programs, scratch) {
  const executable = path.join(scratch, "host");
  const launches = programs.map(
    ({ groups, threads }, at) => `launch(p${at}::run, ${groups}, ${threads});`,
  );
  const source = [
    ...programs.map((program, at) => `namespace p${at} {\n${spell(program, "host")}}`),
    `int main() { ${launches.join("\n")} }`,
  ].join("\n");
  const checks = ["-fsanitize=undefined,float-cast-overflow", "-fsanitize-undefined-trap-on-error"];
  const flags = ["-w", ...checks, "-include", HOST_HEADER, "-x", "c++", "-", "-o", executable];
  const built = spawnSync("c++", flags, { input: source });
  if (built.status !== 0) throw new Error(`c++ failed: ${built.error ?? built.stderr}`);

  const inputs = programs.flatMap(({ words }) => [...words.data, ...words.params, ...words.totals]);
  const ran = spawnSync(executable, { input: bytesOf(inputs), maxBuffer: Infinity });
  if (ran.status !== 0)
    throw new Error(`a program is not well defined: ${ran.signal ?? ran.stderr}`);
  return ran.stdout;
}

/**
 * @param {Program} program
 * @returns {Files}
 */
function sourcesOf(program) {
  const { dialect, stage, body } = program;
  const text = spell(program, dialect);
  const suffix = { glsl: "comp", opencl: "cl", cuda: "cu", host: "cpp" }[dialect];
  if (stage === "compute") return { [`main.${suffix}`]: text };
  if (stage !== "fragment") return shadersAround(stage, text);
  return { "main.vert": triangle(hasDerivatives(body) ? 2 : 4), "main.frag": text };
}

/**
 * @param {Program} program
 * @param {Uint8Array} outputs
 * @returns {Files}
 */
function caseOf(program, outputs) {
  const { dialect, stage, groups, threads, words } = program;
  const isDrawn = stage !== "compute";
  const size = groups * threads * SLOTS * 4;
  const scale = hasDerivatives(program.body) ? 3 : 1;
  const draw = {
    size: [PICTURE.width * scale, PICTURE.height * scale],
    targets: 1,
    vertices: stage === "fragment" ? 3 : 3 * threads,
    instances: 1,
  };
  const exact = { type: "u32" };
  const description = {
    resources: [
      { binding: 0, kind: "storage", file: "data.bin" },
      { binding: 1, kind: "storage", size, output: "result" },
      { binding: 2, kind: "storage", file: "totals.bin", output: "totals" },
      { binding: 3, kind: "uniform", file: "params.bin" },
      ...(dialect === "glsl" ? [{ binding: 4, kind: "texture", file: "data.bin", ...TEXELS }] : []),
    ],
    cuda: { workgroup_size: [threads, 1, 1] },
    ...(isDrawn ? { draw: { ...draw, depth: false } } : { dispatch: [groups, 1, 1] }),
    compare: { result: exact, totals: exact, ...(isDrawn && { color0: { type: "f32" } }) },
  };
  return {
    "case.json": JSON.stringify(description),
    ...sourcesOf(program),
    "data.bin": bytesOf(words.data),
    "totals.bin": bytesOf(words.totals),
    "params.bin": bytesOf(words.params),
    "expected/result.bin": outputs.subarray(0, size),
    "expected/totals.bin": outputs.subarray(OUTPUTS.totals, OUTPUTS.color),
    ...(isDrawn && {
      "expected/color0.bin": inCorner(outputs.subarray(OUTPUTS.color, OUTPUTS.end), scale),
    }),
  };
}

/**
 * @param {Program[]} programs
 * @param {string} scratch
 */
export function casesOf(programs, scratch) {
  const outputs = runOnHost(programs, scratch);
  return programs.map((program, at) => caseOf(program, outputs.subarray(at * OUTPUTS.end)));
}
