//! LDS, GDS, and the LDS instructions that move data between lanes.

use super::*;

/// A shader whose LDS starts with 256 words of the pattern.
fn with_lds(source: &str) -> Kernel {
    let fill =
        "v_lshlrev_b32 v2, 4, v0; buffer_load_dwordx4 v[4:7], v2, s[0:3], 0 offen; ds_write_b128 v2, v[4:7]";
    Kernel {
        input: patterned(256),
        lds_bytes: 1024,
        ..kernel(&format!("{fill}; s_barrier; {source}"), &[], &[])
    }
}

fn word(index: u32) -> u32 {
    bytes_at(4 * index, 4)
}

#[test]
fn two_offsets_count_elements() {
    with_lds("ds_read2_b32 v[2:3], v62 offset0:1 offset1:9; v_sub_nc_u32 v1, v2, v3")
        .expect(|n| word(n + 1).wrapping_sub(word(n + 9)));
    let wide = "v_mov_b32 v4, 1; v_mov_b32 v5, 2; v_mov_b32 v6, 3; v_mov_b32 v7, 4; v_lshlrev_b32 v2, 3, v0
        ds_write2st64_b64 v2, v[4:5], v[6:7] offset0:1; s_barrier; v_mul_u32_u24 v2, 12, v0; ds_read_b32 v1, v2";
    with_lds(wide).expect(|n| 1 + 3 * n % 2 + if 3 * n < 128 { 2 } else { 0 });
    let exchange = "ds_wrxchg2st64_rtn_b32 v[2:3], v62, v0, v62 offset1:1; ds_read_b32 v1, v62 offset:256; v_xor_b32 v1, v1, v3";
    with_lds(exchange).expect(|n| (4 * n) ^ word(n + 64));
}

#[test]
fn narrow_accesses_take_their_own_bytes() {
    with_lds("ds_read_i8 v1, v0 offset:3").expect(|n| byte(n + 3) as i8 as u32);
    with_lds("v_lshlrev_b32 v2, 1, v0; v_mov_b32 v1, 9; ds_read_u16_d16_hi v1, v2")
        .expect(|n| bytes_at(2 * n, 2) << 16 | 9);
    with_lds("ds_write_b8 v62, v0 offset:1; ds_read_b32 v1, v62").expect(|n| word(n) & !0xff00 | n << 8);
}

#[test]
fn m0_addresses_lds() {
    with_lds("s_mov_b32 m0, 8; ds_read_addtid_b32 v1 offset:4").expect(|n| word(n + 3));
    with_lds("s_mov_b32 m0, 0x50008; v_mov_b32 v1, src_lds_direct").expect(|_| bytes_at(8, 2) as i16 as u32);
}

#[test]
fn an_operand_can_come_from_lds() {
    with_lds("ds_xor_src2_b32 v62 offset:65; ds_read_b32 v1, v62").expect(|n| word(n) ^ word(n + 65));
}

#[test]
fn append_and_consume_count_the_active_lanes() {
    let source = "v_mov_b32 v1, 0; s_mov_b32 m0, 0x100004; v_cmpx_gt_u32 40, v0
        ds_append v2 gds; ds_append v2 gds; v_cmpx_lt_u32 29, v0; ds_consume v3 gds; ds_append v4 gds
        v_lshl_or_b32 v1, v3, 8, v2; v_lshl_or_b32 v1, v4, 16, v1";
    kernel(source, &[], &[]).expect(|n| if (30..40).contains(&n) { 40 | 80 << 8 | 70 << 16 } else { 0 });
}

#[test]
fn swizzles_follow_the_manuals_examples() {
    let cases: [(u16, &dyn Fn(u32) -> u32); 6] = [
        (0x801b, &|n| n ^ 3),
        (0x041f, &|n| n ^ 1),
        (0x4038, &|n| (n & 0x38 | 1) ^ 16),
        (0xc020, &|n| n & 32 | (n + 1) & 31),
        (0xc420, &|n| n & 32 | (n + 31) & 31),
        (0xe000, &|n| n & 32 | n.reverse_bits() >> 27),
    ];
    for (offset, source) in cases {
        let code = format!(
            "v_add_nc_u32 v2, 100, v0; v_mov_b32 v1, 7; v_cmpx_ne_u32 1, v0; ds_swizzle_b32 v1, v2 offset:{offset}"
        );
        Kernel::giving_v1(&code).expect(|n| match (n, source(n)) {
            (1, _) => 7,
            (_, 1) => 0,
            (_, lane) => 100 + lane,
        });
    }
}

#[test]
fn permutes_stay_in_their_half_of_the_wave() {
    let prepare = "v_add_nc_u32 v2, 100, v0";
    kernel(&format!("{prepare}; ds_bpermute_b32 v1, v62, v2 offset:12"), &[], &[])
        .expect(|n| 100 + (n & 32 | (n + 3) & 31));
    kernel(&format!("{prepare}; v_and_b32 v3, 0xf8, v62; ds_permute_b32 v1, v3, v2"), &[], &[])
        .expect(|n| if n % 2 == 0 { 101 + n } else { 0 });
}
