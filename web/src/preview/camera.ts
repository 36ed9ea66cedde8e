// An orbit camera for any vertex shader. It turns the vertices, so it needs to know no matrix.

import type { Scene, Stream } from "../scene.ts";
import type { Patch } from "./files.ts";

/** The angles are in radians. */
export interface Camera {
  yaw: number;
  pitch: number;
  zoom: number;
}

type Vector = [number, number, number];

/** Turns each position about the middle of them all, and each normal with it. */
export function orbit({ streams, files, isProjected }: Scene, camera: Camera): Patch[] {
  // In clip space, y runs down and z away from the viewer.
  const turn = rotation(isProjected ? camera.yaw : -camera.yaw, camera.pitch);
  // There, zooming in depth would only clip the mesh.
  const zoom = [camera.zoom, camera.zoom, isProjected ? camera.zoom : 1];
  return streams.flatMap((stream) => {
    const vectors = read(files[stream.file], stream);
    const middle = stream.isNormal ? [0, 0, 0] : middleOf(vectors);
    return vectors.map((vector, index) => {
      const turned = turn(vector.map((part, axis) => part - middle[axis]!) as Vector);
      const moved = turned.map((part, axis) =>
        stream.isNormal ? part : part * zoom[axis]! + middle[axis]!,
      );
      const floats = Float32Array.from(moved.slice(0, stream.components));
      const place = { file: stream.file, offset: stream.offset + index * stream.stride };
      return { place, words: new Uint32Array(floats.buffer) };
    });
  });
}

function rotation(yaw: number, pitch: number): (vector: Vector) => Vector {
  const [cosYaw, sinYaw] = [Math.cos(yaw), Math.sin(yaw)];
  const [cosPitch, sinPitch] = [Math.cos(pitch), Math.sin(pitch)];
  return ([x, y, z]) => {
    const depth = z * cosYaw - x * sinYaw;
    return [
      x * cosYaw + z * sinYaw,
      y * cosPitch - depth * sinPitch,
      y * sinPitch + depth * cosPitch,
    ];
  };
}

function read(
  file: Uint8Array | undefined,
  { offset, stride, components, count }: Stream,
): Vector[] {
  if (!file) return [];
  const view = new DataView(file.buffer, file.byteOffset + offset);
  return Array.from({ length: count }, (_, index) => {
    const part = (axis: number): number =>
      axis < components ? view.getFloat32(index * stride + 4 * axis, true) : 0;
    return [part(0), part(1), part(2)];
  });
}

function middleOf(vectors: Vector[]): number[] {
  return [0, 1, 2].map((axis) => {
    const parts = vectors.map((vector) => vector[axis]!).filter(Number.isFinite);
    const least = parts.reduce((a, b) => Math.min(a, b), Infinity);
    return (least + parts.reduce((a, b) => Math.max(a, b), -Infinity)) / 2;
  });
}
