// Makes a dump or a capture ready for the WebGPU runner.
import { call } from "./call.ts";
import type { Bytes, Options, Translation } from "./types.ts";
import type { Job, Output, Placement } from "./webgpu/index.ts";

/** A job for the runner, and the meaning of its resources and readbacks. */
export interface Run {
  /** The plan that the job executes. */
  translation: Translation<"wgsl">;
  job: Job;
  /** The capture's outputs; for a bare dump, its targets and writable resources. */
  outputs: Output[];
  /** Where the capture's files lie in the job's buffers. */
  placements: Placement[];
  /** Whether the resources are made up, as they are for a bare dump. */
  standIns: boolean;
}

/** Translates an input to WGSL and binds its resources. */
export function prepare(input: Bytes, options: Omit<Options, "to"> = {}): Promise<Run> {
  return call("prepare", input, { ...options, to: "wgsl" });
}
