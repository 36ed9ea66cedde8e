// Translates off the page's thread. It answers each request with one analysis.
import { type Diagnostic, disassemble, ShaderliftError, translate } from "shaderlift";
import { prepare } from "shaderlift/unstable";
import { type Analysis, failure, type Request } from "./analysis.ts";
import { CAPTURE_FILE } from "./source.ts";
import { reasonFor } from "./wording.ts";

const SEVERITIES: Diagnostic["severity"][] = ["error", "warning", "note"];
/** A dump runs on made-up inputs, with which a loop may never end. */
const DUMP_LOOP_LIMIT = 10_000;

self.addEventListener("message", async ({ data }: MessageEvent<Request>) => {
  const analysis = await analyse(data).catch((error: unknown) =>
    failure("translator-unavailable", reasonFor(error), true),
  );
  self.postMessage(analysis, {});
});

async function analyse({ input, overrides }: Request): Promise<Analysis> {
  const { bytes, fileName, files } = input;
  const options = { fileName, files, facts: overrides, timings: true };
  const found: Diagnostic[] = [];

  async function attempt<T>(work: Promise<T>): Promise<T | undefined> {
    try {
      return await work;
    } catch (error) {
      if (!(error instanceof ShaderliftError)) throw error;
      for (const diagnostic of error.diagnostics) found.push(diagnostic);
      return undefined;
    }
  }

  const listings = await attempt(disassemble(bytes, options));
  const spvasm = await attempt(translate(bytes, { ...options, to: "spvasm" }));
  const spv = spvasm && (await attempt(translate(bytes, { ...options, to: "spv" })));
  const isDump = fileName !== CAPTURE_FILE;
  const limit = isDump && { loopLimit: DUMP_LOOP_LIMIT };
  const run = await attempt(prepare(bytes, { ...options, ...limit }));
  // An input can translate and yet not run, as when a capture lacks some memory.
  const wgsl =
    run && !isDump ? run.translation : await attempt(translate(bytes, { ...options, to: "wgsl" }));

  const reports = [spv, run?.translation, wgsl].flatMap((each) => each?.diagnostics ?? []);
  const diagnostics = distinct(found.concat(reports));
  const hasCrashed = diagnostics.some(({ code }) => code === "internal");
  return { listings, spv, spvasm, wgsl, run, diagnostics, hasCrashed };
}

/** Most diagnostics are reported once for each target. This keeps one of each, errors first. */
function distinct(diagnostics: Diagnostic[]): Diagnostic[] {
  const byContent = new Map(diagnostics.map((each) => [JSON.stringify(each), each]));
  return [...byContent.values()].toSorted(
    (a, b) => SEVERITIES.indexOf(a.severity) - SEVERITIES.indexOf(b.severity),
  );
}
