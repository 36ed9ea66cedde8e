// The packed package, installed in an empty project.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { after, test } from "node:test";
import { disassemble, translate } from "shaderlift";
import { ROOT } from "../../scripts/lib/shell.mjs";
import { allFixtures, fixture, readBytes, readCapture } from "../support/captures.mjs";
import { installInProject } from "../support/project.mjs";

const DUMP = fixture("gallery-aurora.aco-w32", "fragment.bin");
const project = installInProject();
after(project.remove);

/** @param {string} source */
function typeErrors(source) {
  project.write("user.ts", source);
  const tsc = path.join(ROOT, "node_modules", "typescript", "bin", "tsc");
  const options = ["--strict", "--noEmit", "--module", "nodenext", "--lib", "es2022", "user.ts"];
  const { stdout, stderr } = spawnSync(process.execPath, [tsc, ...options], {
    cwd: project.folder,
    encoding: "utf8",
  });
  return stdout + stderr;
}

test("its command translates a dump", () => {
  const printed = project.run("npm", "exec", "--offline", "--", "shaderlift", DUMP, "--to", "wgsl");
  assert.match(printed, /@fragment/);
});

test("its types need no other package, and follow the format", () => {
  const source = `
    import { translate } from "shaderlift";
    const bytes = new Uint8Array();
    export const words: Uint32Array = (await translate(bytes)).modules[0].code;
    export const text: string = (await translate(bytes, { to: "wgsl" })).modules[0].code;
    // @ts-expect-error
    await translate(bytes, { fromat: "wgsl" });`;
  assert.equal(typeErrors(source), "");
});

test("its types declare exactly the fields that results have", async () => {
  const lines = ['import type { Listing, Translation } from "shaderlift";'];
  for (const folder of allFixtures()) {
    const { bytes, files } = readCapture(folder);
    const result = await translate(bytes, { files, to: "spvasm", timings: true });
    for (const module of result.modules) module.code = "";
    lines.push(`(${JSON.stringify(result)}) satisfies Translation<"spvasm">;`);
  }
  lines.push(`(${JSON.stringify(await disassemble(readBytes(DUMP)))}) satisfies Listing[];`);
  assert.equal(typeErrors(lines.join("\n")), "");
});

test("it holds the build and the licences, and no sources or fixtures", () => {
  const installed = path.join(project.folder, "node_modules", "shaderlift");
  const names = fs.readdirSync(installed).filter((name) => name !== "README.md");
  assert.deepEqual(names.toSorted(), ["LICENSE-APACHE", "LICENSE-MIT", "package.json", "web"]);
  assert.deepEqual(fs.readdirSync(path.join(installed, "web")).toSorted(), ["dist", "generated"]);
});
