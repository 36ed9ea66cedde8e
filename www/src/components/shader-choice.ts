// Chooses among the shaders of a capture.
import type { Child } from "../element.ts";
import { choice } from "./choice.ts";
import type { PaneContext } from "./pane.ts";

export function shaderChoice({ analysis: { listings = [] }, shader, view }: PaneContext): Child {
  const stageOf = (index: number): string => listings[index]?.shader.stage ?? "";
  const choose = (index: number): void => view({ shader: index, module: undefined });
  return listings.length > 1 && choice("Shader", [...listings.keys()], shader, stageOf, choose);
}
