// Builds what a row measures, once, when the row first asks for it.
import fs from "node:fs";
import path from "node:path";
import { parseArgs } from "node:util";
import { buildCli, buildPackage, buildPage, IS_QUICK, nativeProgram } from "../lib/artifacts.mjs";
import { scratchFolder } from "../lib/scratch.mjs";
import { run, say } from "../lib/shell.mjs";

export const { values: OPTIONS, positionals: CHOSEN } = parseArgs({
  allowPositionals: true,
  options: {
    peer: { type: "string", multiple: true, default: [] },
    built: { type: "string" },
    keep: { type: "string" },
    quick: { type: "boolean" },
  },
});

/**
 * @template T
 * @param {() => T} make
 * @returns {() => T}
 */
export function once(make) {
  /** @type {{value: T} | undefined} */
  let made;
  return () => (made ??= { value: make() }).value;
}

const buildExamples = once(() => {
  say("Compiling the native benchmarks");
  const examples = [
    "--package",
    "shaderlift",
    "--example",
    "time_phases",
    "--example",
    "time_jobs",
  ];
  run("cargo", ["build", "--locked", ...examples, ...(IS_QUICK ? [] : ["--release"])], {
    isProgress: true,
  });
});

/** @param {"time_phases" | "time_jobs"} name */
export function example(name) {
  if (OPTIONS.built) return path.resolve(OPTIONS.built, "examples", name);
  buildExamples();
  return nativeProgram(IS_QUICK ? "debug" : "release", "examples", name);
}

export const cli = once(
  () =>
    process.env.SHADERLIFT_CLI ??
    (OPTIONS.built ? path.resolve(OPTIONS.built, "shaderlift") : buildCli()),
);

export const providePackage = once(() => {
  if (!OPTIONS.built) buildPackage();
});

export const providePage = once(() => {
  providePackage();
  if (!OPTIONS.built) buildPage();
});

const scratchRoot = once(() => {
  if (OPTIONS.keep) return path.resolve(OPTIONS.keep);
  const { root, remove } = scratchFolder();
  process.on("exit", remove);
  return root;
});

/**
 * A folder for generated inputs.
 * @param {string[]} names
 */
export function scratch(...names) {
  const folder = path.join(scratchRoot(), ...names);
  fs.mkdirSync(folder, { recursive: true });
  return folder;
}
