// Draws the gallery's demos on their canvases, one frame of one demo at a time.
import { drawSurface, Player, type Size } from "shaderlift/unstable";
import { motionOf, type Staged, stageRequest } from "../preview/staging.ts";
import { requestFor } from "../state/analysis.ts";
import type { Demo } from "./demos.ts";

/** A canvas that shows a demo for as long as it is wanted. */
export interface Screen {
  demo: Demo;
  canvas: HTMLCanvasElement;
  size: Size;
  onFrame(): void;
}

interface Reel {
  player: Player;
  staged?: Staged;
  seconds: number;
  /** A demo that WebGPU cannot run keeps its thumbnail. The workbench says why. */
  hasFailed?: boolean;
}

export class Projector {
  readonly #wanted = new Set<Screen>();
  readonly #reels = new Map<Screen, Reel>();
  readonly #life = new AbortController();
  #isRunning = false;

  /** Gives the function that stops it. It goes on from there if it is wanted again. */
  play(screen: Screen): () => void {
    this.#wanted.add(screen);
    if (!this.#isRunning) void this.#run();
    return () => this.#wanted.delete(screen);
  }

  close(): void {
    this.#wanted.clear();
    this.#life.abort();
    if (!this.#isRunning) for (const { player } of this.#reels.values()) player.destroy();
  }

  async #run(): Promise<void> {
    this.#isRunning = true;
    for (let before = performance.now(); this.#wanted.size > 0;) {
      // The first demo need not wait for the page to be painted.
      const now = this.#reels.size === 0 ? before : await new Promise(requestAnimationFrame);
      const elapsed = Math.max(0, Math.min(now - before, 500)) / 1000;
      before = now;
      // One demo is translated in each round, so that those which run keep moving.
      const fresh = [...this.#wanted].find((screen) => !this.#reels.has(screen));
      if (fresh) this.#reels.set(fresh, { player: new Player(), seconds: 0 });
      for (const [screen, reel] of this.#reels) {
        if (!this.#wanted.has(screen) || reel.hasFailed) continue;
        await this.#draw(screen, reel, elapsed).catch(() => (reel.hasFailed = true));
      }
    }
    this.#isRunning = false;
    if (this.#life.signal.aborted) this.close();
  }

  async #draw({ demo, canvas, size, onFrame }: Screen, reel: Reel, elapsed: number): Promise<void> {
    const setUp = { size };
    reel.staged ??= await stageRequest(
      await requestFor(demo, { options: {}, partners: [] }),
      setUp,
      this.#life.signal,
    );
    const { show, script } = reel.staged;
    const motion = motionOf(reel.staged, { setUp, edits: {} }, (script?.start ?? 0) + reel.seconds);
    const { outputs } = await reel.player.render(
      { ...show, interpret: undefined },
      show.scene.files,
      motion,
    );
    const [output] = show.scene.outputs;
    if (output?.surface) drawSurface(canvas, outputs[output.name]!, output.surface);
    reel.seconds += elapsed;
    onFrame();
  }
}
