// The shaders that are loaded, the one in view, and what the user has chosen for each.
import { batch, computed, signal } from "@preact/signals";
import type { Options } from "shaderlift";
import { DEMOS } from "../gallery/demos.ts";
import { Failure } from "../worker/failure.ts";
import type { Shelf, Source, Stored, Verdict } from "./source.ts";

/** Where the user's shaders are kept. Change it through {@link shelve} and {@link remove}. */
export const shelves = signal<readonly Shelf[]>([]);

/** The user's shaders, in the order of their names. */
export const sources = signal<readonly Source[]>([]);

/** By {@link Source.id}. */
export const verdicts = signal<ReadonlyMap<string, Verdict>>(new Map());

/** The shader in view: one of {@link sources}, or a demo. Set it through `openSource`. */
export const current = signal<Source | undefined>(undefined);

const inOrder = new Intl.Collator("en", { numeric: true }).compare;

export function shelve(added: Shelf[], checked: Iterable<readonly [string, Verdict]>): void {
  const more = added.flatMap(({ blob, items }) => items.map((stored) => sourceOf(blob, stored)));
  batch(() => {
    shelves.value = [...shelves.value, ...added];
    sources.value = [...sources.value, ...more].toSorted((a, b) => inOrder(a.name, b.name));
    verdicts.value = new Map([...verdicts.value, ...checked]);
  });
}

function sourceOf(blob: Blob, stored: Stored): Source {
  const { id, name, about, path, span, damage } = stored;
  async function read(): ReturnType<Source["read"]> {
    if (damage) throw new Failure([damage]);
    return { fileName: path, bytes: await blob.slice(...span).arrayBuffer(), files: {} };
  }
  return { id, name, about, stored, read };
}

export function remove(removed: readonly Source[]): void {
  const ids = new Set(removed.map(({ id }) => id));
  const stays = ({ id }: { id: string }): boolean => !ids.has(id);
  batch(() => {
    shelves.value = shelves.value
      .map((shelf) =>
        shelf.items.every(stays) ? shelf : { ...shelf, items: shelf.items.filter(stays) },
      )
      .filter(({ items }) => items.length > 0);
    sources.value = sources.value.filter(stays);
    verdicts.value = new Map([...verdicts.value].filter(([id]) => !ids.has(id)));
    allSettings.value = new Map([...allSettings.value].filter(([id]) => !ids.has(id)));
  });
}

export function findSource(id: unknown): Source | undefined {
  const isIt = (source: Source): boolean => source.id === id;
  return DEMOS.find(isIt) ?? sources.peek().find(isIt);
}

/** What the user has chosen for one shader. It survives a reload, so it must be cloneable. */
export interface Settings {
  options: Pick<Options, "isa" | "facts" | "names">;
  /** The ids of the shaders that it is linked with. */
  partners: readonly string[];
  /** What each pane keeps about this shader, by the pane's name. */
  panes: Readonly<Record<string, unknown>>;
}

const UNTOUCHED: Settings = { options: {}, partners: [], panes: {} };

/** By {@link Source.id}, for the shaders whose settings were changed. */
export const allSettings = signal<ReadonlyMap<string, Settings>>(new Map());

export function settingsOf(source: Source | undefined): Settings {
  const changed = source && allSettings.value.get(source.id);
  return changed ?? { ...UNTOUCHED, options: source?.stored?.overrides ?? UNTOUCHED.options };
}

export const settings = computed(() => settingsOf(current.value));

/** Changes the settings of the shader in view. New options translate it again. */
export function changeSettings(change: Partial<Settings>, source = current.value): void {
  if (!source) return;
  const changed = { ...settingsOf(source), ...change };
  allSettings.value = new Map(allSettings.value).set(source.id, changed);
}

export function changeOptions(change: Settings["options"]): void {
  changeSettings({ options: { ...settings.value.options, ...change } });
}

/** With an empty name, it has its own again. */
export function rename(generated: string, name: string): void {
  const { names = {} } = settings.value.options;
  changeOptions({ names: withEntry(names, generated, name === generated ? "" : name) });
}

/** An empty value removes the entry. */
export function withEntry(
  entries: Readonly<Record<string, string>>,
  key: string,
  value: string,
): Record<string, string> {
  const { [key]: _, ...others } = entries;
  return value === "" ? others : { ...others, [key]: value };
}
