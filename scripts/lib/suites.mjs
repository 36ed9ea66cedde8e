// Runs the suites that the command line names, or all of them, and exits with their verdict.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { fail, say } from "./shell.mjs";

/** Suites use more than one core only now and then, so two at a time fill a small machine. */
const LANES = 2;
/** Set for the processes that the lanes start. */
const IN_LANE = "SHADERLIFT_IN_LANE";

/**
 * @typedef {object} Plan
 * @property {(chosen: string[]) => void} [setUp] Runs once, before any suite.
 * @property {string[][]} [groups] Suites that must not run at the same time.
 */

/**
 * @param {Record<string, () => boolean | Promise<boolean>>} suites Each tells whether it passed.
 * @param {Plan} plan
 */
export async function runSuites(suites, { setUp, groups = [] }) {
  const all = Object.keys(suites);
  const named = process.argv.slice(2).filter((argument) => !argument.startsWith("--"));
  const unknown = named.find((name) => !all.includes(name));
  if (unknown) fail(`there is no suite \`${unknown}\`; there are ${all.join(", ")}`);
  const chosen = named.length > 0 ? named : all;

  /** @param {string} name */
  const groupOf = (name) => groups.find((group) => group.includes(name)) ?? name;
  const jobs = [...new Set(chosen.map(groupOf))].map((group) =>
    chosen.filter((name) => groupOf(name) === group),
  );
  if (!process.env[IN_LANE]) setUp?.(chosen);
  const failed = jobs.length > 1 ? await runInLanes(jobs) : await runInTurn(suites, chosen);
  if (failed.length > 0) fail(`these suites failed: ${failed.join(", ")}`);
  if (!process.env[IN_LANE]) say(`These suites passed: ${chosen.join(", ")}`);
}

/**
 * @param {Record<string, () => boolean | Promise<boolean>>} suites
 * @param {string[]} chosen
 */
async function runInTurn(suites, chosen) {
  const failed = [];
  for (const name of chosen) {
    say(`Running the suite \`${name}\``);
    const start = Date.now();
    if (!(await suites[name]?.())) failed.push(name);
    say(`The suite \`${name}\` took ${Math.round((Date.now() - start) / 1000)} s`);
  }
  return failed;
}

/**
 * Runs this script again for each job. A job's output is shown whole, when it ends.
 * @param {string[][]} jobs
 */
async function runInLanes(jobs) {
  const [, script = "", ...args] = process.argv;
  const flags = args.filter((argument) => argument.startsWith("--"));
  /** @type {string[]} */
  const failed = [];
  const lane = async () => {
    for (let job; (job = jobs.shift());) {
      say(`Starting ${job.join(", ")}`);
      const env = { ...process.env, [IN_LANE]: "1" };
      const child = spawn(process.execPath, [script, ...job, ...flags], { env });
      /** @type {Buffer[]} */
      const output = [];
      for (const stream of [child.stdout, child.stderr])
        stream.on("data", (part) => output.push(part));
      const [status] = await once(child, "close");
      process.stdout.write(Buffer.concat(output));
      if (status !== 0) failed.push(job.join(" or "));
    }
  };
  await Promise.all(Array.from({ length: LANES }, lane));
  return failed;
}
