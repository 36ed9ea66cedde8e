// Changes a capture's job from outside, as the game would: another target size, other constants.
import type { Job, Placement, PreparedJob } from "shaderlift/unstable";

export type Size = readonly [width: number, height: number];

/** The job with every draw covering targets of this size, and with nothing to read back. */
export function resized(job: Job, [width, height]: Size): Job {
  const draws = job.passes.filter((pass) => pass.kind === "render");
  const targets = draws.flatMap(({ colors, depth }) => [...colors, depth].map((t) => t?.texture));
  return {
    ...job,
    textures: job.textures.map((texture, index) =>
      targets.includes(index) ? { ...texture, size: [width, height, 1] } : texture,
    ),
    passes: job.passes.map((pass) =>
      pass.kind === "render" ? { ...pass, viewport: { ...pass.viewport, width, height } } : pass,
    ),
    readbacks: [],
  };
}

/** The texture that holds the first target of the last draw. */
export function firstTarget(job: Job): number {
  const target = job.passes.findLast((pass) => pass.kind === "render")?.colors[0];
  if (!target) throw new Error("the capture draws no colour");
  return target.texture;
}

/** Overwrites the start of a capture's file, wherever that lies in the job's buffers. */
export function overwrite(job: PreparedJob, placements: Placement[], bytes: ArrayBuffer): void {
  for (const { fileOffset, buffer, bufferOffset, size } of placements) {
    job.writeBuffer(buffer, bufferOffset, bytes.slice(fileOffset, fileOffset + size));
  }
}
