// Asks which outputs of which shaders go in a zip, and downloads it.
import type { VNode } from "preact";
import { useEffect, useMemo, useState } from "preact/hooks";
import { listed } from "../state/filter.ts";
import { current } from "../state/library.ts";
import { warn } from "../state/messages.ts";
import { Button, Checkbox, Segmented } from "../ui/controls.tsx";
import { Dialog } from "../ui/dialog.tsx";
import { saveFile, stemOf } from "../ui/download.tsx";
import { counted, reasonFor } from "../wording.ts";
import { PackageWorker } from "../worker/client.ts";
import { type Kind, KINDS, zipOf } from "./outputs.ts";

export function ZipDialog({ onClose }: { onClose(): void }): VNode {
  const [isWholeList, setWholeList] = useState(false);
  const [kinds, setKinds] = useState<Kind[]>(KINDS.map(([kind]) => kind));
  const [done, setDone] = useState<number | undefined>(undefined);
  const closing = useMemo(() => new AbortController(), []);
  useEffect(() => () => closing.abort(), []);
  const sources = isWholeList ? listed.value : [current.value ?? []].flat();

  async function download(): Promise<void> {
    const worker = new PackageWorker();
    setDone(0);
    try {
      const zip = await zipOf(sources, kinds, worker.until(closing.signal), setDone);
      saveFile(`${isWholeList ? "shaders" : stemOf(current.value?.name ?? "")}.zip`, zip);
      onClose();
    } catch (error) {
      if (closing.signal.aborted) return;
      warn(`The zip could not be made: ${reasonFor(error)}.`);
      onClose();
    } finally {
      worker.close();
    }
  }

  return (
    <Dialog title="Download as a zip" onClose={onClose}>
      {listed.value.length > 1 && (
        <Segmented
          label="Shaders"
          value={isWholeList}
          options={[
            [false, "This shader"],
            [true, `The ${counted(listed.value.length, "listed shader")}`],
          ]}
          onChange={setWholeList}
        />
      )}
      <div class="choices" role="group" aria-label="Outputs">
        {KINDS.map(([kind, title]) => (
          <Checkbox
            key={kind}
            label={title}
            isChecked={kinds.includes(kind)}
            onChange={(isOn) =>
              setKinds(isOn ? [...kinds, kind] : kinds.filter((each) => each !== kind))
            }
          />
        ))}
      </div>
      <p class="muted">
        Each is written as its pane shows it. What cannot be written is listed in{" "}
        <code>errors.txt</code>.
      </p>
      <div class="dialog-actions">
        {done !== undefined && (
          <progress aria-label="Writing the zip" value={done} max={sources.length} />
        )}
        <Button
          label="Download .zip"
          kind="primary"
          isDisabled={kinds.length === 0 || done !== undefined}
          onClick={download}
        />
      </div>
    </Dialog>
  );
}
