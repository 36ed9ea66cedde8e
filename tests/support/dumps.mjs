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

/** A compute shader that counts for ever, and stores each count. */
export const ENDLESS = new Uint8Array(
  Uint32Array.of(
    0x7e020280, // v_mov_b32 v1, 0
    0x4a020281, // v_add_nc_u32 v1, 1, v1
    0xe0700000, // buffer_store_dword v1, off, s[0:3], 0
    0x80000100,
    0xbf82fffc, // s_branch -4
    0xbf810000, // s_endpgm
  ).buffer,
);
