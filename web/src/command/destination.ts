// Writes files under the output folder, and never over an input or an earlier output.
import fs from "node:fs";
import path from "node:path";
import { failure } from "./failure.ts";
import { type File, reason } from "./files.ts";
import type { Source } from "./sources.ts";

export class Destination {
  readonly #folder: string;
  readonly #inputs: Set<string>;
  /** Each name that is taken, with the last number that was tried after it. */
  readonly #names = new Map<string, number>();
  readonly #written = new Set<string>();

  constructor(folder: string, inputs: File[]) {
    this.#folder = folder;
    this.#inputs = new Set(inputs.map((file) => realPath(file.path)));
  }

  /** The source's name, with `-2`, `-3` and so on added if an earlier source had it. */
  uniqueName(source: Source): string {
    // A container's names may differ only in case, which many file systems ignore.
    const key = (name: string): string => (source.isEntry ? name.toLowerCase() : name);
    let { name } = source;
    while (this.#names.has(key(name))) {
      const number = (this.#names.get(key(source.name)) ?? 1) + 1;
      this.#names.set(key(source.name), number);
      name = `${source.name}-${number}`;
    }
    this.#names.set(key(name), 1);
    return name;
  }

  /** Writes all of one input's files, or none if any is refused. */
  write(source: Source, files: [name: string, bytes: string | Uint32Array][]): void {
    for (const companion of source.file.companions) this.#inputs.add(realPath(companion));
    const placed = files.map(([name, bytes]) => [path.join(this.#folder, name), bytes] as const);
    for (const [place] of placed) {
      if (this.#inputs.has(realPath(place))) {
        throw refusal(place, "it would replace an input; choose another output folder");
      }
      if (this.#written.has(place)) throw refusal(place, "another output has the same name");
      this.#written.add(place);
    }
    for (const [place, bytes] of placed) {
      try {
        fs.mkdirSync(path.dirname(place), { recursive: true });
        // Removing the old file first means that nothing is written through a link.
        fs.rmSync(place, { force: true });
        fs.writeFileSync(place, bytes);
      } catch (error) {
        throw refusal(place, reason(error));
      }
    }
  }
}

function refusal(place: string, why: string): Error {
  return failure("cannot-write", `${place}: ${why}`);
}

function realPath(place: string): string {
  try {
    return fs.realpathSync.native(place);
  } catch {
    return path.resolve(place);
  }
}
