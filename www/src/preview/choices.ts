// What the user has chosen for the preview of the shader in view.
import { computed, signal } from "@preact/signals";
import type { Camera, SetUp, WordPlace } from "shaderlift/unstable";
import { request } from "../state/analysis.ts";
import { changeSettings, settingsOf } from "../state/library.ts";

/** It survives a reload, so it must be cloneable. */
export interface Choices {
  setUp: SetUp;
  /** The words that have been edited, by {@link keyOf} their places. */
  edits: Readonly<Record<string, { place: WordPlace; bits: number }>>;
  /** The key of the constant that holds the time, or `null` for none. By default it is guessed. */
  clock?: string | null;
  /** The time at which it was last paused. */
  seconds?: number;
  camera?: Camera;
}

const UNTOUCHED: Choices = { setUp: {}, edits: {} };

/** They follow the request, which lags behind the choice of a shader while that is analysed. */
export const choices = computed(
  () => (settingsOf(request.value?.source).panes["preview"] as Choices | undefined) ?? UNTOUCHED,
);

function keep(preview: Choices | undefined): void {
  const source = request.value?.source;
  changeSettings({ panes: { ...settingsOf(source).panes, preview } }, source);
}

export function choose(change: Partial<Choices>): void {
  keep({ ...choices.value, ...change });
}

export function chooseSetUp(change: SetUp): void {
  choose({ setUp: { ...choices.value.setUp, ...change } });
}

export function resetChoices(): void {
  keep(undefined);
}

export function hasChoices(): boolean {
  return choices.value !== UNTOUCHED;
}

export function keyOf(place: WordPlace): string {
  return "file" in place ? `${place.file}:${place.offset}` : `${place.shader}/${place.register}`;
}

export function editWord(place: WordPlace, bits: number): void {
  choose({ edits: { ...choices.value.edits, [keyOf(place)]: { place, bits } } });
}

/** The time of the frame in view, while the preview plays. */
export const playingAt = signal<number | undefined>(undefined);
