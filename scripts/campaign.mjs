// Runs generated programs, and fails if any is translated wrongly. docs/testing.md has the method.
//
//   npm run campaign -- [SUITE...] [--seed=N] [--share=X]
//
// Without a seed, the programs are fresh, and the seed is printed. `--share=0.1` runs a tenth as many.
import { randomInt } from "node:crypto";
import { parseArgs } from "node:util";
import { nativeProgram } from "./lib/artifacts.mjs";
import { installNodePackages } from "./lib/install.mjs";
import { provideOracles } from "./lib/oracles.mjs";
import { attempt, fail, run, say } from "./lib/shell.mjs";
import { runSuites } from "./lib/suites.mjs";

const { values } = parseArgs({
  options: { seed: { type: "string" }, share: { type: "string" }, quick: { type: "boolean" } },
  allowPositionals: true,
});
const seed = values.seed ?? `${randomInt(2 ** 40)}`;
const share = Number(values.share ?? 1);
if (!/^\d+$/.test(seed) || !(share > 0)) fail("the seed and the share must be positive numbers");
// The suites' own processes get the same arguments.
if (!values.seed) process.argv.push(`--seed=${seed}`);

/** Lavapipe's compiler takes nearly all the time, and is quickest so. */
const LAVAPIPE = {
  GALLIVM_PERF: "nopt",
  LP_NATIVE_VECTOR_WIDTH: "128",
  LP_NUM_THREADS: "0",
  MESA_SHADER_CACHE_DISABLE: "true",
};

/** @param {number} count */
const range = (count) => ["--seed", seed, "--count", `${Math.ceil(count * share)}`];

/**
 * @param {string} isa
 * @param {number} count
 * @param {string[]} options
 */
function machineCode(isa, count, ...options) {
  const args = ["--isa", isa, ...range(count), ...options];
  return attempt(nativeProgram("campaign", "generate"), args, { env: LAVAPIPE });
}

/**
 * Runs both instruction sets, even after a failure.
 * @param {number} count
 * @param {string[]} options
 */
function both(count, ...options) {
  return ["rdna2", "maxwell"].map((isa) => machineCode(isa, count, ...options)).every(Boolean);
}

/**
 * @param {string} name
 * @param {number} count
 */
function fromSource(name, count) {
  const quick = values.quick ? ["--quick"] : [];
  return attempt(process.execPath, [`scripts/campaign/${name}.mjs`, ...range(count), ...quick]);
}

await runSuites(
  {
    rdna2: () => machineCode("rdna2", 20_000, "--on", "vulkan", "--size", "4"),
    maxwell: () => machineCode("maxwell", 20_000, "--on", "vulkan", "--size", "4"),
    chromium: () => both(1000, "--on", "chromium", "--size", "4"),
    phases: () => both(10_000, "--on", "phases", "--size", "12"),
    readable: () => both(200, "--on", "chromium", "--readable"),
    compiled: () => fromSource("compiled", 1000),
    "third-party": () => fromSource("third-party", 200),
  },
  {
    setUp(chosen) {
      say(`The seed is ${seed}`);
      installNodePackages();
      provideOracles();
      if (chosen.every((name) => ["compiled", "third-party"].includes(name))) return;
      const build = ["--locked", "--package", "shaderlift-generate", "--profile", "campaign"];
      run("cargo", ["build", ...build], { isProgress: true });
    },
  },
);
