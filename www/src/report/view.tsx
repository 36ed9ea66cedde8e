// The triage report on the loaded shaders: what blocks them, and what they use.
import "./report.css";
import { batch, signal } from "@preact/signals";
import type { VNode } from "preact";
import type { RankedCause, Status, Usage } from "shaderlift/unstable";
import { openChosenFolder } from "../intake/gestures.ts";
import { openSourceAt } from "../state/actions.ts";
import { filter } from "../state/filter.ts";
import { isListShown, view } from "../state/layout.ts";
import { sources, verdicts } from "../state/library.ts";
import { warn } from "../state/messages.ts";
import { passedOver, progress } from "../state/progress.ts";
import type { Source } from "../state/source.ts";
import { chooseFiles } from "../ui/choose-files.ts";
import { Button, Spacer } from "../ui/controls.tsx";
import { Quoted } from "../ui/diagnostic-list.tsx";
import { DownloadButton } from "../ui/download.tsx";
import { Busy, Failed, Notice } from "../ui/notice.tsx";
import { ISA_TITLES, STATUSES } from "../ui/status.tsx";
import { counted } from "../wording.ts";
import { type Caller, PackageWorker } from "../worker/client.ts";
import { useResult } from "../worker/use-result.ts";
import { Compared } from "./comparison.tsx";
import type { Ranking } from "./ranking.ts";
import { type Column, numbers, Table } from "./table.tsx";

/** A report's inputs are the sources that it was made from. */
type Ranked = Ranking & { inputs: readonly Source[] };

const FAULTS: [Status, string][] = [
  ["crashed", "These are bugs in shaderlift. Please report them."],
  ["unsupported", "shaderlift cannot translate these yet."],
  ["needs-context", "These would translate with a capture, or with a fact that the dump lacks."],
  ["bad-input", "These files are damaged, or are not what they seem."],
];

const worker = new PackageWorker();
/** Saved reports, the older first. A single one is compared with the loaded shaders. */
const saved = signal<File[]>([]);

export default function ReportView(): VNode {
  const isLoading = progress.value !== undefined;
  const { value, failure, isBusy } = useResult(
    async (call) => (isLoading || sources.value.length === 0 ? undefined : ranked(call)),
    [isLoading || verdicts.value],
    worker,
  );
  const [before, after = value?.json] = saved.value;
  async function compare(): Promise<void> {
    const files = await chooseFiles({ multiple: true, accept: ".json" });
    if (files.length === 1 && !value)
      warn("Choose two reports, or open shaders to compare with one.");
    saved.value = files.toSorted((a, b) => a.lastModified - b.lastModified).slice(-2);
  }
  return (
    <div class="report" aria-busy={isBusy}>
      {before && after && (
        <Compared
          before={before}
          after={after}
          worker={worker}
          onClose={() => (saved.value = [])}
        />
      )}
      <div class="report-title">
        <h2>{value ? headline(value) : "Report"}</h2>
        <Spacer />
        <Button label="Compare with a saved report" onClick={compare} />
        {value && (
          <DownloadButton label=".json" fileName="report.json" contents={() => value.json} />
        )}
        {value && (
          <DownloadButton label=".txt" fileName="report.txt" contents={() => value.table} />
        )}
      </div>
      {value && <Findings {...value} />}
      {failure && <Failed title="No report" diagnostics={failure} />}
      {!value && (isBusy || isLoading) && <Busy label="Checking the shaders…" />}
      {!isLoading && sources.value.length === 0 && (
        <Notice title="Find what keeps a game’s shaders from translating">
          <p>
            Drop a folder of dumps, a shader cache or a zip on the page. The report ranks each cause
            by how many shaders it blocks, and lists the instructions and features that they use.
          </p>
          <Button label="Choose a folder" icon="folder" kind="primary" onClick={openChosenFolder} />
        </Notice>
      )}
      <Table
        title="Passed over"
        about="These files hold no shader."
        rows={passedOver.value}
        columns={[
          { title: "File", cell: ({ name }) => name },
          {
            title: "Why",
            cell: ({ diagnostic: { message, help } }) => [message, help].filter(Boolean).join("; "),
          },
        ]}
      />
    </div>
  );
}

async function ranked(call: Caller): Promise<Ranked> {
  const inputs = sources.value;
  const checked = inputs.map(({ id, name, stored }) => {
    const { check = "null", fingerprint = stored?.fingerprint ?? null } =
      verdicts.value.get(id) ?? {};
    return { path: name, fingerprint, check };
  });
  return { ...(await call("rank", checked)), inputs };
}

function headline({ translated, failed }: Ranking): string {
  return `Translated ${translated.toLocaleString("en")} of ${counted(translated + failed, "shader")}`;
}

function Findings(report: Ranked): VNode {
  const { statuses, distinct, inputs } = report;
  const counts = Object.entries(statuses) as [Status, number][];
  const causes = causeColumns(inputs, distinct);
  return (
    <>
      <div class="shares" aria-hidden="true">
        {counts.map(
          ([status, count]) =>
            count > 0 && (
              <span key={status} class={STATUSES[status].tone} style={{ flexGrow: count }} />
            ),
        )}
      </div>
      <ul class="totals">
        {counts
          .filter(([status, count]) => status !== "crashed" || count > 0)
          .map(([status, count]) => (
            <li key={status} class={count > 0 ? STATUSES[status].tone : "neutral"}>
              <button type="button" title="List these shaders" onClick={() => listByStatus(status)}>
                <strong>{count.toLocaleString("en")}</strong> {STATUSES[status].title}
              </button>
            </li>
          ))}
      </ul>
      {distinct < inputs.length && (
        <p class="muted">
          {counted(distinct, "shader")} are distinct. Below the heading, a shader’s copies are not
          counted.
        </p>
      )}
      {FAULTS.map(([status, about]) => (
        <Table
          key={status}
          title={STATUSES[status].title}
          about={about}
          rows={report.causes.filter((cause) => cause.status === status)}
          columns={[...causes, numbers<RankedCause>("Only cause", ({ alone }) => alone)]}
        />
      ))}
      <Table
        title="Warnings"
        about="What was assumed or approximated."
        rows={report.warnings}
        columns={causes}
      />
      <div class="side-by-side">
        <Table
          title="Features"
          rows={report.features}
          columns={[{ title: "Feature", cell: ({ name }) => name }, ...USAGE]}
        />
        <Table
          title="Instructions"
          rows={report.instructions}
          columns={[OPCODE, numbers<Usage>("Uses", ({ count }) => count), ...USAGE]}
        />
      </div>
    </>
  );
}

const USAGE: Column<Usage>[] = [
  numbers("Shaders", ({ shaders }) => shaders),
  numbers("Failed", ({ failed }) => failed),
];

const OPCODE: Column<Usage> = {
  title: "Opcode",
  cell: ({ name, isa }) => (
    <>
      <code>{name}</code> <span class="muted">{isa && ISA_TITLES[isa]}</span>
    </>
  ),
};

function causeColumns(inputs: readonly Source[], total: number): Column<RankedCause>[] {
  /** Lists the shaders that have a cause, and goes to where it first occurs. */
  function show({ name, example, inputs: indices }: RankedCause): void {
    const having = indices.flatMap((index) => inputs[index] ?? []);
    const first = having.find((source) => source.name === example.path);
    batch(() => {
      filter.value = { search: "", cause: { name, ids: new Set(having.map(({ id }) => id)) } };
      if (first) openSourceAt(first, example.stage, example.offset);
    });
  }
  const cause = (row: RankedCause): VNode => (
    <>
      <button
        type="button"
        class="link"
        title="Go to the first, and list the others"
        onClick={() => show(row)}
      >
        <Quoted text={row.name} />
      </button>{" "}
      <code class="muted">{row.code}</code>
      {row.example.help && (
        <p class="muted">
          <Quoted text={row.example.help} />
        </p>
      )}
    </>
  );
  const blocked = ({ shaders, status }: RankedCause): VNode => (
    <>
      {shaders.toLocaleString("en")}
      <span class={`share ${STATUSES[status].tone}`}>
        <span style={{ width: `${(100 * shaders) / total}%` }} />
      </span>
    </>
  );
  return [
    { title: "Cause", cell: cause },
    { title: "Shaders", cell: blocked, isNumber: true },
  ];
}

function listByStatus(status: Status): void {
  filter.value = { search: "", status };
  isListShown.value = true;
  view.value = "workbench";
}
