// Runs dumps and captures on WebGPU. Unlike the main entry point, this may change in any release.
export { prepare, type Run } from "./prepare.ts";
export * from "./webgpu/index.ts";
