// Times `shaderlift check` on 5,000 distinct dumps. docs/performance.md has the method.
import { spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { text } from "node:stream/consumers";
import { writeDistinctDumps } from "../tests/support/distinct-dumps.mjs";
import { buildCli } from "./lib/artifacts.mjs";
import { fail, say } from "./lib/shell.mjs";

const DUMPS = 5000;
const THREADS = 2;
const ROUNDS = 3;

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
 */
async function measure(program, folder) {
  const start = performance.now();
  const child = spawn(program, ["check", folder, "--json"], {
    env: { ...process.env, RAYON_NUM_THREADS: `${THREADS}` },
    stdio: ["ignore", "pipe", "ignore"],
  });
  let mebibytes = NaN;
  const watch = () => (mebibytes = peakMemory(child.pid) || mebibytes);
  const timer = setInterval(watch, 20);
  // The report is longer than the pipe, so the process is still there when it starts to come.
  child.stdout.once("readable", watch);
  const [printed] = await Promise.all([text(child.stdout), once(child, "close")]);
  clearInterval(timer);
  return { seconds: (performance.now() - start) / 1000, mebibytes, report: JSON.parse(printed) };
}

const program = process.env.SHADERLIFT_CLI ?? buildCli();
const folder = fs.mkdtempSync(path.join(os.tmpdir(), "shaderlift-"));
process.on("exit", () => fs.rmSync(folder, { recursive: true }));
say(`Writing ${DUMPS} dumps`);
writeDistinctDumps(folder, DUMPS);
console.log(`${os.cpus()[0]?.model}, ${THREADS} threads.`);
for (let round = 0; round < ROUNDS; round++) {
  const { seconds, mebibytes, report } = await measure(program, folder);
  if (report.distinct !== DUMPS) fail(`only ${report.distinct} dumps are distinct`);
  const counts = `${report.translated} translated, ${report.failed} failed`;
  console.log(`${seconds.toFixed(2)} s, ${mebibytes.toFixed(0)} MiB; ${counts}`);
}
