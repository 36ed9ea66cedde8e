// Keeps the user's shaders and choices in IndexedDB, so that they survive a reload.
import { batch, effect } from "@preact/signals";
import { createStore, delMany, entries, set, setMany } from "idb-keyval";
import { reasonFor } from "../wording.ts";
import {
  openPanes,
  PANE_NAMES,
  type PaneName,
  sheet,
  type SheetName,
  type Theme,
  theme,
} from "./layout.ts";
import {
  allSettings,
  current,
  findSource,
  type Settings,
  shelve,
  shelves,
  verdicts,
} from "./library.ts";
import { warn } from "./messages.ts";
import { type Output, output } from "./output.ts";
import type { Shelf, Verdict } from "./source.ts";

const VERSION = 1;
const DESK = "desk";

/** All but the shaders, under the key {@link DESK}. */
interface SavedDesk {
  version: number;
  current?: string;
  panes: readonly PaneName[];
  sheet?: SheetName;
  theme: Theme;
  output: Output;
}

/** Under the key `shelf ID`, with a verdict for each item. Settings are under `settings ID`. */
interface SavedShelf extends Shelf {
  verdicts: Verdict[];
}

/** Restores the workspace and keeps saving it. Without storage, the page works all the same. */
export async function keepWorkspace(): Promise<void> {
  try {
    const store = createStore("shaderlift", "workspace");
    restore(new Map(await entries<string, unknown>(store)));
    keepSaving(store);
  } catch (error) {
    warn(`Your work will not survive a reload: ${reasonFor(error)}.`);
  }
}

function restore(saved: Map<string, unknown>): void {
  const desk = saved.get(DESK) as SavedDesk | undefined;
  if (!desk) return;
  if (desk.version !== VERSION) {
    throw new Error(
      `the saved workspace is of version ${desk.version}, and this page reads version ${VERSION}`,
    );
  }
  const under = <T>(prefix: string): [string, T][] =>
    [...saved].flatMap(([key, value]) =>
      key.startsWith(prefix) ? [[key.slice(prefix.length), value as T]] : [],
    );
  const all = under<SavedShelf>("shelf ").map(([, shelf]) => shelf);
  batch(() => {
    shelve(
      all.map(({ verdicts: _, ...shelf }) => shelf),
      all.flatMap((shelf) =>
        shelf.items.map(({ id }, index) => [id, shelf.verdicts[index] as Verdict] as const),
      ),
    );
    allSettings.value = new Map(under<Settings>("settings "));
    current.value = findSource(desk.current);
    openPanes.value = desk.panes.filter((name) => PANE_NAMES.includes(name));
    sheet.value = desk.sheet;
    theme.value = desk.theme;
    output.value = desk.output;
  });
}

/** Each shelf and each shader's settings has a key, so two tabs do not undo each other's work. */
function keepSaving(store: ReturnType<typeof createStore>): void {
  effect(() => {
    const shown = {
      panes: openPanes.value,
      sheet: sheet.value,
      theme: theme.value,
      output: output.value,
    };
    const desk: SavedDesk = { version: VERSION, current: current.value?.id, ...shown };
    warnOnFailure(set(DESK, desk, store));
  });

  /** Writes the entries whose values are other objects than before, and deletes those that went. */
  const mirror = <T>(list: () => [string, T][], isSame: (a: T, b: T) => boolean): void => {
    let before: Map<string, T> | undefined;
    effect(() => {
      const [old, now] = [before, new Map(list())];
      before = now;
      if (!old) return;
      const changed = [...now].filter(
        ([key, value]) => !old.has(key) || !isSame(value, old.get(key) as T),
      );
      const gone = [...old.keys()].filter((key) => !now.has(key));
      if (changed.length > 0) warnOnFailure(setMany(changed, store));
      if (gone.length > 0) warnOnFailure(delMany(gone, store));
    });
  };
  mirror(() => [...allSettings.value].map(([id, chosen]) => [`settings ${id}`, chosen]), Object.is);
  mirror<SavedShelf>(
    () =>
      shelves.value.map((shelf) => {
        const own = shelf.items.map(({ id }) => verdicts.value.get(id) as Verdict);
        return [`shelf ${shelf.id}`, { ...shelf, verdicts: own }];
      }),
    (a, b) => a.items === b.items && a.verdicts.every((each, index) => each === b.verdicts[index]),
  );
}

function warnOnFailure(writing: Promise<void>): void {
  writing.catch((error: unknown) => warn(`The workspace could not be saved: ${reasonFor(error)}`));
}
