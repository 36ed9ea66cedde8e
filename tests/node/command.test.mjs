// The package's `shaderlift` command.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { after, test } from "node:test";
import { zipSync } from "fflate";
import { translate } from "shaderlift";
import { scratchFolder } from "../../scripts/lib/scratch.mjs";
import { ROOT } from "../../scripts/lib/shell.mjs";
import { fixture, readFixture } from "../support/captures.mjs";
import { UNTRANSLATABLE } from "../support/dumps.mjs";

const { bin } = JSON.parse(fs.readFileSync(path.join(ROOT, "package.json"), "utf8"));
const CODE = readFixture("add-integers.aco-w32", "compute.bin");
const SIDECAR = JSON.stringify({ version: 1, facts: { "workgroup-size": [16, 2, 1] } });

const { root: desk, remove } = scratchFolder();
after(remove);
fs.cpSync(fixture("triangle.aco-w32"), path.join(desk, "dumps", "triangle"), { recursive: true });
for (const [name, bytes] of Object.entries({
  "a.bin": CODE,
  "bad.bin": UNTRANSLATABLE.bytes,
  "empty.bin": "",
  "été.bin": CODE,
  "été.bin.shaderlift.json": SIDECAR,
  "pack.zip": zipSync({ "../up.bin": CODE, "b\x1b.bin": CODE }),
})) {
  fs.writeFileSync(path.join(desk, "dumps", name), bytes);
}

/**
 * @param {string} line
 * @param {number} status
 * @param {string} [input]
 */
function call(line, status, input) {
  const words = [path.join(ROOT, bin.shaderlift), ...line.split(" ").filter(Boolean)];
  const outcome = spawnSync(process.execPath, words, { cwd: desk, encoding: "utf8", input });
  assert.equal(outcome.status, status, `${line}\n${outcome.stderr}`);
  return outcome;
}

test("a file alone is translated", async () => {
  assert.equal(call("dumps/a.bin", 0).stdout, "a.spv\n");
  const { modules } = await translate(CODE);
  const words = modules[0]?.code ?? new Uint32Array();
  assert.deepEqual(fs.readFileSync(path.join(desk, "a.spv")), Buffer.from(words.buffer));
  assert.match(call("a.spv", 1).stderr, /would replace an input/);
  assert.match(call("dumps/a.bin --to wgsl --workgroup-size 8,4", 0).stdout, /size\(8, 4, 1\)/);
});

test("a folder's outputs have the native command's names, and a bad file stops nothing", () => {
  const { stderr } = call("translate dumps missing.bin -o out", 1);
  assert.match(stderr, /bad\.bin: error\[unsupported-instruction\]/);
  assert.match(stderr, /missing\.bin: error\[cannot-read\]/);
  const names = fs.readdirSync(path.join(desk, "out"), { recursive: true, encoding: "utf8" });
  const modules = names.filter((name) => name.endsWith(".spv")).toSorted();
  const wanted = ["a", "pack/b_", "pack/up", "triangle.fragment", "triangle.vertex", "été"];
  assert.deepEqual(
    modules,
    wanted.map((name) => path.normalize(`${name}.spv`)),
  );
});

test("check reports on each distinct shader, and reports can be compared", () => {
  const { stdout } = call("check dumps --json", 1);
  const { translated, failed, distinct, statuses } = JSON.parse(stdout);
  assert.deepEqual([translated, failed, distinct, statuses.unsupported], [5, 2, 5, 1]);
  fs.writeFileSync(path.join(desk, "report.json"), stdout);
  assert.match(call("compare report.json report.json", 0).stdout, /7 unchanged\n$/);
});

test("info reads the sidecar, and disassemble reads standard input", () => {
  const { modules } = JSON.parse(call("info dumps/été.bin --json", 0).stdout);
  assert.deepEqual(modules[0].workgroupSize, [16, 2, 1]);
  assert.match(call("disassemble -", 0, "0xBF810000\r\n").stdout, /^s_endpgm +; 0000: bf810000\n$/);
});

test("a wrong call exits with 2", () => {
  for (const line of ["", "a --to c", "a --wave 16", "a --fast", "info a b", "run a"]) {
    const { stdout, stderr } = call(line, 2);
    assert.deepEqual([stdout, stderr.slice(0, 6)], ["", "error:"]);
  }
});
