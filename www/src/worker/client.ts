// Calls the package's functions in a worker, with their own types.
import type { Bytes, Format, Options, Translation } from "shaderlift";
import { Failure, pageError } from "./failure.ts";
import type { Call, Functions, Reply } from "./protocol.ts";

/** Each call rejects with a {@link Failure}, or with the reason of its abort signal. */
export interface Caller {
  <To extends Format>(
    name: "translate",
    input: Bytes,
    options: Options<To>,
  ): Promise<Translation<To>>;
  <Name extends keyof Functions>(
    name: Name,
    ...parameters: Parameters<Functions[Name]>
  ): ReturnType<Functions[Name]>;
}

interface Task {
  call: Call;
  resolve(value: unknown): void;
  reject(reason: unknown): void;
}

/** An aborted call may run this long, as a new worker has to load the translator again. */
const PATIENCE_MS = 1500;

/** One worker, which starts at the first call and takes calls in order. */
export class PackageWorker {
  #worker: Worker | undefined;
  #running: Task | undefined;
  #waiting: Task[] = [];

  readonly call: Caller = this.until();

  /** A caller whose calls are dropped once `signal` aborts. */
  until(signal?: AbortSignal): Caller {
    const caller = (name: string, ...parameters: unknown[]): Promise<unknown> =>
      new Promise((resolve, reject) => {
        signal?.throwIfAborted();
        const task = { call: { name, parameters }, resolve, reject };
        signal?.addEventListener("abort", () => this.#abort(task, signal.reason), { once: true });
        this.#waiting.push(task);
        this.#advance();
      });
    return caller as Caller;
  }

  /** Ends the worker and fails its calls. A later call starts another. */
  close(): void {
    for (const task of this.#waiting.splice(0)) task.reject(stopped("it was closed"));
    this.#restart(stopped("it was closed"));
  }

  #advance(): void {
    if (this.#running) return;
    this.#running = this.#waiting.shift();
    if (!this.#running) return;
    this.#worker ??= this.#start();
    try {
      this.#worker.postMessage(this.#running.call, {});
    } catch (error) {
      this.#restart(error);
    }
  }

  #start(): Worker {
    const worker = new Worker(new URL("./worker.ts", import.meta.url), { type: "module" });
    worker.addEventListener("message", ({ data }: MessageEvent<Reply>) => {
      if (worker !== this.#worker) return;
      if ("value" in data) this.#running?.resolve(data.value);
      else this.#running?.reject(new Failure(data.diagnostics));
      this.#running = undefined;
      this.#advance();
    });
    worker.addEventListener("error", ({ message = "it could not be loaded" }) => {
      if (worker === this.#worker) this.#restart(stopped(message));
    });
    return worker;
  }

  #abort(task: Task, reason: unknown): void {
    task.reject(reason);
    this.#waiting = this.#waiting.filter((other) => other !== task);
    if (task !== this.#running) return;
    setTimeout(() => task === this.#running && this.#restart(reason), PATIENCE_MS);
  }

  #restart(reason: unknown): void {
    this.#worker?.terminate();
    this.#running?.reject(reason);
    this.#worker = this.#running = undefined;
    this.#advance();
  }
}

function stopped(why: string): Failure {
  return new Failure([pageError("translator-unavailable", `the worker stopped: ${why}`)]);
}

/** The worker that the panes share. Long work takes a {@link PackageWorker} of its own. */
export const sharedWorker = new PackageWorker();
