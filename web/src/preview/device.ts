// The one WebGPU device of a page's previews. After it is lost, the next caller gets a new one.

import { requestDevice } from "../webgpu/device.ts";

let opening: Promise<GPUDevice> | undefined;
const lost = new WeakSet<GPUDevice>();

/** Rejects with the reason if there is no WebGPU. */
export function sharedDevice(): Promise<GPUDevice> {
  opening ??= requestDevice().then(
    (device) => {
      void device.lost.then(() => {
        lost.add(device);
        opening = undefined;
      });
      return device;
    },
    (error: unknown) => {
      // An adapter may be missing only while the browser restarts its GPU process.
      opening = undefined;
      throw error;
    },
  );
  return opening;
}

/** Work on a lost device can fail before the loss is announced, so this waits a moment for that. */
export async function isLost(device: GPUDevice): Promise<boolean> {
  await Promise.race([device.lost, new Promise((resolve) => setTimeout(resolve, 50))]);
  return lost.has(device);
}

export type GpuKind = "hardware" | "software" | "none";

/** Tells how much drawing the machine can afford. */
export function gpuKind(): Promise<GpuKind> {
  return sharedDevice().then(
    ({ adapterInfo: { isFallbackAdapter, architecture } }) =>
      isFallbackAdapter || architecture === "swiftshader" ? "software" : "hardware",
    () => "none",
  );
}
