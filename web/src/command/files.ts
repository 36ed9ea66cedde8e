// Finds the files that paths stand for, and reads them within limits.
import fs from "node:fs";
import path from "node:path";
import { invokeSync } from "../modules.ts";
import { isContainerBeside } from "../open-beside.ts";
import { failure } from "./failure.ts";

const CAPTURE = "capture.json";
export const STANDARD_INPUT = "-";
const LARGEST_CONTAINER = 2 ** 30;
/** The largest file that does not start as a container does. */
const LARGEST_OTHER = 64 * 2 ** 20;
const HEAD = 4096;

/** A file on disk, or standard input. */
export interface File {
  path: string;
  /** What its outputs are called: its stem or a capture's folder, below any folder searched. */
  name: string;
  /** Whether a search found it, rather than the user naming it. */
  wasFound: boolean;
  /** The files beside it that it has led to. */
  companions: Set<string>;
  /** Why a folder gave nothing to read. */
  problem?: string;
}

/** Lists files in a fixed order. A folder that holds a `capture.json` is that capture alone. */
export function find(paths: string[]): File[] {
  return paths.flatMap((root) => {
    const found = [...search(root, "", false)];
    return found.length > 0 ? found : [{ ...file(root), problem: "the folder holds no files" }];
  });
}

function* search(place: string, below: string, wasFound: boolean): Generator<File> {
  if (place === STANDARD_INPUT || !kindOf(place)?.isDirectory()) {
    return yield file(place, below, wasFound);
  }
  let entries: string[];
  try {
    entries = entriesOf(place);
  } catch (error) {
    return yield { ...file(place), problem: reason(error) };
  }
  const capture = entries.findLast((entry) => isCapture(entry) && kindOf(entry)?.isFile());
  if (capture !== undefined) return yield file(capture, below, true);
  const deeper = wasFound ? path.join(below, path.basename(place)) : below;
  for (const entry of entries) yield* search(entry, deeper, true);
}

/** Leaves out some by their names, and pipes, devices, and links to folders, which may form a cycle. */
function entriesOf(folder: string): string[] {
  const start = folder.endsWith(path.sep) ? folder : folder + path.sep;
  return fs
    .readdirSync(folder, { withFileTypes: true })
    .filter(({ name }) => !invokeSync("isPassedOver", name))
    .filter((entry) => entry.isDirectory() || kindOf(start + entry.name)?.isFile())
    .map(({ name }) => start + name)
    .toSorted();
}

function kindOf(place: string): fs.Stats | undefined {
  try {
    return fs.statSync(place);
  } catch {
    return undefined;
  }
}

function isCapture(place: string): boolean {
  return path.basename(place).toLowerCase() === CAPTURE;
}

export function file(place: string, below = "", wasFound = false): File {
  const name = isCapture(place) ? path.basename(path.resolve(place, "..")) : path.parse(place).name;
  const isUsable = place !== STANDARD_INPUT && !["", ".", ".."].includes(name);
  const companions = new Set<string>();
  return { path: place, name: path.join(below, isUsable ? name : "shader"), wasFound, companions };
}

export function reason(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

export async function contents(input: File): Promise<Uint8Array> {
  if (input.problem !== undefined) throw failure("cannot-read", input.problem);
  const kind = input.path === STANDARD_INPUT ? undefined : kindOf(input.path);
  if (kind?.isFile() && kind.size <= LARGEST_OTHER)
    return reading(() => fs.readFileSync(input.path));

  // A pipe has no size, and a large file is refused by how it starts.
  const chunks: Buffer[] = [];
  let [length, limit] = [0, 0];
  for await (const chunk of chunksOf(input)) {
    chunks.push(chunk);
    length += chunk.length;
    if (limit === 0 && length >= HEAD) {
      const isContainer = await isContainerBeside(Buffer.concat(chunks), input.path, beside(input));
      limit = isContainer ? LARGEST_CONTAINER : LARGEST_OTHER;
    }
    if (limit > 0 && Math.max(length, kind?.size ?? 0) > limit) {
      throw failure("limit-exceeded", `the file is larger than ${limit / 2 ** 20} MiB`);
    }
  }
  return Buffer.concat(chunks);
}

async function* chunksOf(input: File): AsyncGenerator<Buffer> {
  try {
    if (input.path === STANDARD_INPUT) return yield* process.stdin;
    if (kindOf(input.path)?.isFIFO() && !input.path.startsWith("/dev/")) {
      throw new Error("a named pipe may never end; send it to standard input");
    }
    yield* fs.createReadStream(input.path);
  } catch (error) {
    throw failure("cannot-read", reason(error));
  }
}

function reading<T>(work: () => T): T {
  try {
    return work();
  } catch (error) {
    throw failure("cannot-read", reason(error));
  }
}

/** Reads the files that an input leads to. The translator asks only for those near it. */
export function beside(input: File): (name: string) => Uint8Array | undefined {
  return (name) => {
    const place = path.join(path.dirname(input.path), name);
    const kind = kindOf(place);
    if (!kind?.isFile() || kind.size > LARGEST_CONTAINER) return undefined;
    input.companions.add(place);
    try {
      return fs.readFileSync(place);
    } catch {
      return undefined;
    }
  };
}
