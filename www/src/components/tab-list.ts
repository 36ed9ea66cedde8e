// A row of tabs that the arrow keys move along.
import { element, fill } from "../element.ts";

export interface TabList<Name extends string> {
  root: HTMLElement;
  mark(current: Name): void;
  /** Puts a number beside a tab's name, unless it is 0. */
  count(name: Name, count: number): void;
}

export function tabList<Name extends string>(
  names: readonly Name[],
  select: (name: Name) => void,
): TabList<Name> {
  const tabs = names.map((name) =>
    element("button", { role: "tab", onclick: () => select(name) }, name),
  );
  const root = element("div", { className: "tabs", role: "tablist" }, ...tabs);
  root.addEventListener("keydown", (event) => {
    const at = tabs.findIndex((tab) => tab === event.target);
    const to = { ArrowLeft: at - 1, ArrowRight: at + 1, Home: 0, End: -1 }[event.key];
    if (to === undefined) return;
    event.preventDefault();
    const tab = tabs.at(to % tabs.length);
    tab?.focus();
    tab?.click();
  });
  return {
    root,
    mark(current) {
      tabs.forEach((tab, index) => {
        tab.ariaSelected = `${names[index] === current}`;
        tab.tabIndex = names[index] === current ? 0 : -1;
      });
    },
    count(name, count) {
      const tab = tabs[names.indexOf(name)];
      if (tab) fill(tab, name, count > 0 && element("span", { className: "count" }, `${count}`));
    },
  };
}
