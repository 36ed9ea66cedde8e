// A draw of the whole picture as a source case, with OpenGL's loose uniforms in a block.

/**
 * @typedef {object} Picture A third party's program, in Vulkan's GLSL.
 * @property {Record<string, string>} stages By the suffix of their files.
 * @property {Uint8Array} uniforms
 * @property {number} textures How many, bound from 1 on.
 * @typedef {{type: string, name: string, length?: number}} Uniform
 */

/** Odd and unequal, so that few pixels lie exactly on an edge that a shader draws. */
export const SIZE = [29, 19];
const CORNERS = [-1, -1, 1, -1, -1, 1, -1, 1, 1, -1, 1, 1];
const TEXTURE_SIDE = 8;

/**
 * The shape of a scalar, vector or matrix type.
 * @param {string} type
 */
export function shapeOf(type) {
  const [, scalar, prefix, form, first, second] =
    type.match(
      /^(?:(float|double|bool|u?int(?:64_t)?)|([bdiu]?(?:64)?)(vec|mat)(\d)(?:x(\d))?)$/,
    ) ?? [];
  const element = scalar ?? prefix;
  if (element === undefined) return undefined;
  return {
    isFloat: /^(f|d|$)/.test(element),
    bytes: /^d|64/.test(element) ? 8 : 4,
    rows: Number(second ?? first ?? 1),
    columns: form === "mat" ? Number(first) : 1,
  };
}

/**
 * One std140 block at binding 0 that holds uniforms of plain types, and its bytes.
 * @param {Uniform[]} uniforms
 * @param {Map<string, string[]>} values By name, or by `name[index]`. The rest are zero.
 */
export function uniformBlock(uniforms, values) {
  const view = new DataView(new ArrayBuffer(1 << 16));
  let offset = 0;
  for (const { type, name, length } of uniforms) {
    const shape = shapeOf(type);
    if (!shape) throw new RangeError(`a uniform of type ${type}`);
    const { isFloat, bytes, rows, columns } = shape;
    const isRepeated = length !== undefined || columns > 1;
    const stride = Math.max(bytes * (rows === 3 ? 4 : rows), isRepeated ? 16 : 0);
    offset = Math.ceil(offset / stride) * stride;
    for (let element = 0; element < (length ?? 1); element++) {
      const given = values.get(`${name}[${element}]`) ?? (element ? [] : values.get(name)) ?? [];
      for (const [index, text] of given.slice(0, rows * columns).entries()) {
        const at = offset + stride * Math.floor(index / rows) + bytes * (index % rows);
        // piglit gives a float's bits in hexadecimal.
        if (isFloat && !text.startsWith("0x")) {
          view[bytes === 8 ? "setFloat64" : "setFloat32"](at, Number.parseFloat(text), true);
          continue;
        }
        const digits = text.match(/0x[\da-f]+|\d+/i)?.[0] ?? Number(text === "true");
        const integer = BigInt(digits) * (text.startsWith("-") ? -1n : 1n);
        if (bytes === 8) view.setBigInt64(at, integer, true);
        else view.setUint32(at, Number(BigInt.asUintN(32, integer)), true);
      }
      offset += isRepeated ? stride * columns : bytes * rows;
    }
  }
  const members = uniforms.map(
    ({ type, name, length }) => `${type} ${name}${length ? `[${length}]` : ""};`,
  );
  return {
    declaration: `layout(std140, binding = 0) uniform Loose { ${members.join(" ")} float padding_; };`,
    bytes: new Uint8Array(view.buffer, 0, 32 * Math.ceil((offset + 4) / 32)),
  };
}

const texels = (/** @type {number} */ binding) =>
  Uint8Array.from({ length: 4 * TEXTURE_SIDE ** 2 }, (_, at) => {
    const [x, y] = [(at >> 2) % TEXTURE_SIDE, Math.floor(at / 4 / TEXTURE_SIDE)];
    return 128 + 120 * Math.sin(0.5 * x + 0.3 * binding * y + 2 * (at % 4) + binding);
  });

/**
 * A source case without its answer. Attribute 0 has the corners of two triangles.
 * @param {Picture} picture
 * @param {import("../../../tests/support/captures.mjs").Rule} rule
 * @returns {import("../trial.mjs").Files}
 */
export function caseOfPicture({ stages, uniforms, textures }, rule) {
  const bindings = Array.from({ length: textures }, (_, at) => at + 1);
  const description = {
    resources: [
      { binding: 0, kind: "uniform", file: "uniforms.bin" },
      ...bindings.map((binding) => ({
        binding,
        kind: "texture",
        file: `texture${binding}.bin`,
        dim: "2d",
        extent: [TEXTURE_SIDE, TEXTURE_SIDE, 1],
        format: "rgba8unorm",
        sampler: { filter: "linear", address: "clamp-to-edge" },
      })),
    ],
    draw: {
      size: SIZE,
      targets: 1,
      vertices: CORNERS.length / 2,
      instances: 1,
      depth: false,
      attributes: [{ location: 0, file: "corners.bin", format: "float32x2" }],
    },
    compare: { color0: rule },
  };
  return {
    "case.json": JSON.stringify(description),
    "uniforms.bin": uniforms,
    "corners.bin": new Uint8Array(Float32Array.from(CORNERS).buffer),
    ...Object.fromEntries(bindings.map((binding) => [`texture${binding}.bin`, texels(binding)])),
    ...Object.fromEntries(Object.entries(stages).map(([suffix, text]) => [`main.${suffix}`, text])),
  };
}
