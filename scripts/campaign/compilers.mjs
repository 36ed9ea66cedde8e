// Installs the real compilers, and has the corpus's tools make captures with them.
import { spawnSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { fileURLToPath } from "node:url";
import { CORPUS } from "../../tests/support/captures.mjs";
import { installFromConda, installFromDebian, TOOLCHAIN } from "../lib/install.mjs";
import { fail, outputOf, run } from "../lib/shell.mjs";
import { provideFolder, unpackFromDebian } from "./debian.mjs";

const TOOLS = path.join(CORPUS, "tools");
const CAPTURE = fileURLToPath(new URL("capture.py", import.meta.url));
/** Debian 12's does not load. */
const SHADERC = path.join(TOOLCHAIN, "shaderc", "lib", "libshaderc.so.1");

const SYSTEM = "g++ libvulkan-dev libdrm-dev libllvm15 clang-22 lld-22 llvm-22";
const RADV = "mesa-vulkan-drivers libdrm2 libdrm-amdgpu1";
const NVK = `mesa-vulkan-drivers mesa-drm-shim libc6 libstdc++6 libgcc-s1 libdrm2
  libwayland-client0 libxcb-present0 libxcb-dri3-0`;
const CUDA = ["nvidia-cuda-nvcc-cu12==12.9.86", "nvidia-cuda-nvrtc-cu12==12.9.86"];

/** Puts the compilers where the corpus's tools look for them. */
export function provideCompilers() {
  if (!fs.existsSync(TOOLS)) fail(`there is no corpus in ${CORPUS}; set SHADERLIFT_CORPUS`);
  const system = SYSTEM.split(" ");
  if (outputOf("dpkg", ["--status", ...system]) === undefined && !installFromDebian(system)) {
    fail(`these packages of Debian 12 are needed: ${SYSTEM}`);
  }
  if (!fs.existsSync(SHADERC) && !installFromConda(path.join(TOOLCHAIN, "shaderc"), ["shaderc"])) {
    fail("conda-forge's shaderc is needed. Install micromamba.");
  }
  process.env.CORPUS_MESA ??= unpackFromDebian("radv", "bookworm-backports", RADV.split(" "));
  process.env.CORPUS_NVK ??= unpackFromDebian("nvk", "trixie", NVK.split(/\s+/));
  const cuda = provideFolder("cuda", (draft) =>
    run("python3", ["-m", "pip", "install", "--quiet", "--no-deps", "--target", draft, ...CUDA]),
  );
  process.env.PYTHONPATH = cuda;
  process.env.PATH = path.join(cuda, "nvidia/cuda_nvcc/bin") + path.delimiter + process.env.PATH;
}

/**
 * Does each job as capture.py describes, and gives the reason for each that could not be done.
 * @param {{source: string, compiler: string, out: string}[]} jobs
 * @returns {(string | null)[]}
 */
export function compile(jobs) {
  const options = { input: JSON.stringify(jobs), maxBuffer: Infinity };
  const { status, stdout, stderr, error } = spawnSync(
    "python3",
    [CAPTURE, TOOLS, SHADERC],
    options,
  );
  if (status !== 0) fail(`the corpus's tools failed: ${error ?? stderr}`);
  return JSON.parse(stdout.toString());
}
