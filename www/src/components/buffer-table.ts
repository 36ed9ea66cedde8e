// Bytes as a table of 32-bit values, a page at a time.
import { element, fill } from "../element.ts";
import { hex } from "../wording.ts";
import { choice } from "./choice.ts";
import { table } from "./table.ts";

const COLUMNS = 4;
const PAGE_BYTES = 1024;

const READERS = {
  u32: (view: DataView, at: number) => `${view.getUint32(at, true)}`,
  i32: (view: DataView, at: number) => `${view.getInt32(at, true)}`,
  f32: (view: DataView, at: number) => `${Number(view.getFloat32(at, true).toPrecision(7))}`,
  hex: (view: DataView, at: number) => hex(view.getUint32(at, true), 8),
};
type Reading = keyof typeof READERS;

export interface BufferTable {
  root: HTMLElement;
  controls: HTMLElement[];
}

export function bufferTable(bytes: Uint8Array): BufferTable {
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length - (bytes.length % 4));
  const root = element("div", { className: "values", tabIndex: 0 });
  const back = element("button", { ariaLabel: "Previous page", onclick: () => turn(-1) }, "‹");
  const on = element("button", { ariaLabel: "Next page", onclick: () => turn(1) }, "›");
  let reading = likelyReading(view);
  let start = 0;

  function turn(pages: number): void {
    start += pages * PAGE_BYTES;
    const end = Math.min(start + PAGE_BYTES, view.byteLength);
    const steps = Array.from({ length: COLUMNS }, (_, column) => column * 4);
    const rows = [];
    for (let row = start; row < end; row += COLUMNS * 4) {
      const cells = steps.map((step) => row + step < end && READERS[reading](view, row + step));
      rows.push([hex(row, 4), ...cells]);
    }
    fill(root, table("", ["Offset", ...steps.map((step) => `+${hex(step, 1)}`)], rows));
    back.disabled = start === 0;
    on.disabled = end === view.byteLength;
  }

  const type = choice("Type", Object.keys(READERS) as Reading[], reading, String, (chosen) => {
    reading = chosen;
    turn(0);
  });
  turn(0);
  return { root, controls: [type, back, on] };
}

/** Floats of everyday size are a small part of all bit patterns, and integers seldom fall there. */
function likelyReading(view: DataView): Reading {
  let balance = 0;
  for (let at = 0; at < Math.min(view.byteLength, PAGE_BYTES); at += 4) {
    const size = Math.abs(view.getFloat32(at, true));
    if (size !== 0) balance += size > 1e-6 && size < 1e6 ? 1 : -1;
  }
  return balance > 0 ? "f32" : "u32";
}
