// A Vite plugin that gives the service worker the list of the site's files, and a version.
import { createHash } from "node:crypto";
import fs from "node:fs";
import { type Plugin, transformWithOxc } from "vite";

const SOURCE = new URL("src/service-worker.ts", import.meta.url);

export function offline(): Plugin {
  let publicFiles: string[] = [];
  return {
    name: "shaderlift-offline",
    apply: "build",
    enforce: "post",
    configResolved({ publicDir }) {
      publicFiles = fs.readdirSync(publicDir);
    },
    async generateBundle(_, bundle) {
      const files = [...Object.keys(bundle), ...publicFiles].toSorted();
      // Every other name holds a hash of its file's contents.
      const page = bundle["index.html"];
      const version = createHash("sha256")
        .update(files.join())
        .update(page?.type === "asset" ? page.source : "")
        .digest("hex");
      const { code } = await transformWithOxc(fs.readFileSync(SOURCE, "utf8"), SOURCE.pathname);
      const source = `const SITE = ${JSON.stringify({ version, files })};\n${code}`;
      this.emitFile({ type: "asset", fileName: "service-worker.js", source });
    },
  };
}
