// Gets a pane's new text as soon as a fact changes, before the analysis and the source map are made.
import { effect } from "@preact/signals";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import type { Options, Translation } from "shaderlift";
import { type Request, upcoming } from "../state/analysis.ts";
import { sharedWorker } from "../worker/client.ts";
import { translated } from "./languages.ts";

interface Draft {
  request: Request;
  translation: Translation;
}

/**
 * A translation without a source map, while it is newer than the pane's own.
 * `shown` is the pane's request, and `isBusy` whether it is still translating that.
 */
export function useDraft(
  shown: Request,
  options: Options | undefined,
  isBusy: boolean,
): Translation | undefined {
  const [draft, setDraft] = useState<Draft | undefined>(undefined);
  const latest = useRef({ shown, options });
  latest.current = { shown, options };

  useLayoutEffect(
    () =>
      effect(() => {
        const [request, pane] = [upcoming.value, latest.current];
        const isChange = request !== pane.shown && request?.source === pane.shown.source;
        if (!isChange || !pane.options) return undefined;
        const turn = new AbortController();
        const unmapped = { ...pane.options, sourceMap: false };
        translated(sharedWorker.until(turn.signal), request, unmapped).then(
          (translation) => setDraft({ request, translation }),
          // The pane's own translation tells of a failure.
          () => undefined,
        );
        return () => turn.abort();
      }),
    [],
  );

  const isNewer = draft?.request === shown ? isBusy : draft?.request === upcoming.peek();
  useLayoutEffect(() => {
    if (!isNewer) setDraft(undefined);
  }, [draft, isNewer]);
  return isNewer ? draft?.translation : undefined;
}
