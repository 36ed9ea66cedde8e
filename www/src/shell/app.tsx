// The whole page: the header, one of the views, and what floats above them.
import type { ComponentType, VNode } from "preact";
import { isDragging } from "../intake/gestures.ts";
import { isAnalysing } from "../state/analysis.ts";
import { dialog, isListShown, view } from "../state/layout.ts";
import { progress } from "../state/progress.ts";
import { Button } from "../ui/controls.tsx";
import { Icon } from "../ui/icon.tsx";
import { lazy } from "../ui/lazy.tsx";
import { counted } from "../wording.ts";
import { Header } from "./header.tsx";
import { HelpDialog } from "./help-dialog.tsx";
import { PairDialog } from "./pair-dialog.tsx";
import { PaneBar, PaneRow } from "./pane-row.tsx";
import { PasteDialog } from "./paste-dialog.tsx";
import { Sheets } from "./sheets.tsx";
import { RemoveDialog, Sidebar } from "./sidebar.tsx";
import { Summary } from "./summary.tsx";
import { Toasts } from "./toasts.tsx";

const VIEWS = {
  workbench: Workbench,
  report: lazy(async () => (await import("../report/view.tsx")).default),
  gallery: lazy(async () => (await import("../gallery/view.tsx")).default),
};

const DIALOGS: Record<NonNullable<typeof dialog.value>, ComponentType<{ onClose(): void }>> = {
  help: HelpDialog,
  pair: PairDialog,
  paste: PasteDialog,
  remove: RemoveDialog,
  zip: lazy(async () => (await import("../archive/zip-dialog.tsx")).ZipDialog),
};

export function App(): VNode {
  const View = VIEWS[view.value];
  const Dialog = dialog.value && DIALOGS[dialog.value];
  return (
    <>
      <Header />
      <Loading />
      <main key={view.value} class={`${view.value}-view`}>
        <View />
      </main>
      <div class="floating">{Dialog && <Dialog onClose={() => (dialog.value = undefined)} />}</div>
      <Toasts />
      {isDragging.value && (
        <div class="drop-zone">
          <Icon name="download" />
          Drop to open
        </div>
      )}
    </>
  );
}

function Workbench(): VNode {
  return (
    <>
      {isListShown.value && <Sidebar />}
      <div class="bench" aria-busy={isAnalysing.value}>
        <Summary />
        <PaneBar />
        <PaneRow />
        <Sheets />
      </div>
    </>
  );
}

function Loading(): VNode | null {
  if (!progress.value) return null;
  const { done, total, stop } = progress.value;
  return (
    <section class="loading" aria-label="Opening files" aria-busy="true">
      <span>
        Checked {done.toLocaleString("en")} of {counted(total, "shader")}
      </span>
      <progress aria-label="Checking shaders" value={done} max={total} />
      <Button label="Stop" kind="quiet" onClick={stop} />
    </section>
  );
}
