// Writes a 32-bit word as a float, an integer or in hex.
import { hex } from "../wording.ts";

export type Notation = "auto" | "float" | "signed" | "hex";

export const NOTATIONS = [
  ["auto", "Auto"],
  ["float", "Float"],
  ["signed", "Int"],
  ["hex", "Hex"],
] as const;

/** What the interpreter puts in registers that nothing has written. */
export const UNWRITTEN = 0xcdcdcdcd;

const WORD = new DataView(new ArrayBuffer(4));

export function written(bits: number, notation: Notation): string {
  if (notation === "auto") return written(bits, likelyNotation(bits));
  if (notation === "hex") return `0x${hex(bits, 8)}`;
  if (notation === "signed") return String(bits | 0);
  WORD.setUint32(0, bits);
  const value = WORD.getFloat32(0);
  if (Object.is(value, -0)) return "-0";
  // The fewest digits that give the same float back.
  for (let digits = 1; digits < 9; digits++) {
    const shorter = Number(value.toPrecision(digits));
    if (Math.fround(shorter) === value) return compact(shorter);
  }
  return compact(Number(value.toPrecision(9)));
}

/** Small integers are subnormal or NaN as floats, and addresses and masks are seldom near 1. */
function likelyNotation(bits: number): Notation {
  if (Math.abs(bits | 0) < 2 ** 22) return "signed";
  const exponent = ((bits >>> 23) & 0xff) - 127;
  return Math.abs(exponent) < 48 || exponent === 128 ? "float" : "hex";
}

function compact(value: number): string {
  const size = Math.abs(value);
  return size !== 0 && (size < 1e-4 || size >= 1e9) ? value.toExponential() : String(value);
}

export function inEveryNotation(bits: number): string {
  return (["float", "signed", "hex"] as const).map((each) => written(bits, each)).join("  ");
}

/** A bit for each lane, as the number that the hardware holds, unless nothing has written it. */
export function maskText(bits: readonly number[]): string | undefined {
  const mask = bits.reduceRight((high, bit) => (high << 1n) | BigInt(bit), 0n);
  const digits = mask.toString(16).padStart(bits.length / 4, "0");
  return /^(cd)+$/.test(digits) ? undefined : `0x${digits}`;
}
