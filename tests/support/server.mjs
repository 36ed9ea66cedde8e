// Serves a folder on the loopback address.
import fs from "node:fs";
import http from "node:http";
import path from "node:path";

/** @type {Record<string, string>} */
const TYPES = {
  ".css": "text/css",
  ".html": "text/html",
  ".js": "text/javascript",
  ".svg": "image/svg+xml",
  ".wasm": "application/wasm",
  ".webp": "image/webp",
};

/** Sites are served below the root, which shows up any path that is not relative. */
const PREFIX = "/site/";

/**
 * @param {string} folder
 * @param {string} [index] The front page, in place of the folder's index.html.
 */
export async function serve(folder, index) {
  let isOnline = true;
  const server = http.createServer((request, response) => {
    if (!isOnline) {
      response.destroy();
      return;
    }
    const { pathname } = new URL(request.url ?? "", "http://127.0.0.1");
    const file = path.join(folder, pathname.slice(PREFIX.length) || "index.html");
    const body = (pathname === PREFIX ? index : undefined) ?? readIfFile(file);
    if (!pathname.startsWith(PREFIX) || body === undefined) {
      response.writeHead(404).end();
      return;
    }
    const type = TYPES[path.extname(file)] ?? "application/octet-stream";
    response.writeHead(200, { "content-type": type }).end(body);
  });
  await new Promise((resolve) => server.listen(0, "127.0.0.1", () => resolve(undefined)));
  const { port } = /** @type {import("node:net").AddressInfo} */ (server.address());
  return {
    url: `http://127.0.0.1:${port}${PREFIX}`,
    /** @param {boolean} value While it is false, every request fails as without a network. */
    setOnline(value) {
      isOnline = value;
    },
    close() {
      server.close();
      server.closeAllConnections();
    },
  };
}

/** @param {string} file */
function readIfFile(file) {
  return fs.statSync(file, { throwIfNoEntry: false })?.isFile() ? fs.readFileSync(file) : undefined;
}
