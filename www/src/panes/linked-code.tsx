// Code whose lines light up with their counterparts in the other panes, and whose opcodes are explained.
import type { VNode } from "preact";
import { useMemo } from "preact/hooks";
import type { Isa } from "shaderlift";
import { CodeView, type CodeViewProps } from "../editor/code-view.tsx";
import type { Help } from "../editor/help.ts";
import { pointed, selected, type Spot } from "../state/focus.ts";
import type { PaneName } from "../state/layout.ts";
import { sharedWorker } from "../worker/client.ts";
import { type Links, linesAt } from "./links.ts";

interface LinkedCodeProps extends CodeViewProps {
  pane: PaneName;
  links: Links;
}

export function LinkedCode({ pane, links, marks, ...view }: LinkedCodeProps): VNode {
  const [under, chosen] = [pointed.value, selected.value];
  const pointedLines = useMemo(() => linesAt(links, under?.offsets), [links, under]);
  const selectedLines = useMemo(() => linesAt(links, chosen?.offsets), [links, chosen]);
  const reveal = useMemo(() => {
    const [line] = selectedLines;
    return line === undefined || chosen?.pane === pane ? undefined : { line };
  }, [selectedLines]);
  const spotAt = (line: number | undefined): Spot | undefined => {
    const offsets = line === undefined ? undefined : links.offsetsOf.get(line);
    return offsets && { offsets, pane };
  };
  return (
    <CodeView
      {...view}
      marks={{ ...marks, pointed: pointedLines, selected: selectedLines }}
      reveal={reveal}
      onPoint={(line) => (pointed.value = spotAt(line))}
      onSelect={(line) => (selected.value = spotAt(line))}
    />
  );
}

/** Help on the opcode of a line, if `word` is that opcode or one of its modifiers. */
export async function opcodeHelp(isa: Isa, line: string, word: string): Promise<Help | undefined> {
  const opcode = /^\s*(?:@\S+\s+|%\S+\s*=\s*)?([\w.]+)/.exec(line)?.[1] ?? "";
  if (!opcode.split(".").includes(word)) return undefined;
  // Help is a courtesy, and whatever keeps it away shows in the panes.
  const found = await sharedWorker.call("explain", line, { isa }).catch(() => null);
  if (!found) return undefined;
  const details = found.details.map(({ label, text }) => `${label}: ${text}`);
  return { title: found.opcode, paragraphs: [found.summary, found.class, ...details] };
}
