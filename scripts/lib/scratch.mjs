// Temporary folders for scripts and tests.
import fs from "node:fs";
import os from "node:os";
import path from "node:path";

export function scratchFolder() {
  const root = fs.mkdtempSync(path.join(os.tmpdir(), "shaderlift-"));
  return {
    root,
    /**
     * Writes a file below the folder, and returns its path.
     * @param {string} name
     * @param {string | Uint8Array} contents
     */
    write(name, contents) {
      const file = path.join(root, name);
      fs.mkdirSync(path.dirname(file), { recursive: true });
      fs.writeFileSync(file, contents);
      return file;
    },
    remove: () => fs.rmSync(root, { recursive: true }),
  };
}
