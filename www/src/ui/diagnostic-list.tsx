// Diagnostics, each with its remedy and a way to its instruction.
import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { Diagnostic } from "shaderlift";
import { goToInstruction } from "../state/actions.ts";
import { counted, hex } from "../wording.ts";
import { Button } from "./controls.tsx";
import { Icon } from "./icon.tsx";

const PAGE = 100;

export function DiagnosticList({ diagnostics }: { diagnostics: readonly Diagnostic[] }): VNode {
  const [limit, setLimit] = useState(PAGE);
  const hidden = diagnostics.length - limit;
  return (
    <ul class="diagnostics">
      {diagnostics.slice(0, limit).map((diagnostic, index) => (
        <Item key={index} {...diagnostic} />
      ))}
      {hidden > 0 && (
        <li>
          <Button
            label={`Show more of ${counted(hidden, "other")}`}
            onClick={() => setLimit(limit + PAGE)}
          />
        </li>
      )}
    </ul>
  );
}

/** Sets what a message has between backticks as code. */
export function Quoted({ text }: { text: string }): VNode {
  const parts = text.split(/`([^`]*)`/);
  return (
    <>{parts.map((part, index) => (index % 2 === 1 ? <code key={index}>{part}</code> : part))}</>
  );
}

function Item({ severity, code, message, stage, offset, instruction, help }: Diagnostic): VNode {
  return (
    <li class={severity}>
      <span class="severity" role="img" aria-label={severity}>
        <Icon name={severity} />
      </span>
      <div>
        <p>
          <Quoted text={message} /> <code class="muted">{code}</code>
        </p>
        {offset !== null && (
          <button
            type="button"
            class="place"
            title="Go to this instruction"
            onClick={() => goToInstruction(stage, offset)}
          >
            <span class="muted">{hex(offset, 4)}</span> {instruction}
          </button>
        )}
        {help && (
          <p class="muted">
            <Quoted text={help} />
          </p>
        )}
      </div>
    </li>
  );
}
