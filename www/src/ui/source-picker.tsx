// A choice of one loaded shader or demo, with a search field once there are too many to scroll.
import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { DEMOS } from "../gallery/demos.ts";
import { sources } from "../state/library.ts";
import type { Source } from "../state/source.ts";
import { Select } from "./controls.tsx";

const MOST_OPTIONS = 200;

interface SourcePickerProps {
  label: string;
  value: Source | undefined;
  /** All the user's shaders and the demos, unless set. */
  among?: readonly Source[];
  onChange(source: Source | undefined): void;
}

export function SourcePicker({ label, value, among, onChange }: SourcePickerProps): VNode {
  const [search, setSearch] = useState("");
  const all = among ?? [...sources.value, ...DEMOS];
  const found = all.filter(({ name }) => name.toLowerCase().includes(search.toLowerCase()));
  const offered = new Set([...found.slice(0, MOST_OPTIONS), ...(value ? [value] : [])]);
  return (
    <span class="source-picker">
      {all.length > MOST_OPTIONS && (
        <input
          type="search"
          aria-label={`${label}: search`}
          placeholder="Search"
          value={search}
          onInput={({ currentTarget }) => setSearch(currentTarget.value)}
        />
      )}
      <Select
        label={label}
        value={value}
        options={[
          [undefined, `${label}…`],
          ...[...offered].map((each) => [each, each.name] as const),
        ]}
        onChange={onChange}
      />
    </span>
  );
}
