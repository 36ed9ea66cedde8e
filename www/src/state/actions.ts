// Moves that change several parts of the state at once.
import { batch, effect, untracked } from "@preact/signals";
import type { Stage } from "shaderlift";
import { DEMOS } from "../gallery/demos.ts";
import { analysis } from "./analysis.ts";
import { chosenShader, pointed, selected } from "./focus.ts";
import { showPane, view } from "./layout.ts";
import { current, remove, sources } from "./library.ts";
import type { Source } from "./source.ts";

/** Shows a shader in the workbench. */
export function openSource(source: Source): void {
  batch(() => {
    view.value = "workbench";
    if (source === current.value) return;
    current.value = source;
    chooseShader(undefined);
  });
}

/** Shows another of the input's guest shaders, by index. */
export function chooseShader(index: number | undefined): void {
  batch(() => {
    chosenShader.value = index;
    pointed.value = selected.value = undefined;
  });
}

/** Shows an instruction in the machine code, and what it became in the other panes. */
export function goToInstruction(stage: Stage | null, offset: number): void {
  batch(() => {
    const index = analysis.value?.listings?.findIndex(({ shader }) => shader.stage === stage);
    if (index !== undefined && index >= 0) chooseShader(index);
    selected.value = { offsets: [offset] };
    showPane("machine");
  });
}

/** Takes shaders off the list. If the one in view is among them, the next comes into view. */
export function removeSources(removed: readonly Source[]): void {
  batch(() => {
    const index = current.value ? sources.value.indexOf(current.value) : -1;
    remove(removed);
    if (!current.value || !removed.includes(current.value)) return;
    const next = sources.value[index] ?? sources.value.at(-1) ?? DEMOS[0];
    if (next) openSource(next);
  });
}

/** Opens a shader, and goes to an instruction in it once it has been read. */
export function openSourceAt(source: Source, stage: Stage | null, offset: number | null): void {
  openSource(source);
  effect(function () {
    const hasArrived = analysis.value?.source === source;
    if (hasArrived || current.value !== source) this.dispose();
    if (hasArrived && offset !== null) untracked(() => goToInstruction(stage, offset));
  });
}
