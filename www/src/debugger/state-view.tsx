// A wave's state at one step: the instruction, the masks, the stack and the registers.
import type { ComponentChildren, VNode } from "preact";
import type { Register, Trace } from "shaderlift/unstable";
import { Scroller, Segmented, Select, Toolbar } from "../ui/controls.tsx";
import { hex } from "../wording.ts";
import { InstructionView } from "./instruction-view.tsx";
import { NOTATIONS } from "./notation.ts";
import { Masks, runningLanes, Scalars, Vectors } from "./registers.tsx";
import { debug, notation } from "./session.ts";
import type { Moment } from "./timeline.ts";

interface StateViewProps {
  trace: Trace;
  moment: Moment;
  lane: number;
  onLane(lane: number): void;
  children: ComponentChildren;
}

export function StateView({ trace, moment, lane, onLane, children }: StateViewProps): VNode {
  const { subject, fragments, pixels } = trace;
  const ofKind = (...kinds: Register["kind"][]): Register[] =>
    trace.registers.filter(({ kind }) => kinds.includes(kind));
  const lanes = Array.from({ length: trace.lanes }, (_, each) => {
    const pixel = pixels[each] ? ` at ${pixels[each].join(", ")}` : "";
    return [each, `Lane ${each}${pixel}${each === trace.lane ? " ●" : ""}`] as const;
  });
  const shared = { moment, lane, notation: notation.value, onLane };
  return (
    <div class="wave-state">
      <Toolbar>
        <Select label="Lane" value={lane} options={lanes} onChange={onLane} />
        {subject.kind === "pixel" && (fragments.length > 1 || !fragments[0]) && (
          <Select
            label="Fragment at this pixel"
            value={subject.fragment}
            options={fragments.map((isWritten, number) => [
              number,
              `Fragment ${number}: ${isWritten ? "written" : "discarded or hidden"}`,
            ])}
            onChange={(fragment) => debug({ ...subject, fragment })}
          />
        )}
        <Segmented
          label="Notation"
          value={notation.value}
          options={NOTATIONS}
          onChange={(chosen) => (notation.value = chosen)}
        />
      </Toolbar>
      <Scroller label="State of the wave">
        {children}
        <InstructionView trace={trace} {...shared} />
        <Masks registers={ofKind("mask")} {...shared} />
        <Vectors
          registers={ofKind("vector")}
          running={runningLanes(trace.registers, moment)}
          {...shared}
        />
        <Scalars registers={ofKind("scalar", "flag")} {...shared} />
        {moment.stack.length > 0 && (
          <table class="stack mono" aria-label="Reconvergence stack">
            <thead>
              <tr>
                <th scope="col">Stack</th>
                <th scope="col">Goes on at</th>
                <th scope="col">Waiting lanes</th>
              </tr>
            </thead>
            <tbody>
              {moment.stack.map(({ kind, target, lanes: waiting }, depth) => (
                <tr key={depth}>
                  <td>{kind}</td>
                  <td>{hex(target, 4)}</td>
                  <td>0x{hex(waiting, 8)}</td>
                </tr>
              ))}
            </tbody>
          </table>
        )}
      </Scroller>
    </div>
  );
}
