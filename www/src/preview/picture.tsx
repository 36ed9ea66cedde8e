// A surface on a canvas. A click or an arrow key picks a pixel, and a drag turns the camera.
import type { ComponentChildren, VNode } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { drawSurface, type Look, readTexel, type Surface } from "shaderlift/unstable";
import { debug } from "../debugger/session.ts";
import { Badge, Button, classes, Spacer, Toolbar } from "../ui/controls.tsx";
import { choices, choose } from "./choices.ts";
import { floatText, hexText } from "./numbers.ts";
import { pause } from "./playback.ts";
import { cameraOf, type Staged } from "./staging.ts";
import type { Subject } from "./viewer.tsx";

interface PictureProps {
  staged: Staged;
  subject: Subject;
  bytes: Uint8Array;
  surface: Surface;
  look: Look;
  /** The controls of `look`. */
  children: ComponentChildren;
}

type Pixel = readonly [x: number, y: number];

const STEPS: Record<string, Pixel> = {
  ArrowLeft: [-1, 0],
  ArrowRight: [1, 0],
  ArrowUp: [0, -1],
  ArrowDown: [0, 1],
};
const ZOOMS: Record<string, number> = { "+": 1.1, "=": 1.1, "-": 1 / 1.1 };
/** How far the pointer moves, in CSS pixels, before a click is a drag. */
const SLACK = 4;
const RADIANS_A_PIXEL = 0.01;

function clamp(value: number, least: number, greatest: number): number {
  return Math.min(greatest, Math.max(least, value));
}

function turn(staged: Staged, [across, down]: Pixel, factor = 1): void {
  const { yaw, pitch, zoom } = cameraOf(staged, choices.peek()) ?? { yaw: 0, pitch: 0, zoom: 1 };
  const [right, up] = [across * RADIANS_A_PIXEL, down * RADIANS_A_PIXEL];
  const tilt = clamp(pitch + up, -Math.PI / 2, Math.PI / 2);
  choose({ camera: { yaw: yaw + right, pitch: tilt, zoom: clamp(zoom * factor, 0.05, 20) } });
}

export function Picture({ staged, subject, bytes, surface, look, children }: PictureProps): VNode {
  const canvas = useRef<HTMLCanvasElement>(null);
  const drag = useRef<{ from: Pixel; hasMoved: boolean } | undefined>(undefined);
  const [chosen, setChosen] = useState<Pixel>();
  const [faults, setFaults] = useState(0);
  const [width, height] = surface.size;
  const pixel = chosen && chosen[0] < width && chosen[1] < height ? chosen : undefined;
  const orbits = staged.show.scene.streams.length > 0 && !subject.isInput;
  useLayoutEffect(() => {
    if (canvas.current) setFaults(drawSurface(canvas.current, bytes, surface, look));
  }, [bytes, look, surface.offset, surface.pitch, surface.layout]);

  function pick([x, y]: Pixel): void {
    pause();
    setChosen([clamp(Math.floor(x), 0, width - 1), clamp(Math.floor(y), 0, height - 1)]);
  }

  function onPointerMove({ clientX, clientY }: PointerEvent): void {
    const held = drag.current;
    if (!held || !orbits) return;
    const moved = [clientX - held.from[0], clientY - held.from[1]] as const;
    if (!held.hasMoved && Math.hypot(...moved) < SLACK) return;
    drag.current = { from: [clientX, clientY], hasMoved: true };
    turn(staged, moved);
  }

  function onPointerUp({ clientX, clientY }: PointerEvent): void {
    const box = canvas.current?.getBoundingClientRect();
    if (box && drag.current?.hasMoved === false) {
      pick([
        ((clientX - box.left) / box.width) * width,
        ((clientY - box.top) / box.height) * height,
      ]);
    }
    drag.current = undefined;
  }

  function onKeyDown(event: KeyboardEvent): void {
    const [step, zoom] = [STEPS[event.key], ZOOMS[event.key]];
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    if (step && event.shiftKey && orbits) turn(staged, [15 * step[0], 15 * step[1]]);
    else if (zoom && orbits) turn(staged, [0, 0], zoom);
    else if (step) pick(pixel ? [pixel[0] + step[0], pixel[1] + step[1]] : [width / 2, height / 2]);
    else if (event.key === "Escape" && pixel) setChosen(undefined);
    else return;
    event.preventDefault();
    event.stopPropagation();
  }

  function onWheel(event: WheelEvent): void {
    if (!orbits) return;
    event.preventDefault();
    turn(staged, [0, 0], event.deltaY < 0 ? 1.1 : 1 / 1.1);
  }

  const help = `Arrow keys pick a pixel.${orbits ? " With Shift they turn the camera; plus and minus zoom." : ""}`;
  return (
    <>
      <div class="preview-screen" style={{ "--aspect": width / height }}>
        <div>
          <canvas
            ref={canvas}
            class={classes(orbits && "orbits", !staged.script && "texels")}
            role="img"
            aria-label={`${subject.label}, ${width} by ${height}. ${help}`}
            tabIndex={0}
            onPointerDown={({ button, clientX, clientY, pointerId, currentTarget }) => {
              if (button !== 0) return;
              drag.current = { from: [clientX, clientY], hasMoved: false };
              currentTarget.setPointerCapture(pointerId);
            }}
            onPointerMove={onPointerMove}
            onPointerUp={onPointerUp}
            onPointerCancel={() => (drag.current = undefined)}
            onKeyDown={onKeyDown}
            onWheel={onWheel}
          />
          {pixel && (
            <span
              class="preview-mark"
              style={{
                left: `${(100 * (pixel[0] + 0.5)) / width}%`,
                top: `${(100 * (pixel[1] + 0.5)) / height}%`,
              }}
            />
          )}
        </div>
      </div>
      <Toolbar>
        {children}
        <Spacer />
        {faults > 0 && <Badge tone="error">{faults} not finite</Badge>}
      </Toolbar>
      <div class="preview-pixel" role="status" aria-label="Picked pixel">
        {pixel ? (
          <PixelValue {...{ staged, subject, bytes, surface, pixel }} />
        ) : (
          <span class="muted">
            Click a pixel for its exact value{orbits && ", or drag to orbit"}.
          </span>
        )}
      </div>
    </>
  );
}

function PixelValue(props: Omit<PictureProps, "look" | "children"> & { pixel: Pixel }): VNode {
  const { staged, subject, bytes, surface, pixel } = props;
  const [x, y] = pixel;
  const { values, bits } = readTexel(bytes, surface, x, y);
  const { widths, numeric } = surface.layout;
  const { scene, capture } = staged.show;
  const offset = surface.offset + y * surface.pitch + (x * widths.reduce((a, b) => a + b)) / 8;
  const isTarget = !scene.workgroups && /^(color\d|depth)$/.test(subject.name);
  const follow = (): void =>
    debug(
      isTarget
        ? { kind: "pixel", x, y }
        : { kind: "word", output: subject.name, index: offset >> 2 },
    );
  return (
    <>
      <div>
        <strong class="mono">
          {x}, {y}
        </strong>
        {capture && !subject.isInput && (
          <Button
            label="Debug"
            title="Step through the machine code that made this pixel"
            onClick={follow}
          />
        )}
      </div>
      <dl class="mono">
        {values.map((value, index) => (
          <div key={index}>
            <dt>{"RGBA"[index]}</dt>
            <dd>{numeric.endsWith("int") ? value : floatText(value)}</dd>
            <dd class="muted">{hexText(bits[index]!, Math.ceil(widths[index]! / 4))}</dd>
          </div>
        ))}
      </dl>
    </>
  );
}
