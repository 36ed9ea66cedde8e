// Readable source in a browser: WGSL is run on WebGPU, and GLSL ES is compiled and linked by WebGL 2.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import path from "node:path";
import { test } from "node:test";
import { scratchFolder } from "../../scripts/lib/scratch.mjs";
import { ROOT } from "../../scripts/lib/shell.mjs";
import {
  difference,
  fixture,
  readBytes,
  readCapture,
  rulesInChromium,
} from "../support/captures.mjs";
import { openPackagePage } from "../support/chromium.mjs";

const ON_WEBGPU = [
  "atomic-shared.aco-w64",
  "cuda-barrier-votes.ptxas",
  "cuda-jump-table.ptxas",
  "flow-nested-loops.llvm-w32",
  "fragment-discard.aco-w64-half",
  "game-edge-antialias.aco-w64",
  "int-64.llvm-w32",
  "subgroup-reduce.aco-w64",
  "texture-fetch-gather.uam",
  "vertex-pulling.aco-w32",
];
const ON_WEBGL = [
  "fragment-discard.aco-w64-half",
  "gallery-aurora.uam",
  "textured.llvm-w32-legacy",
];

test("readable WGSL gives the expected results", (t) => {
  const { root: out, remove } = scratchFolder();
  t.after(remove);
  const script = path.join(ROOT, "tests", "browser", "run-captures.mjs");
  const args = [script, "--readable", "--out", out, ...ON_WEBGPU.map((name) => fixture(name))];
  const { status, stderr } = spawnSync(process.execPath, args, { encoding: "utf8" });
  assert.equal(status, 0, stderr);
  for (const name of ON_WEBGPU) {
    for (const [output, rule] of rulesInChromium(fixture(name))) {
      const got = readBytes(path.join(out, name, `${output}.bin`));
      const want = readBytes(fixture(name, "expected", `${output}.bin`));
      assert.equal(difference(got, want, rule), undefined, name);
    }
  }
});

/**
 * Runs in the browser, and gives the logs of a program that did not link.
 * @param {{bytes: Uint8Array, files: Record<string, Uint8Array>}} capture
 */
async function linkInPage({ bytes, files }) {
  const { translate } = await import("shaderlift");
  const { modules } = await translate(bytes, {
    files,
    fileName: "capture.json",
    to: "glsl",
    target: "webgl",
    readable: true,
  });
  const gl = new OffscreenCanvas(1, 1).getContext("webgl2");
  if (!gl) return "there is no WebGL 2";
  const program = gl.createProgram();
  const logs = modules.map(({ stage, code }) => {
    const shader = gl.createShader(stage === "vertex" ? gl.VERTEX_SHADER : gl.FRAGMENT_SHADER);
    if (!shader) return "there is no shader";
    gl.shaderSource(shader, code);
    gl.compileShader(shader);
    gl.attachShader(program, shader);
    return gl.getShaderInfoLog(shader);
  });
  gl.linkProgram(program);
  const isLinked = gl.getProgramParameter(program, gl.LINK_STATUS);
  return isLinked ? "linked" : [...logs, gl.getProgramInfoLog(program)].join("\n");
}

test("readable GLSL ES links in WebGL 2", async (t) => {
  const { page, close } = await openPackagePage();
  t.after(close);
  for (const name of ON_WEBGL) {
    const { bytes, files } = readCapture(fixture(name));
    assert.equal(await page.evaluate(linkInPage, { bytes, files }), "linked", name);
  }
});
