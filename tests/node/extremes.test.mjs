// Long chains and deep nesting give output or a refusal in WebAssembly, and never overflow its stack.
import assert from "node:assert/strict";
import { test } from "node:test";
import { translate } from "shaderlift";
import { spirvValComplaint } from "../support/bare-dumps.mjs";
import { deepest, EXTREMES, isDeep, isOverLimit } from "../support/extremes.mjs";
import { OUTPUTS } from "../support/outputs.mjs";

/** Unless every output is asked for, the shapes take the outputs in turn. */
const SHARE = process.env.SHADERLIFT_EVERY_OUTPUT ? 1 : OUTPUTS.length;
/** naga overflows the stack on a chain of 3,000 to 5,000 values, and on 250 nested `if`s. */
const [LONG_CHAIN, MANY_STATEMENTS] = [6000, 600];
const CHAINS = ["floats", "integers", "address", "selects", "conditions"];

/**
 * @param {Uint8Array} bytes
 * @param {import("shaderlift").Options} options
 */
async function check(bytes, options) {
  const { modules } = await translate(bytes, options);
  const code = modules[0]?.code ?? assert.fail("there is no module");
  assert.ok(code.length > 0);
  if (typeof code !== "string") assert.equal(spirvValComplaint(code), undefined);
}

for (const isa of /** @type {const} */ (["rdna2", "maxwell", "spirv"])) {
  // SPIR-V passes through unchanged unless it goes to naga.
  const outputs = OUTPUTS.filter(
    ({ to, readable }) => isa !== "spirv" || !(readable || /spv|glasm/.test(to)),
  );
  for (const [turn, [shape, make]] of Object.entries(EXTREMES[isa]).entries()) {
    test(`${isa}: ${shape}`, async () => {
      const share = isa === "rdna2" && shape === "floats" ? 1 : Math.min(SHARE, outputs.length);
      const chosen = outputs.filter((_, index) => (index + turn) % share === 0);
      for (const options of chosen.map((output) => ({ ...output, isa }))) {
        if (isDeep(isa, shape)) {
          await assert.rejects(translate(make(MANY_STATEMENTS), options), isOverLimit);
          const depth = await deepest((size) => translate(make(size), options));
          await (depth ? check(make(depth), options) : assert.fail("no depth is translated"));
        } else {
          await check(make(CHAINS.includes(shape) ? LONG_CHAIN : MANY_STATEMENTS), options);
        }
      }
    });
  }
}
