// Links the shader in view with others of its pipeline.
import type { VNode } from "preact";
import { changeSettings, current, findSource, settings, sources } from "../state/library.ts";
import type { Source } from "../state/source.ts";
import { Button } from "../ui/controls.tsx";
import { Dialog } from "../ui/dialog.tsx";
import { SourcePicker } from "../ui/source-picker.tsx";

export function PairDialog({ onClose }: { onClose(): void }): VNode {
  const partners = settings.value.partners.flatMap((id) => findSource(id) ?? []);
  const others = sources.value.filter((each) => each !== current.value && !partners.includes(each));
  const { path, program } = current.value?.stored ?? {};
  const siblings = others.filter(
    ({ stored }) => program && stored?.path === path && stored?.program === program,
  );
  return (
    <Dialog title="Link a pair" onClose={onClose}>
      <p class="muted">
        A vertex and a pixel shader are translated together, with defaults for missing outputs. A
        fetch shader or a second half joins its other half.
      </p>
      {partners.map((partner) => (
        <p key={partner.id} class="partner">
          <span>{partner.name}</span>
          <Button
            label="Unlink"
            onClick={() => link(partners.filter((each) => each !== partner))}
          />
        </p>
      ))}
      {siblings.map((sibling) => (
        <p key={sibling.id} class="partner">
          <span>
            {sibling.name} <span class="muted">is of the same program</span>
          </span>
          <Button label="Link" onClick={() => link([...partners, sibling])} />
        </p>
      ))}
      {others.length > 0 && (
        <SourcePicker
          key={partners.length}
          label="Link with"
          value={undefined}
          among={others}
          onChange={(chosen) => chosen && link([...partners, chosen])}
        />
      )}
      {sources.value.length < 2 && <p>Open the other shader first: drop it on the page.</p>}
      <div class="dialog-actions">
        <Button label="Done" kind="primary" onClick={onClose} />
      </div>
    </Dialog>
  );
}

function link(linked: Source[]): void {
  changeSettings({ partners: linked.map(({ id }) => id) });
}
