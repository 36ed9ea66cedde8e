// Calls the package off the page's thread. It answers each call with one reply.
import * as stable from "shaderlift";
import * as unstable from "shaderlift/unstable";
import { diagnosticsOf } from "./failure.ts";
import type { Call, Reply } from "./protocol.ts";
import * as tasks from "./tasks.ts";

const exported: Record<string, unknown> = { ...stable, ...unstable, ...tasks };

self.addEventListener("message", async ({ data }: MessageEvent<Call>) => {
  self.postMessage(await answer(data), {});
});

async function answer({ name, parameters }: Call): Promise<Reply> {
  try {
    const work = exported[name] as (...all: unknown[]) => unknown;
    return { value: await work(...parameters) };
  } catch (error) {
    return { diagnostics: diagnosticsOf(error, "translator-unavailable") };
  }
}
