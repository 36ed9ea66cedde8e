// Turns a listing's blocks into labelled boxes and curves.
import type { Block, Line, Listing } from "shaderlift";
import { counted, hex } from "../wording.ts";
import type { Placed, Point, Size } from "./layout.ts";

export const LINE_HEIGHT = 16;
export const PADDING = 8;
/** Monospaced fonts are at most this wide at the graph's 11 pixels. */
const CHARACTER_WIDTH = 6.7;
const MOST_COLUMNS = 40;
const [HEAD_LINES, TAIL_LINES] = [4, 3];

export interface Box extends Size, Point {
  title: string;
  rows: string[];
  offsets: number[];
}

export interface Edge {
  kind: "always" | "taken" | "not-taken" | "back";
  path: string;
}

export interface Drawing extends Size {
  boxes: Box[];
  edges: Edge[];
}

/** Draws the blocks from `first` up to `end`, with the edges among them. */
export async function draw(
  { lines, blocks }: Listing,
  first: number,
  end: number,
  signal: AbortSignal,
): Promise<Drawing> {
  const shown = blocks.slice(first, end);
  const closesLoop = loopTest(blocks);
  const boxes = shown.map((block) => box(lines.slice(block.start, block.end)));
  const edges = shown.flatMap(({ successors }, from) =>
    [...new Set(successors)]
      .map((target, rank, all) => {
        const to = target - first;
        return { from, to, kind: kindOf(closesLoop(first + from, target), rank, all.length) };
      })
      .filter(({ to }) => to >= 0 && to < shown.length),
  );

  const worker = new Worker(new URL("./layout.ts", import.meta.url), { type: "module" });
  const { width, height, corners, routes } = await new Promise<Placed>((resolve, reject) => {
    signal.addEventListener("abort", () => reject(signal.reason));
    worker.addEventListener("message", ({ data }) => resolve(data));
    worker.addEventListener("error", ({ message }) => reject(new Error(message)));
    worker.postMessage(
      { boxes: boxes.map((each) => ({ width: each.width, height: each.height })), edges },
      {},
    );
  }).finally(() => worker.terminate());
  return {
    width,
    height,
    boxes: boxes.map((each, index) => ({ ...each, ...corners[index] })),
    edges: edges.map(({ kind }, index) => ({ kind, path: curve(routes[index] ?? []) })),
  };
}

/** In a depth-first search, only an edge that closes a loop leads to a block that finishes no sooner. */
function loopTest(blocks: Block[]): (from: number, to: number) => boolean {
  const [seen, finished] = [new Set([0]), new Map<number, number>()];
  const path = [0];
  for (let top = path.at(-1); top !== undefined; top = path.at(-1)) {
    const next = blocks[top]?.successors.find((block) => !seen.has(block));
    if (next === undefined) {
      finished.set(top, finished.size);
      path.pop();
    } else {
      seen.add(next);
      path.push(next);
    }
  }
  return (from, to) => (finished.get(to) ?? -1) >= (finished.get(from) ?? Infinity);
}

function kindOf(leadsBack: boolean, rank: number, count: number): Edge["kind"] {
  if (leadsBack) return "back";
  if (count !== 2) return "always";
  return rank === 0 ? "taken" : "not-taken";
}

function box(lines: Line[]): Box {
  const rows = lines.map(({ text }) =>
    text.length > MOST_COLUMNS ? `${text.slice(0, MOST_COLUMNS - 1)}…` : text,
  );
  const hidden = rows.length - HEAD_LINES - TAIL_LINES;
  if (hidden > 1) rows.splice(HEAD_LINES, hidden, `⋯ ${counted(hidden, "other")}`);
  const title = `Block at ${hex(lines[0]?.offset ?? 0, 4)}`;
  const columns = Math.max(title.length, ...rows.map(({ length }) => length));
  return {
    title,
    rows,
    offsets: lines.map(({ offset }) => offset),
    x: 0,
    y: 0,
    width: columns * CHARACTER_WIDTH + 2 * PADDING,
    height: (rows.length + 1) * LINE_HEIGHT + 2 * PADDING,
  };
}

/** A path through the ends of a route that rounds each corner between them. */
function curve(route: Point[]): string {
  const steps = route.map(({ x, y }, index) => {
    const next = route[index + 1];
    if (index === 0) return `M${x} ${y}`;
    return next ? `Q${x} ${y} ${(x + next.x) / 2} ${(y + next.y) / 2}` : `L${x} ${y}`;
  });
  return steps.join("");
}
