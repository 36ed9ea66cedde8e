// One output of the two runs: its counts, its pictures if it is a target, and the differing words.
import type { VNode } from "preact";
import { useMemo, useState } from "preact/hooks";
import type { OutputComparison, Verdict } from "shaderlift/unstable";
import { inEveryNotation, type Notation, NOTATIONS, written } from "../debugger/notation.ts";
import { debug } from "../debugger/session.ts";
import { Badge, Button, Segmented, type Tone } from "../ui/controls.tsx";
import { counted } from "../wording.ts";
import { differencePicture, nearestDifference, Picture, targetPicture } from "./picture.tsx";
import type { Named, Outcome } from "./run.ts";

export const TONES: Record<Verdict, Tone> = {
  agrees: "success",
  differs: "error",
  unproven: "warning",
};

const FIRST_ROWS = 8;

interface OutputProps {
  output: OutputComparison;
  outcome: Outcome;
}

export function OutputView({ output, outcome }: OutputProps): VNode {
  const { name, verdict, size, words, written: changed, close, different } = output;
  const counts = [
    size && `${size.join(" × ")} pixels`,
    `${changed.toLocaleString("en")} of ${counted(words, "word")} written`,
    close > 0 && `${close.toLocaleString("en")} close as floats`,
    output.undefined > 0 &&
      `${output.undefined.toLocaleString("en")} undefined (a race, or unwritten memory)`,
    `${different.toLocaleString("en")} different`,
    different > 0 && verdict !== "differs" && "which is within the allowance for outliers",
  ];
  return (
    <section class="compared" aria-label={`Output ${name}`}>
      <p>
        <strong class="mono">{name}</strong> <Badge tone={TONES[verdict]}>{verdict}</Badge>
      </p>
      <p class="muted">{counts.filter(Boolean).join(", ")}</p>
      {size && <Pictures output={output} outcome={outcome} size={size} />}
      {size && close + different > 0 && (
        <p class="muted">Red pixels differ, and blue ones are close.</p>
      )}
      {different > 0 && <Differences output={output} outcome={outcome} />}
    </section>
  );
}

function Pictures({ output, outcome, size }: OutputProps & { size: [number, number] }): VNode {
  const [interpreted, translated, difference] = useMemo(() => {
    const of = (run: Named[]): ImageData =>
      targetPicture(run.find(({ name }) => name === output.name)?.bytes, size);
    return [of(outcome.interpreted), of(outcome.translated), differencePicture(output.marks, size)];
  }, [output]);
  const pick = (x: number, y: number): void => debug({ kind: "pixel", x, y }, outcome.capture);
  return (
    <div class="pictures">
      <Picture label="Machine code" image={interpreted} onPick={pick} />
      <Picture label="Translation" image={translated} onPick={pick} />
      <Picture
        label="Difference"
        image={difference}
        onPick={(x, y) => pick(...nearestDifference(output.marks, size, x, y))}
      />
    </div>
  );
}

function Differences({ output, outcome }: OutputProps): VNode {
  const { name, size, words, differences } = output;
  const [notation, setNotation] = useState<Notation>("auto");
  const [isWhole, setWhole] = useState(false);
  const placeOf = (index: number): string => {
    if (!size) return `word ${index}`;
    const channels = words / (size[0] * size[1]);
    const pixel = Math.floor(index / channels);
    const channel = channels > 1 ? ` ${"rgba"[index % channels]}` : "";
    return `${pixel % size[0]}, ${Math.floor(pixel / size[0])}${channel}`;
  };
  return (
    <>
      <Segmented label="Notation" value={notation} options={NOTATIONS} onChange={setNotation} />
      <table aria-label={`Differences in ${name}`}>
        <thead>
          <tr>
            <th scope="col">Debug</th>
            <th scope="col" class="number">
              Machine code
            </th>
            <th scope="col" class="number">
              Translation
            </th>
          </tr>
        </thead>
        <tbody>
          {differences.slice(0, isWhole ? undefined : FIRST_ROWS).map((difference) => (
            <tr key={difference.index}>
              <td>
                <button
                  type="button"
                  class="place"
                  title="Step through the thread that wrote this"
                  onClick={() =>
                    debug({ kind: "word", output: name, index: difference.index }, outcome.capture)
                  }
                >
                  {placeOf(difference.index)}
                </button>
              </td>
              {[difference.interpreted, difference.translated].map((bits, column) => (
                <td key={column} class="number mono" title={inEveryNotation(bits)}>
                  {written(bits, notation)}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
      {differences.length > FIRST_ROWS && (
        <Button
          label={isWhole ? "Show fewer" : `Show the first ${differences.length}`}
          onClick={() => setWhole(!isWhole)}
        />
      )}
    </>
  );
}
