// Changes words of a capture, without changing the files that it came in.

import type { WordPlace } from "../scene.ts";

export const CAPTURE_FILE = "capture.json";

export type Files = Readonly<Record<string, Uint8Array<ArrayBuffer>>>;

/** New words from a place on. A register takes one. */
export interface Patch {
  place: WordPlace;
  words: Uint32Array<ArrayBuffer>;
}

export function floatsAt(place: WordPlace, ...values: number[]): Patch {
  return { place, words: new Uint32Array(Float32Array.from(values).buffer) };
}

/** Files that no write touches are shared. A write that does not fit is dropped. */
export function patched(files: Files, writes: readonly Patch[]): Files {
  const changed = { ...files };
  for (const { place, words } of writes) {
    if ("register" in place) {
      changed[CAPTURE_FILE] = withRegister(changed[CAPTURE_FILE], place, words[0] ?? 0);
      continue;
    }
    const bytes = changed[place.file];
    if (!bytes || place.offset + words.byteLength > bytes.length) continue;
    const own = bytes === files[place.file] ? bytes.slice() : bytes;
    own.set(new Uint8Array(words.buffer, words.byteOffset, words.byteLength), place.offset);
    changed[place.file] = own;
  }
  return changed;
}

function withRegister(
  json: Uint8Array | undefined,
  { shader, register }: { shader: number; register: string },
  bits: number,
): Uint8Array<ArrayBuffer> {
  const capture: { shaders: { state: Record<string, unknown> }[] } = JSON.parse(
    new TextDecoder().decode(json),
  );
  const state = capture.shaders[shader]?.state;
  if (state) state[register] = `0x${bits.toString(16).padStart(8, "0")}`;
  return new TextEncoder().encode(`${JSON.stringify(capture, null, 2)}\n`);
}
