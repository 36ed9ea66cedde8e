// Has real compilers compile other people's shaders, and checks that each translation paints on
// Vulkan what its source paints. The shaders are fetched, and neither they nor their captures may
// be committed. `--help` lists the options.
import fs from "node:fs";
import path from "node:path";
import { readBytes } from "../../tests/support/captures.mjs";
import { compile } from "./compilers.mjs";
import { hunt } from "./hunt.mjs";
import { caseOfPicture } from "./packages/picture.mjs";
import { PIGLIT } from "./packages/piglit.mjs";
import { TRANSITIONS } from "./packages/transitions.mjs";
import { Random } from "./random.mjs";
import { writeFiles } from "./trial.mjs";

/**
 * @typedef {object} Package
 * @property {string} name
 * @property {import("../../tests/support/captures.mjs").Rule} rule
 * @property {() => string[][]} provide Its files, in groups that are drawn on equally.
 * @property {(text: string, random: Random) => import("./packages/picture.mjs").Picture[]} pictures
 *   The program, and then any variants that `doubt` needs. A RangeError says what does not carry over.
 * @property {(text: string, painted: Uint8Array[]) => string | undefined} doubt Why what the source
 *   painted is no answer. It never sees a translation.
 * @typedef {{from: Package, text: string, seed: string}} Program
 */

const COMPILERS = [
  "aco-w32",
  "nak",
  "aco-w64",
  "llvm-w32-legacy",
  "aco-w64-legacy",
  "nak",
  "aco-w64-gfx1010",
];
const ANSWER = "expected/color0.bin";

/** @param {Program} program */
function variantsOf({ from, text, seed }) {
  try {
    return from.pictures(text, new Random(seed)).map((each) => caseOfPicture(each, from.rule));
  } catch (error) {
    if (error instanceof RangeError) return `it has ${error.message}`;
    throw error;
  }
}

/**
 * Runs the sources on lavapipe.
 * @param {Program[]} programs
 * @param {string} scratch
 */
function casesOf(programs, scratch) {
  const variants = programs.map(variantsOf);
  const folders = variants.map((cases, at) =>
    (typeof cases === "string" ? [] : cases).map((files, variant) => {
      const folder = path.join(scratch, `reference${at}-${variant}`);
      writeFiles(folder, files);
      return folder;
    }),
  );
  const reasons = compile(
    folders.flat().map((source) => ({ source, compiler: "lavapipe", out: "" })),
  );
  return programs.map(({ from, text }, at) => {
    const [cases = [], own = []] = [variants[at], folders[at]];
    if (typeof cases === "string") return cases;
    const reason = reasons.splice(0, own.length).find((each) => each !== null);
    if (reason !== undefined) return `its source does not run: ${reason.split("\n")[0]}`;
    const painted = own.map((folder) => readBytes(path.join(folder, ANSWER)));
    return from.doubt(text, painted) ?? { ...cases[0], [ANSWER]: painted[0] ?? "" };
  });
}

/** @param {Program} program */
function* withoutOneStatement(program) {
  const lines = program.text.split("\n");
  for (const [at, line] of lines.entries()) {
    if (/;\s*$/.test(line)) yield { ...program, text: lines.toSpliced(at, 1).join("\n") };
  }
}

/** @returns {import("./hunt.mjs").Supply<Program>} */
function supply() {
  const [transitions, piglit] = [TRANSITIONS.provide(), PIGLIT.provide()];
  return {
    name: "third-party",
    compilers: COMPILERS,
    program(seed, index) {
      const random = new Random(`${seed}/${index}`);
      const [from, groups] = index % 4 === 0 ? [TRANSITIONS, transitions] : [PIGLIT, piglit];
      const file = random.pick(random.pick(groups).toSorted());
      const program = { from, text: fs.readFileSync(file, "utf8"), seed: `${random.word()}` };
      return { name: `${from.name}'s ${path.basename(file)}`, program };
    },
    cases: casesOf,
    simpler: withoutOneStatement,
  };
}

hunt(supply);
