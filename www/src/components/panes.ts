// The tabs of results. It remembers what is in view, and draws one pane at a time.
import type { Diagnostic } from "shaderlift";
import type { Analysis, Overrides } from "../analysis.ts";
import { element, fillKeepingFocus } from "../element.ts";
import type { Source } from "../source.ts";
import { bindingsPane } from "./bindings-pane.ts";
import { diagnosticsPane } from "./diagnostics-pane.ts";
import { disassemblyPane } from "./disassembly-pane.ts";
import { factsPane } from "./facts-pane.ts";
import { spirvPane, wgslPane } from "./module-pane.ts";
import type { PaneContext } from "./pane.ts";
import { tabList } from "./tab-list.ts";

const PANES = {
  Disassembly: disassemblyPane,
  "SPIR-V": spirvPane,
  WGSL: wgslPane,
  Bindings: bindingsPane,
  Facts: factsPane,
  Diagnostics: diagnosticsPane,
};
type Tab = keyof typeof PANES;
type Reopen = (source: Source, overrides: Overrides) => void;

export class Panes {
  readonly #tabs = tabList(Object.keys(PANES) as Tab[], (tab) => this.#select(tab));
  readonly #panel = element("div", { className: "panel", role: "tabpanel" });
  readonly #reopen: Reopen;
  #tab: Tab = "Disassembly";
  #source: Source | undefined;
  #context: PaneContext | undefined;
  readonly root = element(
    "section",
    { className: "panes", ariaLabel: "Results" },
    this.#tabs.root,
    this.#panel,
  );

  constructor(reopen: Reopen) {
    this.#reopen = reopen;
    this.#select(this.#tab);
  }

  show(source: Source, analysis: Analysis, overrides: Overrides): void {
    const isNew = source !== this.#source;
    // Of a capture's shaders, the last is the one that makes the picture.
    const last = Math.max((analysis.listings?.length ?? 0) - 1, 0);
    this.#source = source;
    this.#context = {
      analysis,
      overrides,
      stem: stemOf(source.name),
      shader: isNew ? last : Math.min(this.#context?.shader ?? last, last),
      view: (change) => this.#change(change, this.#tab),
      reveal: (diagnostic) => this.#reveal(diagnostic),
      override: (changed) => this.#reopen(source, changed),
    };
    this.#tabs.count("Diagnostics", analysis.diagnostics.length);
    this.#select(!analysis.spv && !analysis.wgsl ? "Diagnostics" : this.#tab);
  }

  #reveal({ stage, offset }: Diagnostic): void {
    const listings = this.#context?.analysis.listings ?? [];
    const shader = listings.findIndex((listing) => listing.shader.stage === stage);
    this.#change({ shader: Math.max(shader, 0) }, "Disassembly", offset ?? undefined);
    this.#panel.querySelector<HTMLElement>(".scroller")?.focus();
  }

  #change(change: Partial<PaneContext>, tab: Tab, offset?: number): void {
    this.#context &&= { ...this.#context, ...change, offset };
    this.#select(tab);
  }

  #select(tab: Tab): void {
    this.#tab = tab;
    this.#tabs.mark(tab);
    this.#panel.ariaLabel = tab;
    if (!this.#context) return;
    const { tools = [], downloads = [], body } = PANES[tab](this.#context);
    fillKeepingFocus(
      this.#panel,
      tools.length > 0 &&
        element("div", { className: "toolbar" }, ...tools, element("div", {}, ...downloads)),
      element("div", { className: "scroller", tabIndex: 0 }, body),
    );
  }
}

function stemOf(name: string): string {
  return name.slice(name.lastIndexOf("/") + 1).replace(/\.(ash|bin|json)$/, "");
}
