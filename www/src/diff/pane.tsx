// How the shader in view differs from another, in any language.
import { goToNextChunk, goToPreviousChunk, unifiedMergeView } from "@codemirror/merge";
import { keymap } from "@codemirror/view";
import { signal } from "@preact/signals";
import type { VNode } from "preact";
import { useMemo } from "preact/hooks";
import type { Stage } from "shaderlift";
import { CodeView } from "../editor/code-view.tsx";
import {
  LANGUAGES,
  optionsFor,
  type SourcePaneName,
  textOf,
  translated,
} from "../panes/languages.ts";
import type { PaneProps } from "../panes/registry.ts";
import { type Request, requestFor } from "../state/analysis.ts";
import { listing } from "../state/focus.ts";
import { findSource, settingsOf } from "../state/library.ts";
import { output } from "../state/output.ts";
import { Select, Toolbar } from "../ui/controls.tsx";
import { Busy, Failed, Notice } from "../ui/notice.tsx";
import { SourcePicker } from "../ui/source-picker.tsx";
import type { Caller } from "../worker/client.ts";
import { useResult } from "../worker/use-result.ts";
import { changesBetween } from "./changes.ts";

type Form = SourcePaneName | "machine";

const FORMS: (readonly [Form, string])[] = [
  ["machine", "Machine code"],
  ...Object.entries(LANGUAGES).map(([name, { title }]) => [name as Form, title] as const),
];

/** They stay as the user goes along the list, to compare many shaders with one. */
const baseId = signal<string | undefined>(undefined);
const form = signal<Form>("glsl");

export default function DiffPane({ request }: PaneProps): VNode {
  const base = findSource(baseId.value);
  const [baseSettings, stage, shown] = [settingsOf(base), listing.value?.shader.stage, form.value];
  const { value, failure, isBusy } = useResult(
    async (call) => {
      if (!base) return undefined;
      const before = await textIn(shown, call, await requestFor(base, baseSettings), stage);
      return { before, after: await textIn(shown, call, request, stage), shown };
    },
    [request, base, baseSettings.options, stage, shown, output.value],
  );
  return (
    <div class="pane-body" aria-busy={isBusy}>
      <Toolbar>
        <SourcePicker
          label="Compare with"
          value={base}
          onChange={(to) => (baseId.value = to?.id)}
        />
        <Select
          label="Compare as"
          value={shown}
          options={FORMS}
          onChange={(to) => (form.value = to)}
        />
      </Toolbar>
      {!base && (
        <Notice title="Choose a shader to compare with">
          Its lines are shown in red, and those of the shader in view in green.
        </Notice>
      )}
      {base && failure && <Failed title="One of the two has no such text" diagnostics={failure} />}
      {base && value && <Difference {...value} />}
      {base && !value && !failure && <Busy label="Comparing…" />}
    </div>
  );
}

function Difference(props: { before: string; after: string; shown: Form }): VNode {
  const { before, after, shown } = props;
  const extension = useMemo(
    () => [
      unifiedMergeView({
        original: before,
        mergeControls: false,
        syntaxHighlightDeletions: false,
        collapseUnchanged: { margin: 3 },
        diffConfig: { override: changesBetween },
      }),
      keymap.of([{ key: "F7", run: goToNextChunk, shift: goToPreviousChunk }]),
    ],
    [before],
  );
  if (before === after) return <Notice title="They are the same" />;
  const language = shown === "machine" ? shown : LANGUAGES[shown].grammar;
  return <CodeView label="Difference" language={language} text={after} extension={extension} />;
}

/** The text of one stage of an input, or of its first if it lacks that one. */
async function textIn(shown: Form, call: Caller, request: Request, stage?: Stage): Promise<string> {
  if (shown === "machine") {
    const listings = await call("disassemble", request.bytes, request.options);
    const { lines = [] } =
      listings.find(({ shader }) => shader.stage === stage) ?? listings[0] ?? {};
    return lines.map(({ text }) => text).join("\n");
  }
  const { shaders, modules } = await translated(call, request, optionsFor(shown, output.value));
  const index = Math.max(
    0,
    shaders.findIndex((shader) => shader.stage === stage),
  );
  return modules
    .filter(({ shader }) => shader === index)
    .map(textOf)
    .join("\n")
    .trimEnd();
}
