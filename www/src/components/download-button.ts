// A button that saves a file.
import { element } from "../element.ts";

export function downloadButton(
  label: string,
  fileName: string,
  contents: () => BlobPart,
): HTMLButtonElement {
  const save = (): void => {
    const href = URL.createObjectURL(new Blob([contents()], { type: "application/octet-stream" }));
    element("a", { href, download: fileName }).click();
    // The download starts after this task, so the URL must outlive it.
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
  };
  const names = { ariaLabel: `Download ${label}`, title: `Download ${fileName}` };
  return element("button", { className: "download", onclick: save, ...names }, label);
}

export function asJson(value: unknown): string {
  return `${JSON.stringify(value, null, 2)}\n`;
}
