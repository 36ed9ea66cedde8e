// Times each phase of translation, natively and in WebAssembly. docs/performance.md has the method.
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { capturesIn, CORPUS, FIXTURES, ISAS, readCapture } from "../tests/support/captures.mjs";
import { buildPackage, IS_QUICK, nativeProgram } from "./lib/artifacts.mjs";
import { report } from "./lib/bench-report.mjs";
import { fail, outputOf, run, say } from "./lib/shell.mjs";

/** @typedef {import("./lib/bench-report.mjs").Sample} Sample */

const ROUNDS = 7;
const FORMATS = /** @type {const} */ (["spv", "wgsl"]);

/**
 * @param {string[]} folders
 * @param {(typeof FORMATS)[number]} to
 * @returns {Sample[]}
 */
function timeNatively(folders, to) {
  const program = nativeProgram(IS_QUICK ? "debug" : "release", "examples", "time_phases");
  const printed = outputOf(program, [to, `${ROUNDS}`, ...folders]);
  if (printed === undefined) fail("the native benchmark failed");
  return printed
    .split("\n")
    .filter(Boolean)
    .map((line) => JSON.parse(line));
}

/**
 * @param {string[]} folders
 * @param {(typeof FORMATS)[number]} to
 */
async function timeInWasm(folders, to) {
  const { ShaderliftError, translate } = await import("shaderlift");
  const captures = folders.map(readCapture);
  /** @type {Sample[]} */
  const samples = [];
  for (let round = 0; round < ROUNDS; round++) {
    for (const { folder, bytes, files } of captures) {
      try {
        const start = performance.now();
        const { shaders, timings } = await translate(bytes, { to, files, timings: true });
        const milliseconds = performance.now() - start;
        const instructions = shaders.reduce((sum, shader) => sum + shader.instructions, 0);
        samples.push({ folder, instructions, milliseconds, timings });
      } catch (error) {
        if (!(error instanceof ShaderliftError)) throw error;
      }
    }
  }
  return samples;
}

const EXAMPLE = ["--locked", "--package", "shaderlift", "--example", "time_phases"];
if (!IS_QUICK) EXAMPLE.push("--release");
const hasCorpus = fs.existsSync(CORPUS);

buildPackage();
say("Compiling the native benchmark");
run("cargo", ["build", ...EXAMPLE], { isProgress: true });

const build = IS_QUICK ? "unoptimised" : "optimised";
console.log(`${os.cpus()[0]?.model}, one thread, Node ${process.versions.node}, ${build}.`);
for (const isa of ISAS) {
  const captureFolders = capturesIn(path.join(hasCorpus ? CORPUS : FIXTURES, isa));
  const set = { name: `${isa} ${hasCorpus ? "corpus" : "fixtures"}`, size: captureFolders.length };
  for (const to of FORMATS) {
    say(`Timing ${set.size} captures to ${to}, ${ROUNDS} times each`);
    console.log(report(`To ${to}, natively`, set, timeNatively(captureFolders, to)));
    console.log(report(`To ${to}, in WebAssembly`, set, await timeInWasm(captureFolders, to)));
  }
}
