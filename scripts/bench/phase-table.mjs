// Sums up the times of phases as a Markdown table.
import path from "node:path";

/** @typedef {import("./wasm.mjs").Timed} Sample */

/** One program at two sizes, by one compiler. */
const SCALING = { small: "bench-branchy-5k.aco-w64", large: "bench-branchy-50k.aco-w64" };

/**
 * @param {string} title
 * @param {{name: string, size: number}} set What was timed, refused captures included.
 * @param {Sample[]} samples
 */
export function report(title, set, samples) {
  const slowestFirst = samples.toSorted((a, b) => b.milliseconds - a.milliseconds);
  const best = new Map(slowestFirst.map((sample) => [path.basename(sample.input), sample]));
  const names = [...best.keys()].toSorted();
  const benchmarks = names.filter((name) => name.startsWith("bench-"));
  const ordinary = names.filter((name) => !name.startsWith("bench-"));
  const groups = [ordinary, ...benchmarks.map((name) => [name])].map((members) =>
    members.flatMap((name) => best.get(name) ?? []),
  );

  /** @type {(label: string, cell: (group: Sample[]) => string) => string[]} */
  const row = (label, cell) => [label, ...groups.map(cell)];
  const phases = new Set(samples.flatMap(({ timings }) => timings.map(({ phase }) => phase)));
  const rows = [
    ["", `${set.name} (${ordinary.length})`, ...benchmarks.map((name) => name.slice(6))],
    ["---", ...groups.map(() => "---:")],
    row("instructions", (group) => `${sum(group, (sample) => sample.instructions)}`),
    row("whole call, ms", (group) => sum(group, wholeCall).toFixed(1)),
    row("whole call, ns/instruction", (group) => cost(group, wholeCall).toFixed(0)),
    ...[...phases].map((name) =>
      row(`${name}, ns/instruction`, (group) => cost(group, phaseTime(name)).toFixed(0)),
    ),
  ];
  const table = rows.map((cells) => `| ${cells.join(" | ")} |`).join("\n");
  const refused = `${set.size - best.size} of ${set.size} captures were refused and are not counted.`;
  return `### ${title}\n\n${table}\n\n${scaling(best)} ${refused}`;
}

/** @param {Map<string, Sample>} best */
function scaling(best) {
  const [small, large] = [best.get(SCALING.small), best.get(SCALING.large)];
  if (!small || !large) return "There is no 50k/5k ratio without both `bench-branchy` captures.";
  const ratio = cost([large], wholeCall) / cost([small], wholeCall);
  return `An instruction costs ${ratio.toFixed(2)} times as much at 50k as at 5k.`;
}

/** @param {Sample} sample */
function wholeCall(sample) {
  return sample.milliseconds;
}

/**
 * @param {string} name
 * @returns {(sample: Sample) => number}
 */
function phaseTime(name) {
  return ({ timings }) => sum(timings, (each) => (each.phase === name ? each.milliseconds : 0));
}

/**
 * Nanoseconds for each machine instruction.
 * @param {Sample[]} group
 * @param {(sample: Sample) => number} milliseconds
 */
function cost(group, milliseconds) {
  return (1e6 * sum(group, milliseconds)) / sum(group, (sample) => sample.instructions);
}

/**
 * @template T
 * @param {T[]} items
 * @param {(item: T) => number} measure
 */
function sum(items, measure) {
  return items.reduce((total, item) => total + measure(item), 0);
}
