// Times the debugger on a wave of a million steps.
import { longWave } from "../../tests/support/long-wave.mjs";
import { providePackage } from "./setup.mjs";
import { table, whole } from "./table.mjs";

/** @returns {Promise<import("./table.mjs").Result>} */
export async function longTrace() {
  providePackage();
  const { scene, stretch, trace } = await import("shaderlift/unstable");
  const { files } = await scene(longWave(250_000), { stage: "compute", wave: 64 });
  const capture = files["capture.json"] ?? new Uint8Array();
  /** @type {string[][]} */
  const lines = [];

  /**
   * @template T
   * @param {string} what
   * @param {() => Promise<T>} work
   */
  async function timed(what, work) {
    const start = performance.now();
    const result = await work();
    lines.push([
      what,
      whole(performance.now() - start),
      whole(process.memoryUsage().rss / 2 ** 20),
    ]);
    return result;
  }

  const { subject, path } = await timed("trace", () =>
    trace(capture, { kind: "thread", id: [0, 0, 0] }, { files }),
  );
  for (const first of [0, path.length >> 1, path.length - 1]) {
    await timed(`stretch from ${first}`, () => stretch(capture, subject, first, { files }));
  }
  return { rows: [], details: [table(["The debugger", "ms", "MiB resident"], lines)] };
}
