// The preview: runs the shader in view, shows its outputs, and lets the user change its inputs.
import { useComputed } from "@preact/signals";
import type { VNode } from "preact";
import { useEffect, useLayoutEffect } from "preact/hooks";
import type { PaneProps } from "../panes/registry.ts";
import { Button, Scroller } from "../ui/controls.tsx";
import { Busy, Failed } from "../ui/notice.tsx";
import { useResult } from "../worker/use-result.ts";
import { choices, hasChoices, playingAt, resetChoices } from "./choices.ts";
import { Constants } from "./constants.tsx";
import { fault, isBehind, keepRunning, shown } from "./playback.ts";
import { SetUpPanel } from "./set-up.tsx";
import { stageRequest } from "./staging.ts";
import { Textures } from "./textures.tsx";
import { Timeline } from "./timeline.tsx";
import { Viewer } from "./viewer.tsx";
import "./preview.css";

export default function PreviewPane({ request }: PaneProps): VNode {
  const setUp = useComputed(() => choices.value.setUp).value;
  const staging = useResult((_, signal) => stageRequest(request, setUp, signal), [request, setUp]);
  const latest = staging.isBusy ? undefined : staging.value;
  useLayoutEffect(() => latest && keepRunning(latest), [latest]);
  useEffect(() => forgetFrame, []);

  const drawn = useComputed(() => shown.value?.staged).value;
  const failure = staging.isBusy ? undefined : (staging.failure ?? fault.value);
  // The controls stay while a new set-up is staged, and where it fails, so that it can be undone.
  const controlled = failure ? (latest ?? drawn) : drawn;
  const staged = controlled?.request.source === request.source ? controlled : undefined;
  return (
    <div class="preview" aria-busy={staging.isBusy || (!!latest && isBehind.value)}>
      {failure && <Failed title="This shader cannot be run" diagnostics={failure} />}
      {!failure &&
        (staged ? (
          <Viewer key={request.source.id} staged={staged} />
        ) : (
          <Busy label="Translating and running…" />
        ))}
      {staged && <Timeline staged={staged} />}
      {staged && (
        <Scroller label="Inputs">
          <SetUpPanel staged={staged} />
          <Constants staged={staged} />
          <Textures staged={staged} />
        </Scroller>
      )}
      {failure && !staged && hasChoices() && (
        <Button label="Reset the preview" icon="reset" onClick={resetChoices} />
      )}
    </div>
  );
}

function forgetFrame(): void {
  shown.value = fault.value = playingAt.value = undefined;
}
