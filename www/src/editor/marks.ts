// Marks on whole lines, and the breakpoint gutter. Lines are counted from 0.
import { type Extension, RangeSet, StateEffect, StateField, type Text } from "@codemirror/state";
import { Decoration, type DecorationSet, EditorView, gutter, GutterMarker } from "@codemirror/view";

/** `current` is the debugger's next instruction, and `removed` one that left no code. */
export type MarkKind = "pointed" | "selected" | "current" | "error" | "warning" | "removed";
export type Marks = Partial<Record<MarkKind, readonly number[]>>;

export const setMarks = StateEffect.define<Marks>();
export const setBreakpoints = StateEffect.define<ReadonlySet<number>>();

function starts(text: Text, lines: Iterable<number>): number[] {
  const present = [...lines].filter((line) => line >= 0 && line < text.lines);
  return present.map((line) => text.line(line + 1).from);
}

/** Each effect replaces the kinds of mark that it names. A change of the text ends them all. */
export const lineMarks = StateField.define<Record<string, DecorationSet>>({
  create: () => ({}),
  update(before, { effects, newDoc, docChanged }) {
    const sets = docChanged ? {} : before;
    const changes = effects.flatMap((each) =>
      each.is(setMarks) ? Object.entries(each.value) : [],
    );
    if (changes.length === 0) return sets;
    const changed = changes.map(([kind, lines = []]) => {
      const mark = Decoration.line({ class: `line-${kind}` });
      const ranges = starts(newDoc, lines).map((start) => mark.range(start));
      return [kind, Decoration.set(ranges, true)];
    });
    return { ...sets, ...Object.fromEntries(changed) };
  },
  provide: (field) =>
    EditorView.decorations.computeN([field], (state) => Object.values(state.field(field))),
});

class Dot extends GutterMarker {
  override elementClass = "breakpoint";
}

export function breakpointGutter(toggle: (line: number) => void): Extension {
  const dots = StateField.define<RangeSet<GutterMarker>>({
    create: () => RangeSet.empty,
    update(set, { effects, newDoc }) {
      const lines = effects.findLast((each) => each.is(setBreakpoints))?.value;
      if (!lines) return set;
      const ranges = starts(newDoc, lines).map((start) => new Dot().range(start));
      return RangeSet.of(ranges, true);
    },
  });
  return [
    dots,
    gutter({
      class: "breakpoints",
      renderEmptyElements: true,
      markers: ({ state }) => state.field(dots),
      domEventHandlers: {
        mousedown({ state }, { from }) {
          toggle(state.doc.lineAt(from).number - 1);
          return true;
        },
      },
    }),
  ];
}
