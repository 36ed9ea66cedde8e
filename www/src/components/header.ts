// The bar with the name and the buttons that pick files.
import { element } from "../element.ts";
import type { FoundFile } from "../source.ts";

type Open = (files: Promise<FoundFile[]>) => void;

export function header(open: Open): HTMLElement {
  return element(
    "header",
    {},
    element("h1", {}, element("img", { src: "icon.svg", alt: "" }), "shaderlift"),
    element(
      "p",
      {},
      "PS5 and Switch shaders to SPIR-V and WGSL. Your files never leave this browser.",
    ),
    element(
      "div",
      { className: "actions" },
      picker("Open a dump", "primary", { multiple: true }, open),
      picker("Open a capture’s folder", "", { webkitdirectory: true }, open),
    ),
  );
}

function picker(
  label: string,
  className: string,
  mode: Partial<Pick<HTMLInputElement, "multiple" | "webkitdirectory">>,
  open: Open,
): HTMLElement {
  const input = element("input", { type: "file", hidden: true, ...mode });
  input.addEventListener("change", () => {
    const files = [...(input.files ?? [])];
    // Otherwise, picking the same file again would not be a change.
    input.value = "";
    const found = files.map((file) => ({ path: file.webkitRelativePath || file.name, file }));
    if (found.length > 0) open(Promise.resolve(found));
  });
  const button = element("button", { className, onclick: () => input.click() }, label);
  return element("span", {}, button, input);
}
