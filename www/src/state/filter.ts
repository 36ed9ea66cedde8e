// Which of the user's shaders the list shows.
import { computed, signal } from "@preact/signals";
import type { Isa, Stage } from "shaderlift";
import type { Status } from "shaderlift/unstable";
import { sources, verdicts } from "./library.ts";

export interface Filter {
  /** Words that its name, its description or its first error must all hold. */
  search: string;
  status?: Status | "failed";
  stage?: Stage;
  isa?: Isa;
  /** A cause from the report, with the ids of the shaders that have it. */
  cause?: { name: string; ids: ReadonlySet<string> };
}

export const filter = signal<Filter>({ search: "" });

export function changeFilter(change: Partial<Filter>): void {
  filter.value = { ...filter.value, ...change };
}

export function clearFilter(): void {
  filter.value = { search: "" };
}

export function isTranslated(status: Status): boolean {
  return status === "ok" || status === "warning";
}

export const listed = computed(() => {
  const { search, status, stage, isa, cause } = filter.value;
  const words = search.toLowerCase().split(/\s+/).filter(Boolean);
  return sources.value.filter(({ id, name, about = "" }) => {
    const verdict = verdicts.value.get(id);
    if (!verdict || (cause && !cause.ids.has(id))) return false;
    if (status === "failed" ? isTranslated(verdict.status) : status && verdict.status !== status)
      return false;
    if (stage && !verdict.shaders.some((shader) => shader.stage === stage)) return false;
    if (isa && !verdict.shaders.some((shader) => shader.isa === isa)) return false;
    return words.every((word) =>
      `${name} ${about} ${verdict.fault ?? ""}`.toLowerCase().includes(word),
    );
  });
});
