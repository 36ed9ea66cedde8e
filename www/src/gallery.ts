// The captures that the page comes with. They are machine code, and are translated like any other.
import { CAPTURE_FILE, type Source } from "./source.ts";

const CAPTURE_URLS = import.meta.glob<string>(
  ["../../tests/fixtures/*/gallery-*/*.{bin,json}", "!**/compare.json"],
  { eager: true, query: "?url", import: "default" },
);

/** One console's demos. */
export interface Shelf {
  heading: string;
  sources: Source[];
}

const CONSOLES = [
  { console: "PS5", code: "RDNA 2", isa: "rdna2", uniforms: "binding0.bin" },
  { console: "Switch", code: "Maxwell", isa: "maxwell", uniforms: "params.bin" },
];

const SCENES = [
  { title: "Ocean", start: 7, about: "Sharp-crested waves at sunset." },
  { title: "Aurora", start: 6, about: "Northern lights above ridges and a lake." },
  { title: "Clouds", start: 5, about: "A flight over volumetric clouds." },
  { title: "Lattice", start: 2, about: "A tunnel through a Menger sponge." },
  { title: "Orrery", start: 3, about: "A golden orrery with soft shadows." },
  { title: "Planet", start: 4, about: "A ringed gas giant with storms and a moon." },
];

export const GALLERY: Shelf[] = CONSOLES.map((machine) => ({
  heading: `${machine.console} · ${machine.code} machine code`,
  sources: SCENES.flatMap((scene) => demo(machine, scene) ?? []),
}));

/** Nothing, if the scene has no capture for that console. */
function demo(
  { console, isa, uniforms }: (typeof CONSOLES)[number],
  scene: (typeof SCENES)[number],
): Source | undefined {
  const [id, name] = [scene.title.toLowerCase(), `${scene.title} on ${console}`];
  const own = Object.entries(CAPTURE_URLS).filter(([path]) =>
    path.includes(`/${isa}/gallery-${id}.`),
  );
  if (own.length === 0) return undefined;
  const thumbnail = new URL(`./thumbnails/${id}.webp`, import.meta.url).href;
  return {
    name,
    demo: { ...scene, thumbnail, uniforms },
    async read() {
      const entries = own.map(
        async ([path, url]) => [path.slice(path.lastIndexOf("/") + 1), await load(url)] as const,
      );
      const { [CAPTURE_FILE]: bytes, ...files } = Object.fromEntries(await Promise.all(entries));
      if (!bytes) throw new Error(`the site was built without the capture of ${name}`);
      return { fileName: CAPTURE_FILE, bytes, files };
    },
  };
}

async function load(url: string): Promise<ArrayBuffer> {
  const response = await fetch(url);
  if (!response.ok) throw new Error(`${url} answered ${response.status}`);
  return response.arrayBuffer();
}
