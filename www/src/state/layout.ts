// Which view, panes and theme are shown.
import { computed, signal } from "@preact/signals";

export const VIEWS = ["workbench", "report", "gallery"] as const;
export type View = (typeof VIEWS)[number];

/** From left to right. */
export const PANE_NAMES = [
  "machine",
  "graph",
  "ir",
  "spirv",
  "wgsl",
  "glsl",
  "hlsl",
  "msl",
  "glasm",
  "diff",
  "preview",
  "debugger",
  "verify",
] as const;
export type PaneName = (typeof PANE_NAMES)[number];

export const SHEET_NAMES = ["diagnostics", "facts", "bindings", "names"] as const;
export type SheetName = (typeof SHEET_NAMES)[number];

export const THEMES = ["system", "light", "dark"] as const;
export type Theme = (typeof THEMES)[number];

export const view = signal<View>("workbench");
export const theme = signal<Theme>("system");

/** The sheet that is open below the panes. */
export const sheet = signal<SheetName | undefined>(undefined);

/** The open panes, the latest first. Those at the end are hidden while there is no room. */
export const openPanes = signal<readonly PaneName[]>(["preview", "machine", "wgsl"]);

/** How many panes fit side by side. */
export const room = signal(3);

export const shownPanes = computed(() => {
  const shown = openPanes.value.slice(0, room.value);
  return PANE_NAMES.filter((name) => shown.includes(name));
});

/** Brings a pane into view. If there is no room, the one used longest ago gives way. */
export function showPane(name: PaneName): void {
  if (openPanes.value[0] === name) return;
  openPanes.value = [name, ...openPanes.value.filter((other) => other !== name)];
}

export function closePane(name: PaneName): void {
  const others = openPanes.value.slice(0, room.value).filter((other) => other !== name);
  if (others.length > 0) openPanes.value = others;
}

export const dialog = signal<"paste" | "pair" | "help" | "remove" | "zip" | undefined>(undefined);

/** The list of shaders is beside the panes in a wide window, and over them in a narrow one. */
export const narrowWindow = matchMedia("(width < 760px)");
export const isListShown = signal(!narrowWindow.matches);
