// What changed between two reports.
import type { VNode } from "preact";
import type { Change, Comparison, Status } from "shaderlift/unstable";
import { Button, Spacer } from "../ui/controls.tsx";
import { Busy, Failed } from "../ui/notice.tsx";
import { StatusBadge } from "../ui/status.tsx";
import type { PackageWorker } from "../worker/client.ts";
import { useResult } from "../worker/use-result.ts";
import { type Column, numbers, Table } from "./table.tsx";

const GROUPS = [
  ["broken", "Broken"],
  ["fixed", "Fixed"],
  ["changed", "Changed"],
  ["added", "Added"],
  ["removed", "Removed"],
] as const;

const badge = (status: Status | null): VNode | null => status && <StatusBadge status={status} />;

const CHANGES: Column<Change>[] = [
  { title: "Shader", cell: ({ path }) => path },
  { title: "Before", cell: ({ before }) => badge(before) },
  { title: "After", cell: ({ after }) => badge(after) },
];

const CAUSES: Column<Comparison["causes"][number]>[] = [
  { title: "Cause", cell: ({ name }) => name },
  numbers("Before", ({ before }) => before),
  numbers("After", ({ after }) => after),
];

interface ComparedProps {
  before: File;
  /** Another saved report, or else the report on the loaded shaders. */
  after: Blob;
  worker: PackageWorker;
  onClose(): void;
}

export function Compared({ before, after, worker, onClose }: ComparedProps): VNode {
  const { value, failure } = useResult(
    (call) => call("compare", before, after),
    [before, after],
    worker,
  );
  return (
    <section class="comparison" aria-label="Comparison">
      <div class="report-title">
        <h2>
          From {before.name} to {after instanceof File ? after.name : "the loaded shaders"}
        </h2>
        <Spacer />
        <Button label="Close the comparison" icon="close" onClick={onClose} />
      </div>
      {failure && <Failed title="They cannot be compared" diagnostics={failure} />}
      {!value && !failure && <Busy label="Comparing…" />}
      {value && (
        <>
          <ul class="totals">
            {GROUPS.map(([key, title]) => (
              <li key={key}>
                <p>
                  <strong>{value[key].length.toLocaleString("en")}</strong> {title}
                </p>
              </li>
            ))}
            <li>
              <p>
                <strong>{value.unchanged.toLocaleString("en")}</strong> Unchanged
              </p>
            </li>
          </ul>
          <Table title="Causes that changed" rows={value.causes} columns={CAUSES} />
          {GROUPS.map(([key, title]) => (
            <Table key={key} title={title} rows={value[key]} columns={CHANGES} />
          ))}
        </>
      )}
    </section>
  );
}
