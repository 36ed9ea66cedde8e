// The textures that the shader reads. Each takes a picture that is dropped on it or chosen.
import type { VNode } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { drawSurface, type SetUp, type View } from "shaderlift/unstable";
import { chooseFiles } from "../ui/choose-files.ts";
import { Button } from "../ui/controls.tsx";
import { choices, chooseSetUp } from "./choices.ts";
import type { Staged } from "./staging.ts";

type Picture = NonNullable<SetUp["pictures"]>[string];

/** A larger picture is scaled down to this. */
const MAX_EDGE = 512;

async function decode(file: File): Promise<Picture> {
  const bitmap = await createImageBitmap(file, { colorSpaceConversion: "none" });
  const scale = Math.min(1, MAX_EDGE / Math.max(bitmap.width, bitmap.height));
  const shrink = (edge: number): number => Math.max(1, Math.round(edge * scale));
  const size = [shrink(bitmap.width), shrink(bitmap.height)] as const;
  const context = new OffscreenCanvas(...size).getContext("2d");
  if (!context) throw new Error("the browser gave no canvas");
  context.imageSmoothingQuality = "high";
  context.drawImage(bitmap, 0, 0, ...size);
  bitmap.close();
  return { size, texels: context.getImageData(0, 0, ...size).data };
}

export function Textures({ staged }: { staged: Staged }): VNode | null {
  const { textures, files, standIns } = staged.show.scene;
  if (textures.length === 0) return null;
  return (
    <details class="preview-section" open>
      <summary>Textures</summary>
      <p class="muted">
        Drop a picture on a texture{!standIns && "; it is scaled to the captured size"}.
      </p>
      {textures.map(({ name, view }) => (
        <Slot key={name} name={name} view={view} bytes={view ? files[view.name] : undefined} />
      ))}
    </details>
  );
}

function Slot({
  name,
  view,
  bytes,
}: {
  name: string;
  view: View | null;
  bytes?: Uint8Array;
}): VNode {
  const canvas = useRef<HTMLCanvasElement>(null);
  const [refused, setRefused] = useState<string>();
  const surface = view?.surface;
  const { [name]: own, ...others } = choices.value.setUp.pictures ?? {};
  useLayoutEffect(() => {
    if (canvas.current && bytes && surface) drawSurface(canvas.current, bytes, surface);
  }, [bytes]);

  async function take([file]: Iterable<File>): Promise<void> {
    if (!file || !surface) return;
    const picture = await decode(file).catch(() => undefined);
    setRefused(picture ? undefined : `${file.name} is not a picture that this browser reads.`);
    if (picture) chooseSetUp({ pictures: { ...choices.peek().setUp.pictures, [name]: picture } });
  }

  function onDrop(event: DragEvent): void {
    event.preventDefault();
    event.stopPropagation();
    void take(event.dataTransfer?.files ?? []);
  }

  return (
    <div
      class="preview-texture"
      role="group"
      aria-label={name}
      onDragOver={(event) => event.preventDefault()}
      onDrop={onDrop}
    >
      {surface && <canvas ref={canvas} aria-hidden="true" />}
      <div>
        <div class="mono">{name}</div>
        <div class="muted">
          {surface ? surface.size.join(" × ") : "Its format takes no picture."}
        </div>
        {refused && <p role="alert">{refused}</p>}
      </div>
      {own && (
        <Button
          label={`Remove the picture of ${name}`}
          icon="reset"
          isIconOnly
          kind="quiet"
          onClick={() => chooseSetUp({ pictures: others })}
        />
      )}
      {surface && (
        <Button
          label="Choose…"
          onClick={() => void chooseFiles({ accept: "image/*" }).then(take)}
        />
      )}
    </div>
  );
}
