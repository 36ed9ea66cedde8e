// The shader in view, with the preview's set-up, as a capture. The preview itself need not be open.
import { computed } from "@preact/signals";
import type { Bytes, Options } from "shaderlift";
import { patched } from "shaderlift/unstable";
import { request } from "../state/analysis.ts";
import { Failure, pageError } from "../worker/failure.ts";
import { choices, playingAt } from "./choices.ts";
import { editedFiles, motionOf, secondsOf, stageRequest } from "./staging.ts";

/** The arguments for any function of the package. The options have the capture's files. */
export interface Capture {
  bytes: Bytes;
  options: Omit<Options, "to">;
}

/** A new object whenever the capture would be another, but for the time while it plays. */
export const captureVersion = computed(() => ({ request: request.value, choices: choices.value }));

/** At the time of the frame in view. A picture of more than `mostPixels` is scaled down. */
export async function currentCapture(mostPixels = Infinity): Promise<Capture> {
  const [{ request: asked, choices: chosen }, now] = [captureVersion.peek(), playingAt.peek()];
  if (!asked) throw new Failure([pageError("unreadable-file", "no shader is open")]);
  let staged = await stageRequest(asked, chosen.setUp);
  const [width, height] = staged.show.scene.size ?? [1, 1];
  const scale = Math.sqrt(mostPixels / (width * height));
  if (scale < 1) {
    const size: [number, number] = [Math.ceil(width * scale), Math.ceil(height * scale)];
    staged = await stageRequest(asked, { ...chosen.setUp, size });
  }
  if (!staged.show.capture) {
    const message =
      "this input cannot be made a capture: it is not the machine code of a whole draw";
    throw new Failure([pageError("unsupported-stage", message)]);
  }
  const motion = motionOf(staged, chosen, now ?? secondsOf(staged, chosen));
  return staged.show.capture(patched(editedFiles(staged, chosen.edits), motion));
}
