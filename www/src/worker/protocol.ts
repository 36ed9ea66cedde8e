// What passes between the page and a worker: the name of a package function, and its outcome.
import type * as stable from "shaderlift";
import type * as unstable from "shaderlift/unstable";

type Exports = typeof stable & typeof unstable;

/** The package's asynchronous functions, by name. */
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
