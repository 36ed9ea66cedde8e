// A titled table that shows its first rows, and more on request.
import type { ComponentChildren, VNode } from "preact";
import { useState } from "preact/hooks";
import { Button, classes } from "../ui/controls.tsx";
import { counted } from "../wording.ts";

const FIRST_ROWS = 12;
const MORE_ROWS = 200;

export interface Column<Row> {
  title: string;
  cell(row: Row): ComponentChildren;
  isNumber?: boolean;
}

interface TableProps<Row> {
  title: string;
  about?: string;
  rows: readonly Row[];
  columns: Column<Row>[];
}

/** Nothing, without rows. */
export function Table<Row>({ title, about, rows, columns }: TableProps<Row>): VNode | null {
  const [limit, setLimit] = useState(FIRST_ROWS);
  if (rows.length === 0) return null;
  return (
    <section class="card" aria-label={title}>
      <h3>{title}</h3>
      {about && <p class="muted">{about}</p>}
      <table>
        <thead>
          <tr>
            {columns.map((column) => (
              <th key={column.title} class={classes(column.isNumber && "number")}>
                {column.title}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.slice(0, limit).map((row, index) => (
            <tr key={index}>
              {columns.map((column) => (
                <td key={column.title} class={classes(column.isNumber && "number")}>
                  {column.cell(row)}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
      {rows.length > limit && (
        <Button
          label={`Show more (${counted(rows.length - limit, "row")} left)`}
          kind="quiet"
          onClick={() => setLimit(limit + MORE_ROWS)}
        />
      )}
    </section>
  );
}

export function numbers<Row>(title: string, value: (row: Row) => number | undefined): Column<Row> {
  return { title, isNumber: true, cell: (row) => value(row)?.toLocaleString("en") };
}
