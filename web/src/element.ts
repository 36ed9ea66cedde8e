// `<shaderlift-preview>`: translates a shader in the browser, and shows what it draws.

import { interpret } from "./interpret.ts";
import { prepare } from "./prepare.ts";
import { type GpuKind, gpuKind } from "./preview/device.ts";
import { floatsAt, type Patch } from "./preview/files.ts";
import { Player } from "./preview/player.ts";
import { type Show, stage } from "./preview/show.ts";
import { drawSurface } from "./preview/surface.ts";
import { scene, type Size, type WordPlace } from "./scene.ts";
import type { Bytes } from "./types.ts";

const TAG = "shaderlift-preview";
const SIZES: Record<GpuKind, Size> = { hardware: [640, 360], software: [320, 180], none: [96, 54] };
const STYLE = `
  :host { display: inline-grid; place-items: center; width: 640px; max-width: 100%; aspect-ratio: 16 / 9;
    color: #fff; background: #000; font: 14px system-ui, sans-serif; }
  :host([hidden]), :empty:not(canvas) { display: none; }
  * { grid-area: 1 / 1; }
  canvas { width: 100%; height: 100%; min-height: 0; object-fit: contain; }
  p { margin: 0; padding: 4px 8px; background: #000; }`;

// Where there is no DOM, as on a server, importing this does nothing.
const Base = globalThis.HTMLElement ?? (Object as unknown as typeof HTMLElement);

/**
 * Shows the first picture that a dump or a capture makes. It fires `load` after the first frame,
 * and `error` if there can be none.
 *
 * | Attribute | Meaning |
 * | --- | --- |
 * | `src` | The URL of a dump, or of a `capture.json` with its files beside it. |
 * | `width`, `height` | The pixels to draw. CSS decides how large they are shown. |
 * | `time` | Plays, with the seconds as a float at `FILE:OFFSET`, or with no value in the likeliest constant. |
 * | `resolution` | Puts the width and the height as floats at `FILE:OFFSET`. |
 * | `paused` | Holds the time. So does a visitor's wish for reduced motion. |
 * | `alt` | Describes the picture. |
 */
export class ShaderliftPreview extends Base {
  static readonly observedAttributes = ["src", "width", "height", "time", "resolution", "alt"];

  readonly #canvas = document.createElement("canvas");
  readonly #message = document.createElement("p");
  readonly #watcher = new IntersectionObserver((changes) => {
    this.#isInView = changes.at(-1)?.isIntersecting ?? true;
  });
  #isInView = true;
  #turn = new AbortController();

  constructor() {
    super();
    const root = this.attachShadow({ mode: "open" });
    // Unlike a <style>, this passes a strict content security policy.
    const sheet = new CSSStyleSheet();
    sheet.replaceSync(STYLE);
    root.adoptedStyleSheets = [sheet];
    this.#canvas.role = "img";
    this.#message.role = "status";
    root.append(this.#canvas, this.#message);
  }

  connectedCallback(): void {
    this.#watcher.observe(this);
    this.#restart();
  }

  disconnectedCallback(): void {
    this.#watcher.disconnect();
    this.#turn.abort();
  }

  attributeChangedCallback(): void {
    if (this.isConnected) this.#restart();
  }

  #restart(): void {
    this.#turn.abort();
    const { signal } = (this.#turn = new AbortController());
    this.#canvas.ariaLabel = this.getAttribute("alt") ?? "What a shader draws";
    const player = new Player();
    this.#play(player, signal)
      .catch((error: unknown) => {
        if (signal.aborted) return;
        const message = error instanceof Error ? error.message : String(error);
        this.#message.textContent = `This shader cannot be shown: ${message}`;
        this.dispatchEvent(new ErrorEvent("error", { error, message }));
      })
      .finally(() => player.destroy());
  }

  async #play(player: Player, signal: AbortSignal): Promise<void> {
    // Attributes are often set one after another.
    await Promise.resolve();
    const source = this.getAttribute("src");
    if (signal.aborted || !source) return;
    const [{ bytes, ...options }, kind] = await Promise.all([download(source, signal), gpuKind()]);
    const [width, height] = SIZES[kind];
    const size = [this.#number("width") ?? width, this.#number("height") ?? height] as const;
    const show = await stage({ scene, prepare, interpret }, bytes, options, { size });
    const output = show.scene.outputs.find(({ surface }) => surface);
    if (!output?.surface) throw new Error("it makes no picture");
    const [clock, resolution] = [this.#clock(show), this.#place("resolution")];
    let seconds = 0;
    for (let isFirst = true; !signal.aborted; isFirst = false) {
      const before = performance.now();
      const motion: Patch[] = resolution ? [floatsAt(resolution, ...size)] : [];
      if (clock) motion.push(floatsAt(clock, seconds));
      const { outputs, fallback } = await player.render(show, show.scene.files, motion);
      if (signal.aborted) return;
      drawSurface(this.#canvas, outputs[output.name]!, output.surface);
      this.#message.textContent = "";
      this.#canvas.title = fallback ? `Drawn by the interpreter, because ${fallback}.` : "";
      if (isFirst) this.dispatchEvent(new Event("load"));
      // The interpreter would keep the page's thread busy.
      if (!clock || fallback) return;
      await new Promise(requestAnimationFrame);
      seconds += (performance.now() - before) / 1000;
      while (this.#isHeld() && !signal.aborted) await new Promise(requestAnimationFrame);
    }
  }

  #isHeld(): boolean {
    const wantsCalm = matchMedia("(prefers-reduced-motion: reduce)").matches;
    return this.hasAttribute("paused") || wantsCalm || !this.#isInView;
  }

  #number(attribute: string): number | undefined {
    const text = this.getAttribute(attribute);
    if (text === null) return undefined;
    if (!/^\d+$/.test(text)) throw new TypeError(`\`${attribute}\` must be a number of pixels`);
    return Number(text);
  }

  #clock({ scene: { constants, time } }: Show): WordPlace | undefined {
    return this.getAttribute("time") === "" ? constants[time ?? -1]?.place : this.#place("time");
  }

  #place(attribute: string): WordPlace | undefined {
    const text = this.getAttribute(attribute);
    if (text === null) return undefined;
    const [, file, offset] = /^(.+):(\d+|0x[\da-f]+)$/i.exec(text) ?? [];
    if (!file) throw new TypeError(`\`${attribute}\` must be FILE:OFFSET, such as params.bin:8`);
    return { file, offset: Number(offset) };
  }
}

interface Download {
  bytes: Bytes;
  fileName: string;
  files: Record<string, Bytes>;
}

/** The parts of a capture that name files. */
interface Manifest {
  shaders?: { code?: string; state?: { first_part?: string } }[];
  memory?: { file?: string }[];
}

async function download(source: string, signal: AbortSignal): Promise<Download> {
  const url = new URL(source, document.baseURI);
  const get = async (from: URL): Promise<ArrayBuffer> => {
    const response = await fetch(from, { signal });
    if (!response.ok) throw new Error(`${from.pathname} answered ${response.status}`);
    return response.arrayBuffer();
  };
  const bytes = await get(url);
  const { shaders = [], memory = [] }: Manifest = url.pathname.endsWith(".json")
    ? JSON.parse(new TextDecoder().decode(bytes))
    : {};
  const code = shaders.flatMap((shader) => [shader.code, shader.state?.first_part]);
  const names = new Set(
    [...code, ...memory.map(({ file }) => file)].filter((name) => name !== undefined),
  );
  const files = [...names].map(async (name) => {
    // A name cannot leave the capture's folder; the translator refuses one that tries.
    const parts = name.split("/").filter((part) => !["", ".", ".."].includes(part));
    return [name, await get(new URL(parts.map(encodeURIComponent).join("/"), url))];
  });
  return {
    bytes,
    fileName: url.pathname.split("/").at(-1)!,
    files: Object.fromEntries(await Promise.all(files)),
  };
}

if (globalThis.customElements && !customElements.get(TAG))
  customElements.define(TAG, ShaderliftPreview);

declare global {
  interface HTMLElementTagNameMap {
    "shaderlift-preview": ShaderliftPreview;
  }
}
