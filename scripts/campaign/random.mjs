// Seeded choices.
import { createHash } from "node:crypto";

export class Random {
  #block = Buffer.alloc(0);
  #blocks = 0;
  #seed;

  /** @param {string} seed */
  constructor(seed) {
    this.#seed = seed;
  }

  word() {
    if (this.#block.length === 0) {
      this.#block = createHash("sha512").update(`${this.#seed}/${this.#blocks++}`).digest();
    }
    const word = this.#block.readUInt32LE();
    this.#block = this.#block.subarray(4);
    return word;
  }

  /** @param {number} limit */
  below(limit) {
    return this.word() % limit;
  }

  /** @param {number} probability */
  chance(probability) {
    return this.word() < probability * 2 ** 32;
  }

  /**
   * @template T
   * @param {readonly T[]} items
   */
  pick(items) {
    return /** @type {T} */ (items[this.below(items.length)]);
  }

  /**
   * Calls one of the makers, each as often as its whole weight says.
   * @template T
   * @param {[number, () => T][]} makers
   */
  oneOf(makers) {
    return this.pick(
      makers.flatMap(([weight, make]) => Array.from({ length: weight }, () => make)),
    )();
  }
}
