// What a pane shows in place of its content: that it is empty, busy or has failed.
import type { ComponentChildren, VNode } from "preact";
import type { Diagnostic } from "shaderlift";
import { DiagnosticList } from "./diagnostic-list.tsx";

export function Notice(props: { title: string; children?: ComponentChildren }): VNode {
  return (
    <div class="notice">
      <strong>{props.title}</strong>
      {props.children && <div>{props.children}</div>}
    </div>
  );
}

/** Tests wait until nothing is `aria-busy`. */
export function Busy({ label = "Working…" }: { label?: string }): VNode {
  return (
    <div class="notice busy" aria-busy="true">
      <span class="spinner" />
      {label}
    </div>
  );
}

export function Failed(props: { title: string; diagnostics: readonly Diagnostic[] }): VNode {
  const errors = props.diagnostics.filter(({ severity }) => severity === "error");
  return (
    <div class="scroller failed" role="group" aria-label={props.title} tabIndex={0}>
      <strong>{props.title}</strong>
      <DiagnosticList diagnostics={errors} />
    </div>
  );
}
