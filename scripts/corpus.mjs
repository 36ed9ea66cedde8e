// Judges the whole RDNA 2 corpus, and holds what is expected of it:
//
// - on Vulkan and on the interpreter, every capture passes;
// - in Chromium, every capture passes or is refused by name for f64 or 64-bit atomics;
// - every compute, vertex and fragment shader translates alone, to valid SPIR-V and WGSL.
//
// Name checks to run only those: `npm run corpus -- chromium bare`.
import { spawnSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { capturesIn, CORPUS } from "../tests/support/captures.mjs";
import { isBeyondWebGpu } from "../tests/support/refusals.mjs";
import { buildCli, buildPackage } from "./lib/artifacts.mjs";
import { provideOracles } from "./lib/oracles.mjs";
import { fail, ROOT, say } from "./lib/shell.mjs";
import { runSuites } from "./lib/suites.mjs";

const CAPTURES = path.join(CORPUS, "rdna2");

/**
 * Runs the corpus's own judge, and tells whether the results are as expected.
 * @param {string[]} runner
 * @param {string[]} [options]
 * @param {(failure: string) => boolean} [isExcused] Which of the runner's refusals are allowed.
 */
function judge(runner, options = [], isExcused = () => false) {
  const program = path.join(CORPUS, "tools", "judge");
  // Software drivers take minutes to compile a huge capture.
  const args = [program, CAPTURES, "--without", "huge", ...options, "--", ...runner];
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
  console.log(`${passed} passed, ${Number(failed) - excused} failed`);
  return Number(failed) === excused;
}

async function bareDumps() {
  const { checkBareDumps } = await import("../tests/support/bare-dumps.mjs");
  const { checked, beyondWebGpu, failures } = await checkBareDumps(capturesIn(CAPTURES));
  for (const failure of failures) console.log(failure);
  say(`${beyondWebGpu} dumps have no WGSL, for f64 or 64-bit atomics`);
  console.log(`${checked - failures.length} passed, ${failures.length} failed`);
  return checked > 0 && failures.length === 0;
}

if (!fs.existsSync(CAPTURES)) fail(`there is no corpus in ${CORPUS}; set SHADERLIFT_CORPUS`);
const inChromium = [process.execPath, "tests/browser/run-captures.mjs"];
await runSuites(
  {
    vulkan: () => judge([buildCli(), "run", "--on", "vulkan"]),
    interpreter: () => judge([buildCli(), "run", "--on", "interpreter"]),
    chromium: () => judge(inChromium, ["--swiftshader"], isBeyondWebGpu),
    bare: bareDumps,
  },
  (chosen) => {
    provideOracles();
    if (chosen.includes("chromium") || chosen.includes("bare")) buildPackage();
  },
);
