// Finds what differs between two texts: first by lines, which is quick, and then within them.
import { Change, diff } from "@codemirror/merge";

const LIMITS = { scanLimit: 20_000, timeout: 300 };
/** Each distinct line becomes one UTF-16 unit below the surrogates. */
const MOST_LINES = 0xd800;
/** In a longer change, matching characters are chance. */
const LONGEST_REFINED = 600;

export function changesBetween(before: string, after: string): readonly Change[] {
  const units = new Map<string, number>();
  const encode = (text: string): { code: string; starts: number[] } => {
    const starts = [0];
    let code = "";
    for (const line of text.split(/(?<=\n)/)) {
      if (!units.has(line)) units.set(line, units.size);
      code += String.fromCharCode(units.get(line) ?? 0);
      starts.push((starts.at(-1) ?? 0) + line.length);
    }
    return { code, starts };
  };
  const [a, b] = [encode(before), encode(after)];
  if (units.size > MOST_LINES) return diff(before, after, LIMITS);

  return diff(a.code, b.code, LIMITS).flatMap((lines) => {
    const [fromA = 0, toA = 0] = [a.starts[lines.fromA], a.starts[lines.toA]];
    const [fromB = 0, toB = 0] = [b.starts[lines.fromB], b.starts[lines.toB]];
    if (toA - fromA + toB - fromB > LONGEST_REFINED) return [new Change(fromA, toA, fromB, toB)];
    return diff(before.slice(fromA, toA), after.slice(fromB, toB)).map(
      (each) =>
        new Change(fromA + each.fromA, fromA + each.toA, fromB + each.fromB, fromB + each.toB),
    );
  });
}
