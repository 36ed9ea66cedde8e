// A program as text with replaceable parts. Whatever keeps it well defined, such as the mask of an
// index, is plain text, so that the reducer cannot take it away.

/**
 * `small` is a float that is a multiple of 1/4 within ±256, and `wide` is a multiple of 1/16 within
 * ±2^18. Arithmetic on them is exact however a compiler fuses or reorders it.
 * @typedef {"uint" | "bool" | "small" | "wide" | "ulong"} Type
 * @typedef {{kind: Type | "statement" | "block", parts: (string | Tree)[]}} Tree
 */

/**
 * A tag for templates that makes a tree of this kind.
 * @param {Tree["kind"]} kind
 * @returns {(strings: TemplateStringsArray, ...holes: (string | number | Tree)[]) => Tree}
 */
export function tree(kind) {
  return (strings, ...holes) => ({
    kind,
    parts: strings.flatMap((text, index) => {
      const hole = holes[index] ?? "";
      return [text, typeof hole === "number" ? `${hole}` : hole];
    }),
  });
}

/**
 * @param {string | Tree} part
 * @returns {string}
 */
export function textOf(part) {
  if (typeof part === "string") return part;
  const texts = part.parts.map(textOf);
  if (part.kind !== "block") return texts.join("");
  return `{\n${texts.map((text) => `${text.replaceAll(/^/gm, "  ")}\n`).join("")}}`;
}

/** @type {Partial<Record<Tree["kind"], string>>} */
const PLAINEST = { uint: "1u", bool: "true", small: "1.0f", wide: "1.0f", ulong: "L(1u)" };

/**
 * The outermost trees of a kind inside another.
 * @param {Tree} outer
 * @param {Tree["kind"]} kind
 * @returns {Tree[]}
 */
function inside(outer, kind) {
  return outer.parts.flatMap((part) => {
    if (typeof part === "string") return [];
    return part.kind === kind ? [part] : inside(part, kind);
  });
}

/**
 * Trees that are one step simpler, the boldest steps first.
 * @param {Tree} whole
 * @returns {Generator<Tree>}
 */
export function* simplerTrees(whole) {
  const { kind, parts } = whole;
  const plainest = PLAINEST[kind];
  if (plainest && inside(whole, "uint").length + inside(whole, kind).length > 0) {
    yield { kind, parts: [plainest] };
    yield* inside(whole, kind);
  }
  if (kind === "block") {
    for (let run = Math.ceil(parts.length / 2); run > 0; run >>= 1) {
      for (let at = 0; at < parts.length; at += run)
        yield { kind, parts: parts.toSpliced(at, run) };
    }
    for (const [at, part] of parts.entries()) {
      for (const body of typeof part === "string" ? [] : inside(part, "block")) {
        yield { kind, parts: parts.toSpliced(at, 1, ...body.parts) };
      }
    }
  }
  for (const [at, part] of parts.entries()) {
    if (typeof part === "string") continue;
    for (const simpler of simplerTrees(part)) yield { kind, parts: parts.with(at, simpler) };
  }
}
