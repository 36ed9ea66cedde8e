// Colours the lines in view. No line depends on another, so a long text costs no more than a short one.
import type { Extension } from "@codemirror/state";
import { Decoration, MatchDecorator, ViewPlugin, type ViewUpdate } from "@codemirror/view";
import { GRAMMARS, type Language } from "./grammars.ts";

export function colouring(language: Language): Extension {
  const decorator = new MatchDecorator({
    regexp: GRAMMARS[language],
    decoration({ groups = {} }) {
      const kind = Object.keys(groups).find((name) => groups[name] !== undefined);
      return Decoration.mark({ class: `token-${kind}` });
    },
  });
  return ViewPlugin.define(
    (view) => ({
      tokens: decorator.createDeco(view),
      update(update: ViewUpdate) {
        this.tokens = decorator.updateDeco(update, this.tokens);
      },
    }),
    { decorations: ({ tokens }) => tokens },
  );
}
