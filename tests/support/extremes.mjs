// Shaders that are as long or as deep as is asked for, in each way that could make a translator recurse.

/**
 * @template T
 * @param {number} count
 * @param {(index: number) => T[]} step
 */
function repeat(count, step) {
  return Array.from({ length: count }, (_, index) => step(index)).flat();
}

/**
 * What `open` gives for each level, and then what `close` gives, from the innermost level out.
 * @template T
 * @param {number} depth
 * @param {(level: number) => T[]} open
 * @param {(level: number) => T[]} close
 */
function nest(depth, open, close) {
  return [...repeat(depth, open), ...repeat(depth, (index) => close(depth - 1 - index))];
}

/**
 * @template Word
 * @typedef {Word | string | {to: string, encode: (from: number, to: number) => Word}} Piece
 * A word, a label, or a branch, which is encoded from its own index and its label's.
 */

/**
 * @template {number | bigint} Word
 * @param {Piece<Word>[]} pieces
 */
function link(pieces) {
  const labels = new Map();
  const words = pieces.filter((piece, index) => {
    if (typeof piece === "string") labels.set(piece, index - labels.size);
    return typeof piece !== "string";
  });
  return /** @type {Word[]} */ (
    words.map((word, at) =>
      typeof word === "object" ? word.encode(at, labels.get(word.to)) : word,
    )
  );
}

/**
 * The steps that shapes are made of. Each changes a value that the shader stores at its end.
 * @template Word
 * @typedef {object} Machine
 * @property {Piece<Word>[]} float Multiplies and adds.
 * @property {Piece<Word>[]} integer Adds, and flips bits.
 * @property {Piece<Word>[]} load Loads from the address that the last load gave.
 * @property {Piece<Word>[]} uniformLoad The same, for the whole wave.
 * @property {Piece<Word>[]} crossLane Takes the value of another lane.
 * @property {(bound: number) => Piece<Word>[]} select
 * @property {(bound: number) => Piece<Word>[]} condition Extends one Boolean, which is used at the end.
 * @property {(bound: number, label: string) => Piece<Word>[]} skip A branch that lanes take alone.
 * @property {(bound: number, label: string) => Piece<Word>[]} branch One that may go backwards.
 * @property {(label: string) => Piece<Word>[]} jump
 * @property {(body: Piece<Word>[]) => Uint8Array} program
 */

/** @type {(opcode: number) => (to: string) => Piece<number>} */
const sopp = (opcode) => (to) => ({
  to,
  encode(from, target) {
    if (Math.abs(target - from) >= 0x8000) throw new RangeError("no branch reaches so far");
    return 0xbf800000 + (opcode << 16) + ((target - from - 1) & 0xffff);
  },
});

/** @type {Machine<number>} */
const RDNA2 = {
  float: [0x10020300, 0x06020302], // v_mul_f32 v1, v0, v1; v_add_f32 v1, v2, v1
  integer: [0x4a020300, 0x3a020302], // v_add_nc_u32 v1, v0, v1; v_xor_b32 v1, v2, v1
  load: [0xe0301000, 0x80000101], // buffer_load_dword v1, v1, s[0:3], 0 offen
  uniformLoad: [0xf4040102, 0xfa000000, 0x4a020204], // s_load_dwordx2 s[4:5], s[4:5]; v_add v1, s4, v1
  crossLane: [0x4a0200fa, 0xff00b101], // v_add_nc_u32 v1, v1, v0 quad_perm:[1,0,3,2]
  select: (bound) => [0x7d8204ff, bound, 0x020202ff, bound], // v_cmp_lt_u32; v_cndmask_b32 v1, BOUND, v1
  // v_cmp_eq_u32 vcc, BOUND, v1; s_or_b64 or s_andn2_b64 s[8:9], s[8:9], vcc
  condition: (bound) => [0x7d8402ff, bound, bound % 2 ? 0x88886a08 : 0x8a886a08],
  skip: (bound, label) => [0x7daa02ff, bound, sopp(8)(label)], // v_cmpx_ne_u32 BOUND, v1; s_cbranch_execz
  // s_mul_i32 s6, s6, s7; s_cmp_eq_u32 s6, BOUND; s_cbranch_scc1
  branch: (bound, label) => [0x93060706, 0xbf06ff06, bound, sopp(5)(label)],
  jump: (label) => [sopp(2)(label)],
  program(body) {
    // v_bfrev_b32 v1, v0; v_not_b32 v2, v0; s_mov_b64 s[8:9], 0
    const start = [0x7e027100, 0x7e046f00, 0xbe880480];
    // s_mov_b64 exec, -1; v_cndmask_b32 v1, v1, v0, s[8:9]; buffer_store_dword v1, v0, s[0:3], 0 offen
    const end = [0xbefe04c1, 0xd5010001, 0x00220101, 0xe0701000, 0x80000100, 0xbf810000];
    return new Uint8Array(Uint32Array.from(link([...start, ...body, ...end])).buffer);
  },
};

/** @param {number} index */
const maxwellOffset = (index) => 8 * (index + Math.floor(index / 3) + 1);

/** @type {(word: bigint) => (to: string) => Piece<bigint>} */
const relative = (word) => (to) => ({
  to,
  encode: (from, target) =>
    word | (BigInt.asUintN(24, BigInt(maxwellOffset(target) - maxwellOffset(from) - 8)) << 20n),
});

/** `ISETP.EQ.AND P0, PT, R1, BOUND, PT` */
const equals = (/** @type {number} */ bound) => 0x3665038000070107n | (BigInt(bound) << 20n);

/** @type {Machine<bigint>} */
const MAXWELL = {
  float: [0x5c68000000070101n, 0x5c58000000270101n], // FMUL R1, R1, R0; FADD R1, R1, R2
  integer: [0x5c10000000070101n, 0x5c47040000270101n], // IADD R1, R1, R0; LOP.XOR R1, R1, R2
  load: [0xef94001000070101n], // LDC R1, c[0x1][R1]
  uniformLoad: [0xeed5200000070404n, 0x5c10000000470101n], // LDG.E.64 R4, [R4]; IADD R1, R1, R4
  crossLane: [0xef17007cf0170101n], // SHFL.BFLY PT, R1, R1, 0x1, 0x1f
  // ISETP.EQ.AND P0, PT, R2, BOUND, PT; SEL R1, R1, BOUND, !P0
  select: (bound) => [equals(bound) ^ 0x300n, 0x38a0040000070101n | (BigInt(bound) << 20n)],
  // ISETP.EQ.OR or .XOR P1, PT, R1, BOUND, P1
  condition: (bound) => [
    (bound % 2 ? 0x366520800007010fn : 0x366540800007010fn) | (BigInt(bound) << 20n),
  ],
  skip: (bound, label) => MAXWELL.branch(bound, label),
  branch: (bound, label) => [
    0x5c10000000070101n, // IADD R1, R1, R0
    equals(bound),
    relative(0xe24000000000000fn)(label), // @P0 BRA
  ],
  jump: (label) => [relative(0xe24000000007000fn)(label)],
  program(body) {
    // S2R R0, SR_TID.X; MOV R1, c[0x0][0xc]; MOV R2, c[0x0][0x8]; MOV R4, c[0x0][0x0]; MOV R5, c[0x0][0x4]
    const start = [
      0xf0c8000002170000n,
      0x4c98078000370001n,
      0x4c98078000270002n,
      0x4c98078000070004n,
      0x4c98078000170005n,
    ];
    // SEL R1, R0, R1, P1; STG.E [R4], R1; EXIT
    const end = [0x5ca0008000170001n, 0xeedc200000070401n, 0xe30000000007000fn];
    const schedule = 0x001fbc00fde007efn;
    const words = link([...start, ...body, ...end]);
    const groups = words.flatMap((word, index) => (index % 3 ? [word] : [schedule, word]));
    return new Uint8Array(BigUint64Array.from(groups).buffer);
  },
};

/**
 * @template Word
 * @param {Machine<Word>} machine
 * @returns {Record<string, (size: number) => Uint8Array>}
 */
function shapesFor(machine) {
  const { float, integer, load, uniformLoad, crossLane, select, condition } = machine;
  const { skip, branch, jump, program } = machine;
  /** @type {(step: (index: number) => Piece<Word>[]) => (size: number) => Uint8Array} */
  const chain = (step) => (size) => program([...repeat(size, step), "end"]);
  /** @type {(...steps: [open: (level: number) => Piece<Word>[], close: (level: number) => Piece<Word>[]]) => (size: number) => Uint8Array} */
  const nested = (open, close) => (size) => program(nest(size, open, close));
  return {
    floats: chain(() => float),
    integers: chain(() => integer),
    address: (size) => program([...repeat(size, () => integer), ...load]),
    loads: chain(() => load),
    pointers: chain(() => uniformLoad),
    lanes: chain(() => crossLane),
    selects: chain(select),
    conditions: chain(condition),
    jumps: chain((at) => [...jump(`${at}`), `${at}`]),
    ifs: chain((at) => [...branch(at, `${at}`), ...load, `${at}`]),
    loops: chain((at) => [`${at}`, ...load, ...branch(at, `${at}`)]),
    exits: chain((at) => [...load, ...skip(at, "end")]),
    "else ifs": chain((at) => [...branch(at, `${at}`), ...load, ...jump("end"), `${at}`]),
    overlaps: (size) =>
      program([
        ...repeat(size, (at) => [...branch(at, `${at + 1}`), ...load, `${at}`, ...load]),
        `${size}`,
      ]),
    "nested ifs": nested(
      (at) => [...load, ...branch(at, `${at}`)],
      (at) => [...load, `${at}`],
    ),
    "nested masks": nested(
      (at) => [...load, ...skip(at, `${at}`)],
      (at) => [...load, `${at}`],
    ),
    "nested loops": nested(
      (at) => [`${at}`, ...load],
      (at) => [...load, ...branch(at, `${at}`)],
    ),
  };
}

/** @param {string[]} declarations @param {string[]} body @param {string[]} [functions] */
function spirv(declarations, body, functions = []) {
  const text = `OpCapability Shader OpMemoryModel Logical GLSL450 OpEntryPoint GLCompute %main "main"
    OpExecutionMode %main LocalSize 1 1 1 OpDecorate %buffer Binding 0 OpDecorate %buffer DescriptorSet 0
    OpDecorate %block Block OpMemberDecorate %block 0 Offset 0
    %void = OpTypeVoid %signature = OpTypeFunction %void %bool = OpTypeBool %true = OpConstantTrue %bool
    %t0 = OpTypeInt 32 0 %k0 = OpConstant %t0 0 %block = OpTypeStruct %t0
    %whole = OpTypePointer StorageBuffer %block %part = OpTypePointer StorageBuffer %t0
    %buffer = OpVariable %whole StorageBuffer ${declarations.join("\n")}
    %f0 = OpFunction %void None %signature %first = OpLabel OpReturn OpFunctionEnd ${functions.join("\n")}
    %main = OpFunction %void None %signature %start = OpLabel
    %p0 = OpAccessChain %part %buffer %k0 %v0 = OpLoad %t0 %p0 ${body.join("\n")} OpReturn OpFunctionEnd`;
  return new TextEncoder().encode(text);
}

/** @type {(size: number, line: (at: number, next: number) => string) => string[]} */
const lines = (size, line) => repeat(size, (at) => [line(at, at + 1)]);

/** @type {Record<string, (size: number) => Uint8Array>} */
const SPIRV = {
  integers: (size) =>
    spirv(
      [],
      [...lines(size, (at, next) => `%v${next} = OpIMul %t0 %v${at} %v0`), `OpStore %p0 %v${size}`],
    ),
  pointers: (size) =>
    spirv(
      [],
      [
        ...lines(size, (at, next) => `%p${next} = OpCopyObject %part %p${at}`),
        `OpStore %p${size} %k0`,
      ],
    ),
  types: (size) =>
    spirv(
      lines(size, (at, next) => `%t${next} = OpTypeStruct %t${at}`),
      lines(size, (at, next) => `%v${next} = OpCompositeConstruct %t${next} %v${at}`),
    ),
  calls: (size) =>
    spirv(
      [],
      [`%result = OpFunctionCall %void %f${size}`],
      lines(
        size,
        (at, next) => `%f${next} = OpFunction %void None %signature %l${at} = OpLabel
          %r${at} = OpFunctionCall %void %f${at} OpReturn OpFunctionEnd`,
      ),
    ),
  jumps: (size) =>
    spirv(
      [],
      lines(size, (at) => `OpBranch %b${at} %b${at} = OpLabel OpStore %p0 %v0`),
    ),
  ifs: (size) =>
    spirv(
      [],
      lines(
        size,
        (at) => `OpSelectionMerge %m${at} None OpBranchConditional %true %b${at} %m${at}
          %b${at} = OpLabel OpStore %p0 %v0 OpBranch %m${at} %m${at} = OpLabel`,
      ),
    ),
  "nested ifs": (size) =>
    spirv(
      [],
      nest(
        size,
        (at) => [
          `OpSelectionMerge %m${at} None OpBranchConditional %true %b${at} %m${at} %b${at} = OpLabel`,
        ],
        (at) => [`OpStore %p0 %v0 OpBranch %m${at} %m${at} = OpLabel`],
      ),
    ),
};

/** For each instruction set, a function for each shape, which takes its length or its depth. */
export const EXTREMES = { rdna2: shapesFor(RDNA2), maxwell: shapesFor(MAXWELL), spirv: SPIRV };

/**
 * Whether a shape nests, so that a large one is beyond a limit.
 * @param {string} isa
 * @param {string} shape
 */
export function isDeep(isa, shape) {
  return (
    /^(nested|overlaps)/.test(shape) || (isa === "spirv" && ["pointers", "types"].includes(shape))
  );
}

/**
 * The largest size below 256 that is within the limits, or 0.
 * @param {(size: number) => Promise<unknown>} translate
 */
export async function deepest(translate) {
  let size = 0;
  for (let step = 128; step >= 1; step /= 2) {
    size += await translate(size + step).then(
      () => step,
      (error) => (isOverLimit(error) ? 0 : Promise.reject(error)),
    );
  }
  return size;
}

/**
 * Whether an error is a refusal for size, with a remedy.
 * @param {unknown} error
 */
export function isOverLimit(error) {
  return /^error\[(limit-exceeded|unsupported-by-target)\].*\n {2}help: /s.test(
    Object(error).message,
  );
}
