// Small dumps, assembled with llvm-mc.

/** A compute shader that decodes, with two instructions that no user shader can have. */
export const UNTRANSLATABLE = {
  bytes: new Uint8Array(
    Uint32Array.of(
      0x7e020280, // v_mov_b32 v1, 0
      0xbf920002, // s_trap 2
      0x7e040281, // v_mov_b32 v2, 1
      0xbf8d0001, // s_sethalt 1
      0xbf810000, // s_endpgm
    ).buffer,
  ),
  refused: [
    { offset: 4, text: "s_trap 2" },
    { offset: 12, text: "s_sethalt 1" },
  ],
};
