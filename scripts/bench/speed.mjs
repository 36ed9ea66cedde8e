// Times WebAssembly against native code, and both against the peers that the command line gives.
import { fail, say } from "../lib/shell.mjs";
import { recordsOf, samplesOf } from "./native.mjs";
import { OPTIONS } from "./setup.mjs";
import { comparedShaders, ISAS, paired, TITLES } from "./shaders.mjs";
import { median, unmeasured } from "./table.mjs";
import { translateInWasm } from "./wasm.mjs";

const MOST = 1.7;
const ROUNDS = 20;

/**
 * The least time of each input, without the phase that reads it.
 * @param {{input: string, milliseconds: number, timings?: import("./native.mjs").Sample["timings"]}[]} samples
 */
function leastTimes(samples) {
  /** @type {Map<string, number>} */
  const least = new Map();
  for (const { input, milliseconds, timings = [] } of samples) {
    const reading = timings.find(({ phase }) => phase === "read")?.milliseconds ?? 0;
    least.set(input, Math.min(least.get(input) ?? Infinity, milliseconds - reading));
  }
  return least;
}

async function timeOurs() {
  const inputs = comparedShaders().map(({ input }) => input);
  say(`Timing ${inputs.length} shaders natively and in WebAssembly, ${ROUNDS} times each`);
  const samples = samplesOf(inputs, ROUNDS);
  const [native, wasm] = [leastTimes(samples), leastTimes(await translateInWasm(inputs, ROUNDS))];
  return paired(samples).map((shader) =>
    Object.assign(shader, {
      native: native.get(shader.input) ?? NaN,
      wasm: wasm.get(shader.input) ?? fail(`${shader.name} was refused in WebAssembly`),
    }),
  );
}

/** @typedef {Awaited<ReturnType<typeof timeOurs>>[number]} Timed */

/**
 * @template {Timed} T
 * @param {T[]} shaders
 * @param {(shader: T) => number} milliseconds
 */
function microsecondsEach(shaders, milliseconds) {
  const each = shaders.map((shader) => (1000 * milliseconds(shader)) / shader.instructions);
  return `${median(each).toFixed(2)} µs`;
}

/** @param {Timed[]} shaders */
function ourTimes(shaders) {
  const wasm = microsecondsEach(shaders, (shader) => shader.wasm);
  return `wasm ${wasm}, native ${microsecondsEach(shaders, (shader) => shader.native)}`;
}

/** @param {string} name */
function peerRow(name) {
  return {
    name: `wasm against ${name}`,
    target: "ahead of its native time",
    method:
      "Median ratio of least times, and times for a machine instruction, on the shaders that it translates",
  };
}

/**
 * @param {string} peer `NAME=COMMAND`
 * @param {Timed[]} shaders
 * @returns {import("./table.mjs").Row}
 */
function compare(peer, shaders) {
  const [, name, command] = /^([^=]+)=(.+)$/.exec(peer) ?? [];
  if (!name || !command) fail("a peer is given as --peer NAME=COMMAND");
  say(`Timing ${name}`);
  const [program = "", ...args] = command.trim().split(/\s+/);
  const files = shaders.map(({ code }) => code);
  const times = leastTimes(recordsOf(program, [...args, `${ROUNDS}`, ...files]));
  const shared = shaders.filter(({ code }) => times.has(code));
  if (shared.length === 0) return unmeasured(peerRow(name), "it translated no shader");
  /** @param {Timed} shader */
  const theirs = ({ code }) => times.get(code) ?? NaN;
  const ratios = shared.map((shader) => shader.wasm / theirs(shader));
  const ahead = `ahead on ${ratios.filter((ratio) => ratio < 1).length} of ${shared.length}`;
  return {
    ...peerRow(name),
    figure: `${median(ratios).toFixed(2)} of its time, ${ahead}; ${ourTimes(shared)}`,
    isMet: median(ratios) < 1,
    peer: `${name}: ${microsecondsEach(shared, theirs)}`,
  };
}

/** @returns {Promise<import("./table.mjs").Result>} */
export async function speed() {
  const shaders = await timeOurs();
  const rows = ISAS.map((isa) => {
    const own = shaders.filter((shader) => shader.isa === isa);
    const ratio = median(own.map(({ wasm, native }) => wasm / native));
    return {
      name: `${TITLES[isa]}, wasm in Node, warm`,
      target: `at most ${MOST} times native`,
      figure: `${ratio.toFixed(2)}; ${ourTimes(own)}`,
      isMet: ratio <= MOST,
      method: `Median ratio of each shader's least time in ${ROUNDS}: the whole call, less reading`,
    };
  });
  const peers = OPTIONS.peer.map((peer) => compare(peer, shaders));
  if (peers.length === 0) peers.push(unmeasured(peerRow("a peer"), "no `--peer` was given"));
  return { rows: [...rows, ...peers] };
}
