// What a release wrote still opens whole, and what it described is still described.
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { unzipSync } from "fflate";
import { open, translate } from "shaderlift";
import {
  compareReports,
  interpret,
  readSidecar,
  withSidecar,
  writeSidecar,
} from "shaderlift/unstable";
import { difference, ISAS, readFixture } from "../support/captures.mjs";
import { FROZEN } from "../support/frozen.mjs";

const PIXEL_SHADER = readFixture("textured.llvm-w32-legacy", "fragment.bin");

/** @param {string} name */
const read = (name) => fs.readFileSync(path.join(FROZEN, name));
/** @param {string} name */
const readJson = (name) => JSON.parse(`${read(name)}`);

/**
 * @param {string} archive
 * @param {string} name
 */
function unpack(archive, name) {
  return (
    unzipSync(read(archive), { filter: (file) => file.name === name })[name] ?? assert.fail(name)
  );
}

/**
 * The path and the type of each value, such as `.modules[].name: string`.
 * @param {unknown} value
 * @returns {string[]}
 */
function shapeOf(value, place = "") {
  if (value === null) return [];
  if (Array.isArray(value)) return value.flatMap((item) => shapeOf(item, `${place}[]`));
  if (typeof value !== "object") return [`${place}: ${typeof value}`];
  return Object.entries(value).flatMap(([key, inner]) => shapeOf(inner, `${place}.${key}`));
}

/**
 * Later releases may add fields.
 * @param {unknown} now
 * @param {unknown} frozen
 */
function assertHasFieldsOf(now, frozen) {
  const present = new Set(shapeOf(now));
  assert.deepEqual(
    [...new Set(shapeOf(frozen))].filter((field) => !present.has(field)),
    [],
  );
}

for (const isa of ISAS) {
  test(`a capture of ${isa} code and its entry translate, and draw what they drew`, async () => {
    const members = Object.entries(unzipSync(read("captures.zip")));
    const inFolder = members.filter(([name]) => name.startsWith(`${isa}/`));
    const files = Object.fromEntries(inFolder.map(([name, bytes]) => [path.basename(name), bytes]));
    const [capture, entry] = [`${isa}/capture.json`, `${isa}.entry`].map((name) =>
      unpack("captures.zip", name),
    );
    assert.ok(capture && entry);
    const { modules } = await translate(capture, { files });
    assert.deepEqual(
      modules.map(({ stage }) => stage),
      ["vertex", "fragment"],
    );
    assert.deepEqual((await translate(entry)).modules, modules);
    const drawn = unpack("captures.zip", `${isa}.color0`);
    for (const { outputs } of [await interpret(capture, { files }), await interpret(entry)]) {
      const color =
        outputs.find(({ name }) => name === "color0") ?? assert.fail("nothing is drawn");
      assert.equal(difference(color.bytes, drawn, { type: "f32", abs: 1e-6 }), undefined);
    }
  });
}

test("an entry still says all that its container does", async () => {
  const members = Object.entries(unzipSync(read("entries.zip")));
  const entries = members.filter(([name]) => name.endsWith(".entry"));
  assert.equal(entries.length, 15);
  for (const [name, frozen] of entries) {
    const opened = await open(unpack("entries.zip", `${path.dirname(name)}/container`));
    const fresh = opened.entries[Number(path.basename(name, ".entry"))] ?? assert.fail(name);
    const options = { reflection: true };
    assert.deepEqual(await translate(frozen, options), await translate(fresh.bytes, options), name);
  }
});

test("a sidecar is read whole, and overrules what it did", async () => {
  const sidecar = await readSidecar(read("sidecar.json"));
  assert.deepEqual(JSON.parse(writeSidecar(sidecar)), readJson("sidecar.json"));
  const options = withSidecar({ entry: "b/c" }, sidecar, "b/c");
  const { modules } = await translate(unpack("entries.zip", "dksh/container"), options);
  assert.deepEqual(modules[0]?.workgroupSize, [4, 2, 1]);
});

test("a report is read whole", async () => {
  const empty = Buffer.from('{"version": 1, "translated": 0, "failed": 0, "inputs": []}');
  const { comparison } = await compareReports(read("report.json"), empty);
  assert.deepEqual(
    comparison.removed.map(({ path: name, before }) => `${name} ${before}`),
    ["dumps/bad.bin unsupported", "dumps/p.dksh warning", "dumps/pixel.bin warning"],
  );
  assert.deepEqual(
    comparison.causes.map(({ before }) => before),
    [1, 1],
  );
});

test("reflection has its version, its fields and its layouts", async () => {
  const frozen = readJson("reflection.json");
  const { reflection } = await translate(PIXEL_SHADER, { to: "wgsl", reflection: true });
  assertHasFieldsOf(reflection, frozen);
  assert.deepEqual(
    [reflection?.version, reflection?.pipelines],
    [frozen.version, frozen.pipelines],
  );
});

test("a source map has its version, its fields and its instructions", async () => {
  /** @type {import("shaderlift").SourceMap} */
  const frozen = readJson("source-map.json");
  const { modules } = await translate(PIXEL_SHADER, { to: "wgsl", sourceMap: true });
  const map = modules[0]?.sourceMap ?? assert.fail("there is no map");
  assertHasFieldsOf(map, frozen);
  const [now, then] = [map, frozen].map(({ version, instructions }) => ({
    version,
    offsets: instructions.map(({ offset }) => offset),
    fates: new Set(instructions.map(({ fate }) => fate)),
  }));
  assert.deepEqual(now, then);
});
