// Programs of any size, in the shapes on which translators slow down.
import { maxwell } from "./generate-maxwell.mjs";
import { rdna2 } from "./generate-rdna2.mjs";

/** @typedef {import("./assembler.mjs").Generator} Generator */

const GENERATORS = { rdna2, maxwell };
export const LARGEST = 500_000;
/** Room for the instructions that end a program. */
const ENDING = 10;

/**
 * @param {number} depth
 * @param {(level: number, inner: () => void) => void} wrap
 */
function nest(depth, wrap, level = 0) {
  if (level < depth) wrap(level, () => nest(depth, wrap, level + 1));
}

/**
 * Each adds one piece to a program. `share` scales a number with the program, so that ten times
 * the instructions also nest ten times as deep, or use ten times the descriptors. The largest are
 * close to the stated limits, or to the number of registers.
 * @type {Record<string, (to: Generator, share: (most: number) => number, piece: number) => void>}
 */
export const SHAPES = {
  straight: (to) => to.arithmetic(32),
  ifs(to) {
    const arm = () => to.arithmetic(14);
    to.divergentIf(0, arm, arm);
  },
  loops: (to) => to.loop(0, () => to.arithmetic(26)),
  "nested-ifs": (to, share) =>
    nest(share(40), (level, inner) => {
      const taken = () => (to.arithmetic(14), inner());
      to.divergentIf(level, taken, () => to.arithmetic(14));
    }),
  "nested-uniform-ifs": (to, share) =>
    nest(share(190), (_, inner) => {
      to.uniformIf(() => (to.arithmetic(16), inner()));
      to.arithmetic(16);
    }),
  "nested-loops": (to, share) =>
    nest(share(40), (level, inner) => to.loop(level, () => (to.arithmetic(26), inner()))),
  descriptors(to, share, piece) {
    to.load(piece % share(1000));
    to.arithmetic(12);
  },
  lanes(to) {
    to.laneOperation();
    to.arithmetic(12);
  },
};

/**
 * A bare dump of whole pieces, with nearly `size` instructions.
 * @param {keyof typeof GENERATORS} isa
 * @param {string} shape
 * @param {number} size
 */
export function generate(isa, shape, size) {
  const to = GENERATORS[isa]();
  /** @param {number} most */
  const share = (most) => Math.ceil((most * size) / LARGEST);
  const { instructions } = to.code;
  for (let [piece, last] = [0, 0]; instructions.length + last + ENDING <= size; piece++) {
    const before = instructions.length;
    SHAPES[shape]?.(to, share, piece);
    last = instructions.length - before;
  }
  return to.end();
}
