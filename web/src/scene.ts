// Makes a capture of any input, and lists what a preview can change in it.
import { call } from "./call.ts";
import type { Bytes, Options } from "./types.ts";

export type Size = readonly [width: number, height: number];
export type Mesh = "screen" | "plane" | "cube" | "sphere" | "torus";

/** What a user has chosen. Whatever is left out has a default, or stays as it was captured. */
export interface SetUp {
  /** The size of a draw's targets, or of the images that a dumped compute shader writes. */
  size?: Size;
  workgroups?: readonly [number, number, number];
  /** What a dump draws. */
  mesh?: Mesh;
  /** How many vertices a dump draws, if it takes no mesh. */
  vertices?: number;
  /** The location of the output that is shown as a colour, where there is no pixel shader. */
  varying?: number;
  /** Rows of 8-bit RGBA texels, by the name of a texture. */
  pictures?: Readonly<Record<string, { size: Size; texels: Bytes }>>;
}

/** A capture, and what can be changed in it by writing to its files. */
export interface Scene {
  /** `capture.json`, and the files that it names. */
  files: Record<string, Uint8Array<ArrayBuffer>>;
  /** Whether the memory is made up. */
  standIns: boolean;
  /** These four are the values in effect, where the set-up has a say. */
  size: Size | null;
  workgroups: [number, number, number] | null;
  mesh: Mesh | null;
  vertices: number | null;
  /** What {@link SetUp.varying} can be. */
  varyings: number[];
  constants: Constant[];
  /** The index of the constant that is most likely the time. */
  time: number | null;
  /** The vertex attributes that a camera should turn. */
  streams: Stream[];
  /** Whether positions go through a matrix. Otherwise they are in clip space already. */
  isProjected: boolean;
  /** A compressed texture has no view of its file, and cannot show a picture. */
  textures: { name: string; view: View | null }[];
  /** The files of the buffers that the shaders index. */
  buffers: string[];
  outputs: View[];
}

/** One word of a constant buffer or of user data. */
export interface Constant {
  /** The binding that holds it, and its byte offset there. */
  group: string;
  offset: number;
  /** What the container calls it. */
  name: string | null;
  isFloat: boolean;
  bits: number;
  place: WordPlace;
}

/** A byte offset in a file, or a register of one of the capture's shaders. */
export type WordPlace = { file: string; offset: number } | { shader: number; register: string };

/** A vector of floats for each of `count` vertices. */
export interface Stream {
  file: string;
  offset: number;
  stride: number;
  components: number;
  count: number;
  isNormal: boolean;
}

/** A file or an output, which may hold an image. */
export interface View {
  name: string;
  surface: Surface | null;
}

/** Rows of texels, `pitch` bytes apart. */
export interface Surface {
  offset: number;
  pitch: number;
  size: Size;
  /** The width of each field from the lowest bit up, and what its bits mean, such as `unorm`. */
  layout: { widths: readonly [number, number, number, number]; numeric: string };
}

/** Makes a capture of a dump, an entry, a pair or another capture, with the user's choices. */
export function scene(input: Bytes, options: Options = {}, setUp: SetUp = {}): Promise<Scene> {
  const files = { ...options.files };
  const pictures = Object.entries(setUp.pictures ?? {}).map(([name, { size, texels }]) => {
    // No capture can name a file with a colon.
    const file = `picture:${name}`;
    files[file] = texels;
    return [name, { size, file }];
  });
  const settings = JSON.stringify({ ...setUp, pictures: Object.fromEntries(pictures) });
  return call("scene", input, { ...options, files }, settings);
}
