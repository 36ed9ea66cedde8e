//! Descriptors that the running shader picks, and buffers that cannot have a binding each.

use super::*;
use crate::harness::raw_buffer;

const READ: &str = "buffer_load_dword v1, v62, s[16:19], 0 offen";

/// A shader whose table has V#s for `count` runs of 64 words, which count up from 1000.
fn with_buffers(source: &str, count: u32) -> Kernel {
    let table: Vec<u32> =
        (0..count).flat_map(|number| raw_buffer(DATA + 256 * u64::from(number), 256)).collect();
    kernel(source, &table, &counting(64 * count))
}

/// The same, in several groups that each store their own results.
fn in_groups(source: &str, count: u32, groups: u32) -> Kernel {
    let source =
        format!("{source}; s_lshl_b32 s13, s12, 8; buffer_store_dword v1, v62, s[4:7], s13 offen; s_endpgm");
    Kernel { groups, output_words: 64 * groups as usize, ..with_buffers(&source, count) }
}

#[test]
fn a_branch_picks_a_descriptor() {
    let source = format!(
        "s_load_dwordx4 s[16:19], s[8:9], 16; s_cmp_eq_u32 s12, 1; s_cbranch_scc1 joined
        s_load_dwordx4 s[16:19], s[8:9], 0; joined:; s_and_b32 s17, s17, 0xffff; {READ}"
    );
    let kernel = in_groups(&source, 2, 3);
    assert!(!uses_heap(&kernel));
    kernel.expect(|n| 1000 + n % 128);
}

#[test]
fn selects_pick_the_table() {
    let source = format!(
        "s_add_u32 s14, s8, 16; s_cmp_eq_u32 s12, 0; s_cselect_b32 s8, s14, s8; s_load_dwordx4 s[16:19], s[8:9], 0; {READ}"
    );
    let kernel = in_groups(&source, 2, 2);
    assert!(!uses_heap(&kernel));
    kernel.expect(|n| 1000 + (n ^ 64));
}

#[test]
fn a_loop_swaps_two_descriptors() {
    let source = format!(
        "s_load_dwordx8 s[16:23], s[8:9], 0; v_mov_b32 v2, 0; s_add_u32 s14, s12, 3
        again:; {READ}; v_add_nc_u32 v2, v1, v2
        s_mov_b64 s[24:25], s[16:17]; s_mov_b64 s[16:17], s[20:21]; s_mov_b64 s[20:21], s[24:25]
        s_sub_u32 s14, s14, 1; s_cmp_lg_u32 s14, 0; s_cbranch_scc1 again; v_mov_b32 v1, v2"
    );
    let kernel = with_buffers(&source, 2);
    assert!(!uses_heap(&kernel));
    kernel.expect(|n| 3 * (1000 + n) + 64);
}

#[test]
fn a_bounded_index_binds_each_entry() {
    let by_offset = "s_and_b32 s14, s12, 3; s_lshl_b32 s14, s14, 4; s_load_dwordx4 s[16:19], s[8:9], s14";
    let by_pointer =
        "s_and_b32 s14, s12, 3; s_lshl_b32 s14, s14, 4; s_add_u32 s8, s8, s14; s_addc_u32 s9, s9, 0
        s_load_dwordx4 s[16:19], s[8:9], 0";
    for load in [by_offset, by_pointer] {
        let kernel = in_groups(&format!("{load}; {READ}"), 4, 6);
        assert!(!uses_heap(&kernel));
        kernel.expect(|n| 1000 + n % 256);
    }
}

#[test]
fn an_unbounded_index_goes_through_the_heap() {
    let kernel =
        in_groups(&format!("s_lshl_b32 s14, s12, 4; s_load_dwordx4 s[16:19], s[8:9], s14; {READ}"), 40, 40);
    assert!(uses_heap(&kernel));
    kernel.expect(|n| 1000 + n);
}

#[test]
fn an_unbounded_table_of_formats_ends_where_its_descriptors_do() {
    let [low, high] = halves(DATA);
    // 8_UINT, then 16_UINT.
    let table = [5, 11].map(|format| [low, high | 4 << 16, 64, 0xfac | format << 12 | 1 << 28]);
    let source = "s_lshl_b32 s14, s12, 4; s_load_dwordx4 s[16:19], s[8:9], s14
        buffer_load_format_x v1, v0, s[16:19], 0 idxen";
    let memory = vec![(TABLE, table.concat()), (DATA, patterned(64))];
    let kernel = Kernel { memory, ..in_groups(source, 1, 2) };
    let diagnostics = translated(&kernel, Target::Vulkan).diagnostics;
    assert!(diagnostics.iter().any(|diagnostic| diagnostic.message.contains("has 2 descriptors")));
    kernel.expect(|n| bytes_at(n % 64 * 4, 1 + n / 64));
}

#[test]
fn a_waterfall_gives_each_lane_its_own_descriptor() {
    let source = format!(
        "v_and_b32 v2, 3, v0; s_mov_b64 s[20:21], exec
        again:; v_readfirstlane_b32 s14, v2; v_cmp_eq_u32 vcc, s14, v2; s_and_saveexec_b64 s[22:23], vcc
        s_lshl_b32 s14, s14, 4; s_load_dwordx4 s[16:19], s[8:9], s14; {READ}
        s_xor_b64 exec, exec, s[22:23]; s_cbranch_execnz again; s_mov_b64 exec, s[20:21]"
    );
    with_buffers(&source, 4).expect(|n| 1000 + n % 4 * 64 + n);
}

#[test]
fn a_waterfall_can_carry_the_descriptor_itself() {
    let pick = (0..4).map(|word| {
        format!(
            "v_mov_b32 v9, s{}; v_mov_b32 v10, s{}; v_cndmask_b32 v{}, v9, v10, vcc",
            24 + word,
            28 + word,
            2 + word
        )
    });
    let first = (0..4).map(|word| format!("v_readfirstlane_b32 s{}, v{}", 16 + word, 2 + word));
    let source = format!(
        "s_load_dwordx8 s[24:31], s[8:9], 0; v_cmp_lt_u32 vcc, 9, v0; {}; s_mov_b64 s[20:21], exec
        again:; {}; v_cmp_eq_u64 vcc, s[16:17], v[2:3]; s_and_saveexec_b64 s[22:23], vcc; {READ}
        s_xor_b64 exec, exec, s[22:23]; s_cbranch_execnz again; s_mov_b64 exec, s[20:21]",
        pick.collect::<Vec<_>>().join(";"),
        first.collect::<Vec<_>>().join(";"),
    );
    let kernel = with_buffers(&source, 2);
    assert!(!uses_heap(&kernel));
    kernel.expect(|n| 1000 + n + if n > 9 { 64 } else { 0 });
}

#[test]
fn a_constant_buffer_can_hold_descriptors() {
    let source = format!("s_buffer_load_dwordx4 s[16:19], s[0:3], 4; {READ}");
    let kernel =
        Kernel { input: [&[0], &raw_buffer(DATA + 4, 256)[..]].concat(), ..with_buffers(&source, 2) };
    assert_eq!(binding_names(&kernel, Target::Vulkan), ["buffer0", "buffer1"]);
    kernel.expect(|n| 1001 + n);
}

#[test]
fn a_write_shows_through_an_overlapping_descriptor() {
    let source = format!(
        "s_load_dwordx8 s[16:23], s[8:9], 0; buffer_store_dword v0, v62, s[20:23], 0 offen
        s_waitcnt_vscnt null, 0; s_barrier; {READ}"
    );
    let table = [raw_buffer(DATA, 256), raw_buffer(DATA + 32, 64)].concat();
    let kernel = kernel(&source, &table, &counting(64));
    assert!(uses_heap(&kernel));
    kernel.expect(|n| if (8..24).contains(&n) { n - 8 } else { 1000 + n });
}

#[test]
fn buffers_beyond_the_targets_limit_share_the_heap() {
    let add = |number: u32| {
        format!("s_load_dwordx4 s[16:19], s[8:9], {}; {READ} offset:4; v_add_nc_u32 v2, v1, v2", 16 * number)
    };
    let source =
        format!("v_mov_b32 v2, 0; {}; v_mov_b32 v1, v2", (0..40).map(add).collect::<Vec<_>>().join(";"));
    let kernel = with_buffers(&source, 40);
    assert_eq!(
        binding_names(&kernel, Target::Webgpu).iter().filter(|name| name.starts_with("buffer")).count(),
        7
    );
    kernel.expect(|n| if n < 63 { (0..40).map(|number| 1001 + 64 * number + n).sum() } else { 0 });
}

#[test]
fn a_loop_walks_a_table_of_images() {
    const TEXELS: u64 = 0x93_0000_0000;
    // One 32_UINT texel each, 48 bytes apart from byte 16 on.
    let image =
        |number: u32| [(TEXELS >> 8) as u32 + number, 20 << 20, 0, 9 << 28 | 0xfac, 0, 0, 0, 0, 0, 0, 0, 0];
    let table = [&[0; 4][..], &image(0), &image(1), &image(2)].concat();
    let source = "v_mov_b32 v1, 0; v_mov_b32 v2, 0; v_mov_b32 v3, 0; s_mov_b32 s14, 16
        again:; s_load_dwordx8 s[16:23], s[8:9], s14; image_load v4, v[2:3], s[16:23] dmask:1 dim:2D
        v_lshl_add_u32 v1, v1, 1, v4; s_add_u32 s14, s14, 48; s_cmp_lt_u32 s14, 160; s_cbranch_scc1 again";
    let mut kernel = kernel(source, &table, &[]);
    kernel.memory.push((TEXELS, counting(192)));
    kernel.expect(|_| 4 * 1000 + 2 * 1064 + 1128);
}

#[test]
fn a_capture_may_lack_a_descriptor_that_is_not_used() {
    let source = format!(
        "s_and_b32 s14, s12, 3; s_lshl_b32 s14, s14, 4; s_load_dwordx4 s[16:19], s[8:9], s14; {READ}"
    );
    let kernel = in_groups(&source, 2, 2);
    let diagnostics = translated(&kernel, Target::Vulkan).diagnostics;
    assert!(diagnostics.iter().any(|diagnostic| diagnostic.message.contains("not in the capture")));
    kernel.expect(|n| 1000 + n);
}
