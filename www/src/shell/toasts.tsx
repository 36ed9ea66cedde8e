// Shows the page's messages.
import type { VNode } from "preact";
import { dismiss, messages } from "../state/messages.ts";
import { Button } from "../ui/controls.tsx";
import { Icon } from "../ui/icon.tsx";

export function Toasts(): VNode {
  return (
    <div class="toasts" role="log" aria-label="Messages">
      {messages.value.map((message) => (
        <div key={message.text} class={`toast ${message.isProblem ? "warning" : "success"}`}>
          <Icon name={message.isProblem ? "warning" : "check"} />
          <p>{message.text}</p>
          <Button
            label="Dismiss"
            icon="close"
            kind="quiet"
            isIconOnly
            onClick={() => dismiss(message)}
          />
        </div>
      ))}
    </div>
  );
}
