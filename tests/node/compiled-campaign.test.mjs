// The parts of the campaign of compiled programs that need neither the corpus nor its compilers.
import assert from "node:assert/strict";
import { after, test } from "node:test";
import { reduce } from "../../scripts/campaign/reduce.mjs";
import { casesOf } from "../../scripts/campaign/source/cases.mjs";
import { generate } from "../../scripts/campaign/source/generate.mjs";
import { simplerTrees, textOf } from "../../scripts/campaign/source/tree.mjs";
import { scratchFolder } from "../../scripts/lib/scratch.mjs";

const { root: scratch, remove } = scratchFolder();
after(remove);

test("a seed gives one program, which is well defined and has its own answer", () => {
  assert.deepEqual(generate("a", "glsl"), generate("a", "glsl"));
  const dialects = /** @type {const} */ (["glsl", "opencl", "cuda"]);
  const programs = dialects.flatMap((each) => [1, 2].map((n) => generate(`${each}${n}`, each)));
  const answers = casesOf(programs, scratch).map((files) => `${files["expected/result.bin"]}`);
  assert.equal(new Set(answers).size, programs.length);
});

test("the host rejects a race, an overflow, and a barrier that some threads miss", () => {
  for (const fault of ["totals[0] = t;", "v0 = U(I(t) + 0x7fffffff);", "if (t == 1u) SYNC();"]) {
    const program = generate("a", "cuda");
    program.body = { kind: "block", parts: [fault] };
    assert.throws(() => casesOf([program], scratch), /not well defined/, fault);
  }
});

const fails = (/** @type {import("../../scripts/campaign/source/tree.mjs").Tree} */ body) =>
  textOf(body).includes("continue;");

test("the reducer leaves little but what fails", () => {
  const body = Array.from({ length: 20 }, (_, n) => generate(`${n}`, "glsl").body).find(fails);
  assert.ok(body);
  const reduced = reduce(body, simplerTrees, fails, 1000);
  assert.ok(fails(reduced));
  assert.ok(textOf(reduced).length < 60, textOf(reduced));
});
