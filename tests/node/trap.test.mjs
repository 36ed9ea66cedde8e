// Recovery from a trap. No known input causes one, so the clock does, from deep inside a call.
import assert from "node:assert/strict";
import { test } from "node:test";
import { ShaderliftError, translate } from "shaderlift";
import { readFixture } from "../support/captures.mjs";

const SHADER = readFixture("add-integers.aco-w32", "compute.bin");

test("a trap is an error, and the next call gets a new instance", async (context) => {
  const expected = await translate(SHADER);
  const instances = context.mock.method(WebAssembly, "Instance");
  const trap = new WebAssembly.RuntimeError("unreachable");
  const clock = context.mock.method(performance, "now", () => {
    throw trap;
  });

  const [trapped, queued] = await Promise.allSettled([
    translate(SHADER, { timings: true }),
    translate(SHADER),
  ]);
  clock.mock.restore();
  assert.ok(trapped.status === "rejected" && trapped.reason instanceof ShaderliftError);
  assert.equal(trapped.reason.diagnostics[0]?.code, "internal");
  assert.equal(trapped.reason.cause, trap);
  assert.equal(instances.mock.callCount(), 1);
  assert.deepEqual(queued, { status: "fulfilled", value: expected });
});
