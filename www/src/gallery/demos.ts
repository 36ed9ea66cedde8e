// The captures that the page comes with. They are machine code, and are translated like any other.
import type { Source } from "../state/source.ts";

/** One program for one console. */
export interface Demo extends Source {
  /** The program, which names its thumbnail and its script. */
  program: Program;
  title: string;
  console: "PS5" | "Switch";
  about: string;
}

const PROGRAMS = {
  ocean: ["Ocean", "Sharp-crested waves at sunset."],
  aurora: ["Aurora", "Northern lights above ridges and a lake."],
  clouds: ["Clouds", "A flight over volumetric clouds."],
  lattice: ["Lattice", "A tunnel through a Menger sponge."],
  orrery: ["Orrery", "A golden orrery with soft shadows."],
  planet: ["Planet", "A ringed gas giant with storms and a moon."],
  water: ["Water", "Gerstner waves in the vertex shader, refraction and caustics per pixel."],
  atmosphere: ["Atmosphere", "A compute shader scatters sunlight from dawn to dusk."],
  wireframe: ["Wireframe", "A geometry shader measures the distance to each edge."],
  rounded: ["Patches", "Tessellation shaders make the edges of four patches bulge."],
} as const;

export type Program = keyof typeof PROGRAMS;

const CONSOLES = { rdna2: "PS5", maxwell: "Switch" } as const;

/** The programs that each instruction set has a capture of. */
const SHELVES: Record<keyof typeof CONSOLES, Program[]> = {
  rdna2: [
    "ocean",
    "aurora",
    "clouds",
    "lattice",
    "orrery",
    "planet",
    "water",
    "atmosphere",
    "wireframe",
  ],
  maxwell: ["ocean", "aurora", "clouds", "lattice", "orrery", "water", "atmosphere", "rounded"],
};

export const DEMOS: Demo[] = (["rdna2", "maxwell"] as const).flatMap((isa) =>
  SHELVES[isa].map((program): Demo => {
    const [[title, about], console] = [PROGRAMS[program], CONSOLES[isa]];
    return {
      id: `${program}-${console.toLowerCase()}`,
      name: `${title} on ${console}`,
      isDemo: true,
      read: async () => (await import("./download.ts")).download(isa, program),
      program,
      title,
      console,
      about,
    };
  }),
);

export function demoOf(source: Source): Demo | undefined {
  return DEMOS.find((demo) => demo === source);
}
