// Animates each demo as its game would: by writing to its constants and its vertices.
import { type Files, floatsAt, type Size, type Patch } from "shaderlift/unstable";
import type { Demo, Program } from "./demos.ts";

/** What a demo's machine code does not say. */
export interface Script {
  /** The seconds at which it looks its best. */
  start: number;
  /** The source's name for a word of its constants. */
  nameOf(file: string, offset: number): string | undefined;
  motion(seconds: number, size: Size, files: Files): Patch[];
}

interface Plan {
  start: number;
  /** The members of its uniform buffer without gaps, each with its words if it has several. */
  members: string;
  /** The values that change, by member. */
  values(seconds: number, size: Size): Record<string, number[]>;
  /** Whether it draws four flat triangles, to be spun. */
  spins?: boolean;
}

function landscape(start: number): Plan {
  return {
    start,
    members: "resolution:2 time",
    values: (time, size) => ({ resolution: [...size], time: [time] }),
  };
}

const PLANS: Record<Program, Plan> = {
  ocean: landscape(7),
  aurora: landscape(6),
  clouds: landscape(5),
  lattice: landscape(2),
  orrery: landscape(3),
  planet: landscape(4),
  water: {
    start: 1.7,
    members:
      "viewProjection:16 eye:3 time sun:3 waveCount absorption:3 floorDepth " +
      [0, 1, 2, 3].map((n) => `heading${n}:2 steepness${n} wavelength${n}`).join(" "),
    values: (time, [width, height]) => ({ ...lookDown(width / height), time: [time] }),
  },
  atmosphere: {
    start: 2,
    members:
      "rayleigh:3 rayleighHeight ozone:3 mieHeight sun:3 mie groundRadius topRadius altitude " +
      "asymmetry viewSteps sunSteps",
    values(time) {
      const [elevation, azimuth] = [
        0.14 - 0.2 * Math.cos(0.4 * time + 0.3),
        1.2 * Math.sin(0.2 * time - 0.4),
      ];
      const level = Math.cos(elevation);
      return { sun: [level * Math.sin(azimuth), Math.sin(elevation), level * Math.cos(azimuth)] };
    },
  },
  wireframe: {
    start: 1,
    members: "halfSize width",
    values: (time, [, height]) => ({
      halfSize: [height / 2],
      width: [(height / 60) * (1.4 + Math.sin(time))],
    }),
    spins: true,
  },
  rounded: {
    start: 1,
    members: "bulge lowest",
    values: (time) => ({ bulge: [0.15 + 0.4 * Math.sin(1.3 * time)] }),
    spins: true,
  },
};

const FILES = {
  PS5: { constants: "binding0.bin", positions: "attribute0.bin" },
  Switch: { constants: "params.bin", positions: "position.bin" },
};

export function scriptOf(demo: Demo): Script {
  const { start, members, values, spins } = PLANS[demo.program];
  const { constants, positions } = FILES[demo.console];
  const words = members.split(" ").flatMap((member) => {
    const [name = "", count = "1"] = member.split(":");
    return Array.from({ length: Number(count) }, (_, index) => ({
      name,
      index,
      count: Number(count),
    }));
  });
  return {
    start,
    nameOf(file, offset) {
      const word = file === constants ? words[offset / 4] : undefined;
      if (!word || word.count === 1) return word?.name;
      return `${word.name}${word.count > 4 ? `[${word.index >> 2}]` : ""}.${"xyzw"[word.index % 4]}`;
    },
    motion(seconds, size, files) {
      const now = values(seconds, size);
      const writes = words.flatMap(({ name, index }, word) => {
        const value = now[name]?.[index];
        return value === undefined ? [] : floatsAt({ file: constants, offset: 4 * word }, value);
      });
      return spins ? [...writes, spin(positions, files, seconds, size)] : writes;
    },
  };
}

/** A camera above the water, near enough that it fills the picture. */
function lookDown(aspect: number): Record<string, number[]> {
  const [height, back, focal] = [2.1, 1.2, 2.9];
  const distance = Math.hypot(height, back);
  const [sin, cos] = [height / distance, back / distance];
  const columns = [
    [focal / aspect, 0, 0, 0],
    [0, -focal * cos, -sin, -sin],
    [0, focal * sin, -cos, -cos],
    [0, 0, distance - 0.2, distance],
  ];
  return { viewProjection: columns.flat(), eye: [0, height, back] };
}

/** Sets triangles in a row, each turning about its middle. */
function spin(file: string, files: Files, seconds: number, [width, height]: Size): Patch {
  const corners = new Float32Array(files[file]?.buffer ?? new ArrayBuffer(0));
  const count = corners.length / 6;
  const moved = Array.from({ length: count }, (_, triangle) => {
    const own = corners.subarray(6 * triangle, 6 * triangle + 6);
    const middle = [0, 1].map((axis) => (own[axis]! + own[axis + 2]! + own[axis + 4]!) / 3);
    const angle = seconds * (triangle % 2 ? 0.5 : -0.4);
    const [cos, sin] = [1.05 * Math.cos(angle), 1.05 * Math.sin(angle)];
    const [across, down] = [((2 * triangle + 1) / count - 1) * 0.88, triangle % 2 ? 0.33 : -0.33];
    return [0, 2, 4].flatMap((at) => {
      const [x, y] = [own[at]! - middle[0]!, own[at + 1]! - middle[1]!];
      return [across + ((x * cos - y * sin) * height) / width, down + x * sin + y * cos];
    });
  });
  return floatsAt({ file, offset: 0 }, ...moved.flat());
}
