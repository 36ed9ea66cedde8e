// Follows one wave of a capture through its machine code, on the interpreter.
import { call } from "./call.ts";
import type { Bytes, Diagnostic, Options, Stage } from "./types.ts";

/** The thread whose wave is followed. */
export type Subject =
  /** One of the fragments at a pixel, in the order of drawing; unless chosen, the one that shows. */
  | { kind: "pixel"; x: number; y: number; fragment?: number | null }
  /** A compute thread, by its global ID. Its workgroup runs alone, unless it has atomics on memory. */
  | { kind: "thread"; id: [number, number, number]; afterEarlierGroups?: boolean }
  /** A vertex, in whichever shader fetches it. */
  | { kind: "vertex"; vertex: number; instance: number }
  /** A wave of any stage, in the order of launching. */
  | { kind: "wave"; stage: Stage; index: number; lane?: number }
  /** The last thread to write a 32-bit word of an output. */
  | { kind: "word"; output: string; index: number };

/** A wave's whole life. Step n is the state before the nth instruction that it runs. */
export interface Trace {
  /** The subject with nothing left to choose, for {@link stretch}. */
  subject: Subject;
  stage: Stage;
  lanes: number;
  /** The subject's own lane. */
  lane: number;
  /** The offset of each step's instruction. */
  path: Uint32Array;
  /** Each instruction on the path, once, by offset. */
  instructions: TracedInstruction[];
  /** Those that the wave uses. */
  registers: Register[];
  /** For each lane, the first step whose float arithmetic leaves it a NaN. */
  firstNans: (number | null)[];
  /** For a word, the last step that writes it. */
  writingStep: number | null;
  /** For a pixel, whether each fragment at it was written. */
  fragments: boolean[];
  /** For a pixel, where each lane is. */
  pixels: [number, number][];
  /** Warnings, and the error that cut the wave short if one did. */
  diagnostics: Diagnostic[];
  /** The first steps. */
  stretch: Stretch;
}

export interface TracedInstruction {
  offset: number;
  text: string;
  /** The numbers of the registers that it reads or writes. */
  registers: number[];
  /** Whether it ever exported or stored anything. */
  writes: boolean;
}

export interface Register {
  number: number;
  name: string;
  /** A vector has a word for each lane and a scalar one word; a mask and a flag likewise have bits. */
  kind: "vector" | "scalar" | "mask" | "flag";
}

/** The state at one step, and what the following ones do to it. */
export interface Stretch {
  first: number;
  /** Every register, by number. */
  registers: number[][];
  stack: Waiting[];
  steps: Step[];
}

/** What one instruction did. */
export interface Step {
  changes: { register: number; values: number[] }[];
  writes: Write[];
  /** The new stack, if it changed. */
  stack: Waiting[] | null;
}

/** The words that an instruction sent to one place. The three lists run in parallel. */
export interface Write {
  /** Such as `color0.r`, `shared`, or the name of a piece of memory. */
  target: string;
  lanes: number[];
  values: number[];
  /** In bytes from the target's start. An export has none. */
  offsets: number[];
}

/** An entry of a Maxwell warp's reconvergence stack. Lists have the top one first. */
export interface Waiting {
  /** The instruction that sends lanes here. */
  kind: string;
  target: number;
  lanes: number;
}

type CaptureOptions = Pick<Options, "files" | "chip">;

/** Runs as much of a capture as the subject depends on, and records the subject's wave. */
export async function trace(
  capture: Bytes,
  subject: Subject,
  options: CaptureOptions = {},
): Promise<Trace> {
  type Raw = Omit<Trace, "path"> & { path: Uint8Array };
  const { path, ...rest } = await call<Raw>("trace", capture, options, JSON.stringify(subject));
  return { ...rest, path: new Uint32Array(path.buffer, path.byteOffset, path.length / 4) };
}

/** Runs the wave of a trace's subject again, for its registers over 4,096 steps from `first`. */
export function stretch(
  capture: Bytes,
  subject: Subject,
  first: number,
  options: CaptureOptions = {},
): Promise<Stretch> {
  return call("stretch", capture, options, JSON.stringify(subject), first);
}
