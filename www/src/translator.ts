// Owns the worker. A new one takes over after a crash, or from one that is busy with a stale request.
import { type Analysis, failure, type Request } from "./analysis.ts";

export class Translator {
  #worker: Worker | undefined;
  #answer: ((analysis: Analysis | undefined) => void) | undefined;

  /** Analyses an input. It gives nothing if a later call overtakes it. */
  analyse(request: Request): Promise<Analysis | undefined> {
    if (this.#answer) this.#finish(undefined);
    return new Promise((resolve) => {
      this.#answer = resolve;
      this.#worker ??= this.#start();
      this.#worker.postMessage(request, {});
    });
  }

  #start(): Worker {
    const worker = new Worker(new URL("./worker.ts", import.meta.url), { type: "module" });
    worker.addEventListener("message", ({ data }: MessageEvent<Analysis>) => {
      if (worker === this.#worker) this.#finish(data);
    });
    worker.addEventListener("error", ({ message = "it could not be loaded" }) => {
      if (worker !== this.#worker) return;
      this.#finish(failure("translator-unavailable", `the worker stopped: ${message}`, true));
    });
    return worker;
  }

  #finish(analysis: Analysis | undefined): void {
    this.#answer?.(analysis);
    this.#answer = undefined;
    if (analysis && !analysis.hasCrashed) return;
    this.#worker?.terminate();
    this.#worker = undefined;
  }
}
