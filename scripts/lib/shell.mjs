// Runs programs from the repository's root, and says what is being done.
import { spawnSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { fileURLToPath } from "node:url";

export const ROOT = fileURLToPath(new URL("../..", import.meta.url));

/**
 * Progress goes to standard error, because `npm pack` and the benchmarks own standard output.
 * @param {string} message
 */
export function say(message) {
  console.error(`==> ${message}`);
}

/**
 * @param {string} message
 * @returns {never}
 */
export function fail(message) {
  console.error(`error: ${message}`);
  process.exit(1);
}

/**
 * @typedef {object} RunOptions
 * @property {NodeJS.ProcessEnv} [env] Variables to add.
 * @property {boolean} [isProgress] Whether to send standard output to standard error.
 */

/**
 * Runs a program in view of the user, and tells whether it succeeded.
 * @param {string} program
 * @param {string[]} args
 * @param {RunOptions} [options]
 */
export function attempt(program, args, { env, isProgress = false } = {}) {
  const { status } = spawnSync(program, args, {
    cwd: ROOT,
    env: { ...process.env, ...env },
    stdio: ["ignore", isProgress ? 2 : 1, 2],
    // On Windows, npm is a batch file.
    shell: process.platform === "win32" && program === "npm",
  });
  return status === 0;
}

/**
 * Runs a program in view of the user, and exits if it fails.
 * @param {string} program
 * @param {string[]} args
 * @param {RunOptions} [options]
 */
export function run(program, args, options) {
  if (!attempt(program, args, options)) fail(`\`${[program, ...args].join(" ")}\` failed`);
}

/**
 * What a program prints, or nothing if it is missing or fails.
 * @param {string} program
 * @param {string[]} args
 * @param {NodeJS.ProcessEnv} [env]
 */
export function outputOf(program, args, env) {
  const { status, stdout } = spawnSync(program, args, {
    cwd: ROOT,
    env: { ...process.env, ...env },
    encoding: "utf8",
    maxBuffer: Infinity,
  });
  return status === 0 ? stdout.trim() : undefined;
}

/**
 * The first of these programs that is on the search path.
 * @param {string[]} names
 */
export function findProgram(...names) {
  const folders = (process.env.PATH ?? "").split(path.delimiter).filter(Boolean);
  const suffix = process.platform === "win32" ? ".exe" : "";
  return names
    .flatMap((name) => folders.map((folder) => path.join(folder, name + suffix)))
    .find((file) => fs.existsSync(file));
}

/**
 * Runs a tool that an npm package in `devDependencies` provides.
 * @param {string} packageName
 * @param {string} tool
 * @param {string[]} args
 */
export function runNodeTool(packageName, tool, args) {
  const folder = path.join(ROOT, "node_modules", packageName);
  /** @type {{bin: string | Record<string, string>}} */
  const { bin } = JSON.parse(fs.readFileSync(path.join(folder, "package.json"), "utf8"));
  const script = typeof bin === "string" ? bin : bin[tool];
  if (script === undefined) fail(`the package ${packageName} has no ${tool}`);
  run(process.execPath, [path.join(folder, script), ...args], { isProgress: true });
}
