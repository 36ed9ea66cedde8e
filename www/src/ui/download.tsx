// Saves files from the page.
import type { VNode } from "preact";
import { Icon } from "./icon.tsx";

export function saveFile(fileName: string, contents: BlobPart): void {
  const href = URL.createObjectURL(new Blob([contents], { type: "application/octet-stream" }));
  Object.assign(document.createElement("a"), { href, download: fileName }).click();
  // The download starts after this task, so the URL must outlive it.
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

interface DownloadProps {
  /** Such as `.wgsl`. The button's name is "Download" and this. */
  label: string;
  fileName: string;
  contents(): BlobPart | Promise<BlobPart>;
}

export function DownloadButton({ label, fileName, contents }: DownloadProps): VNode {
  return (
    <button
      type="button"
      class="button quiet"
      aria-label={`Download ${label}`}
      title={`Download ${fileName}`}
      onClick={async () => saveFile(fileName, await contents())}
    >
      <Icon name="download" />
      <span>{label}</span>
    </button>
  );
}

export function asJson(value: unknown): string {
  return `${JSON.stringify(value, null, 2)}\n`;
}

/** The start of the names of a shader's downloads: the last part of its name, fit for a file. */
export function stemOf(name: string): string {
  const last = name.split(/[/\\]/).findLast(Boolean) ?? "";
  const stem = last.replace(/\.(?:bin|ash|txt|json|spv)$/i, "").replace(/[^\p{L}\p{N}.+-]+/gu, "_");
  return stem.replace(/^\.+/, "").slice(0, 120) || "shader";
}
