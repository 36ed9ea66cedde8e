// In a worker: reads and writes sidecars.
import type { Bytes } from "shaderlift";
import { type Overrides, readSidecar, withSidecar, writeSidecar } from "shaderlift/unstable";
import type { Settings } from "../state/library.ts";

/** What a sidecar says of its file, or of one entry in it. */
export async function overridesIn(bytes?: Bytes, entry?: string): Promise<Overrides | undefined> {
  return bytes && (await sidecarOverrides(bytes, [entry]))[0];
}

export async function sidecarOverrides(
  bytes: Bytes,
  entries: (string | undefined)[],
): Promise<Overrides[]> {
  const sidecar = await readSidecar(bytes);
  return entries.map((entry) => withSidecar({ facts: {}, names: {} }, sidecar, entry));
}

/** The sidecar of one file. Options without an entry's name are for the file itself. */
export async function sidecarText(
  choices: (readonly [entry: string | undefined, options: Settings["options"]])[],
): Promise<string> {
  let whole: Overrides = { facts: {}, names: {} };
  const entries: [string, Overrides][] = [];
  for (const [entry, { isa, facts = {}, names = {} }] of choices) {
    const isChanged = isa !== undefined || Object.keys({ ...facts, ...names }).length > 0;
    if (entry === undefined) whole = { isa, facts, names };
    else if (isChanged) entries.push([entry, { isa, facts, names }]);
  }
  return writeSidecar({
    ...whole,
    ...(entries.length > 0 && { entries: Object.fromEntries(entries) }),
  });
}
