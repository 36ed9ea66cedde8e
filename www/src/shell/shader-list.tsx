// The list of shaders. Only the rows in sight exist, so its length costs nothing.
import type { VNode } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { openSource, removeSources } from "../state/actions.ts";
import { isListShown, narrowWindow } from "../state/layout.ts";
import { current, verdicts } from "../state/library.ts";
import type { Source } from "../state/source.ts";
import { Icon } from "../ui/icon.tsx";
import { ISA_TITLES, STATUSES } from "../ui/status.tsx";
import { useSize } from "../ui/use-size.ts";
import { counted } from "../wording.ts";

const ROW_HEIGHT = 44;
const SPARE_ROWS = 6;

export function ShaderList({ label, rows }: { label: string; rows: readonly Source[] }): VNode {
  const list = useRef<HTMLDivElement>(null);
  const [top, setTop] = useState(0);
  const inSight = Math.ceil(useSize(list).height / ROW_HEIGHT);
  const chosen = current.value ? rows.indexOf(current.value) : -1;
  const first = Math.max(0, Math.min(top, rows.length - inSight) - SPARE_ROWS);
  const end = first + inSight + 2 * SPARE_ROWS;

  useLayoutEffect(() => {
    const element = list.current;
    if (!element || chosen < 0) return;
    const lowest = (chosen + 1) * ROW_HEIGHT - element.clientHeight;
    element.scrollTop = Math.min(Math.max(element.scrollTop, lowest), chosen * ROW_HEIGHT);
  }, [current.value]);

  function onKeyDown(event: KeyboardEvent): void {
    const steps: Record<string, number> = {
      ArrowDown: 1,
      ArrowUp: -1,
      PageDown: inSight,
      PageUp: -inSight,
      End: rows.length,
      Home: -rows.length,
    };
    const [step, row] = [steps[event.key], rows[chosen]];
    if (event.key === "Delete" && row?.stored) removeSources([row]);
    if (event.key === "Enter" && narrowWindow.matches) isListShown.value = false;
    if (step === undefined) return;
    event.preventDefault();
    openAlong(rows, step);
  }

  return (
    <div
      class="shader-list"
      ref={list}
      role="listbox"
      aria-label={label}
      aria-activedescendant={chosen >= first && chosen < end ? `row-${chosen}` : undefined}
      tabIndex={0}
      onKeyDown={onKeyDown}
      onScroll={({ currentTarget }) => setTop(Math.floor(currentTarget.scrollTop / ROW_HEIGHT))}
    >
      <div
        style={{ height: `${rows.length * ROW_HEIGHT}px`, paddingTop: `${first * ROW_HEIGHT}px` }}
      >
        {rows.slice(first, end).map((source, index) => (
          <Row key={source.id} source={source} index={first + index} count={rows.length} />
        ))}
      </div>
    </div>
  );
}

/** Opens the shader that is `step` rows from the one in view. */
export function openAlong(rows: readonly Source[], step: number): void {
  const index = (current.value ? rows.indexOf(current.value) : -1) + step;
  const row = rows[Math.min(Math.max(index, 0), rows.length - 1)];
  if (row) openSource(row);
}

function Row({ source, index, count }: { source: Source; index: number; count: number }): VNode {
  const { status, shaders = [], fault } = verdicts.value.get(source.id) ?? {};
  const { title, tone, icon } = status
    ? STATUSES[status]
    : ({ title: "Demo", tone: "neutral", icon: "play" } as const);
  const size = shaders.reduce((sum, { instructions }) => sum + instructions, 0);
  const stages = shaders.map(({ stage }) => stage).join(" + ");
  const kind =
    shaders[0] && `${ISA_TITLES[shaders[0].isa]} ${stages} · ${counted(size, "instruction")}`;
  // Both ends of a file's name tell it from its neighbours, so its folder and its middle give way.
  const [, folder, start, end] = /^(.*\/)?(.*?)([^/]{0,12})$/su.exec(source.name) ?? [];
  return (
    <div
      id={`row-${index}`}
      class="row"
      role="option"
      title={source.name}

      aria-selected={source === current.value}
      aria-posinset={index + 1}
      aria-setsize={count}
      style={{ height: `${ROW_HEIGHT}px` }}
      onClick={() => {
        openSource(source);
        if (narrowWindow.matches) isListShown.value = false;
      }}
    >
      <span class={`status ${tone}`} title={title}>
        <Icon name={icon} />
      </span>
      <span class="unseen">{`${source.name}: ${title}`}</span>
      <span class="name" aria-hidden="true">
        <span class="folder clip-start">
          <bdi>{folder}</bdi>
        </span>
        <span class="start">{start}</span>
        <span>{end}</span>
      </span>
      <span class="muted">{fault ?? kind ?? source.about}</span>
    </div>
  );
}
