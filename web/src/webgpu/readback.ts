// Brings buffers and textures back from the device, tightly packed.

import { checked } from "./device.ts";
import { GpuError, item, type Job, type JobTexture, type Readback } from "./job.ts";
import type { Resources } from "./resources.ts";
import { type Level, levelsOf } from "./texels.ts";

/** WebGPU copies rows to buffers only at multiples of this. */
const ROW_ALIGNMENT = 256;

export function readBack(
  device: GPUDevice,
  job: Job,
  resources: Resources,
  readback: Readback,
): Promise<Uint8Array<ArrayBuffer>> {
  if (readback.kind === "texture") {
    const source = item(resources.textures, readback.texture, "texture");
    return readTexture(device, source, item(job.textures, readback.texture, "texture"));
  }
  const source = item(resources.buffers, readback.buffer, "buffer");
  return download(device, source.size, (encoder, staging) => {
    encoder.copyBufferToBuffer(source, 0, staging, 0, source.size);
  });
}

function rowsOf(level: Level): number {
  return level.rowsPerImage * level.size[2];
}

async function readTexture(
  device: GPUDevice,
  source: GPUTexture,
  texture: JobTexture,
): Promise<Uint8Array<ArrayBuffer>> {
  const levels = levelsOf(texture);
  const packed = new Uint8Array(
    levels.reduce((bytes, level) => bytes + level.bytesPerRow * rowsOf(level), 0),
  );
  const readLevel = async (level: Level): Promise<void> => {
    const { mipLevel, offset, bytesPerRow, rowsPerImage, size } = level;
    const pitch = Math.ceil(bytesPerRow / ROW_ALIGNMENT) * ROW_ALIGNMENT;
    const padded = await download(device, pitch * rowsOf(level), (encoder, buffer) => {
      encoder.copyTextureToBuffer(
        { texture: source, mipLevel },
        { buffer, bytesPerRow: pitch, rowsPerImage },
        size,
      );
    });
    for (let row = 0; row < rowsOf(level); row++) {
      packed.set(
        padded.subarray(row * pitch, row * pitch + bytesPerRow),
        offset + row * bytesPerRow,
      );
    }
  };
  await Promise.all(levels.map(readLevel));
  return packed;
}

async function download(
  device: GPUDevice,
  size: number,
  copy: (encoder: GPUCommandEncoder, staging: GPUBuffer) => void,
): Promise<Uint8Array<ArrayBuffer>> {
  const staging = await checked(device, () => {
    const buffer = device.createBuffer({
      size,
      usage: GPUBufferUsage.MAP_READ | GPUBufferUsage.COPY_DST,
    });
    const encoder = device.createCommandEncoder();
    copy(encoder, buffer);
    device.queue.submit([encoder.finish()]);
    return buffer;
  });
  try {
    await staging.mapAsync(GPUMapMode.READ);
    return new Uint8Array(staging.getMappedRange()).slice();
  } catch (cause) {
    throw new GpuError(`the results could not be read: ${String(cause)}`, { cause });
  } finally {
    staging.destroy();
  }
}
