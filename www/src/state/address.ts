// Keeps the address and the state in step, so that links, Back and Forward work.
import { batch, computed, effect } from "@preact/signals";
import { DEMOS } from "../gallery/demos.ts";
import { reasonFor } from "../wording.ts";
import { openSource } from "./actions.ts";
import { openPanes, sheet, view } from "./layout.ts";
import { changeOptions, current, findSource, settings } from "./library.ts";
import { type DemoLink, readLink, writeLink } from "./link.ts";
import { warn } from "./messages.ts";
import { output } from "./output.ts";

const fragment = computed(() => {
  const source = current.value;
  if (view.value !== "workbench" || !source?.isDemo) return writeLink({ view: view.value });
  const { facts = {}, names = {} } = settings.value.options;
  const shown = { panes: openPanes.value, sheet: sheet.value, output: output.value };
  return writeLink({ view: view.value, demo: { id: source.id, ...shown, facts, names } });
});

export function followAddress(): void {
  let isFollowing = true;
  const follow = (): void => {
    isFollowing = true;
    batch(applyAddress);
    isFollowing = false;
  };
  follow();
  addEventListener("popstate", follow);

  // Another view or demo is a step in the history. Any other change only amends the step.
  let step: string | undefined;
  effect(() => {
    const source = current.value;
    const next = `${view.value} ${source?.isDemo ? source.id : ""}`;
    const address = location.pathname + location.search + fragment.value;
    const isNewStep = step !== undefined && next !== step && !isFollowing;
    history[isNewStep ? "pushState" : "replaceState"](source?.id, "", address);
    step = next;
    document.title = source ? `${source.name} · shaderlift` : "shaderlift";
  });
}

function applyAddress(): void {
  try {
    const link = readLink(location.hash);
    const visited = findSource(history.state);
    if (link.demo) applyDemo(link.demo);
    else if (visited) openSource(visited);
    view.value = link.view;
  } catch (error) {
    warn(reasonFor(error));
  }
}

function applyDemo({ id, facts, names, ...shown }: DemoLink): void {
  const demo = DEMOS.find((each) => each.id === id);
  if (!demo) throw new Error(`The gallery has no demo called “${id}”.`);
  openSource(demo);
  changeOptions({ facts, names });
  if (shown.panes.length > 0) openPanes.value = shown.panes;
  sheet.value = shown.sheet;
  output.value = shown.output;
}
