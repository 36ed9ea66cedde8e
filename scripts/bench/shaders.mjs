// The shaders on which translators are compared: those of peers.csv, or else the fixtures'.
import fs from "node:fs";
import path from "node:path";
import { allFixtures, CORPUS, readCapture } from "../../tests/support/captures.mjs";
import { once, scratch } from "./setup.mjs";

/**
 * @typedef {object} Shader
 * @property {string} name
 * @property {string} isa
 * @property {string} code The file of its machine code, beside its `capture.json`.
 * @property {string} input What shaderlift is given.
 * @property {{instructions: number, work: number, bytes: number}} [peer] Its line of peers.csv.
 */

const PEERS = path.join(CORPUS, "..", "peers.csv");
/** The stages that make a capture by themselves. */
const WHOLE_STAGES = ["compute", "vertex", "fragment"];

export const TITLES = { maxwell: "Maxwell", rdna2: "RDNA 2" };
export const PEER_NAMES = { maxwell: "yuzu", rdna2: "KytyPS5" };
export const ISAS = /** @type {const} */ (["maxwell", "rdna2"]);
export const HAS_PEERS = fs.existsSync(PEERS);

/** @typedef {{stage: string, code: string}} Entry */

/**
 * @param {string} folder
 * @returns {{isa: string, shaders: Entry[]}}
 */
function captureIn(folder) {
  return JSON.parse(fs.readFileSync(path.join(folder, "capture.json"), "utf8"));
}

/**
 * Peers take one shader at a time, so this makes a capture of it alone. Another stage is a bare dump.
 * @param {string} code
 * @returns {Shader}
 */
function alone(code) {
  const [folder, file] = [path.dirname(code), path.basename(code)];
  const capture = captureIn(folder);
  const shaders = capture.shaders.filter((shader) => shader.code === file);
  const shader = {
    name: `${capture.isa}/${path.basename(folder)}/${file}`,
    isa: capture.isa,
    code,
  };
  if (!shaders.every(({ stage }) => WHOLE_STAGES.includes(stage)))
    return { ...shader, input: code };
  const input = scratch("shaders", shader.name);
  const files = {
    ...readCapture(folder).files,
    "capture.json": JSON.stringify({ ...capture, shaders }),
  };
  for (const [name, bytes] of Object.entries(files))
    fs.writeFileSync(path.join(input, name), bytes);
  return { ...shader, input };
}

/** @returns {Shader[]} */
function ofPeers() {
  const [, ...lines] = fs.readFileSync(PEERS, "utf8").trim().split("\n");
  return lines.map((line) => {
    const [, name = "", ...numbers] = line.split(",");
    const [instructions = NaN, work = NaN, bytes = NaN] = numbers.map(Number);
    return Object.assign(alone(path.join(CORPUS, name)), { peer: { instructions, work, bytes } });
  });
}

function ofFixtures() {
  return allFixtures().flatMap((folder) => {
    const { shaders } = captureIn(folder);
    if (!shaders.every(({ stage }) => WHOLE_STAGES.includes(stage))) return [];
    return shaders.map(({ code }) => alone(path.join(folder, code)));
  });
}

export const comparedShaders = once(() => (HAS_PEERS ? ofPeers() : ofFixtures()));

/**
 * Pairs each shader with its last sample, and with the count of instructions to divide by. That is
 * the peer's where there is one, since translators differ on what padding and no-ops to count.
 * @param {import("./native.mjs").Sample[]} samples
 */
export function paired(samples) {
  const byInput = new Map(samples.map((sample) => [sample.input, sample]));
  return comparedShaders().map((shader) => {
    const sample = byInput.get(shader.input);
    if (!sample) throw new Error(`${shader.name} was not measured`);
    return { ...shader, sample, instructions: shader.peer?.instructions ?? sample.instructions };
  });
}
