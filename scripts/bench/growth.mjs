// How time and memory grow with the input.
import fs from "node:fs";
import path from "node:path";
import { say } from "../lib/shell.mjs";
import { emptyRun } from "./memory.mjs";
import { translateNatively } from "./native.mjs";
import { scratch } from "./setup.mjs";
import { generate, LARGEST, SHAPES } from "./shapes.mjs";
import { table, unmeasured, whole } from "./table.mjs";

const MOST = 13;
const STEPS = [
  { size: LARGEST / 100, rounds: 9 },
  { size: LARGEST / 10, rounds: 5 },
  { size: LARGEST, rounds: 2 },
];
/** A size is not tried, and counts as missed, if the two before it promise more than this. */
const PATIENCE_MILLISECONDS = 20_000;

/**
 * @typedef {object} Point
 * @property {number} instructions
 * @property {number} milliseconds
 * @property {number} mebibytes
 * @property {string} slowestPhase
 */

/**
 * @param {string} file
 * @param {number} rounds
 * @returns {Point | string} Text for a refusal.
 */
function measure(file, rounds) {
  const { samples, refusals } = translateNatively([file], rounds);
  const [first] = samples;
  const [fastest] = samples.toSorted((a, b) => a.cpuMilliseconds - b.cpuMilliseconds);
  if (!first || !fastest) return /^error.*/m.exec(refusals[0]?.refusal ?? "")?.[0] ?? "refused";
  const [slowest] = fastest.timings.toSorted((a, b) => b.milliseconds - a.milliseconds);
  return {
    instructions: fastest.instructions,
    milliseconds: fastest.cpuMilliseconds,
    mebibytes: ((first.peakKibibytes ?? NaN) - emptyRun()) / 1024,
    slowestPhase: slowest?.phase ?? "",
  };
}

/**
 * The growth from each size to the next, as if that had exactly ten times the instructions.
 * @param {Point[]} points
 * @param {"milliseconds" | "mebibytes"} cost
 */
function growths(points, cost) {
  const each = points.map((point) => point[cost] / point.instructions);
  return each.slice(1).map((larger, index) => (10 * larger) / (each[index] ?? NaN));
}

/**
 * @param {"rdna2" | "maxwell"} isa
 * @param {string} shape
 */
function series(isa, shape) {
  const name = `${isa} ${shape}`;
  say(`Growing ${name}`);
  /** @type {Point[]} */
  const points = [];
  let fault = "";
  for (const { size, rounds } of STEPS) {
    const file = path.join(scratch("growth"), `${isa}-${shape}-${size}.bin`);
    fs.writeFileSync(file, generate(isa, shape, size));
    const promised = (points.at(-1)?.milliseconds ?? 0) * (growths(points, "milliseconds")[0] ?? 0);
    const point = promised > PATIENCE_MILLISECONDS ? "too slow to try" : measure(file, rounds);
    if (typeof point === "string") fault ||= `${whole(size)}: ${point}`;
    else points.push(point);
  }
  const [time, memory] = [growths(points, "milliseconds"), growths(points, "mebibytes")];
  const isMet = !fault && Math.max(...time, ...memory) <= MOST;
  return { name, points, time, memory, fault, isMet };
}

/** @param {number[]} values */
function list(values) {
  return values.map((value) => value.toFixed(1)).join(", ");
}

/** @returns {import("./table.mjs").Result} */
export function growth() {
  const row = {
    name: "Growth for ten times the input",
    target: `at most ${MOST} times the time and the memory`,
    method: `Generated dumps of ${STEPS.map(({ size }) => whole(size)).join(", ")} instructions; least CPU time, and peak memory above an empty run`,
  };
  if (Number.isNaN(emptyRun())) return { rows: [unmeasured(row, "only Linux tells")] };
  const isas = /** @type {const} */ (["rdna2", "maxwell"]);
  const all = isas.flatMap((isa) => Object.keys(SHAPES).map((shape) => series(isa, shape)));
  /** @param {"time" | "memory"} cost */
  const worst = (cost) => Math.max(...all.flatMap((each) => each[cost])).toFixed(1);
  const met = all.filter(({ isMet }) => isMet).length;
  const figure = `${met} of ${all.length} shapes; at worst ${worst("time")} in time and ${worst("memory")} in memory`;
  const details = table(
    ["Growth", "CPU ms", "Times", "MiB", "Times", "Slowest phase", "Met"],
    all.map(({ name, points, time, memory, fault, isMet }) => [
      name,
      list(points.map((point) => point.milliseconds)),
      list(time),
      list(points.map((point) => point.mebibytes)),
      list(memory),
      points.at(-1)?.slowestPhase ?? "",
      isMet ? "yes" : `**no** ${fault}`,
    ]),
  );
  return { rows: [{ ...row, figure, isMet: met === all.length }], details: [details] };
}
