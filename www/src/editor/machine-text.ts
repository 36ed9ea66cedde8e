// Lays out a listing as text, with one instruction a line.
import type { Line } from "shaderlift";
import { hex } from "../wording.ts";

const TEXT_COLUMNS = 48;

function words(line: Line): string {
  return line.words.map((word) => hex(word, 8)).join(" ");
}

/** For a `CodeView`, whose margin shows {@link offsetLabel}. */
export function machineText(lines: readonly Line[]): string {
  return lines.map((line) => `${line.text.padEnd(TEXT_COLUMNS)} ; ${words(line)}`).join("\n");
}

/** For a file, where the comment holds the offset too. */
export function machineFile(lines: readonly Line[]): string {
  return lines.map(fileRow).join("");
}

/** Past the last line it gives the widest label, by which the margin is sized. */
export function offsetLabel(lines: readonly Line[], line: number): string {
  return hex((lines[line] ?? lines.at(-1))?.offset ?? 0, 4);
}

function fileRow(line: Line): string {
  return `${line.text.padEnd(TEXT_COLUMNS)} ; ${hex(line.offset, 4)}: ${words(line)}\n`;
}
