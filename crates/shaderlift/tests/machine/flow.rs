//! Calls, jumps through registers, what a compute wave starts with, and faults in code.

use serde_json::json;
use shaderlift::{Input, Options};

use crate::harness::{Assembler, Kernel, words};

const ELSEWHERE: u64 = 0x90_0000_0000;

/// Puts the address of `label` in s[10:11].
fn address_of(label: &str) -> String {
    format!("s_getpc_b64 s[10:11]; 9: s_add_u32 s10, s10, {label} - 9b; s_addc_u32 s11, s11, 0")
}

/// The code and the offset of each error.
fn errors(code: &[u8]) -> Vec<(String, Option<u32>)> {
    let error = shaderlift::translate(Input::new(code), &Options::default()).unwrap_err();
    assert!(error.diagnostics.iter().all(|diagnostic| diagnostic.help.is_some()), "{error}");
    error.diagnostics.into_iter().map(|diagnostic| (diagnostic.code, diagnostic.offset)).collect()
}

fn errors_of(source: &str) -> Vec<(String, Option<u32>)> {
    errors(&Assembler::PS5.assemble(source))
}

fn at(code: &str, offset: u32) -> (String, Option<u32>) {
    (code.into(), Some(offset))
}

#[test]
fn a_function_is_inlined_at_each_call() {
    let source = format!(
        "v_mov_b32 v1, v0; s_call_b64 s[30:31], triple; {}; s_swappc_b64 s[30:31], s[10:11]; s_branch done
        triple: v_mul_u32_u24 v1, 3, v1; s_setpc_b64 s[30:31]
        done:",
        address_of("triple")
    );
    Kernel::giving_v1(&source).expect(|lane| 9 * lane);
}

#[test]
fn a_return_address_may_be_spilled_and_come_back_elsewhere() {
    let source = "v_mov_b32 v1, v0; s_call_b64 s[30:31], outer; v_add_nc_u32 v1, 100, v1; s_branch done
        inner: v_lshlrev_b32 v1, 1, v1; s_setpc_b64 s[30:31]
        outer: v_writelane_b32 v9, s30, 0; v_writelane_b32 v9, s31, 1
        s_call_b64 s[30:31], inner; v_add_nc_u32 v1, 1, v1; s_call_b64 s[30:31], inner
        v_readlane_b32 s12, v9, 0; v_readlane_b32 s13, v9, 1; s_setpc_b64 s[12:13]
        done:";
    Kernel::giving_v1(source).expect(|lane| 4 * lane + 102);
}

#[test]
fn a_long_branch_goes_through_registers() {
    let source =
        format!("v_mov_b32 v1, 1; {}; s_setpc_b64 s[10:11]; v_mov_b32 v1, 2; far:", address_of("far"));
    Kernel::giving_v1(&source).expect(|_| 1);
}

#[test]
fn a_subroutine_is_found_through_user_data() {
    let fetch = words(&Assembler::PS5.assemble("s_nop 0; v_add_nc_u32 v1, 7, v0; s_setpc_b64 s[8:9]"));
    let (user_data, memory) =
        (vec![ELSEWHERE as u32 + 4, (ELSEWHERE >> 32) as u32], vec![(ELSEWHERE, fetch)]);
    let kernel = Kernel { user_data, memory, ..Kernel::giving_v1("s_swappc_b64 s[8:9], s[8:9]") };
    kernel.expect(|lane| lane + 7);
    assert_eq!(errors_of("s_swappc_b64 s[8:9], s[8:9]; s_endpgm"), [at("unknown-branch-target", 0)]);
}

#[test]
fn a_jump_whose_target_depends_on_the_path_is_refused() {
    let source = format!(
        "{}; s_cmp_eq_u32 s0, 0; s_cbranch_scc1 jump; s_add_u32 s10, s10, 4
        jump: s_setpc_b64 s[10:11]; target: s_nop 0; s_endpgm",
        address_of("target")
    );
    assert_eq!(errors_of(&source), [at("unknown-branch-target", 28)]);
}

#[test]
fn recursion_and_endless_inlining_are_refused() {
    let recursive =
        "s_call_b64 s[30:31], again; s_endpgm; again: s_call_b64 s[30:31], again; s_setpc_b64 s[30:31]";
    assert_eq!(errors_of(recursive), [at("unsupported-instruction", 8)]);
    // Each level calls the next twice.
    let level = |n: u32| {
        let call = format!("s_call_b64 s[{}:{}], level{}", 2 * n + 2, 2 * n + 3, n + 1);
        format!("level{n}: {call}; {call}; s_setpc_b64 s[{}:{}];", 2 * n, 2 * n + 1)
    };
    let levels: String = (0..30).map(level).collect();
    let source = format!("s_call_b64 s[0:1], level0; s_endpgm; {levels} level30: s_setpc_b64 s[60:61]");
    assert_eq!(errors_of(&source), [("limit-exceeded".into(), None)]);
}

#[test]
fn every_fault_is_reported_at_once_and_unreachable_words_are_none() {
    let source = "s_trap 2; .long 0xbfff0000; s_cbranch_scc1 later; s_sethalt 1; s_endpgm
        .long 0xffffffff; later: s_sendmsg sendmsg(MSG_INTERRUPT); s_branch 100";
    let refused = |offset| at("unsupported-instruction", offset);
    let expected =
        [refused(0), at("invalid-instruction", 4), refused(12), refused(24), at("unknown-branch-target", 28)];
    assert_eq!(errors_of(source), expected);
}

#[test]
fn code_that_is_cut_short_says_where() {
    let code = Assembler::PS5.assemble("s_nop 0; v_mov_b32 v0, 0x12345678; s_endpgm");
    assert_eq!(errors(&code[..8]), [at("malformed-input", 4)]);
    assert_eq!(errors(&code[..14]), [at("malformed-input", 12)]);
    assert_eq!(errors_of("s_nop 0; s_code_end; s_code_end"), [at("malformed-input", 4)]);
}

#[test]
fn a_loop_may_have_two_entries() {
    let source = "v_mov_b32 v1, 0; s_mov_b32 s12, 3; s_cmp_eq_u32 s8, 0; s_cbranch_scc0 second
        first: v_add_nc_u32 v1, 100, v1
        second: v_add_nc_u32 v1, v0, v1; s_sub_u32 s12, s12, 1; s_cmp_eq_u32 s12, 0; s_cbranch_scc0 first";
    for (entry, firsts) in [(0, 3), (1, 2)] {
        Kernel { user_data: vec![entry], ..Kernel::giving_v1(source) }.expect(|lane| 100 * firsts + 3 * lane);
    }
}

#[test]
fn a_subvector_loop_runs_each_half_that_has_lanes() {
    let passes = |exec: [u32; 2]| {
        Kernel::giving_v1(&format!(
            "v_mov_b32 v1, 0; s_mov_b32 s13, 0; s_mov_b32 exec_lo, {}; s_mov_b32 exec_hi, {}
            s_subvector_loop_begin s12, done; body: s_add_u32 s13, s13, 1; v_mov_b32 v1, s13
            s_subvector_loop_end s12, body; done: v_add_nc_u32 v1, 10, v1",
            exec[0], exec[1]
        ))
    };
    passes([1, 2]).expect(|lane| [(0, 11), (33, 12)].iter().find(|set| set.0 == lane).map_or(0, |set| set.1));
    passes([0, 2]).expect(|lane| if lane == 33 { 11 } else { 0 });
    passes([1, 0]).expect(|lane| if lane == 0 { 11 } else { 0 });
}

#[test]
fn of_the_other_hardware_registers_only_place_and_time_can_be_read() {
    let translate = |register: &str| {
        let kernel = Kernel::giving_v1(&format!("s_getreg_b32 s12, hwreg({register}); v_mov_b32 v1, s12"));
        kernel.capture().with_input(|input| shaderlift::translate(input, &Options::default()))
    };
    let diagnostics = translate("HW_REG_HW_ID1").unwrap().diagnostics;
    assert!(diagnostics.iter().any(|diagnostic| diagnostic.code == "approximated"));
    assert_eq!(translate("HW_REG_TRAPSTS").unwrap_err().diagnostics[0].code, "unsupported-instruction");
}

#[test]
fn the_mode_register_reads_back() {
    let source = "s_denorm_mode 3; s_getreg_b32 s12, hwreg(HW_REG_MODE, 4, 5); v_mov_b32 v1, s12";
    Kernel::giving_v1(source).expect(|_| 0b1_0011);
}

#[test]
fn a_wave_knows_its_place_and_padding_lanes_are_off() {
    let source = "s_and_b32 s9, s9, 0x1f00fff; v_mov_b32 v1, s9; v_lshlrev_b32 v0, 2, v0
        buffer_store_dword v1, v0, s[4:7], 0 offen";
    let mut capture = Kernel { threads: 150, output_words: 192, ..Kernel::new(source) }.capture();
    capture.json["shaders"][0]["state"]["COMPUTE_PGM_RSRC2"] = json!(8 << 1 | 1 << 7 | 1 << 10);
    let info = |thread: u32| if thread < 150 { 3 | (thread / 64) << 6 | (thread / 64) << 20 } else { 0 };
    capture.expect("output", &(0..192).map(info).collect::<Vec<_>>());
}
