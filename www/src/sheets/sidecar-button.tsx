// Saves the facts and names that the user has chosen, as a file to keep beside the dump.
import type { VNode } from "preact";
import { current, settingsOf, sources } from "../state/library.ts";
import type { Source } from "../state/source.ts";
import { DownloadButton } from "../ui/download.tsx";
import { sharedWorker } from "../worker/client.ts";

export function SidecarButton(): VNode | null {
  const source = current.value;
  if (!source) return null;
  return (
    <DownloadButton
      label="sidecar"
      fileName={sidecarName(source)}
      contents={() => sidecarOf(source)}
    />
  );
}

function sidecarName({ stored }: Source): string {
  return `${stored?.path.split("/").at(-1) ?? "capture.json"}.shaderlift.json`;
}

/** A container's sidecar holds the choices for all of its entries. */
export function sidecarOf(source: Source): Promise<string> {
  const { path, entry } = source.stored ?? {};
  const siblings = entry ? sources.value.filter(({ stored }) => stored?.path === path) : [source];
  const choices = siblings.map((each) => [each.stored?.entry, settingsOf(each).options] as const);
  return sharedWorker.call("sidecarText", choices);
}
