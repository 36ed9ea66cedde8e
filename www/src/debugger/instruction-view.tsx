// What the current instruction reads, changes and writes in one lane.
import type { VNode } from "preact";
import { useMemo } from "preact/hooks";
import type { Register, Trace, Write } from "shaderlift/unstable";
import { counted, hex } from "../wording.ts";
import { inEveryNotation, type Notation, written } from "./notation.ts";
import { isRunningMask, shown } from "./registers.tsx";
import type { Moment } from "./timeline.ts";

/** An instruction that indexes registers reaches them all. */
const MOST_OPERANDS = 24;

interface InstructionViewProps {
  trace: Trace;
  moment: Moment;
  lane: number;
  notation: Notation;
}

export function InstructionView({
  trace,
  moment,
  lane,
  notation,
}: InstructionViewProps): VNode | null {
  const byOffset = useMemo(
    () => new Map(trace.instructions.map((each) => [each.offset, each])),
    [trace],
  );
  const instruction = byOffset.get(trace.path[moment.step] ?? -1);
  if (!instruction) return null;
  const { changes = [], writes = [] } = moment.effect ?? {};
  const operand = (register: Register) => {
    const before = moment.registers[register.number] ?? [];
    const after = changes.find((each) => each.register === register.number)?.values ?? before;
    const [old, next] = [before, after].map((values) =>
      shown(register, values[values.length > 1 ? lane : 0] ?? 0, notation),
    );
    const isOperand = instruction.registers.includes(register.number) && !isRunningMask(register);
    return isOperand || old !== next ? [{ name: register.name, old, next }] : [];
  };
  const operands = trace.registers.flatMap(operand);
  const sent = writes.flatMap((write) => wordsOf(write, lane));
  const others = new Set(writes.flatMap(({ lanes }) => lanes).filter((each) => each !== lane));
  return (
    <section class="instruction" aria-label="This instruction">
      <p class="mono">
        <span class="muted">{hex(instruction.offset, 4)}</span> {instruction.text}
      </p>
      <dl class="values">
        {operands
          .filter(({ old, next }) => operands.length <= MOST_OPERANDS || old !== next)
          .map(({ name, old, next }) => (
            <div key={name}>
              <dt>{name}</dt>
              <dd>
                {old}
                {old !== next && <strong> → {next}</strong>}
              </dd>
            </div>
          ))}
      </dl>
      {writes.length > 0 && (
        <div class="writes" role="group" aria-label="Writes">
          <p class="muted">
            {sent.length > 0 ? `Lane ${lane} writes` : `Lane ${lane} writes nothing`}
            {others.size > 0 &&
              `, ${sent.length > 0 ? "with" : "unlike"} ${counted(others.size, "other")}`}
          </p>
          <dl class="values">
            {sent.map(({ place, bits }, index) => (
              <div key={index}>
                <dt>{place}</dt>
                <dd title={inEveryNotation(bits)}>{written(bits, notation)}</dd>
              </div>
            ))}
          </dl>
        </div>
      )}
    </section>
  );
}

function wordsOf(write: Write, lane: number): { place: string; bits: number }[] {
  return write.values.flatMap((bits, index) => {
    const offset = write.offsets[index];
    const place = offset === undefined ? write.target : `${write.target}+0x${hex(offset, 1)}`;
    return write.lanes[index] === lane ? { place, bits } : [];
  });
}
