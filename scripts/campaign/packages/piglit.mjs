// piglit's shader tests, from Debian. One draw of a test is stretched over the whole picture.
import fs from "node:fs";
import path from "node:path";
import { unpackFromDebian } from "../debian.mjs";
import { shapeOf, uniformBlock } from "./picture.mjs";

/** piglit's own tolerance. */
const RULE = /** @type {const} */ ({ type: "f32", abs: 0.01 });

/** Parts of the language whose tests need no state of OpenGL's but uniforms. */
const FOLDERS = [
  "tests/shaders",
  ...["1.10", "1.20", "1.30", "1.50"].flatMap((version) =>
    ["tests", "generated_tests"].map((kind) => `${kind}/spec/glsl-${version}/execution`),
  ),
  ...["gpu_shader5", "gpu_shader_int64", "gpu_shader_fp64"].flatMap((extension) =>
    ["tests", "generated_tests"].map((kind) => `${kind}/spec/arb_${extension}/execution`),
  ),
  "tests/spec/arb_arrays_of_arrays/execution",
  "tests/spec/arb_tessellation_shader/execution",
  "generated_tests/spec/arb_shading_language_packing/execution",
  "generated_tests/spec/arb_shader_bit_encoding/execution",
];
/** Tests that a driver survives something, which have no right picture. */
const UNDEFINED = /crash|fuzz|cve|out-?of-?bounds|oob|undef|uninit|unwritten/i;
/**
 * Tests that RADV's own code fails. Those of constant folding leave nothing to translate anyway,
 * and it rounds `packHalf2x16` towards zero.
 */
const FAILED_BY_RADV = /^built-in-functions\/(const-|\w+-packHalf2x16)/;
/** glslang indexes an `out` argument after the call, so these read a component that nothing wrote. */
const FAILED_BY_GLSLANG = /out-conversion-.*-index/;

/** @type {Record<string, string>} */
const SUFFIXES = {
  "vertex shader": "vert",
  "tessellation control shader": "tesc",
  "tessellation evaluation shader": "tese",
  "geometry shader": "geom",
  "fragment shader": "frag",
};
const PASSTHROUGH = "void main() { gl_Position = gl_Vertex; }";
const UNIFORM =
  /^[ \t]*(?:layout\s*\([^)]*\)\s*)?uniform\s+(?:(?:high|medium|low)p\s+)?(\w+)\s+([^;{]+);/gm;
const VARYING =
  /^[ \t]*((?:(?:flat|smooth|noperspective|centroid|patch|invariant)\s+)*)(in|out|varying|attribute)\s+(\w+)\s+(\w+)\s*((?:\[\w*\])*);/gm;

const COMPATIBILITY = `#version 450
#extension GL_ARB_gpu_shader_int64 : enable
#define ftransform() corner_
`;
const IDENTITIES = /\bgl_(ModelView|Projection|ModelViewProjection)Matrix\b/g;

/**
 * The sections of a test by their titles.
 * @param {string} text
 */
function sectionsOf(text) {
  const [, ...parts] = text.split(/^\[([^\]\n]+)\]\s*$/m);
  const titles = parts.filter((_, at) => at % 2 === 0);
  if (new Set(titles).size < titles.length) throw new RangeError("several shaders of one stage");
  return new Map(titles.map((title, at) => [title, parts[2 * at + 1] ?? ""]));
}

/**
 * The uniforms' values at one of a test's draws.
 * @param {string} commands
 * @param {import("../random.mjs").Random} random
 */
function valuesAtDraw(commands, random) {
  if (/^\s*(draw .*patch |patch parameter vertices (?!3))/m.test(commands)) {
    throw new RangeError("patches that are not triangles");
  }
  const draws = [...commands.matchAll(/^\s*draw /gm)];
  if (draws.length === 0) throw new RangeError("no draw");
  const before = commands.slice(0, random.pick(draws).index);
  const settings = [...before.matchAll(/^\s*uniform\s+\w+\s+(\S+)\s+([^#\n]*)/gm)];
  return new Map(settings.map(([, name = "", words = ""]) => [name, words.trim().split(/\s+/)]));
}

/**
 * Gives each input and output of a stage a location. Stages meet by name.
 * @param {string} text
 * @param {string} suffix
 * @param {{next: number, byName: Map<string, number>}} locations
 */
function withLocations(text, suffix, locations) {
  return text.replaceAll(VARYING, (_, qualifiers, word, type, name, lengths) => {
    const isInput = word === "varying" ? suffix !== "vert" : word !== "out";
    if (suffix === "vert" && isInput) {
      if (!/vert|pos/i.test(name)) throw new RangeError("attributes other than the position");
      return `#define ${name} ${type}(corner_)`;
    }
    if (suffix === "frag" && !isInput) return `layout(location = 0) out ${type} ${name}${lengths};`;
    if (!locations.byName.has(name)) {
      const { columns, rows, bytes } = shapeOf(type) ?? { columns: 8, rows: 4, bytes: 4 };
      const elements = (lengths.match(/\d+/g) ?? []).map(Number);
      locations.byName.set(name, locations.next);
      locations.next += elements.reduce(
        (/** @type {number} */ all, /** @type {number} */ each) => all * each,
        columns * Math.ceil((rows * bytes) / 16),
      );
      if (locations.next > 28) throw new RangeError("too many varyings");
    }
    const layout = `layout(location = ${locations.byName.get(name)})`;
    return `${layout} ${qualifiers}${isInput ? "in" : "out"} ${type} ${name}${lengths};`;
  });
}

/**
 * @param {string} text
 * @param {string} suffix
 */
function withoutFixedFunctions(text, suffix) {
  const declarations = [
    suffix === "vert" && "layout(location = 0) in vec4 corner_;",
    text.includes("gl_FragColor") && "layout(location = 0) out vec4 painted_;",
    /\bgl_FrontColor/.test(text) && "out vec4 front_;",
    suffix === "frag" && /\bgl_Color\b/.test(text) && "in vec4 front_;",
  ];
  const body = text
    .replaceAll(/^\s*#\s*(version|extension).*/gm, "")
    .replaceAll(/\bgl_(Vertex|Instance)ID\b/g, "gl_$1Index")
    .replaceAll(IDENTITIES, "mat4(1)")
    .replaceAll(/\bgl_Vertex\b/g, "corner_")
    .replaceAll(/\bgl_FragColor\b/g, "painted_")
    .replaceAll(/\bgl_(Front)?Color\b/g, "front_");
  return [...declarations.filter(Boolean), body].join("\n");
}

/** @type {import("../third-party.mjs").Package} */
export const PIGLIT = {
  name: "piglit",
  rule: RULE,

  provide() {
    const wanted = FOLDERS.map((folder) => `*/piglit/${folder}/*.shader_test`);
    const filters = ["--strip-components=5", "--wildcards", ...wanted];
    const root = unpackFromDebian("piglit", "trixie", ["piglit"], filters);
    return FOLDERS.map((folder) =>
      fs
        .readdirSync(path.join(root, folder), { recursive: true, encoding: "utf8" })
        .filter(
          (name) =>
            name.endsWith(".shader_test") &&
            [UNDEFINED, FAILED_BY_RADV, FAILED_BY_GLSLANG].every((left) => !left.test(name)),
        )
        .map((name) => path.join(root, folder, name)),
    );
  },

  pictures(text, random) {
    const sections = sectionsOf(text);
    if (sections.has("vertex shader passthrough") || !sections.has("vertex shader")) {
      sections.set("vertex shader", PASSTHROUGH);
    }
    if (!sections.has("fragment shader")) {
      sections.set("fragment shader", "void main() { gl_FragColor = gl_Color; }");
    }
    /** @type {Map<string, import("./picture.mjs").Uniform>} */
    const uniforms = new Map();
    const values = valuesAtDraw(sections.get("test") ?? "", random);
    const locations = { next: 0, byName: new Map() };
    const bodies = Object.entries(SUFFIXES).flatMap(([title, suffix]) => {
      const body = sections.get(title)?.replaceAll(UNIFORM, (_, type, names) => {
        // A value that the test never sets is as good as a constant.
        if (names.includes("=") && !values.has(names.match(/\w+/)[0])) return `${type} ${names};`;
        for (const declarator of names.split("=")[0].split(",")) {
          const [, name, length] = declarator.match(/^\s*(\w+)\s*(?:\[(\d+)\])?\s*$/) ?? [];
          if (!name) throw new RangeError("a uniform that is no plain array");
          uniforms.set(name, { type, name, length: length && Number(length) });
        }
        return "";
      });
      if (body === undefined) return [];
      return [[suffix, withLocations(withoutFixedFunctions(body, suffix), suffix, locations)]];
    });
    const { declaration, bytes } = uniformBlock([...uniforms.values()], values);
    const stages = bodies.map(([suffix, body]) => [
      suffix,
      `${COMPATIBILITY}${declaration}\n${body}`,
    ]);
    return [{ stages: Object.fromEntries(stages), uniforms: bytes, textures: 0 }];
  },

  // The test passing shows that rewriting it lost nothing that it relies on.
  doubt(text, [picture = new Uint8Array()]) {
    const values = new Float32Array(picture.buffer);
    const isPainted = [...text.matchAll(/^\s*(?:relative )?probe .*?(rgba?)\b([^#\n]*)/gm)].some(
      ([, channels = "", words = ""]) => {
        const wanted = (words.match(/-?[\d.]+/g) ?? []).slice(-channels.length).map(Number);
        return values.every((value, at) => Math.abs(value - (wanted[at % 4] ?? 1)) <= RULE.abs);
      },
    );
    return isPainted ? undefined : "its source does not paint a colour that it probes for";
  },
};
