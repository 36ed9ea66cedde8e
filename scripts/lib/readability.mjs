// Measures readable source against naga's WGSL and against the GLSL that the corpus was compiled from.
import fs from "node:fs";
import path from "node:path";
import { spawnSync } from "node:child_process";
import { scratchFolder } from "./scratch.mjs";
import { fail, say } from "./shell.mjs";

/** The most that the median shader may have, as a share of what it has through naga. */
const LIMITS = { tokens: 0.5, casts: 0.1 };
/** @type {Record<string, string>} */
const SOURCE_FILES = { vertex: "main.vert", fragment: "main.frag", compute: "main.comp" };

const TOKEN = /[A-Za-z_]\w*|\d[\w.]*(?:[-+]\d+)?|->|<<=?|>>=?|\+\+|--|&&|\|\||[-+*/%&|^<>=!]=|\S/g;
const CAST = /\bbitcast<|\b(?:floatBitsToU?[Ii]nt|u?intBitsToFloat)\(/g;

/**
 * Counts a whole module, helper functions included and comments left out.
 * @param {string} file
 */
function measure(file) {
  const code = fs.readFileSync(file, "utf8").replaceAll(/\/\/.*/g, "");
  return { tokens: code.match(TOKEN)?.length ?? 0, casts: code.match(CAST)?.length ?? 0 };
}

/** @param {number[]} numbers */
function median(numbers) {
  return numbers.toSorted((x, y) => x - y)[Math.floor(numbers.length / 2)] ?? Number.NaN;
}

/**
 * Prints the medians over all modules of the captures, and tells whether they are within the limits.
 * @param {string} cli
 * @param {string[]} captures Folders in the corpus.
 */
export function measureReadability(cli, captures) {
  const scratch = scratchFolder();
  const ways = { naga: ["wgsl"], wgsl: ["wgsl", "--readable"], glsl: ["glsl", "--readable"] };
  const rows = captures.flatMap((capture, index) => {
    const out = path.join(scratch.root, String(index));
    for (const [way, options] of Object.entries(ways)) {
      const args = ["translate", capture, "-o", path.join(out, way), "--to", ...options];
      const { status, stderr } = spawnSync(cli, args, { encoding: "utf8" });
      if (status !== 0) fail(stderr);
    }
    const [program = ""] = path.basename(capture).split(".");
    return fs.readdirSync(path.join(out, "naga")).map((file) => {
      const stage = file.split(".").at(-2) ?? "";
      const source = path.join(
        capture,
        "../../sources",
        program,
        SOURCE_FILES[stage] ?? "main.comp",
      );
      return {
        naga: measure(path.join(out, "naga", file)),
        wgsl: measure(path.join(out, "wgsl", file)),
        glsl: measure(path.join(out, "glsl", file.replace(/wgsl$/, "glsl"))),
        source: measure(source),
      };
    });
  });
  scratch.remove();

  const withCasts = rows.filter((row) => row.naga.casts > 0);
  const tokens = median(rows.map((row) => row.wgsl.tokens / row.naga.tokens));
  const casts = median(withCasts.map((row) => row.wgsl.casts / row.naga.casts));
  const growth = median(rows.map((row) => row.glsl.tokens / row.source.tokens));
  say(`${rows.length} shaders of ${captures.length} captures, by their medians:`);
  for (const way of /** @type {const} */ (["naga", "wgsl", "glsl", "source"])) {
    const [ownTokens, ownCasts] = /** @type {const} */ (["tokens", "casts"]).map((what) =>
      median(rows.map((row) => row[way][what])),
    );
    console.log(`${way}: ${ownTokens} tokens, ${ownCasts} casts`);
  }
  console.log(
    `readable WGSL over naga's: ${tokens.toFixed(2)} in tokens, ${casts.toFixed(2)} in casts`,
  );
  console.log(`readable GLSL over the source: ${growth.toFixed(2)} in tokens`);
  return tokens <= LIMITS.tokens && casts <= LIMITS.casts;
}
