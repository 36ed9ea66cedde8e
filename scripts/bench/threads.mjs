// Times `shaderlift check` on a batch of distinct dumps, with one thread and with two.
import { spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import os from "node:os";
import { text } from "node:stream/consumers";
import { writeDistinctDumps } from "../../tests/support/distinct-dumps.mjs";
import { fail, say } from "../lib/shell.mjs";
import { cli, scratch } from "./setup.mjs";
import { unmeasured, whole } from "./table.mjs";

const LEAST = 1.8;
const DUMPS = 5000;
const ROUNDS = 9;

/**
 * The most memory that a process has had so far, in MiB. Only Linux tells.
 * @param {number | undefined} id
 */
function peakMemory(id) {
  try {
    return Number(/VmHWM:\s*(\d+)/.exec(fs.readFileSync(`/proc/${id}/status`, "utf8"))?.[1]) / 1024;
  } catch {
    return NaN;
  }
}

/**
 * @param {string} program
 * @param {string} folder
 * @param {number} count Of threads.
 */
async function measure(program, folder, count) {
  const start = performance.now();
  const child = spawn(program, ["check", folder, "--json"], {
    env: { ...process.env, RAYON_NUM_THREADS: `${count}` },
    stdio: ["ignore", "pipe", "ignore"],
  });
  let mebibytes = NaN;
  const watch = () => (mebibytes = peakMemory(child.pid) || mebibytes);
  const timer = setInterval(watch, 20);
  // The report is longer than the pipe, so the process is still there when it starts to come.
  child.stdout.once("readable", watch);
  const [printed] = await Promise.all([text(child.stdout), once(child, "close")]);
  clearInterval(timer);
  const seconds = (performance.now() - start) / 1000;
  const { distinct } = JSON.parse(printed);
  if (distinct !== DUMPS) fail(`only ${distinct} dumps are distinct`);
  return { seconds, mebibytes };
}

/** @returns {Promise<import("./table.mjs").Result>} */
export async function threads() {
  const row = {
    name: "Two threads on a batch",
    target: `at least ${LEAST} times one`,
    method: `\`shaderlift check --json\` on ${whole(DUMPS)} distinct dumps; least elapsed time of ${ROUNDS}`,
  };
  if (os.availableParallelism() < 2) return { rows: [unmeasured(row, "there is one core")] };
  const [program, folder] = [cli(), scratch("dumps")];
  say(`Checking ${DUMPS} dumps`);
  writeDistinctDumps(folder, DUMPS);
  let [one, two, mebibytes] = [Infinity, Infinity, 0];
  for (let round = 0; round < ROUNDS; round++) {
    one = Math.min(one, (await measure(program, folder, 1)).seconds);
    const both = await measure(program, folder, 2);
    [two, mebibytes] = [Math.min(two, both.seconds), Math.max(mebibytes, both.mebibytes)];
  }
  const times = `${one.toFixed(2)} s, then ${two.toFixed(2)} s in ${mebibytes.toFixed(0)} MiB`;
  return {
    rows: [{ ...row, figure: `${(one / two).toFixed(2)}; ${times}`, isMet: one / two >= LEAST }],
  };
}
