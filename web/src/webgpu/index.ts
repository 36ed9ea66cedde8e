// Runs translated shaders on WebGPU. Nothing here touches the DOM, so it works in workers too.

export { requestDevice } from "./device.ts";
export { GpuError, type Job, type JobTexture, type Placement } from "./job.ts";
export { assembleOutput, type Output } from "./output.ts";
export { type PreparedJob, prepareJob, runJob } from "./runner.ts";
