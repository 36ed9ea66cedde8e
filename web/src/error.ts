// The error that a failed translation throws.
import type { Diagnostic } from "./types.ts";

/** Why an input gave no result. A wrong call throws a `TypeError` instead. */
export class ShaderliftError extends Error {
  override readonly name = "ShaderliftError";
  /** Everything that was found. At least one is an error. */
  readonly diagnostics: Diagnostic[];

  constructor(diagnostics: Diagnostic[], options?: ErrorOptions) {
    const errors = diagnostics.filter(({ severity }) => severity === "error");
    super(errors.map(describe).join("\n"), options);
    this.diagnostics = diagnostics;
  }
}

function describe({ code, message, stage, offset, instruction, help }: Diagnostic): string {
  const lines = [`error[${code}]: ${message}`];
  if (offset !== null) {
    const place = [stage, `0x${offset.toString(16).padStart(4, "0")}`, instruction];
    lines.push(`  ${place.filter((part) => part !== null).join(" ")}`);
  }
  if (help !== null) lines.push(`  help: ${help}`);
  return lines.join("\n");
}
