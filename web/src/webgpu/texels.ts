// The layout of a texture's tightly packed bytes.

import { GpuError, type JobTexture } from "./job.ts";

/** One level of a texture. Rows are rows of blocks. */
export interface Level {
  mipLevel: number;
  offset: number;
  bytesPerRow: number;
  rowsPerImage: number;
  /** In texels, rounded up to whole blocks. The last is the depth or the number of layers. */
  size: [number, number, number];
}

function blockOf(format: GPUTextureFormat): { edge: number; bytes: number } {
  if (format.startsWith("bc")) return { edge: 4, bytes: /^bc[14]/.test(format) ? 8 : 16 };
  if (/^(rgb10a2|rg11b10|rgb9e5)/.test(format)) return { edge: 1, bytes: 4 };
  const [, channels, bits] = /^(depth|[rgba]+)(8|16|32)[a-z-]+$/.exec(format) ?? [];
  if (!channels) throw new GpuError(`a job cannot hold ${format} textures`);
  return { edge: 1, bytes: ((channels === "depth" ? 1 : channels.length) * Number(bits)) / 8 };
}

export function levelsOf(texture: JobTexture): Level[] {
  const { edge, bytes } = blockOf(texture.format);
  const [width, height, depth] = texture.size;
  const levels: Level[] = [];
  let offset = 0;
  for (let mipLevel = 0; mipLevel < texture.levels; mipLevel++) {
    const shrink = (extent: number): number => Math.max(1, extent >>> mipLevel);
    const columns = Math.ceil(shrink(width) / edge);
    const rows = Math.ceil(shrink(height) / edge);
    const images = texture.dimension === "3d" ? shrink(depth) : depth;
    const size: Level["size"] = [columns * edge, rows * edge, images];
    levels.push({ mipLevel, offset, bytesPerRow: columns * bytes, rowsPerImage: rows, size });
    offset += columns * bytes * rows * images;
  }
  return levels;
}
