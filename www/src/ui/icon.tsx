// Line icons on a grid of 16, in the colour of the text.
import type { VNode } from "preact";

const PATHS = {
  back: "M13 8H3m4-4L3 8l4 4",
  check: "M3 8.5l3.5 3.5L13 4.5",
  close: "M4 4l8 8m0-8l-8 8",
  download: "M8 2v8M4.5 7L8 10.5 11.5 7M3 13.5h10",
  error: "M8 2a6 6 0 100 12A6 6 0 008 2M6 6l4 4m0-4l-4 4",
  file: "M4 2h5l3 3v9H4zM9 2v3h3",
  folder: "M2 3.5h4L7.5 5H14v7.5H2z",
  forward: "M3 8h10M9 4l4 4-4 4",
  link: "M6.5 9.5l3-3M7 4.5l1-1a3 3 0 014.5 4.5l-1 1M9 11.5l-1 1A3 3 0 013.5 8l1-1",
  list: "M2.5 4h11M2.5 8h11M2.5 12h11",
  minus: "M3 8h10",
  note: "M8 2a6 6 0 100 12A6 6 0 008 2M8 7.5V11M8 5v.2",
  paste: "M5.5 3H3.5v11h9V3h-2M5.5 2h5v2.5h-5z",
  pause: "M5.5 3v10M10.5 3v10",
  play: "M4.5 2.5v11L13 8z",
  plus: "M3 8h10M8 3v10",
  reset: "M3 3v3.5h3.5M3.3 6.5A5 5 0 113 9",
  search: "M7 2.5a4.5 4.5 0 100 9 4.5 4.5 0 000-9M10.5 10.5L14 14",
  rewind: "M11.5 2.5v11L3 8z",
  theme: "M8 2a6 6 0 100 12A6 6 0 008 2M8 2v12M10 3v10M12 4v8",
  trash: "M3 4.5h10M6.5 4.5v-2h3v2M4.5 4.5l.5 9h6l.5-9",
  warning: "M8 2.5l6 11H2zM8 7v3M8 11.8v.1",
};

export type IconName = keyof typeof PATHS;

export function Icon({ name }: { name: IconName }): VNode {
  return (
    <svg class="icon" viewBox="0 0 16 16" aria-hidden="true">
      <path d={PATHS[name]} />
    </svg>
  );
}
