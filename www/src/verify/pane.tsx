// Verify: one button that shows whether the translation computes what the machine code does.
import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { Verdict } from "shaderlift/unstable";
import type { PaneProps } from "../panes/registry.ts";
import { captureVersion, currentCapture } from "../preview/capture.ts";
import { distinct } from "../state/analysis.ts";
import { changeOutput, output } from "../state/output.ts";
import { Button, Checkbox, Scroller, Toolbar } from "../ui/controls.tsx";
import { DiagnosticList } from "../ui/diagnostic-list.tsx";
import { Icon, type IconName } from "../ui/icon.tsx";
import { Busy, Failed, Notice } from "../ui/notice.tsx";
import { PackageWorker } from "../worker/client.ts";
import { useResult } from "../worker/use-result.ts";
import { OutputView, TONES } from "./output-view.tsx";
import { type Outcome, runBoth } from "./run.ts";
import "./verify.css";

const worker = new PackageWorker();

/** Few enough for the interpreter to shade in seconds. */
const MOST_PIXELS = 128 * 72;

const SUMMARIES: Record<Verdict, [IconName, string, string]> = {
  agrees: [
    "check",
    "The translation agrees with the machine code",
    "This holds for these inputs. Others may take other paths through the shader.",
  ],
  differs: [
    "error",
    "The translation differs from the machine code",
    "Click a difference to step through the thread that wrote it.",
  ],
  unproven: [
    "warning",
    "Nothing was proven",
    "With these inputs the shader changes no output, or writes only NaNs and undefined words. Change them in Preview.",
  ],
};

export default function VerifyPane({ request }: PaneProps): VNode {
  const readable = output.value.isReadable;
  const [order, setOrder] = useState<{ inputs: unknown[] } | undefined>(undefined);
  // A verdict is only about the inputs that it was reached with.
  const inputs = [request, captureVersion.value, readable];
  const asked = order?.inputs.every((each, index) => each === inputs[index]) ? order : undefined;
  const { isBusy, value, failure } = useResult(
    async (call) => asked && runBoth(call, await currentCapture(MOST_PIXELS), readable),
    [asked],
    worker,
  );
  const isRunning = asked !== undefined && isBusy;
  return (
    <div class="verify">
      <Toolbar>
        <Button
          label={isRunning ? "Stop" : "Verify"}
          icon={isRunning ? "close" : "play"}
          kind={isRunning ? undefined : "primary"}
          onClick={() => setOrder(isRunning ? undefined : { inputs })}
        />
        <Checkbox
          label="Readable WGSL"
          isChecked={readable}
          onChange={(isReadable) => changeOutput({ isReadable })}
        />
      </Toolbar>
      {!asked ? (
        <Notice title="Is the translation right?">
          Verify runs the original machine code on the interpreter and the WGSL on your GPU, both
          with the preview's inputs, and compares every word that they write.
        </Notice>
      ) : isBusy ? (
        <Busy label="Running the machine code and its translation…" />
      ) : value ? (
        <Findings outcome={value} />
      ) : (
        <Failed title="The two could not be compared" diagnostics={failure ?? []} />
      )}
    </div>
  );
}

function Findings({ outcome }: { outcome: Outcome }): VNode {
  const [icon, title, advice] = SUMMARIES[outcome.verdict];
  const order: Verdict[] = ["differs", "agrees", "unproven"];
  return (
    <Scroller label="Findings">
      <div class={`verdict ${TONES[outcome.verdict]}`} role="alert">
        <Icon name={icon} />
        <div>
          <strong>{title}</strong>
          <p>{advice}</p>
        </div>
      </div>
      {outcome.outputs
        .toSorted((a, b) => order.indexOf(a.verdict) - order.indexOf(b.verdict))
        .map((each) => (
          <OutputView key={each.name} output={each} outcome={outcome} />
        ))}
      <DiagnosticList diagnostics={distinct(outcome.warnings)} />
    </Scroller>
  );
}
