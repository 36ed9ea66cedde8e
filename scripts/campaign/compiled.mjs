// Generates source programs, has real compilers compile them, and checks that each translation
// computes on Vulkan what its source computes on the host. `--help` lists the options.
import { hunt } from "./hunt.mjs";
import { casesOf } from "./source/cases.mjs";
import { generate } from "./source/generate.mjs";
import { simplerTrees } from "./source/tree.mjs";

/** @typedef {import("./source/generate.mjs").Program} Program */

const ACO = ["aco-w32", "aco-w64", "aco-w64-gfx1010", "aco-w64-legacy", "aco-w32-cull"];
const LLVM = ["llvm-w32", "llvm-w64", "llvm-w32-legacy", "clang-w32", "clang-w64"];

/** @param {string} compiler */
function dialectOf(compiler) {
  if (compiler === "ptxas") return "cuda";
  return compiler.startsWith("clang") ? "opencl" : "glsl";
}

/** @param {Program} program */
function* simpler(program) {
  for (const body of simplerTrees(program.body)) yield { ...program, body };
  for (const helper of simplerTrees(program.helper)) yield { ...program, helper };
}

/** @type {import("./hunt.mjs").Supply<Program>} */
const GENERATED = {
  name: "compiled",
  compilers: [...ACO, ...LLVM, "nak", "ptxas", "nak", "ptxas", "nak"],
  program(seed, index, compiler) {
    for (let draw = 0; ; draw++) {
      const program = generate(`${seed}/${index}/${draw}`, dialectOf(compiler));
      // With LLVM 15, Mesa loses a branch condition where an NGG geometry shader counts its vertices.
      const isMiscompiled = program.stage === "geometry" && /^llvm-w\d+$/.test(compiler);
      if (!isMiscompiled) return { name: program.stage, program };
    }
  },
  cases(programs, scratch) {
    try {
      return casesOf(programs, scratch);
    } catch (error) {
      // The reducer can spoil a program. In a batch, it is the generator that is at fault.
      if (programs.length > 1) throw error;
      return [`${error}`];
    }
  },
  simpler,
};

hunt(() => GENERATED);
