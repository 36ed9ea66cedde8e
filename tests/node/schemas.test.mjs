// The JSON Schemas in the docs agree with what the translator reads.
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { Ajv2020 } from "ajv/dist/2020.js";
import { disassemble, ShaderliftError } from "shaderlift";
import { readSidecar, writeSidecar } from "shaderlift/unstable";
import { ROOT } from "../../scripts/lib/shell.mjs";
import { allFixtures, fixture, readCapture } from "../support/captures.mjs";

const ajv = new Ajv2020({ allowUnionTypes: true });

/** @param {string[]} steps */
function readJson(...steps) {
  return JSON.parse(fs.readFileSync(path.join(...steps), "utf8"));
}

const isCapture = ajv.compile(readJson(ROOT, "docs", "capture.schema.json"));
const isSidecar = ajv.compile(readJson(ROOT, "docs", "sidecar.schema.json"));

test("every fixture is a valid capture", () => {
  for (const folder of allFixtures()) {
    assert.ok(isCapture(readJson(folder, "capture.json")), ajv.errorsText(isCapture.errors));
  }
});

test("the schema and the translator both refuse bad captures", async () => {
  /** @type {[string, (capture: any) => unknown][]} */
  const faults = [
    ["add-integers.aco-w32", (capture) => (capture.version = 2)],
    ["add-integers.aco-w32", (capture) => delete capture.version],
    ["add-integers.aco-w32", (capture) => (capture.isa = "gcn")],
    ["add-integers.aco-w32", (capture) => (capture.shaders = [])],
    ["add-integers.aco-w32", (capture) => delete capture.dispatch],
    ["add-integers.aco-w32", (capture) => (capture.dispatch = [1, -1, 1])],
    ["add-integers.aco-w32", (capture) => (capture.shaders[0].stage = "vertex")],
    ["add-integers.aco-w32", (capture) => (capture.shaders[0].code = "a/../compute.bin")],
    ["add-integers.aco-w32", (capture) => (capture.shaders[0].state.wave_size = 16)],
    ["add-integers.aco-w32", (capture) => (capture.shaders[0].state.A = "0x100000000")],
    ["add-integers.aco-w32", (capture) => (capture.memory[0].address = "high")],
    ["add-integers.aco-w32", (capture) => capture.memory.push({ address: 0 })],
    ["add-integers.aco-w32", (capture) => (capture.memory[0].output = "a/b")],
    ["triangle.aco-w32", (capture) => (capture.dispatch = [1, 1, 1])],
    ["triangle.aco-w32", (capture) => (capture.draw.size = [0, 64])],
    ["triangle.aco-w32", (capture) => (capture.draw.targets = 9)],
    ["textured.nak", (capture) => (capture.draw.topology = "quads")],
    ["textured.nak", (capture) => delete capture.textures[0].extent],
    ["textured.nak", (capture) => (capture.samplers[0].filter = "cubic")],
    ["textured.nak", (capture) => (capture.shaders[0].state.constant_buffers = [{ slot: 0 }])],
  ];
  for (const [name, damage] of faults) {
    const capture = readJson(fixture(name, "capture.json"));
    damage(capture);
    assert.ok(!isCapture(capture), `${damage}`);
    const { files } = readCapture(fixture(name));
    const bytes = Buffer.from(JSON.stringify(capture));
    await assert.rejects(disassemble(bytes, { files }), ShaderliftError, `${damage}`);
  }
});

test("the schema and the translator agree on sidecars", async () => {
  const entries = { "blur/0": { facts: { "workgroup-size": [8, 8, 1], ngg: true } } };
  const typed = { version: 1, isa: "rdna2", facts: { wave: 64 }, names: { a: "b" }, entries };
  const written = writeSidecar(await readSidecar(Buffer.from(JSON.stringify(typed))));
  assert.ok(isSidecar(typed) && isSidecar(JSON.parse(written)), ajv.errorsText(isSidecar.errors));
  assert.equal(JSON.parse(written).entries["blur/0"].facts["workgroup-size"], "8,8,1");

  const faults = [
    { version: 2 },
    { wave: 64 },
    { isa: "gcn" },
    { facts: [] },
    { entries: { a: 1 } },
  ];
  for (const sidecar of faults.map((fault) => ({ version: 1, ...fault }))) {
    assert.ok(!isSidecar(sidecar), JSON.stringify(sidecar));
    await assert.rejects(readSidecar(Buffer.from(JSON.stringify(sidecar))), ShaderliftError);
  }
});
