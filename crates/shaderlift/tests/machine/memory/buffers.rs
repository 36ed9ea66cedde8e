//! Addressing, range checks, narrow accesses and formats.

use half::f16;

use super::*;

type Expected<'a> = &'a dyn Fn(u32) -> u32;

const IDENTITY: u32 = 0xfac;
const UINT32: u32 = 20;

/// A V# for the data.
fn descriptor(stride: u32, records: u32, check: u32, format: u32) -> [u32; 4] {
    let [low, high] = halves(DATA);
    [low, high | stride << 16, records, IDENTITY | format << 12 | 1 << 24 | check << 28]
}

/// A shader with that V# in s[16:19].
fn through(descriptor: [u32; 4], source: &str, data: &[u32]) -> Kernel {
    kernel(&format!("s_load_dwordx4 s[16:19], s[8:9], 0; {source}"), &descriptor, data)
}

#[test]
fn a_raw_buffer_checks_each_word_with_the_scalar_offset() {
    let source = "buffer_load_dwordx2 v[2:3], v62, s[16:19], 8 offen; v_lshl_or_b32 v1, v3, 16, v2";
    let word = |index: u32| if index < 20 { 1000 + index } else { 0 };
    through(descriptor(0, 80, 3, UINT32), source, &counting(80)).expect(|n| word(n + 2) | word(n + 3) << 16);
}

#[test]
fn a_descriptor_may_run_on_into_vcc() {
    // ACO writes `buffer_load_dword v1, v62, s[104:107], 0 offen`, and LLVM cannot.
    let source = "s_mov_b64 s[104:105], s[16:17]; s_mov_b64 vcc, s[18:19]; .long 0xe0301000, 0x801a013e";
    through(descriptor(0, 80, 3, UINT32), source, &counting(80))
        .expect(|n| if n < 20 { 1000 + n } else { 0 });
}

#[test]
fn a_structured_buffer_checks_the_index_and_the_offset() {
    let source = "v_lshrrev_b32 v2, 2, v0; v_and_b32 v3, 12, v62
        buffer_load_dwordx2 v[4:5], v[2:3], s[16:19], 0 idxen offen; v_lshl_or_b32 v1, v5, 16, v4";
    let word = |record: u32, field: u32, fields: u32| {
        if record < 10 && field < fields { 1000 + 3 * record + field } else { 0 }
    };
    for (check, fields) in [(0, 3), (1, u32::MAX)] {
        through(descriptor(12, 10, check, UINT32), source, &counting(80))
            .expect(|n| word(n / 4, n % 4, fields) | word(n / 4, n % 4 + 1, fields) << 16);
    }
}

#[test]
fn a_huge_index_does_not_wrap_into_the_buffer() {
    let source = "v_lshlrev_b32 v2, 28, v0; buffer_load_dword v1, v2, s[16:19], 0 idxen";
    through(descriptor(16, 4, 1, UINT32), source, &counting(16))
        .expect(|n| if n % 16 == 0 { 1000 } else { 0 });
}

#[test]
fn an_unchecked_buffer_is_out_of_range_only_when_empty() {
    let source = "buffer_load_dword v1, v62, s[16:19], 0 offen";
    through(descriptor(0, 1, 2, UINT32), source, &counting(64)).expect(|n| 1000 + n);
    through(descriptor(0, 0, 2, UINT32), source, &counting(64)).expect(|_| 0);
}

#[test]
fn stores_out_of_range_are_dropped() {
    let source = "buffer_store_dword v0, v0, s[16:19], 0 idxen; s_waitcnt_vscnt null, 0; s_barrier
        global_load_dword v1, v62, s[10:11]";
    through(descriptor(4, 5, 1, UINT32), source, &counting(64)).expect(|n| if n < 5 { n } else { 1000 + n });
}

#[test]
fn scalar_loads_end_with_the_records() {
    let constant =
        "s_buffer_load_dwordx4 s[20:23], s[16:19], 16; v_mov_b32 v1, s21; v_add_nc_u32 v1, s22, v1";
    through(descriptor(8, 3, 0, UINT32), constant, &counting(16)).expect(|_| 1005);
    let computed =
        format!("s_lshl_b32 s20, s12, 2; {}", constant.replace("s[16:19], 16", "s[16:19], s20 offset:16"));
    through(descriptor(8, 3, 0, UINT32), &computed, &counting(16)).expect(|_| 1005);
}

#[test]
fn a_swizzle_interleaves_the_words_of_records() {
    let [low, high, records, last] = descriptor(8, 64, 1, UINT32);
    let source = "buffer_load_dwordx2 v[2:3], off, s[16:19], 4; v_lshl_or_b32 v1, v3, 16, v2";
    let word = |lane: u32, field: u32| 1001 + lane / 16 * 32 + field * 16 + lane % 16;
    through([low, high | 1 << 31, records, last | 1 << 21 | 1 << 23], source, &counting(140))
        .expect(|n| word(n, 0) | word(n, 1) << 16);
}

#[test]
fn narrow_loads_extend_and_keep_the_other_half() {
    let signed = |bits: u32, width: u32| ((bits << (32 - width)) as i32 >> (32 - width)) as u32;
    let cases: [(&str, u32, Expected); 8] = [
        ("ubyte", 1, &|bits| bits),
        ("sbyte", 1, &|bits| signed(bits, 8)),
        ("ushort", 2, &|bits| bits),
        ("sshort", 2, &|bits| signed(bits, 16)),
        ("sbyte_d16", 1, &|bits| 0x1234_0000 | signed(bits, 8) & 0xffff),
        ("ubyte_d16_hi", 1, &|bits| bits << 16 | 0x5678),
        ("short_d16", 2, &|bits| 0x1234_0000 | bits),
        ("short_d16_hi", 2, &|bits| bits << 16 | 0x5678),
    ];
    for (name, size, result) in cases {
        let source = format!(
            "v_mul_u32_u24 v2, {size}, v0; v_mov_b32 v1, 0x12345678; buffer_load_{name} v1, v2, s[0:3], 0 offen"
        );
        Kernel { input: patterned(32), ..Kernel::giving_v1(&source) }
            .expect(|n| result(bytes_at(n * size, size)));
    }
}

#[test]
fn neighbours_store_parts_of_one_word() {
    let source = "v_lshl_or_b32 v1, v0, 16, 7; v_lshlrev_b32 v2, 1, v0
        buffer_store_byte_d16_hi v1, v0, s[4:7], 0 offen; buffer_store_short v1, v2, s[4:7], 0 offen offset:128";
    Kernel::new(source).expect(|word| match word {
        ..16 => 0x0302_0100 + 0x0404_0404 * word,
        16..32 => 0,
        _ => 0x0007_0007,
    });
}

#[test]
fn code_that_makes_odd_addresses_gets_unaligned_words() {
    let source =
        "v_mul_u32_u24 v2, 3, v0; buffer_load_dwordx2 v[2:3], v2, s[0:3], 0 offen; v_xor_b32 v1, v2, v3";
    Kernel { input: patterned(64), ..Kernel::giving_v1(source) }
        .expect(|n| bytes_at(3 * n, 4) ^ bytes_at(3 * n + 4, 4));
}

#[test]
fn a_format_converts_and_its_descriptor_selects_components() {
    // 8_8_8_8_SINT, read as (z, 1, x, 0).
    let [low, high, records, last] = descriptor(4, 60, 1, 61);
    let source = "buffer_load_format_xyzw v[2:5], v0, s[16:19], 0 idxen
        v_mad_i32_i24 v1, v2, 0x100, v4; v_lshl_add_u32 v1, v3, 20, v1; v_add_nc_u32 v1, v5, v1";
    let part = |n: u32, index: u32| if n < 60 { byte(4 * n + index) as i8 as i32 } else { 0 };
    through([low, high, records, last & !0xfff | 0o0416], source, &patterned(64))
        .expect(|n| (part(n, 2) * 256 + part(n, 0) + (1 << 20)) as u32);
}

#[test]
fn a_typed_access_has_its_own_format_and_may_straddle_words() {
    let source = "tbuffer_load_format_xy v[2:3], v0, s[16:19], 0 format:[BUF_FMT_16_16_UINT] idxen
        v_lshl_or_b32 v1, v2, 16, v3";
    through(descriptor(6, 64, 1, UINT32), source, &patterned(96))
        .expect(|n| bytes_at(6 * n, 2) << 16 | bytes_at(6 * n + 2, 2));
}

#[test]
fn half_components_are_converted_in_both_directions() {
    let floats: Vec<u32> = (0..128).map(|index| (index as f32 * 0.25).to_bits()).collect();
    let half = |index: u32| u32::from(f16::from_f32(index as f32 * 0.25).to_bits());
    let load = "buffer_load_format_d16_xy v1, v0, s[16:19], 0 idxen";
    through(descriptor(8, 64, 1, 64), load, &floats).expect(|n| half(2 * n) | half(2 * n + 1) << 16);
    let store = "v_cvt_f16_u16 v1, v0; v_lshlrev_b32 v2, 2, v0
        tbuffer_store_format_d16_x v1, v2, s[4:7], 0 format:[BUF_FMT_32_FLOAT] offen";
    Kernel::new(store).expect(|n| (n as f32).to_bits());
}

#[test]
fn a_load_can_go_to_lds() {
    let source = "s_mov_b32 m0, 16; v_xor_b32 v2, 4, v62; buffer_load_dword v2, s[0:3], 0 offen lds
        s_waitcnt vmcnt(0); ds_read_b32 v1, v62 offset:16";
    Kernel { input: counting(64), lds_bytes: 512, ..kernel(source, &[], &[]) }.expect(|n| 1000 + (n ^ 1));
}

#[test]
fn a_scalar_store_happens_once_whatever_exec_is() {
    let source = "s_mov_b64 exec, 0; s_mov_b32 s8, 5; s_buffer_store_dword s8, s[4:7], 4
        s_buffer_atomic_add s8, s[4:7], 4 glc; s_buffer_store_dword s8, s[4:7], 0";
    Kernel { output_words: 2, ..Kernel::new(source) }.expect(|word| 5 + 5 * word);
}
