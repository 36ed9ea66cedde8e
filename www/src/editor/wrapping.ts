// Wraps long lines of source, and starts each continuation to the right of its line's indent.
import type { Extension } from "@codemirror/state";
import {
  Decoration,
  EditorView,
  MatchDecorator,
  ViewPlugin,
  type ViewUpdate,
} from "@codemirror/view";

/** In deeply nested code, a full indent would leave no room for the text. */
const DEEPEST = 24;

const indents = new MatchDecorator({
  regexp: /^ *\S/g,
  decorate(add, from, _, [start]) {
    const columns = Math.min(start.length + 3, DEEPEST);
    const style = `padding-left: calc(6px + ${columns}ch); text-indent: -${columns}ch`;
    add(from, from, Decoration.line({ attributes: { style } }));
  },
});

export const wrapping: Extension = [
  EditorView.lineWrapping,
  ViewPlugin.define(
    (view) => ({
      lines: indents.createDeco(view),
      update(update: ViewUpdate) {
        this.lines = indents.updateDeco(update, this.lines);
      },
    }),
    { decorations: ({ lines }) => lines },
  ),
];
