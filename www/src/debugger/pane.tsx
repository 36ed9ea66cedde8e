// The debugger: records the wave of the chosen thread in a worker, and hands it to the stepper.
import type { VNode } from "preact";
import type { Stage } from "shaderlift";
import type { PaneProps } from "../panes/registry.ts";
import { captureVersion, currentCapture } from "../preview/capture.ts";
import { analysis } from "../state/analysis.ts";
import { Busy, Failed, Notice } from "../ui/notice.tsx";
import { type Caller, PackageWorker } from "../worker/client.ts";
import { useResult } from "../worker/use-result.ts";
import { type Session, session } from "./session.ts";
import { type Recording, Stepper } from "./stepper.tsx";
import { SubjectForm } from "./subject-form.tsx";
import "./debugger.css";

const worker = new PackageWorker();

async function record(call: Caller, asked: Session): Promise<Recording> {
  const { pinned, subject } = asked;
  const isPinned = pinned && pinned.version === captureVersion.value;
  const { bytes, options } = isPinned ? pinned.capture : await currentCapture();
  const settings = { files: options.files, chip: options.chip };
  const trace = await call("trace", bytes, subject, settings);
  const listings = await call("disassemble", bytes, settings);
  return {
    asked,
    trace,
    lines: listings.find(({ shader }) => shader.stage === trace.stage)?.lines ?? [],
    fetchStretch: (first, signal) =>
      worker.until(signal)("stretch", bytes, trace.subject, first, settings),
  };
}

export default function DebuggerPane({ request }: PaneProps): VNode {
  const asked = session.value?.source === request.source ? session.value : undefined;
  const { isBusy, value, failure } = useResult(
    async (call) => asked && record(call, asked),
    [asked, asked && captureVersion.value],
    worker,
  );
  const recording = value?.asked.source === request.source ? value : undefined;
  const stages = (analysis.value?.listings ?? []).map(({ shader }): Stage => shader.stage);
  const subject = recording && !isBusy ? recording.trace.subject : asked?.subject;
  return (
    <div class="debugger" aria-busy={isBusy}>
      <SubjectForm stages={stages} subject={subject} />
      {!asked ? (
        <Notice title="Step through the machine code">
          {stages.includes("compute")
            ? "Enter a thread's ID above, or pick a word of an output in Preview."
            : "Click a pixel in Preview, or enter a pixel or a vertex above."}{" "}
          Its wave runs on the interpreter, with the preview's inputs.
        </Notice>
      ) : isBusy && recording?.asked !== asked ? (
        <Busy label="Running the machine code…" />
      ) : recording ? (
        <Stepper recording={recording} />
      ) : (
        <Failed title="There is no wave to step through" diagnostics={failure ?? []} />
      )}
    </div>
  );
}
