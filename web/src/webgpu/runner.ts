// Executes a job on WebGPU, as written: what the device cannot do is an error.

import { checked } from "./device.ts";
import { GpuError, item, type Job, JOB_VERSION } from "./job.ts";
import { compilePasses } from "./passes.ts";
import { readBack } from "./readback.ts";
import { Resources } from "./resources.ts";

/** A job whose resources and pipelines exist, to be run any number of times. */
export interface PreparedJob {
  /** Changes a buffer for later runs. The offset and the length are multiples of 4. */
  writeBuffer(buffer: number, offset: number, bytes: GPUAllowSharedBufferSource): void;
  /** Queues every pass at once, and rejects if the device refuses them. Resources are not reset. */
  submit(): Promise<void>;
  /** The bytes of each of the job's readbacks, after the runs queued so far. */
  read(): Promise<Uint8Array<ArrayBuffer>[]>;
  /** Gives the buffers and textures that passes write their first contents again. */
  reset(): void;
  /** Frees the buffers and textures. */
  destroy(): void;
}

/** Creates the job's resources and pipelines. Rejects with the compiler's or the device's message. */
export async function prepareJob(device: GPUDevice, job: Job): Promise<PreparedJob> {
  if (job.version !== JOB_VERSION)
    throw new GpuError(`the job has version ${job.version}, not ${JOB_VERSION}`);
  const resources = new Resources();
  const recorders = await checked(device, () => resources.create(device, job))
    .then(() => compilePasses(device, job, resources))
    .catch((error: unknown) => {
      resources.destroy();
      throw error;
    });
  return {
    writeBuffer(buffer, offset, bytes) {
      device.queue.writeBuffer(item(resources.buffers, buffer, "buffer"), offset, bytes);
    },
    submit: () =>
      checked(device, () => {
        const encoder = device.createCommandEncoder();
        for (const record of recorders) record(encoder);
        device.queue.submit([encoder.finish()]);
      }),
    read: () =>
      Promise.all(job.readbacks.map((readback) => readBack(device, job, resources, readback))),
    reset: () => resources.reset(device, job),
    destroy: () => resources.destroy(),
  };
}

/** Runs a job once, and returns the bytes of each of its readbacks. */
export async function runJob(device: GPUDevice, job: Job): Promise<Uint8Array<ArrayBuffer>[]> {
  const prepared = await prepareJob(device, job);
  try {
    await prepared.submit();
    return await prepared.read();
  } finally {
    prepared.destroy();
  }
}
