// How the panes write their languages. These choices hold for every shader.
import { signal } from "@preact/signals";
import type { Diagnostic, Line, Mapping } from "shaderlift";
import type { PaneName } from "./layout.ts";

export interface Output {
  /** Whether WGSL and GLSL come from shaderlift's own printer, or from naga. */
  isReadable: boolean;
  /** Whether readable GLSL is ES 3.00, or 4.60. */
  isWebGl: boolean;
  /** Whether SPIR-V is WebGPU's subset, or Vulkan's. */
  isPortable: boolean;
}

const USUAL_OUTPUT: Output = { isReadable: true, isWebGl: false, isPortable: false };

export const output = signal(USUAL_OUTPUT);

export function changeOutput(change: Partial<Output>): void {
  output.value = { ...output.value, ...change };
}

/** What the language of each pane in view has to say, for the list of diagnostics. */
export const paneDiagnostics = signal<Partial<Record<PaneName, Diagnostic[]>>>({});

/** Lists a pane's diagnostics until the function that it returns is called. */
export function reportDiagnostics(pane: PaneName, diagnostics: Diagnostic[] = []): () => void {
  const set = (list: Diagnostic[]): void => {
    paneDiagnostics.value = { ...paneDiagnostics.peek(), [pane]: list };
  };
  set(diagnostics);
  return () => set([]);
}

/** What became of the lines of a listing, as the latest source pane found. */
export const fates = signal<{ lines: Line[]; mappings: Mapping[] } | undefined>(undefined);
