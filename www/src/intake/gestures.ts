// The ways in which files reach the page: chosen, dropped or pasted.
import { signal } from "@preact/signals";
import { warn } from "../state/messages.ts";
import { chooseFiles } from "../ui/choose-files.ts";
import { reasonFor } from "../wording.ts";
import { droppedFiles, type FoundFile } from "./dropped-files.ts";

/** Whether files are being dragged over the page. */
export const isDragging = signal(false);

async function open(finding: Promise<FoundFile[]> | FoundFile[]): Promise<void> {
  try {
    const [{ load }, found] = await Promise.all([import("./load.ts"), finding]);
    await load(found);
  } catch (error) {
    warn(`The files could not be opened: ${reasonFor(error)}`);
  }
}

function openFiles(files: File[]): void {
  if (files.length === 0) return;
  void open(files.map((file) => ({ path: file.webkitRelativePath || file.name, file })));
}

export function openChosenFiles(): void {
  void chooseFiles({ multiple: true }).then(openFiles);
}

export function openChosenFolder(): void {
  void chooseFiles({ webkitdirectory: true }).then(openFiles);
}

export function openText(text: string): void {
  if (text.trim() !== "") openFiles([new File([text], "pasted.txt")]);
}

/** Whether a key or a paste is meant for a field that the user can type in. */
export function isTyping(event: Event): boolean {
  const [target] = event.composedPath();
  return target instanceof Element && target.matches("input, textarea, select");
}

export function watchGestures(): void {
  addEventListener("dragover", (event) => {
    if (!offersFiles(event)) return;
    // A pane that takes the files itself has said so already.
    isDragging.value = !event.defaultPrevented;
    event.preventDefault();
  });
  addEventListener("dragleave", ({ relatedTarget }) => {
    if (!relatedTarget) isDragging.value = false;
  });
  addEventListener("drop", () => (isDragging.value = false), { capture: true });
  addEventListener("drop", (event) => {
    if (!event.dataTransfer || !offersFiles(event)) return;
    event.preventDefault();
    void open(droppedFiles(event.dataTransfer));
  });
  addEventListener("paste", (event) => {
    if (isTyping(event) || !event.clipboardData) return;
    const files = [...event.clipboardData.files];
    if (files.length > 0) openFiles(files);
    else openText(event.clipboardData.getData("text/plain"));
  });
}

function offersFiles({ dataTransfer }: DragEvent): boolean {
  return dataTransfer?.types.includes("Files") ?? false;
}
