// In a worker: makes and compares reports, and keeps their bulk out of the page's thread.
import {
  type Comparison,
  compareReports,
  type Report,
  report as makeReport,
} from "shaderlift/unstable";

export interface Ranking extends Omit<Report, "inputs"> {
  /** The whole report, as `shaderlift check --json` prints it. */
  json: Blob;
  table: Blob;
}

/** Each input's `check` is JSON. */
export async function rank(
  inputs: { path: string; fingerprint: string | null; check: string }[],
): Promise<Ranking> {
  const { report, table } = await makeReport(
    inputs.map((input) => ({ ...input, check: JSON.parse(input.check) })),
  );
  const { inputs: _, ...totals } = report;
  return {
    ...totals,
    json: new Blob([JSON.stringify(report, null, 2), "\n"]),
    table: new Blob([table]),
  };
}

export async function compare(before: Blob, after: Blob): Promise<Comparison> {
  return (await compareReports(await before.arrayBuffer(), await after.arrayBuffer())).comparison;
}
