// Chromium accepts the WGSL of the deepest shaders that are translated, and of long ones.
import assert from "node:assert/strict";
import { test } from "node:test";
import { translate } from "shaderlift";
import { openPackagePage } from "../support/chromium.mjs";
import { deepest, EXTREMES, isDeep } from "../support/extremes.mjs";

/** Chromium allows 127 levels of statements or of `else if`, and about as many of expressions. */
const LONG = 140;

test("WGSL at the limits compiles", async (context) => {
  const { page, close } = await openPackagePage();
  context.after(close);
  const device = await page.evaluateHandle(async () =>
    (await import("shaderlift/unstable")).requestDevice(),
  );
  const failures = [];
  for (const isa of /** @type {const} */ (["rdna2", "maxwell", "spirv"])) {
    for (const [shape, make] of Object.entries(EXTREMES[isa])) {
      for (const readable of isa === "spirv" ? [false] : [false, true]) {
        /** @param {number} size */
        const wgslOf = (size) => translate(make(size), { to: "wgsl", isa, readable });
        const size = isDeep(isa, shape) ? await deepest(wgslOf) : LONG;
        const { code } = (await wgslOf(size)).modules[0] ?? assert.fail("there is no module");
        const complaint = await device.evaluate(async (gpu, text) => {
          const { messages } = await gpu.createShaderModule({ code: text }).getCompilationInfo();
          return messages.find(({ type }) => type === "error")?.message;
        }, code);
        if (complaint)
          failures.push(`${isa}, ${size} ${shape}${readable ? ", readable" : ""}: ${complaint}`);
      }
    }
  }
  assert.deepEqual(failures, []);
});
