// Runs dumps and captures on WebGPU or on the interpreter. Unlike the main entry point, this may
// change in any release.
export * from "./debug.ts";
export { interpret, type Interpretation } from "./interpret.ts";
export { isContainerBeside, openBeside, type ReadBeside } from "./open-beside.ts";
export { prepare, type Run } from "./prepare.ts";
export * from "./preview/index.ts";
export * from "./scene.ts";
export * from "./sidecar.ts";
export * from "./triage.ts";
export * from "./verify.ts";
export * from "./webgpu/index.ts";
