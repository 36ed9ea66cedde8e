//! Scheduling, limits and errors, on small kernels.

use shaderlift_input::{GuestMemory, Region, Source};
use shaderlift_ir::{Code, Diagnostic, Stage};
use shaderlift_sim::{Settings, run};

use crate::kernel::{assemble, kernel};

/// Stores v1 as the thread's result.
const FINISH: &str = "v_lshlrev_b32 v0, 2, v0\n global_store_dword v0, v1, s[0:1]\n s_endpgm";

fn results(source: &Source) -> Vec<u32> {
    let bytes = run(source, Settings::default()).unwrap().outputs.remove(0).bytes;
    bytes.as_chunks().0.iter().copied().map(u32::from_le_bytes).collect()
}

fn failure(text: &str) -> Diagnostic {
    run(&kernel(1, text), Settings { steps: 10_000, ..Settings::default() }).unwrap_err()
}

#[test]
fn a_barrier_waits_for_every_wave_that_has_not_ended() {
    let text = format!(
        "v_cmpx_gt_u32 0x80, v0
         s_cbranch_execnz 1
         s_endpgm
         v_lshlrev_b32 v2, 2, v0
         ds_write_b32 v2, v0
         s_barrier
         v_xor_b32 v2, 0x100, v2
         ds_read_b32 v1, v2
         {FINISH}"
    );
    let expected: Vec<u32> = (0..192).map(|thread| if thread < 128 { thread ^ 64 } else { 0 }).collect();
    assert_eq!(results(&kernel(192, &text)), expected);
}

#[test]
fn a_wave_may_spin_until_a_later_one_writes() {
    let text = format!(
        "v_mov_b32 v2, 0
         v_cmp_eq_u32 vcc, 64, v0
         s_cbranch_vccz 3
         v_mov_b32 v1, 7
         ds_write_b32 v2, v1
         ds_read_b32 v1, v2
         v_cmp_ne_u32 vcc, 7, v1
         s_cbranch_vccnz -4
         {FINISH}"
    );
    assert_eq!(results(&kernel(65, &text)), [7; 65]);
}

#[test]
fn a_callee_may_lie_anywhere_in_memory() {
    let mut source = kernel(1, &format!("s_mov_b64 s[2:3], 0x100\n s_swappc_b64 s[4:5], s[2:3]\n {FINISH}"));
    let bytes =
        assemble("v_mov_b32 v1, 42\n s_setpc_b64 s[4:5]").into_iter().flat_map(u32::to_le_bytes).collect();
    let mut regions = source.memory.unwrap().regions().to_vec();
    regions.push(Region { address: 0x100, bytes, ..Region::default() });
    source.memory = Some(GuestMemory::new(regions).unwrap());
    assert_eq!(results(&source), [42]);
}

#[test]
fn a_float_mode_set_from_a_register_applies_from_there_on() {
    let text = format!(
        "v_mov_b32 v1, 0
         s_mov_b32 s2, 0
         s_setreg_b32 hwreg(HW_REG_MODE, 8, 1), s2
         s_getreg_b32 s3, hwreg(HW_REG_MODE, 8, 1)
         v_lshl_or_b32 v1, v1, 4, s3
         s_xor_b32 s2, s2, 1
         s_cbranch_scc1 -6
         {FINISH}"
    );
    assert_eq!(results(&kernel(1, &text)), [0x01]);
}

#[test]
fn failures_name_the_instruction() {
    for (text, code, instruction) in [
        ("s_nop 0\n s_branch -1", Code::LimitExceeded, Some("s_branch 65535")),
        ("s_nop 0\n s_trap 2", Code::UnsupportedInstruction, Some("s_trap 2")),
        (
            "s_nop 0\n s_load_dword s2, s[0:1], 0x40",
            Code::MalformedInput,
            Some("s_load_dword s2, s[0:1], 0x40"),
        ),
        ("s_nop 0", Code::UnknownBranchTarget, None),
    ] {
        let error = failure(text);
        assert_eq!((error.code, error.stage, error.offset), (code, Some(Stage::Compute), Some(4)), "{text}");
        assert_eq!(error.instruction.as_deref(), instruction);
    }
}
