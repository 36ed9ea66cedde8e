// The file beside a dump that keeps what its user has overruled and renamed.
import { byteView } from "./call.ts";
import { invoke } from "./modules.ts";
import type { Bytes, Isa, Options } from "./types.ts";

/** What follows a file's whole name to give its sidecar's. */
export const SIDECAR_SUFFIX = ".shaderlift.json";

/** The part of the options that describes a shader rather than the wanted output. */
export interface Overrides {
  isa?: Isa;
  /** As `Options.facts`, with `chip`, `stage`, `wave` and `workgroup-size`. */
  facts: Record<string, string>;
  /** As `Options.names`. */
  names: Record<string, string>;
}

/** Overrides for every shader in a file, and for single entries of a container by their names. */
export interface Sidecar extends Overrides {
  entries?: Record<string, Overrides>;
}

/**
 * Reads a sidecar, however an editor has saved it.
 *
 * @throws A `ShaderliftError` for a newer version, and for any key that would be ignored.
 */
export function readSidecar(bytes: Bytes): Promise<Sidecar> {
  return invoke("readSidecar", byteView(bytes, "the sidecar"));
}

/** The contents of a sidecar's file. */
export function writeSidecar(sidecar: Sidecar): string {
  return `${JSON.stringify({ version: 1, ...sidecar }, null, 2)}\n`;
}

/** Fills in what `options` leave open: first from the named entry, and then from the whole file. */
export function withSidecar<T extends Options>(options: T, sidecar: Sidecar, entry?: string): T {
  const own = entry === undefined ? undefined : sidecar.entries?.[entry.trim()];
  const isa = options.isa ?? own?.isa ?? sidecar.isa;
  return {
    ...options,
    ...(isa && { isa }),
    facts: { ...sidecar.facts, ...own?.facts, ...options.facts },
    names: { ...sidecar.names, ...own?.names, ...options.names },
  };
}
