// How each language is asked for, shown and saved.
import type { Format, Module, Options, Translation } from "shaderlift";
import type { Language } from "../editor/grammars.ts";
import type { Request } from "../state/analysis.ts";
import type { Output } from "../state/output.ts";
import type { Caller } from "../worker/client.ts";

export const LANGUAGES = {
  ir: { title: "IR", to: "spv", extension: "ir", grammar: "ir" },
  spirv: { title: "SPIR-V", to: "spvasm", extension: "spvasm", grammar: "spirv" },
  wgsl: { title: "WGSL", to: "wgsl", extension: "wgsl", grammar: "wgsl" },
  glsl: { title: "GLSL", to: "glsl", extension: "glsl", grammar: "c" },
  hlsl: { title: "HLSL", to: "hlsl", extension: "hlsl", grammar: "c" },
  msl: { title: "MSL", to: "msl", extension: "msl", grammar: "c" },
  glasm: { title: "GLASM", to: "glasm", extension: "glasm", grammar: "glasm" },
} satisfies Record<string, { title: string; to: Format; extension: string; grammar: Language }>;

export type SourcePaneName = keyof typeof LANGUAGES;

export function hasReadableForm(name: SourcePaneName): boolean {
  return name === "wgsl" || name === "glsl";
}

/** The options that give a language as the user has chosen to see it. */
export function optionsFor(name: SourcePaneName, chosen: Output): Options {
  const { to } = LANGUAGES[name];
  const isSpirv = name === "spirv" || name === "ir";
  return {
    to,
    ...(hasReadableForm(name) && chosen.isReadable && { readable: true }),
    ...(name === "glsl" && chosen.isWebGl && { target: "webgl" }),
    ...(isSpirv && chosen.isPortable && { target: "webgpu" }),
    ...(name === "ir" && { sourceMap: true }),
  };
}

export function translated(call: Caller, request: Request, more: Options): Promise<Translation> {
  const names = more.readable ? request.names : undefined;
  return call("translate", request.bytes, { ...request.options, names, ...more });
}

/** The text that a pane shows of a module. The IR is part of a binary module's source map. */
export function textOf({ code, sourceMap }: Module): string {
  return typeof code === "string" ? code : (sourceMap?.ir ?? "");
}
