// Where the time goes: each phase, for whole captures, natively and in WebAssembly.
import fs from "node:fs";
import path from "node:path";
import { capturesIn, CORPUS, FIXTURES, ISAS } from "../../tests/support/captures.mjs";
import { say } from "../lib/shell.mjs";
import { translateNatively } from "./native.mjs";
import { report } from "./phase-table.mjs";
import { translateInWasm } from "./wasm.mjs";

const ROUNDS = 7;

/** @returns {Promise<import("./table.mjs").Result>} */
export async function phases() {
  const hasCorpus = fs.existsSync(CORPUS);
  const details = [];
  for (const isa of ISAS) {
    const folders = capturesIn(path.join(hasCorpus ? CORPUS : FIXTURES, isa));
    const set = { name: `${isa} ${hasCorpus ? "corpus" : "fixtures"}`, size: folders.length };
    for (const to of /** @type {const} */ (["spv", "wgsl"])) {
      say(`Timing ${set.size} captures to ${to}, ${ROUNDS} times each`);
      details.push(
        report(`To ${to}, natively`, set, translateNatively(folders, ROUNDS, to).samples),
        report(`To ${to}, in WebAssembly`, set, await translateInWasm(folders, ROUNDS, to)),
      );
    }
  }
  return { rows: [], details };
}
