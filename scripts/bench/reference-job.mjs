// Makes a job of a source case of the corpus: its GLSL through glslang, with its own resources.
import fs from "node:fs";
import path from "node:path";
import { readBytes } from "../../tests/support/captures.mjs";
import { fail, outputOf } from "../lib/shell.mjs";
import { scratch } from "./setup.mjs";

/**
 * @typedef {object} Resource
 * @property {number} binding
 * @property {"uniform" | "storage" | "texture" | "image"} kind
 * @property {string} [file]
 * @property {number} [size]
 * @property {string} [output]
 * @property {string} dim
 * @property {number[]} extent
 * @property {number} [levels]
 * @property {string} format
 * @property {{filter: string, mip: string, address: string, compare: string | null}} sampler
 */

/** @typedef {{location: number, file: string, format: string}} Attribute */
/** @typedef {{size: number[], targets: number, vertices: number, instances: number, depth: boolean, attributes: Attribute[]}} Draw */
/** @typedef {{resources: Resource[], dispatch?: number[], draw?: Draw}} Case */

/** A job has no combined samplers and no vertex attributes, so each gets a group of bindings. */
const [SAMPLERS, ATTRIBUTES] = [1, 2];

/**
 * The type of an attribute's elements in a buffer, and the GLSL that unpacks one.
 * @type {Record<string, [string, (element: (index?: string) => string) => string]>}
 */
const FETCHES = {
  float32x2: ["vec2", (element) => element()],
  float32x3: ["float", (element) => [0, 1, 2].map((at) => element(` * 3 + ${at}`)).join(", ")],
  float16x2: ["uint", (element) => `unpackHalf2x16(${element()})`],
  snorm8x4: ["uint", (element) => `unpackSnorm4x8(${element()})`],
  unorm8x4: ["uint", (element) => `unpackUnorm4x8(${element()})`],
  uint8x4: ["uint", (element) => `uvec4(${element()}) >> uvec4(0, 8, 16, 24) & 255u`],
};

/** @param {string} glsl */
function splitSamplers(glsl) {
  return glsl.replaceAll(
    /layout\(binding = (\d+)\) uniform (u?)sampler(\w+?)(Shadow|) (\w+);/g,
    (_, binding, kind, shape, shadow, name) => `
      layout(binding = ${binding}) uniform ${kind}texture${shape} ${name}Texture;
      layout(set = ${SAMPLERS}, binding = ${binding}) uniform sampler${shadow} ${name}Sampler;
      #define ${name} ${kind}sampler${shape}${shadow}(${name}Texture, ${name}Sampler)\n`,
  );
}

/**
 * @param {string} glsl
 * @param {Attribute[]} attributes
 */
function pullVertices(glsl, attributes) {
  return glsl.replaceAll(/layout\(location = (\d+)\) in (\w+) (\w+);/g, (_, at, type, name) => {
    const { format = "" } = attributes.find(({ location }) => location === Number(at)) ?? {};
    const [stored, unpack] = FETCHES[format] ?? fail(`the format ${format} is not fetched`);
    return `
      layout(set = ${ATTRIBUTES}, binding = ${at}) readonly buffer Attribute${at} { ${stored} elements${at}[]; };
      ${type} ${name} = ${type}(${unpack((index = "") => `elements${at}[gl_VertexIndex${index}]`)});`;
  });
}

/**
 * @param {string} folder
 * @param {string} name
 * @param {(glsl: string) => string} adapt
 */
function compile(folder, name, adapt = (glsl) => glsl) {
  const file = path.join(scratch("runtime", path.basename(folder)), name);
  fs.writeFileSync(file, adapt(splitSamplers(fs.readFileSync(path.join(folder, name), "utf8"))));
  const printed = outputOf("glslang", [
    "-V",
    "--target-env",
    "vulkan1.3",
    "-o",
    `${file}.spv`,
    file,
  ]);
  if (printed === undefined) fail(`glslang refused ${file}`);
  const code = [...new Uint32Array(readBytes(`${file}.spv`).buffer)];
  return { label: name, code, entryPoint: "main", subgroupSize: null };
}

/** @param {Resource} resource */
function samplerOf({ sampler: { filter, mip, address, compare } }) {
  const filters = { magFilter: filter, minFilter: filter, mipFilter: mip };
  const usual = {
    minLod: 0,
    maxLod: 32,
    lodBias: 0,
    maxAnisotropy: 1,
    border: "transparent-black",
  };
  return { ...filters, ...usual, address: [address, address, address], compare };
}

/**
 * The job, and the name of the output that each of its readbacks is.
 * @param {string} folder
 */
export function referenceJob(folder) {
  /** @type {Case} */
  const { resources, dispatch, draw } = JSON.parse(
    fs.readFileSync(path.join(folder, "case.json"), "utf8"),
  );
  /** @type {Record<"buffers" | "textures" | "samplers" | "readbacks" | "bindings", object[]>} */
  const { buffers, textures, samplers, readbacks, bindings } = {
    buffers: [],
    textures: [],
    samplers: [],
    readbacks: [],
    bindings: [],
  };
  /** @type {string[]} */
  const outputs = [];
  const visibility = draw ? "vertex-and-fragment" : "compute";

  /** @type {(group: number, binding: number, resource: object) => void} */
  const bind = (group, binding, resource) =>
    bindings.push({ group, binding, visibility, resource });
  /** @param {string} [file] */
  const dataOf = (file) => (file ? [...readBytes(path.join(folder, file))] : []);
  /** @param {{file?: string, size?: number, output?: string}} buffer */
  const addBuffer = ({ file, size, output }) => {
    const data = dataOf(file);
    const buffer = buffers.push({ label: "", size: size ?? data.length, data }) - 1;
    if (output) readbacks[outputs.push(output) - 1] = { kind: "buffer", buffer };
    return buffer;
  };
  /** @param {Pick<Resource, "format" | "extent"> & Partial<Resource>} texture */
  const addTexture = ({ format, extent, dim, levels = 1, file, output }) => {
    const shape = { dimension: dim === "3d" ? dim : "2d", size: extent, levels, samples: 1 };
    const texture = textures.push({ label: "", format, ...shape, data: dataOf(file) }) - 1;
    if (output) readbacks[outputs.push(output) - 1] = { kind: "texture", texture };
    return texture;
  };

  for (const resource of resources) {
    const { binding, kind, dim, extent, levels = 1, format } = resource;
    if (kind === "uniform" || kind === "storage") {
      bind(0, binding, { kind: `${kind}-buffer`, buffer: addBuffer(resource), writable: true });
      continue;
    }
    const layers = dim === "3d" ? 1 : extent[2];
    const view = { dimension: dim, baseLevel: 0, levels, baseLayer: 0, layers };
    const viewed = { texture: addTexture(resource), view };
    if (kind === "image") {
      bind(0, binding, { kind: "storage-texture", ...viewed, access: "write-only" });
      continue;
    }
    const sampleType = /^depth|uint$/.exec(format)?.[0] ?? "float";
    bind(0, binding, { kind: "texture", ...viewed, sampleType });
    bind(SAMPLERS, binding, { kind: "sampler", sampler: samplers.push(samplerOf(resource)) - 1 });
  }

  /** @param {Draw} work */
  const render = ({ size: [width = 1, height = 1], targets, depth, attributes, ...counts }) => {
    for (const { location, file } of attributes) {
      bind(ATTRIBUTES, location, {
        kind: "storage-buffer",
        buffer: addBuffer({ file }),
        writable: false,
      });
    }
    /** @type {(format: string, output: string) => number} */
    const target = (format, output) => addTexture({ format, extent: [width, height, 1], output });
    const pass = {
      ...counts,
      kind: "render",
      vertex: 0,
      fragment: 1,
      topology: "triangle-list",
      cull: "none",
      frontFace: "ccw",
      viewport: { x: 0, y: 0, width, height, minDepth: 0, maxDepth: 1 },
      colors: Array.from({ length: targets }, (_, at) => {
        return { texture: target("rgba32float", `color${at}`), clear: [0, 0, 0, 0], writeMask: 15 };
      }),
      depth: depth
        ? { texture: target("depth32float", "depth"), clear: 1, compare: "less", write: true }
        : null,
    };
    const vertex = compile(folder, "main.vert", (glsl) => pullVertices(glsl, attributes));
    return { pass, modules: [vertex, compile(folder, "main.frag")] };
  };
  const { pass, modules } = draw
    ? render(draw)
    : {
        pass: { kind: "compute", module: 0, workgroups: dispatch },
        modules: [compile(folder, "main.comp")],
      };
  const passes = [{ ...pass, bindings }];
  return { job: { version: 1, modules, buffers, textures, samplers, passes, readbacks }, outputs };
}
