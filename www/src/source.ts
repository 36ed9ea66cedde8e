// Sorts the user's files into dumps and captures.

/** What the translator is given. */
export interface Input {
  fileName: string;
  bytes: ArrayBuffer;
  files: Record<string, ArrayBuffer>;
}

/** A dump or a capture that can be opened. It is read only then. */
export interface Source {
  name: string;
  /** Present for the gallery's captures. */
  demo?: Demo;
  read(): Promise<Input>;
}

export interface Demo {
  title: string;
  about: string;
  thumbnail: string;
  /** The capture's file whose first three floats are the picture's width, its height and the time. */
  uniforms: string;
  /** The time, in seconds, at which the animation starts. */
  start: number;
}

export interface FoundFile {
  /** Its path below what was dropped or picked, with `/` between folders. */
  path: string;
  file: File;
}

export const CAPTURE_FILE = "capture.json";
const LARGEST_FILE_MIB = 512;

/** A folder with a `capture.json` is a capture. Any file outside such folders is a dump. */
export function sourcesAmong(found: FoundFile[]): Source[] {
  const sorted = found.toSorted((a, b) => a.path.localeCompare(b.path));
  const captures = sorted.filter(({ file }) => file.name === CAPTURE_FILE);
  const folders = captures.map(({ path }) => path.slice(0, -CAPTURE_FILE.length));
  const dumps = sorted.filter(({ path }) => !folders.some((folder) => path.startsWith(folder)));
  return [
    ...captures.map((capture) => captureSource(capture, sorted)),
    ...dumps.filter(({ file }) => !file.name.startsWith(".")).map(dumpSource),
  ];
}

function dumpSource({ path, file }: FoundFile): Source {
  return {
    name: path,
    read: async () => ({ fileName: file.name, bytes: await contents(file), files: {} }),
  };
}

function captureSource(capture: FoundFile, found: FoundFile[]): Source {
  const folder = capture.path.slice(0, -CAPTURE_FILE.length);
  return {
    name: folder.slice(0, -1) || CAPTURE_FILE,
    async read() {
      const inside = found.filter(({ path }) => path.startsWith(folder));
      const entries = inside.map(
        async ({ path, file }) => [path.slice(folder.length), await contents(file)] as const,
      );
      const files = Object.fromEntries(await Promise.all(entries));
      return { fileName: CAPTURE_FILE, bytes: await contents(capture.file), files };
    },
  };
}

async function contents(file: File): Promise<ArrayBuffer> {
  if (file.size > LARGEST_FILE_MIB * 2 ** 20) {
    throw new Error(`${file.name} is larger than ${LARGEST_FILE_MIB} MiB`);
  }
  return file.arrayBuffer();
}
