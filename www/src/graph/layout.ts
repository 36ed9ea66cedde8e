// A worker that places a graph's boxes and edges with dagre, which takes seconds on a large one.
import { Graph, layout } from "@dagrejs/dagre";

export interface Size {
  width: number;
  height: number;
}

export interface Point {
  x: number;
  y: number;
}

export interface Sketch {
  boxes: Size[];
  /** Indices into `boxes`. */
  edges: { from: number; to: number }[];
}

/** In the order of the sketch. */
export interface Placed extends Size {
  corners: Point[];
  routes: Point[][];
}

self.addEventListener("message", ({ data }: MessageEvent<Sketch>) => {
  self.postMessage(place(data), {});
});

function place({ boxes, edges }: Sketch): Placed {
  const graph = new Graph();
  const frame = { nodesep: 28, ranksep: 36, marginx: 16, marginy: 16, width: 0, height: 0 };
  const nodes = boxes.map((size) => ({ ...size, x: 0, y: 0 }));
  const lines = edges.map(() => ({ points: [] as Point[] }));
  graph.setGraph(frame);
  nodes.forEach((node, index) => graph.setNode(`${index}`, node));
  edges.forEach(({ from, to }, index) => graph.setEdge(`${from}`, `${to}`, lines[index]));
  layout(graph);
  return {
    width: frame.width,
    height: frame.height,
    corners: nodes.map(({ x, y, width, height }) => ({ x: x - width / 2, y: y - height / 2 })),
    routes: lines.map(({ points }) => points),
  };
}
