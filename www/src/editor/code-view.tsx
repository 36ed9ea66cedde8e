// Read-only code on CodeMirror, with colours, search, folding and marks. Lines are counted from 0.
import { standardKeymap } from "@codemirror/commands";
import { foldedRanges, foldKeymap, unfoldEffect } from "@codemirror/language";
import { highlightSelectionMatches, search, searchKeymap } from "@codemirror/search";
import { EditorState, type Extension, type StateEffect } from "@codemirror/state";
import { EditorView, keymap, lineNumbers } from "@codemirror/view";
import type { VNode } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { changeBetween } from "./change.ts";
import { colouring } from "./colouring.ts";
import { folding } from "./folding.ts";
import type { Language } from "./grammars.ts";
import { type Explain, hoverHelp } from "./help.ts";
import { breakpointGutter, lineMarks, type Marks, setBreakpoints, setMarks } from "./marks.ts";
import { theme } from "./theme.ts";
import { wrapping } from "./wrapping.ts";

export interface CodeViewProps {
  /** Its name for screen readers. */
  label: string;
  text: string;
  language: Language;
  /** What the text is of. While this stays the same, a new text keeps the view and its place. */
  subject?: string;
  /** What the margin shows in place of a line's number. */
  lineLabel?(line: number): string;
  /** An array is looked at again only when it is another array. */
  marks?: Marks;
  /** A line to scroll to, each time this is another object. */
  reveal?: { line: number };
  /** Adds a gutter, where a click or F9 toggles a dot. */
  breakpoints?: { lines: ReadonlySet<number>; onToggle(line: number): void };
  /** The pointer came to a line, or left the text. */
  onPoint?(line: number | undefined): void;
  /** The user put the cursor on a line. */
  onSelect?(line: number): void;
  /** The user pressed F2 on a word. */
  onRename?(word: string): void;
  explain?: Explain;
  /** Another one starts the editor afresh. */
  extension?: Extension;
}

export function CodeView(props: CodeViewProps): VNode {
  const { text, language, subject, extension, marks = {}, reveal, breakpoints } = props;
  const host = useRef<HTMLDivElement>(null);
  const editor = useRef<EditorView | undefined>(undefined);
  const applied = useRef<Marks>({});
  const latest = useRef(props);
  latest.current = props;

  useLayoutEffect(() => {
    // In a shadow root CodeMirror uses constructed style sheets, which the security policy allows.
    const root = host.current?.attachShadow({ mode: "open" });
    editor.current = new EditorView({ root, parent: root });
    return () => editor.current?.destroy();
  }, []);

  const held = useRef(text);
  const setUp = [subject ?? text, language, extension];
  useLayoutEffect(() => {
    const extensions = [features(() => latest.current), extension ?? []];
    editor.current?.setState(EditorState.create({ doc: text, extensions }));
    [held.current, applied.current] = [text, {}];
  }, setUp);

  const contents = [text, ...setUp];
  useLayoutEffect(() => {
    if (text === held.current) return;
    editor.current?.dispatch({ changes: changeBetween(held.current, text) });
    [held.current, applied.current] = [text, {}];
  }, contents);

  useLayoutEffect(() => {
    const kinds = Object.keys({ ...applied.current, ...marks }) as (keyof Marks)[];
    const changed = kinds.filter((kind) => filled(marks[kind]) !== filled(applied.current[kind]));
    applied.current = marks;
    if (changed.length === 0) return;
    const effects = setMarks.of(Object.fromEntries(changed.map((kind) => [kind, marks[kind]])));
    editor.current?.dispatch({ effects });
  });

  useLayoutEffect(() => {
    if (breakpoints) editor.current?.dispatch({ effects: setBreakpoints.of(breakpoints.lines) });
  }, [...contents, breakpoints?.lines]);

  useLayoutEffect(() => {
    if (editor.current && reveal) scrollTo(editor.current, reveal.line);
  }, [...contents, reveal]);

  return <div class="code-view" ref={host} />;
}

function filled(lines: readonly number[] | undefined): readonly number[] | undefined {
  return lines?.length ? lines : undefined;
}

function features(props: () => CodeViewProps): Extension {
  const { label, language, lineLabel, breakpoints, explain } = props();
  const toggle = (line: number): void => props().breakpoints?.onToggle(line);
  return [
    EditorState.readOnly.of(true),
    EditorView.contentAttributes.of({ "aria-label": label, inputmode: "none", tabindex: "0" }),
    theme,
    breakpoints ? breakpointGutter(toggle) : [],
    lineNumbers(lineLabel && { formatNumber: (line) => props().lineLabel?.(line - 1) ?? "" }),
    folding(language),
    colouring(language),
    language === "wgsl" || language === "c" ? wrapping : [],
    lineMarks,
    search({ top: true }),
    highlightSelectionMatches({ minSelectionLength: 2, wholeWords: true }),
    explain ? hoverHelp(async (...place) => props().explain?.(...place)) : [],
    keymap.of([
      { key: "F9", run: ({ state }) => (toggle(cursorLine(state)), true) },
      { key: "F2", run: ({ state }) => (props().onRename?.(cursorWord(state)), true) },
      ...searchKeymap,
      ...foldKeymap,
      ...standardKeymap,
    ]),
    pointing(props),
  ];
}

function pointing(props: () => CodeViewProps): Extension {
  let pointedLine: number | undefined;
  const point = (line: number | undefined): void => {
    if (line !== pointedLine) props().onPoint?.(line);
    pointedLine = line;
  };
  return [
    EditorView.domEventObservers({
      mousemove({ clientY }, view) {
        const { from } = view.lineBlockAtHeight(clientY - view.documentTop);
        point(view.state.doc.lineAt(from).number - 1);
      },
      mouseleave: () => point(undefined),
    }),
    EditorView.updateListener.of(({ transactions, state }) => {
      const isByUser = transactions.some((each) => each.isUserEvent("select"));
      if (isByUser) props().onSelect?.(cursorLine(state));
    }),
  ];
}

function cursorLine(state: EditorState): number {
  return state.doc.lineAt(state.selection.main.head).number - 1;
}

function cursorWord(state: EditorState): string {
  const word = state.wordAt(state.selection.main.head);
  return word ? state.sliceDoc(word.from, word.to) : "";
}

/** A line that is in sight stays where it is, and any other comes to the middle. */
function scrollTo(view: EditorView, line: number): void {
  if (line < 0 || line >= view.state.doc.lines) return;
  const { from } = view.state.doc.line(line + 1);
  const effects: StateEffect<unknown>[] = [];
  foldedRanges(view.state).between(from, from, (start, end) => {
    effects.push(unfoldEffect.of({ from: start, to: end }));
  });
  const { top, bottom } = view.lineBlockAt(from);
  const { scrollTop, clientHeight } = view.scrollDOM;
  const isInSight = top >= scrollTop && bottom + view.defaultLineHeight <= scrollTop + clientHeight;
  if (!isInSight) effects.push(EditorView.scrollIntoView(from, { y: "center" }));
  view.dispatch({ selection: { anchor: from }, effects });
}
