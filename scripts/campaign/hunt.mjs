// What the campaigns of compiled programs share: their options, their batches and their report.
import fs from "node:fs";
import path from "node:path";
import { parseArgs } from "node:util";
import { buildCli } from "../lib/artifacts.mjs";
import { provideOracles } from "../lib/oracles.mjs";
import { scratchFolder } from "../lib/scratch.mjs";
import { fail, ROOT, say } from "../lib/shell.mjs";
import { provideCompilers } from "./compilers.mjs";
import { reduce } from "./reduce.mjs";
import { tryCases } from "./trial.mjs";

/** @typedef {import("./trial.mjs").Outcome} Outcome */

/**
 * @template T
 * @typedef {object} Supply
 * @property {string} name
 * @property {string[]} compilers They take turns.
 * @property {(seed: string, index: number, compiler: string) => {name: string, program: T}} program
 * @property {(programs: T[], scratch: string) => (import("./trial.mjs").Files | string)[]} cases
 *   Each with its answer, or why it has none that can be trusted.
 * @property {(program: T) => Iterable<T>} simpler
 */

const BATCH = 48;
const VERDICTS = ["agreed", "wrong", "refused", "not compiled", "unsuited"];
/** A campaign gives up after this many programs for each that was asked for. */
const MOST_DRAWS = 3;
const USAGE = `options:
  --count N       how many programs must be translated and run (100)
  --seed S        any text (1)
  --only INDEX    just this program of the seed
  --compiler NAME just this compiler
  --reduce TRIES  shrink each failure, compiling it at most so often (0)
  --cli PROGRAM   the translator; SHADERLIFT_CLI, or else it is built
  --keep FOLDER   where failures go, as captures with their sources (target/campaign)
  --verbose       say why each program was left out`;

function readOptions() {
  const text = /** @type {const} */ ({ type: "string" });
  const texts = { count: text, seed: text, only: text, compiler: text, reduce: text, cli: text };
  try {
    const { values } = parseArgs({
      options: { ...texts, keep: text, verbose: { type: "boolean" }, quick: { type: "boolean" } },
    });
    const numbers = [values.count, values.only, values.reduce];
    if (numbers.every((each = "0") => /^\d+$/.test(each))) return values;
  } catch (error) {
    console.error(`${error}`);
  }
  return fail(USAGE);
}

/**
 * @template T
 * @param {(scratch: string) => T} use
 */
function withScratch(use) {
  const scratch = scratchFolder();
  try {
    return use(scratch.root);
  } finally {
    scratch.remove();
  }
}

/**
 * @template T
 * @param {Supply<T>} supply
 * @param {string} cli
 * @param {{program: T, compiler: string}[]} drawn
 * @param {string} scratch
 * @returns {Outcome[]}
 */
function tryPrograms(supply, cli, drawn, scratch) {
  const programs = drawn.map(({ program }) => program);
  const cases = supply.cases(programs, scratch);
  const suited = drawn.flatMap(({ compiler }, at) => {
    const files = cases[at];
    return typeof files === "object" ? [{ files, compiler }] : [];
  });
  const outcomes = tryCases(cli, suited, scratch);
  return cases.map((files) =>
    typeof files === "string"
      ? { verdict: "unsuited", detail: files, capture: "" }
      : /** @type {Outcome} */ (outcomes.shift()),
  );
}

const wayOf = (/** @type {Outcome} */ { verdict, detail }) =>
  verdict + (detail.match(/^(no result|error\[.*?\])/)?.[0] ?? "");

/**
 * Leaves in a folder the smallest capture found that fails in the same way.
 * @template T
 * @param {Supply<T>} supply
 * @param {string} cli
 * @param {{program: T, compiler: string}} failing
 * @param {Outcome} outcome
 * @param {{folder: string, tries: number}} keeping
 */
function keepFailure(supply, cli, { program, compiler }, outcome, { folder, tries }) {
  const keep = (/** @type {Outcome} */ { capture }) => {
    fs.rmSync(folder, { recursive: true, force: true });
    fs.cpSync(capture, folder, { recursive: true });
  };
  const fails = (/** @type {T} */ simpler) =>
    withScratch((scratch) => {
      const [next] = tryPrograms(supply, cli, [{ program: simpler, compiler }], scratch);
      const isAlike = next !== undefined && wayOf(next) === wayOf(outcome);
      if (isAlike) keep(next);
      return isAlike;
    });
  keep(outcome);
  reduce(program, supply.simpler, fails, tries);
}

/** @param {{compiler: string, verdict: string}[]} results */
function printCounts(results) {
  const count = (/** @type {string} */ name, /** @type {string} */ wanted) =>
    results.filter(
      ({ compiler, verdict }) => verdict === wanted && (name === "all" || compiler === name),
    ).length;
  const names = [...new Set(results.map(({ compiler }) => compiler))].toSorted();
  for (const name of [...names, "all"]) {
    const counts = VERDICTS.map((verdict) => `${`${count(name, verdict)}`.padStart(5)} ${verdict}`);
    console.log(`${name.padEnd(16)}${counts.join(" ")}`);
  }
}

/**
 * Runs a campaign as the command line asks. It fails on a wrong result, or if too few programs
 * run.
 * @template T
 * @param {() => Supply<T>} provideSupply
 */
export function hunt(provideSupply) {
  const options = readOptions();
  const { seed = "1", keep = path.join(ROOT, "target", "campaign") } = options;
  const count = options.only ? 1 : Number(options.count ?? 100);
  const first = Number(options.only ?? 0);
  const end = options.only ? first + 1 : MOST_DRAWS * count + BATCH;
  if (count === 0) fail("--count must be at least 1");
  provideOracles();
  provideCompilers();
  const cli = path.resolve(options.cli ?? process.env.SHADERLIFT_CLI ?? buildCli());
  const supply = provideSupply();
  if (options.compiler && !supply.compilers.includes(options.compiler)) {
    fail(`the compilers are ${[...new Set(supply.compilers)].join(", ")}`);
  }

  /** @type {{compiler: string, verdict: string}[]} */
  const results = [];
  const having = (/** @type {string[]} */ ...verdicts) =>
    results.filter(({ verdict }) => verdicts.includes(verdict)).length;
  const missing = () => count - having("agreed", "wrong");
  while (missing() > 0 && first + results.length < end) {
    const drawn = Array.from({ length: Math.min(BATCH, missing()) }, (_, at) => {
      const index = first + results.length + at;
      const compiler = options.compiler ?? supply.compilers[index % supply.compilers.length] ?? "";
      return { index, compiler, ...supply.program(seed, index, compiler) };
    });
    withScratch((scratch) => {
      const outcomes = tryPrograms(supply, cli, drawn, scratch);
      for (const [at, each] of drawn.entries()) {
        const outcome = /** @type {Outcome} */ (outcomes[at]);
        const { index, compiler, name } = each;
        const { verdict, detail } = outcome;
        const isFailure = verdict === "wrong" || verdict === "refused";
        results.push({ compiler, verdict });
        if (isFailure || (options.verbose && verdict !== "agreed")) {
          console.log(`${verdict}: program ${index} (${name}, ${compiler}): ${detail}`);
        }
        if (!isFailure) continue;
        const folder = path.join(
          keep,
          `${supply.name}-${encodeURIComponent(seed)}-${index}.${compiler}`,
        );
        keepFailure(supply, cli, each, outcome, { folder, tries: Number(options.reduce ?? 0) });
        console.log(`  kept in ${folder}`);
      }
    });
    say(`${count - missing()} of ${count} programs`);
  }
  printCounts(results);
  if (missing() > 0) fail(`only ${count - missing()} of ${count} programs ran`);
  if (having("wrong") > 0) process.exitCode = 1;
}
