// Makes dumps for the page to open, and reads its editors.

/**
 * An RDNA dump that differs from those with other numbers, by an instruction before its own.
 * @param {Uint8Array} dump
 * @param {number} number
 */
export function numbered(dump, number) {
  // v_mov_b32 v100, NUMBER
  return Buffer.concat([Buffer.from(Uint32Array.of(0x7ec802ff, 1000 + number).buffer), dump]);
}

/**
 * A compute shader that stores `(thread + addend) * 2.5`, with as many additions as asked for.
 * @param {number} addend
 */
export function arithmetic(addend, additions = 1) {
  const [literal = 0] = new Uint32Array(Float32Array.of(addend).buffer);
  const words = [
    [0x7e020d00], // v_cvt_f32_u32 v1, v0
    ...Array.from({ length: additions }, () => [0x060202ff, literal]), // v_add_f32 v1, ADDEND, v1
    [0x100202ff, 0x40200000], // v_mul_f32 v1, 2.5, v1
    [0x34000082], // v_lshlrev_b32 v0, 2, v0
    [0xe0701000, 0x80000100], // buffer_store_dword v1, v0, s[0:3], 0 offen
    [0xbf810000], // s_endpgm
  ];
  return new Uint8Array(Uint32Array.from(words.flat()).buffer);
}

/**
 * The lines of a pane's editor that hold a text.
 * @param {import("playwright-core").Locator} pane
 * @param {string | RegExp} text
 */
export function line(pane, text) {
  return pane.locator(".cm-line", { hasText: text });
}
