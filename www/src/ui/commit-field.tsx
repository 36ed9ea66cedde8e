// A text field whose value counts when the user presses Enter or leaves it.
import type { VNode } from "preact";
import { useLayoutEffect, useState } from "preact/hooks";

interface CommitFieldProps {
  label: string;
  value: string;
  placeholder?: string;
  onCommit(value: string): void;
}

export function CommitField({ label, value, placeholder, onCommit }: CommitFieldProps): VNode {
  const [draft, setDraft] = useState<string | undefined>(undefined);
  useLayoutEffect(() => setDraft(undefined), [value]);
  const commit = (): void => {
    if (draft !== undefined && draft.trim() !== value) onCommit(draft.trim());
    setDraft(undefined);
  };
  return (
    <input
      class="mono"
      aria-label={label}
      spellcheck={false}
      autocomplete="off"
      placeholder={placeholder}
      value={draft ?? value}
      onInput={({ currentTarget }) => setDraft(currentTarget.value)}
      onBlur={commit}
      onKeyDown={({ key }) => {
        if (key === "Enter") commit();
        if (key === "Escape") setDraft(undefined);
      }}
    />
  );
}
