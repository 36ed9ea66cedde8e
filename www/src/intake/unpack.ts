// In a worker: reads files, lists the shaders in them, and puts those on shelves.
import type { Diagnostic, Entry, Omission } from "shaderlift";
import { fingerprint, isContainerBeside, openBeside } from "shaderlift/unstable";
import type { Shelf, Stored } from "../state/source.ts";
import { diagnosticsOf, Failure, pageError } from "../worker/failure.ts";
import { overridesIn } from "./sidecars.ts";
import type { Unit } from "./units.ts";

declare const FileReaderSync: new () => { readAsArrayBuffer(blob: Blob): ArrayBuffer };

/** A larger file would not fit in the WebAssembly's memory beside its contents. */
const LARGEST_FILE_MIB = 1024;
const SHELF_SHADERS = 48;

export interface Unpacked {
  shelves: Shelf[];
  /** The files that hold no shader, and what each is. */
  skipped: { name: string; diagnostic: Diagnostic }[];
  /** The units to send again, by index, with the files beside them that they asked for. */
  wanting: [unit: number, names: string[]][];
}

type Found = Omit<Stored, "id" | "span" | "fingerprint"> & { bytes?: Uint8Array };

export async function unpack(units: Unit[]): Promise<Unpacked> {
  const result: Unpacked = { shelves: [], skipped: [], wanting: [] };
  let found: Found[] = [];
  for (const [index, unit] of units.entries()) {
    const wanted = new Set<string>();
    const contents = await contentsOf(unit, wanted).catch((error: unknown) => {
      const [damage] = diagnosticsOf(error, "unreadable-file");
      return { found: [{ name: unit.name, path: unit.path, damage }], skipped: [] };
    });
    if (wanted.size > 0) {
      result.wanting.push([index, [...wanted]]);
    } else {
      found = found.concat(contents.found);
      result.skipped = result.skipped.concat(contents.skipped);
    }
  }
  for (let start = 0; start < found.length; start += SHELF_SHADERS) {
    result.shelves.push(await shelfOf(found.slice(start, start + SHELF_SHADERS)));
  }
  return result;
}

async function contentsOf(
  { name, path, file, sidecar, beside }: Unit,
  wanted: Set<string>,
): Promise<{ found: Found[]; skipped: Unpacked["skipped"] }> {
  const readBeside = (other: string): Uint8Array | undefined => {
    if (!beside.has(other)) wanted.add(other);
    const neighbour = beside.get(other);
    try {
      return neighbour ? read(neighbour) : undefined;
    } catch {
      // The reader that asked for it reports it as missing.
      return undefined;
    }
  };
  const [bytes, choices] = [read(file), sidecar && read(sidecar)];
  // Whatever the user gave by name is taken for a shader, and needs no reader unless it is a container.
  const isNamed = !path.includes("/") && beside.size === 0;
  if (isNamed && !(await isContainerBeside(bytes, path, readBeside))) {
    return { found: [{ name, path, bytes, overrides: await overridesIn(choices) }], skipped: [] };
  }

  const { entries, damaged, skipped } = await openBeside(bytes, path, readBeside);
  const within = (part: string): string => (part === "" ? name : `${name}/${part}`);
  const found: Found[] = [];
  for (const entry of entries) {
    const own = { name: within(entry.name), path, entry: entry.name || undefined };
    try {
      const overrides = entry.sidecar
        ? await overridesIn(entry.sidecar.bytes, entry.sidecar.entry)
        : await overridesIn(choices, own.entry);
      const program = entry.program ?? undefined;
      found.push({ ...own, bytes: entry.bytes, about: describe(entry), program, overrides });
    } catch (error) {
      found.push({ ...own, damage: diagnosticsOf(error)[0] });
    }
  }
  const alone = skipped.filter(({ partOf }) => partOf === null);
  for (const part of [...damaged, ...alone.filter(fails)]) {
    found.push({ name: within(part.name), path, damage: part.diagnostic });
  }
  const foreign = alone.filter((part) => !fails(part));
  return { found, skipped: foreign.map((part) => ({ ...part, name: within(part.name) })) };
}

function read(file: File): Uint8Array {
  if (file.size > LARGEST_FILE_MIB * 2 ** 20) {
    const message = `${file.name} is larger than ${LARGEST_FILE_MIB} MiB`;
    throw new Failure([pageError("limit-exceeded", message, "split it, or unpack it")]);
  }
  return new Uint8Array(new FileReaderSync().readAsArrayBuffer(file));
}

function describe({ name, format, variation }: Entry): string | undefined {
  if (name === "") return undefined;
  return [format, ...variation.map(([option, value]) => `${option} = ${value}`)].join(", ");
}

async function shelfOf(found: Found[]): Promise<Shelf> {
  const id = crypto.getRandomValues(new BigUint64Array(1)).join();
  const items: Stored[] = [];
  let end = 0;
  for (const { bytes, ...rest } of found) {
    const { isa, facts } = rest.overrides ?? {};
    const hash = bytes ? await fingerprint(bytes, { isa, facts, fileName: rest.path }) : null;
    const span: Stored["span"] = [end, (end += bytes?.length ?? 0)];
    items.push({ ...rest, id: `${id}.${items.length}`, span, fingerprint: hash });
  }
  return { id, items, blob: new Blob(found.flatMap(({ bytes }) => (bytes as BlobPart) ?? [])) };
}

/** As on the command line, a file that is no shader fails, but not one inside an archive. */
function fails(part: Omission): boolean {
  return part.name === "" && part.diagnostic.severity === "error";
}
