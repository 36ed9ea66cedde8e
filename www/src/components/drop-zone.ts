// Takes files dropped anywhere on the page, and covers it while they are dragged.
import { droppedFiles } from "../dropped-files.ts";
import { element } from "../element.ts";
import type { FoundFile } from "../source.ts";

export function dropZone(open: (files: Promise<FoundFile[]>) => void): HTMLElement {
  const cover = element(
    "div",
    { className: "drop-zone", hidden: true },
    element("strong", {}, "Drop a shader dump, or a capture’s folder"),
    element("span", {}, "It is translated here. Nothing is uploaded."),
  );
  const accept = (event: DragEvent): void => {
    if (!event.dataTransfer?.types.includes("Files")) return;
    event.preventDefault();
    cover.hidden = false;
  };
  window.addEventListener("dragenter", accept);
  window.addEventListener("dragover", accept);
  cover.addEventListener("dragleave", () => (cover.hidden = true));
  window.addEventListener("drop", (event) => {
    if (!event.dataTransfer?.types.includes("Files")) return;
    event.preventDefault();
    cover.hidden = true;
    open(droppedFiles(event.dataTransfer));
  });
  return cover;
}
