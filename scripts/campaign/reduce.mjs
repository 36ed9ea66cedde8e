// Shrinks a failing program.

/**
 * Takes simpler forms that still fail, until none does or the tries are spent.
 * @template T
 * @param {T} program
 * @param {(program: T) => Iterable<T>} simpler
 * @param {(program: T) => boolean} fails
 * @param {number} tries
 */
export function reduce(program, simpler, fails, tries) {
  // After a step, the search goes on from where it was: what was needed before mostly still is.
  let start = 0;
  for (;;) {
    const forms = [...simpler(program)];
    const order = [...forms.keys()].map((at) => (start + at) % forms.length);
    const found = order.find((at) => tries-- > 0 && fails(/** @type {T} */ (forms[at])));
    if (found === undefined) return program;
    [program, start] = [/** @type {T} */ (forms[found]), found];
  }
}
