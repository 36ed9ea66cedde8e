// Output is the same bytes on every run, natively and in WebAssembly. Each native run has other hash seeds.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { after, test } from "node:test";
import { ShaderliftError, translate } from "shaderlift";
import { nativeProgram } from "../../scripts/lib/artifacts.mjs";
import { scratchFolder } from "../../scripts/lib/scratch.mjs";
import { allFixtures, readCapture } from "../support/captures.mjs";
import { OUTPUTS } from "../support/outputs.mjs";

/** Each output is made of one fixture in so many, so that the fixtures take turns. */
const SHARE = process.env.SHADERLIFT_EVERY_OUTPUT ? 1 : OUTPUTS.length;

const scratch = scratchFolder();
after(scratch.remove);

/**
 * The contents of each file that the native command writes, sorted.
 * @param {string[]} captures
 * @param {import("shaderlift").Options} options
 */
function natively(captures, { to = "spv", readable, sourceMap }) {
  const out = fs.mkdtempSync(path.join(scratch.root, "out"));
  const flags = [...(readable ? ["--readable"] : []), ...(sourceMap ? ["--source-map"] : [])];
  const words = ["translate", ...captures, "--to", to, ...flags, "--out", out];
  assert.ifError(spawnSync(nativeProgram("debug", "shaderlift"), words).error);
  /** @param {string} name */
  const contents = (name) => {
    const text = fs.readFileSync(path.join(out, name), to === "spv" ? "hex" : "utf8");
    return name.endsWith(".json") ? JSON.stringify(JSON.parse(text)) : text;
  };
  return fs.readdirSync(out).map(contents).toSorted();
}

/**
 * The same from the package.
 * @param {string[]} captures
 * @param {import("shaderlift").Options} options
 */
async function inWebAssembly(captures, options) {
  const all = [];
  for (const { bytes, files } of captures.map(readCapture)) {
    // What one refuses, the other must not write.
    const { modules } = await translate(bytes, { ...options, files }).catch((error) => {
      assert.ok(error instanceof ShaderliftError, error);
      return { modules: [] };
    });
    for (const { code, sourceMap } of modules) {
      all.push(typeof code === "string" ? code : Buffer.from(code.buffer).toString("hex"));
      if (sourceMap) all.push(JSON.stringify(sourceMap));
    }
  }
  return all.toSorted();
}

for (const [turn, options] of OUTPUTS.entries()) {
  test(`${JSON.stringify(options)} is the same natively and in WebAssembly, in any order`, async () => {
    const captures = allFixtures().filter((_, index) => (index + turn) % SHARE === 0);
    const native = natively(captures, options);
    assert.ok(native.length > captures.length / 2, `only ${native.length} files were written`);
    for (const order of [captures, captures.toReversed()]) {
      const files = await inWebAssembly(order, options);
      assert.equal(files.length, native.length);
      for (const [index, file] of files.entries()) assert.equal(file, native[index]);
    }
  });
}
