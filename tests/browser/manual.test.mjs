// Runs each JavaScript example of the README and the manual, as it is written.
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { after, test } from "node:test";
import { ROOT } from "../../scripts/lib/shell.mjs";
import { fixture, readBytes, readCapture } from "../support/captures.mjs";
import { openPackagePage } from "../support/chromium.mjs";

const PAGES = [
  "README.md",
  ...fs.readdirSync(path.join(ROOT, "docs")).map((name) => `docs/${name}`),
];
/** An example that imports nothing may use these. */
const USUAL_IMPORTS = 'import { explain, open, translate } from "shaderlift";';

const { page, close } = await openPackagePage();
after(close);

// The examples take these names as given.
const capture = readCapture(fixture("gallery-aurora.aco-w32"));
await page.evaluate(
  async ({ dump, json, others }) => {
    const device = await (await navigator.gpu.requestAdapter())?.requestDevice();
    const code = "@vertex fn main() -> Out { return Out(); }";
    const outputs = "struct Out { @builtin(position) at: vec4f, @location(0) uv: vec4f }";
    Object.assign(globalThis, {
      bytes: new Uint8Array(dump),
      captureJson: new Uint8Array(json),
      files: Object.fromEntries(others.map(({ name, data }) => [name, new Uint8Array(data)])),
      device,
      format: "rgba8unorm",
      vertex: { module: device?.createShaderModule({ code: `${outputs} ${code}` }) },
      buffer: device?.createBuffer({ size: 256, usage: GPUBufferUsage.UNIFORM }),
      pass: device?.createRenderBundleEncoder({ colorFormats: ["rgba8unorm"] }),
    });
  },
  {
    dump: [...readBytes(fixture("gallery-aurora.aco-w32", "fragment.bin"))],
    json: [...capture.bytes],
    others: Object.entries(capture.files).map(([name, data]) => ({ name, data: [...data] })),
  },
);

const examples = PAGES.filter((name) => name.endsWith(".md")).flatMap((name) => {
  const blocks = fs.readFileSync(path.join(ROOT, name), "utf8").matchAll(/^```js\n(.*?)^```/gms);
  return [...blocks].map(([, code = ""], index) => ({
    title: `${name}, example ${index + 1}`,
    code,
  }));
});
assert.ok(examples.length > 0);

for (const { title, code } of examples) {
  test(title, async () => {
    const source = code.includes("import ") ? code : `${USUAL_IMPORTS}\n${code}`;
    const address = `data:text/javascript,${encodeURIComponent(source)}`;
    await assert.doesNotReject(page.evaluate(`import(${JSON.stringify(address)}).then(() => {})`));
  });
}
