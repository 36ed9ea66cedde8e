// A drop-down list of values.
import { element } from "../element.ts";

export function choice<T>(
  label: string,
  values: readonly T[],
  current: T,
  nameOf: (value: T) => string,
  choose: (value: T) => void,
): HTMLSelectElement {
  const select = element("select", { ariaLabel: label, title: label });
  for (const value of values) {
    select.append(element("option", { selected: value === current }, nameOf(value)));
  }
  select.addEventListener("change", () => {
    const value = values[select.selectedIndex];
    if (value !== undefined) choose(value);
  });
  return select;
}
