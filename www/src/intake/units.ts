// Sorts found files into what is opened: each capture's folder, and each other file with its sidecar.
import type { FoundFile } from "./dropped-files.ts";

const CAPTURE_FILE = "capture.json";
/** As the package's `SIDECAR_SUFFIX`, which the page's thread does not import. */
export const SIDECAR_SUFFIX = ".shaderlift.json";

/** One file to open. */
export interface Unit extends FoundFile {
  /** What the list calls it. */
  name: string;
  sidecar?: File;
  /** Files that it may read, by their paths from its folder. `null` is known to be missing. */
  beside: Map<string, File | null>;
}

export class Folder {
  /** By path in lower case, as Windows finds them. */
  readonly #files: Map<string, File>;
  readonly units: Unit[] = [];
  /** The sidecars that came without their files. */
  readonly loneSidecars: FoundFile[];

  constructor(found: FoundFile[]) {
    this.#files = new Map(found.map(({ path, file }) => [path.toLowerCase(), file]));
    const captures = new Map<string, Unit>();
    for (const each of found.filter(({ file }) => file.name.toLowerCase() === CAPTURE_FILE)) {
      const folder = each.path.slice(0, -CAPTURE_FILE.length);
      captures.set(folder, this.#add(each, folder.slice(0, -1) || each.path));
    }
    for (const each of found) {
      const { path, file } = each;
      const folder = foldersOf(path).findLast((candidate) => captures.has(candidate));
      if (folder !== undefined) captures.get(folder)?.beside.set(path.slice(folder.length), file);
      else if (!isSidecar(each) && !isHidden(path)) this.#add(each, path);
    }
    const taken = new Set(this.units.map(({ sidecar }) => sidecar));
    this.loneSidecars = found.filter((each) => isSidecar(each) && !taken.has(each.file));
  }

  /** The unit with more of the files beside it. */
  supply(unit: Unit, names: string[]): Unit {
    const beside = new Map(unit.beside);
    for (const name of names) {
      const steps = unit.path.split("/").slice(0, -1);
      for (const step of name.split(/[/\\]/)) {
        if (step === "..") steps.pop();
        else if (step !== ".") steps.push(step);
      }
      beside.set(name, this.#files.get(steps.join("/").toLowerCase()) ?? null);
    }
    return { ...unit, beside };
  }

  #add(found: FoundFile, name: string): Unit {
    const sidecar = this.#files.get(found.path.toLowerCase() + SIDECAR_SUFFIX);
    const unit = { ...found, name, sidecar, beside: new Map() };
    this.units.push(unit);
    return unit;
  }
}

function isSidecar({ path }: FoundFile): boolean {
  return path.toLowerCase().endsWith(SIDECAR_SUFFIX);
}

/** What the user gave by name is never hidden. */
function isHidden(path: string): boolean {
  return path.includes("/.");
}

/** The folders that hold a path, each with its last `/`, from the outermost, which is empty. */
function foldersOf(path: string): string[] {
  return ["", ...[...path.matchAll(/\//g)].map(({ index }) => path.slice(0, index + 1))];
}
