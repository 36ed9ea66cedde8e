//! Machine code for the stages that a dump lacks.

/// Reads the V# in user data 0. Parameter 0 is the vertex's second vector, and parameter 1 is zeros.
#[rustfmt::skip]
pub(super) const VERTEX_SHADER: [u32; 13] = [
    0xe038_2000, 0x8000_0400, // buffer_load_dwordx4 v[4:7], v0, s[0:3], 0 idxen
    0xe038_2010, 0x8000_0800, // buffer_load_dwordx4 v[8:11], v0, s[0:3], 0 idxen offset:16
    0x7e00_0280,              // v_mov_b32 v0, 0
    0xbf8c_3f70,              // s_waitcnt vmcnt(0)
    0xf800_08cf, 0x0706_0504, // exp pos0 v4, v5, v6, v7 done
    0xf800_020f, 0x0b0a_0908, // exp param0 v8, v9, v10, v11
    0xf800_021f, 0x0000_0000, // exp param1 v0, v0, v0, v0
    0xbf81_0000,              // s_endpgm
];

/// Shows the first `components` of attribute 0 as a colour. The other channels are 1.
pub(super) fn pixel_shader(components: u32) -> Vec<u32> {
    // s_mov_b32 m0, s0
    let mut words = vec![0xbefc_0300];
    for channel in 0..4 {
        let vgpr = 2 + channel;
        if channel < components.min(3) {
            // v_interp_p1_f32 from v0, then v_interp_p2_f32 from v1
            words.extend([0xc800_0000, 0xc801_0001].map(|word| word | vgpr << 18 | channel << 8));
        } else {
            // v_mov_b32 of 1.0
            words.push(0x7e00_02f2 | vgpr << 17);
        }
    }
    // exp mrt0 v2, v3, v4, v5 done vm; s_endpgm
    words.extend([0xf800_180f, 0x0504_0302, 0xbf81_0000]);
    words
}
