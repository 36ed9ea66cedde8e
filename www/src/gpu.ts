// The page's one WebGPU device. After it is lost, the next caller gets a new one.
import { requestDevice } from "shaderlift/unstable";

let opening: Promise<GPUDevice> | undefined;

/** Rejects with the reason if there is no WebGPU. */
export function sharedDevice(): Promise<GPUDevice> {
  opening ??= requestDevice().then((device) => {
    void device.lost.then(() => (opening = undefined));
    return device;
  });
  return opening;
}

export function isSoftware({ adapterInfo }: GPUDevice): boolean {
  return adapterInfo.isFallbackAdapter || adapterInfo.architecture === "swiftshader";
}

export function canvasContext(device: GPUDevice, canvas: HTMLCanvasElement): GPUCanvasContext {
  const context = canvas.getContext("webgpu");
  if (!context) throw new Error("the browser gave no WebGPU canvas");
  context.configure({ device, format: navigator.gpu.getPreferredCanvasFormat() });
  return context;
}
