// The basic controls. Their looks are in styles/controls.css.
import type { ComponentChildren, VNode } from "preact";
import { Icon, type IconName } from "./icon.tsx";

interface ButtonProps {
  /** The text, or with `isIconOnly` the name for tooltips and screen readers. */
  label: string;
  onClick(): void;
  icon?: IconName;
  isIconOnly?: boolean;
  kind?: "primary" | "quiet";
  /** Makes it a toggle. */
  isPressed?: boolean;
  isDisabled?: boolean;
  title?: string;
}

export function Button({ label, icon, isIconOnly, kind, ...rest }: ButtonProps): VNode {
  return (
    <button
      type="button"
      class={classes("button", kind, isIconOnly && "icon-only")}
      aria-label={isIconOnly ? label : undefined}
      aria-pressed={rest.isPressed}
      title={rest.title ?? (isIconOnly ? label : undefined)}
      disabled={rest.isDisabled}
      onClick={() => rest.onClick()}
    >
      {icon && <Icon name={icon} />}
      {!isIconOnly && <span>{label}</span>}
    </button>
  );
}

interface ChoiceProps<T> {
  label: string;
  value: T;
  options: readonly (readonly [value: T, text: string])[];
  onChange(value: T): void;
}

export function Select<T>({ label, value, options, onChange }: ChoiceProps<T>): VNode {
  const choose = (index: number): void => options[index] && onChange(options[index][0]);
  return (
    <select
      aria-label={label}
      title={label}
      onChange={({ currentTarget }) => choose(currentTarget.selectedIndex)}
    >
      {options.map(([each, text]) => (
        <option key={text} selected={each === value}>
          {text}
        </option>
      ))}
    </select>
  );
}

/** A choice among a few, all in sight. */
export function Segmented<T>({ label, value, options, onChange }: ChoiceProps<T>): VNode {
  return (
    <div class="segmented" role="group" aria-label={label}>
      {options.map(([each, text]) => (
        <button
          key={text}
          type="button"
          aria-pressed={each === value}
          onClick={() => onChange(each)}
        >
          {text}
        </button>
      ))}
    </div>
  );
}

interface CheckboxProps {
  label: string;
  isChecked: boolean;
  onChange(isChecked: boolean): void;
}

export function Checkbox({ label, isChecked, onChange }: CheckboxProps): VNode {
  return (
    <label class="checkbox">
      <input
        type="checkbox"
        checked={isChecked}
        onChange={({ currentTarget }) => onChange(currentTarget.checked)}
      />
      {label}
    </label>
  );
}

export type Tone = "success" | "error" | "warning" | "note" | "neutral";

export function Badge({ tone, children }: { tone: Tone; children: ComponentChildren }): VNode {
  return <span class={`badge ${tone}`}>{children}</span>;
}

/** A row of controls at the top of a pane. It wraps. What follows a `<Spacer />` sits at the right. */
export function Toolbar({ children }: { children: ComponentChildren }): VNode {
  return <div class="toolbar">{children}</div>;
}

export function Spacer(): VNode {
  return <span class="spacer" />;
}

/** Fills the rest of a pane and scrolls, by keyboard too. */
export function Scroller(props: { label: string; children: ComponentChildren }): VNode {
  return (
    <div class="scroller" role="group" aria-label={props.label} tabIndex={0}>
      {props.children}
    </div>
  );
}

export function classes(...names: (string | false | undefined)[]): string {
  return names.filter(Boolean).join(" ");
}
