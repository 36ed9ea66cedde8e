// The package's declarations and both command lines, against snapshots. Words of help are left out.
// After an addition, `BLESS=1 npm test -- node` renews the snapshots. No line of them may go.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { nativeProgram } from "../../scripts/lib/artifacts.mjs";
import { ROOT } from "../../scripts/lib/shell.mjs";

const MANIFEST = JSON.parse(fs.readFileSync(path.join(ROOT, "package.json"), "utf8"));
const STABLE_ENTRY_POINTS = [".", "./element", "./pipeline"];

/**
 * @param {string} name
 * @param {string[]} lines
 */
function assertSnapshot(name, lines) {
  const [file, text] = [path.join(ROOT, "tests", "snapshots", name), `${lines.join("\n")}\n`];
  if (process.env.BLESS) fs.writeFileSync(file, text);
  assert.equal(text, fs.readFileSync(file, "utf8"));
}

/**
 * The declarations of a script, without comments.
 * @param {string} script
 */
function declarationsOf(script) {
  const text = fs.readFileSync(path.join(ROOT, script.replace(/\.[jt]s$/, ".d.ts")), "utf8");
  const lines = text.replaceAll(/\/\*\*.*?\*\//gs, "").split("\n");
  return lines.map((line) => line.trimEnd()).filter(Boolean);
}

/** @param {string[]} words */
function nativeHelp(...words) {
  return execFileSync(nativeProgram("debug", "shaderlift"), [...words, "-h"], { encoding: "utf8" });
}

test("the package declares and exports what it did", async () => {
  const { exports, bin, engines } = MANIFEST;
  const lines = JSON.stringify({ exports, bin, engines }, null, 2).split("\n");
  for (const name of STABLE_ENTRY_POINTS) {
    const { ShaderliftPreview, ...others } = await import(path.posix.join("shaderlift", name));
    const attributes = ShaderliftPreview?.observedAttributes ?? [];
    lines.push(`// ${name} has: ${[...Object.keys(others), ...attributes].join(", ")}`);
  }
  const scripts = new Set(STABLE_ENTRY_POINTS.map((name) => path.posix.normalize(exports[name])));
  for (const script of scripts) {
    const declarations = declarationsOf(script);
    lines.push(`// ${script}`, ...declarations);
    for (const [, name] of declarations.join("\n").matchAll(/^export .* from "\.\/(.*)\.ts"/gm)) {
      scripts.add(`web/dist/${name}.js`);
    }
  }
  assertSnapshot("surface-package.txt", lines);
});

test("the native command takes what it did", () => {
  const listed = nativeHelp().split("Commands:\n")[1]?.split("\n\n")[0] ?? "";
  const commands = (listed.match(/(?<=^ {2})\w+/gm) ?? []).filter((name) => name !== "help");
  const parts =
    /(?<=^Usage: \S+ ).*|(?<=^ +)(-\w, )?--[\w-]+( <\S+>)?|\[(default|possible values): .*?\]/gm;
  /** @param {string} command */
  const describe = (command) =>
    (nativeHelp(command).match(parts) ?? []).map((part, index) => (index ? `  ${part}` : part));
  assertSnapshot("surface-command.txt", commands.flatMap(describe));
});

test("the package's command takes what it did", () => {
  const script = path.join(ROOT, MANIFEST.bin.shaderlift);
  const help = execFileSync(process.execPath, [script, "--help"], { encoding: "utf8" });
  const words = help.match(/(?<=shaderlift \[?)[a-z]+|(?<!\w)--?[a-z][\w-]*/g);
  assertSnapshot("surface-package-command.txt", [...new Set(words)].toSorted());
});
