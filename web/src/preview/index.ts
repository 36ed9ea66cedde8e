// Shows scenes: runs them again and again as they change, and turns their outputs into pictures.

export { orbit, type Camera } from "./camera.ts";
export { type GpuKind, gpuKind, sharedDevice } from "./device.ts";
export { CAPTURE_FILE, type Files, floatsAt, type Patch, patched } from "./files.ts";
export { type Frame, Player } from "./player.ts";
export { type Show, stage, type Translator } from "./show.ts";
export { drawSurface, type Look, readTexel, type Texel } from "./surface.ts";
