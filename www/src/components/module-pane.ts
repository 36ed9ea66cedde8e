// One translated module, as SPIR-V text or as WGSL.
import type { Module } from "shaderlift";
import type { Child } from "../element.ts";
import type { Language } from "../highlight.ts";
import { choice } from "./choice.ts";
import { codeView } from "./code-view.ts";
import { downloadButton } from "./download-button.ts";
import { missing, type Pane, type PaneContext } from "./pane.ts";

type TextModule = Module<"spvasm" | "wgsl">;

export function spirvPane(context: PaneContext): Pane {
  const { spv, spvasm } = context.analysis;
  const modules = spvasm?.modules ?? [];
  const module = moduleInView(modules, context);
  if (!module) return missing("SPIR-V");
  const binary = spv?.modules[modules.indexOf(module)];
  return {
    tools: tools(modules, module, "For Vulkan", context),
    downloads: [binary && download(binary, ".spv", context), download(module, ".spvasm", context)],
    body: text(module, "spirv"),
  };
}

export function wgslPane(context: PaneContext): Pane {
  const modules = context.analysis.wgsl?.modules ?? [];
  const module = moduleInView(modules, context);
  if (!module) return missing("WGSL");
  return {
    tools: tools(modules, module, "For WebGPU", context),
    downloads: [download(module, ".wgsl", context)],
    body: text(module, "wgsl"),
  };
}

function moduleInView(modules: TextModule[], context: PaneContext): TextModule | undefined {
  return (
    modules.find(({ name }) => name === context.module) ??
    modules.find(({ shader }) => shader === context.shader) ??
    modules[0]
  );
}

function tools(all: TextModule[], module: TextModule, use: string, context: PaneContext): Child[] {
  const choose = ({ name, shader }: TextModule): void =>
    context.view({ module: name, shader: shader ?? context.shader });
  return [
    all.length > 1 && choice("Module", all, module, ({ name }) => name, choose),
    `${use}, in ${module.form} form`,
  ];
}

function download({ name, code }: Module, extension: string, { stem }: PaneContext): Child {
  return downloadButton(extension, `${stem}.${name}${extension}`, () => code);
}

function text({ code }: TextModule, language: Language): HTMLElement {
  return codeView({ language, lines: code.trimEnd().split("\n"), label: (line) => `${line + 1}` });
}
