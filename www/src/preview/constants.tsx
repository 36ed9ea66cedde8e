// The words that the shader reads from its constant buffers and its user data, as fields and sliders.
import { useComputed } from "@preact/signals";
import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { Constant } from "shaderlift/unstable";
import { CommitField } from "../ui/commit-field.tsx";
import { Button, classes } from "../ui/controls.tsx";
import { choices, editWord, keyOf } from "./choices.ts";
import { bitsOf, floatOf, hexText, parseWord, wordAt, wordText } from "./numbers.ts";
import { shown } from "./playback.ts";
import { clockOf, type Staged } from "./staging.ts";
import { goToTime } from "./timeline.tsx";

/** How many rows of a group are added at a time. */
const PAGE = 96;

function nameOf({ script }: Staged, { name, place }: Constant): string | undefined {
  return name ?? ("file" in place ? script?.nameOf(place.file, place.offset) : undefined);
}

/** Tells it from those of every group. */
export function labelOf(staged: Staged, constant: Constant): string {
  return `${constant.group} ${nameOf(staged, constant) ?? hexText(constant.offset, 2)}`;
}

export function Constants({ staged }: { staged: Staged }): VNode {
  const groups = new Map<string, Constant[]>();
  for (const constant of staged.show.scene.constants) {
    const group = groups.get(constant.group) ?? [];
    groups.set(constant.group, group);
    group.push(constant);
  }
  return (
    <>
      {[...groups].map(([name, constants]) => (
        <Group key={name} {...{ staged, name, constants }} />
      ))}
    </>
  );
}

function Group({
  staged,
  name,
  constants,
}: {
  staged: Staged;
  name: string;
  constants: Constant[];
}): VNode {
  const [count, setCount] = useState(PAGE);
  return (
    <details class="preview-section" open>
      <summary>{name}</summary>
      {constants.slice(0, count).map((constant) => (
        <Row
          key={`${staged.request.source.id} ${keyOf(constant.place)}`}
          staged={staged}
          constant={constant}
        />
      ))}
      {constants.length > count && (
        <Button label={`Show more of ${constants.length}`} onClick={() => setCount(count + PAGE)} />
      )}
    </details>
  );
}

/** A slider's ends: a power of two well beyond the value, and zero or its opposite. */
function rangeFor(value: number, isFloat: boolean): [number, number] {
  const size = Number.isFinite(value) && value !== 0 ? Math.abs(value) : 0.5;
  const end = Math.max(2 ** Math.ceil(Math.log2(2 * size)), isFloat ? 0 : 16);
  return [isFloat || value < 0 ? -end : 0, end];
}

function Row({ staged, constant }: { staged: Staged; constant: Constant }): VNode {
  const { place, isFloat, offset } = constant;
  const key = keyOf(place);
  const edited = useComputed(() => choices.value.edits[key]?.bits).value;
  // A script or the time may have moved it.
  const drawn = useComputed(() =>
    "file" in place ? wordAt(shown.value?.frame.files[place.file], place.offset) : undefined,
  ).value;
  const clock = clockOf(staged, choices.value);
  const isClock = clock !== undefined && keyOf(clock.place) === key;
  const seconds = isClock ? choices.value.seconds : undefined;
  const bits =
    (isClock ? undefined : edited) ??
    drawn ??
    (seconds === undefined ? constant.bits : bitsOf(seconds));
  const value = isFloat ? floatOf(bits) : bits | 0;
  const [kept, keepRange] = useState(() => rangeFor(value, isFloat));
  const [least, greatest] = value < kept[0] || value > kept[1] ? rangeFor(value, isFloat) : kept;
  const [isRefused, setRefused] = useState(false);
  const label = labelOf(staged, constant);

  function set(word: number | undefined): void {
    setRefused(word === undefined);
    keepRange([least, greatest]);
    if (word === undefined) return;
    if (isClock) goToTime(floatOf(word));
    else editWord(place, word);
  }

  return (
    <div class={classes("preview-constant", edited !== undefined && "edited")}>
      <span
        class="mono"
        title={`${isFloat ? "A float" : "An integer"} at byte ${hexText(offset, 2)}`}
      >
        {nameOf(staged, constant) ?? hexText(offset, 2)}
      </span>
      <input
        type="range"
        aria-label={`Slide ${label}`}
        min={least}
        max={greatest}
        step={isFloat ? greatest / 200 : 1}
        value={value}
        onInput={({ currentTarget: { valueAsNumber } }) =>
          set(isFloat ? bitsOf(valueAsNumber) : valueAsNumber >>> 0)
        }
      />
      <CommitField
        label={label}
        value={wordText(bits, isFloat ? "f32" : "i32")}
        onCommit={(text) => set(parseWord(text, isFloat))}
      />
      {isRefused && <p role="alert">Type a number, or the bits as 0x….</p>}
    </div>
  );
}
