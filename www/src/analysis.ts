// All that the page shows about one input, as it passes from the worker.
import type { Diagnostic, Listing, Translation } from "shaderlift";
import type { Run } from "shaderlift/unstable";
import type { Input } from "./source.ts";

/** The facts that the user has overruled, by name. */
export type Overrides = Readonly<Record<string, string>>;

export interface Request {
  input: Input;
  overrides: Overrides;
}

/** Each part is absent if it could not be made, and the diagnostics then say why. */
export interface Analysis {
  listings?: Listing[];
  spv?: Translation<"spv">;
  spvasm?: Translation<"spvasm">;
  wgsl?: Translation<"wgsl">;
  run?: Run;
  diagnostics: Diagnostic[];
  /** Whether the translator trapped, or the worker died. */
  hasCrashed: boolean;
}

/** The analysis of an input that never got an answer from the translator. */
export function failure(code: string, message: string, hasCrashed = false): Analysis {
  const absent = { stage: null, offset: null, instruction: null, help: null };
  return { diagnostics: [{ severity: "error", code, message, ...absent }], hasCrashed };
}
