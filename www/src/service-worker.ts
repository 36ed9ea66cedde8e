// Keeps a copy of the whole site, so that it works offline. It is a classic script, not a module.

/** The build puts this before the script. */
declare const SITE: { version: string; files: string[] };

/** As much of a service worker's scope as is used here, since TypeScript has the DOM's loaded. */
interface WorkerScope {
  registration: { scope: string };
  clients: { claim(): Promise<void> };
  skipWaiting(): Promise<void>;
  addEventListener(type: string, listener: (event: WorkerEvent) => void): void;
}

interface WorkerEvent {
  request: Request;
  waitUntil(work: Promise<unknown>): void;
  respondWith(response: Promise<Response>): void;
}

const worker = self as unknown as WorkerScope;
/** Several copies of the site may share one origin, and so one cache storage. */
const PREFIX = `shaderlift ${worker.registration.scope} `;
const CACHE = PREFIX + SITE.version;

worker.addEventListener("install", (event) => event.waitUntil(install()));
worker.addEventListener("activate", (event) => event.waitUntil(activate()));
worker.addEventListener("fetch", (event) => event.respondWith(respond(event.request)));

async function install(): Promise<void> {
  const cache = await caches.open(CACHE);
  await cache.addAll(SITE.files.map((file) => new Request(file, { cache: "no-cache" })));
  await worker.skipWaiting();
}

/** The version before stays, since a page that is still open may ask for its files. */
async function activate(): Promise<void> {
  const older = (await caches.keys()).filter((name) => name.startsWith(PREFIX) && name !== CACHE);
  await Promise.all(older.slice(0, -1).map((name) => caches.delete(name)));
  await worker.clients.claim();
}

/** The page comes from the network if it can, to be the latest. Its files never change. */
async function respond(request: Request): Promise<Response> {
  if (request.mode !== "navigate") {
    return (await caches.match(request, { ignoreVary: true })) ?? fetch(request);
  }
  return fetch(request).catch(
    async () =>
      (await caches.match("index.html", { cacheName: CACHE, ignoreVary: true })) ??
      Response.error(),
  );
}
