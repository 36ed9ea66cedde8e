// The captures that the page comes with. They are machine code, and are translated like any other.
import { CAPTURE_FILE, type Source } from "./source.ts";

const CAPTURE_URLS = import.meta.glob<string>(
  ["../../tests/fixtures/rdna2/gallery-*/*.{bin,json}", "!**/compare.json"],
  { eager: true, query: "?url", import: "default" },
);

export const GALLERY: Source[] = [
  demo("Ocean", 7, "Sharp-crested waves at sunset."),
  demo("Planet", 4, "A ringed gas giant with storms and a moon."),
  demo("Aurora", 6, "Northern lights above ridges and a lake."),
  demo("Clouds", 5, "A flight over volumetric clouds."),
  demo("Lattice", 2, "A tunnel through a Menger sponge."),
  demo("Orrery", 3, "A golden orrery with soft shadows."),
];

function demo(name: string, start: number, about: string): Source {
  const id = name.toLowerCase();
  const thumbnail = new URL(`./thumbnails/${id}.webp`, import.meta.url).href;
  return {
    name,
    demo: { about, thumbnail, uniforms: "binding0.bin", start },
    async read() {
      const own = Object.entries(CAPTURE_URLS).filter(([path]) => path.includes(`/gallery-${id}.`));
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
