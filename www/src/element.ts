// Builds elements. Strings become text nodes, so nothing from a file is ever read as HTML.

export type Child = Node | string | false | null | undefined;

type Tags = HTMLElementTagNameMap;
type Properties<Tag extends keyof Tags> = Partial<Omit<Tags[Tag], "innerHTML" | "outerHTML">>;

export function element<Tag extends keyof Tags>(
  tag: Tag,
  properties: Properties<Tag> = {},
  ...children: Child[]
): Tags[Tag] {
  const made = Object.assign(document.createElement(tag), properties);
  fill(made, ...children);
  return made;
}

/** Replaces an element's children. Absent ones are skipped, so they can be conditional. */
export function fill(parent: Element, ...children: Child[]): void {
  parent.replaceChildren(...children.filter((child): child is Node | string => Boolean(child)));
}

/** Like {@link fill}, and a control that had the keyboard passes it to its namesake. */
export function fillKeepingFocus(parent: Element, ...children: Child[]): void {
  const focused = parent.querySelector(":focus")?.ariaLabel;
  fill(parent, ...children);
  const controls = [...parent.querySelectorAll<HTMLElement>("[aria-label]")];
  controls.find(({ ariaLabel }) => ariaLabel === focused)?.focus();
}
