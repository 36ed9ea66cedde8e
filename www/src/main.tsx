// Starts the page: restores the workspace, follows the address, and draws.
import "./styles/index.css";
import { effect } from "@preact/signals";
import { render } from "preact";
import { DEMOS } from "./gallery/demos.ts";
import { watchGestures } from "./intake/gestures.ts";
import { App } from "./shell/app.tsx";
import { watchShortcuts } from "./shell/shortcuts.ts";
import { followAddress } from "./state/address.ts";
import { analysis, keepAnalysing } from "./state/analysis.ts";
import { isListShown, narrowWindow, theme, view } from "./state/layout.ts";
import { current, sources } from "./state/library.ts";
import { keepRechecking } from "./state/rechecking.ts";
import { keepWorkspace } from "./state/workspace.ts";

/** The gallery needs the network for longer: for the full module, and for its demos. */
const GALLERY_HEAD_START_MS = 3000;

async function start(): Promise<void> {
  watchGestures();
  await keepWorkspace();
  current.value ??= sources.value[0] ?? DEMOS[0];
  followAddress();
  keepAnalysing();
  keepRechecking();
  watchShortcuts();
  effect(() => void (document.documentElement.dataset.theme = theme.value));
  narrowWindow.addEventListener("change", ({ matches }) => (isListShown.value = !matches));
  render(<App />, document.body);

  // The offline copy holds every file, so it waits until the first translation has had the network.
  effect(function () {
    if (!analysis.value) return;
    this.dispose();
    setTimeout(keepOfflineCopy, view.peek() === "gallery" ? GALLERY_HEAD_START_MS : 0);
  });
}

function keepOfflineCopy(): void {
  if (!import.meta.env.PROD || !("serviceWorker" in navigator)) return;
  // Private windows refuse it, and the page then needs the network as any other does.
  navigator.serviceWorker.register("service-worker.js").catch(() => undefined);
}

void start();
