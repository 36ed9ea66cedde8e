// Generates an RDNA 2 compute shader for wave64, in the idioms of ACO.
import { Assembler } from "./assembler.mjs";

const [BRANCH_SCC1, BRANCH_EXECZ, BRANCH_EXECNZ] = [0xbf850000, 0xbf880000, 0xbf890000];
/** Each level of nesting has a pair of registers for its mask, and one for its counter. */
const [FIRST_MASK, FIRST_COUNTER] = [12, 8];

/** @returns {import("./assembler.mjs").Generator} */
export function rdna2() {
  const code = new Assembler();
  let laneOperations = 0;

  /**
   * @param {number} opcode
   * @param {import("./assembler.mjs").Label} target
   */
  const branch = (opcode, target) =>
    code.branch(target, (from, to) => {
      const between = code.instructions.slice(Math.min(from + 1, to), Math.max(from + 1, to));
      const words = between.reduce((sum, instruction) => sum + instruction.length, 0);
      return [opcode | ((to > from ? words : -words) & 0xffff)];
    });
  const wait = () => code.add(0xbf8c0000); // s_waitcnt 0

  code.add(0xf4080100, 0xfa000000); // s_load_dwordx4 s[4:7], s[0:1], 0
  code.add(0x7e020d00); // v_cvt_f32_u32 v1, v0
  code.add(0x34060082); // v_lshlrev_b32 v3, 2, v0
  wait();
  code.add(0xe0301000, 0x80010203); // buffer_load_dword v2, v3, s[4:7], 0 offen
  wait();

  const steps = [
    () => code.add(0x060202ff, code.freshFloat()), // v_add_f32 v1, FRESH, v1
    () => code.add(0x10040501), // v_mul_f32 v2, v1, v2
    () => code.add(0x56020302), // v_fmac_f32 v1, v2, v1
    () => code.add(0x3a040500), // v_xor_b32 v2, v0, v2
  ];
  const exchanges = [
    () => code.add(0x060202fa, 0xff011102), // v_add_f32 v1, v2, v1 row_shr:1
    () => {
      code.add(0xd7600008, 0x00010b01); // v_readlane_b32 s8, v1, 5
      code.add(0x06040408); // v_add_f32 v2, s8, v2
    },
    () => {
      code.add(0x7c020501); // v_cmp_lt_f32 vcc, v1, v2
      code.add(0xbe88106a); // s_bcnt1_i32_b64 s8, vcc
      code.add(0x4a040408); // v_add_nc_u32 v2, s8, v2
    },
  ];

  return {
    code,
    arithmetic(count) {
      for (let step = 0; step < count; step++) steps[step % steps.length]?.();
    },
    divergentIf(depth, taken, other) {
      const [mask, otherwise, join] = [FIRST_MASK + 2 * depth, code.label(), code.label()];
      code.add(0x7c020501); // v_cmp_lt_f32 vcc, v1, v2
      code.add(0xbe80246a | (mask << 16)); // s_and_saveexec_b64 MASK, vcc
      branch(BRANCH_EXECZ, otherwise);
      taken();
      code.place(otherwise);
      code.add(0x8afe7e00 | mask); // s_andn2_b64 exec, MASK, exec
      branch(BRANCH_EXECZ, join);
      other();
      code.place(join);
      code.add(0xbefe0400 | mask); // s_mov_b64 exec, MASK
    },
    uniformIf(body) {
      const join = code.label();
      code.add(0xbf0aff02, code.freshFloat()); // s_cmp_lt_u32 s2, FRESH
      branch(BRANCH_SCC1, join);
      body();
      code.place(join);
    },
    loop(depth, body) {
      const [mask, counter] = [FIRST_MASK + 2 * depth, FIRST_COUNTER + depth];
      code.add(0xbe80047e | (mask << 16)); // s_mov_b64 MASK, exec
      code.add(0x7e000280 | (counter << 17)); // v_mov_b32 COUNTER, 0
      const start = code.place(code.label());
      body();
      code.add(0x4a000081 | (counter << 17) | (counter << 9)); // v_add_nc_u32 COUNTER, 1, COUNTER
      code.add(0x7d820100 | counter); // v_cmp_lt_u32 vcc, COUNTER, v0
      code.add(0x87fe6a7e); // s_and_b64 exec, exec, vcc
      branch(BRANCH_EXECNZ, start);
      code.add(0xbefe0400 | mask); // s_mov_b64 exec, MASK
    },
    load(descriptor) {
      code.add(0xf4080200, 0xfa000010 + 16 * descriptor); // s_load_dwordx4 s[8:11], s[0:1], PLACE
      wait();
      code.add(0xe0301000, 0x80020402); // buffer_load_dword v4, v2, s[8:11], 0 offen
      wait();
      code.add(0x06020304); // v_add_f32 v1, v4, v1
    },
    laneOperation: () => exchanges[laneOperations++ % exchanges.length]?.(),
    end() {
      code.add(0x10020501); // v_mul_f32 v1, v1, v2
      code.add(0xe0701000, 0x80010103); // buffer_store_dword v1, v3, s[4:7], 0 offen
      code.add(0xbf810000); // s_endpgm
      return new Uint8Array(Uint32Array.from(code.resolve().flat()).buffer);
    },
  };
}
