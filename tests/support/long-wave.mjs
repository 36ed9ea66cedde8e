// A compute shader whose wave runs for as long as a test of the debugger needs.

/**
 * Adds 1 to the thread's number `turns` times, makes a NaN beside it, and stores the sum.
 * It takes `4 * turns + 7` steps.
 * @param {number} turns
 */
export function longWave(turns) {
  const words = [
    [0x7e020d00], // v_cvt_f32_u32 v1, v0
    [0xbe880380], // s_mov_b32 s8, 0
    [0x060202f2], // v_add_f32 v1, 1.0, v1
    [0x80088108], // s_add_u32 s8, s8, 1
    [0xbf0aff08, turns], // s_cmp_lt_u32 s8, TURNS
    [0xbf85fffb], // s_cbranch_scc1, to the addition
    [0x100402f3], // v_mul_f32 v2, -1.0, v1
    [0x7e046702], // v_sqrt_f32 v2, v2
    [0x34000082], // v_lshlrev_b32 v0, 2, v0
    [0xe0701000, 0x80000100], // buffer_store_dword v1, v0, s[0:3], 0 offen
    [0xbf810000], // s_endpgm
  ];
  return new Uint8Array(Uint32Array.from(words.flat()).buffer);
}
