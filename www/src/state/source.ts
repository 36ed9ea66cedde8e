// A shader that the page has loaded: a dump, a capture, an entry of a container, or a demo.
import type { Bytes, Diagnostic } from "shaderlift";
import type { CheckedShader, Overrides, Status } from "shaderlift/unstable";

/** What the translator is given. */
export interface Input {
  fileName: string;
  bytes: Bytes;
  /** The other files of a demo's capture. */
  files: Record<string, Bytes>;
}

export interface Source {
  /** Unique, and the same after a reload. A demo's is its name in links, such as `ocean-ps5`. */
  id: string;
  name: string;
  /** A sentence about a demo, or an entry's format and variation. */
  about?: string;
  /** Only a demo may be named in a link. */
  isDemo?: boolean;
  /** Present for the user's own shaders. */
  stored?: Stored;
  read(): Promise<Input>;
}

/** One of the user's shaders, as it is saved. */
export interface Stored {
  id: string;
  name: string;
  about?: string;
  /** Its file's path below what was dropped. */
  path: string;
  /** Its name in that file, if the file is a container. */
  entry?: string;
  /** What it shares with the other stages of its program. */
  program?: string;
  /** Where its bytes lie on its shelf. */
  span: [start: number, end: number];
  /** Why it has no bytes. */
  damage?: Diagnostic;
  /** What the sidecar that came with it says. */
  overrides?: Overrides;
  /** Equal for shaders that fare alike. */
  fingerprint: string | null;
}

/** How a shader fares, as far as the list shows it. */
export interface Verdict {
  status: Status;
  shaders: CheckedShader[];
  /** The message of its first error. */
  fault?: string;
  /** Its fingerprint, if options have changed that since it was stored. */
  fingerprint?: string | null;
  /** The whole `Check` as JSON, since thousands of strings reach a worker faster than objects. */
  check: string;
}

/** A few dozen shaders, whose bytes are one blob: that stays off the heap, and is one write to save. */
export interface Shelf {
  id: string;
  blob: Blob;
  items: Stored[];
}
