// Finds what can be folded: basic blocks in machine code and SPIR-V, and indented lines elsewhere.
import { foldGutter, foldService } from "@codemirror/language";
import type { Extension, Text } from "@codemirror/state";
import type { Language } from "./grammars.ts";

/** The last line of the fold that starts at a line, both counted from 1. */
type FoldEnd = (text: Text, first: number) => number;

const MACHINE_JUMP =
  /^s_(?:c?branch|endpgm|setpc|swappc)|\b(?:BR[AKX]|CAL|CONT|EXIT|JM[PX]|RET|SYNC)\b/;

const machineBlock: FoldEnd = (text, first) => {
  if (first > 1 && !MACHINE_JUMP.test(text.line(first - 1).text)) return first;
  return search(text, first, (line) => MACHINE_JUMP.test(line)) ?? text.lines;
};

const spirvBlock: FoldEnd = (text, first) => {
  const opening = text.line(first).text;
  if (/\bOpFunction\b/.test(opening)) {
    return search(text, first, (line) => line.includes("OpFunctionEnd")) ?? first;
  }
  if (!opening.includes("OpLabel")) return first;
  return (search(text, first + 1, (line) => /OpLabel|OpFunctionEnd/.test(line)) ?? first + 1) - 1;
};

const indented: FoldEnd = (text, first) => {
  const depth = text.line(first).text.search(/\S/);
  if (depth < 0) return first;
  const isOutside = (line: string): boolean => line !== "" && line.search(/\S/) <= depth;
  let last = (search(text, first + 1, isOutside) ?? text.lines + 1) - 1;
  while (last > first && text.line(last).length === 0) last--;
  return last;
};

function search(text: Text, from: number, test: (line: string) => boolean): number | undefined {
  if (from > text.lines) return undefined;
  let number = from;
  for (const line of text.iterLines(from)) {
    if (test(line)) return number;
    number++;
  }
  return undefined;
}

export function folding(language: Language): Extension {
  const end = language === "machine" ? machineBlock : language === "spirv" ? spirvBlock : indented;
  const service = foldService.of(({ doc }, start, stop) => {
    const first = doc.lineAt(start).number;
    const last = end(doc, first);
    return last > first ? { from: stop, to: doc.line(last).to } : null;
  });
  return [service, foldGutter({ openText: "▾", closedText: "▸" })];
}
