// Compiles source cases, runs their translations on Vulkan, and compares with the sources' answers.
import { spawnSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { difference, readBytes } from "../../tests/support/captures.mjs";
import { compile } from "./compilers.mjs";

/**
 * @typedef {Record<string, string | Uint8Array>} Files A source case, as the corpus has them.
 * @typedef {"agreed" | "wrong" | "refused" | "not compiled" | "unsuited"} Verdict
 * @typedef {{verdict: Verdict, detail: string, capture: string}} Outcome
 */

/** Long enough for a busy machine. */
const SECONDS_FOR_ONE = 300;
const MOST_SPIRV_BYTES = 400_000;
/** The top bits of the instruction, in its two encodings. */
const [VOP3_CMPX_LE_U32, VOPC_CMPX_LE_U32] = [0xd4d3, 0x3ed3];
/** Of the reasons why a job cannot run, only a limit of the device is no fault. */
const REFUSAL = /^error\[((?!internal|cannot-run|no-device)|cannot-run.* exceed its ).*/m;

/**
 * @param {string} folder
 * @param {Files} files
 */
export function writeFiles(folder, files) {
  for (const [name, content] of Object.entries(files)) {
    fs.mkdirSync(path.dirname(path.join(folder, name)), { recursive: true });
    fs.writeFileSync(path.join(folder, name), content);
  }
}

/**
 * How the outputs in a folder differ from those that a capture expects, if they do.
 * @param {string} capture
 * @param {string} outputs
 */
function firstDifference(capture, outputs) {
  const rules = JSON.parse(fs.readFileSync(path.join(capture, "compare.json"), "utf8"));
  for (const [name, rule] of Object.entries(rules)) {
    const got = path.join(outputs, `${name}.bin`);
    const want = readBytes(path.join(capture, "expected", `${name}.bin`));
    const why = fs.existsSync(got) ? difference(readBytes(got), want, rule) : "it is missing";
    if (why) return `${name}: ${why}`;
  }
  return undefined;
}

/**
 * Runs captures in one call. A crash or a hang is a wrong result.
 * @param {string} cli
 * @param {string[]} captures
 * @param {string} out
 * @returns {Outcome[]}
 */
export function judge(cli, captures, out) {
  if (captures.length === 0) return [];
  const { status, signal, stderr, error } = spawnSync(cli, ["run", "--out", out, ...captures], {
    encoding: "utf8",
    maxBuffer: Infinity,
    timeout: 1000 * (SECONDS_FOR_ONE + 2 * captures.length),
    // Every shader is new, and the pictures are tiny.
    env: { ...process.env, MESA_SHADER_CACHE_DISABLE: "true", LP_NUM_THREADS: "0" },
  });
  if (error && !signal) throw error;
  return captures.flatMap((capture) => {
    /** @type {(verdict: Verdict, detail?: string) => Outcome} */
    const outcome = (verdict, detail = "") => ({ verdict, detail, capture });
    const outputs = path.join(out, path.basename(capture));
    if (fs.existsSync(outputs)) {
      const why = firstDifference(capture, outputs);
      return outcome(why ? "wrong" : "agreed", why);
    }
    if (captures.length > 1) return judge(cli, [capture], out);
    const complaint = stderr.replaceAll(path.join(capture, "capture.json: "), "");
    const refusal = complaint.match(REFUSAL)?.[0];
    if (status === 1 && refusal) return outcome("refused", refusal);
    return outcome("wrong", `no result (${signal ?? status}): ${complaint.trim().slice(-300)}`);
  });
}

/**
 * Tells of a capture whether lavapipe would take many minutes to compile it.
 * @param {string} cli
 * @param {string[]} captures
 * @param {string} out
 */
function sizeUp(cli, captures, out) {
  fs.mkdirSync(out);
  if (captures.length > 0)
    spawnSync(cli, ["translate", "-o", out, ...captures], { stdio: "ignore" });
  const large = fs
    .readdirSync(out)
    .filter((file) => fs.statSync(path.join(out, file)).size > MOST_SPIRV_BYTES);
  return (/** @type {string} */ capture) =>
    large.some((file) => file.startsWith(`${path.basename(capture)}.`));
}

/**
 * LLVM 15 swaps the operands of `v_cmpx_le_u32` and keeps the opcode, and the code does not show where.
 * @param {{compiler: string, out: string}} job
 */
function maySwapComparison({ compiler, out }) {
  if (!compiler.startsWith("llvm-")) return false;
  const { shaders } = JSON.parse(fs.readFileSync(path.join(out, "capture.json"), "utf8"));
  return shaders.some((/** @type {{code: string}} */ { code }) =>
    new Uint32Array(readBytes(path.join(out, code)).buffer).some(
      (word) => word >>> 16 === VOP3_CMPX_LE_U32 || word >>> 17 === VOPC_CMPX_LE_U32,
    ),
  );
}

/**
 * Takes each case through its compiler and the translator. Each capture gets its source's text.
 * @param {string} cli
 * @param {{files: Files, compiler: string}[]} cases
 * @param {string} scratch An empty folder.
 * @returns {Outcome[]}
 */
export function tryCases(cli, cases, scratch) {
  const jobs = cases.map(({ files, compiler }, at) => {
    const source = path.join(scratch, `source${at}`);
    writeFiles(source, files);
    return { source, compiler, out: path.join(scratch, `capture${at}`), files };
  });
  const reasons = compile(jobs.map(({ source, compiler, out }) => ({ source, compiler, out })));
  const compiled = jobs.filter((_, at) => reasons[at] === null);
  const suspects = new Set(compiled.filter(maySwapComparison).map(({ out }) => out));
  const made = compiled.map(({ out }) => out).filter((out) => !suspects.has(out));
  const isHuge = sizeUp(cli, made, path.join(scratch, "modules"));
  const outcomes = judge(
    cli,
    made.filter((capture) => !isHuge(capture)),
    path.join(scratch, "outputs"),
  );
  return jobs.map(({ out, files }, at) => {
    const texts = Object.entries(files).filter(([name]) => name.startsWith("main."));
    writeFiles(out, Object.fromEntries(texts));
    if (suspects.has(out))
      return { verdict: "unsuited", detail: "LLVM 15 may miscompile it", capture: out };
    if (isHuge(out)) return { verdict: "unsuited", detail: "its SPIR-V is huge", capture: out };
    const outcome = outcomes.find(({ capture }) => capture === out);
    return outcome ?? { verdict: "not compiled", detail: reasons[at] ?? "", capture: out };
  });
}
