// The buttons and keys that move along a wave's path.
import type { VNode } from "preact";
import { useLayoutEffect } from "preact/hooks";
import type { Trace } from "shaderlift/unstable";
import { Button, Toolbar } from "../ui/controls.tsx";
import type { IconName } from "../ui/icon.tsx";
import { findStep, firstNan } from "./timeline.ts";

export interface Place {
  step: number;
  lane: number;
  /** Why the debugger stopped here. */
  reason?: string;
}

interface ControlsProps {
  trace: Trace;
  place: Place;
  breakpoints: ReadonlySet<number>;
  onMove(place: Place): void;
}

interface Command {
  label: string;
  keys: string;
  icon?: IconName;
  destination(): Partial<Place>;
}

function commands({ trace, place: { step, lane }, breakpoints }: ControlsProps): Command[] {
  const { path, instructions } = trace;
  const toBreakpoint = (direction: 1 | -1): Partial<Place> => {
    const found = findStep(path, step, direction, breakpoints);
    if (found !== undefined) return { step: found, reason: "Breakpoint" };
    return { step: direction > 0 ? path.length : 0 };
  };
  const toWrite = (): Partial<Place> => {
    const writers = new Set(
      instructions.filter(({ writes }) => writes).map(({ offset }) => offset),
    );
    const found = findStep(path, step, 1, writers);
    if (found === undefined) return { reason: "No export or store follows" };
    return { step: found, reason: "Export or store" };
  };
  const toNan = (): Partial<Place> => {
    const found = firstNan(trace, lane);
    if (!found) return { reason: "No arithmetic makes a NaN in this wave" };
    const whose = found.lane === lane ? "this lane" : `the wave; lane ${lane} has none`;
    return { ...found, reason: `First NaN of ${whose}` };
  };
  return [
    { label: "Restart", keys: "Alt+R", icon: "reset", destination: () => ({ step: 0 }) },
    { label: "Reverse", keys: "Shift+F8", icon: "rewind", destination: () => toBreakpoint(-1) },
    {
      label: "Step back",
      keys: "Shift+F10",
      icon: "back",
      destination: () => ({ step: Math.max(step - 1, 0) }),
    },
    {
      label: "Step",
      keys: "F10",
      icon: "forward",
      destination: () => ({ step: Math.min(step + 1, path.length) }),
    },
    { label: "Continue", keys: "F8", icon: "play", destination: () => toBreakpoint(1) },
    { label: "Next write", keys: "Alt+W", destination: toWrite },
    { label: "First NaN", keys: "Alt+N", destination: toNan },
  ];
}

/** By the key's place, since Alt changes its character on some systems. */
function keysOf({ ctrlKey, metaKey, altKey, shiftKey, code }: KeyboardEvent): string {
  const held = [(ctrlKey || metaKey) && "Ctrl", altKey && "Alt", shiftKey && "Shift"];
  return [...held.filter(Boolean), code.replace(/^Key/, "")].join("+");
}

export function Controls(props: ControlsProps): VNode {
  const { trace, place, onMove } = props;
  const all = commands(props);
  const move = (to: Partial<Place>): void => onMove({ step: place.step, lane: place.lane, ...to });
  useLayoutEffect(() => {
    const listen = (event: KeyboardEvent): void => {
      const command = all.find(({ keys }) => keys === keysOf(event));
      if (!command) return;
      event.preventDefault();
      move(command.destination());
    };
    addEventListener("keydown", listen);
    return () => removeEventListener("keydown", listen);
  });

  const total = trace.path.length;
  const hasFailed = trace.diagnostics.some(({ severity }) => severity === "error");
  const ending = hasFailed ? "The run stopped with an error" : "The wave has ended";
  const reason = place.reason ?? (place.step === total ? ending : undefined);
  return (
    <Toolbar>
      <div class="steps" role="group" aria-label="Stepping">
        {all.map(({ label, keys, icon, destination }) => (
          <Button
            key={label}
            label={label}
            title={`${label} (${keys})`}
            icon={icon}
            isIconOnly={icon !== undefined}
            onClick={() => move(destination())}
          />
        ))}
      </div>
      <input
        type="range"
        aria-label="Position on the wave's path"
        max={total}
        value={place.step}
        onInput={({ currentTarget }) => move({ step: currentTarget.valueAsNumber })}
      />
      <p class="position" role="status">
        Step {place.step.toLocaleString("en")} of {total.toLocaleString("en")}
        {reason && <strong> · {reason}</strong>}
      </p>
    </Toolbar>
  );
}
