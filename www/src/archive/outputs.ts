// Translates shaders into several languages, and packs the results as a zip.
import { Zip, ZipDeflate } from "fflate";
import { machineFile } from "../editor/machine-text.ts";
import {
  LANGUAGES,
  optionsFor,
  type SourcePaneName,
  textOf,
  translated,
} from "../panes/languages.ts";
import { requestFor } from "../state/analysis.ts";
import { settingsOf } from "../state/library.ts";
import { output } from "../state/output.ts";
import type { Source } from "../state/source.ts";
import { asJson, stemOf } from "../ui/download.tsx";
import { reasonFor } from "../wording.ts";
import type { Caller } from "../worker/client.ts";
import { Failure } from "../worker/failure.ts";

export type Kind = SourcePaneName | "machine" | "spv" | "reflection";

export const KINDS: [Kind, string][] = [
  ["machine", "Machine code"],
  ["spv", "SPIR-V binary"],
  ...Object.entries(LANGUAGES).map(([name, { title }]): [Kind, string] => [name as Kind, title]),
  ["reflection", "Reflection"],
];

/** A zip without its 64-bit extension counts its files in 16 bits. */
const MOST_FILES = 0xffff;

type File = [name: string, contents: string | Uint32Array];

/** What could not be written is listed in the zip's `errors.txt`. */
export async function zipOf(
  sources: readonly Source[],
  kinds: readonly Kind[],
  call: Caller,
  onProgress: (done: number) => void,
): Promise<Blob> {
  const parts: BlobPart[] = [];
  const zip = new Zip((error, part) => {
    if (error) throw error;
    parts.push(part);
  });
  let count = 0;
  const add = ([name, contents]: File): void => {
    if (++count > MOST_FILES) throw new Error(`a zip holds at most ${MOST_FILES} files`);
    const file = new ZipDeflate(name, { level: 1 });
    zip.add(file);
    const isText = typeof contents === "string";
    file.push(
      isText ? new TextEncoder().encode(contents) : new Uint8Array(contents.slice().buffer),
      true,
    );
  };

  const [stems, errors] = [new Set<string>(), [] as string[]];
  for (const [index, source] of sources.entries()) {
    const stem = freshStem(source, stems, sources.length > 1);
    for (const kind of kinds) {
      try {
        for (const [name, contents] of await filesOf(source, kind, call))
          add([`${stem}.${name}`, contents]);
      } catch (error) {
        if (!(error instanceof Failure)) throw error;
        errors.push(`${source.name}: ${kind}: ${reasonFor(error)}\n`);
      }
    }
    onProgress(index + 1);
  }
  if (errors.length > 0) add(["errors.txt", errors.join("")]);
  zip.end();
  return new Blob(parts);
}

/** A path that stays inside the zip, and differs from the others even without its letter case. */
function freshStem({ name }: Source, taken: Set<string>, keepsFolders: boolean): string {
  const wanted = keepsFolders ? name.split("/").map(stemOf).join("/") : stemOf(name);
  let stem = wanted;
  for (let copy = 2; taken.has(stem.toLowerCase()); copy++) stem = `${wanted}_${copy}`;
  taken.add(stem.toLowerCase());
  return stem;
}

async function filesOf(source: Source, kind: Kind, call: Caller): Promise<File[]> {
  const request = await requestFor(source, settingsOf(source));
  if (kind === "machine") {
    const listings = await call("disassemble", request.bytes, request.options);
    return listings.map(({ shader, lines }) => [`${shader.stage}.s`, machineFile(lines)]);
  }
  if (kind === "spv" || kind === "reflection") {
    const options = {
      ...optionsFor("spirv", output.value),
      to: "spv",
      reflection: kind !== "spv",
    } as const;
    const { modules, reflection } = await translated(call, request, options);
    if (kind === "reflection") return [["reflection.json", asJson(reflection)]];
    return modules.map(({ name, code }) => [`${name}.spv`, code]);
  }
  const { modules } = await translated(call, request, optionsFor(kind, output.value));
  return modules.map((module) => [`${module.name}.${LANGUAGES[kind].extension}`, textOf(module)]);
}
