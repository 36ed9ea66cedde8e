// A message that stands in for content.
import { element } from "../element.ts";

export function notice(title: string, detail?: string): HTMLElement {
  return element(
    "div",
    { className: "notice" },
    element("strong", {}, title),
    detail && element("p", {}, detail),
  );
}
