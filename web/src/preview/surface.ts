// Reads the texels of an output, and draws them on a canvas.

import type { Surface } from "../scene.ts";

/** One entry for each component that the format has. */
export interface Texel {
  values: number[];
  bits: number[];
}

/** How numbers become colours. By default they are clamped to 0–1, and a NaN is black. */
export interface Look {
  /** One component as grey, in place of the colour. */
  channel?: number;
  /** Shows NaN in magenta and infinity in cyan, and dims the rest if there is any. */
  marksNan?: boolean;
  /** Maps the least and the greatest value to black and white. */
  fitsRange?: boolean;
}

const NAN_COLOUR = [255, 0, 255];
const INFINITY_COLOUR = [0, 255, 255];
const scratch = new DataView(new ArrayBuffer(4));

export function readTexel(bytes: Uint8Array, surface: Surface, x: number, y: number): Texel {
  const { widths, numeric } = surface.layout;
  const start = surface.offset + y * surface.pitch + (x * widths.reduce((a, b) => a + b)) / 8;
  const fields = widths.filter((width) => width > 0);
  let first = 0;
  const bits = fields.map((width) => {
    const at = start + 4 * (first >> 5);
    const word = [0, 1, 2, 3].reduce(
      (sum, byte) => sum | ((bytes[at + byte] ?? 0) << (8 * byte)),
      0,
    );
    const field = (word << (32 - width - (first & 31))) >>> (32 - width);
    first += width;
    return field;
  });
  if (numeric !== "shared-exponent") {
    return { bits, values: bits.map((field, index) => valueOf(field, fields[index]!, numeric)) };
  }
  return { bits, values: bits.slice(0, 3).map((field) => field * 2 ** (bits[3]! - 24)) };
}

function valueOf(field: number, width: number, numeric: string): number {
  const signed = (field << (32 - width)) >> (32 - width);
  if (numeric === "float") return width === 32 ? floatOf(field) : smallFloatOf(field, width);
  if (numeric === "unorm" || numeric === "srgb") return field / (2 ** width - 1);
  if (numeric === "snorm") return Math.max(-1, signed / (2 ** (width - 1) - 1));
  return numeric.startsWith("s") ? signed : field;
}

function floatOf(bits: number): number {
  scratch.setUint32(0, bits);
  return scratch.getFloat32(0);
}

/** Five bits of exponent, and a sign only where there are 16 in all. */
function smallFloatOf(bits: number, width: number): number {
  const places = width === 16 ? 10 : width - 5;
  const [exponent, fraction] = [(bits >> places) & 31, (bits & ((1 << places) - 1)) / 2 ** places];
  const finite = exponent === 0 ? fraction * 2 ** -14 : (1 + fraction) * 2 ** (exponent - 15);
  return (bits >> 15 ? -1 : 1) * (exponent < 31 ? finite : fraction ? NaN : Infinity);
}

/** Four values for each texel. A lone component is grey, and other missing ones are 0, 0, 1. */
function valuesOf(bytes: Uint8Array, surface: Surface): Float32Array {
  const { offset, pitch, size, layout } = surface;
  const [width, height] = size;
  const start = bytes.byteOffset + offset;
  const isPlain = layout.numeric === "float" && layout.widths[3] === 32 && pitch === 16 * width;
  if (isPlain && start % 4 === 0) return new Float32Array(bytes.buffer, start, 4 * width * height);
  const all = new Float32Array(4 * width * height);
  for (let index = 0; index < width * height; index++) {
    const { values } = readTexel(bytes, surface, index % width, Math.floor(index / width));
    const [red = 0, green = red, blue = values.length === 1 ? red : 0, alpha = 1] = values;
    all.set([red, green, blue, alpha], 4 * index);
  }
  return all;
}

/** Resizes the canvas to the surface. Gives the number of texels that hold a NaN or an infinity. */
export function drawSurface(
  canvas: HTMLCanvasElement,
  bytes: Uint8Array,
  surface: Surface,
  { channel, marksNan = false, fitsRange = false }: Look = {},
): number {
  const [width, height] = surface.size;
  const values = valuesOf(bytes, surface);
  const [red, green, blue] = [channel ?? 0, channel ?? 1, channel ?? 2];
  const [least, greatest] = fitsRange ? rangeOf(values, [red, green, blue]) : [0, 1];
  const scale = 255 / (greatest - least || 1);
  const image = new ImageData(width, height);
  const { data } = image;
  const faults: number[] = [];
  for (let at = 0; at < values.length; at += 4) {
    const [r, g, b] = [values[at + red]!, values[at + green]!, values[at + blue]!];
    data[at] = (r - least) * scale;
    data[at + 1] = (g - least) * scale;
    data[at + 2] = (b - least) * scale;
    data[at + 3] = 255;
    if (!Number.isFinite(r + g + b + values[at + (channel ?? 3)]!)) faults.push(at);
  }
  if (marksNan && faults.length > 0) {
    for (let at = 0; at < data.length; at++) if (at % 4 !== 3) data[at]! *= 0.4;
    for (const at of faults) {
      const hasNan = [red, green, blue, channel ?? 3].some((part) =>
        Number.isNaN(values[at + part]),
      );
      data.set(hasNan ? NAN_COLOUR : INFINITY_COLOUR, at);
    }
  }
  if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
  canvas.getContext("2d")?.putImageData(image, 0, 0);
  return faults.length;
}

function rangeOf(values: Float32Array, parts: number[]): [number, number] {
  let [least, greatest] = [Infinity, -Infinity];
  for (let at = 0; at < values.length; at += 4) {
    for (const part of parts) {
      const value = values[at + part]!;
      if (Number.isFinite(value))
        [least, greatest] = [Math.min(least, value), Math.max(greatest, value)];
    }
  }
  return least < greatest ? [least, greatest] : [0, 1];
}
