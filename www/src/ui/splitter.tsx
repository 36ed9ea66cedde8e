// A divider between two areas, which the pointer or the arrow keys move.
import type { VNode } from "preact";

const KEY_STEP = 32;

interface SplitterProps {
  label: string;
  /** The direction of the divider itself. */
  orientation: "vertical" | "horizontal";
  /** The share of the space that lies before it, from 0 to 1. */
  share: number;
  onMove(pixels: number): void;
}

export function Splitter({ label, orientation, share, onMove }: SplitterProps): VNode {
  const isVertical = orientation === "vertical";
  const keys = isVertical ? ["ArrowLeft", "ArrowRight"] : ["ArrowUp", "ArrowDown"];
  return (
    <div
      class={`splitter ${orientation}`}
      role="separator"
      tabIndex={0}
      aria-label={label}
      aria-orientation={orientation}
      aria-valuenow={Math.round(100 * share)}
      onPointerDown={({ currentTarget, pointerId }) => currentTarget.setPointerCapture(pointerId)}
      onPointerMove={({ currentTarget, pointerId, clientX, clientY }) => {
        if (!currentTarget.hasPointerCapture(pointerId)) return;
        const { x, y, width, height } = currentTarget.getBoundingClientRect();
        onMove(isVertical ? clientX - x - width / 2 : clientY - y - height / 2);
      }}
      onKeyDown={(event) => {
        if (!keys.includes(event.key)) return;
        event.preventDefault();
        onMove(event.key === keys[0] ? -KEY_STEP : KEY_STEP);
      }}
    />
  );
}
