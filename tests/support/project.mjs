// An empty project outside the checkout, with the package installed in it.
import { execFileSync } from "node:child_process";
import { scratchFolder } from "../../scripts/lib/scratch.mjs";
import { ROOT } from "../../scripts/lib/shell.mjs";

/** @param {string} [source] What to install, in place of a tarball of the built package. */
export function installInProject(source) {
  const { root: folder, write, remove } = scratchFolder();
  /**
   * @param {string} program
   * @param {string[]} args
   */
  const run = (program, ...args) => {
    const shell = process.platform === "win32" && program === "npm";
    return execFileSync(program, args, { cwd: folder, encoding: "utf8", shell, stdio: "pipe" });
  };

  write("package.json", '{ "type": "module" }');
  if (source) {
    run("npm", "install", source);
  } else {
    const [{ filename }] = JSON.parse(run("npm", "pack", ROOT, "--ignore-scripts", "--json"));
    run("npm", "install", "--offline", `./${filename}`);
  }
  return { folder, run, write, remove };
}
