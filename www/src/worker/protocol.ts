// What passes between the page and a worker: the name of a package function, and its outcome.
import type * as stable from "shaderlift";
import type * as unstable from "shaderlift/unstable";
import type * as tasks from "./tasks.ts";

type Exports = typeof stable & typeof unstable & typeof tasks;

/** The package's asynchronous functions and the page's own tasks, by name. */
export type Functions = {
  [
    Name in keyof Exports as Exports[Name] extends (...all: never[]) => Promise<unknown>
      ? Name
      : never
  ]: Exports[Name];
};

export interface Call {
  name: string;
  parameters: unknown[];
}

export type Reply = { value: unknown } | { diagnostics: stable.Diagnostic[] };
