// The one reason for which a valid shader may be refused: WebGPU has no f64 and no 64-bit atomics.

/**
 * Whether a failure consists only of errors that name those.
 * @param {string} failure The message of a `ShaderliftError`.
 */
export function isBeyondWebGpu(failure) {
  const errors = failure.split("\n").filter((line) => !line.startsWith(" "));
  return errors.every((line) =>
    /^error\[unsupported-by-target\]: .*(f64|64-bit atomic)/.test(line),
  );
}
