// The ways to load the WebAssembly. Each needs a process in which nothing is loaded yet.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { test } from "node:test";
import { initialize, translate } from "shaderlift";
import { ROOT } from "../../scripts/lib/shell.mjs";
import { fixture, readBytes } from "../support/captures.mjs";

const DUMP = fixture("triangle.aco-w32", "fragment.bin");

/**
 * @param {string} setUp
 * @param {string} to
 */
function translateSyncAfter(setUp, to) {
  const script = `
    import { readFileSync } from "node:fs";
    import { initialize, translateSync } from "shaderlift";
    const file = new URL(import.meta.resolve("shaderlift/full.wasm"));
    ${setUp};
    const { modules } = translateSync(readFileSync(process.argv[1]), { to: "${to}" });
    process.stdout.write(modules[0].code);`;
  const args = ["--input-type=module", "--eval", script, DUMP];
  return execFileSync(process.execPath, args, { cwd: ROOT, encoding: "utf8", stdio: "pipe" });
}

for (const [title, setUp, to] of /** @type {const} */ ([
  ["by itself", "await initialize()", "wgsl"],
  ["from a URL", "await initialize({ wasm: file })", "wgsl"],
  [
    "from a module",
    "await initialize({ wasm: new WebAssembly.Module(readFileSync(file)) })",
    "wgsl",
  ],
  ["in full", "await initialize({ full: true })", "msl"],
  ["in full when a call needs that", "await initialize()", "msl"],
])) {
  test(`a synchronous call works after loading ${title}`, async () => {
    const { modules } = await translate(readBytes(DUMP), { to });
    assert.equal(translateSyncAfter(setUp, to), modules[0]?.code);
  });
}

test("the module comes from where the caller says", () => {
  const setUp = 'await initialize({ wasm: "absent.wasm" })';
  assert.throws(() => translateSyncAfter(setUp, "wgsl"), /ENOENT.*absent\.wasm/);
});

test("an unknown option is refused", async () => {
  await assert.rejects(initialize(/** @type {{}} */ ({ url: "a.wasm" })), /unknown field `url`/);
});
