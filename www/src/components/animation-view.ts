// Draws a gallery capture again and again, with the time in its constants.
import { prepareJob, type Run } from "shaderlift/unstable";
import { element, fill } from "../element.ts";
import { canvasContext, isSoftware } from "../gpu.ts";
import { firstTarget, overwrite, resized, type Size } from "../run-editing.ts";
import type { Demo } from "../source.ts";
import { choice } from "./choice.ts";
import type { Viewport } from "./viewport.ts";

const SMALL: Size = [320, 180];
const MEDIUM: Size = [960, 540];
const SIZES: Size[] = [SMALL, [640, 360], MEDIUM, [1920, 1080]];

// These outlast a demo, as the user's choices.
let chosenSize: Size | undefined;
let isPlaying = !matchMedia("(prefers-reduced-motion: reduce)").matches;

export function showAnimation(viewport: Viewport, run: Run, demo: Demo): void {
  const { device, signal } = viewport;
  const currentSize = (): Size => chosenSize ?? (isSoftware(device) ? SMALL : MEDIUM);
  const uniforms = run.placements.filter(({ file }) => file === demo.uniforms);
  const clock = element("span");
  const toggle = element("button", { className: "toggle" }, isPlaying ? "Pause" : "Play");
  toggle.addEventListener("click", () => {
    isPlaying = !isPlaying;
    fill(toggle, isPlaying ? "Pause" : "Play");
  });
  const sizes = choice("Size", SIZES, currentSize(), nameOf, (size) => (chosenSize = size));
  let time = demo.start;

  async function playAt(size: Size): Promise<void> {
    const [width, height] = size;
    const canvas = element("canvas", { width, height, role: "img", ariaLabel: demo.about });
    const context = canvasContext(device, canvas);
    const job = await prepareJob(device, resized(run.job, size));
    const draw = async (): Promise<void> => {
      overwrite(job, uniforms, Float32Array.of(width, height, time).buffer);
      await job.submit();
      job.present(context, firstTarget(run.job));
      // Without this wait, frames would pile up in the queue of a slow GPU.
      await device.queue.onSubmittedWorkDone();
      fill(clock, `${time.toFixed(1)} s`);
    };
    try {
      await draw();
      viewport.show(canvas, toggle, clock, element("div", {}, sizes));
      for (let before = await nextFrame(); !signal.aborted && size === currentSize();) {
        if (isPlaying) await draw();
        const now = await nextFrame();
        if (isPlaying) time += (now - before) / 1000;
        before = now;
      }
    } finally {
      job.destroy();
    }
  }

  async function play(): Promise<void> {
    while (!signal.aborted) await playAt(currentSize());
  }
  play().catch(viewport.fail);
}

function nameOf(size: Size): string {
  return size.join(" × ");
}

function nextFrame(): Promise<number> {
  return new Promise((resolve) => requestAnimationFrame(resolve));
}
