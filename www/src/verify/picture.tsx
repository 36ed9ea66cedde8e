// Draws a target, or where two runs differ on it.
import type { VNode } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";

type Size = [width: number, height: number];

/** For pixels that are equal, close, different and undefined. */
const MARK_COLORS = [
  [20, 23, 30, 255],
  [38, 62, 98, 255],
  [255, 70, 90, 255],
  [150, 110, 40, 255],
];
const DIFFERENT = 2;

/** Opaque, with values cut to 0 to 1. Depth is grey. */
export function targetPicture(bytes: Uint8Array | undefined, [width, height]: Size): ImageData {
  const floats = new Float32Array(Uint8Array.from(bytes ?? []).buffer);
  const image = new ImageData(width, height);
  const isDepth = floats.length === width * height;
  for (let index = 0; index < image.data.length; index++) {
    image.data[index] = 255 * (index % 4 === 3 ? 1 : (floats[isDepth ? index >> 2 : index] ?? 0));
  }
  return image;
}

function markAt(marks: Uint8Array, [width, height]: Size, pixel: number): number {
  const channels = marks.length / (width * height);
  const own = marks.subarray(pixel * channels, (pixel + 1) * channels);
  return own.includes(DIFFERENT) ? DIFFERENT : Math.max(...own);
}

export function differencePicture(marks: Uint8Array, size: Size): ImageData {
  const image = new ImageData(...size);
  for (let pixel = 0; pixel < size[0] * size[1]; pixel++) {
    image.data.set(MARK_COLORS[markAt(marks, size, pixel)] ?? [], 4 * pixel);
  }
  return image;
}

/** A differing pixel near a click, as one may be too small to hit; or else the pixel clicked. */
export function nearestDifference(marks: Uint8Array, size: Size, x: number, y: number): Size {
  const reach = Math.ceil(size[0] / 20);
  let [nearest, least]: [Size, number] = [[x, y], Infinity];
  for (let row = Math.max(0, y - reach); row <= Math.min(size[1] - 1, y + reach); row++) {
    for (
      let column = Math.max(0, x - reach);
      column <= Math.min(size[0] - 1, x + reach);
      column++
    ) {
      const distance = Math.hypot(column - x, row - y);
      if (distance < least && markAt(marks, size, row * size[0] + column) === DIFFERENT) {
        [nearest, least] = [[column, row], distance];
      }
    }
  }
  return nearest;
}

function along(share: number, extent: number): number {
  return Math.max(0, Math.min(extent - 1, Math.floor(share * extent)));
}

interface PictureProps {
  label: string;
  image: ImageData;
  onPick(x: number, y: number): void;
}

export function Picture({ label, image, onPick }: PictureProps): VNode {
  const canvas = useRef<HTMLCanvasElement>(null);
  useLayoutEffect(() => canvas.current?.getContext("2d")?.putImageData(image, 0, 0), [image]);
  const pick = ({ clientX, clientY }: MouseEvent): void => {
    const box = canvas.current?.getBoundingClientRect();
    if (!box) return;
    onPick(
      along((clientX - box.left) / box.width, image.width),
      along((clientY - box.top) / box.height, image.height),
    );
  };
  return (
    <figure>
      <canvas
        ref={canvas}
        role="img"
        aria-label={label}
        title={`${label}. Click a pixel to debug it.`}
        width={image.width}
        height={image.height}
        onClick={pick}
      />
      <figcaption class="muted">{label}</figcaption>
    </figure>
  );
}
