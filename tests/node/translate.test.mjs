// The package's calls, in Node.
import assert from "node:assert/strict";
import { test } from "node:test";
import { disassemble, ShaderliftError, translate } from "shaderlift";
import { spirvValComplaint } from "../support/bare-dumps.mjs";
import { fixture, readCapture, readFixture } from "../support/captures.mjs";
import { UNTRANSLATABLE } from "../support/dumps.mjs";

const PIXEL_SHADER = readFixture("textured.llvm-w32-legacy", "fragment.bin");
const COMPUTE_SHADER = readFixture("add-integers.aco-w32", "compute.bin");

/**
 * The errors for which a call is refused.
 * @param {Promise<unknown>} call
 */
async function errorsOf(call) {
  const error = await call.then(
    () => assert.fail("the call succeeded"),
    (/** @type {unknown} */ thrown) => thrown,
  );
  assert.ok(error instanceof ShaderliftError, String(error));
  const errors = error.diagnostics.filter(({ severity }) => severity === "error");
  for (const { message } of errors) assert.ok(error.message.includes(message));
  return errors;
}

test("the first call needs no other before it, and may be made many times at once", async () => {
  const options = {
    to: /** @type {const} */ ("wgsl"),
    fileName: "0001_new_shader_ps_deadbeef.bin",
  };
  const [first, second] = await Promise.all([1, 2].map(() => translate(PIXEL_SHADER, options)));
  assert.match(first?.modules[0]?.code ?? "", /@fragment/);
  assert.deepEqual(first, second);
});

test("the default is SPIR-V for Vulkan, as words", async () => {
  const { target, modules } = await translate(COMPUTE_SHADER);
  assert.equal(target, "vulkan");
  assert.ok(modules[0]?.code instanceof Uint32Array);
  assert.equal(spirvValComplaint(modules[0].code), undefined);
  assert.match(spirvValComplaint(modules[0].code.subarray(0, -1)) ?? "", /spirv-val/);
});

test("SPIR-V also comes as text", async () => {
  const { modules } = await translate(COMPUTE_SHADER, { to: "spvasm" });
  assert.match(modules[0]?.code ?? "", /OpEntryPoint GLCompute/);
});

test("results are plain data, with the declared fields", async () => {
  const result = await translate(PIXEL_SHADER, { to: "wgsl" });
  assert.deepEqual(JSON.parse(JSON.stringify(result)), result);
  assert.deepEqual(result.passes, [{ kind: "render", vertex: null, fragment: 0 }]);
  const kinds = result.bindings.map(({ kind }) => kind);
  assert.ok(kinds.includes("texture") && kinds.includes("sampler"), kinds.join());
});

test("the input may be a buffer, or a view of part of one", async () => {
  const padded = new Uint8Array([1, 2, 3, ...COMPUTE_SHADER, 4]);
  const expected = await translate(COMPUTE_SHADER);
  assert.deepEqual(await translate(COMPUTE_SHADER.buffer), expected);
  assert.deepEqual(
    await translate(new DataView(padded.buffer, 3, COMPUTE_SHADER.length)),
    expected,
  );
});

test("a capture translates with its files, and names one that is missing", async () => {
  const { bytes, files } = readCapture(fixture("triangle.aco-w32"));
  const { shaders } = await translate(bytes, { files });
  assert.deepEqual(
    shaders.map(({ stage }) => stage),
    ["vertex", "fragment"],
  );
  const { "fragment.bin": _, ...fewer } = files;
  const [error] = await errorsOf(translate(bytes, { files: fewer }));
  assert.match(error?.message ?? "", /fragment\.bin/);
});

test("an option overrules what is detected", async () => {
  const { modules } = await translate(COMPUTE_SHADER, { workgroupSize: [16, 1, 1] });
  assert.deepEqual(modules[0]?.workgroupSize, [16, 1, 1]);
});

test("every fact can be given back under its name", async () => {
  const detected = await translate(PIXEL_SHADER);
  const found = detected.shaders[0]?.facts ?? [];
  assert.ok(found.some(({ basis }) => basis !== "given"));
  const facts = Object.fromEntries(found.map(({ name, value }) => [name, value]));
  const given = await translate(PIXEL_SHADER, { facts });
  const notGiven = given.shaders[0]?.facts.filter(({ basis }) => basis !== "given");
  assert.deepEqual(notGiven, []);
  assert.deepEqual(given.modules, detected.modules);
});

test("phases are timed only on request", async () => {
  assert.deepEqual((await translate(COMPUTE_SHADER)).timings, []);
  assert.notDeepEqual((await translate(COMPUTE_SHADER, { timings: true })).timings, []);
});

test("a wrong call throws a TypeError that says what is wrong", async () => {
  /** @type {[unknown, unknown, RegExp][]} */
  const calls = [
    [COMPUTE_SHADER, { fromat: "wgsl" }, /fromat/],
    [COMPUTE_SHADER, { to: "dxil" }, /dxil.*wgsl/],
    [COMPUTE_SHADER, { wave: "wide" }, /wide/],
    [COMPUTE_SHADER, { files: { "a.bin": "text" } }, /a\.bin/],
    [COMPUTE_SHADER, "wgsl", /options/],
    ["shader.bin", {}, /input/],
  ];
  for (const [input, options, message] of calls) {
    const call = Reflect.apply(translate, undefined, [input, options]);
    await assert.rejects(call, { name: "TypeError", message });
  }
});

test("empty, truncated and foreign files are refused for what they are", async () => {
  const text = new TextEncoder().encode("#version 450\nvoid main() {}\n");
  for (const input of [new Uint8Array(), COMPUTE_SHADER.subarray(0, 18), text]) {
    const [error] = await errorsOf(translate(input));
    assert.match(error?.code ?? "", /^(malformed|foreign)-input$/);
  }
});

test("every refused instruction is reported at once, and still disassembles", async () => {
  const errors = await errorsOf(translate(UNTRANSLATABLE.bytes));
  const places = errors.map(({ offset, instruction }) => ({ offset, text: instruction }));
  assert.deepEqual(places, UNTRANSLATABLE.refused);
  const [listing] = await disassemble(UNTRANSLATABLE.bytes);
  assert.deepEqual(listing?.lines.at(-1), { offset: 16, words: [0xbf810000], text: "s_endpgm" });
});

test("a linked shader joins the input in one pipeline", async () => {
  const bytes = readFixture("textured.llvm-w32-legacy", "vertex.bin");
  const link = [{ bytes, fileName: "0002_new_shader_vs_00000000deadbeef.bin" }];
  const { shaders, passes } = await translate(PIXEL_SHADER, { link });
  assert.deepEqual(passes, [{ kind: "render", vertex: 0, fragment: 1 }]);
  assert.equal(shaders[0]?.facts.find(({ name }) => name === "stage")?.basis, "given");
  // @ts-expect-error: the bytes must be in an object.
  await assert.rejects(translate(PIXEL_SHADER, { link: [bytes] }), TypeError);
});
