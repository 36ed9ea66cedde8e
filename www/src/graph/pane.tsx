// The control-flow graph of the shader in view.
import "./graph.css";
import type { VNode } from "preact";
import { useEffect, useMemo, useRef, useState } from "preact/hooks";
import type { Listing } from "shaderlift";
import { analysis } from "../state/analysis.ts";
import { listing, pointed, selected, type Spot } from "../state/focus.ts";
import { Button, classes, Select, Spacer, Toolbar } from "../ui/controls.tsx";
import { Busy, Failed } from "../ui/notice.tsx";
import { useSize } from "../ui/use-size.ts";
import { counted } from "../wording.ts";
import { useResult } from "../worker/use-result.ts";
import { type Box, draw, type Drawing, LINE_HEIGHT, PADDING } from "./drawing.ts";

/** A larger graph is drawn in parts, as nobody can read it whole and its layout takes minutes. */
const PART = 250;
const ZOOM_STEP = 1.25;
const EDGE_KINDS = ["always", "taken", "not-taken", "back"];

export default function GraphPane(): VNode {
  if (listing.value) return <Graph listing={listing.value} />;
  return <Failed title="No graph" diagnostics={analysis.value?.diagnostics ?? []} />;
}

function Graph({ listing: shown }: { listing: Listing }): VNode {
  const { blocks, lines } = shown;
  const [chosenPart, setPart] = useState(0);
  const [zoom, setZoom] = useState<number | undefined>(undefined);
  const offset = selected.value?.offsets[0];
  useEffect(() => {
    const line = lines.findIndex((each) => each.offset === offset);
    if (line >= 0) setPart(Math.floor(blocks.findIndex(({ end }) => end > line) / PART));
  }, [offset]);

  const parts = Array.from({ length: Math.ceil(blocks.length / PART) }, (_, index) => index);
  const first = PART * (parts[chosenPart] ?? 0);
  const drawing = useResult(
    (_, signal) => draw(shown, first, first + PART, signal),
    [shown, first],
  );
  const body = useRef<HTMLDivElement>(null);
  const fitting = (useSize(body).width - 16) / (drawing.value?.width ?? 1);
  const scale = zoom ?? Math.min(Math.max(fitting, 0.8), 1);
  const zoomBy = (factor: number) => () => setZoom(Math.min(Math.max(scale * factor, 0.1), 2));

  return (
    <div class="pane-body" ref={body} aria-busy={drawing.isBusy}>
      <Toolbar>
        <span class="muted">{counted(blocks.length, "block")}</span>
        {parts.length > 1 && (
          <Select
            label="Part"
            value={chosenPart}
            options={parts.map((part) => [part, `From block ${part * PART + 1}`])}
            onChange={setPart}
          />
        )}
        <Spacer />
        <Button
          label="Zoom out"
          icon="minus"
          kind="quiet"
          isIconOnly
          onClick={zoomBy(1 / ZOOM_STEP)}
        />
        <Button label="Zoom in" icon="plus" kind="quiet" isIconOnly onClick={zoomBy(ZOOM_STEP)} />
        <Button label="Fit" kind="quiet" onClick={() => setZoom(Math.min(fitting, 1))} />
      </Toolbar>
      {drawing.failure && <Failed title="No graph" diagnostics={drawing.failure} />}
      {drawing.value && <Canvas drawing={drawing.value} scale={scale} />}
      {!drawing.value && !drawing.failure && <Busy label="Laying out…" />}
      <ul class="graph-legend">
        <li class="taken">taken</li>
        <li class="not-taken">not taken</li>
        <li class="back">loop</li>
      </ul>
    </div>
  );
}

function Canvas({ drawing, scale }: { drawing: Drawing; scale: number }): VNode {
  const { width, height, boxes, edges } = drawing;
  const scroller = useRef<HTMLDivElement>(null);
  const spot = selected.value;
  useEffect(() => {
    if (spot?.pane === "graph") return;
    const box =
      scroller.current?.querySelector(".selected") ?? scroller.current?.querySelector(".block");
    box?.scrollIntoView({ block: "nearest", inline: "center" });
  }, [drawing, spot]);

  const contents = useMemo(
    () => [
      edges.map(({ kind, path }, index) => (
        <path key={index} class={`edge ${kind}`} d={path} marker-end={`url(#arrow-${kind})`} />
      )),
      boxes.map((box) => <Block key={box.title} box={box} />),
    ],
    [drawing],
  );
  return (
    <div
      class="scroller graph"
      ref={scroller}
      onPointerMove={({ buttons, pointerType, movementX, movementY, currentTarget }) => {
        if (buttons === 1 && pointerType === "mouse")
          currentTarget.scrollBy(-movementX, -movementY);
      }}
    >
      <svg
        role="group"
        aria-label="Blocks"
        viewBox={`0 0 ${width} ${height}`}
        width={width * scale}
        height={height * scale}
      >
        {EDGE_KINDS.map((kind) => (
          <marker
            key={kind}
            id={`arrow-${kind}`}
            class={kind}
            viewBox="0 0 8 8"
            refX="8"
            refY="4"
            markerWidth="5"
            markerHeight="5"
            orient="auto"
          >
            <path d="M0 0l8 4-8 4z" />
          </marker>
        ))}
        {contents}
      </svg>
    </div>
  );
}

function Block({ box }: { box: Box }): VNode {
  const { x, y, width, height, title, rows, offsets } = box;
  const own = useMemo(() => new Set(offsets), [box]);
  const holds = (spot: Spot | undefined): boolean =>
    spot?.offsets.some((offset) => own.has(offset)) ?? false;
  const spot = { offsets, pane: "graph" };
  return (
    <g
      class={classes(
        "block",
        holds(pointed.value) && "pointed",
        holds(selected.value) && "selected",
      )}
      transform={`translate(${x} ${y})`}
      role="button"
      tabindex={0}

      onClick={() => (selected.value = spot)}
      onKeyDown={(event) => {
        if (event.key !== "Enter" && event.key !== " ") return;
        event.preventDefault();
        selected.value = spot;
      }}
      onPointerEnter={() => (pointed.value = spot)}
      onPointerLeave={() => (pointed.value = undefined)}
    >
      <rect width={width} height={height} rx="6" />
      {[title, ...rows].map((row, index) => (
        <text key={index} x={PADDING} y={PADDING + (index + 0.75) * LINE_HEIGHT}>
          {row}
        </text>
      ))}
    </g>
  );
}
