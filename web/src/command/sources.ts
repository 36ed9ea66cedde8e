// Takes the shaders out of the files given, one file at a time.
import fs from "node:fs";
import path from "node:path";
import { ShaderliftError } from "../error.ts";
import { type ExportName, invokeSync } from "../modules.ts";
import { callBeside, isContainerBeside, openBeside } from "../open-beside.ts";
import { readSidecar, type Sidecar, SIDECAR_SUFFIX, withSidecar } from "../sidecar.ts";
import type { Entry, LinkedInput, Options } from "../types.ts";
import type { Call } from "./arguments.ts";
import { about, failure, report } from "./failure.ts";
import { beside, contents, type File, find, STANDARD_INPUT } from "./files.ts";

const NO_SIDECAR: Sidecar = { facts: {}, names: {} };

/** What one translation is made of: a dump, a capture, or an entry of a container. */
export interface Source {
  file: File;
  /** How the user is told of it. */
  path: string;
  /** What its outputs are called. */
  name: string;
  isEntry: boolean;
  /** Whether the call has no other. */
  isAlone: boolean;
  /** Gives it to an export of the translator, with what its sidecar adds to the options. */
  open<T>(name: ExportName, ...more: unknown[]): Promise<T>;
}

/** Every source of a call, in order. */
export async function* sourcesOf(call: Call, files: File[]): AsyncGenerator<Source> {
  let options: Promise<Options> | undefined;
  let isEmpty = true;
  for (const file of files) {
    options ??= Promise.all(find(call.linked).map(linkedInput)).then((link) => ({
      ...call.options,
      link,
    }));
    const isAlone = files.length === 1;
    const whole = { file, path: file.path, name: file.name, isEntry: false, isAlone };
    const sources = await options
      .then((given) => expand(whole, given, call.readsSidecars, files))
      .catch((error: unknown) => [{ ...whole, open: () => Promise.reject(error) }]);
    if (sources.length === 0 && isEmpty && file === files.at(-1)) {
      yield {
        ...whole,
        open: () => Promise.reject(failure("foreign-input", "it holds no shader")),
      };
    }
    isEmpty &&= sources.length === 0;
    yield* sources;
  }
}

async function linkedInput(file: File): Promise<LinkedInput> {
  const bytes = await contents(file).catch((error) => Promise.reject(about(file.path, error)));
  return { bytes, fileName: file.path };
}

async function sidecarOf(file: File): Promise<Sidecar> {
  const place = file.path + SIDECAR_SUFFIX;
  if (file.path === STANDARD_INPUT || !fs.existsSync(place)) return NO_SIDECAR;
  const name = path.basename(place);
  const bytes = beside(file)(name);
  if (!bytes) throw failure("cannot-read", `${name}: it is not a plain, readable file`);
  return readSidecar(bytes).catch((error) => Promise.reject(about(name, error)));
}

/** The file itself, or a container's entries. */
async function expand(
  whole: Omit<Source, "open">,
  given: Options,
  readsSidecars: boolean,
  files: File[],
): Promise<Source[]> {
  const { file } = whole;
  const [bytes, read, fileName] = [await contents(file), beside(file), path.resolve(file.path)];
  const sidecar = readsSidecars ? await sidecarOf(file) : NO_SIDECAR;
  const itself: Source = {
    ...whole,
    open: (name, ...more) =>
      callBeside(name, bytes, { ...withSidecar(given, sidecar), fileName }, read, ...more),
  };
  if (!(await isContainerBeside(bytes, fileName, read))) return [itself];

  let opened = await openBeside(bytes, fileName, read);
  const own = opened.skipped.find(
    ({ name, diagnostic }) => !name && diagnostic.severity === "note",
  );
  if (own && file.wasFound) return [];
  if (own?.partOf) {
    const leader = path.resolve(fileName, "..", own.partOf);
    if (files.some((other) => path.resolve(other.path) === leader)) return [];
    opened = await openBeside(read(own.partOf) ?? bytes, own.partOf, read);
  }
  const inside = (name: string): string => (name ? `${file.path}/${name}` : file.path);
  for (const { name, diagnostic } of opened.skipped) {
    if (!name || diagnostic.severity === "note") continue;
    report(inside(name), [{ ...diagnostic, severity: "note", help: null }]);
  }

  const { entry: wanted, ...options } = given;
  const ofEntry = (entry: Entry): Source => ({
    ...whole,
    path: inside(entry.name),
    name: path.join(file.name, invokeSync("outputStem", entry.path, entry.format)),
    isEntry: true,
    async open(name, ...more) {
      const packed = readsSidecars ? entry.sidecar : null;
      const inner = packed ? await readSidecar(packed.bytes) : NO_SIDECAR;
      const all = withSidecar(withSidecar(options, sidecar, entry.name), inner, packed?.entry);
      return callBeside(name, entry.bytes, all, () => undefined, ...more);
    },
  });
  const { entries, damaged } = opened;
  const chosen = entries.find(({ name }) => name === wanted) ?? entries[Number(wanted)];
  const sources = (wanted === undefined ? entries : chosen ? [chosen] : []).map(ofEntry);
  for (const { name, diagnostic } of wanted === undefined ? damaged : []) {
    const open = (): Promise<never> => Promise.reject(new ShaderliftError([diagnostic]));
    sources.push({ ...whole, path: inside(name), open });
  }
  // With nothing to give, translating the file itself says why.
  if (sources.length <= 1) return [{ ...(sources[0] ?? itself), name: file.name }];
  for (const source of sources) source.isAlone = false;
  return sources;
}
