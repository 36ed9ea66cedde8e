// The drawer below the panes: diagnostics, facts, bindings and names.
import { computed, signal } from "@preact/signals";
import type { ComponentType, VNode } from "preact";
import { analysis, distinct } from "../state/analysis.ts";
import { listing } from "../state/focus.ts";
import { sheet, SHEET_NAMES, type SheetName } from "../state/layout.ts";
import { paneDiagnostics } from "../state/output.ts";
import { Badge, Scroller } from "../ui/controls.tsx";
import { DiagnosticList } from "../ui/diagnostic-list.tsx";
import { lazy } from "../ui/lazy.tsx";
import { Notice } from "../ui/notice.tsx";
import { Splitter } from "../ui/splitter.tsx";

const SHEETS: Record<SheetName, { title: string; Body: ComponentType }> = {
  diagnostics: { title: "Diagnostics", Body: Diagnostics },
  facts: { title: "Facts", Body: lazy(async () => (await import("../sheets/facts.tsx")).default) },
  bindings: {
    title: "Bindings",
    Body: lazy(async () => (await import("../sheets/bindings.tsx")).default),
  },
  names: { title: "Names", Body: lazy(async () => (await import("../sheets/names.tsx")).default) },
};

/** The open drawer's share of the window's height. */
const share = signal(0.3);

const diagnostics = computed(() =>
  distinct([analysis.value?.diagnostics ?? [], ...Object.values(paneDiagnostics.value)].flat()),
);

export function Sheets(): VNode {
  const open = sheet.value && SHEETS[sheet.value];
  const resize = (pixels: number): void => {
    share.value = Math.min(Math.max(share.value - pixels / innerHeight, 0.15), 0.6);
  };
  return (
    <>
      {open && (
        <Splitter
          label={`Resize ${open.title}`}
          orientation="horizontal"
          share={1 - share.value}
          onMove={resize}
        />
      )}
      <div class="sheets" style={{ height: open ? `${100 * share.value}dvh` : "auto" }}>
        <div class="sheet-bar" role="group" aria-label="Sheets">
          {SHEET_NAMES.map((name) => (
            <button
              key={name}
              type="button"
              aria-expanded={name === sheet.value}
              onClick={() => (sheet.value = name === sheet.value ? undefined : name)}
            >
              {SHEETS[name].title} <Count name={name} />
            </button>
          ))}
        </div>
        {open && (
          <section class="pane-body" aria-label={open.title}>
            <open.Body />
          </section>
        )}
      </div>
    </>
  );
}

function Count({ name }: { name: SheetName }): VNode | null {
  const [worst] = diagnostics.value;
  if (name === "diagnostics" && worst) {
    return <Badge tone={worst.severity}>{diagnostics.value.length}</Badge>;
  }
  const assumed = listing.value?.shader.facts.filter(({ basis }) => basis === "assumed") ?? [];
  if (name !== "facts" || assumed.length === 0) return null;
  return (
    <Badge tone="warning">
      {assumed.length}
      <span class="hint"> assumed</span>
    </Badge>
  );
}

function Diagnostics(): VNode {
  if (diagnostics.value.length === 0) {
    return <Notice title="Nothing to report">Nothing was refused, guessed or approximated.</Notice>;
  }
  return (
    <Scroller label="List of diagnostics">
      <DiagnosticList diagnostics={diagnostics.value} />
    </Scroller>
  );
}
