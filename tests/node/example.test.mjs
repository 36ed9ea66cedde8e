// The Node script in examples/.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { translate } from "shaderlift";
import { scratchFolder } from "../../scripts/lib/scratch.mjs";
import { ROOT } from "../../scripts/lib/shell.mjs";
import { fixture, readBytes } from "../support/captures.mjs";

test("the example translates what it can, and reports the rest", async (context) => {
  const folder = scratchFolder();
  context.after(folder.remove);
  const dump = fixture("textured.nak", "fragment.bin");
  const script = path.join(ROOT, "examples", "translate.mjs");
  const inputs = [folder.write("empty.bin", ""), dump];
  const run = spawnSync(process.execPath, [script, folder.root, ...inputs], { encoding: "utf8" });

  assert.equal(run.status, 1);
  assert.match(run.stderr, /empty\.bin: error\[malformed-input\]/);
  assert.match(run.stdout, /1\.\d texture0: the image whose descriptor/);
  const { modules } = await translate(readBytes(dump), { to: "wgsl", fileName: "fragment.bin" });
  const written = fs.readFileSync(path.join(folder.root, "fragment.fragment.wgsl"), "utf8");
  assert.equal(written, modules[0]?.code);
});
