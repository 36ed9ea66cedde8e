// The resources, inputs and outputs of each module, and where the console keeps them.
import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { Binding, Module, Target } from "shaderlift";
import { translated } from "../panes/languages.ts";
import { request } from "../state/analysis.ts";
import { rename, settings } from "../state/library.ts";
import { CommitField } from "../ui/commit-field.tsx";
import { Scroller, Segmented, Spacer, Toolbar } from "../ui/controls.tsx";
import { asJson, DownloadButton, stemOf } from "../ui/download.tsx";
import { Busy, Failed } from "../ui/notice.tsx";
import { useResult } from "../worker/use-result.ts";

const TARGETS: [Target, string][] = [
  ["vulkan", "Vulkan"],
  ["webgpu", "WebGPU"],
];

export default function Bindings(): VNode {
  const asked = request.value;
  const [target, setTarget] = useState<Target>("vulkan");
  const { value, failure, isBusy } = useResult(
    async (call) => asked && translated(call, asked, { to: "spv", target, reflection: true }),
    [asked, target],
  );
  return (
    <div class="pane-body" aria-busy={isBusy}>
      <Toolbar>
        <Segmented label="Target" value={target} options={TARGETS} onChange={setTarget} />
        <span class="muted hint">A new name shows in readable source.</span>
        <Spacer />
        {asked && value && (
          <DownloadButton
            label="reflection"
            fileName={`${stemOf(asked.source.name)}.reflection.json`}
            contents={() => asJson(value.reflection)}
          />
        )}
      </Toolbar>
      {failure && <Failed title="No bindings" diagnostics={failure} />}
      {!value && isBusy && <Busy />}
      {value && (
        <Scroller label="List of bindings">
          <table class="bindings">
            <thead>
              <tr>
                <th>Slot</th>
                <th>Name</th>
                <th>Kind</th>
                <th>Details</th>
              </tr>
            </thead>
            {value.modules.map((module, index) => (
              <Rows
                key={module.name}
                module={module}
                bindings={value.bindings.filter((each) => each.module === index)}
              />
            ))}
          </table>
        </Scroller>
      )}
    </div>
  );
}

function Rows({ module, bindings }: { module: Module; bindings: Binding[] }): VNode {
  const { names = {} } = settings.value.options;
  const size = module.workgroupSize && `, workgroups of ${module.workgroupSize.join(" × ")}`;
  const varyings = [
    ...module.inputs.map((each) => ({ ...each, kind: "input" })),
    ...module.outputs.map((each) => ({ ...each, kind: "output" })),
  ];
  return (
    <tbody>
      <tr>
        <th scope="rowgroup" colSpan={4}>
          {module.name}{" "}
          <span class="muted">
            in {module.form} form{size}
          </span>
        </th>
      </tr>
      {bindings.map(({ group, binding, name, kind, writable, description }) => (
        <tr key={name}>
          <td>
            group {group}, binding {binding}
          </td>
          <td>
            <CommitField
              label={`New name for ${name} in ${module.name}`}
              value={names[name] ?? name}
              onCommit={(typed) => rename(name, typed)}
            />
          </td>
          <td>{kind.replace("-", " ") + (writable ? ", written" : "")}</td>
          <td class="muted">{description}</td>
        </tr>
      ))}
      {varyings.map(({ location, kind, description }, index) => (
        <tr key={index}>
          <td>location {location}</td>
          <td />
          <td>{kind}</td>
          <td class="muted">{description}</td>
        </tr>
      ))}
    </tbody>
  );
}
