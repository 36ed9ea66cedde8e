// A shader that the page has loaded: a dump, a capture, an entry of a container, or a demo.
import type { Bytes } from "shaderlift";

/** What the translator is given. */
export interface Input {
  fileName: string;
  bytes: Bytes;
  /** The other files of a capture. */
  files: Record<string, Bytes>;
}

export interface Source {
  /** Unique, and the same after a reload. A demo's is its name in links, such as `ocean-ps5`. */
  id: string;
  name: string;
  /** A sentence about a demo. */
  about?: string;
  /** Only a demo may be named in a link. */
  isDemo?: boolean;
  read(): Promise<Input>;
}
