// The fixtures' shaders with nothing but their code, which is what users have.
import assert from "node:assert/strict";
import { test } from "node:test";
import { checkBareDumps } from "../support/bare-dumps.mjs";
import { allFixtures } from "../support/captures.mjs";

test("each gives SPIR-V that spirv-val accepts and WGSL that Chromium accepts", async () => {
  const { checked, failures } = await checkBareDumps(allFixtures());
  assert.deepEqual(failures, []);
  assert.ok(checked > 0);
});
