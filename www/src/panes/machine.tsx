// The machine code of the shader in view.
import type { VNode } from "preact";
import { useMemo } from "preact/hooks";
import type { Diagnostic, Listing } from "shaderlift";
import type { Help } from "../editor/help.ts";
import { machineFile, machineText, offsetLabel } from "../editor/machine-text.ts";
import { analysis } from "../state/analysis.ts";
import { listing } from "../state/focus.ts";
import { fates } from "../state/output.ts";
import { Spacer, Toolbar } from "../ui/controls.tsx";
import { DownloadButton, stemOf } from "../ui/download.tsx";
import { Failed } from "../ui/notice.tsx";
import { counted } from "../wording.ts";
import { LinkedCode, opcodeHelp } from "./linked-code.tsx";
import { linesAt, linksOf } from "./links.ts";
import type { PaneProps } from "./registry.ts";

export default function MachinePane({ request }: PaneProps): VNode {
  const diagnostics = analysis.value?.diagnostics ?? [];
  if (!listing.value) return <Failed title="No machine code" diagnostics={diagnostics} />;
  return <Code {...listing.value} diagnostics={diagnostics} stem={stemOf(request.source.name)} />;
}

function Code(props: Listing & { diagnostics: Diagnostic[]; stem: string }): VNode {
  const { shader, lines, diagnostics, stem } = props;
  const isSpirv = shader.isa === "spirv";
  const text = useMemo(
    () => (isSpirv ? lines.map((line) => line.text).join("\n") : machineText(lines)),
    [lines],
  );
  const links = useMemo(() => linksOf(lines.map(({ offset }, line) => [offset, [line]])), [lines]);
  const own = diagnostics.filter(({ stage }) => stage === null || stage === shader.stage);
  const mappings = fates.value?.lines === lines ? fates.value.mappings : undefined;
  const marks = useMemo(() => {
    const flagged = (kind: Diagnostic["severity"]): number[] => {
      const offsets = own.flatMap(({ severity, offset }) =>
        severity === kind ? (offset ?? []) : [],
      );
      return linesAt(links, offsets);
    };
    const removed = mappings?.flatMap(({ fate }, line) => (fate === "removed" ? line : []));
    return { error: flagged("error"), warning: flagged("warning"), removed };
  }, [links, diagnostics, mappings]);

  async function explain(word: string, line: number): Promise<Help | undefined> {
    const { offset, text: instruction = "" } = lines[line] ?? {};
    const help = await opcodeHelp(shader.isa, instruction, word);
    const faults = own.filter((each) => each.offset === offset);
    const remarks = faults.map(({ severity, message }) => `${severity}: ${message}`);
    const reason = mappings?.[line]?.reason;
    if (help) help.paragraphs.push(...remarks, ...(reason ? [`Leaves no code: ${reason}`] : []));
    return help ?? (remarks.length > 0 ? { title: instruction, paragraphs: remarks } : undefined);
  }

  return (
    <>
      <Toolbar>
        <span class="muted">{counted(lines.length, "instruction")}</span>
        <Spacer />
        <DownloadButton
          label=".s"
          fileName={`${stem}.${shader.stage}.s`}
          contents={() => machineFile(lines)}
        />
      </Toolbar>
      <LinkedCode
        pane="machine"
        label="Machine code"
        language={isSpirv ? "spirv" : "machine"}
        text={text}
        lineLabel={(line) => offsetLabel(lines, line)}
        links={links}
        marks={marks}
        explain={explain}
      />
    </>
  );
}
