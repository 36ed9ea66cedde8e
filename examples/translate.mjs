// Translates dumps to WGSL, and lists what each needs bound.
//
//   node examples/translate.mjs OUT_FOLDER DUMP...
import fs from "node:fs/promises";
import path from "node:path";
import { ShaderliftError, translate } from "shaderlift";

const [folder, ...dumps] = process.argv.slice(2);
if (!folder || dumps.length === 0) {
  console.error("usage: node translate.mjs OUT_FOLDER DUMP...");
  process.exit(2);
}
await fs.mkdir(folder, { recursive: true });

for (const dump of dumps) {
  try {
    // Emulators record the stage in a dump's name, so pass that too.
    const fileName = path.basename(dump);
    const { modules, bindings } = await translate(await fs.readFile(dump), {
      to: "wgsl",
      fileName,
    });
    for (const { name, code } of modules) {
      const file = path.join(folder, `${path.parse(dump).name}.${name}.wgsl`);
      await fs.writeFile(file, code);
      console.log(file);
    }
    for (const { group, binding, name, description } of bindings) {
      console.log(`  ${group}.${binding} ${name}: ${description}`);
    }
  } catch (error) {
    if (!(error instanceof ShaderliftError)) throw error;
    for (const { severity, code, message } of error.diagnostics) {
      console.error(`${dump}: ${severity}[${code}]: ${message}`);
    }
    process.exitCode = 1;
  }
}
