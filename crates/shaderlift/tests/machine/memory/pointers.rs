//! Global, flat and scratch addresses.

use super::*;

/// Leaves the data's address plus v62 in v[2:3].
const ADDRESS: &str =
    "v_add_co_u32 v2, vcc, s10, v62; v_mov_b32 v3, s11; v_add_co_ci_u32 v3, vcc, 0, v3, vcc";

#[test]
fn a_pointer_plus_an_offset_needs_one_binding_and_no_parameter() {
    let kernel =
        kernel(&format!("{ADDRESS}; global_load_dword v1, v[2:3], off offset:8"), &[], &counting(66));
    assert_eq!(binding_names(&kernel, Target::Vulkan), ["buffer0", "memory0"]);
    kernel.expect(|n| 1002 + n);
}

#[test]
fn a_pointer_can_advance_in_a_loop() {
    let source = format!(
        "{ADDRESS}; v_mov_b32 v1, 0; s_add_u32 s14, s12, 3
        again:; global_load_dword v4, v[2:3], off; v_add_nc_u32 v1, v4, v1
        v_add_co_u32 v2, vcc, 4, v2; v_add_co_ci_u32 v3, vcc, 0, v3, vcc
        s_sub_u32 s14, s14, 1; s_cmp_lg_u32 s14, 0; s_cbranch_scc1 again"
    );
    let kernel = kernel(&source, &[], &counting(66));
    assert!(!uses_heap(&kernel));
    kernel.expect(|n| 3 * (1001 + n));
}

#[test]
fn an_access_can_lie_before_its_pointer() {
    let source = "s_load_dwordx2 s[16:17], s[8:9], 0; global_load_dword v1, v62, s[16:17] offset:-16";
    kernel(source, &halves(DATA + 16), &counting(64)).expect(|n| 1000 + n);
}

#[test]
fn pointers_in_memory_are_followed() {
    let pointers: Vec<u32> =
        (0..64).flat_map(|n| halves(if n % 3 == 0 { TABLE + 512 } else { DATA + 4 * (63 - n) })).collect();
    let source =
        "v_lshlrev_b32 v2, 3, v0; global_load_dwordx2 v[2:3], v2, s[8:9]; global_load_dword v1, v[2:3], off";
    let kernel = kernel(source, &[&pointers[..], &[7]].concat(), &counting(64));
    assert!(uses_heap(&kernel));
    kernel.expect(|n| if n % 3 == 0 { 7 } else { 1063 - n });
}

#[test]
fn a_store_reaches_either_of_two_pointers() {
    let source = "s_cmp_eq_u32 s12, 0; s_cselect_b64 s[16:17], s[10:11], s[8:9]
        global_store_dword v62, v0, s[16:17]; global_load_dword v1, v62, s[10:11]; global_load_dword v2, v62, s[8:9]
        v_add_nc_u32 v1, v2, v1";
    let kernel = kernel(source, &counting(64), &counting(64));
    assert_eq!(binding_names(&kernel, Target::Vulkan), ["buffer0", "memory0", "memory1"]);
    kernel.expect(|n| 1000 + 2 * n);
}

#[test]
fn global_accesses_have_any_alignment() {
    let source = "v_mul_u32_u24 v2, 11, v0; global_load_dwordx2 v[4:5], v2, s[8:9]; global_load_ushort v6, v2, s[8:9] offset:8
        global_store_dwordx2 v2, v[4:5], s[10:11]; global_store_short v2, v6, s[10:11] offset:8
        s_waitcnt_vscnt null, 0; s_barrier; global_load_dword v1, v62, s[10:11]";
    let copied = |index: u32| if index % 11 == 10 { 0xff } else { byte(index) };
    kernel(source, &patterned(180), &[u32::MAX; 180])
        .expect(|n| (0..4).map(|index| copied(4 * n + index) << (8 * index)).sum());
}

#[test]
fn constants_follow_the_code() {
    let source = "s_getpc_b64 s[16:17]; here:; s_add_u32 s16, s16, table - here; s_addc_u32 s17, s17, 0
        s_load_dword s18, s[16:17], 8; v_and_b32 v2, 4, v62; global_load_dword v1, v2, s[16:17]; v_add_nc_u32 v1, s18, v1
        buffer_store_dword v1, v62, s[4:7], 0 offen; s_endpgm; table:; .long 10, 20, 300";
    kernel(source, &[], &[]).expect(|n| 310 + n % 2 * 10);
}

#[test]
fn a_flat_address_lies_in_lds_or_in_memory() {
    let source = format!(
        "ds_write_b32 v62, v0; {ADDRESS}; s_mov_b64 s[16:17], src_shared_base; v_mov_b32 v4, s17
        v_cmp_gt_u32 vcc, 20, v0; v_cndmask_b32 v2, v2, v62, vcc; v_cndmask_b32 v3, v3, v4, vcc
        flat_load_dword v1, v[2:3]"
    );
    Kernel { lds_bytes: 512, ..kernel(&source, &[], &counting(64)) }
        .expect(|n| if n < 20 { n } else { 1000 + n });
}

#[test]
fn scratch_memory_is_each_lanes_own() {
    let source =
        "v_add_nc_u32 v3, 100, v0; v_mov_b32 v2, v0; s_mov_b32 s16, 8; scratch_store_dwordx2 off, v[2:3], s16
        v_and_b32 v4, 4, v62; scratch_load_dword v1, v4, off offset:8";
    let mut capture = kernel(source, &[], &[]).capture();
    let state = &mut capture.json["shaders"][0]["state"];
    state["COMPUTE_PGM_RSRC2"] = (state["COMPUTE_PGM_RSRC2"].as_u64().unwrap() | 1).into();
    state["COMPUTE_TMPRING_SIZE"] = 0x1001.into();
    capture.expect("output", &(0..64).map(|n| n + n % 2 * 100).collect::<Vec<_>>());
}

#[test]
fn a_swizzled_buffer_at_flat_scratch_is_the_same_scratch_memory() {
    let source = "s_setreg_b32 hwreg(HW_REG_FLAT_SCR_LO), s8; s_and_b32 s16, s9, 0xffff
        s_setreg_b32 hwreg(HW_REG_FLAT_SCR_HI), s16; buffer_store_dword v0, off, s[8:11], 0 offset:8
        s_mov_b64 s[16:17], src_private_base; v_mov_b32 v2, 8; v_mov_b32 v3, s17; flat_load_dword v1, v[2:3]";
    let user_data = vec![0, 0x8000_0090, u32::MAX, 0x21e1_4fac];
    let memory = vec![(0x90 << 32, vec![0; 256])];
    let mut capture = Kernel { user_data, memory, ..Kernel::giving_v1(source) }.capture();
    let state = &mut capture.json["shaders"][0]["state"];
    (state["COMPUTE_PGM_RSRC2"], state["COMPUTE_TMPRING_SIZE"]) =
        ((12 << 1 | 1).into(), (1 | 1 << 12).into());
    capture.expect("output", &(0..64).collect::<Vec<_>>());
}
