// How the opening of files is going.
import { signal } from "@preact/signals";
import type { Diagnostic } from "shaderlift";

/** A file counts as one shader until it is known to hold more. */
export interface Progress {
  done: number;
  total: number;
  stop(): void;
}

/** Absent unless files are being opened. */
export const progress = signal<Progress | undefined>(undefined);

/** The files that held no shader, and what each is. */
export const passedOver = signal<readonly { name: string; diagnostic: Diagnostic }[]>([]);
