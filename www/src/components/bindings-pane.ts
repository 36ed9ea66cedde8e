// The resources, inputs and outputs of each module: once, or for each language if they differ.
import type { Binding, Module, Translation, Varying } from "shaderlift";
import { type Child, element } from "../element.ts";
import { asJson, downloadButton } from "./download-button.ts";
import { missing, type Pane, type PaneContext } from "./pane.ts";
import { table } from "./table.ts";

export function bindingsPane({ analysis, stem }: PaneContext): Pane {
  const translations = [analysis.spv, analysis.wgsl].filter((each) => each !== undefined);
  if (translations.length === 0) return missing("bindings");
  const file = (): string =>
    asJson(Object.fromEntries(translations.map((each) => [each.target, reflection(each)])));
  const [first = [], second] = translations.map((each) => sections(each, ""));
  const isShared = second && text(first) === text(second);
  const sheet = isShared
    ? first
    : translations.flatMap((each) => sections(each, each === analysis.spv ? "SPIR-V" : "WGSL"));
  return {
    tools: ["What each module needs, and where the console keeps it"],
    downloads: [downloadButton(".json", `${stem}.bindings.json`, file)],
    body: element("div", { className: "sheet" }, ...sheet),
  };
}

function reflection({ modules, bindings, passes }: Translation): object {
  return { modules: modules.map(({ code: _, ...rest }) => rest), bindings, passes };
}

function text(nodes: Node[]): string {
  return nodes.map(({ textContent }) => textContent).join();
}

function sections({ modules, bindings }: Translation, language: string): HTMLElement[] {
  return modules.flatMap((module, index) => {
    const rows = [
      ...bindings.filter((binding) => binding.module === index).map(bindingRow),
      ...module.inputs.map((varying) => varyingRow("input", varying)),
      ...module.outputs.map((varying) => varyingRow("output", varying)),
    ];
    return [
      element("h3", {}, module.name, element("small", {}, caption(language, module))),
      rows.length > 0
        ? table("bindings", ["Slot", "Name", "Kind", "Details"], rows)
        : element("p", {}, "It has no bindings and no locations."),
    ];
  });
}

function caption(language: string, { workgroupSize }: Module): string {
  const groups = workgroupSize && `workgroups of ${workgroupSize.join(" × ")}`;
  return [language, groups].filter(Boolean).join(", ");
}

function bindingRow({ group, binding, name, kind, writable, description }: Binding): Child[] {
  const type = kind.replace("-", " ") + (writable ? ", written" : "");
  return [`group ${group}, binding ${binding}`, element("code", {}, name), type, description];
}

function varyingRow(kind: string, { location, description }: Varying): Child[] {
  return [`location ${location}`, "", kind, description];
}
