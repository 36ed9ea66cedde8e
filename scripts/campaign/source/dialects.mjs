// Spells a generated program in GLSL, OpenCL C, CUDA, or C++ for the host. The body is the same
// text in all four; macros and a frame make up the difference.
import { PICTURE, SLOTS } from "./generate.mjs";
import { OPERATIONS } from "./operations.mjs";
import { textOf } from "./tree.mjs";

/**
 * @typedef {import("./generate.mjs").Program} Program
 * @typedef {import("./operations.mjs").Dialect} Dialect
 * @typedef {object} Spelling
 * @property {string} head
 * @property {string[]} macros
 * @property {string} inlined What stands before a small function.
 * @property {string} called What stands before a function that should stay one.
 * @property {string} constant What stands before a table.
 * @property {string} entry Up to where `t`, `group` and `tile` are declared.
 */

const CASTS = { U: "uint", I: "int", F: "float", D: "double", L: "ulong", S: "slong" };
const C_CASTS = Object.entries(CASTS).map(([name, type]) => `${name}(x) ((${type})(x))`);
const GLSL_EXTENSIONS = [
  ...["explicit_arithmetic_types", "8bit_storage", "16bit_storage"].map(
    (name) => `GL_EXT_shader_${name}`,
  ),
  ...["vote", "ballot", "shuffle", "clustered"].map((name) => `GL_KHR_shader_subgroup_${name}`),
];
const SUM_BY_SHUFFLES = `uint SUM_OF_8(uint x) { for (uint by = 1; by < 8; by *= 2) x += SHUFFLE_XOR(x, by); return x; }`;

/**
 * lavapipe ends a loop when only helper pixels are left in it, which spoils the derivatives along a
 * triangle's edges. So these programs keep to a corner of a larger triangle.
 * @param {import("./tree.mjs").Tree} body
 */
export const hasDerivatives = (body) => /\bD[XY]\(/.test(textOf(body));

/** @param {(name: string) => string} spelling */
function atomics(spelling) {
  const names = ["Add", "Xor", "Max", "Min", "Or", "And"];
  return names.map((name) => `ATOMIC_${name.toUpperCase()}(place, x) ${spelling(name)}`);
}

/** @param {(name: string) => string} spelling From the name in C's library. */
function mathematics(spelling) {
  const names = ["fabs", "fmin", "fmax", "floor", "ceil", "trunc", "rint"];
  return names.map((name) => `${name.replace(/^f(?!l)/, "").toUpperCase()} ${spelling(name)}`);
}

/** @param {string} space Where the buffers are. */
function narrowAccesses(space) {
  return [
    "TEXEL(i) data[i]",
    `DATA_BYTE(i) U(((${space} const unsigned char *)data)[i])`,
    `DATA_SHORT(i) U(((${space} const short *)data)[i])`,
    `SET_BYTE(i, x) ((${space} unsigned char *)result)[i] = (x)`,
  ];
}

const BUILT_INS = [
  ...C_CASTS,
  ...mathematics((name) => `__builtin_${name}f`),
  "BITS(x) __builtin_bit_cast(uint, x)",
  "PARAM(i) params[i]",
];

/** @param {Program} program */
function glslEntry({ stage, threads, body }) {
  if (stage === "compute") {
    return `layout(local_size_x = ${threads}) in;
shared uint tile[${threads}];
void main() {
  uint t = gl_LocalInvocationID.x, group = gl_WorkGroupID.x;`;
  }
  if (stage === "fragment") {
    return `layout(location = 0) out vec4 color;
void main() {
  color = vec4(0);
  ${hasDerivatives(body) ? `if (gl_FragCoord.x > ${PICTURE.width} || gl_FragCoord.y > ${PICTURE.height}) return;` : ""}
  uint t = U(gl_FragCoord.y) * ${PICTURE.width}u + U(gl_FragCoord.x), group = 0u;`;
  }
  return `#undef OWN
#define OWN(slot) kept[slot]
uint kept[${SLOTS}];
vec4 color;
void run(uint t) {
  color = vec4(0);
  for (uint i = 0u; i < ${SLOTS}u; i++) kept[i] = 0u;
  uint group = 0u;`;
}

/** @type {Record<Dialect, (program: Program) => Spelling>} */
const SPELLINGS = {
  glsl: (program) => ({
    head: `#version 450
${GLSL_EXTENSIONS.map((name) => `#extension ${name} : require`).join("\n")}
layout(binding = 0) readonly buffer Data { uint data[]; };
layout(binding = 1) buffer Result { uint result[]; };
layout(binding = 2) buffer Totals { uint totals[]; };
layout(binding = 3) uniform Params { uvec4 params[4]; };
layout(binding = 0) readonly buffer DataBytes { uint8_t data_bytes[]; };
layout(binding = 0) readonly buffer DataShorts { int16_t data_shorts[]; };
layout(binding = 1) buffer ResultBytes { uint8_t result_bytes[]; };
layout(binding = 4) uniform usampler2D texels;
uint TEXEL(uint i) { return texelFetch(texels, ivec2(i & 15u, i >> 4), 0).x; }
uint PARAM(uint i) { return params[i >> 2][i & 3u]; }`,
    macros: [
      "ulong uint64_t",
      "slong int64_t",
      ...Object.entries(CASTS).map(([name, type]) => `${name}(x) ${type}(x)`),
      ...mathematics((name) => (name === "rint" ? "roundEven" : name.replace(/^f(?!l)/, ""))),
      ...atomics((name) => `atomic${name}(place, x)`),
      "ATOMIC_CAS atomicCompSwap",
      "BITS floatBitsToUint",
      "DATA_BYTE(i) U(data_bytes[i])",
      "DATA_SHORT(i) U(I(data_shorts[i]))",
      "SET_BYTE(i, x) result_bytes[i] = uint8_t(x)",
      "ANY subgroupAny",
      "FIRST subgroupBroadcastFirst",
      "COUNT(x) subgroupBallotBitCount(subgroupBallot(x))",
      "FIRST_WHERE(test, x) subgroupBroadcast(x, subgroupBallotFindLSB(subgroupBallot(test)))",
      "IS_FIRST subgroupElect",
      "SYNC barrier",
      "SHUFFLE(x, lane) subgroupShuffle(x, (gl_SubgroupInvocationID & 32u) | (lane))",
      "SHUFFLE_XOR subgroupShuffleXor",
      "BALLOT(x) subgroupBallot(x)[gl_SubgroupInvocationID >> 5]",
      "SUM_OF_8(x) subgroupClusteredAdd(x, 8u)",
      // Without the barrier, Mesa drops a store that a later one would overwrite but for the discard.
      "DISCARD() memoryBarrierBuffer(); discard",
      "DX dFdxFine",
      "DY dFdyFine",
      "PAINT(x, y) color = vec4(x, y, 0, 1)",
    ],
    inlined: "",
    called: "",
    constant: "const",
    entry: glslEntry(program),
  }),
  opencl: ({ threads }) => ({
    head: "typedef long slong;",
    macros: [
      ...BUILT_INS,
      ...atomics((name) => `ATOMIC(fetch_${name.toLowerCase()}, &(place), x)`),
      "ATOMIC_CAS(place, old, x) __sync_val_compare_and_swap(&(place), old, x)",
      ...narrowAccesses("global"),
      "ANY(x) (__builtin_amdgcn_ballot_w64(x) != 0)",
      "FIRST(x) U(__builtin_amdgcn_readfirstlane(x))",
      "COUNT(x) __builtin_popcountl(__builtin_amdgcn_ballot_w64(x))",
      "FIRST_WHERE(test, x) U(readlane(x, __builtin_ctzl(__builtin_amdgcn_ballot_w64(test))))",
      "IS_FIRST() (FIRST(t) == t)",
      "SYNC synchronize",
      "UPPER_HALF (thread_index() & (__builtin_amdgcn_wavefrontsize() - 32))",
      "SHUFFLE(x, lane) U(bpermute(UPPER_HALF | (lane), x))",
      "SHUFFLE_XOR(x, by) SHUFFLE(x, (thread_index() & 31u) ^ (by))",
      "BALLOT(x) U(__builtin_amdgcn_ballot_w64(x) >> UPPER_HALF)",
    ],
    inlined: "static inline",
    called: "NOINLINE",
    constant: "constant",
    entry: `static inline ${SUM_BY_SHUFFLES}
kernel GROUP(${threads}) void run(global const uint *data, global uint *result, global uint *totals, constant uint *params) {
  local uint tile[${threads}];
  uint t = thread_index(), group = group_index();`,
  }),
  cuda: ({ threads }) => ({
    head: `#include "maxwell-cuda.h"
typedef u32 uint; typedef u64 ulong; typedef s64 slong;
struct Args { Buffer<const u32> data; Buffer<u32> result, totals; u32 params[16]; };`,
    macros: [
      ...C_CASTS,
      ...mathematics((name) => `${name}f`),
      ...atomics((name) => `atomic${name}(&(place), x)`),
      "ATOMIC_CAS(place, old, x) atomicCAS(&(place), old, x)",
      "BITS __float_as_uint",
      "PARAM(i) args.params[i]",
      ...narrowAccesses(""),
      "ANY(x) __any_sync(__activemask(), x)",
      "FIRST(x) __shfl_sync(__activemask(), x, __ffs(__activemask()) - 1)",
      "COUNT(x) __popc(__ballot_sync(__activemask(), x))",
      "FIRST_WHERE(test, x) __shfl_sync(__activemask(), x, __ffs(__ballot_sync(__activemask(), test)) - 1)",
      "IS_FIRST() (__ffs(__activemask()) - 1 == (t & 31u))",
      "SYNC __syncthreads",
      "SHUFFLE(x, lane) __shfl_sync(ALL, x, lane)",
      "SHUFFLE_XOR(x, by) __shfl_xor_sync(ALL, x, by)",
      "BALLOT(x) __ballot_sync(ALL, x)",
    ],
    inlined: "__device__ inline",
    called: "__device__ __noinline__",
    constant: "__constant__",
    entry: `__device__ inline ${SUM_BY_SHUFFLES}
KERNEL {
  __shared__ uint tile[${threads}];
  const uint *data = args.data.data;
  uint *result = args.result.data, *totals = args.totals.data;
  uint t = threadIdx.x, group = blockIdx.x;`,
  }),
  // host.h has the rest.
  host: () => ({
    head: "",
    // For votes, each thread is a wave of its own.
    macros: [
      ...BUILT_INS,
      ...narrowAccesses(""),
      "ANY(x) (x)",
      "FIRST(x) (x)",
      "FIRST_WHERE(test, x) (x)",
      "COUNT U",
      "IS_FIRST() true",
    ],
    inlined: "static",
    called: "static",
    constant: "const",
    entry: `static ${SUM_BY_SHUFFLES}\nvoid run(uint t, uint group) {`,
  }),
};

/** @param {import("./tree.mjs").Type} type */
const typeName = (type) => (type === "small" || type === "wide" ? "float" : type);

/**
 * @param {Program} program
 * @param {Dialect} dialect
 */
export function spell(program, dialect) {
  const { head, macros, inlined, called, constant, entry } = SPELLINGS[dialect](program);
  const body = textOf(program.body);
  const helper = body.includes("helper(") ? textOf(program.helper) : "";
  const names = new Set(`${body} ${helper}`.match(/\w+/g));
  const operations = OPERATIONS.filter(({ name }) => names.has(name)).map((operation) => {
    const parameters = operation.parameters.map((type, at) => `${typeName(type)} ${"abc"[at]}`);
    const signature = `${typeName(operation.result)} ${operation.name}(${parameters.join(", ")})`;
    return `${inlined} ${signature} { return ${operation.body(dialect)}; }`.trim();
  });
  const table = program.words.table.map((word) => `${word}u`).join(", ");
  const length = program.listLength;
  const lines = [
    head,
    `#define OWN(slot) result[id * ${SLOTS}u + (slot)]`,
    ...macros.map((macro) => `#define ${macro}`),
    ...operations,
    names.has("table") && `${constant} uint table[16] = {${table}};`,
    helper && `${called} uint helper(uint a, uint b) { ${helper} return a - b; }`,
    entry,
    `  uint id = group * ${program.threads}u + t, s0 = PARAM(3u), s1 = PARAM(4u);
  uint v0 = data[id], v1 = data[id ^ 85u], v2 = v0 * 0x9e3779b9u + id, v3 = id;
  uint i0 = 0u, i1 = 0u, i2 = 0u, k0 = 0u, k1 = 0u, k2 = 0u;
  bool b0 = v0 < v1, b1 = s0 < s1;
  float f0 = F(v2 >> 22) * 0.25f, f1 = F(I(v1) >> 24);
  ulong w0 = L(v1) << 32 | L(v2);`,
    names.has("list") &&
      `  uint list[${length}];\n  for (uint i = 0u; i < ${length}u; i++) list[i] = v2 + i;`,
    names.has("tile") && "  tile[t] = v2;\n  SYNC();",
    body,
    "}\n",
  ];
  return lines.filter(Boolean).join("\n");
}
