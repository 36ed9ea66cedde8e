// What is drawn or dispatched, where it runs, and the export of it all as a capture.
import { useComputed } from "@preact/signals";
import type { VNode } from "preact";
import { CAPTURE_FILE, type Mesh, type Size } from "shaderlift/unstable";
import { CommitField } from "../ui/commit-field.tsx";
import { Badge, Button, Select, Spacer } from "../ui/controls.tsx";
import { saveFile, stemOf } from "../ui/download.tsx";
import { chooseSetUp, hasChoices, resetChoices } from "./choices.ts";
import { shown } from "./playback.ts";
import type { Staged } from "./staging.ts";

const MESHES: [Mesh, string][] = [
  ["screen", "Full screen"],
  ["plane", "Plane"],
  ["cube", "Cube"],
  ["sphere", "Sphere"],
  ["torus", "Torus"],
];
const SIZES: Size[] = [
  [16, 16],
  [64, 64],
  [128, 128],
  [256, 256],
  [512, 512],
  [1024, 1024],
  [320, 180],
  [640, 360],
  [960, 540],
  [1920, 1080],
];
/** What every device can dispatch along an axis. */
const MAX_WORKGROUPS = 65_535;
const MAX_VERTICES = 1 << 20;

/** The very files that the frame in view was made from, in one folder. */
async function exportCapture(name: string): Promise<void> {
  const [stem, files] = [stemOf(name), shown.peek()?.frame.files ?? {}];
  const { zipSync } = await import("fflate");
  const zip = zipSync(
    Object.fromEntries(Object.entries(files).map(([file, bytes]) => [`${stem}/${file}`, bytes])),
  );
  saveFile(`${stem}.capture.zip`, zip as Uint8Array<ArrayBuffer>);
}

function chooseWorkgroups(text: string): void {
  const [x = 1, y = 1, z = 1] = (text.match(/\d+/g) ?? []).map((count) =>
    Math.min(Number(count), MAX_WORKGROUPS),
  );
  chooseSetUp({ workgroups: [x, y, z] });
}

function chooseVertices(text: string): void {
  if (/^\d+$/.test(text)) chooseSetUp({ vertices: Math.min(Number(text), MAX_VERTICES) });
}

export function SetUpPanel({ staged }: { staged: Staged }): VNode {
  const { size, mesh, vertices, workgroups, varyings, standIns, files } = staged.show.scene;
  const fallback = useComputed(() => shown.value?.frame.fallback).value;
  const sizes = new Map(
    [...(size ? [size] : []), ...SIZES].map((each) => [each.join(" × "), each]),
  );
  return (
    <div class="preview-section">
      <div class="preview-row">
        {standIns && (
          <span title="The input has no constants, textures or vertices, so these are made up.">
            <Badge tone="warning">stand-in inputs</Badge>
          </span>
        )}
        <Badge tone={fallback ? "note" : "neutral"}>
          {fallback ? "on the interpreter" : "on WebGPU"}
        </Badge>
        <Spacer />
        {CAPTURE_FILE in files && (
          <Button
            label="Export capture"
            icon="download"
            title="A zip of this set-up, which `shaderlift run` replays"
            onClick={() => void exportCapture(staged.request.source.name)}
          />
        )}
      </div>
      {fallback && <p role="status">The interpreter ran the machine code, because {fallback}.</p>}
      <div class="preview-row">
        {size && (
          <label>
            Size
            <Select
              label="Size"
              value={size.join(" × ")}
              options={[...sizes.keys()].map((text) => [text, text])}
              onChange={(text) => chooseSetUp({ size: sizes.get(text) })}
            />
          </label>
        )}
        {mesh && (
          <label>
            Mesh
            <Select
              label="Mesh"
              value={mesh}
              options={MESHES}
              onChange={(each) => chooseSetUp({ mesh: each })}
            />
          </label>
        )}
        {vertices !== null && (
          <label>
            Vertices
            <CommitField label="Vertices" value={String(vertices)} onCommit={chooseVertices} />
          </label>
        )}
        {varyings.length > 1 && (
          <label>
            Colour
            <Select
              label="Colour"
              value={staged.setUp.varying ?? varyings[0]}
              options={varyings.map((location) => [location, `output ${location}`])}
              onChange={(varying) => chooseSetUp({ varying })}
            />
          </label>
        )}
        {workgroups && (
          <label>
            Workgroups
            <CommitField
              label="Workgroups"
              value={workgroups.join(" × ")}
              onCommit={chooseWorkgroups}
            />
          </label>
        )}
        <Spacer />
        <Button
          label="Reset the preview"
          icon="reset"
          isIconOnly
          kind="quiet"
          isDisabled={!hasChoices()}
          onClick={resetChoices}
        />
      </div>
    </div>
  );
}
