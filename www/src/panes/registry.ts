// The panes of the workbench. Each one's code is fetched when it is first shown.
import type { ComponentType } from "preact";
import type { Request } from "../state/analysis.ts";
import type { PaneName } from "../state/layout.ts";
import { lazy } from "../ui/lazy.tsx";

/** A pane fills a flex column, and stays mounted when the shader or its options change. */
export interface PaneProps {
  request: Request;
}

interface Pane {
  title: string;
  Body: ComponentType<PaneProps>;
}

const FOUND = import.meta.glob<ComponentType<PaneProps>>("../*/pane.tsx", { import: "default" });

export const PANES: Partial<Record<PaneName, Pane>> = Object.fromEntries(
  Object.entries(FOUND).map(([path, load]) => [
    path.split("/")[1],
    { title: path, Body: lazy(load) },
  ]),
);
