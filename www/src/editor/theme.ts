// The editor's looks, from the page's tokens, which reach into its shadow root.
import { EditorView } from "@codemirror/view";

const tint = (colour: string, percent: number): string =>
  `color-mix(in srgb, var(--${colour}) ${percent}%, transparent)`;
const bar = (colour: string): string => `inset 3px 0 var(--${colour})`;
const control = {
  font: "inherit",
  color: "var(--text)",
  background: "var(--surface)",
  border: "1px solid var(--edge)",
  borderRadius: "var(--radius-small)",
};

export const theme = EditorView.theme({
  "&": { height: "100%", color: "var(--text)", fontSize: "12px" },
  "&.cm-focused": { outline: "1px solid var(--accent)", outlineOffset: "-1px" },
  ".cm-scroller": { fontFamily: "var(--mono)", lineHeight: "19px", scrollbarWidth: "thin" },
  ".cm-content": { caretColor: "var(--accent)" },
  ".cm-gutters": { background: "var(--surface)", color: "var(--muted)", border: "none" },
  ".cm-lineNumbers .cm-gutterElement": { padding: "0 2px 0 10px" },
  ".cm-foldGutter span": { padding: "0 2px" },
  ".cm-foldPlaceholder": { ...control, padding: "0 6px" },
  ".breakpoints .cm-gutterElement": { width: "18px", cursor: "pointer" },
  ".breakpoints .cm-gutterElement:hover": {
    background: `radial-gradient(circle, ${tint("red", 40)} 4.5px, transparent 5.5px)`,
  },
  ".breakpoints .cm-gutterElement.breakpoint": {
    background: "radial-gradient(circle, var(--red) 4.5px, transparent 5.5px)",
  },

  ".token-comment": { color: "var(--muted)" },
  ".token-keyword": { color: "var(--red)" },
  ".token-type": { color: "var(--violet)" },
  ".token-operation": { color: "var(--blue)" },
  ".token-name": { color: "var(--teal)" },
  ".token-number": { color: "var(--amber)" },

  ".line-removed, .line-removed *": { color: "var(--muted)", fontStyle: "italic" },
  ".line-warning": { boxShadow: bar("amber") },
  ".line-pointed": { background: tint("blue", 10) },
  ".line-selected": { background: tint("accent", 11), boxShadow: bar("accent") },
  ".line-current": { background: tint("green", 12), boxShadow: bar("green") },
  ".line-error": { background: tint("red", 10), boxShadow: bar("red") },
  ".line-error.line-selected": { outline: "1px solid var(--accent)", outlineOffset: "-1px" },
  ".cm-searchMatch, .cm-selectionMatch": { background: tint("amber", 14) },
  ".cm-searchMatch-selected": { background: tint("amber", 14), outline: "1px solid var(--amber)" },

  ".cm-panels": { background: "var(--raised)", color: "var(--text)", zIndex: "2" },
  ".cm-panels-top": { borderBottom: "1px solid var(--line)" },
  ".cm-textfield, .cm-button": control,
  ".cm-panel.cm-search [name=close]": { color: "var(--muted)", fontSize: "18px" },
  ".cm-tooltip": { ...control, background: "var(--raised)", boxShadow: "var(--shadow)" },
  ".help": { maxWidth: "min(420px, 85vw)", padding: "8px 10px", font: "13px/1.45 var(--sans)" },
  ".help strong": { font: "600 12px var(--mono)", color: "var(--blue)" },
  ".help p": { margin: "4px 0 0", whiteSpace: "pre-wrap", overflowWrap: "anywhere" },
  ".help p + p": { color: "var(--muted)", fontSize: "12px" },

  "&.cm-merge-b .cm-changedLine": { background: tint("green", 10) },
  "&.cm-merge-b .cm-changedText": { background: tint("green", 14) },
  ".cm-deletedChunk": { background: tint("red", 9) },
  "&.cm-merge-b .cm-deletedText": { background: tint("red", 14) },
  ".cm-collapsedLines": { background: "var(--raised)", color: "var(--muted)" },
});
