// Random expressions, none of which has an effect.
import { FAMILY_NAMES, OPERATIONS } from "./operations.mjs";
import { tree } from "./tree.mjs";

/**
 * @typedef {import("./tree.mjs").Tree} Tree
 * @typedef {import("./tree.mjs").Type} Type
 * @typedef {object} Scope What an expression may read.
 * @property {Partial<Record<Type, string[]>>} names
 * @property {[string, string][]} lookups What stands before and after an index.
 */

const EDGES = [0, 1, 2, 3, 31, 32, 64, 255, 0x8000, 0xffff, 2 ** 31 - 1, 2 ** 31, 2 ** 32 - 1];

/** @param {import("../random.mjs").Random} random */
export function interestingWord(random) {
  return random.oneOf([
    [1, () => random.pick(EDGES)],
    [1, () => random.below(70)],
    [3, () => random.word()],
  ]);
}

export class Expressions {
  #random;
  #operations;

  /** @param {import("../random.mjs").Random} random */
  constructor(random) {
    this.#random = random;
    const families = FAMILY_NAMES.filter((name) => name === "basic" || random.chance(0.35));
    if (families.includes("halves")) families.push("floats");
    this.#operations = OPERATIONS.filter(({ family }) => families.includes(family));
  }

  /** @param {Type} type */
  has(type) {
    return this.#operations.some(({ result }) => result === type);
  }

  /**
   * @param {Type} type
   * @param {Scope} scope
   * @returns {Tree}
   */
  make(type, scope, depth = this.#random.pick([1, 1, 2, 2, 3])) {
    const random = this.#random;
    const names = scope.names[type] ?? [];
    if (depth <= 0 || random.chance(0.15)) {
      if (names.length > 0 && random.chance(0.8)) return tree(type)`${random.pick(names)}`;
      if (type === "uint") return tree(type)`${interestingWord(random)}u`;
      if (type === "small") return tree(type)`${((random.below(65) - 32) / 4).toFixed(2)}f`;
      if (type === "wide") return tree(type)`${this.make("small", scope, 0)}`;
    }
    if (type === "uint" && scope.lookups.length > 0 && random.chance(0.25)) {
      const [before, after] = random.pick(scope.lookups);
      return tree(type)`${before}${this.make("uint", scope, depth - 1)}${after}`;
    }
    // At the bottom, only what ends the recursion.
    const fitting = this.#operations.filter(
      ({ result, parameters }) =>
        result === type && (depth > 0 || parameters.every((each) => each === "uint")),
    );
    const { name, parameters } = random.pick(fitting);
    const operands = parameters.flatMap((each) => [", ", this.make(each, scope, depth - 1)]);
    return { kind: type, parts: [`${name}(`, ...operands.slice(1), ")"] };
  }
}
