// Makes any number of distinct bare dumps from the shaders of the corpus, or of the fixtures.
import fs from "node:fs";
import path from "node:path";
import { capturesIn, CORPUS, FIXTURES, ISAS, readBytes } from "./captures.mjs";

const STAGES = ["compute", "vertex", "fragment"];
/** After the code: zeros, as in padding, and then a serial number. */
const TAIL = 32;

/**
 * Takes the shaders in turn, so the dumps have their sizes. No name tells a stage.
 * @param {number} count
 * @param {string} [root]
 * @returns {Generator<{ name: string, bytes: Uint8Array }>}
 */
function* distinctDumps(count, root = fs.existsSync(CORPUS) ? CORPUS : FIXTURES) {
  const shaders = ISAS.flatMap((isa) => capturesIn(path.join(root, isa)))
    .flatMap((folder) => STAGES.map((stage) => path.join(folder, `${stage}.bin`)))
    .filter((file) => fs.existsSync(file))
    .map(readBytes);
  for (let serial = 0; serial < count; serial++) {
    const code = shaders[serial % shaders.length] ?? new Uint8Array();
    const bytes = new Uint8Array(code.length + TAIL);
    bytes.set(code);
    new DataView(bytes.buffer).setUint32(bytes.length - 4, serial, true);
    yield { name: `shader${String(serial).padStart(5, "0")}.bin`, bytes };
  }
}

/**
 * @param {string} folder
 * @param {number} count
 * @param {string} [root]
 */
export function writeDistinctDumps(folder, count, root) {
  fs.mkdirSync(folder, { recursive: true });
  for (const { name, bytes } of distinctDumps(count, root)) {
    fs.writeFileSync(path.join(folder, name), bytes);
  }
}
