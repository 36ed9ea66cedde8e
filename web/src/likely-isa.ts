// A cheap guess at an input's instruction set. It only picks the module to try first: one that is
// given the other's code says so.

/** A capture or an entry names its instruction set in JSON, near its start. */
const NAMED = /"isa"\s*:\s*"(rdna2|maxwell)"/;
const HEAD_BYTES = 4096;
/** `s_endpgm`, which every RDNA shader has. */
const END_OF_PROGRAM = [0x00, 0x00, 0x81, 0xbf];

export function likelyIsa(bytes: Uint8Array): "rdna2" | "maxwell" {
  for (let at = bytes.indexOf(0x81); at >= 0; at = bytes.indexOf(0x81, at + 1)) {
    if (END_OF_PROGRAM.every((byte, index) => bytes[at - 2 + index] === byte)) return "rdna2";
  }
  const head = new TextDecoder().decode(bytes.slice(0, HEAD_BYTES));
  return NAMED.exec(head)?.[1] === "rdna2" ? "rdna2" : "maxwell";
}
