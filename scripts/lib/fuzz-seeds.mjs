// Makes the first inputs of the fuzz targets, from the fixtures and from files that the tests write.
import { spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import { capturesIn, FIXTURES, ISAS, readCapture } from "../../tests/support/captures.mjs";
import { ROOT } from "./shell.mjs";

/** Longer inputs run slowly, and reach little else. */
export const MAX_INPUT_BYTES = 24 << 10;
const MAX_CODE_BYTES = 3 << 10;

/** @typedef {[name: string, contents: Uint8Array | string]} File */
/** @typedef {(target: string, ...parts: (Uint8Array | string)[]) => void} Add */

/**
 * Files as `fuzz/src/bundle.rs` reads them.
 * @param {File[]} files
 */
function bundle(files) {
  return files.flatMap(([name, contents]) => [`<FILE>${name}\n`, contents]);
}

/**
 * The options of `fuzz/src/request.rs`. Seeds take the outputs and the extras in turn.
 * @param {number} turn
 */
function choices(turn) {
  return Uint8Array.of(turn % 12, 0, 0, 1 << (turn % 11));
}

/**
 * @param {string} cli The command-line tool.
 * @param {string} offered Where the tests have left a folder for each of their samples.
 * @param {string} folder Gets a folder of seeds for each target.
 */
export function writeSeeds(cli, offered, folder) {
  /** @type {Add} */
  const add = (target, ...parts) => {
    const seed = Buffer.concat(parts.map((part) => Buffer.from(part)));
    if (seed.length > MAX_INPUT_BYTES) return;
    fs.mkdirSync(path.join(folder, target), { recursive: true });
    fs.writeFileSync(
      path.join(folder, target, createHash("sha1").update(seed).digest("hex")),
      seed,
    );
  };
  addSamples(offered, add);
  for (const isa of ISAS) {
    for (const [turn, capture] of capturesIn(path.join(FIXTURES, isa)).entries()) {
      addCapture(cli, capture, turn, add);
    }
  }
  const containers = path.join(FIXTURES, "containers");
  for (const name of fs.readdirSync(containers)) {
    add("readers", fs.readFileSync(path.join(containers, name)));
  }
  add("readers", spawnSync(cli, ["check", "--json", containers]).stdout);
  const overrides = { isa: "rdna2", facts: { wave: 64, size: [8, 8] }, names: { a: "b" } };
  add("readers", JSON.stringify({ version: 1, ...overrides, entries: { a: overrides } }));
}

/**
 * @param {string} offered
 * @param {Add} add
 */
function addSamples(offered, add) {
  for (const [turn, sample] of fs.readdirSync(offered).entries()) {
    const folder = path.join(offered, sample);
    /** @type {File[]} */
    const files = fs
      .readdirSync(folder)
      .map((name) => [name, fs.readFileSync(`${folder}/${name}`)]);
    for (const first of files) {
      add("readers", ...bundle([first, ...files.filter((other) => other !== first)]));
      if (first[0].endsWith(".spv")) add("translate_spirv", choices(turn), first[1]);
    }
  }
}

/**
 * @param {string} cli
 * @param {string} folder
 * @param {number} turn
 * @param {Add} add
 */
function addCapture(cli, folder, turn, add) {
  const { bytes, files } = readCapture(folder);
  /** @type {{isa: string, shaders: {code: string}[]}} */
  const capture = JSON.parse(Buffer.from(bytes).toString());
  const dumps = capture.shaders.map(
    ({ code }) => /** @type {[string, Uint8Array]} */ ([code, files[code]]),
  );
  if (dumps.some(([, code]) => code.length > MAX_CODE_BYTES)) return;
  const translator = `translate_${capture.isa}`;

  // Descriptors and constants decide the translation; the rest of memory only takes room.
  /** @type {File[]} */
  const beside = Object.entries(files)
    .filter(([name]) => name.endsWith(".bin"))
    .map(([name, contents]) => [name, contents.subarray(0, MAX_CODE_BYTES)]);
  const whole = bundle([["capture.json", JSON.stringify(capture)], ...beside]);
  add("readers", ...whole);
  for (const step of [0, 5]) add(translator, choices(turn + step), ...whole);

  const [first, second] = dumps;
  if (first && second) add(translator, choices(turn), ...bundle([first, ["linked", second[1]]]));
  for (const [name, code] of dumps) {
    /** @param {string[]} args */
    const ask = (...args) =>
      spawnSync(cli, [...args, path.join(folder, name)], { encoding: "utf8" });
    for (const step of [0, 3, 7]) add(translator, choices(turn + step), code);
    /** @type {{shaders?: {facts: {name: string, value: string}[]}[]}} */
    const { shaders } = JSON.parse(ask("info", "--json").stdout);
    const facts = (shaders?.[0]?.facts ?? []).map((fact) => `${fact.name}=${fact.value}\n`);
    add(
      translator,
      choices(turn),
      ...bundle([
        ["", code],
        ["facts", facts.join("")],
      ]),
    );

    const { stdout: assembly, stderr: phases } = ask("translate", "--to", "spvasm", "--dump-ir");
    for (const phase of phases.split(/^; .*\n/m)) if (phase.startsWith("wave")) add("ir", phase);
    const toBinary = ["--target-env", "vulkan1.3", "-", "-o", "-"];
    const module = spawnSync("spirv-as", toBinary, { input: assembly }).stdout;
    add("translate_spirv", choices(turn), module);
    add("readers", turn % 2 ? module : assembly);

    const lines = ask("disassemble").stdout.split("\n");
    for (const line of [...lines, ...assembly.split("\n")].filter((_, at) => at % 50 === 20)) {
      add("decoders", line);
    }
    for (let at = 0; at < code.length; at += 88) add("decoders", code.subarray(at, at + 20));
  }
}

/**
 * A dictionary for libFuzzer: the short strings in the source of some crates.
 * @param {string[]} sources Folders under `crates`.
 */
export function dictionaryOf(sources) {
  const texts = sources.flatMap((source) => {
    const folder = path.join(ROOT, "crates", source);
    const names = fs.readdirSync(folder, { recursive: true, encoding: "utf8" });
    const inRust = names.filter((name) => name.endsWith(".rs"));
    return inRust.map((name) => fs.readFileSync(path.join(folder, name), "utf8"));
  });
  const words = texts.flatMap((text) => text.match(/"(?:[\w.:=[-]|\\x\w\w){2,32}"/g) ?? []);
  return [...new Set(words)].join("\n") + "\n";
}
