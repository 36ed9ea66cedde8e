// Picks the pixel, thread, vertex or wave to debug, by its numbers.
import type { VNode } from "preact";
import { useLayoutEffect, useState } from "preact/hooks";
import type { Stage } from "shaderlift";
import type { Subject } from "shaderlift/unstable";
import { Select } from "../ui/controls.tsx";
import { debug } from "./session.ts";

/** A stage stands for its waves. */
type Kind = "pixel" | "thread" | "one vertex" | Stage;

const FIELDS: Partial<Record<Kind, string[]>> = {
  pixel: ["x", "y"],
  thread: ["x", "y", "z"],
  "one vertex": ["index", "instance"],
};

interface Draft {
  kind: Kind;
  numbers: number[];
}

function kindsFor(stages: readonly Stage[]): [Kind, string][] {
  const waves = stages.map((stage): [Kind, string] => [stage, `Wave of ${stage}`]);
  if (stages.includes("compute")) return [["thread", "Thread"], ...waves];
  const vertices: [Kind, string][] = stages.includes("mesh") ? [] : [["one vertex", "Vertex"]];
  return [["pixel", "Pixel"], ...vertices, ...waves];
}

function draftOf(subject: Subject | undefined): Draft | undefined {
  switch (subject?.kind) {
    case "pixel":
      return { kind: "pixel", numbers: [subject.x, subject.y] };
    case "thread":
      return { kind: "thread", numbers: subject.id };
    case "vertex":
      return { kind: "one vertex", numbers: [subject.vertex, subject.instance] };
    case "wave":
      return { kind: subject.stage, numbers: [subject.index] };
    default:
      return undefined;
  }
}

function subjectOf({ kind, numbers: [x = 0, y = 0, z = 0] }: Draft): Subject {
  if (kind === "pixel") return { kind, x, y };
  if (kind === "thread") return { kind, id: [x, y, z] };
  if (kind === "one vertex") return { kind: "vertex", vertex: x, instance: y };
  return { kind: "wave", stage: kind, index: x };
}

export function SubjectForm(props: { stages: readonly Stage[]; subject?: Subject }): VNode {
  const [edited, setEdited] = useState(draftOf(props.subject));
  useLayoutEffect(() => setEdited(draftOf(props.subject)), [props.subject]);
  const kinds = kindsFor(props.stages);
  const isOffered = edited && kinds.some(([kind]) => kind === edited.kind);
  const draft = isOffered ? edited : { kind: kinds[0]?.[0] ?? "pixel", numbers: [] };
  const setNumber = (index: number, value: number): void =>
    setEdited({ ...draft, numbers: Object.assign([...draft.numbers], { [index]: value }) });
  return (
    <form
      class="toolbar subject-form"
      onSubmit={(event) => {
        event.preventDefault();
        debug(subjectOf(draft));
      }}
    >
      <Select
        label="What to debug"
        value={draft.kind}
        options={kinds}
        onChange={(kind) => setEdited({ kind, numbers: [] })}
      />
      {(FIELDS[draft.kind] ?? ["number"]).map((name, index) => (
        <label key={name}>
          <span class="muted">{name}</span>
          <input
            type="number"
            min={0}
            max={2 ** 32 - 1}
            placeholder="0"
            value={draft.numbers[index] ?? ""}
            onChange={({ currentTarget }) => setNumber(index, Number(currentTarget.value))}
          />
        </label>
      ))}
      <button type="submit" class="button">
        Debug
      </button>
    </form>
  );
}
