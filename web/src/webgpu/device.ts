// Opens a device, and turns WebGPU's asynchronous errors into exceptions.

import { GpuError } from "./job.ts";

/** Opens a device with every feature and the highest limits that the adapter offers. */
export async function requestDevice(
  gpu: GPU | undefined = globalThis.navigator?.gpu,
): Promise<GPUDevice> {
  if (!gpu) throw new GpuError("this browser has no WebGPU, or the page's origin is not secure");
  const adapter = await gpu.requestAdapter();
  if (!adapter) throw new GpuError("this browser has WebGPU, but offers no adapter");
  const requiredLimits: Record<string, number> = {};
  // The limits are getters on a prototype, which `Object.entries` would miss.
  for (const name in adapter.limits) {
    const limit: unknown = Reflect.get(adapter.limits, name);
    if (typeof limit === "number") requiredLimits[name] = limit;
  }
  const requiredFeatures = [...adapter.features] as GPUFeatureName[];
  return adapter.requestDevice({ requiredFeatures, requiredLimits });
}

const FILTERS: GPUErrorFilter[] = ["internal", "out-of-memory", "validation"];

/**
 * Does `work` at once, and rejects with the error that it causes on the device.
 * The work cannot be asynchronous, since all of a device's users share its error scopes.
 */
export async function checked<T>(device: GPUDevice, work: () => T): Promise<T> {
  for (const filter of FILTERS) device.pushErrorScope(filter);
  let result: T;
  let scopes: Promise<GPUError | null>[];
  try {
    result = work();
  } finally {
    scopes = FILTERS.map(() => device.popErrorScope());
  }
  const error = (await Promise.all(scopes)).find((found) => found !== null);
  if (error) throw new GpuError(error.message);
  return result;
}
