// Peak memory on the corpus's longest shader.
import fs from "node:fs";
import path from "node:path";
import { CORPUS } from "../../tests/support/captures.mjs";
import { samplesOf } from "./native.mjs";
import { once, scratch } from "./setup.mjs";
import { generate } from "./shapes.mjs";
import { unmeasured } from "./table.mjs";

const MOST_MEBIBYTES = 32;

/**
 * The peak of a process that only ends a program, in KiB.
 * @returns {number}
 */
export const emptyRun = once(() => {
  const file = path.join(scratch("empty"), "empty.bin");
  fs.writeFileSync(file, Uint32Array.of(0xbf810000)); // s_endpgm
  return samplesOf([file], 1)[0]?.peakKibibytes ?? NaN;
});

/** The captures of `bench-branchy-50k`, or without the corpus a generated shader of that size. */
function longShaders() {
  const folder = path.join(CORPUS, "rdna2");
  if (fs.existsSync(folder)) {
    const names = fs.readdirSync(folder).filter((name) => name.startsWith("bench-branchy-50k"));
    return { what: "`bench-branchy-50k`", inputs: names.map((name) => path.join(folder, name)) };
  }
  const file = path.join(scratch("memory"), "ifs.bin");
  fs.writeFileSync(file, generate("rdna2", "ifs", 50_000));
  return { what: "50,000 generated instructions", inputs: [file] };
}

/** @returns {import("./table.mjs").Result} */
export function memory() {
  const { what, inputs } = longShaders();
  const row = {
    name: `Peak memory on ${what}`,
    target: `at most ${MOST_MEBIBYTES} MiB`,
    method: "Peak resident memory of a process that translates it, less that of an empty run",
  };
  if (Number.isNaN(emptyRun())) return { rows: [unmeasured(row, "only Linux tells")] };
  const peaks = inputs.map((input) => samplesOf([input], 1)[0]?.peakKibibytes ?? NaN);
  const mebibytes = (Math.max(...peaks) - emptyRun()) / 1024;
  const figure = `${mebibytes.toFixed(1)} MiB`;
  return { rows: [{ ...row, figure, isMet: mebibytes <= MOST_MEBIBYTES }] };
}
