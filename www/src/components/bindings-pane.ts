// The resources, inputs and outputs of each module, for each target.
import type { Binding, Module, Target, Translation, Varying } from "shaderlift";
import { type Child, element } from "../element.ts";
import { asJson, downloadButton } from "./download-button.ts";
import { missing, type Pane, type PaneContext } from "./pane.ts";
import { table } from "./table.ts";

const TARGET_NAMES: Record<Target, string> = { vulkan: "SPIR-V", webgpu: "WGSL" };

export function bindingsPane({ analysis, stem }: PaneContext): Pane {
  const translations = [analysis.spv, analysis.wgsl].filter((each) => each !== undefined);
  if (translations.length === 0) return missing("bindings");
  const file = (): string =>
    asJson(Object.fromEntries(translations.map((each) => [each.target, reflection(each)])));
  return {
    tools: ["What each module needs, and where the console keeps it"],
    downloads: [downloadButton(".json", `${stem}.bindings.json`, file)],
    body: element("div", { className: "sheet" }, ...translations.flatMap(sections)),
  };
}

function reflection({ modules, bindings, passes }: Translation): object {
  return { modules: modules.map(({ code: _, ...rest }) => rest), bindings, passes };
}

function sections({ target, modules, bindings }: Translation): HTMLElement[] {
  return modules.flatMap((module, index) => {
    const rows = [
      ...bindings.filter((binding) => binding.module === index).map(bindingRow),
      ...module.inputs.map((varying) => varyingRow("input", varying)),
      ...module.outputs.map((varying) => varyingRow("output", varying)),
    ];
    return [
      element("h3", {}, module.name, element("small", {}, caption(target, module))),
      rows.length > 0
        ? table("bindings", ["Slot", "Name", "Kind", "Details"], rows)
        : element("p", {}, "It has no bindings and no locations."),
    ];
  });
}

function caption(target: Target, { workgroupSize }: Module): string {
  return (
    TARGET_NAMES[target] + (workgroupSize ? `, workgroups of ${workgroupSize.join(" × ")}` : "")
  );
}

function bindingRow({ group, binding, name, kind, writable, description }: Binding): Child[] {
  const type = kind.replace("-", " ") + (writable ? ", written" : "");
  return [`group ${group}, binding ${binding}`, element("code", {}, name), type, description];
}

function varyingRow(kind: string, { location, description }: Varying): Child[] {
  return [`location ${location}`, "", kind, description];
}
