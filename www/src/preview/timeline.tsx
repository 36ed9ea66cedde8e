// Plays, pauses and scrubs the time, and chooses the constant that holds it.
import { batch } from "@preact/signals";
import type { VNode } from "preact";
import { CommitField } from "../ui/commit-field.tsx";
import { Button, Select } from "../ui/controls.tsx";
import { choices, choose, keyOf, playingAt } from "./choices.ts";
import { labelOf } from "./constants.tsx";
import { isPlaying, pause } from "./playback.ts";
import { clockOf, secondsOf, type Staged } from "./staging.ts";

/** The slider grows by this many seconds at a time. */
const SPAN = 60;

export function Timeline({ staged }: { staged: Staged }): VNode | null {
  const floats = staged.show.scene.constants.filter(({ isFloat }) => isFloat);
  if (!staged.script && floats.length === 0) return null;
  const clock = clockOf(staged, choices.value);
  const isStill = !staged.script && !clock;
  return (
    <div class="toolbar preview-time">
      <Button
        label={isPlaying.value ? "Pause" : "Play"}
        icon={isPlaying.value ? "pause" : "play"}
        isIconOnly
        isDisabled={isStill}
        onClick={() => (isPlaying.peek() ? pause() : (isPlaying.value = true))}
      />
      {isStill ? (
        <span class="muted spacer">Choose the constant that holds the time.</span>
      ) : (
        <Scrubber staged={staged} />
      )}
      {!staged.script && (
        <Select
          label="Constant that holds the time"
          value={clock ? keyOf(clock.place) : null}
          options={[
            [null, "No time"],
            ...floats.map((each) => [keyOf(each.place), labelOf(staged, each)] as const),
          ]}
          onChange={chooseClock}
        />
      )}
    </div>
  );
}

function chooseClock(clock: string | null): void {
  batch(() => {
    pause();
    choose({ clock, seconds: undefined });
  });
}

export function goToTime(seconds: number): void {
  if (!Number.isFinite(seconds)) return;
  batch(() => {
    pause();
    choose({ seconds });
  });
}

function Scrubber({ staged }: { staged: Staged }): VNode {
  const seconds = playingAt.value ?? secondsOf(staged, choices.value);
  return (
    <>
      <input
        type="range"
        aria-label="Time"
        max={SPAN * Math.max(1, Math.ceil(seconds / SPAN))}
        step={0.05}
        value={seconds}
        onInput={({ currentTarget }) => goToTime(currentTarget.valueAsNumber)}
      />
      <CommitField
        label="Seconds"
        value={seconds.toFixed(2)}
        onCommit={(text) => goToTime(Number(text))}
      />
    </>
  );
}
