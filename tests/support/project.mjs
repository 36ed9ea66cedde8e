// An empty project outside the checkout, with the package installed in it.
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { ROOT } from "../../scripts/lib/shell.mjs";

/** @param {string} [source] What to install, in place of a tarball of the built package. */
export function installInProject(source) {
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), "shaderlift-"));
  /**
   * @param {string} program
   * @param {string[]} args
   */
  const run = (program, ...args) => {
    const shell = process.platform === "win32" && program === "npm";
    return execFileSync(program, args, { cwd: folder, encoding: "utf8", shell, stdio: "pipe" });
  };
  /**
   * @param {string} name
   * @param {string} text
   */
  const write = (name, text) => fs.writeFileSync(path.join(folder, name), text);

  write("package.json", '{ "type": "module" }');
  if (source) {
    run("npm", "install", source);
  } else {
    const [{ filename }] = JSON.parse(run("npm", "pack", ROOT, "--ignore-scripts", "--json"));
    run("npm", "install", "--offline", `./${filename}`);
  }
  return { folder, run, write, remove: () => fs.rmSync(folder, { recursive: true }) };
}
