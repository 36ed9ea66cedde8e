// The benchmark's table, and the arithmetic that its rows share.

/**
 * @typedef {object} Row
 * @property {string} name
 * @property {string} target
 * @property {string} figure
 * @property {boolean | undefined} isMet Undefined where nothing was measured, or there is no target.
 * @property {string} [peer] The peer's figure.
 * @property {string} method
 */

/**
 * @typedef {object} Result
 * @property {Row[]} rows
 * @property {string[]} [details] Markdown, to follow the table.
 */

/** @param {Row[]} rows */
export function summary(rows) {
  return table(
    ["", "Target", "Figure", "Met", "Peer", "Method"],
    rows.map(({ name, target, figure, isMet, peer = "", method }) => {
      const verdict = isMet === undefined ? "" : isMet ? "yes" : "**no**";
      return [name, target, figure, verdict, peer, method];
    }),
  );
}

/**
 * @param {string[]} heading
 * @param {string[][]} rows
 */
export function table(heading, rows) {
  const lines = [heading, heading.map(() => "---"), ...rows];
  return lines.map((cells) => `| ${cells.join(" | ")} |`).join("\n");
}

/**
 * @param {Pick<Row, "name" | "target" | "method">} row
 * @param {string} reason
 * @returns {Row}
 */
export function unmeasured(row, reason) {
  return { ...row, figure: `not measured: ${reason}`, isMet: undefined };
}

/** @param {number[]} values */
export function median(values) {
  const sorted = values.toSorted((a, b) => a - b);
  const middle = (sorted.length - 1) / 2;
  return ((sorted[Math.floor(middle)] ?? NaN) + (sorted[Math.ceil(middle)] ?? NaN)) / 2;
}

/** @param {number} value */
export function whole(value) {
  return Math.round(value).toLocaleString("en");
}
