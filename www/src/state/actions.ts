// Moves that change several parts of the state at once.
import { batch } from "@preact/signals";
import type { Stage } from "shaderlift";
import { analysis } from "./analysis.ts";
import { chosenShader, picked, pointed, selected } from "./focus.ts";
import { showPane, view } from "./layout.ts";
import { current } from "./library.ts";
import type { Source } from "./source.ts";

/** Shows a shader in the workbench. */
export function openSource(source: Source): void {
  batch(() => {
    view.value = "workbench";
    if (source === current.value) return;
    current.value = source;
    picked.value = undefined;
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
