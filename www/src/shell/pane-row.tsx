// The panes side by side, and the bar that opens and closes them.
import { signal } from "@preact/signals";
import { Fragment, type VNode } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { PANES } from "../panes/registry.ts";
import { analysis } from "../state/analysis.ts";
import {
  closePane,
  PANE_NAMES,
  type PaneName,
  room,
  shownPanes,
  showPane,
} from "../state/layout.ts";
import { Button, classes } from "../ui/controls.tsx";
import { Busy, Failed } from "../ui/notice.tsx";
import { Splitter } from "../ui/splitter.tsx";
import { useSize } from "../ui/use-size.ts";

/** A pane opens only where each can have this width, but may be dragged to half of it. */
const PANE_WIDTH = 350;

/** The widths of the panes that were resized, relative to the usual one. */
const weights = signal<Partial<Record<PaneName, number>>>({});

export function PaneBar(): VNode {
  return (
    <div class="pane-bar" role="group" aria-label="Panes">
      {PANE_NAMES.map((name) => {
        const isShown = shownPanes.value.includes(name);
        return (
          <button
            key={name}
            type="button"
            class={classes(PANES[name].startsGroup && "starts-group")}
            title={PANES[name].about}
            aria-pressed={isShown}
            onClick={() => (isShown ? closePane(name) : showPane(name))}
          >
            {PANES[name].title}
          </button>
        );
      })}
    </div>
  );
}

export function PaneRow(): VNode {
  const row = useRef<HTMLDivElement>(null);
  const { width } = useSize(row);
  useLayoutEffect(() => {
    if (width > 0) room.value = Math.max(1, Math.floor(width / PANE_WIDTH));
  }, [width]);

  const names = shownPanes.value;
  const total = names.reduce((sum, name) => sum + weight(name), 0);
  const move = (left: PaneName, right: PaneName, pixels: number): void => {
    const [both, least] = [weight(left) + weight(right), (total * PANE_WIDTH) / 2 / width];
    const moved = Math.min(Math.max(weight(left) + (total * pixels) / width, least), both - least);
    weights.value = { ...weights.value, [left]: moved, [right]: both - moved };
  };

  return (
    <div class="pane-row" ref={row}>
      {names.map((name, index) => {
        const left = names[index - 1];
        return (
          <Fragment key={name}>
            {left && (
              <Splitter
                label={`Resize ${PANES[left].title} and ${PANES[name].title}`}
                orientation="vertical"
                share={weight(left) / (weight(left) + weight(name))}
                onMove={(pixels) => move(left, name, pixels)}
              />
            )}
            <Pane name={name} share={weight(name) / total} canClose={names.length > 1} />
          </Fragment>
        );
      })}
    </div>
  );
}

function Pane(props: { name: PaneName; share: number; canClose: boolean }): VNode {
  const { title, Body } = PANES[props.name];
  const { request, diagnostics } = analysis.value ?? {};
  const touch = (): void => showPane(props.name);
  return (
    <section
      class="pane"
      aria-label={title}
      style={{ flexGrow: 100 * props.share }}
      onPointerDown={touch}
      onFocusIn={touch}
    >
      <div class="pane-title">
        <h3>{title}</h3>
        {props.canClose && (
          <Button
            label={`Close ${title}`}
            icon="close"
            kind="quiet"
            isIconOnly
            onClick={() => closePane(props.name)}
          />
        )}
      </div>
      {request && <Body request={request} />}
      {!request && diagnostics && <Failed title="It cannot be read" diagnostics={diagnostics} />}
      {!diagnostics && <Busy label="Translating…" />}
    </section>
  );
}

function weight(name: PaneName): number {
  return weights.value[name] ?? 1;
}
