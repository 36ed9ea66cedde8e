// A table with a heading for each column.
import { type Child, element } from "../element.ts";

export function table(className: string, headings: string[], rows: Child[][]): HTMLTableElement {
  const cells = headings.map((heading) => element("th", { scope: "col" }, heading));
  const body = element("tbody");
  for (const row of rows) {
    body.append(element("tr", {}, ...row.map((cell) => element("td", {}, cell))));
  }
  return element("table", { className }, element("thead", {}, element("tr", {}, ...cells)), body);
}
