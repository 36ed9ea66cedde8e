// Every fixture, run on WebGPU by run-captures.mjs and compared with its expected results.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { after, test } from "node:test";
import { scratchFolder } from "../../scripts/lib/scratch.mjs";
import { ROOT } from "../../scripts/lib/shell.mjs";
import {
  allFixtures,
  difference,
  fixture,
  readBytes,
  rulesInChromium,
} from "../support/captures.mjs";
import { isBeyondWebGpu } from "../support/refusals.mjs";

const BEYOND_WEBGPU = ["atomic-64.aco-w32", "double-arithmetic.aco-w32"];

const { root: out, remove } = scratchFolder();
after(remove);

/** @param {string[]} args */
function runCaptures(...args) {
  const script = path.join(ROOT, "tests", "browser", "run-captures.mjs");
  return spawnSync(process.execPath, [script, ...args], { encoding: "utf8" });
}

const names = allFixtures().map((folder) => path.basename(folder));
const { status, stderr } = runCaptures(
  "--out",
  out,
  ...names.map((name) => fixture(name, "capture.json")),
);
const complaints = stderr.split(/^.*?([^/\s]+)\/capture\.json: /m);

/** @param {string} name */
function complaintAbout(name) {
  return complaints.includes(name) ? complaints[complaints.indexOf(name) + 1]?.trim() : undefined;
}

for (const name of names.filter((each) => !BEYOND_WEBGPU.includes(each))) {
  test(`${name} gives its expected results`, () => {
    assert.equal(complaintAbout(name), undefined);
    for (const [output, rule] of rulesInChromium(fixture(name))) {
      const got = readBytes(path.join(out, name, `${output}.bin`));
      const want = readBytes(fixture(name, "expected", `${output}.bin`));
      assert.equal(difference(got, want, rule), undefined);
    }
  });
}

for (const name of BEYOND_WEBGPU) {
  test(`${name} is refused by name, and leaves no output`, () => {
    const complaint = complaintAbout(name) ?? "it ran";
    assert.ok(isBeyondWebGpu(complaint), complaint);
    assert.equal(fs.existsSync(path.join(out, name)), false);
  });
}

test("the exit status tells a failed capture from a wrong call", () => {
  const folder = fixture("add-integers.aco-w32");
  assert.equal(status, 1);
  assert.equal(runCaptures("--out", out, folder).status, 0);
  assert.equal(runCaptures(folder).status, 2);
  assert.equal(runCaptures("--out", out, "--fast", folder).status, 2);
});
