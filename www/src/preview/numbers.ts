// 32-bit words as text, and back.

export const READINGS = ["f32", "i32", "u32", "hex"] as const;
export type Reading = (typeof READINGS)[number];

const scratch = new DataView(new ArrayBuffer(4));

export function floatOf(bits: number): number {
  scratch.setUint32(0, bits);
  return scratch.getFloat32(0);
}

export function bitsOf(value: number): number {
  scratch.setFloat32(0, value);
  return scratch.getUint32(0);
}

/** The fewest digits that still give this very binary32. */
export function floatText(value: number): string {
  if (Object.is(value, -0)) return "-0";
  const exact = Math.fround(value);
  for (let digits = 1; digits < 9; digits++) {
    const short = Number(exact.toPrecision(digits));
    if (Math.fround(short) === exact) return String(short);
  }
  return String(Number(exact.toPrecision(9)));
}

export function hexText(bits: number, digits = 8): string {
  return `0x${bits.toString(16).padStart(digits, "0")}`;
}

export function wordText(bits: number, reading: Reading): string {
  if (reading === "f32") return floatText(floatOf(bits));
  return reading === "hex" ? hexText(bits) : String(reading === "i32" ? bits | 0 : bits);
}

/** `0x…` gives the bits, and a number with a point is a float, whatever the word is taken for. */
export function parseWord(text: string, isFloat: boolean): number | undefined {
  if (/^0x[\da-f]{1,8}$/i.test(text)) return Number(text);
  if (/^nan$/i.test(text)) return bitsOf(NaN);
  const value = Number(text.replace(/inf(inity)?/i, "Infinity"));
  if (text === "" || Number.isNaN(value)) return undefined;
  if (isFloat || !/^[-+]?\d+$/.test(text)) return bitsOf(value);
  return value >= -(2 ** 31) && value < 2 ** 32 ? value >>> 0 : undefined;
}

export function wordAt(bytes: Uint8Array | undefined, offset: number): number | undefined {
  if (!bytes || offset + 4 > bytes.length) return undefined;
  return new DataView(bytes.buffer, bytes.byteOffset).getUint32(offset, true);
}

/** Floats of everyday size are a small part of all bit patterns, and integers seldom fall there. */
export function likelyReading(bytes: Uint8Array): Reading {
  let balance = 0;
  for (let offset = 0; offset < Math.min(bytes.length, 1024); offset += 4) {
    const size = Math.abs(floatOf(wordAt(bytes, offset) ?? 0));
    if (size !== 0) balance += size > 1e-6 && size < 1e6 ? 1 : -1;
  }
  return balance > 0 ? "f32" : "u32";
}
