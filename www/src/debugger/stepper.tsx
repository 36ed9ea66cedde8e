// One recorded wave: its code, the controls that move along it, and its state.
import { batch } from "@preact/signals";
import type { VNode } from "preact";
import { useEffect, useMemo, useRef, useState } from "preact/hooks";
import type { Line, Stage } from "shaderlift";
import type { Stretch, Trace } from "shaderlift/unstable";
import { CodeView } from "../editor/code-view.tsx";
import { machineText, offsetLabel } from "../editor/machine-text.ts";
import { chooseShader } from "../state/actions.ts";
import { analysis } from "../state/analysis.ts";
import { selected, shaderIndex } from "../state/focus.ts";
import { DiagnosticList } from "../ui/diagnostic-list.tsx";
import { useResult } from "../worker/use-result.ts";
import { Controls, type Place } from "./controls.tsx";
import { breakpoints, type Session, toggleBreakpoint } from "./session.ts";
import { StateView } from "./state-view.tsx";
import { covers, momentAt, stretchStartFor } from "./timeline.ts";

export interface Recording {
  asked: Session;
  trace: Trace;
  lines: readonly Line[];
  fetchStretch(first: number, signal: AbortSignal): Promise<Stretch>;
}

const NONE: ReadonlySet<number> = new Set();

export function Stepper({ recording }: { recording: Recording }): VNode {
  const { asked, trace, lines } = recording;
  const [chosen, setPlace] = useState<Place>({ step: trace.writingStep ?? 0, lane: trace.lane });
  // An edit to the inputs may shorten the path.
  const place = { ...chosen, step: Math.min(chosen.step, trace.path.length) };
  const offset = trace.path[place.step];
  const { moment, isBusy, failure } = useMoment(recording, place.step);

  const key = `${asked.source?.id} ${trace.stage}`;
  const stops = breakpoints.value[key] ?? NONE;
  const text = useMemo(() => machineText(lines), [lines]);
  const lineAt = useMemo(() => new Map(lines.map((line, index) => [line.offset, index])), [lines]);
  const dots = useMemo(
    () => new Set([...stops].flatMap((each) => lineAt.get(each) ?? [])),
    [stops, lineAt],
  );
  const line = lineAt.get(offset ?? -1);
  const [current, reveal] = useMemo(
    () => (line === undefined ? [[], undefined] : [[line], { line }]),
    [line, place.step],
  );
  useEffect(() => light(trace.stage, offset), [trace.stage, offset]);

  return (
    <>
      <Controls trace={trace} place={place} breakpoints={stops} onMove={setPlace} />
      <div class="stepper" aria-busy={isBusy}>
        <CodeView
          label="Machine code being debugged"
          text={text}
          language="machine"
          lineLabel={(index) => offsetLabel(lines, index)}
          marks={{ current }}
          reveal={reveal}
          breakpoints={{
            lines: dots,
            onToggle: (index) => toggleBreakpoint(key, lines[index]?.offset ?? 0),
          }}
        />
        {moment && (
          <StateView
            trace={trace}
            moment={moment}
            lane={place.lane}
            onLane={(lane) => setPlace({ step: place.step, lane })}
          >
            <DiagnosticList diagnostics={failure ?? trace.diagnostics} />
          </StateView>
        )}
      </div>
    </>
  );
}

/** The state at a step. While a far one is fetched, it is the state that was last shown. */
function useMoment(recording: Recording, step: number) {
  const { trace } = recording;
  const held = useMemo(() => ({ stretch: trace.stretch }), [trace]);
  const isHeld = covers(held.stretch, step, trace.path.length);
  const first = isHeld ? undefined : stretchStartFor(step);
  const { failure } = useResult(
    async (_, signal) => {
      if (first !== undefined) held.stretch = await recording.fetchStretch(first, signal);
    },
    [held, first],
  );
  const shown = useRef<ReturnType<typeof momentAt> | undefined>(undefined);
  shown.current = useMemo(
    () => (isHeld ? momentAt(held.stretch, step) : shown.current),
    [held.stretch, step],
  );
  return { moment: shown.current, isBusy: !isHeld && !failure, failure };
}

/** Lights an instruction's counterparts in the other panes. A stand-in stage has none. */
function light(stage: Stage, offset: number | undefined): void {
  const index = analysis.peek()?.listings?.findIndex(({ shader }) => shader.stage === stage) ?? -1;
  if (index < 0) return;
  batch(() => {
    if (shaderIndex.peek() !== index) chooseShader(index);
    selected.value = offset === undefined ? undefined : { offsets: [offset], pane: "debugger" };
  });
}
