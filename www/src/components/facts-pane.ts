// What translation relied on and how it knew, with a field to overrule each fact.
import type { Fact } from "shaderlift";
import { type Child, element } from "../element.ts";
import { asJson, downloadButton } from "./download-button.ts";
import { missing, type Pane, type PaneContext } from "./pane.ts";
import { shaderChoice } from "./shader-choice.ts";
import { table } from "./table.ts";

export function factsPane(context: PaneContext): Pane {
  const { analysis, overrides, stem } = context;
  const shader =
    analysis.spv?.shaders[context.shader] ?? analysis.listings?.[context.shader]?.shader;
  // A value that the translator refused has no fact, but must stay there to be corrected.
  const facts = shader?.facts ?? Object.entries(overrides).map(refused);
  if (facts.length === 0) return missing("facts");

  const reset = element("button", { onclick: () => context.override({}) }, "Undo changes");
  const rows = facts.map((fact) => row(fact, context));
  return {
    tools: [
      shaderChoice(context),
      Object.keys(overrides).length > 0 ? reset : "Change a value to translate again",
    ],
    downloads: [downloadButton(".json", `${stem}.facts.json`, () => asJson(facts))],
    body: element(
      "div",
      { className: "sheet" },
      table("facts", ["Fact", "Value", "Basis", "Why"], rows),
    ),
  };
}

function refused([name, value]: [string, string]): Fact {
  return { name, value, basis: "given", reason: "The Diagnostics tab says what went wrong." };
}

function row({ name, value, basis, reason }: Fact, { overrides, override }: PaneContext): Child[] {
  const field = element("input", { value, ariaLabel: name, spellcheck: false });
  field.addEventListener("change", () => {
    const { [name]: _, ...others } = overrides;
    const typed = field.value.trim();
    override(typed === "" ? others : { ...others, [name]: typed });
  });
  const badge = element("span", { className: `badge ${basis}` }, basis);
  return [element("code", {}, name), field, badge, reason];
}
