// The interpreter, as WebAssembly.
import assert from "node:assert/strict";
import { test } from "node:test";
import { interpret } from "shaderlift/unstable";
import { difference, fixture, readCapture, readFixture } from "../support/captures.mjs";

const CAPTURES = [
  "array-scratch.aco-w64",
  "cuda-jump-table.ptxas",
  "geometry-instanced.aco-w64-legacy",
  "opencl-flat.clang-w64",
  "tessellation-flat.aco-w32",
  "tessellation-flat.uam",
  "textured.llvm-w32-legacy",
  "textured.nak",
];

for (const name of CAPTURES) {
  test(`the interpreter runs ${name}`, async () => {
    const { bytes, files } = readCapture(fixture(name));
    const { outputs } = await interpret(bytes, { files });
    const rules = JSON.parse(new TextDecoder().decode(readFixture(name, "compare.json")));
    assert.deepEqual(
      outputs.map((output) => output.name).toSorted(),
      Object.keys(rules).toSorted(),
    );
    for (const output of outputs) {
      const expected = readFixture(name, "expected", `${output.name}.bin`);
      assert.equal(difference(output.bytes, expected, rules[output.name]), undefined);
    }
  });
}

test("the interpreter refuses a bare dump", async () => {
  const dump = readFixture("add-integers.aco-w32", "compute.bin");
  await assert.rejects(interpret(dump), /no memory to run with/);
});
