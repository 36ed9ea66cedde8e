// Finds what keeps a set of shaders from translating. Workers call `fingerprint` on each entry and
// `check` on those that are new; `report` then ranks their results as the command line does.
import { byteView, call } from "./call.ts";
import { ShaderliftError } from "./error.ts";
import { invoke } from "./modules.ts";
import type { Bytes, Diagnostic, Isa, Options, Stage } from "./types.ts";

/** How an input fared. The first two translate. With faults of several kinds, it has the last. */
export type Status = "ok" | "warning" | "needs-context" | "unsupported" | "bad-input" | "crashed";

/** How one input fares. */
export interface Check {
  status: Status;
  /** Every fault, warning and note. */
  diagnostics: Diagnostic[];
  /** Its shaders, if it could be decoded. */
  shaders: CheckedShader[];
  /** How often each opcode occurs in them. */
  instructions: Record<string, number>;
  /** What they use, in words. */
  features: string[];
}

export interface CheckedShader {
  isa: Isa;
  stage: Stage;
  /** The number of its machine instructions. */
  instructions: number;
}

/** What {@link report} takes of an input. */
export interface CheckedInput {
  path: string;
  fingerprint: string | null;
  /** It may be left out if an earlier input has the same fingerprint. */
  check?: Check;
}

/** How a set of inputs fares. As JSON, it is what `shaderlift check --json` prints. */
export interface Report {
  version: 1;
  /** The number of inputs that translate, copies included. */
  translated: number;
  failed: number;
  /** The number of inputs that are no copy of an earlier one. */
  distinct: number;
  /** How many of those have each status. */
  statuses: Record<Status, number>;
  /** What keeps them from translating, with what blocks most first. */
  causes: RankedCause[];
  /** What was assumed or approximated, with the commonest first. */
  warnings: RankedCause[];
  features: Usage[];
  instructions: Usage[];
  inputs: ReportedInput[];
}

export interface ReportedInput {
  path: string;
  ok: boolean;
  status: Status;
  fingerprint: string | null;
  /** The index of the first input with that fingerprint, if this is a later one. */
  copyOf: number | null;
  shaders: CheckedShader[];
  diagnostics: Diagnostic[];
}

/** A fault or a warning, without what is particular to one shader. */
export interface Cause {
  /** The status that it gives a shader. */
  status: Status;
  /** The code of its diagnostics. */
  code: string;
  /** Their message, with `N` for each number. */
  name: string;
}

export interface RankedCause extends Cause {
  /** The number of distinct inputs that have it. */
  shaders: number;
  /** How many of those have no other. */
  alone: number;
  /** The indices of all the inputs that have it, copies included. */
  inputs: number[];
  /** Where it first occurs. */
  example: { path: string; stage: Stage | null; offset: number | null; help: string | null };
}

/** How much an opcode or a feature is used. Only opcodes have `isa` and `count`. */
export interface Usage {
  name: string;
  isa?: Isa;
  /** The number of distinct inputs that use it. */
  shaders: number;
  /** How many of those do not translate, for whatever cause. */
  failed: number;
  count?: number;
}

/** What changed from one report to another. */
export interface Comparison {
  version: 1;
  fixed: Change[];
  broken: Change[];
  /** The other inputs whose faults or warnings have other causes now. */
  changed: Change[];
  added: Change[];
  removed: Change[];
  unchanged: number;
  /** The causes that block another number of shaders now, with the largest change first. */
  causes: (Cause & { before: number; after: number })[];
}

/** An input's status in each report. */
export interface Change {
  path: string;
  before: Status | null;
  after: Status | null;
}

/** Translates an input without keeping the code. A failure, even a crash, is a result. */
export async function check(input: Bytes, options: Options = {}): Promise<Check> {
  try {
    return await call("check", input, options);
  } catch (error) {
    if (!(error instanceof ShaderliftError)) throw error;
    return undecodedCheck(error.diagnostics);
  }
}

/** The check of an input that gave only diagnostics, such as a file that could not be opened. */
export function undecodedCheck(diagnostics: readonly Diagnostic[]): Promise<Check> {
  return invoke("undecodedCheck", JSON.stringify(diagnostics));
}

/** A hash that is equal for inputs with the same {@link Check}, or `null` for an unreadable one. */
export async function fingerprint(input: Bytes, options: Options = {}): Promise<string | null> {
  try {
    return await call("fingerprint", input, options);
  } catch (error) {
    if (!(error instanceof ShaderliftError)) throw error;
    return null;
  }
}

/** Ranks the checks of many inputs. `table` is the report as the command line prints it. */
export async function report(
  inputs: readonly CheckedInput[],
): Promise<{ report: Report; table: string }> {
  const [table, made] = await invoke<[string, Report]>("report", JSON.stringify(inputs));
  return { report: made, table };
}

/** Compares two reports, each given as it is or as the bytes of its saved JSON. */
export async function compareReports(
  before: Report | Bytes,
  after: Report | Bytes,
): Promise<{ comparison: Comparison; table: string }> {
  const saved = [before, after].map((side) =>
    "inputs" in side ? new TextEncoder().encode(JSON.stringify(side)) : byteView(side, "a report"),
  );
  const [table, comparison] = await invoke<[string, Comparison]>("compareReports", ...saved);
  return { comparison, table };
}
