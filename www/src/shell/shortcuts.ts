// The keys that work anywhere on the page.
import { DEMOS } from "../gallery/demos.ts";
import { isTyping } from "../intake/gestures.ts";
import { listed } from "../state/filter.ts";
import { dialog, isListShown, view } from "../state/layout.ts";
import { sources } from "../state/library.ts";
import { openAlong } from "./shader-list.tsx";

const step = (rows: number) => () =>
  openAlong(sources.value.length > 0 ? listed.value : DEMOS, rows);

const ACTIONS = new Map([
  ["[", step(-1)],
  ["]", step(1)],
  ["?", () => void (dialog.value = "help")],
  ["/", search],
]);

function search(): void {
  view.value = "workbench";
  isListShown.value = true;
  requestAnimationFrame(() => document.getElementById("search")?.focus());
}

export function watchShortcuts(): void {
  addEventListener("keydown", (event) => {
    const action = ACTIONS.get(event.key);
    if (!action || event.ctrlKey || event.metaKey || isTyping(event)) return;
    if (document.querySelector("dialog[open]")) return;
    event.preventDefault();
    action();
  });
}
