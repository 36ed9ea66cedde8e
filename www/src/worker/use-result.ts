// Runs asynchronous work for a component, and drops it when it is overtaken.
import { useEffect, useMemo, useState } from "preact/hooks";
import type { Diagnostic } from "shaderlift";
import { type Caller, sharedWorker } from "./client.ts";
import { diagnosticsOf } from "./failure.ts";

/** While it is busy, it still holds the outcome of the work before, so that nothing flickers. */
export interface Result<T> {
  isBusy: boolean;
  value?: T;
  failure?: Diagnostic[];
}

/** Runs `work` whenever `inputs` change. */
export function useResult<T>(
  work: (call: Caller, signal: AbortSignal) => Promise<T>,
  inputs: readonly unknown[],
  worker = sharedWorker,
): Result<T> {
  const turn = useMemo(() => new AbortController(), inputs);
  const [outcome, setOutcome] = useState<Omit<Result<T>, "isBusy"> & { turn?: AbortController }>(
    {},
  );
  useEffect(() => {
    const { signal } = turn;
    work(worker.until(signal), signal).then(
      (value) => signal.aborted || setOutcome({ turn, value }),
      (error: unknown) => signal.aborted || setOutcome({ turn, failure: diagnosticsOf(error) }),
    );
    return () => turn.abort();
  }, [turn]);
  return { isBusy: outcome.turn !== turn, value: outcome.value, failure: outcome.failure };
}
