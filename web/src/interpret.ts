// Runs a capture's machine code on the CPU.
import { call } from "./call.ts";
import type { Bytes, Diagnostic, Options } from "./types.ts";

/** What a run on the interpreter leaves. */
export interface Interpretation {
  /** The capture's outputs. */
  outputs: { name: string; bytes: Uint8Array }[];
  /** Where an instruction's meaning is approximated. */
  diagnostics: Diagnostic[];
}

/** Runs a capture without translating it. The thread is busy until the run ends. */
export function interpret(
  input: Bytes,
  options: Pick<Options, "files" | "chip"> = {},
): Promise<Interpretation> {
  return call("interpret", input, options);
}
