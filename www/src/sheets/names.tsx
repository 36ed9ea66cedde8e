// The names in readable source, with a field to replace each.
import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { translated } from "../panes/languages.ts";
import { request } from "../state/analysis.ts";
import { shaderIndex } from "../state/focus.ts";
import { rename, settings } from "../state/library.ts";
import { CommitField } from "../ui/commit-field.tsx";
import { Scroller, Spacer, Toolbar } from "../ui/controls.tsx";
import { Busy, Failed, Notice } from "../ui/notice.tsx";
import { counted } from "../wording.ts";
import { useResult } from "../worker/use-result.ts";
import { SidecarButton } from "./sidecar-button.tsx";

const MOST_SHOWN = 300;

export default function Names(): VNode {
  const asked = request.value;
  const [search, setSearch] = useState("");
  // Without the user's names, so that one that is refused can be corrected here.
  const { value, failure, isBusy } = useResult(
    async (call) => asked && translated(call, asked, { to: "glsl", readable: true, names: {} }),
    [asked],
  );
  const { names: chosen = {} } = settings.value.options;
  const modules = value?.modules.filter(({ shader }) => shader === shaderIndex.value) ?? [];
  const found = [...new Set(modules.flatMap(({ names }) => names))].filter((name) =>
    `${name} ${chosen[name] ?? ""}`.toLowerCase().includes(search.toLowerCase()),
  );
  return (
    <div class="pane-body" aria-busy={isBusy}>
      <Toolbar>
        <input
          type="search"
          aria-label="Search the names"
          placeholder="Search the names"
          value={search}
          onInput={({ currentTarget }) => setSearch(currentTarget.value)}
        />
        <span class="muted hint">Or press F2 on a name in readable WGSL or GLSL.</span>
        <Spacer />
        <SidecarButton />
      </Toolbar>
      {failure && <Failed title="No readable source" diagnostics={failure} />}
      {!value && isBusy && <Busy />}
      {value && found.length === 0 && <Notice title="No name matches" />}
      {found.length > 0 && (
        <Scroller label="List of names">
          <ul class="names">
            {found.slice(0, MOST_SHOWN).map((name) => (
              <li key={name}>
                <code title={name}>{name}</code>
                <CommitField
                  label={`New name for ${name}`}
                  value={chosen[name] ?? ""}
                  onCommit={(typed) => rename(name, typed)}
                />
              </li>
            ))}
            {found.length > MOST_SHOWN && (
              <li class="muted">Search to find {counted(found.length - MOST_SHOWN, "other")}.</li>
            )}
          </ul>
        </Scroller>
      )}
    </div>
  );
}
