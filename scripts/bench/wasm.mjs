// Times the npm package in this process, as `time_phases` times the library.
import fs from "node:fs";
import { readBytes, readCapture } from "../../tests/support/captures.mjs";
import { providePackage } from "./setup.mjs";

/** @typedef {Pick<import("./native.mjs").Sample, "input" | "instructions" | "milliseconds" | "timings">} Timed */

/**
 * An input that is refused gives no sample.
 * @param {string[]} inputs Dumps, and folders of captures.
 * @param {number} rounds
 * @param {"spv" | "wgsl"} to
 */
export async function translateInWasm(inputs, rounds, to = "spv") {
  providePackage();
  const { ShaderliftError, translate } = await import("shaderlift");
  const cases = inputs.map((input) =>
    fs.statSync(input).isDirectory()
      ? Object.assign(readCapture(input), { input })
      : { input, bytes: readBytes(input), files: {} },
  );
  /** @type {Timed[]} */
  const samples = [];
  for (let round = 0; round < rounds; round++) {
    for (const { input, bytes, files } of cases) {
      try {
        const start = performance.now();
        const { shaders, timings } = await translate(bytes, { to, files, timings: true });
        const milliseconds = performance.now() - start;
        const instructions = shaders.reduce((sum, shader) => sum + shader.instructions, 0);
        samples.push({ input, instructions, milliseconds, timings });
      } catch (error) {
        if (!(error instanceof ShaderliftError)) throw error;
      }
    }
  }
  return samples;
}
