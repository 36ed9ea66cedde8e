// Workers that share a queue of jobs.
import { type Caller, PackageWorker } from "../worker/client.ts";

/** Each has the translator's memory, and one core is the page's. */
const SIZE = Math.min(Math.max(navigator.hardwareConcurrency - 1, 2), 8);

type Job = (call: Caller) => Promise<void>;

export class Pool {
  readonly #idle = Array.from({ length: SIZE }, () => new PackageWorker());
  readonly #signal: AbortSignal;
  readonly #jobs: Job[] = [];
  readonly #done = Promise.withResolvers<void>();
  #error: unknown;

  /** Once `signal` aborts, no job starts. */
  constructor(signal: AbortSignal) {
    this.#signal = signal;
  }

  /** The latest job goes first, so that what one leads to is finished before another begins. */
  add(jobs: Job[]): void {
    for (const job of jobs.toReversed()) this.#jobs.push(job);
    this.#advance();
  }

  /** Waits for every job, those that jobs add included, and ends the workers. */
  async finish(): Promise<void> {
    await this.#done.promise;
    for (const worker of this.#idle) worker.close();
    if (this.#error && !this.#signal.aborted) throw this.#error;
  }

  #advance(): void {
    if (this.#signal.aborted || this.#error) this.#jobs.length = 0;
    while (this.#jobs.length > 0 && this.#idle.length > 0) {
      void this.#run(this.#idle.pop() as PackageWorker, this.#jobs.pop() as Job);
    }
    if (this.#idle.length === SIZE) this.#done.resolve();
  }

  async #run(worker: PackageWorker, job: Job): Promise<void> {
    await job(worker.until(this.#signal)).catch((error: unknown) => (this.#error ??= error));
    this.#idle.push(worker);
    this.#advance();
  }
}
