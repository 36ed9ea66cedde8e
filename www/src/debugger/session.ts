// What the user has asked to debug, and how they want it shown. It outlives the pane.
import { batch, signal } from "@preact/signals";
import type { Subject } from "shaderlift/unstable";
import { type Capture, captureVersion } from "../preview/capture.ts";
import { showPane } from "../state/layout.ts";
import { current } from "../state/library.ts";
import type { Source } from "../state/source.ts";
import type { Notation } from "./notation.ts";

export interface Session {
  subject: Subject;
  source: Source | undefined;
  /** A capture to use in place of the preview's, until that changes. */
  pinned?: { capture: Capture; version: unknown };
}

export const session = signal<Session | undefined>(undefined);
export const notation = signal<Notation>("auto");

/** The offsets of breakpoints, under a key for each shader and stage. */
export const breakpoints = signal<Readonly<Record<string, ReadonlySet<number>>>>({});

/** Opens the debugger on a thread of the shader in view. */
export function debug(subject: Subject, capture?: Capture): void {
  batch(() => {
    const pinned = capture && { capture, version: captureVersion.value };
    session.value = { subject, source: current.value, pinned };
    showPane("debugger");
  });
}

export function toggleBreakpoint(key: string, offset: number): void {
  const offsets = new Set(breakpoints.value[key]);
  if (!offsets.delete(offset)) offsets.add(offset);
  breakpoints.value = { ...breakpoints.value, [key]: offsets };
}
