// Why one input failed, and how that is reported without stopping the others.
import { ShaderliftError } from "../error.ts";
import { invokeSync } from "../modules.ts";
import type { Diagnostic } from "../types.ts";

/** An error of the command's own, in the translator's form. */
export function failure(code: string, message: string): ShaderliftError {
  const place = { stage: null, offset: null, instruction: null };
  return new ShaderliftError([{ severity: "error", code, message, ...place, help: null }]);
}

export function diagnosticsOf(error: unknown): Diagnostic[] {
  const known = error instanceof ShaderliftError;
  return (known ? error : failure("internal", `shaderlift crashed: ${error}`)).diagnostics;
}

/** Says that the fault is in another file than the input. */
export function about(file: string, error: unknown): ShaderliftError {
  const placed = (found: Diagnostic): Diagnostic => ({
    ...found,
    message: `${file}: ${found.message}`,
  });
  return new ShaderliftError(diagnosticsOf(error).map(placed));
}

export function report(path: string, diagnostics: readonly Diagnostic[]): void {
  if (diagnostics.length === 0) return;
  process.stderr.write(
    invokeSync<string>("describeDiagnostics", JSON.stringify(diagnostics), path),
  );
}
