// The name of what is open, and how its translation went.
import type { Analysis } from "../analysis.ts";
import { element, fill } from "../element.ts";
import type { Source } from "../source.ts";
import { counted } from "../wording.ts";
import { choice } from "./choice.ts";

export class Summary {
  readonly #title = element("h2");
  readonly #others = element("div");
  readonly #status = element("p", { role: "status" });
  readonly #open: (source: Source) => void;
  readonly root = element(
    "section",
    { className: "summary" },
    this.#title,
    this.#others,
    this.#status,
  );

  constructor(open: (source: Source) => void) {
    this.#open = open;
  }

  /** Offers a choice when several dumps or captures were given at once. */
  offer(sources: Source[]): void {
    const [first, second] = sources;
    fill(
      this.#others,
      first && second && choice("Input", sources, first, ({ name }) => name, this.#open),
    );
  }

  showBusy(source: Source): void {
    fill(this.#title, source.name);
    fill(this.#status, badge("busy", "Translating…"));
  }

  show(source: Source, { listings = [], spv, wgsl, diagnostics }: Analysis): void {
    const errors = diagnostics.filter(({ severity }) => severity === "error").length;
    const warnings = diagnostics.filter(({ severity }) => severity === "warning").length;
    const shaders = listings.map(({ shader }) => shader);
    const instructions = shaders.reduce((sum, shader) => sum + shader.instructions, 0);
    const facts = (spv?.shaders ?? shaders).flatMap((shader) => shader.facts);
    const assumed = facts.filter(({ basis }) => basis === "assumed").length;
    const time = spv?.timings.reduce((sum, { milliseconds }) => sum + milliseconds, 0);
    const details = [
      shaders.map(({ stage }) => stage).join(" + "),
      shaders.length > 0 && counted(instructions, "instruction"),
      time !== undefined && `SPIR-V in ${time.toFixed(1)} ms`,
    ];
    const success = spv && wgsl ? "Translated" : `${spv ? "SPIR-V" : "WGSL"} only`;
    fill(this.#title, source.name, source.demo && element("small", {}, source.demo.about));
    fill(
      this.#status,
      (spv || wgsl) && badge("success", success),
      errors > 0 && badge("error", counted(errors, "error")),
      warnings > 0 && badge("warning", counted(warnings, "warning")),
      assumed > 0 && !source.demo && badge("assumed", `${counted(assumed, "fact")} assumed`),
      element("span", {}, details.filter(Boolean).join(" · ")),
    );
  }
}

function badge(kind: string, text: string): HTMLElement {
  return element("span", { className: `badge ${kind}` }, text);
}
