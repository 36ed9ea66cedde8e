// The machine code of one shader.
import type { Line } from "shaderlift";
import { counted, hex } from "../wording.ts";
import { codeView } from "./code-view.ts";
import { downloadButton } from "./download-button.ts";
import { missing, type Pane, type PaneContext } from "./pane.ts";
import { shaderChoice } from "./shader-choice.ts";

const TEXT_COLUMNS = 56;

export function disassemblyPane(context: PaneContext): Pane {
  const listing = context.analysis.listings?.[context.shader];
  if (!listing) return missing("disassembly");
  const { shader, lines } = listing;
  const marked = lines.findIndex(({ offset }) => offset === context.offset);
  const file = (): string =>
    lines.map((line) => commented(line, `${hex(line.offset, 4)}: ${words(line)}\n`)).join("");
  return {
    tools: [shaderChoice(context), counted(shader.instructions, "instruction")],
    downloads: [downloadButton(".s", `${context.stem}.${shader.stage}.s`, file)],
    body: codeView({
      language: "machine",
      lines: lines.map((line) => commented(line, words(line))),
      label: (line) => hex(lines[line]?.offset ?? 0, 4),
      marked: marked < 0 ? undefined : marked,
    }),
  };
}

function commented({ text }: Line, comment: string): string {
  return `${text.padEnd(TEXT_COLUMNS)} ; ${comment}`;
}

function words(line: Line): string {
  return line.words.map((word) => hex(word, 8)).join(" ");
}
