// A call's options for each kind of output.
import { small } from "../../web/dist/modules.js";

// Node would use the full module for everything.
await Promise.all(Object.values(small).map((instance) => instance.load()));

/**
 * The small modules make the first two.
 * @type {(import("shaderlift").Options & {to: string})[]}
 */
export const OUTPUTS = [
  { to: "spv" },
  { to: "wgsl" },
  { to: "wgsl", readable: true, sourceMap: true },
  { to: "glsl", readable: true },
  { to: "spvasm", sourceMap: true },
  { to: "glasm" },
  { to: "glsl" },
  { to: "hlsl" },
  { to: "msl" },
];
