// What a tab is given, and what it shows.
import type { Diagnostic } from "shaderlift";
import type { Analysis, Overrides } from "../analysis.ts";
import type { Child } from "../element.ts";
import { notice } from "./notice.ts";

export interface PaneContext {
  analysis: Analysis;
  overrides: Overrides;
  /** What the names of downloads start with. */
  stem: string;
  /** The index of the guest shader in view. */
  shader: number;
  /** The name of the module in view. */
  module?: string;
  /** The offset of the instruction that a diagnostic led to. */
  offset?: number;
  view(change: { shader?: number; module?: string }): void;
  reveal(diagnostic: Diagnostic): void;
  override(overrides: Overrides): void;
}

export interface Pane {
  /** Controls and a caption, at the start of the toolbar. */
  tools?: Child[];
  downloads?: Child[];
  body: HTMLElement;
}

/** The pane of something that could not be made. */
export function missing(what: string): Pane {
  return { body: notice(`No ${what}`, "The Diagnostics tab says why.") };
}
