// Reads and translates the shader in view, again whenever its options change.
import { computed, effect, signal } from "@preact/signals";
import type { Bytes, Diagnostic, Listing, Options, Translation } from "shaderlift";
import { sharedWorker } from "../worker/client.ts";
import { diagnosticsOf, Failure } from "../worker/failure.ts";
import { current, findSource, type Settings, settings } from "./library.ts";
import type { Input, Source } from "./source.ts";

/** The arguments for any function of the package: `call(name, bytes, options)`. */
export interface Request {
  source: Source;
  bytes: Bytes;
  options: Omit<Options, "to">;
  /** The user's names, for readable source. */
  names: Readonly<Record<string, string>>;
}

type Choices = Pick<Settings, "options" | "partners">;

/** Each part is absent if it could not be made, and the diagnostics then say why. */
export interface Analysis {
  source: Source;
  request?: Request;
  listings?: Listing[];
  /** For Vulkan. */
  translation?: Translation<"spv">;
  diagnostics: Diagnostic[];
}

/** The latest finished analysis. While {@link isAnalysing}, it is of the shader or options before. */
export const analysis = signal<Analysis | undefined>(undefined);
export const isAnalysing = signal(false);

/** What {@link analysis} was made from. It is a new object only when the shader or its options change. */
export const request = computed(() => analysis.value?.request);

/** The request that is being analysed. Work that a change of it starts goes ahead of the analysis. */
export const upcoming = signal<Request | undefined>(undefined);

export async function requestFor(source: Source, chosen: Choices): Promise<Request> {
  const { names = {}, ...options } = chosen.options;
  const partners = chosen.partners.flatMap((id) => findSource(id) ?? []);
  const link = await Promise.all(partners.map((partner) => partner.read()));
  const { bytes, fileName, files } = await inputOf(source);
  const linked = link.length > 0 && { link };
  return { source, bytes, options: { ...options, ...linked, fileName, files }, names };
}

let lastRead: { source: Source; input: Input } | undefined;

/** A change of options need not wait for the disk or the network again. */
async function inputOf(source: Source): Promise<Input> {
  if (lastRead?.source !== source) lastRead = { source, input: await source.read() };
  return lastRead.input;
}

export function keepAnalysing(): void {
  const options = computed(() => settings.value.options);
  const partners = computed(() => settings.value.partners);
  effect(() => {
    const source = current.value;
    const chosen = { options: options.value, partners: partners.value };
    isAnalysing.value = source !== undefined;
    if (!source) {
      analysis.value = undefined;
      return undefined;
    }
    const turn = new AbortController();
    void analyse(source, chosen, turn.signal)
      .catch((error: unknown) => ({ source, diagnostics: diagnosticsOf(error, "unreadable-file") }))
      .then((finished) => {
        if (turn.signal.aborted) return;
        analysis.value = finished;
        isAnalysing.value = false;
      });
    return () => turn.abort();
  });
}

async function analyse(source: Source, chosen: Choices, turn: AbortSignal): Promise<Analysis> {
  const made = await requestFor(source, chosen);
  turn.throwIfAborted();
  upcoming.value = made;
  const call = sharedWorker.until(turn);
  const { bytes, options } = made;
  let found: Diagnostic[] = [];
  const note = (error: unknown): undefined => {
    if (!(error instanceof Failure)) throw error;
    found = found.concat(error.diagnostics);
  };
  const listings = await call("disassemble", bytes, options).catch(note);
  const timed = { ...options, to: "spv", timings: true } as const;
  const translation = await call("translate", bytes, timed).catch(note);
  const diagnostics = distinct(found.concat(translation?.diagnostics ?? []));
  return { source, request: made, listings, translation, diagnostics };
}

const SEVERITIES: Diagnostic["severity"][] = ["error", "warning", "note"];

/** Keeps one of each diagnostic that several calls reported, errors first. */
export function distinct(diagnostics: Diagnostic[]): Diagnostic[] {
  const byContent = new Map(diagnostics.map((each) => [JSON.stringify(each), each]));
  return [...byContent.values()].toSorted(
    (a, b) => SEVERITIES.indexOf(a.severity) - SEVERITIES.indexOf(b.severity),
  );
}
