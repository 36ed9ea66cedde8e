// The way between a pane's lines, counted from 0, and the offsets of machine instructions.

export interface Links {
  linesOf: ReadonlyMap<number, readonly number[]>;
  offsetsOf: ReadonlyMap<number, readonly number[]>;
}

export function linksOf(
  instructions: readonly (readonly [offset: number, lines: number[]])[],
): Links {
  const offsetsOf = new Map<number, number[]>();
  for (const [offset, lines] of instructions) {
    for (const line of lines) {
      const offsets = offsetsOf.get(line);
      if (offsets) offsets.push(offset);
      else offsetsOf.set(line, [offset]);
    }
  }
  return { linesOf: new Map(instructions), offsetsOf };
}

/** In order, with each line once. */
export function linesAt({ linesOf }: Links, offsets: readonly number[] = []): number[] {
  const lines = new Set(offsets.flatMap((offset) => linesOf.get(offset) ?? []));
  return [...lines].toSorted((a, b) => a - b);
}
