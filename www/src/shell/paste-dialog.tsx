// Takes machine code as text.
import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { openText } from "../intake/gestures.ts";
import { Button } from "../ui/controls.tsx";
import { Dialog } from "../ui/dialog.tsx";

export function PasteDialog({ onClose }: { onClose(): void }): VNode {
  const [text, setText] = useState("");
  const open = (): void => {
    openText(text);
    onClose();
  };
  return (
    <Dialog title="Paste a shader" onClose={onClose}>
      <p class="muted">
        Hex words or bytes, a listing with encodings, an emulator’s <code>raw=[…]</code> log line,
        or SPIR-V as text.
      </p>
      <textarea
        class="mono"
        aria-label="Text"
        rows={10}
        autofocus
        spellcheck={false}
        placeholder="0x7e020280, 0xe0700000, 0x80000100, 0xbf810000"
        value={text}
        onInput={({ currentTarget }) => setText(currentTarget.value)}
      />
      <div class="dialog-actions">
        <Button label="Open" kind="primary" isDisabled={text.trim() === ""} onClick={open} />
      </div>
    </Dialog>
  );
}
