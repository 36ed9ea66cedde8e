// The gallery: every demo, running from its machine code, one click from the workbench.
import type { VNode } from "preact";
import { useEffect, useMemo, useRef, useState } from "preact/hooks";
import { type GpuKind, gpuKind, type Size } from "shaderlift/unstable";
import { wantsCalm } from "../preview/playback.ts";
import { openSource } from "../state/actions.ts";
import { showPane } from "../state/layout.ts";
import { Button, classes } from "../ui/controls.tsx";
import { sharedWorker } from "../worker/client.ts";
import { type Demo, DEMOS, type Program } from "./demos.ts";
import { Projector, type Screen } from "./projector.ts";
import "./gallery.css";

const SHELVES = [
  ["PS5", "AMD RDNA 2 machine code"],
  ["Switch", "NVIDIA Maxwell machine code"],
] as const;

/** The stage that does the work, where it is not the pixel shader. */
const STAGES: Partial<Record<Program, string>> = {
  water: "vertex",
  atmosphere: "compute",
  wireframe: "geometry",
  rounded: "tessellation",
};

const NOTES: Record<GpuKind, string> = {
  hardware: "Click one to read its code, change its constants or step through a pixel.",
  software: "This browser draws without a GPU, so a demo below runs only while you point at it.",
  none: "This browser has no WebGPU, so these are stills. The workbench runs them on the interpreter.",
};

const CARD_SIZE: Size = [320, 180];

function open(demo: Demo): void {
  openSource(demo);
  showPane("preview");
}

export default function Gallery(): VNode {
  const projector = useMemo(() => new Projector(), []);
  const [gpu, setGpu] = useState<GpuKind>();
  const [isPlaying, setPlaying] = useState(!wantsCalm.matches);
  useEffect(() => {
    void gpuKind().then(setGpu);
    // The demos need this module, which can load while the GPU starts. A failure shows when they do.
    if (isPlaying && "gpu" in navigator)
      sharedWorker.call("initialize", { full: true }).catch(() => undefined);
    return () => projector.close();
  }, []);
  const runs = isPlaying && gpu !== undefined && gpu !== "none";
  const featured = DEMOS[0]!;
  return (
    <div class="gallery">
      <section class="gallery-hero">
        <div>
          <h2>Console shaders, running in your browser</h2>
          <p>
            These {DEMOS.length} demos are PS5 and Switch machine code. This page decodes each one,
            translates it to WGSL and runs it on WebGPU. It has no copy of their source.
          </p>
          <p class="muted">{NOTES[gpu ?? "hardware"]}</p>
          <div class="gallery-actions">
            <Button label={`Open ${featured.name}`} kind="primary" onClick={() => open(featured)} />
            {gpu !== "none" && (
              <Button
                label={isPlaying ? "Pause" : "Play"}
                icon={isPlaying ? "pause" : "play"}
                onClick={() => setPlaying(!isPlaying)}
              />
            )}
          </div>
        </div>
        <Live
          projector={projector}
          demo={featured}
          size={gpu === "hardware" ? [800, 450] : CARD_SIZE}
          runs={runs}
          isAtTop
        />
      </section>
      {SHELVES.map(([console, code]) => (
        <section key={console}>
          <h2>
            {console} <span class="muted">{code}</span>
          </h2>
          <ul>
            {DEMOS.filter((demo) => demo.console === console).map((demo) => (
              <Card
                key={demo.id}
                projector={projector}
                demo={demo}
                runs={runs}
                waitsForPointer={gpu !== "hardware"}
              />
            ))}
          </ul>
        </section>
      ))}
      <p class="muted">
        The programs were written for shaderlift, and compiled by Mesa’s ACO and NAK, LLVM and uam.
        None comes from a game.
      </p>
    </div>
  );
}

interface LiveProps {
  projector: Projector;
  demo: Demo;
  runs: boolean;
}

function Card({ waitsForPointer, runs, ...live }: LiveProps & { waitsForPointer: boolean }): VNode {
  const [isPointed, setPointed] = useState(false);
  const { demo } = live;
  return (
    <li>
      <button
        type="button"
        class="gallery-card"
        onClick={() => open(demo)}
        onPointerEnter={() => setPointed(true)}
        onPointerLeave={() => setPointed(false)}
        onFocus={() => setPointed(true)}
        onBlur={() => setPointed(false)}
      >
        <Live {...live} size={CARD_SIZE} runs={runs && (isPointed || !waitsForPointer)} />
        <span class="gallery-title">
          <strong>
            {demo.title}
            <span class="unseen"> on {demo.console}</span>
          </strong>
          <span class="badge neutral">{STAGES[demo.program] ?? "pixel"}</span>
        </span>
        <span class="muted">{demo.about}</span>
      </button>
    </li>
  );
}

/** A thumbnail, until the demo itself has drawn a frame. It runs only while it is in sight. */
function Live(props: LiveProps & { size: Size; isAtTop?: boolean }): VNode {
  const { projector, demo, size, runs, isAtTop = false } = props;
  const canvas = useRef<HTMLCanvasElement>(null);
  const screen = useRef<Screen | undefined>(undefined);
  const [isInSight, setInSight] = useState(isAtTop);
  const [hasFrame, setHasFrame] = useState(false);
  useEffect(() => {
    const watcher = new IntersectionObserver((changes) =>
      setInSight(changes.at(-1)!.isIntersecting),
    );
    watcher.observe(canvas.current!);
    return () => watcher.disconnect();
  }, []);
  useEffect(() => {
    if (!runs || !isInSight) return undefined;
    screen.current ??= { demo, size, canvas: canvas.current!, onFrame: () => setHasFrame(true) };
    return projector.play(screen.current);
  }, [runs, isInSight]);
  return (
    <span class={classes("gallery-screen", hasFrame && "live")}>
      <img src={new URL(`./thumbnails/${demo.program}.webp`, import.meta.url).href} alt="" />
      <canvas ref={canvas} aria-hidden="true" />
      {hasFrame && runs && <span class="gallery-live">live</span>}
    </span>
  );
}
