// Runs a staged shader whenever the user's choices change, and frame after frame while it plays.
import { batch, computed, effect, signal } from "@preact/signals";
import type { Diagnostic } from "shaderlift";
import { type Frame, Player } from "shaderlift/unstable";
import { diagnosticsOf } from "../worker/failure.ts";
import { choices, choose, playingAt } from "./choices.ts";
import { editedFiles, motionOf, secondsOf, type Staged } from "./staging.ts";

export const wantsCalm = matchMedia("(prefers-reduced-motion: reduce)");

/** The latest frame, and what it is a frame of. */
export const shown = signal<{ staged: Staged; frame: Frame } | undefined>(undefined);
export const fault = signal<Diagnostic[] | undefined>(undefined);
/** Whether the frame in view is older than the user's last change. */
export const isBehind = signal(false);
export const isPlaying = signal(false);

/** Keeps the time of the frame in view. */
export function pause(): void {
  const seconds = playingAt.peek();
  batch(() => {
    isPlaying.value = false;
    playingAt.value = undefined;
    if (seconds !== undefined) choose({ seconds });
  });
}

/** A demo starts by itself when it is opened; nothing else does. */
function startFor(staged: Staged): void {
  if (shown.peek()?.staged.request.source === staged.request.source) return;
  const isFresh = choices.peek().seconds === undefined;
  playingAt.value = undefined;
  isPlaying.value = !!staged.script && isFresh && staged.gpu !== "none" && !wantsCalm.matches;
}

/** Gives the function that ends it. */
export function keepRunning(staged: Staged): () => void {
  const player = new Player();
  const edits = computed(() => choices.value.edits);
  const edited = computed(() => editedFiles(staged, edits.value));
  const state = { hasEnded: false, isRunning: false, isDirty: false };

  async function draw(elapsed: number): Promise<void> {
    const wasPlaying = isPlaying.peek();
    const start = playingAt.peek() ?? secondsOf(staged, choices.peek());
    const seconds = wasPlaying ? start + elapsed : start;
    state.isDirty = false;
    const frame = await player.render(
      staged.show,
      edited.peek(),
      motionOf(staged, choices.peek(), seconds),
    );
    if (state.hasEnded) return;
    batch(() => {
      if (wasPlaying && isPlaying.peek()) playingAt.value = seconds;
      shown.value = { staged, frame };
      fault.value = undefined;
      isBehind.value = state.isDirty;
    });
  }

  async function run(): Promise<void> {
    state.isRunning = true;
    // Changes that are made together are drawn together.
    await Promise.resolve();
    for (let before = performance.now(); !state.hasEnded && (state.isDirty || isPlaying.peek());) {
      const now = performance.now();
      // A tab that was hidden goes on where it was.
      await draw(Math.min(now - before, 1000) / 1000).catch(fail);
      before = now;
      if (isPlaying.peek()) await new Promise(requestAnimationFrame);
    }
    state.isRunning = false;
    if (state.hasEnded) player.destroy();
  }

  function fail(error: unknown): void {
    if (state.hasEnded) return;
    fault.value = diagnosticsOf(error, "cannot-run");
    isBehind.value = state.isDirty;
    if (isPlaying.peek()) pause();
  }

  startFor(staged);
  const stop = effect(() => {
    void [choices.value, isPlaying.value];
    isBehind.value = state.isDirty = true;
    if (!state.isRunning) void run();
  });
  return () => {
    stop();
    state.hasEnded = true;
    if (!state.isRunning) player.destroy();
  };
}
