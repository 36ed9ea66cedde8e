// What the preview lends to the view that fills it.
import type { Child } from "../element.ts";

export interface Viewport {
  device: GPUDevice;
  /** Aborted when the view is replaced, and must stop and free its resources. */
  signal: AbortSignal;
  show(screen: HTMLElement, ...tools: Child[]): void;
  fail(error: unknown): void;
}
