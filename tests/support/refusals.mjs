// The reasons for which a valid shader may be refused. Each takes the message of a `ShaderliftError`.

/**
 * WebGPU has no f64 and no 64-bit atomics.
 * @param {string} failure
 */
export function isBeyondWebGpu(failure) {
  return consistsOf(failure, /^error\[unsupported-by-target\]: .*(f64|64-bit atomic)/);
}

/**
 * A Maxwell jump table lies in a constant buffer, which a bare dump lacks.
 * @param {string} failure
 */
export function lacksJumpTable(failure) {
  return consistsOf(
    failure,
    /^error\[unknown-branch-target\]: .*table is missing.*constant buffer/,
  );
}

/**
 * @param {string} failure
 * @param {RegExp} error
 */
function consistsOf(failure, error) {
  return failure.split("\n").every((line) => line.startsWith(" ") || error.test(line));
}
