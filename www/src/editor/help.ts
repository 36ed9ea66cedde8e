// Explains the word under the pointer, or at the cursor when F1 is pressed.
import type { Extension } from "@codemirror/state";
import { activateHover, hoverTooltip, keymap } from "@codemirror/view";

export interface Help {
  title: string;
  paragraphs: string[];
}

/** `line` is counted from 0, and `text` is that line. */
export type Explain = (word: string, line: number, text: string) => Promise<Help | undefined>;

export function hoverHelp(explain: Explain): Extension {
  const tooltip = hoverTooltip(async ({ state }, position) => {
    const word = state.wordAt(position);
    if (!word) return null;
    const { number, text } = state.doc.lineAt(position);
    const help = await explain(state.sliceDoc(word.from, word.to), number - 1, text);
    return help ? { pos: word.from, end: word.to, create: () => ({ dom: card(help) }) } : null;
  });
  const key = keymap.of([
    {
      key: "F1",
      run(view) {
        activateHover(view, view.state.selection.main.head, 1, {
          until: ({ selection }) => selection !== undefined,
        });
        return true;
      },
    },
  ]);
  return [tooltip, key];
}

function card({ title, paragraphs }: Help): HTMLElement {
  const dom = Object.assign(document.createElement("div"), { className: "help", role: "tooltip" });
  dom.append(textElement("strong", title), ...paragraphs.map((text) => textElement("p", text)));
  return dom;
}

function textElement(tag: string, textContent: string): HTMLElement {
  return Object.assign(document.createElement(tag), { textContent });
}
