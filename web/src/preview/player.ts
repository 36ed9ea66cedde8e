// Runs a show as it changes: on WebGPU where that can, and else on the interpreter.

import type { Run } from "../prepare.ts";
import type { Diagnostic } from "../types.ts";
import { assembleOutput } from "../webgpu/output.ts";
import { type PreparedJob, prepareJob } from "../webgpu/runner.ts";
import { isLost, sharedDevice } from "./device.ts";
import { type Files, patched, type Patch } from "./files.ts";
import type { Show } from "./show.ts";

/** What one run leaves. */
export interface Frame {
  /** The capture that was run. */
  files: Files;
  outputs: Files;
  /** Why WebGPU did not run it, if the interpreter did. */
  fallback?: string;
}

/** A job on a device. */
interface Loaded {
  device: GPUDevice;
  run: Run;
  job: PreparedJob;
  /** What it was prepared from, and what has been written to it since. */
  edited: Files;
  motion: readonly Patch[];
}

/** A device that is lost again and again is being lost to this very job. */
const ATTEMPTS = 3;

/** Make one call at a time. */
export class Player {
  #loaded: Loaded | undefined;

  /**
   * Runs `edited`, which are the show's files or a changed copy, after writing `motion` to them.
   * Other files are translated anew. Motion is meant for every frame: where it can, it goes
   * straight to the job's buffers, so it should not change a descriptor.
   */
  async render(show: Show, edited: Files, motion: readonly Patch[]): Promise<Frame> {
    const files = patched(edited, motion);
    for (let attempt = 1; ; attempt++) {
      let device: GPUDevice | undefined;
      try {
        device = await sharedDevice();
        return { files, outputs: await this.#onGpu(device, show, edited, motion, files) };
      } catch (error) {
        this.destroy();
        if (device && attempt < ATTEMPTS && (await isLost(device))) continue;
        if (!show.interpret) throw error;
        const { outputs } = await show.interpret(files);
        const named = outputs.map(({ name, bytes }) => [name, bytes]);
        return { files, outputs: Object.fromEntries(named), fallback: reasonFor(error) };
      }
    }
  }

  /** Frees the GPU's memory. The player can still be used. */
  destroy(): void {
    this.#loaded?.job.destroy();
    this.#loaded = undefined;
  }

  async #onGpu(
    device: GPUDevice,
    show: Show,
    edited: Files,
    motion: readonly Patch[],
    files: Files,
  ): Promise<Files> {
    let loaded = this.#loaded;
    const writes = [...(loaded?.motion ?? []), ...motion];
    if (loaded?.device === device && loaded.edited === edited && reaches(loaded.run, writes)) {
      loaded.job.reset();
      upload(loaded, files, writes);
      loaded.motion = motion;
    } else {
      const run = await show.prepare(files);
      // While the old job lives, the browser reuses its pipelines.
      loaded = { device, run, job: await prepareJob(device, run.job), edited, motion };
      this.destroy();
      this.#loaded = loaded;
    }
    await loaded.job.submit();
    const readbacks = await loaded.job.read();
    const assembled = loaded.run.outputs.map((each) => [
      each.name,
      assembleOutput(each, readbacks),
    ]);
    return Object.fromEntries(assembled);
  }
}

/** Whether every write lies in a buffer of the job. */
function reaches({ placements }: Run, writes: readonly Patch[]): boolean {
  return writes.every(
    ({ place }) =>
      "file" in place &&
      placements.some(
        ({ file, fileOffset, size }) =>
          file === place.file && fileOffset <= place.offset && place.offset < fileOffset + size,
      ),
  );
}

function upload({ run, job }: Loaded, files: Files, writes: readonly Patch[]): void {
  const touched = new Set(writes.map(({ place }) => "file" in place && place.file));
  for (const { file, fileOffset, buffer, bufferOffset, size } of run.placements) {
    const bytes = touched.has(file) && files[file]?.subarray(fileOffset, fileOffset + (size & ~3));
    if (bytes) job.writeBuffer(buffer, bufferOffset, bytes);
  }
}

function reasonFor(error: unknown): string {
  const { diagnostics = [], message } = error as { diagnostics?: Diagnostic[]; message?: string };
  const first = diagnostics.find(({ severity }) => severity === "error");
  return (first?.message ?? message ?? String(error)).split("\n", 1)[0]!.replace(/\.$/, "");
}
