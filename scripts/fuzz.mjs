// Seeds and runs the fuzz targets, one after the other: `npm run fuzz -- [TARGET...] --seconds 600`.
// Each target's corpus is then replayed with the slow checks, among them spirv-val.
import fs from "node:fs";
import path from "node:path";
import { parseArgs } from "node:util";
import { buildCheckedPrograms, nativeProgram } from "./lib/artifacts.mjs";
import { dictionaryOf, MAX_INPUT_BYTES, writeSeeds } from "./lib/fuzz-seeds.mjs";
import { TOOLCHAIN } from "./lib/install.mjs";
import { provideOracles } from "./lib/oracles.mjs";
import { attempt, fail, findProgram, outputOf, ROOT, run, say } from "./lib/shell.mjs";

/**
 * For each target, the source whose strings are its dictionary, and its longest input.
 * @type {Record<string, {words: string[], maxBytes?: number, translates?: boolean}>}
 */
const TARGETS = {
  readers: { words: ["input/src", "containers/src"], translates: true },
  decoders: { words: ["amd/src/isa", "maxwell/src/isa"], maxBytes: 80 },
  ir: { words: ["ir/src"], maxBytes: 4096 },
  translate_rdna2: { words: ["amd/src/abi", "amd/src/infer", "ir/src"], translates: true },
  translate_maxwell: { words: ["input/src", "maxwell/src/infer", "ir/src"], translates: true },
  translate_spirv: { words: ["spirv/src"], translates: true },
};
/** The tests that write containers, texts and SPIR-V modules, and lend them as seeds. */
const LENDERS = ["no_damage", "pasted::", "spirv_input::"];
const LIMITS = ["-timeout=60", "-rss_limit_mb=2048"];
const FOLDER = path.resolve(ROOT, process.env.CARGO_TARGET_DIR ?? "target", "fuzz");
// The code is safe Rust, so a sanitizer would only cost time.
const BUILD = ["--sanitizer", "none", "--debug-assertions", "--target-dir", FOLDER];

function provideCargoFuzz() {
  if (!outputOf("cargo", ["+nightly", "--version"])) {
    fail("Rust's nightly toolchain is needed: `rustup toolchain install nightly`");
  }
  const folder = path.join(TOOLCHAIN, "cargo-fuzz");
  process.env.PATH += path.delimiter + path.join(folder, "bin");
  if (findProgram("cargo-fuzz")) return;
  run("cargo", ["install", "--locked", "--debug", "--root", folder, "cargo-fuzz"]);
}

function makeSeeds() {
  buildCheckedPrograms();
  say("Making seeds");
  const offered = emptyFolder("offered");
  const tests = ["test", "--locked", "--quiet", "--test", "api", "--test", "machine"];
  run("cargo", [...tests, "--", ...LENDERS], { env: { SHADERLIFT_SEEDS: offered } });
  writeSeeds(nativeProgram("debug", "shaderlift"), offered, emptyFolder("seeds"));
}

/** @param {string[]} names */
function emptyFolder(...names) {
  const folder = path.join(FOLDER, ...names);
  fs.rmSync(folder, { recursive: true, force: true });
  fs.mkdirSync(folder, { recursive: true });
  return folder;
}

/**
 * Tells whether the target ran clean.
 * @param {string} name
 * @param {number} seconds
 */
function fuzz(name, seconds) {
  const { words = [], maxBytes = MAX_INPUT_BYTES, translates } = TARGETS[name] ?? {};
  const [corpus, faults] = [path.join(FOLDER, "corpus", name), emptyFolder("faults", name)];
  const dictionary = path.join(FOLDER, `${name}.dict`);
  fs.mkdirSync(corpus, { recursive: true });
  fs.writeFileSync(dictionary, dictionaryOf(words));
  const command = [
    "+nightly",
    "fuzz",
    "run",
    ...BUILD,
    name,
    corpus,
    path.join(FOLDER, "seeds", name),
  ];
  command.push("--", ...LIMITS, `-max_len=${maxBytes}`, `-artifact_prefix=${faults}${path.sep}`);
  command.push("-verbosity=0", "-print_funcs=0", "-print_final_stats=1");

  say(`Fuzzing ${name} for ${seconds} s`);
  const env = { FUZZ_FAULTS: faults };
  let isClean = attempt(
    "cargo",
    [...command, `-dict=${dictionary}`, `-max_total_time=${seconds}`],
    { env },
  );
  if (isClean && translates) {
    say(`Replaying the corpus of ${name} with spirv-val`);
    isClean = attempt("cargo", [...command, "-runs=0"], { env: { ...env, FUZZ_THOROUGH: "1" } });
  }
  const messages = fs.readdirSync(faults).filter((file) => file.endsWith(".txt"));
  for (const file of messages.map((message) => path.join(faults, message))) {
    say(`${file.replace(/\.txt$/, "")}\n${fs.readFileSync(file, "utf8")}`);
  }
  return isClean && messages.length === 0;
}

const { values, positionals } = parseArgs({
  options: { seconds: { type: "string", default: "600" }, "keep-seeds": { type: "boolean" } },
  allowPositionals: true,
});
const [all, seconds] = [Object.keys(TARGETS), Number(values.seconds)];
const chosen = positionals.length > 0 ? positionals : all;
const unknown = chosen.find((name) => !all.includes(name));
if (unknown) fail(`there is no target \`${unknown}\`; there are ${all.join(", ")}`);
if (!Number.isInteger(seconds) || seconds < 1) fail("--seconds takes a whole number above 0");

provideOracles();
provideCargoFuzz();
if (!values["keep-seeds"]) makeSeeds();
const failed = chosen.filter((name) => !fuzz(name, seconds));
if (failed.length > 0) fail(`these targets found faults: ${failed.join(", ")}`);
say(`These targets ran clean: ${chosen.join(", ")}`);
