// Puts a generated program into a stage before the rasteriser. Each thread draws a triangle over its
// own pixel, and hands its results to the pixel shader, since such a stage may run twice.
import { PICTURE, SLOTS } from "./generate.mjs";

/** @typedef {"vertex" | "tess-control" | "tess-eval" | "geometry"} EarlyStage */

const VERSION = "#version 450\n";
const CORNER = `vec4 corner(uint t, uint n) {
  vec2 pixel = vec2(t % ${PICTURE.width}u, t / ${PICTURE.width}u) + vec2(n == 1u ? 0.95 : 0.2, n == 2u ? 0.95 : 0.2);
  return vec4(2.0 * pixel / vec2(${PICTURE.width}, ${PICTURE.height}) - 1.0, 0, 1);
}
`;

/** @type {(qualifiers: string, prefix?: string, suffix?: string) => string} */
const results = (qualifiers, prefix = "", suffix = "") =>
  ["uvec4 low", "uvec4 high", "vec4 paint"]
    .map(
      (each, at) =>
        `layout(location = ${at}) ${qualifiers} ${each.replace(" ", ` ${prefix}`)}${suffix};\n`,
    )
    .join("");

const handOver = (prefix = "", suffix = "") =>
  `${prefix}low${suffix} = uvec4(kept[0], kept[1], kept[2], kept[3]);
  ${prefix}high${suffix} = uvec4(kept[4], kept[5], kept[6], kept[7]);
  ${prefix}paint${suffix} = color;`;

const FRAGMENT = `${VERSION}${results("flat in")}layout(binding = 1) buffer Result { uint result[]; };
layout(location = 0) out vec4 color;
void main() {
  uint first = (uint(gl_FragCoord.y) * ${PICTURE.width}u + uint(gl_FragCoord.x)) * ${SLOTS}u;
  for (uint n = 0u; n < 4u; n++) { result[first + n] = low[n]; result[first + 4u + n] = high[n]; }
  color = paint;
}
`;
const VERTEX = `${VERSION}layout(location = 0) out uint thread;
void main() { thread = gl_VertexIndex / 3; }
`;
const THREADS = "layout(location = 0) in uint thread[];\n";
const CONTROL = `layout(vertices = 3) out;
${THREADS}layout(location = 3) out uint patch_thread[];
void keep_whole() {
  patch_thread[gl_InvocationID] = thread[gl_InvocationID];
  gl_TessLevelInner[0] = gl_TessLevelOuter[0] = gl_TessLevelOuter[1] = gl_TessLevelOuter[2] = 1.0;
}
`;
const EVALUATION = `layout(triangles, equal_spacing, ccw) in;
layout(location = 3) in uint patch_thread[];
${results("flat out")}${CORNER}void place() {
  uint t = patch_thread[0];
  gl_Position = mat3x4(corner(t, 0u), corner(t, 1u), corner(t, 2u)) * gl_TessCoord;
}
`;

/** @type {Record<EarlyStage, (program: string) => Record<string, string>>} */
const AROUND = {
  vertex: (program) => ({
    "main.vert": `${program}${results("flat out")}${CORNER}void main() {
  run(gl_VertexIndex / 3);
  ${handOver()}
  gl_Position = corner(gl_VertexIndex / 3, gl_VertexIndex % 3);
}
`,
  }),
  "tess-control": (program) => ({
    "main.tesc": `${program}${CONTROL}${results("out", "patch_", "[]")}void main() {
  keep_whole();
  run(thread[gl_InvocationID]);
  ${handOver("patch_", "[gl_InvocationID]")}
}
`,
    "main.tese": `${VERSION}${EVALUATION}${results("in", "patch_", "[]")}void main() {
  low = patch_low[0], high = patch_high[1], paint = patch_paint[2];
  place();
}
`,
  }),
  "tess-eval": (program) => ({
    "main.tesc": `${VERSION}${CONTROL}void main() { keep_whole(); }\n`,
    "main.tese": `${program}${EVALUATION}void main() {
  run(patch_thread[1]);
  ${handOver()}
  place();
}
`,
  }),
  geometry: (program) => ({
    "main.geom": `${program}layout(triangles) in;
layout(triangle_strip, max_vertices = 3) out;
${THREADS}${results("flat out")}${CORNER}void main() {
  run(thread[0]);
  for (uint n = 0u; n < 3u; n++) {
    ${handOver()}
    gl_Position = corner(thread[0], n);
    EmitVertex();
  }
}
`,
  }),
};

/**
 * The shaders of a draw of three vertices for each pixel.
 * @param {EarlyStage} stage
 * @param {string} program GLSL whose function `run` fills `kept` and `color`.
 */
export function shadersAround(stage, program) {
  return { "main.vert": VERTEX, "main.frag": FRAGMENT, ...AROUND[stage](program) };
}
