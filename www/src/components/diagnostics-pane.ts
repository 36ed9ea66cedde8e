// Errors, warnings and notes. One that is about an instruction leads to it.
import type { Diagnostic } from "shaderlift";
import { element } from "../element.ts";
import { hex } from "../wording.ts";
import { asJson, downloadButton } from "./download-button.ts";
import { notice } from "./notice.ts";
import type { Pane, PaneContext } from "./pane.ts";

const MOST_SHOWN = 500;

export function diagnosticsPane(context: PaneContext): Pane {
  const { diagnostics } = context.analysis;
  const items = diagnostics.slice(0, MOST_SHOWN).map((each) => item(each, context));
  const file = `${context.stem}.diagnostics.json`;
  return {
    tools: [
      diagnostics.length > MOST_SHOWN
        ? `The first ${MOST_SHOWN}; the download has them all`
        : "Errors, warnings and notes",
    ],
    downloads: [downloadButton(".json", file, () => asJson(diagnostics))],
    body:
      items.length > 0
        ? element("ul", { className: "diagnostics" }, ...items)
        : notice("Nothing to report", "The Facts tab lists what translation relied on."),
  };
}

function item(diagnostic: Diagnostic, { reveal }: PaneContext): HTMLElement {
  const { severity, code, message, stage, offset, instruction, help } = diagnostic;
  const link = { title: "Show in the disassembly", onclick: () => reveal(diagnostic) };
  return element(
    "li",
    {},
    element("span", { className: `badge ${severity}` }, severity),
    element("code", {}, code),
    stage && element("span", { className: "stage" }, `${stage} shader`),
    element("p", {}, message),
    offset !== null && element("button", link, `0x${hex(offset, 4)}  ${instruction ?? ""}`),
    help && element("p", { className: "help" }, help),
  );
}
