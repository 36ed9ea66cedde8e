// The commands. Each tells whether all was done.
import { ShaderliftError } from "../error.ts";
import { invokeSync } from "../modules.ts";
import * as triage from "../triage.ts";
import type { Diagnostic, Format, Translation } from "../types.ts";
import type { Call } from "./arguments.ts";
import { Destination } from "./destination.ts";
import { diagnosticsOf, report } from "./failure.ts";
import { contents, file, type File, find } from "./files.ts";
import { type Source, sourcesOf } from "./sources.ts";

const COMMENTS: Partial<Record<Format, string>> = { spvasm: ";", glasm: "#" };

function print(text: string): void {
  process.stdout.write(text);
}

function printable(text: string): string {
  return invokeSync("printable", text);
}

function json(value: unknown): string {
  return `${JSON.stringify(value, null, 2)}\n`;
}

/** Does `work` on each source, reporting failures as they come. */
async function forEach(
  call: Call,
  work: (source: Source) => Promise<void>,
  files: File[] = find(call.paths),
): Promise<boolean> {
  let allDone = true;
  for await (const source of sourcesOf(call, files)) {
    try {
      await work(source);
    } catch (error) {
      report(source.path, diagnosticsOf(error));
      allDone = false;
    }
  }
  return allDone;
}

export function translate(call: Call): Promise<boolean> {
  const [inputs, to] = [find(call.paths), call.options.to ?? "spv"];
  const destination = new Destination(call.out ?? "", [...inputs, ...find(call.linked)]);
  const work = async (source: Source): Promise<void> => {
    const stem = destination.uniqueName(source);
    const { modules, diagnostics } = await source.open<Translation>("translate");
    report(source.path, diagnostics);
    const hasSeveral = modules.length > 1;
    const files = modules.map(({ name, code }): [string, string | Uint32Array] => [
      hasSeveral ? `${stem}.${name}.${to}` : `${stem}.${to}`,
      code,
    ]);
    if (call.out !== undefined || to === "spv") destination.write(source, files);
    for (const [name, code] of call.out === undefined ? files : []) {
      const heading =
        hasSeveral || !source.isAlone ? `${COMMENTS[to] ?? "//"} ${printable(name)}\n` : "";
      print(typeof code === "string" ? `${heading}${code.trimEnd()}\n` : `${printable(name)}\n`);
    }
  };
  return forEach(call, work, inputs);
}

export function disassemble(call: Call): Promise<boolean> {
  return forEach(call, async (source) => {
    print(await source.open("describeListings", source.path, source.isAlone));
  });
}

export function info(call: Call): Promise<boolean> {
  return forEach(call, async (source) => {
    const [text, diagnostics] = await source
      .open<[string, Diagnostic[]]>("describeInput", source.path, call.json)
      .catch((error: unknown): [string, Diagnostic[]] => {
        const found = diagnosticsOf(error);
        return [
          invokeSync("describeUnopened", JSON.stringify(found), source.path, call.json),
          found,
        ];
      });
    print(text);
    if (diagnostics.some(({ severity }) => severity === "error"))
      throw new ShaderliftError(diagnostics);
    report(source.path, diagnostics);
  });
}

export async function check(call: Call): Promise<boolean> {
  const inputs: triage.CheckedInput[] = [];
  const known = new Map<string | null, triage.Check>();
  await forEach(call, async (source) => {
    const fingerprint = await source.open<string | null>("fingerprint").catch(() => null);
    const earlier = known.get(fingerprint);
    const checked =
      earlier ??
      (await source
        .open<triage.Check>("check")
        .catch((error: unknown) => triage.undecodedCheck(diagnosticsOf(error))));
    if (fingerprint !== null) known.set(fingerprint, checked);
    inputs.push({ path: source.path, fingerprint, ...(!earlier && { check: checked }) });
    report(source.path, checked.diagnostics);
  });
  const made = await triage.report(inputs);
  print(call.json ? json(made.report) : made.table);
  return made.report.failed === 0;
}

export async function compare(call: Call): Promise<boolean> {
  const [before = "", after = ""] = call.paths;
  try {
    const saved = [await contents(file(before)), await contents(file(after))] as const;
    const { comparison, table } = await triage.compareReports(...saved);
    print(call.json ? json(comparison) : table);
    return comparison.broken.length === 0;
  } catch (error) {
    report(`${before} or ${after}`, diagnosticsOf(error));
    return false;
  }
}
