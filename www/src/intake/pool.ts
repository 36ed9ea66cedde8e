// Workers that share a queue of jobs.
import { type Caller, PackageWorker, sharedWorker } from "../worker/client.ts";

/** Each has the translator's memory, and one core is the page's. */
const MOST_WORKERS = Math.min(Math.max(navigator.hardwareConcurrency - 1, 2), 8);
/** Below this, starting workers takes longer than the work. */
const LEAST_BYTES = 16_384;

type Job = (call: Caller) => Promise<void>;

export class Pool {
  readonly #own: PackageWorker[];
  readonly #idle: PackageWorker[];
  readonly #signal: AbortSignal;
  readonly #jobs: Job[] = [];
  readonly #done = Promise.withResolvers<void>();
  #running = 0;
  #error: unknown;

  /** A pool for files of this many bytes. Once `signal` aborts, no job starts. */
  constructor(bytes: number, signal: AbortSignal) {
    const length = bytes < LEAST_BYTES ? 0 : MOST_WORKERS;
    this.#own = Array.from({ length }, () => new PackageWorker());
    this.#idle = length > 0 ? [...this.#own] : [sharedWorker];
    this.#signal = signal;
  }

  /** The latest jobs go first, so that what one leads to is finished before another begins. */
  add(jobs: Job[]): void {
    for (const job of jobs.toReversed()) this.#jobs.push(job);
    this.#advance();
  }

  /** Waits for every job, those that jobs add included, and ends the workers. */
  async finish(): Promise<void> {
    await this.#done.promise;
    for (const worker of this.#own) worker.close();
    if (this.#error && !this.#signal.aborted) throw this.#error;
  }

  #advance(): void {
    if (this.#signal.aborted || this.#error) this.#jobs.length = 0;
    while (this.#jobs.length > 0 && this.#idle.length > 0) {
      void this.#run(this.#idle.pop() as PackageWorker, this.#jobs.pop() as Job);
    }
    if (this.#running === 0) this.#done.resolve();
  }

  async #run(worker: PackageWorker, job: Job): Promise<void> {
    this.#running++;
    await job(worker.until(this.#signal)).catch((error: unknown) => (this.#error ??= error));
    this.#running--;
    this.#idle.push(worker);
    this.#advance();
  }
}
