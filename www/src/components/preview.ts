// The frame in which the translated WGSL runs on WebGPU.
import type { Run } from "shaderlift/unstable";
import { type Child, element, fill, fillKeepingFocus } from "../element.ts";
import { sharedDevice } from "../gpu.ts";
import type { Demo } from "../source.ts";
import { reasonFor } from "../wording.ts";
import { showAnimation } from "./animation-view.ts";
import { notice } from "./notice.ts";
import { showOutputs } from "./output-view.ts";
import type { Viewport } from "./viewport.ts";

export class Preview {
  readonly #screen = element("div", { className: "screen" });
  readonly #toolbar = element("div", { className: "toolbar" });
  #current = new AbortController();
  readonly root = element(
    "section",
    { className: "preview", ariaLabel: "Preview" },
    this.#screen,
    this.#toolbar,
  );

  showBusy(): void {
    this.#say("Translating…", undefined, true);
  }

  show(run: Run | undefined, demo: Demo | undefined): void {
    if (run) void this.#run(run, demo);
    else this.#say("Nothing to preview", "The Diagnostics tab says why this input cannot run.");
  }

  async #run(run: Run, demo: Demo | undefined): Promise<void> {
    this.#say("Compiling the WGSL…", undefined, true);
    const { signal } = this.#current;
    const fail = (title: string, detail: string): void => {
      if (!signal.aborted) this.#say(title, detail);
    };
    const device = await sharedDevice().catch((error: unknown) =>
      fail("The preview needs WebGPU", `Everything else works, but ${reasonFor(error)}.`),
    );
    if (!device || signal.aborted) return;
    void device.lost.then(({ message }) => fail("The GPU stopped", message));

    const viewport: Viewport = {
      device,
      signal,
      show: (screen, ...tools) => void (signal.aborted || this.#fill(screen, tools, false)),
      fail: (error) => fail("WebGPU could not run this", reasonFor(error)),
    };
    if (demo) showAnimation(viewport, run, demo);
    else await showOutputs(viewport, run).catch(viewport.fail);
  }

  /** Stops whatever is running, and shows a message in its place. */
  #say(title: string, detail?: string, isBusy = false): void {
    this.#current.abort();
    this.#current = new AbortController();
    this.#fill(notice(title, detail), [], isBusy);
  }

  #fill(screen: HTMLElement, tools: Child[], isBusy: boolean): void {
    fill(this.#screen, screen);
    fillKeepingFocus(this.#toolbar, ...tools);
    this.root.ariaBusy = `${isBusy}`;
  }
}
