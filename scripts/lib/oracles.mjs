// Finds or installs the outside programs that tests check the translator against.
import fs from "node:fs";
import path from "node:path";
import { installFromConda, installFromDebian, TOOLCHAIN } from "./install.mjs";
import { fail, findProgram, outputOf } from "./shell.mjs";

/** The path of Chromium or Chrome. */
export function chromiumPath() {
  const inApplications = "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome";
  const find = () =>
    process.env.CHROMIUM ??
    findProgram("chromium", "chromium-browser", "google-chrome", "chrome") ??
    (fs.existsSync(inApplications) ? inApplications : undefined);
  if (!find()) installFromDebian(["chromium", "fonts-dejavu-core"]);
  return find() ?? fail("Chromium is needed. Install it, or put its path in CHROMIUM.");
}

/** The path of llvm-mc 22. Other versions print some instructions differently. */
function llvmMcPath() {
  const folder = path.join(TOOLCHAIN, "llvm");
  const find = () =>
    process.env.LLVM_MC ??
    ["llvm-mc-22", "llvm-mc", path.join(folder, "bin", "llvm-mc")].find((program) =>
      outputOf(program, ["--version"])?.includes("LLVM version 22."),
    );
  if (!find() && !installFromConda(folder, ["llvm-tools=22"])) installFromDebian(["llvm-22"]);
  return find() ?? fail("llvm-mc 22 is needed. Install micromamba, or put its path in LLVM_MC.");
}

/** The path of nvdisasm 12.9. Version 13 no longer knows Maxwell. */
function nvdisasmPath() {
  const folder = path.join(TOOLCHAIN, "nvdisasm");
  const find = () =>
    process.env.NVDISASM ??
    ["nvdisasm", path.join(folder, "bin", "nvdisasm")].find((program) =>
      outputOf(program, ["--version"])?.includes("release 12.9"),
    );
  if (!find()) installFromConda(folder, ["cuda-nvdisasm=12.9.88"]);
  return (
    find() ?? fail("nvdisasm 12.9 is needed. Install micromamba, or put its path in NVDISASM.")
  );
}

/**
 * The variables that select lavapipe, spirv-val and glslang. They come from conda-forge, because Debian
 * 12's lavapipe has no mesh shaders and miscompiles now and then.
 * @returns {NodeJS.ProcessEnv}
 */
export function vulkanEnvironment() {
  const programs = ["spirv-val", "glslang"];
  if (process.env.VK_ICD_FILENAMES && programs.every((name) => findProgram(name))) return {};

  const folder = path.join(TOOLCHAIN, "vulkan");
  const drivers = path.join(folder, "share", "vulkan", "icd.d");
  const find = () =>
    fs.existsSync(drivers) &&
    programs.every((name) => fs.existsSync(path.join(folder, "bin", name)))
      ? fs.readdirSync(drivers).find((name) => name.startsWith("lvp_icd"))
      : undefined;
  const packages = ["mesa-lavapipe>=25", "spirv-tools", "glslang", "libvulkan-loader"];
  if (!find()) installFromConda(folder, packages);
  const driver =
    find() ??
    fail(
      "lavapipe 25 or later, spirv-val and glslang are needed. Install micromamba, or put the " +
        "two programs on the search path and the path of the driver's manifest in VK_ICD_FILENAMES.",
    );
  return {
    PATH: path.join(folder, "bin") + path.delimiter + process.env.PATH,
    VK_ICD_FILENAMES: path.join(drivers, driver),
    LD_LIBRARY_PATH: [loaderAlone(folder), process.env.LD_LIBRARY_PATH ?? []]
      .flat()
      .join(path.delimiter),
  };
}

/**
 * A folder with only the Vulkan loader, which the system may lack. conda-forge's other libraries
 * would replace the system's in every program.
 * @param {string} prefix
 */
function loaderAlone(prefix) {
  const [folder, name] = [path.join(prefix, "loader"), "libvulkan.so.1"];
  const link = path.join(folder, name);
  fs.mkdirSync(folder, { recursive: true });
  if (!fs.lstatSync(link, { throwIfNoEntry: false })) fs.symlinkSync(`../lib/${name}`, link);
  return folder;
}

/** Puts every oracle where this process and its children look for it. */
export function provideOracles() {
  process.env.CHROMIUM = chromiumPath();
  process.env.LLVM_MC = llvmMcPath();
  process.env.NVDISASM = nvdisasmPath();
  Object.assign(process.env, vulkanEnvironment());
}
