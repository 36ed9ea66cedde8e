// Generates a Maxwell compute shader, in the idioms of uam.
import { Assembler } from "./assembler.mjs";

/** The high words of instructions that take a target. */
const [BRA, SSY, PBK] = [0xe2400000, 0xe2900000, 0xe2a00000];
/** Their low words. */
const [UNGUARDED, ALWAYS, IF_P0] = [0, 0x7000f, 0xf];
const SCHEDULE = [0xfde007ef, 0x001fbc00];
const NOP = [0x00070f00, 0x50b00000];
/** Each level of loops has a register for its counter. */
const FIRST_COUNTER = 8;

/**
 * Every three instructions follow a scheduling word.
 * @param {number} index
 */
function address(index) {
  return 8 * (index + Math.floor(index / 3) + 1);
}

/**
 * An instruction with a number from bit 20 on.
 * @param {number} low
 * @param {number} high
 * @param {number} number
 */
function withNumber(low, high, number) {
  return [low | (number << 20), high | (number >>> 12)];
}

/** @returns {import("./assembler.mjs").Generator} */
export function maxwell() {
  const code = new Assembler();
  let [laneOperations, uniformIfs] = [0, 0];

  /**
   * @param {number} high
   * @param {number} low
   * @param {import("./assembler.mjs").Label} target
   */
  const branch = (high, low, target) =>
    code.branch(target, (from, to) =>
      withNumber(low, high, (address(to) - address(from) - 8) & 0xffffff),
    );
  const compare = () => code.add(0x00270107, 0x5bb10380); // FSETP.LT P0, R1, R2
  const sync = () => code.add(0x0007000f, 0xf0f80000); // SYNC
  /**
   * Leaves in R4 and R5 the address of a buffer's word.
   * @param {number} descriptor
   */
  const point = (descriptor) => {
    const word = 0x50 + 4 * descriptor;
    code.add(...withNumber(0x70304, 0x4c108000, word)); // IADD R4.CC, R3, c[0][PLACE]
    code.add(...withNumber(0x7ff05, 0x4c100800, word + 1)); // IADD.X R5, RZ, c[0][PLACE + 4]
  };

  code.add(0x02170000, 0xf0c80000); // S2R R0, SR_TID.X
  code.add(0x00070a01, 0x5cb80000); // I2F.F32.U32 R1, R0
  code.add(0x00270003, 0x38480000); // SHL R3, R0, 2
  point(0);
  code.add(0x00070402, 0xeed42000); // LDG.E R2, [R4]
  code.add(0x02570007, 0xf0c80000); // S2R R7, SR_CTAID.X

  const steps = [
    () => code.add(...withNumber(0x70101, 0x08000000, code.freshFloat())), // FADD32I R1, R1, FRESH
    () => code.add(0x00270102, 0x5c680000), // FMUL R2, R1, R2
    () => code.add(0x00170201, 0x59800080), // FFMA R1, R2, R1, R1
    () => code.add(0x00270002, 0x5c470400), // LOP.XOR R2, R0, R2
  ];
  const exchanges = [
    () => code.add(0xf0170106, 0xef17007c), // SHFL.BFLY R6, R1, 1, 0x1f
    () => code.add(0x31370106, 0xef17007c), // SHFL.IDX R6, R1, 19, 0x1f
    () => {
      compare();
      code.add(0x00070006, 0x50d9e000); // VOTE.ANY R6, PT, P0
    },
  ];

  return {
    code,
    arithmetic(count) {
      for (let step = 0; step < count; step++) steps[step % steps.length]?.();
    },
    divergentIf(_, taken, other) {
      const [otherwise, join] = [code.label(), code.label()];
      compare();
      branch(SSY, UNGUARDED, join);
      branch(BRA, IF_P0, otherwise);
      taken();
      sync();
      code.place(otherwise);
      other();
      sync();
      code.place(join);
    },
    uniformIf(body) {
      const join = code.label();
      code.add(...withNumber(0x70707, 0x36620380, ++uniformIfs)); // ISETP.LT.U32 P0, R7, FRESH
      branch(BRA, IF_P0, join);
      body();
      code.place(join);
    },
    loop(depth, body) {
      const [counter, exit] = [FIRST_COUNTER + depth, code.label()];
      code.add(0x0007f000 | counter, 0x01000000); // MOV32I COUNTER, 0
      branch(PBK, UNGUARDED, exit);
      const start = code.place(code.label());
      body();
      code.add(0x00170000 | (counter << 8) | counter, 0x1c000000); // IADD32I COUNTER, COUNTER, 1
      code.add(0x00070007 | (counter << 8), 0x5b6c0380); // ISETP.GE.U32 P0, COUNTER, R0
      code.add(IF_P0, 0xe3400000); // @P0 BRK
      branch(BRA, ALWAYS, start);
      code.place(exit);
    },
    load(descriptor) {
      code.add(...withNumber(0x70203, 0x04000000, 0x3fc)); // LOP32I.AND R3, R2, 0x3fc
      point(1 + descriptor);
      code.add(0x00070406, 0xeed42000); // LDG.E R6, [R4]
      code.add(0x00670101, 0x5c580000); // FADD R1, R1, R6
    },
    laneOperation() {
      exchanges[laneOperations++ % exchanges.length]?.();
      code.add(0x00670202, 0x5c100000); // IADD R2, R2, R6
    },
    end() {
      code.add(0x00270101, 0x5c680000); // FMUL R1, R1, R2
      point(0);
      code.add(0x00070401, 0xeedc2000); // STG.E [R4], R1
      code.add(ALWAYS, 0xe3000000); // EXIT
      branch(BRA, ALWAYS, code.place(code.label()));
      while (code.instructions.length % 3 !== 0) code.add(...NOP);
      const words = code.resolve().flatMap((own, at) => (at % 3 ? own : [...SCHEDULE, ...own]));
      return new Uint8Array(Uint32Array.from(words).buffer);
    },
  };
}
