// A row of buttons for each console, one for each of the gallery's shaders.
import { element } from "../element.ts";
import type { Shelf } from "../gallery.ts";
import type { Source } from "../source.ts";

export interface GalleryStrip {
  root: HTMLElement;
  /** Shows which source is open. It need not be one of the gallery's. */
  mark(current: Source): void;
}

export function galleryStrip(shelves: Shelf[], open: (source: Source) => void): GalleryStrip {
  const buttons = new Map<Source, HTMLElement>();
  function button(source: Source): HTMLElement {
    const made = element(
      "button",
      { title: source.demo?.about, ariaLabel: source.name, onclick: () => open(source) },
      element("img", { src: source.demo?.thumbnail, alt: "", width: 128, height: 128 }),
      source.demo?.title,
    );
    buttons.set(source, made);
    return made;
  }
  const root = element(
    "nav",
    { className: "gallery", ariaLabel: "Gallery" },
    ...shelves.flatMap(({ heading, sources }) => [
      element("h2", {}, heading),
      element("div", {}, ...sources.map(button)),
    ]),
    element(
      "p",
      {},
      "Each is translated when you open it. ",
      "To open your own, drop a dump or a capture’s folder anywhere on the page.",
    ),
  );
  return {
    root,
    mark(current) {
      buttons.forEach((each, source) => (each.ariaCurrent = `${source === current}`));
    },
  };
}
