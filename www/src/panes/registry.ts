// The panes of the workbench. Each one's code is fetched when it is first shown.
import type { ComponentType } from "preact";
import type { Request } from "../state/analysis.ts";
import type { PaneName } from "../state/layout.ts";
import { lazy } from "../ui/lazy.tsx";
import type { SourcePaneName } from "./languages.ts";

/** A pane fills a flex column, and stays mounted when the shader or its options change. */
export interface PaneProps {
  request: Request;
}

interface Pane {
  title: string;
  about: string;
  Body: ComponentType<PaneProps>;
  /** Whether the pane bar leaves a gap before it. */
  startsGroup?: boolean;
}

function pane(
  title: string,
  about: string,
  load: () => Promise<{ default: ComponentType<PaneProps> }>,
): Pane {
  return { title, about, Body: lazy(async () => (await load()).default) };
}

function sourcePane(name: SourcePaneName, title: string, about: string): Pane {
  return { title, about, Body: lazy(async () => (await import("./source.tsx")).paneFor(name)) };
}

export const PANES: Record<PaneName, Pane> = {
  machine: pane("Machine code", "The original instructions", () => import("./machine.tsx")),
  graph: pane("Graph", "Their control flow", () => import("../graph/pane.tsx")),
  ir: { ...sourcePane("ir", "IR", "What the translator makes of them"), startsGroup: true },
  spirv: sourcePane("spirv", "SPIR-V", "For Vulkan, or WebGPU’s subset"),
  wgsl: sourcePane("wgsl", "WGSL", "For WebGPU"),
  glsl: sourcePane("glsl", "GLSL", "For Vulkan or WebGL 2"),
  hlsl: sourcePane("hlsl", "HLSL", "For Direct3D"),
  msl: sourcePane("msl", "MSL", "For Metal"),
  glasm: sourcePane("glasm", "GLASM", "For OpenGL on NVIDIA’s driver"),
  diff: {
    ...pane("Diff", "How another shader differs", () => import("../diff/pane.tsx")),
    startsGroup: true,
  },
  preview: pane("Preview", "Run the translation", () => import("../preview/pane.tsx")),
  debugger: pane("Debugger", "Step through the machine code", () => import("../debugger/pane.tsx")),
  verify: pane(
    "Verify",
    "Compare the translation with the machine code",
    () => import("../verify/pane.tsx"),
  ),
};
