// The fragment shaders of npm's gl-transitions.
import fs from "node:fs";
import path from "node:path";
import { difference } from "../../../tests/support/captures.mjs";
import { run } from "../../lib/shell.mjs";
import { provideFolder } from "../debian.mjs";
import { shapeOf, uniformBlock } from "./picture.mjs";

const PACKAGE = "gl-transitions@1.71.0";
/** Filtering has 8 bits, and a pixel on an edge may fall on either side. */
const RULE = /** @type {const} */ ({ type: "f32", abs: 0.01, rel: 0.001, outliers: 0.01 });
const PARAMETER = /^\s*uniform (\w+) (\w+)\s*(?:;\s*\/\/\s*=([^;\n]*).*|\/\*\s*=(.*?)\*\/\s*;|;)/gm;

const VERTEX = `#version 450
layout(location = 0) in vec4 corner;
layout(location = 0) out vec2 place_;
void main() { gl_Position = corner; place_ = corner.xy * vec2(0.497, 0.493) + vec2(0.5011, 0.4983); }
`;

/** Errors of the size that a GPU may make. A picture that they change has no one right answer. */
const NUDGES = `#define sin(x) sin((x) * 1.0000002 + 1e-6)
#define cos(x) cos((x) * 1.0000002 + 1e-6)
#define place_ (place_ * 1.0000005)
`;

/** @type {import("../third-party.mjs").Package} */
export const TRANSITIONS = {
  name: "gl-transitions",
  rule: RULE,

  provide() {
    const folder = provideFolder("gl-transitions", (draft) =>
      run("npm", ["install", "--silent", "--ignore-scripts", "--prefix", draft, PACKAGE]),
    );
    const shaders = path.join(folder, "node_modules", "gl-transitions", "transitions");
    return [fs.readdirSync(shaders).map((name) => path.join(shaders, name))];
  },

  pictures(text, random) {
    const values = new Map([
      ["progress", [`${0.05 + random.below(9001) / 10007}`]],
      ["ratio", ["1.53"]],
    ]);
    const uniforms = [...values.keys()].map((name) => ({ type: "float", name }));
    const samplers = ["from_", "to_"];
    const body = text.replaceAll(PARAMETER, (_, type, name, after, before) => {
      if (type === "sampler2D") samplers.push(name);
      else uniforms.push({ type, name });
      const given = `${after ?? before}`.replace(/\w+\(/, "").match(/true|false|-?[\d.]+/g) ?? [];
      values.set(name, given.length === 1 ? Array(shapeOf(type)?.rows).fill(given[0]) : given);
      return "";
    });
    const block = uniformBlock(uniforms, values);
    return ["", NUDGES].map((nudges) => {
      const frag = `#version 450
#define texture2D texture
${block.declaration}
${samplers.map((name, at) => `layout(binding = ${at + 1}) uniform sampler2D ${name};`).join("\n")}
layout(location = 0) in vec2 place_;
layout(location = 0) out vec4 color_;
vec4 getFromColor(vec2 at) { return texture(from_, at); }
vec4 getToColor(vec2 at) { return texture(to_, at); }
${nudges}${body}
void main() { color_ = transition(place_); }
`;
      return { stages: { vert: VERTEX, frag }, uniforms: block.bytes, textures: samplers.length };
    });
  },

  doubt(_, [plain = new Uint8Array(), nudged = new Uint8Array()]) {
    const isDefined = new Float32Array(plain.buffer).every(Number.isFinite);
    if (!isDefined) return "it paints values that are not finite";
    return difference(nudged, plain, { ...RULE, outliers: 0 }) && "rounding changes its picture";
  },
};
