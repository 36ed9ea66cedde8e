// Takes found files through a pool of workers to the list, checking each distinct shader once.
import { batch } from "@preact/signals";
import { openSource } from "../state/actions.ts";
import { clearFilter, isTranslated } from "../state/filter.ts";
import { view } from "../state/layout.ts";
import { changeSettings, current, findSource, shelve, sources } from "../state/library.ts";
import { tell, warn } from "../state/messages.ts";
import { passedOver, progress } from "../state/progress.ts";
import type { Shelf, Stored, Verdict } from "../state/source.ts";
import { counted, reasonFor } from "../wording.ts";
import { type Caller, sharedWorker } from "../worker/client.ts";
import type { FoundFile } from "./dropped-files.ts";
import { Pool } from "./pool.ts";
import { Folder, SIDECAR_SUFFIX, type Unit } from "./units.ts";
import type { Unpacked } from "./unpack.ts";

const FILES_PER_JOB = 32;
/** Reading a file takes about as long as checking this many bytes of code. */
const FILE_COST = 256;
/** The list takes new shaders this seldom, as each time it is sorted and drawn. */
const FLUSH_MS = 400;

let queue: Promise<unknown> = Promise.resolve();

/** Waits for the files before these. */
export function load(found: FoundFile[]): Promise<void> {
  const loading = queue.then(() => loadNow(found));
  queue = loading.catch(() => undefined);
  return loading;
}

async function loadNow(found: FoundFile[]): Promise<void> {
  const folder = new Folder(found);
  if (folder.units.length > 0) await new Loading(folder).run();
  else if (folder.loneSidecars.length === 0) warn("There are no files in what was given.");
  for (const sidecar of folder.loneSidecars) await applySidecar(sidecar);
}

class Loading {
  readonly #folder: Folder;
  readonly #stopping = new AbortController();
  readonly #pool: Pool;
  readonly #byName = new Map(sources.peek().map(({ name, stored }) => [name, stored]));
  /** The verdict on each fingerprint, from when a worker is given it. */
  readonly #checks = new Map<string, Promise<Verdict | undefined>>();
  readonly #verdicts = new Map<string, Verdict>();
  readonly #waits: Promise<unknown>[] = [];
  #ready: Shelf[] = [];
  #skipped: Unpacked["skipped"] = [];
  /** The shader to open, unless the user opens another first. */
  #first: string | undefined;
  #shown = current.peek();
  #hasShown = false;
  #done = 0;
  #total: number;

  constructor(folder: Folder) {
    this.#folder = folder;
    this.#total = folder.units.length;
    const bytes = folder.units.reduce((sum, { file }) => sum + file.size + FILE_COST, 0);
    this.#pool = new Pool(bytes, this.#stopping.signal);
  }

  async run(): Promise<void> {
    const timer = setInterval(() => this.#flush(), FLUSH_MS);
    clearFilter();
    this.#flush();
    try {
      this.#unpack(this.#folder.units);
      await this.#pool.finish();
      await Promise.all(this.#waits);
    } finally {
      clearInterval(timer);
      batch(() => {
        this.#flush();
        passedOver.value = [...passedOver.value, ...this.#skipped];
        progress.value = undefined;
      });
    }
    this.#sumUp();
  }

  #unpack(units: Unit[]): void {
    const jobs = [];
    for (let start = 0; start < units.length; start += FILES_PER_JOB) {
      jobs.push((call: Caller) =>
        this.#unpackSome(call, units.slice(start, start + FILES_PER_JOB)),
      );
    }
    this.#pool.add(jobs);
  }

  async #unpackSome(call: Caller, units: Unit[]): Promise<void> {
    const { shelves, skipped, wanting } = await call("unpack", units);
    const named = shelves.map((shelf) => ({
      ...shelf,
      items: shelf.items.flatMap((item) => this.#admit(item)),
    }));
    const count = named.reduce((sum, { items }) => sum + items.length, 0);
    this.#total += count - (units.length - wanting.length);
    this.#skipped = this.#skipped.concat(skipped);
    this.#unpack(wanting.map(([index, names]) => this.#folder.supply(units[index] as Unit, names)));
    const filled = named.filter(({ items }) => items.length > 0);
    this.#pool.add(filled.map((shelf) => (next: Caller) => this.#check(next, shelf)));
  }

  /** A shader that is listed already is left out, and another of the same name is numbered. */
  #admit(item: Stored): Stored[] {
    for (let copy = 1; ; copy++) {
      const name = copy === 1 ? item.name : `${item.name} (${copy})`;
      const listed = this.#byName.get(name);
      if (listed && !isSame(listed, item)) continue;
      this.#first ??= (listed ?? item).id;
      if (listed) return [];
      this.#byName.set(name, item);
      return [{ ...item, name }];
    }
  }

  async #check(call: Caller, shelf: Shelf): Promise<void> {
    const byKey = new Map(shelf.items.map((item) => [keyOf(item), item]));
    const fresh = [...byKey.values()].filter((item) => !this.#checks.has(keyOf(item)));
    const checking = call("checkShelf", shelf.blob, fresh);
    const outcome = checking.catch((): Verdict[] => []);
    fresh.forEach((item, index) =>
      this.#checks.set(
        keyOf(item),
        outcome.then((all) => all[index]),
      ),
    );

    // Another worker may have a shader's twin, and this one need not wait for it.
    const all = Promise.all(shelf.items.map(async (item) => this.#checks.get(keyOf(item))));
    this.#waits.push(all.then((found) => this.#finish(shelf, found)));
    await checking;
  }

  #finish(shelf: Shelf, found: (Verdict | undefined)[]): void {
    if (found.includes(undefined)) return;
    shelf.items.forEach(({ id }, index) => this.#verdicts.set(id, found[index] as Verdict));
    this.#ready.push(shelf);
    this.#done += shelf.items.length;
  }

  #flush(): void {
    batch(() => {
      const stop = (): void => this.#stopping.abort();
      progress.value = { done: this.#done, total: this.#total, stop };
      if (this.#ready.length > 0) shelve(this.#ready, this.#verdicts);
      this.#ready = [];
      const first = !this.#hasShown && current.value === this.#shown && findSource(this.#first);
      if (!first) return;
      this.#hasShown = true;
      const before = view.value;
      openSource(first);
      if (before === "report") view.value = before;
    });
  }

  #sumUp(): void {
    const [count, [skipped, ...others]] = [this.#verdicts.size, this.#skipped];
    const failed = [...this.#verdicts.values()].filter(
      ({ status }) => !isTranslated(status),
    ).length;
    if (this.#stopping.signal.aborted) {
      tell(`Stopped after ${counted(count, "shader")}.`);
    } else if (!this.#first && skipped) {
      const { message, help } = skipped.diagnostic;
      const more =
        others.length > 0 ? ` The report lists ${counted(others.length, "other file")}.` : "";
      warn(
        `No shader was found. ${skipped.name}: ${[message, help].filter(Boolean).join("; ")}.${more}`,
      );
    } else if (!this.#first) {
      warn("No shader was found in what was given.");
    } else if (count > 1) {
      const outcome =
        failed > 0 ? `${failed.toLocaleString("en")} failed; the report says why` : "All translate";
      tell(`Opened ${counted(count, "shader")}. ${outcome}.`);
    }
  }
}

function isSame(a: Stored, b: Stored): boolean {
  return (a.fingerprint !== null || a.damage !== undefined) && signature(a) === signature(b);
}

/** Gives a sidecar's choices to the shaders from the file that it is named after. */
async function applySidecar({ file }: FoundFile): Promise<void> {
  const name = file.name.slice(0, -SIDECAR_SUFFIX.length);
  const named = sources.value.filter(({ stored }) => stored?.path.split("/").at(-1) === name);
  // Every capture has the same file name, so the shader in view decides among namesakes.
  const { path } = (named.find((each) => each === current.value) ?? named[0])?.stored ?? {};
  const owners = named.filter(({ stored }) => stored?.path === path);
  if (owners.length === 0)
    return warn(`${file.name} is the sidecar of ${name}, which is not open.`);
  try {
    const entries = owners.map(({ stored }) => stored?.entry);
    const all = await sharedWorker.call("sidecarOverrides", await file.arrayBuffer(), entries);
    batch(() =>
      owners.forEach((owner, index) => changeSettings({ options: all[index] ?? {} }, owner)),
    );
    tell(`Applied ${file.name}.`);
  } catch (error) {
    warn(`${file.name} was not applied: ${reasonFor(error)}.`);
  }
}

function keyOf({ fingerprint, id }: Stored): string {
  return fingerprint ?? id;
}

function signature({ fingerprint, damage, overrides, span }: Stored): string {
  return JSON.stringify([fingerprint, damage, overrides, span[1] - span[0]]);
}
