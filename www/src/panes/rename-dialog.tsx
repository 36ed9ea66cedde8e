// Asks for a new name for something in readable source.
import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { rename, settings } from "../state/library.ts";
import { Button } from "../ui/controls.tsx";
import { Dialog } from "../ui/dialog.tsx";

export function RenameDialog({ name, onClose }: { name: string; onClose(): void }): VNode {
  const [typed, setTyped] = useState(settings.value.options.names?.[name] ?? "");
  const finish = (): void => {
    rename(name, typed.trim());
    onClose();
  };
  return (
    <Dialog title={`Rename ${name}`} onClose={onClose}>
      <input
        class="mono"
        aria-label="New name"
        autofocus
        spellcheck={false}
        placeholder={name}
        value={typed}
        onInput={({ currentTarget }) => setTyped(currentTarget.value)}
        onKeyDown={(event) => {
          if (event.key !== "Enter") return;
          event.preventDefault();
          finish();
        }}
      />
      <div class="dialog-actions">
        <Button label="Rename" kind="primary" onClick={finish} />
      </div>
    </Dialog>
  );
}
