// The command line, and the package's options that it stands for.
import { createRequire } from "node:module";
import { parseArgs } from "node:util";
import { callSync } from "../call.ts";
import { ShaderliftError } from "../error.ts";
import type { Options } from "../types.ts";

const HELP = `Translates console shader dumps into SPIR-V and WGSL.

Usage: shaderlift [translate] INPUT... [--to FORMAT] [--target TARGET] [--readable] [-o DIR]
       shaderlift disassemble INPUT
       shaderlift info INPUT [--target TARGET] [--json]
       shaderlift check INPUT... [--target TARGET] [--json]
       shaderlift compare BEFORE.json AFTER.json [--json]

An INPUT is a dump, a capture.json, a container, an archive, pasted text, a folder of any of these,
or - for standard input. FORMAT is spv, spvasm, wgsl, glsl, hlsl, msl or glasm. Without -o, text goes
to standard output and SPIR-V to the current folder.

What is read:      --entry NAME  --link FILE  --no-sidecar
What is detected:  --isa rdna2|maxwell  --chip CHIP  --stage STAGE  --wave 32|64
                   --workgroup-size X,Y,Z  --fact NAME=VALUE
What is written:   --form lane|exact  --native-subgroups  --loop-limit TURNS  --comments
                   --debug-lines  --rename NAME=YOURS  --slice OUTPUT

The exit status is 0 when all is done, 1 when some input failed and the rest were done, and 2 for a
wrong call. The other commands, such as run and verify, are in the native command.
`;

const [TEXT, SWITCH] = [{ type: "string" }, { type: "boolean" }] as const;
const FLAGS = {
  help: { ...SWITCH, short: "h" },
  version: { ...SWITCH, short: "V" },
  out: { ...TEXT, short: "o" },
  json: SWITCH,
  to: TEXT,
  target: TEXT,
  entry: TEXT,
  link: { ...TEXT, multiple: true },
  "no-sidecar": SWITCH,
  isa: TEXT,
  chip: TEXT,
  stage: TEXT,
  wave: TEXT,
  "workgroup-size": TEXT,
  fact: { ...TEXT, multiple: true },
  form: TEXT,
  "native-subgroups": SWITCH,
  "loop-limit": TEXT,
  comments: SWITCH,
  "debug-lines": SWITCH,
  readable: SWITCH,
  rename: { ...TEXT, multiple: true },
  slice: TEXT,
} as const;

/** For each command, the fewest and the most paths, and the flags that are not for it. */
const COMMANDS = {
  translate: [1, Infinity, ["json"]],
  disassemble: [1, 1, ["json", "out", "target", "to"]],
  info: [1, 1, ["out", "to"]],
  check: [1, Infinity, ["out", "to"]],
  compare: [2, 2, ["out", "target", "to"]],
} as const;
const NATIVE_COMMANDS = ["explain", "reflect", "run", "verify"];

export class WrongCall extends Error {}

export interface Call {
  command: keyof typeof COMMANDS;
  paths: string[];
  linked: string[];
  out: string | undefined;
  json: boolean;
  readsSidecars: boolean;
  options: Options;
}

/** Gives the call, or the text that is all that it asks for. */
export function parse(words: string[]): Call | string {
  const { values: flags, positionals } = blamingTheCall(() =>
    parseArgs({ args: words, options: FLAGS, allowPositionals: true }),
  );
  const [first = "", ...others] = positionals;
  if (flags.help || first === "help") return HELP;
  if (flags.version) {
    return `shaderlift ${createRequire(import.meta.url)("../../../package.json").version}\n`;
  }
  if (NATIVE_COMMANDS.includes(first)) {
    throw new WrongCall(`\`${first}\` is only in the native command, which Cargo installs`);
  }
  const isNamed = Object.hasOwn(COMMANDS, first);
  const command = isNamed ? (first as Call["command"]) : "translate";
  const paths = isNamed ? others : positionals;
  const [fewest, most, refused] = COMMANDS[command];
  if (paths.length < fewest || paths.length > most) {
    const wanted = `${most > fewest ? "at least " : ""}${fewest === 1 ? "one input" : "two inputs"}`;
    throw new WrongCall(`\`${command}\` takes ${wanted}`);
  }
  const stray = refused.find((flag) => flag in flags);
  if (stray) throw new WrongCall(`\`${command}\` does not take --${stray}`);

  const { to, target, entry, isa, chip, stage, form, comments, readable, slice } = flags;
  const size = flags["workgroup-size"]?.split(",").map((extent) => whole(extent, "workgroup-size"));
  // The translator checks the names and the ranges.
  const options = {
    to,
    target,
    entry,
    isa,
    chip,
    stage,
    form,
    comments,
    readable,
    slice,
    wave: whole(flags.wave, "wave"),
    workgroupSize: size && [...size, 1, 1].slice(0, Math.max(size.length, 3)),
    facts: Object.fromEntries(flags.fact?.map(pair) ?? []),
    names: Object.fromEntries(flags.rename?.map(pair) ?? []),
    nativeSubgroups: flags["native-subgroups"],
    loopLimit: whole(flags["loop-limit"], "loop-limit"),
    debugLines: flags["debug-lines"],
  } as Options;
  blamingTheCall(() => callSync("validate", new Uint8Array(), options));
  const { link: linked = [], out, json = false } = flags;
  return { command, paths, linked, out, json, readsSidecars: !flags["no-sidecar"], options };
}

function blamingTheCall<T>(work: () => T): T {
  try {
    return work();
  } catch (error) {
    if (error instanceof ShaderliftError) throw new WrongCall(error.diagnostics[0]?.message);
    throw error instanceof TypeError ? new WrongCall(error.message) : error;
  }
}

function whole(text: string | undefined, flag: string): number | undefined {
  if (text === undefined) return undefined;
  if (/^\d+$/.test(text.trim())) return Number(text);
  throw new WrongCall(`--${flag} takes whole numbers, not \`${text}\``);
}

function pair(text: string): [string, string] {
  const sign = text.indexOf("=");
  if (sign < 0) throw new WrongCall(`expected NAME=VALUE, not \`${text}\``);
  return [text.slice(0, sign).trim(), text.slice(sign + 1).trim()];
}
