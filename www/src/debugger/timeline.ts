// Finds steps on a wave's path, and works out the wave's state at one of them.
import type { Step, Stretch, Trace, Waiting } from "shaderlift/unstable";

/** How far before a step the stretch that is fetched for it starts: half of its length. */
const LEAD = 2048;

/** A wave before one instruction. A list keeps its identity while its register is unchanged. */
export interface Moment {
  step: number;
  registers: readonly number[][];
  /** As they were one step earlier. */
  earlier: readonly number[][];
  stack: Waiting[];
  /** What the instruction will do. There is none at the end, or if it fails. */
  effect: Step | undefined;
}

/** The nearest step in a direction that is at one of `offsets`. */
export function findStep(
  path: Uint32Array,
  from: number,
  direction: 1 | -1,
  offsets: ReadonlySet<number>,
): number | undefined {
  if (offsets.size === 0) return undefined;
  for (let step = from + direction; step >= 0 && step < path.length; step += direction) {
    if (offsets.has(path[step] ?? -1)) return step;
  }
  return undefined;
}

/** The first NaN of a lane, or if it has none, of any other. */
export function firstNan(trace: Trace, lane: number): { step: number; lane: number } | undefined {
  const found = trace.firstNans.flatMap((step, each) =>
    step === null ? [] : { step, lane: each },
  );
  return found.find((each) => each.lane === lane) ?? found.toSorted((a, b) => a.step - b.step)[0];
}

/** It is the same for nearby steps, so that stepping on does not drop a fetch that is under way. */
export function stretchStartFor(step: number): number {
  return Math.max(0, step - LEAD - (step % (LEAD / 2)));
}

export function covers({ first, steps }: Stretch, step: number, length: number): boolean {
  const end = first + steps.length;
  // An instruction that fails is on the path, and has no effect.
  const reachesEnd = end >= length || (end === length - 1 && steps.length < 2 * LEAD);
  return (first === 0 || first < step) && (step < end || reachesEnd);
}

export function momentAt(stretch: Stretch, step: number): Moment {
  const registers = [...stretch.registers];
  let [earlier, stack] = [registers, stretch.stack];
  stretch.steps.slice(0, step - stretch.first).forEach((each, index, all) => {
    if (index === all.length - 1) earlier = [...registers];
    for (const { register, values } of each.changes) registers[register] = values;
    stack = each.stack ?? stack;
  });
  return { step, registers, earlier, stack, effect: stretch.steps[step - stretch.first] };
}
