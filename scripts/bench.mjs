// Prints the translator's speed against its targets. docs/performance.md has the options and the method.
import os from "node:os";
import { longTrace } from "./bench/debugger.mjs";
import { growth } from "./bench/growth.mjs";
import { memory } from "./bench/memory.mjs";
import { phases } from "./bench/phases.mjs";
import { runtime } from "./bench/runtime.mjs";
import { CHOSEN } from "./bench/setup.mjs";
import { HAS_PEERS } from "./bench/shaders.mjs";
import { size } from "./bench/size.mjs";
import { speed } from "./bench/speed.mjs";
import { summary } from "./bench/table.mjs";
import { threads } from "./bench/threads.mjs";
import { work } from "./bench/work.mjs";
import { IS_QUICK } from "./lib/artifacts.mjs";
import { installNodePackages } from "./lib/install.mjs";
import { fail, say } from "./lib/shell.mjs";

/** @typedef {import("./bench/table.mjs").Result} Result */

// These two need Playwright, which a fresh clone has yet to install.
installNodePackages();
const { pageLatency } = await import("./bench/page.mjs");
const { responsiveness } = await import("./bench/responsiveness.mjs");

const TARGETS = { work, speed, growth, memory, size, runtime, threads, page: pageLatency };
/** @type {Record<string, () => Result | Promise<Result>>} */
const ALL = { ...TARGETS, phases, responsiveness, debugger: longTrace };

const chosen = (CHOSEN.length > 0 ? CHOSEN : Object.keys(TARGETS)).map((name) => ({
  name,
  measure:
    ALL[name] ?? fail(`there is no row \`${name}\`; there are ${Object.keys(ALL).join(", ")}`),
}));
/** @type {Result[]} */
const results = [];
for (const { name, measure } of chosen) {
  const start = Date.now();
  results.push(await measure());
  say(`\`${name}\` took ${Math.round((Date.now() - start) / 1000)} s`);
}

const machine = `${os.cpus()[0]?.model}, ${os.availableParallelism()} cores, Node ${process.versions.node}`;
const shaders = HAS_PEERS ? "the shaders of peers.csv" : "the fixtures";
const rows = results.flatMap((result) => result.rows);
const parts = [
  `${machine}; ${IS_QUICK ? "unoptimised" : "optimised"}, on ${shaders}.`,
  ...(rows.length > 0 ? [summary(rows)] : []),
  ...results.flatMap(({ details = [] }) => details),
];
console.log(parts.join("\n\n"));
