// The package's reflection, SPIR-V input and opcode help, with WebGPU as the judge.
import assert from "node:assert/strict";
import { after, test } from "node:test";
import { explain, translate } from "shaderlift";
import { fixture, readCapture } from "../support/captures.mjs";
import { openPackagePage } from "../support/chromium.mjs";

const { page, close } = await openPackagePage();
after(close);

/**
 * Makes each pass's pipeline with the reflected layouts, and gives WebGPU's complaints.
 * @param {import("shaderlift").Translation<"wgsl">} translation
 */
function complaints({ modules, reflection }) {
  assert.ok(reflection);
  return page.evaluate(
    async ({ codes, described }) => {
      const adapter = await navigator.gpu.requestAdapter();
      const requiredLimits = Object.assign({}, ...described.modules.map(({ limits }) => limits));
      const device = await adapter?.requestDevice({ requiredLimits });
      if (!device) return "there is no device";
      device.pushErrorScope("validation");
      for (const pipeline of described.pipelines) {
        const bindGroupLayouts = pipeline.bindGroupLayouts.map((layout) =>
          device.createBindGroupLayout(layout),
        );
        const layout = device.createPipelineLayout({ bindGroupLayouts });
        const [first, second] = pipeline.modules.map((index) => ({
          module: device.createShaderModule({ code: codes[index] ?? "" }),
          entryPoint: described.modules[index]?.entryPoint ?? "",
        }));
        if (first && second) {
          const fragment = {
            ...second,
            targets: [{ format: /** @type {const} */ ("rgba8unorm") }],
          };
          device.createRenderPipeline({ layout, vertex: first, fragment });
        } else if (first) device.createComputePipeline({ layout, compute: first });
      }
      const error = await device.popErrorScope();
      device.destroy();
      return error?.message;
    },
    { codes: modules.map(({ code }) => code), described: reflection },
  );
}

for (const name of ["image-store.aco-w32", "texture-fetch-gather.llvm-w64", "textured.nak"]) {
  test(`WebGPU takes the reflected layouts of ${name}, directly and by way of SPIR-V`, async () => {
    const { bytes, files } = readCapture(fixture(name));
    const direct = await translate(bytes, { files, to: "wgsl", reflection: true });
    assert.equal(await complaints(direct), undefined);

    const [{ code } = assert.fail(), other] = (await translate(bytes, { files, target: "webgpu" }))
      .modules;
    if (other) return;
    const foreign = await translate(code, { to: "wgsl", reflection: true });
    assert.equal(foreign.shaders[0]?.isa, "spirv");
    assert.equal(await complaints(foreign), undefined);
  });
}

test("layouts follow a moved resource, and WebGPU rejects those of another module", async () => {
  const { bytes, files } = readCapture(fixture("image-store.aco-w32"));
  const plain = await translate(bytes, { files, to: "wgsl", reflection: true });
  const bindings = { [plain.bindings[0]?.name ?? ""]: { group: 2, binding: 7 } };
  const moved = await translate(bytes, { files, to: "wgsl", reflection: true, bindings });
  assert.equal(await complaints(moved), undefined);
  assert.match((await complaints({ ...moved, reflection: plain.reflection })) ?? "", /layout/i);
});

test("opcodes are explained", async () => {
  assert.equal((await explain("s_endpgm"))?.summary, "Ends the wave.");
  assert.equal((await explain("OpFAdd", { isa: "spirv" }))?.class, "Arithmetic");
  assert.equal(await explain("FADD", { isa: "rdna2" }), null);
});
