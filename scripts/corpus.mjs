// Judges the whole corpus, and holds what is expected of it:
//
// - on Vulkan and on the interpreter, every capture passes;
// - in Chromium, every capture passes or is refused by name for f64 or 64-bit atomics;
// - as GLASM, on the evaluator, every Maxwell capture passes;
// - as readable WGSL and as readable GLSL, the same captures pass as in Chromium and on Vulkan;
// - readable source is as short as scripts/lib/readability.mjs asks;
// - shaders translate alone, as tests/support/bare-dumps.mjs asks, and what is inferred of them
//   agrees with their captures, as crates/shaderlift/tests/api/unaided.rs asks;
// - SPIR-V text assembles to the same module, for captures and for glslang's output of their
//   sources, and GLSL and HLSL compile;
// - every instruction maps to a line or is marked as removed, in every language.
//
// Name checks to run only those: `npm run corpus -- chromium bare`.
import { spawnSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { capturesIn, CORPUS, ISAS } from "../tests/support/captures.mjs";
import { isBeyondWebGpu } from "../tests/support/refusals.mjs";
import { buildCheckedPrograms, buildPackage, nativeProgram } from "./lib/artifacts.mjs";
import { provideOracles } from "./lib/oracles.mjs";
import { measureReadability } from "./lib/readability.mjs";
import { attempt, fail, ROOT, say } from "./lib/shell.mjs";
import { runSuites } from "./lib/suites.mjs";

const FOLDERS = ISAS.map((isa) => path.join(CORPUS, isa));
/** Software drivers take minutes to compile a huge capture. */
const WITHOUT_HUGE = ["--without", "huge"];

/**
 * Judges each instruction set's captures, even after a failure.
 * @param {string[]} runner
 * @param {string[]} [options]
 * @param {(failure: string) => boolean} [isExcused] Which of the runner's refusals are allowed.
 */
function judge(runner, options = [], isExcused = () => false) {
  return FOLDERS.map((folder) => judgeFolder(folder, runner, options, isExcused)).every(Boolean);
}

/**
 * Runs the corpus's own judge, and tells whether the results are as expected.
 * @param {string} folder
 * @param {string[]} runner
 * @param {string[]} options
 * @param {(failure: string) => boolean} isExcused
 */
function judgeFolder(folder, runner, options, isExcused) {
  const args = [path.join(CORPUS, "tools", "judge"), folder, ...options, "--", ...runner];
  const result = spawnSync("python3", args, { cwd: ROOT, encoding: "utf8", maxBuffer: Infinity });
  const [, passed, failed] = result.stdout?.match(/^(\d+) passed, (\d+) failed$/m) ?? [];
  if (!passed) fail(`the judge did not finish: ${result.error ?? result.stderr}`);

  // The judge gives each capture an alias, and the runner starts each complaint with that path.
  const [, ...parts] = result.stderr.split(/^\S*\b(case\d+)\/capture\.json: /m);
  let excused = 0;
  for (const [line, outcome, alias = ""] of result.stdout.matchAll(
    /^(.+?): \S+ \((case\d+)\).*/gm,
  )) {
    const complaint = parts.includes(alias) ? parts[parts.indexOf(alias) + 1]?.trim() : undefined;
    if (outcome === "no output" && complaint && isExcused(complaint)) excused++;
    else console.log([line, complaint].filter(Boolean).join("\n"));
  }
  if (excused > 0) say(`${excused} captures were refused for f64 or 64-bit atomics`);
  console.log(`${path.basename(folder)}: ${passed} passed, ${Number(failed) - excused} failed`);
  return Number(failed) === excused;
}

async function bareDumps() {
  const { checkBareDumps } = await import("../tests/support/bare-dumps.mjs");
  const results = await checkBareDumps(FOLDERS.flatMap(capturesIn));
  const { checked, beyondWebGpu, lackingTables, failures } = results;
  for (const failure of failures) console.log(failure);
  say(`${beyondWebGpu} dumps have no WGSL, for f64 or 64-bit atomics`);
  say(`${lackingTables} dumps were refused for lack of a jump table`);
  console.log(`${checked - failures.length} passed, ${failures.length} failed`);
  return [checked > 0, failures.length === 0, onCorpus("unaided")].every(Boolean);
}

/**
 * Runs some of the library's tests with the corpus in place of the fixtures.
 * @param {string[]} filters
 */
function onCorpus(...filters) {
  const tests = ["test", "--locked", "--test", "api", "--", "--nocapture", ...filters];
  return attempt("cargo", tests, { env: { SHADERLIFT_CAPTURES: path.resolve(CORPUS) } });
}

if (!FOLDERS.every(fs.existsSync)) fail(`there is no corpus in ${CORPUS}; set SHADERLIFT_CORPUS`);
const inChromium = [process.execPath, "tests/browser/run-captures.mjs"];
const isShowpiece = (/** @type {string} */ folder) =>
  /^(game|gallery)-/.test(path.basename(folder));
const cli = nativeProgram("debug", "shaderlift");
const example = (/** @type {string} */ name) => nativeProgram("debug", "examples", name);
await runSuites(
  {
    vulkan: () => judge([cli, "run", "--on", "vulkan"], WITHOUT_HUGE),
    interpreter: () => judge([cli, "run", "--on", "interpreter"]),
    chromium: () => judge(inChromium, [...WITHOUT_HUGE, "--swiftshader"], isBeyondWebGpu),
    glasm: () => judgeFolder(path.join(CORPUS, "maxwell"), [example("run_glasm")], [], () => false),
    "readable-wgsl": () =>
      judge([...inChromium, "--readable"], [...WITHOUT_HUGE, "--swiftshader"], isBeyondWebGpu),
    "readable-glsl": () => judge([example("run_readable_glsl")], WITHOUT_HUGE),
    readability: () => measureReadability(cli, FOLDERS.flatMap(capturesIn).filter(isShowpiece)),
    bare: bareDumps,
    languages: () => onCorpus("languages::", "spirv_input::"),
    maps: () => onCorpus("source_maps::"),
  },
  {
    setUp(chosen) {
      provideOracles();
      buildCheckedPrograms();
      if (["chromium", "readable-wgsl", "bare"].some((name) => chosen.includes(name)))
        buildPackage();
    },
  },
);
