// A row of buttons, one for each of the gallery's shaders.
import { element } from "../element.ts";
import type { Source } from "../source.ts";

export interface GalleryStrip {
  root: HTMLElement;
  /** Shows which source is open. It need not be one of the gallery's. */
  mark(current: Source): void;
}

export function galleryStrip(sources: Source[], open: (source: Source) => void): GalleryStrip {
  const buttons = sources.map((source) =>
    element(
      "button",
      { title: source.demo?.about, onclick: () => open(source) },
      element("img", { src: source.demo?.thumbnail, alt: "", width: 128, height: 128 }),
      source.name,
    ),
  );
  const root = element(
    "nav",
    { className: "gallery", ariaLabel: "Gallery" },
    element("h2", {}, "Gallery"),
    element("div", {}, ...buttons),
    element(
      "p",
      {},
      "Each is RDNA 2 machine code, translated when you open it. ",
      "To open your own, drop a dump or a capture’s folder anywhere on the page.",
    ),
  );
  return {
    root,
    mark(current) {
      buttons.forEach((button, index) => (button.ariaCurrent = `${sources[index] === current}`));
    },
  };
}
