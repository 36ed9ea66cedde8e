// The shaders that are loaded, the one in view, and what the user has chosen for each.
import { computed, signal } from "@preact/signals";
import type { Options } from "shaderlift";
import type { Source } from "./source.ts";

/** The user's own shaders, in the order of the list. */
export const sources = signal<readonly Source[]>([]);

/** The shader in view: one of {@link sources}, or a demo. Set it through `openSource`. */
export const current = signal<Source | undefined>(undefined);

/** What the user has chosen for one shader. It survives a reload, so it must be cloneable. */
export interface Settings {
  /** The options of every call, such as overruled facts. */
  options: Omit<Options, "to" | "target" | "fileName" | "files" | "timings">;
  /** What each pane keeps about this shader, by the pane's name. */
  panes: Readonly<Record<string, unknown>>;
}

const UNTOUCHED: Settings = { options: {}, panes: {} };

/** By {@link Source.id}. */
export const allSettings = signal<ReadonlyMap<string, Settings>>(new Map());

export function settingsOf(source: Source | undefined): Settings {
  return (source && allSettings.value.get(source.id)) ?? UNTOUCHED;
}

export const settings = computed(() => settingsOf(current.value));

/** Changes the settings of the shader in view. New options translate it again. */
export function changeSettings(change: Partial<Settings>): void {
  if (!current.value) return;
  const changed = { ...settings.value, ...change };
  allSettings.value = new Map(allSettings.value).set(current.value.id, changed);
}
