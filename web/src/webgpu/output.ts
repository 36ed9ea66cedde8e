// Makes a capture's output files from a job's readbacks.

import { item } from "./job.ts";

/** A file: `initial`, padded with zeros to `size`, then overwritten by `copies`. */
export interface Output {
  name: string;
  size: number;
  initial: Uint8Array;
  copies: RowCopy[];
}

/** Rows that follow one another in a readback, and lie `pitch` bytes apart in the file. */
export interface RowCopy {
  readback: number;
  from: number;
  to: number;
  rowBytes: number;
  rows: number;
  pitch: number;
}

export function assembleOutput(
  output: Output,
  readbacks: readonly Uint8Array[],
): Uint8Array<ArrayBuffer> {
  const file = new Uint8Array(output.size);
  file.set(output.initial.subarray(0, output.size));
  for (const { readback, from, to, rowBytes, rows, pitch } of output.copies) {
    const source = item(readbacks, readback, "readback");
    for (let row = 0; row < rows; row++) {
      const start = from + row * rowBytes;
      file.set(source.subarray(start, start + rowBytes), to + row * pitch);
    }
  }
  return file;
}
