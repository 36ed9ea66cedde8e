// The format of the address's fragment. It can name a demo and options, and has no field for a user's file.
import {
  PANE_NAMES,
  type PaneName,
  SHEET_NAMES,
  type SheetName,
  type View,
  VIEWS,
} from "./layout.ts";
import type { Output } from "./output.ts";

const VERSION = 1;

export interface Link {
  view: View;
  /** The rest is about the demo, so it is absent without one. */
  demo?: DemoLink;
}

export interface DemoLink {
  id: string;
  panes: readonly PaneName[];
  sheet?: SheetName;
  output: Output;
  facts: Readonly<Record<string, string>>;
  names: Readonly<Record<string, string>>;
}

export function writeLink({ view, demo }: Link): string {
  const fields: [string, string][] = view === "workbench" ? [] : [["view", view]];
  if (demo) {
    const { id, panes, sheet, output, facts, names } = demo;
    fields.push(["demo", id], ["panes", panes.join(",")]);
    if (sheet) fields.push(["sheet", sheet]);
    if (!output.isReadable) fields.push(["readable", "no"]);
    if (output.isWebGl) fields.push(["glsl", "es"]);
    if (output.isPortable) fields.push(["spirv", "webgpu"]);
    for (const [name, value] of Object.entries(facts)) fields.push([`fact.${name}`, value]);
    for (const [name, value] of Object.entries(names)) fields.push([`name.${name}`, value]);
  }
  if (fields.length === 0) return "";
  return `#v=${VERSION}&${String(new URLSearchParams(fields)).replaceAll("%2C", ",")}`;
}

/**
 * Unknown fields and values are passed over.
 * @throws If the link is of another version.
 */
export function readLink(fragment: string): Link {
  const fields = new URLSearchParams(fragment.replace(/^#/, ""));
  const version = fields.get("v") ?? `${VERSION}`;
  if (version !== `${VERSION}`) {
    throw new Error(`This link is of version ${version}, and this page reads version ${VERSION}.`);
  }
  const view = VIEWS.find((name) => name === fields.get("view")) ?? "workbench";
  const id = fields.get("demo");
  if (id === null) return { view };

  const prefixed = (prefix: string): Record<string, string> =>
    Object.fromEntries(
      [...fields].flatMap(([key, value]) =>
        key.startsWith(prefix) ? [[key.slice(prefix.length), value]] : [],
      ),
    );
  const panes = [...new Set(fields.get("panes")?.split(","))];
  const demo = {
    id,
    panes: panes.flatMap((pane) => PANE_NAMES.find((name) => name === pane) ?? []),
    sheet: SHEET_NAMES.find((name) => name === fields.get("sheet")),
    output: {
      isReadable: fields.get("readable") !== "no",
      isWebGl: fields.get("glsl") === "es",
      isPortable: fields.get("spirv") === "webgpu",
    },
    facts: prefixed("fact."),
    names: prefixed("name."),
  };
  return { view, demo };
}
