// A wave's masks, scalar registers and vector registers. What the last step changed is marked.
import type { VNode } from "preact";
import { useLayoutEffect, useMemo, useRef } from "preact/hooks";
import type { Register } from "shaderlift/unstable";
import { classes } from "../ui/controls.tsx";
import { inEveryNotation, maskText, type Notation, UNWRITTEN, written } from "./notation.ts";
import type { Moment } from "./timeline.ts";

interface RegistersProps {
  registers: readonly Register[];
  moment: Moment;
  lane: number;
  notation: Notation;
  onLane(lane: number): void;
}

/** Whether it is the mask of the lanes that run, in either instruction set. */
export function isRunningMask({ name }: Register): boolean {
  return name === "EXEC" || name === "active";
}

export function shown({ kind }: Register, bits: number, notation: Notation): string {
  if (kind === "mask" || kind === "flag") return String(bits);
  return bits === UNWRITTEN ? "unset" : written(bits, notation);
}

function Changed({ isChanged, text }: { isChanged: boolean; text: string }): VNode {
  return isChanged ? <mark>{text}</mark> : <>{text}</>;
}

export function Masks({ registers, moment, lane, onLane }: RegistersProps): VNode {
  return (
    <table class="masks mono" aria-label="Masks">
      <tbody>
        {registers
          .toSorted((a, b) => Number(isRunningMask(b)) - Number(isRunningMask(a)))
          .map(({ name, number }) => {
            const bits = moment.registers[number] ?? [];
            const text = maskText(bits);
            return (
              <tr key={name}>
                <th scope="row">{name}</th>
                <td>
                  <Changed isChanged={bits !== moment.earlier[number]} text={text ?? "unset"} />
                </td>
                <td>
                  <div class="lanes" aria-hidden="true">
                    {bits.map((bit, each) => (
                      <span
                        key={each}
                        class={classes(text && bit !== 0 && "on", each === lane && "own")}
                        title={`Lane ${each}: ${bit}`}
                        onClick={() => onLane(each)}
                      />
                    ))}
                  </div>
                </td>
              </tr>
            );
          })}
      </tbody>
    </table>
  );
}

export function Scalars({ registers, moment, notation }: RegistersProps): VNode | null {
  if (registers.length === 0) return null;
  return (
    <section aria-label="Scalar registers">
      <dl class="values scalars">
        {registers.map((register) => {
          const values = moment.registers[register.number];
          const bits = values?.[0] ?? 0;
          return (
            <div key={register.name}>
              <dt>{register.name}</dt>
              <dd class={classes(bits === UNWRITTEN && "muted")} title={inEveryNotation(bits)}>
                <Changed
                  isChanged={values !== moment.earlier[register.number]}
                  text={shown(register, bits, notation)}
                />
              </dd>
            </div>
          );
        })}
      </dl>
    </section>
  );
}

export function Vectors(props: RegistersProps & { running: readonly number[] }): VNode {
  const { registers, moment, lane, notation, running, onLane } = props;
  const scroller = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    const [box, own] = [
      scroller.current,
      scroller.current?.querySelector<HTMLElement>("thead .own"),
    ];
    if (!box || !own) return;
    const left = own.offsetLeft - box.scrollLeft;
    const isInSight = left > own.offsetWidth / 2 && left + own.offsetWidth < box.clientWidth;
    if (!isInSight) box.scrollLeft = own.offsetLeft - (box.clientWidth - own.offsetWidth) / 2;
  }, [lane]);
  const pick = ({ target }: MouseEvent): void => {
    const column = (target as Element).closest<HTMLTableCellElement>("td, th")?.cellIndex ?? 0;
    if (column > 0) onLane(column - 1);
  };
  return (
    <div class="vectors" ref={scroller} role="group" aria-label="Vector registers" tabIndex={0}>
      <table class="mono" onClick={pick}>
        <thead>
          <tr>
            <th scope="col">Lane</th>
            {running.map((bit, each) => (
              <th key={each} scope="col" class={classes(each === lane && "own")}>
                {each}
                {bit === 0 && " (off)"}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {registers.map((register) => (
            <Row
              key={register.name}
              register={register}
              values={moment.registers[register.number] ?? []}
              earlier={moment.earlier[register.number] ?? []}
              lane={lane}
              notation={notation}
            />
          ))}
        </tbody>
      </table>
    </div>
  );
}

/** For each lane, whether it runs. */
export function runningLanes(registers: readonly Register[], moment: Moment): readonly number[] {
  return moment.registers[registers.find(isRunningMask)?.number ?? -1] ?? [];
}

interface RowProps {
  register: Register;
  values: readonly number[];
  earlier: readonly number[];
  lane: number;
  notation: Notation;
}

/** A step changes few rows, and the thousands of other cells are not drawn again. */
function Row({ register, values, earlier, lane, notation }: RowProps): VNode {
  return useMemo(
    () => (
      <tr>
        <th scope="row">{register.name}</th>
        {values.map((bits, each) => (
          <td key={each} class={classes(each === lane && "own", bits === UNWRITTEN && "muted")}>
            <Changed isChanged={bits !== earlier[each]} text={shown(register, bits, notation)} />
          </td>
        ))}
      </tr>
    ),
    [register, values, earlier, lane, notation],
  );
}
