// Reads canvases, and compares them with targets.
import assert from "node:assert/strict";

/**
 * RGB for each pixel of a 2D canvas, first row first.
 * @param {import("playwright-core").Locator} canvas
 */
export function canvasPixels(canvas) {
  return canvas.evaluate((/** @type {HTMLCanvasElement} */ element) => {
    const { width, height } = element;
    const data = element.getContext("2d")?.getImageData(0, 0, width, height).data ?? [];
    return Array.from({ length: data.length / 4 }, (_, at) =>
      Array.from(data.slice(4 * at, 4 * at + 3)),
    );
  });
}

/** @param {number[][]} pixels */
export function countColours(pixels) {
  return new Set(pixels.map(String)).size;
}

/**
 * Checks pixels against a target's floats, allowing for rounding to 8 bits and for the edges of triangles.
 * @param {number[][]} pixels
 * @param {Uint8Array} target
 */
export function assertShows(pixels, target) {
  const floats = new Float32Array(Uint8Array.from(target).buffer);
  assert.equal(pixels.length * 4, floats.length);
  const wrong = pixels.filter((rgb, pixel) =>
    rgb.some((got, channel) => {
      const want = 255 * Math.min(Math.max(floats[4 * pixel + channel] || 0, 0), 1);
      return Math.abs(got - want) > 1.5;
    }),
  );
  assert.ok(wrong.length <= pixels.length / 100, `${wrong.length} pixels are wrong`);
}
