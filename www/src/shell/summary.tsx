// The name of the shader in view, how its translation went, and what can be done with it.
import type { VNode } from "preact";
import { chooseShader } from "../state/actions.ts";
import { type Analysis, analysis, isAnalysing } from "../state/analysis.ts";
import { shaderIndex } from "../state/focus.ts";
import { dialog, isListShown, sheet } from "../state/layout.ts";
import { current, settings } from "../state/library.ts";
import { tell, warn } from "../state/messages.ts";
import { Badge, Button, Segmented } from "../ui/controls.tsx";
import { ISA_TITLES } from "../ui/status.tsx";
import { counted } from "../wording.ts";

export function Summary(): VNode {
  const source = current.value;
  const shown = analysis.value?.source === source ? analysis.value : undefined;
  const listings = shown?.listings ?? [];
  const isLinked = settings.value.partners.length > 0;
  return (
    <div class="summary">
      <Button
        label="List of shaders"
        icon="list"
        kind="quiet"
        isIconOnly
        onClick={() => (isListShown.value = !isListShown.value)}
      />
      <h2 class="clip-start" title={source?.name}>
        <bdi>{source?.name}</bdi>
      </h2>
      <p role="status">
        {shown && !isAnalysing.value ? (
          <Outcome {...shown} />
        ) : (
          <Badge tone="neutral">Translating…</Badge>
        )}
      </p>
      <div class="actions">
        {listings.length > 1 && (
          <Segmented
            label="Stage in view"
            value={shaderIndex.value}
            options={listings.map(({ shader }, index) => [index, shader.stage])}
            onChange={chooseShader}
          />
        )}
        {source?.isDemo ? (
          <Button label="Copy link" icon="link" kind="quiet" onClick={copyLink} />
        ) : (
          <Button
            label={isLinked ? "Linked" : "Link a pair"}
            icon="link"
            kind="quiet"
            onClick={() => (dialog.value = "pair")}
          />
        )}
        <Button
          label="Zip"
          title="Download every output as a zip"
          icon="download"
          kind="quiet"
          onClick={() => (dialog.value = "zip")}
        />
      </div>
    </div>
  );
}

function Outcome({ source, listings = [], translation, diagnostics }: Analysis): VNode {
  const shaders = listings.map(({ shader }) => shader);
  const instructions = shaders.reduce((sum, shader) => sum + shader.instructions, 0);
  const time = translation?.timings.reduce((sum, { milliseconds }) => sum + milliseconds, 0);
  const details = [
    shaders[0] && `${ISA_TITLES[shaders[0].isa]} ${shaders.map(({ stage }) => stage).join(" + ")}`,
    shaders[0] && counted(instructions, "instruction"),
    time !== undefined && `${time.toFixed(1)} ms`,
    source.about,
  ];
  const text = details.filter(Boolean).join(" · ");
  return (
    <>
      {translation && <Badge tone="success">Translated</Badge>}
      {(["error", "warning"] as const).map((kind) => {
        const count = diagnostics.filter(({ severity }) => severity === kind).length;
        return (
          count > 0 && (
            <button
              key={kind}
              type="button"
              class={`badge ${kind}`}
              onClick={() => (sheet.value = "diagnostics")}
            >
              {counted(count, kind)}
            </button>
          )
        );
      })}
      <span class="muted details" title={text}>
        {text}
      </span>
    </>
  );
}

async function copyLink(): Promise<void> {
  try {
    await navigator.clipboard.writeText(location.href);
    tell("Copied a link to this demo, with its panes and options.");
  } catch {
    warn("The browser refused the clipboard. The link is in the address bar.");
  }
}
