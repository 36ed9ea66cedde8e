// Turns whatever was thrown into diagnostics, which is how the page shows every failure.
import type { Diagnostic } from "shaderlift";
import { reasonFor } from "../wording.ts";

/** Stands for the package's `ShaderliftError`, which cannot leave the worker. */
export class Failure extends Error {
  readonly diagnostics: Diagnostic[];

  constructor(diagnostics: Diagnostic[]) {
    const errors = diagnostics.filter(({ severity }) => severity === "error");
    super(errors.map(({ message }) => message).join("; "));
    this.diagnostics = diagnostics;
  }
}

/** An error of the page's own, which is about no instruction. */
export function pageError(code: string, message: string, help: string | null = null): Diagnostic {
  return { severity: "error", code, message, stage: null, offset: null, instruction: null, help };
}

/** `code` labels an error that carries no diagnostics. */
export function diagnosticsOf(error: unknown, code = "page"): Diagnostic[] {
  if (error instanceof Error && "diagnostics" in error) return error.diagnostics as Diagnostic[];
  return [pageError(code, reasonFor(error))];
}
