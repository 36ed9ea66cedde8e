// Starts headless Chromium, with WebGPU on its software GPU.
import path from "node:path";
import { chromium } from "playwright-core";
import { chromiumPath } from "../../scripts/lib/oracles.mjs";
import { ROOT } from "../../scripts/lib/shell.mjs";
import { serve } from "./server.mjs";

// With fewer than the first four, presenting to a canvas loses the device.
const WEBGPU_FLAGS = [
  "--enable-unsafe-webgpu",
  "--enable-features=Vulkan",
  "--use-vulkan=swiftshader",
  "--use-angle=swiftshader",
  // Compiling a large shader in software takes long enough to look like a hang.
  "--disable-gpu-watchdog",
];

export function launchChromium({ hasWebGpu = true } = {}) {
  // The variable selects lavapipe for the native tests, and Chromium cannot run on that.
  const { VK_ICD_FILENAMES: _, ...env } = process.env;
  const args = ["--disable-quic", ...(hasWebGpu ? WEBGPU_FLAGS : ["--disable-gpu"])];
  return chromium.launch({ executablePath: chromiumPath(), args, env });
}

const PACKAGE_PAGE = `<!doctype html>
<link rel="icon" href="data:,">
<script type="importmap">
  { "imports": {
    "shaderlift": "./dist/index.js",
    "shaderlift/pipeline": "./dist/pipeline.js",
    "shaderlift/unstable": "./dist/unstable.js"
  } }
</script>`;

/** Opens an empty page that can import the built package, with no bundler. */
export async function openPackagePage() {
  const browser = await launchChromium();
  const server = await serve(path.join(ROOT, "web"), PACKAGE_PAGE);
  const page = await browser.newPage();
  await page.goto(server.url);
  return {
    page,
    async close() {
      server.close();
      await browser.close();
    },
  };
}
