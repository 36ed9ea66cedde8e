// Checks a shader again when its facts or partners change, so that the list and the report follow.
import { effect } from "@preact/signals";
import { PackageWorker } from "../worker/client.ts";
import { isAnalysing, requestFor } from "./analysis.ts";
import { allSettings, findSource, type Settings, verdicts } from "./library.ts";

export function keepRechecking(): void {
  const worker = new PackageWorker();
  let before = allSettings.peek();
  effect(() => {
    // On few cores it would hold up the text that the user is waiting for.
    if (isAnalysing.value) return;
    for (const [id, chosen] of allSettings.value) {
      const source = chosen === before.get(id) ? undefined : findSource(id);
      if (!source?.stored) continue;
      const earlier = before.get(id) ?? { options: source.stored.overrides ?? {}, partners: [] };
      if (bearing(chosen) === bearing(earlier)) continue;
      requestFor(source, chosen)
        .then(({ bytes, options }) => worker.call("checkBytes", bytes, options))
        .then((verdict) => {
          if (verdicts.peek().has(id)) verdicts.value = new Map(verdicts.peek()).set(id, verdict);
          return undefined;
        })
        // The panes show the same failure when the shader is opened.
        .catch(() => undefined);
    }
    before = allSettings.peek();
  });
}

function bearing({ options, partners }: Pick<Settings, "options" | "partners">): string {
  return JSON.stringify([options.isa, options.facts ?? {}, partners]);
}
