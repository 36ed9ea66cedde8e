// Lays out generated machine code, and resolves its branches.

/** @typedef {{index: number}} Label */

/**
 * The pieces that generated programs are made of. All keep two values alive, which `end` stores.
 * @typedef {object} Generator
 * @property {Assembler} code
 * @property {(count: number) => void} arithmetic
 * @property {(depth: number, taken: () => void, other: () => void) => void} divergentIf
 * @property {(body: () => void) => void} uniformIf
 * @property {(depth: number, body: () => void) => void} loop
 * @property {(descriptor: number) => void} load
 * @property {() => void} laneOperation
 * @property {() => Uint8Array} end
 */

export class Assembler {
  /** @type {number[][]} */
  instructions = [];
  /** @type {(() => void)[]} */
  #fixes = [];
  #serial = 0;

  /** @param {number[]} words */
  add(...words) {
    this.instructions.push(words);
  }

  /** @returns {Label} */
  label() {
    return { index: NaN };
  }

  /** @param {Label} label */
  place(label) {
    label.index = this.instructions.length;
    return label;
  }

  /**
   * @param {Label} target
   * @param {(from: number, to: number) => number[]} encode Takes the indices of two instructions.
   */
  branch(target, encode) {
    const from = this.instructions.length;
    this.instructions.push(encode(from, from));
    this.#fixes.push(() => (this.instructions[from] = encode(from, target.index)));
  }

  /** The bits of a float between 1 and 2 that is new each time, so that nothing can be shared. */
  freshFloat() {
    return 0x3f800001 + this.#serial++;
  }

  resolve() {
    for (const fix of this.#fixes) fix();
    return this.instructions;
  }
}
