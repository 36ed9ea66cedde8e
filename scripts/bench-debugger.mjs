// Times the debugger on a wave of a million steps, in the package as it was last built.
import { scene, stretch, trace } from "shaderlift/unstable";
import { longWave } from "../tests/support/long-wave.mjs";
import { say } from "./lib/shell.mjs";

const { files } = await scene(longWave(250_000), { stage: "compute", wave: 64 });
const capture = files["capture.json"] ?? new Uint8Array();

/**
 * @template T
 * @param {string} what
 * @param {() => Promise<T>} work
 */
async function timed(what, work) {
  const start = performance.now();
  const result = await work();
  const megabytes = Math.round(process.memoryUsage().rss / 2 ** 20);
  say(`${what}: ${Math.round(performance.now() - start)} ms, ${megabytes} MiB resident`);
  return result;
}

const { subject, path } = await timed("trace", () =>
  trace(capture, { kind: "thread", id: [0, 0, 0] }, { files }),
);
for (const first of [0, path.length >> 1, path.length - 1]) {
  await timed(`stretch from ${first}`, () => stretch(capture, subject, first, { files }));
}
