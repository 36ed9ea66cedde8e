// Runs the native half of the benchmark.
import { fail, outputOf } from "../lib/shell.mjs";
import { example } from "./setup.mjs";

/**
 * One translation, as `time_phases` prints it.
 * @typedef {object} Sample
 * @property {string} input
 * @property {number} instructions
 * @property {number} bytes
 * @property {number} milliseconds The whole call, as its caller sees it.
 * @property {number} cpuMilliseconds
 * @property {number | null} peakKibibytes Of the process so far.
 * @property {{phase: string, milliseconds: number}[]} timings
 */

/** @typedef {{input: string, refusal: string}} Refusal */

/**
 * The lines of JSON that a program prints.
 * @param {string} program
 * @param {string[]} args
 * @param {NodeJS.ProcessEnv} [env]
 * @returns {any[]}
 */
export function recordsOf(program, args, env) {
  const printed = outputOf(program, args, env) ?? fail(`${program} failed`);
  return printed
    .split("\n")
    .filter(Boolean)
    .map((line) => JSON.parse(line));
}

/**
 * @param {string[]} inputs Dumps, and folders of captures.
 * @param {number} rounds
 */
export function translateNatively(inputs, rounds, to = "spv") {
  /** @type {(Sample | Refusal)[]} */
  const records = recordsOf(example("time_phases"), [to, `${rounds}`, ...inputs]);
  return {
    samples: records.flatMap((record) => ("refusal" in record ? [] : [record])),
    refusals: records.flatMap((record) => ("refusal" in record ? [record] : [])),
  };
}

/**
 * The same, for inputs that must all translate.
 * @param {string[]} inputs
 * @param {number} rounds
 */
export function samplesOf(inputs, rounds) {
  const { samples, refusals } = translateNatively(inputs, rounds);
  for (const { input, refusal } of refusals) fail(`${input} was refused: ${refusal}`);
  return samples;
}
