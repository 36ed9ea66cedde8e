// The ways to install something that is missing.
import fs from "node:fs";
import path from "node:path";
import { attempt, findProgram, ROOT, run, say } from "./shell.mjs";

/** Where programs from conda-forge go. Checkouts can share one such folder through the variable. */
export const TOOLCHAIN = path.resolve(ROOT, process.env.SHADERLIFT_TOOLCHAIN ?? ".toolchain");

/**
 * Installs packages from conda-forge in a folder of their own, if micromamba is there.
 * @param {string} folder
 * @param {string[]} packages
 */
export function installFromConda(folder, packages) {
  if (!findProgram("micromamba")) return false;
  say(`Installing ${packages.join(", ")} from conda-forge in ${folder}`);
  const options = ["--yes", "--quiet", "--override-channels", "--channel", "conda-forge"];
  return attempt("micromamba", ["create", ...options, "--prefix", folder, ...packages], {
    isProgress: true,
  });
}

/**
 * Installs Debian's packages, if that needs no password.
 * @param {string[]} packages
 */
export function installFromDebian(packages) {
  if (process.getuid?.() !== 0 || !findProgram("apt-get")) return false;
  say(`Installing ${packages.join(", ")} with apt-get`);
  const options = { env: { DEBIAN_FRONTEND: "noninteractive" }, isProgress: true };
  return (
    attempt("apt-get", ["update", "-qq"], options) &&
    attempt("apt-get", ["install", "-qq", "--no-install-recommends", ...packages], options)
  );
}

/** Installs `devDependencies` unless each is there in the version of the lock file. */
export function installNodePackages() {
  const { devDependencies } = readJson("package.json");
  const { packages } = readJson("package-lock.json");
  const isCurrent = Object.keys(devDependencies).every((name) => {
    const folder = `node_modules/${name}`;
    return readJson(`${folder}/package.json`).version === packages[folder].version;
  });
  if (isCurrent) return;
  say("Installing the npm packages");
  // Without the flag, npm would start this build a second time, as the `prepare` script.
  run("npm", ["ci", "--ignore-scripts", "--include=dev"], { isProgress: true });
}

/** @param {string} name */
function readJson(name) {
  const file = path.join(ROOT, name);
  return fs.existsSync(file) ? JSON.parse(fs.readFileSync(file, "utf8")) : {};
}
