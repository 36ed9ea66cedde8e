// Runs a capture on the interpreter and its translation on WebGPU, and compares the two.
import type { Diagnostic } from "shaderlift";
import { assembleOutput, requestDevice, runJob, type Verification } from "shaderlift/unstable";
import type { Capture } from "../preview/capture.ts";
import type { Caller } from "../worker/client.ts";

export interface Named {
  name: string;
  bytes: Uint8Array;
}

export interface Outcome extends Verification {
  capture: Capture;
  interpreted: Named[];
  translated: Named[];
  /** What either run assumed or approximated, which may explain a difference. */
  warnings: Diagnostic[];
}

export async function runBoth(call: Caller, capture: Capture, readable: boolean): Promise<Outcome> {
  const { bytes, options } = capture;
  const { files, chip } = options;
  const device = await requestDevice();
  try {
    const run = await call("prepare", bytes, { ...options, readable });
    // An endless loop is an error here, and would hang the GPU.
    const { outputs, diagnostics } = await call("interpret", bytes, { files, chip });
    const readbacks = await runJob(device, run.job);
    const translated = run.outputs.map((output) => ({
      name: output.name,
      bytes: assembleOutput(output, readbacks),
    }));
    const verification = await call("compareRuns", bytes, outputs, translated, { files, chip });
    const all = [...run.translation.diagnostics, ...diagnostics];
    const warnings = all.filter(({ severity }) => severity === "warning");
    return { ...verification, capture, interpreted: outputs, translated, warnings };
  } finally {
    device.destroy();
  }
}
