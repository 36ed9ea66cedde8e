// Compares what a translation left on a GPU with what the machine code leaves on the interpreter.
import { byteView, call } from "./call.ts";
import type { Bytes, Options } from "./types.ts";

/** Runs that changed nothing, or wrote only NaNs, are `unproven`: a wrong translation might too. */
export type Verdict = "agrees" | "differs" | "unproven";

export interface Verification {
  /** `differs` if any output does, or else `agrees` if any output does. */
  verdict: Verdict;
  outputs: OutputComparison[];
}

/** One output of the two runs, in 32-bit words. */
export interface OutputComparison {
  name: string;
  verdict: Verdict;
  /** For a draw's target, its width and height. */
  size: [number, number] | null;
  words: number;
  /** How many words either run changed. */
  written: number;
  /** How many are unequal, but close as floats. */
  close: number;
  different: number;
  /** How many are unequal, but depend on the order of threads or on memory that nothing wrote. */
  undefined: number;
  /** The first of the different words. */
  differences: Difference[];
  /** A byte for each word: 0 if equal, 1 if close, 2 if different, 3 if undefined. */
  marks: Uint8Array;
}

export interface Difference {
  index: number;
  interpreted: number;
  translated: number;
}

/** The outputs of one run of a capture. */
export type Outputs = readonly { name: string; bytes: Bytes }[];

/**
 * Compares each output of a capture's two runs. Interpret first: an endless loop is an error there,
 * and hangs a GPU.
 */
export async function compareRuns(
  capture: Bytes,
  interpreted: Outputs,
  translated: Outputs,
  options: Pick<Options, "files" | "chip"> = {},
): Promise<Verification> {
  return call("compareRuns", capture, options, byName(interpreted), byName(translated));
}

function byName(outputs: Outputs): Map<string, Uint8Array> {
  return new Map(
    outputs.map(({ name, bytes }) => [name, byteView(bytes, `the output \`${name}\``)]),
  );
}
