// Bytes as a table of 32-bit words, a page at a time. An input's can be edited, and an output's debugged.
import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { debug } from "../debugger/session.ts";
import { CommitField } from "../ui/commit-field.tsx";
import { Button, classes, Segmented, Spacer, Toolbar } from "../ui/controls.tsx";
import { editWord } from "./choices.ts";
import {
  floatOf,
  hexText,
  likelyReading,
  parseWord,
  type Reading,
  READINGS,
  wordAt,
  wordText,
} from "./numbers.ts";
import { pause } from "./playback.ts";
import type { Staged } from "./staging.ts";
import type { Subject } from "./viewer.tsx";

const STEPS = [0, 4, 8, 12];
const PAGE_BYTES = 1024;

export function WordTable({
  staged,
  subject,
  bytes,
}: {
  staged: Staged;
  subject: Subject;
  bytes: Uint8Array;
}): VNode {
  const [chosenReading, setReading] = useState<Reading>();
  const [wanted, setWanted] = useState(0);
  const reading = chosenReading ?? likelyReading(bytes);
  const last = Math.max(0, (bytes.length & ~3) - 4);
  const picked = Math.min(wanted, last);
  const start = picked - (picked % PAGE_BYTES);
  const rows = Array.from(
    { length: Math.min(PAGE_BYTES, last + 16 - start) >> 4 },
    (_, row) => start + 16 * row,
  );
  const goTo = (offset: number): void => setWanted(Math.max(0, Math.min(last, offset & ~3)));

  function edit(text: string): void {
    const bits = parseWord(text, reading === "f32");
    if (bits !== undefined) editWord({ file: subject.name, offset: picked }, bits);
  }

  function follow(): void {
    pause();
    debug({ kind: "word", output: subject.name, index: picked / 4 });
  }

  const cell = (offset: number): VNode => {
    const bits = wordAt(bytes, offset);
    const isFault = reading === "f32" && !Number.isFinite(floatOf(bits ?? 0));
    return (
      <td
        key={offset}
        class={classes(offset === picked && "picked", isFault && "fault")}
        onClick={() => goTo(offset)}
      >
        {bits !== undefined && wordText(bits, reading)}
      </td>
    );
  };
  return (
    <>
      <div class="preview-words" role="group" aria-label={`Words of ${subject.label}`} tabIndex={0}>
        <table class="mono">
          <thead>
            <tr>
              <th>Offset</th>
              {STEPS.map((step) => (
                <th key={step}>+{hexText(step, 1)}</th>
              ))}
            </tr>
          </thead>
          <tbody>
            {rows.map((row) => (
              <tr key={row}>
                <th scope="row">{hexText(row, 4)}</th>
                {STEPS.map((step) => cell(row + step))}
              </tr>
            ))}
          </tbody>
        </table>
      </div>
      <Toolbar>
        <Segmented
          label="Type"
          value={reading}
          options={READINGS.map((each) => [each, each])}
          onChange={setReading}
        />
        <Spacer />
        <Button
          label="Previous page"
          icon="back"
          isIconOnly
          isDisabled={start === 0}
          onClick={() => goTo(start - PAGE_BYTES)}
        />
        <Button
          label="Next page"
          icon="forward"
          isIconOnly
          isDisabled={start + PAGE_BYTES > last}
          onClick={() => goTo(start + PAGE_BYTES)}
        />
      </Toolbar>
      <div class="toolbar preview-word">
        <span class="muted">Word at</span>
        <CommitField
          label="Byte offset of the word"
          value={hexText(picked, 4)}
          onCommit={(text) => goTo(Number(text))}
        />
        {subject.isInput && (
          <CommitField
            label="Value of the word"
            value={wordText(wordAt(bytes, picked) ?? 0, reading)}
            onCommit={edit}
          />
        )}
        {!subject.isInput && staged.show.capture && !/^(color\d|depth)$/.test(subject.name) && (
          <Button
            label="Debug"
            title="Step through the machine code that wrote this word"
            onClick={follow}
          />
        )}
      </div>
    </>
  );
}
