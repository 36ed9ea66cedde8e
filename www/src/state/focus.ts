// What the user is pointing at, which every pane follows.
import { computed, signal } from "@preact/signals";
import { analysis } from "./analysis.ts";

/** The guest shader that the user chose among a capture's or a pair's, by index. */
export const chosenShader = signal<number | undefined>(undefined);

/** The index of the guest shader in view: the chosen one, or else the longest. */
export const shaderIndex = computed(() => {
  const sizes = (analysis.value?.listings ?? []).map(({ lines }) => lines.length);
  const chosen = chosenShader.value;
  if (chosen !== undefined && chosen < sizes.length) return chosen;
  return Math.max(0, sizes.indexOf(Math.max(...sizes)));
});

export const listing = computed(() => analysis.value?.listings?.[shaderIndex.value]);

/** Machine instructions of the shader in view, by byte offset. */
export interface Spot {
  offsets: readonly number[];
  /** The pane that the spot was chosen in, which need not scroll to it. */
  pane?: string;
}

/** The instructions under the pointer. Each pane lights up their lines. */
export const pointed = signal<Spot | undefined>(undefined);

/** The instructions that were clicked or gone to. Each pane marks their lines and scrolls there. */
export const selected = signal<Spot | undefined>(undefined);
