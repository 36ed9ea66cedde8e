// What translation relied on and how it knew, with a field to overrule each fact.
import type { VNode } from "preact";
import type { Fact, Isa } from "shaderlift";
import { analysis } from "../state/analysis.ts";
import { listing, shaderIndex } from "../state/focus.ts";
import { changeOptions, settings, withEntry } from "../state/library.ts";
import { warn } from "../state/messages.ts";
import { CommitField } from "../ui/commit-field.tsx";
import { Badge, Button, Scroller, Select, Spacer, Toolbar } from "../ui/controls.tsx";
import { SidecarButton } from "./sidecar-button.tsx";

const TONES = { given: "success", inferred: "note", assumed: "warning" } as const;
const INSTRUCTION_SETS: [Isa | undefined, string][] = [
  [undefined, "Detect the console"],
  ["rdna2", "PS5 (RDNA 2)"],
  ["maxwell", "Switch (Maxwell)"],
];

export default function Facts(): VNode {
  const { translation, listings = [] } = analysis.value ?? {};
  const shader = translation?.shaders[shaderIndex.value] ?? listing.value?.shader;
  const { facts: overruled = {}, isa } = settings.value.options;
  // Among several shaders, a fact with its stage before it holds for that one alone.
  const keyOf = (name: string): string =>
    shader && listings.length > 1 && !(name in overruled) ? `${shader.stage}.${name}` : name;
  // A value that the translator refused has no fact, but must stay there to be corrected.
  const known = shader?.facts ?? [];
  const others = Object.entries(shader ? overruled : { stage: "", ...overruled }).filter(
    ([key]) => !known.some(({ name }) => key === name || key.endsWith(`.${name}`)),
  );
  const facts = [...known, ...others.map(unlisted)];
  const add = (typed: string): void => {
    const [name = "", ...value] = typed.split("=");
    if (value.length === 0) warn("Write a fact as NAME=VALUE, such as wave=32.");
    else changeOptions({ facts: withEntry(overruled, name.trim(), value.join("=").trim()) });
  };
  const isChanged = Object.keys(overruled).length > 0 || isa !== undefined;
  return (
    <>
      <Toolbar>
        <Select
          label="Console"
          value={isa}
          options={INSTRUCTION_SETS}
          onChange={(to) => changeOptions({ isa: to })}
        />
        <CommitField
          label="Another fact"
          placeholder="another-fact=value"
          value=""
          onCommit={add}
        />
        <span class="muted hint">
          A new value translates again. An empty one is detected again.
        </span>
        <Spacer />
        {isChanged && (
          <Button
            label="Undo changes"
            icon="reset"
            kind="quiet"
            onClick={() => changeOptions({ facts: {}, isa: undefined })}
          />
        )}
        <SidecarButton />
      </Toolbar>
      <Scroller label="List of facts">
        <table class="facts">
          <thead>
            <tr>
              <th>Fact</th>
              <th>Value</th>
              <th>Basis</th>
              <th>Why</th>
            </tr>
          </thead>
          <tbody>
            {facts.map(({ name, value, basis, reason }) => (
              <tr key={name}>
                <th scope="row" class="mono">
                  {name}
                </th>
                <td>
                  <CommitField
                    label={name}
                    value={value}
                    onCommit={(typed) =>
                      changeOptions({ facts: withEntry(overruled, keyOf(name), typed) })
                    }
                  />
                </td>
                <td>{value !== "" && <Badge tone={TONES[basis]}>{basis}</Badge>}</td>
                <td class="muted">{reason}</td>
              </tr>
            ))}
          </tbody>
        </table>
      </Scroller>
    </>
  );
}

function unlisted([name, value]: [string, string]): Fact {
  return {
    name,
    value,
    basis: "given",
    reason: "Diagnostics says if it is needed, or was refused.",
  };
}
