// How fast translated shaders run on lavapipe, against their source through glslang.
import fs from "node:fs";
import path from "node:path";
import { capturesIn, CORPUS, difference, readBytes } from "../../tests/support/captures.mjs";
import { vulkanEnvironment } from "../lib/oracles.mjs";
import { fail, say } from "../lib/shell.mjs";
import { recordsOf } from "./native.mjs";
import { referenceJob } from "./reference-job.mjs";
import { example, scratch } from "./setup.mjs";
import { ISAS, TITLES } from "./shaders.mjs";
import { median, table, unmeasured } from "./table.mjs";

const MOST = 1.25;
const ROUNDS = 15;
const SOURCES = path.join(CORPUS, "sources");

/**
 * @param {string[]} inputs
 * @returns {{input: string, milliseconds: number, readbacks: number[][] | null}[]}
 */
function timeJobs(inputs) {
  // One thread, so that CPU time is run time.
  const records = recordsOf(example("time_jobs"), [`${ROUNDS}`, ...inputs], {
    LP_NUM_THREADS: "1",
  });
  for (const { input, refusal } of records) if (refusal) fail(`${input} did not run: ${refusal}`);
  return records;
}

/**
 * Its results must be the expected ones, or it would not be the same work.
 * @param {string} name
 */
function timeSource(name) {
  const folder = path.join(SOURCES, name);
  const { job, outputs } = referenceJob(folder);
  const file = path.join(scratch("runtime", name), "job.json");
  fs.writeFileSync(file, JSON.stringify(job));
  const { milliseconds = NaN, readbacks } = timeJobs([file])[0] ?? {};
  const { compare } = JSON.parse(fs.readFileSync(path.join(folder, "case.json"), "utf8"));
  for (const [output, rule] of Object.entries(compare)) {
    const got = Uint8Array.from(readbacks?.[outputs.indexOf(output)] ?? []);
    const fault = difference(got, readBytes(path.join(folder, "expected", `${output}.bin`)), rule);
    if (fault) fail(`the source of ${name} gives a wrong ${output}: ${fault}`);
  }
  return milliseconds;
}

/** @param {string} name */
function compareWithSource(name) {
  say(`Running ${name}`);
  const source = timeSource(name);
  const captures = ISAS.flatMap((isa) => capturesIn(path.join(CORPUS, isa)));
  const own = captures.filter((folder) => path.basename(folder).startsWith(`${name}.`));
  const runs = timeJobs(own).map(({ input, milliseconds }) => ({
    isa: path.basename(path.dirname(input)),
    variant: path.extname(input).slice(1),
    ratio: milliseconds / source,
  }));
  return { name, source, runs };
}

/** @returns {import("./table.mjs").Result} */
export function runtime() {
  const row = {
    name: "`game-*` and `gallery-*` on lavapipe, against their source",
    target: `median run time at most ${MOST} times`,
    method: `Least CPU time of ${ROUNDS} executions of each capture's passes, once they are compiled`,
  };
  if (!fs.existsSync(SOURCES))
    return { rows: [unmeasured(row, "only the corpus has the sources")] };
  Object.assign(process.env, vulkanEnvironment());
  const names = fs.readdirSync(SOURCES).filter((name) => /^(?:game|gallery)-/.test(name));
  const programs = names.map(compareWithSource);
  const runs = programs.flatMap((program) => program.runs);
  /** @param {string} [isa] */
  const middle = (isa) =>
    median(runs.filter((run) => !isa || run.isa === isa).map((run) => run.ratio));
  const each = ISAS.map((isa) => `${TITLES[isa]} ${middle(isa).toFixed(2)}`).join(", ");
  const figure = `${middle().toFixed(2)} over ${runs.length} captures; ${each}`;
  const details = table(
    ["On lavapipe", "Source, ms", "Translations, times that"],
    programs.map((program) => [
      program.name,
      program.source.toFixed(2),
      program.runs.map(({ variant, ratio }) => `${variant} ${ratio.toFixed(2)}`).join(", "),
    ]),
  );
  return { rows: [{ ...row, figure, isMet: middle() <= MOST }], details: [details] };
}
