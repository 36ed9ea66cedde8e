// Containers through the package, some of them compressed by Node's own zlib.
import assert from "node:assert/strict";
import path from "node:path";
import { test } from "node:test";
import { brotliCompressSync, deflateRawSync } from "node:zlib";
import { zipSync } from "fflate";
import { disassemble, isContainer, open, translate } from "shaderlift";
import { FIXTURES, readBytes } from "../support/captures.mjs";

const ARCHIVE = readBytes(path.join(FIXTURES, "containers", "sky.szs"));
const DUMP = readBytes(path.join(FIXTURES, "maxwell", "gallery-aurora.uam", "fragment.bin"));

test("an archive's entries translate by themselves, or by their names", async () => {
  const { entries, damaged, skipped } = await open(ARCHIVE, { fileName: "sky.szs" });
  assert.deepEqual(
    [entries.length, damaged, skipped.map(({ name }) => name)],
    [4, [], ["README.txt"]],
  );
  const { name, bytes, stages, variation } = entries[1] ?? assert.fail("an entry is missing");
  assert.deepEqual(
    [stages, Object.fromEntries(variation)],
    [["fragment"], { quality: "high", skinning: "0" }],
  );
  const alone = await translate(bytes, { to: "wgsl" });
  assert.equal(alone.bindings[0]?.name, "scene");
  assert.deepEqual(await translate(ARCHIVE, { to: "wgsl", entry: name }), alone);
  await assert.rejects(translate(ARCHIVE), /has 4 entries/);
  assert.deepEqual([await isContainer(ARCHIVE), await isContainer(bytes)], [true, false]);
});

test("a zipped Ryujinx cache gives its shader, in Deflate and in Brotli", async () => {
  for (const [method, compress] of [deflateRawSync, brotliCompressSync].entries()) {
    const magic = Buffer.from("TOCG").readUInt32LE();
    const toc = Uint32Array.of(magic, 0x10001, 0, 0, 0, 0, 0, 0, 0, DUMP.length, 0, 0);
    const data = Buffer.concat([
      Uint8Array.of(method + 1),
      compress(DUMP),
      Buffer.from("the next shader"),
    ]);
    const zip = zipSync({ "guest.toc": new Uint8Array(toc.buffer), "guest.data": data });
    assert.deepEqual((await disassemble(zip))[0]?.lines, (await disassemble(DUMP))[0]?.lines);
  }
});
