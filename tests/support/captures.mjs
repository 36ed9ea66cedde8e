// Reads captures, and compares outputs with the results stored beside them.
import fs from "node:fs";
import path from "node:path";
import { ROOT } from "../../scripts/lib/shell.mjs";

/** The fixtures and the corpus each have a folder of captures for each of these. */
export const ISAS = ["rdna2", "maxwell"];

export const FIXTURES = path.join(ROOT, "tests", "fixtures");

/** The full corpus, which is too large for the repository and so may be absent. */
export const CORPUS = path.resolve(ROOT, process.env.SHADERLIFT_CORPUS ?? "../shared/corpus");

/**
 * The captures' folders in a folder, by name.
 * @param {string} folder
 */
export function capturesIn(folder) {
  const folders = fs.readdirSync(folder).map((name) => path.join(folder, name));
  return folders.filter((each) => fs.existsSync(path.join(each, "capture.json"))).toSorted();
}

/** The folder of every fixture. */
export function allFixtures() {
  return ISAS.flatMap((isa) => capturesIn(path.join(FIXTURES, isa)));
}

/**
 * The path of a fixture, or of a file in it. The compiler in a name tells its instruction set.
 * @param {string} name
 * @param {string[]} inside
 */
export function fixture(name, ...inside) {
  const folder = allFixtures().find((each) => path.basename(each) === name);
  if (!folder) throw new Error(`there is no fixture ${name}`);
  return path.join(folder, ...inside);
}

/**
 * The bytes of a file of a fixture.
 * @param {string} name
 * @param {string[]} inside
 */
export function readFixture(name, ...inside) {
  return readBytes(fixture(name, ...inside));
}

/** @param {string} file */
export function readBytes(file) {
  return new Uint8Array(fs.readFileSync(file));
}

/**
 * A `capture.json` and the files beside it.
 * @param {string} location The file, or its folder.
 */
export function readCapture(location) {
  const file = fs.statSync(location).isDirectory() ? path.join(location, "capture.json") : location;
  const folder = path.dirname(file);
  const entries = fs.readdirSync(folder, { withFileTypes: true });
  const names = entries.filter((entry) => entry.isFile()).map((entry) => entry.name);
  const files = Object.fromEntries(names.map((name) => [name, readBytes(path.join(folder, name))]));
  return { folder, bytes: readBytes(file), files };
}

/** @typedef {{type: "u32" | "f32", abs?: number, rel?: number, outliers?: number}} Rule */

/**
 * SwiftShader, Chromium's software GPU, approximates more coarsely than lavapipe, which made the
 * expected results. On it the GLSL sources of these programs miss their own tolerance and meet
 * this one. The stages that it lacks place their vertices as freely.
 */
const ROUGH = {
  programs: /^(gallery-orrery|gallery-planet|geometry-|mesh-|tessellation-)/,
  by: 0.01,
};

/**
 * How each output of a fixture is compared, when it has been made in Chromium.
 * @param {string} folder
 * @returns {[string, Rule][]}
 */
export function rulesInChromium(folder) {
  /** @type {Record<string, Rule>} */
  const rules = JSON.parse(fs.readFileSync(path.join(folder, "compare.json"), "utf8"));
  const isRough = ROUGH.programs.test(path.basename(folder));
  return Object.entries(rules).map(([name, rule]) => {
    if (!isRough || rule.type !== "f32") return [name, rule];
    const [abs, rel, outliers] = [rule.abs, rule.rel, rule.outliers].map((limit = 0) =>
      Math.max(limit, ROUGH.by),
    );
    return [name, { type: rule.type, abs, rel, outliers }];
  });
}

/**
 * How an output differs from what is wanted, or nothing if it passes the rule.
 * @param {Uint8Array} gotBytes
 * @param {Uint8Array} wantBytes
 * @param {Rule} rule
 */
export function difference(gotBytes, wantBytes, { type, abs = 0, rel = 0, outliers = 0 }) {
  if (gotBytes.length !== wantBytes.length) {
    return `${gotBytes.length} bytes, not ${wantBytes.length}`;
  }
  const Values = type === "f32" ? Float32Array : Uint32Array;
  const got = new Values(Uint8Array.from(gotBytes).buffer);
  const want = new Values(Uint8Array.from(wantBytes).buffer);
  const bad = [...want.keys()].filter((index) => {
    const [g = NaN, w = NaN] = [got[index], want[index]];
    return Number.isFinite(w) ? !(Math.abs(g - w) <= abs + rel * Math.abs(w)) : !Object.is(g, w);
  });
  const [first] = bad;
  if (first === undefined || bad.length <= outliers * want.length) return undefined;
  return `${bad.length} of ${want.length} values differ; [${first}] is ${got[first]}, not ${want[first]}`;
}
