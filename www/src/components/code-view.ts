// Read-only code with a gutter.
//
// All the text is in the document, so the browser can search and copy it. Only the blocks of
// lines in view are laid out and coloured, which keeps 50,000 instructions smooth.
import { element } from "../element.ts";
import { highlight, type Language } from "../highlight.ts";

const BLOCK_LINES = 100;

export interface Code {
  language: Language;
  lines: string[];
  /** What the gutter shows for a line. No label is longer than the last. */
  label(line: number): string;
  /** A line to mark and scroll to. */
  marked?: number;
}

export function codeView({ language, lines, label, marked }: Code): HTMLElement {
  const root = element("div", { className: "code" });
  const longest = lines.reduce((most, line) => Math.max(most, line.length), 0);
  root.style.setProperty("--columns", `${longest}`);
  root.style.setProperty("--gutter-columns", `${label(lines.length - 1).length}`);

  const observer = new IntersectionObserver((entries) => {
    for (const { isIntersecting, target } of entries) {
      const text = target.lastElementChild;
      if (!isIntersecting || !text) continue;
      observer.unobserve(target);
      text.replaceChildren(highlight(text.textContent, language));
    }
  });
  for (let start = 0; start < lines.length; start += BLOCK_LINES) {
    const own = lines.slice(start, start + BLOCK_LINES);
    const labels = own.map((_, index) => label(start + index)).join("\n");
    const gutter = element("pre", { className: "gutter", ariaHidden: "true" }, labels);
    const block = element(
      "div",
      { className: "block" },
      gutter,
      element("pre", {}, own.join("\n")),
    );
    block.style.setProperty("--lines", `${own.length}`);
    root.append(block);
    observer.observe(block);
  }

  if (marked !== undefined) {
    const mark = element("div", { className: "mark" });
    mark.style.setProperty("--line", `${marked}`);
    root.append(mark);
    requestAnimationFrame(() => mark.scrollIntoView({ block: "center", inline: "start" }));
  }
  return root;
}
