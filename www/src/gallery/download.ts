// Fetches a demo's files. Those that are also test fixtures are kept only there.
import type { Input } from "../state/source.ts";

const CAPTURE_FILE = "capture.json";

const URLS = import.meta.glob<string>(
  [
    "../../../tests/fixtures/*/{gallery-*,geometry-wireframe.*}/*.{bin,json}",
    "./captures/*/*/*.{bin,json}",
    "!**/compare.json",
  ],
  { eager: true, query: "?url", import: "default" },
);

export async function download(isa: string, program: string): Promise<Input> {
  const folder = new RegExp(`/${isa}/\\w+-${program}\\.[^/]+/`);
  const own = Object.entries(URLS).filter(([path]) => folder.test(path));
  const entries = own.map(async ([path, url]) => {
    const response = await fetch(url);
    if (!response.ok) throw new Error(`${url} answered ${response.status}`);
    return [path.slice(path.lastIndexOf("/") + 1), await response.arrayBuffer()] as const;
  });
  const { [CAPTURE_FILE]: bytes, ...files } = Object.fromEntries(await Promise.all(entries));
  if (!bytes) throw new Error(`the site was built without the capture of ${program}`);
  return { fileName: CAPTURE_FILE, bytes, files };
}
