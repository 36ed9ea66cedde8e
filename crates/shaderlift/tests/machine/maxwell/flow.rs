//! Control flow: the reconvergence stack, calls, jump tables and faults.

use shaderlift::{Error, Input, Isa, Options, Stage};
use shaderlift_maxwell::isa::{Opcode, assemble, decode};

use super::kernel::{Kernel, mentions};
use crate::harness::bytes;

fn codes(error: &Error) -> Vec<&str> {
    error.diagnostics.iter().map(|diagnostic| &*diagnostic.code).collect()
}

fn translate_words(words: &[u64], facts: &[(&str, &str)]) -> Result<shaderlift::Translation, Error> {
    let mut options = Options::default();
    (options.isa, options.stage) = (Some(Isa::Maxwell), Some(Stage::Compute));
    options.facts = facts.iter().map(|&(name, value)| (name.into(), value.into())).collect();
    let code: Vec<u8> = words.iter().flat_map(|word| word.to_le_bytes()).collect();
    shaderlift::translate(Input::new(&code), &options)
}

/// Puts in `c[2]` a table of the instructions that follow each `NOP`, as `BRX R4` counts them.
fn with_table(source: &str) -> Kernel {
    with_table_before(source, |_| vec![0x7fff_0001])
}

/// The same, before other words. They may depend on the offset that entries count from.
fn with_table_before(source: &str, rest: fn(u32) -> Vec<u32>) -> Kernel {
    let kernel = Kernel::new(source, &[0]);
    let words =
        kernel.capture.files["compute.bin"].as_chunks().0.iter().map(|&word| u64::from_le_bytes(word));
    let placed = (0..).step_by(8).zip(words).filter(|(offset, _)| offset % 32 != 0);
    let code: Vec<_> = placed.map(|(offset, word)| decode(word, offset).unwrap()).collect();
    let after = code.iter().find(|i| i.opcode == Opcode::BRX).unwrap().offset + 8;
    let marked = code.iter().take_while(|i| i.opcode != Opcode::EXIT).filter(|i| i.opcode == Opcode::NOP);
    let mut table: Vec<u32> = marked.map(|i| i.next_offset().wrapping_sub(after)).collect();
    table.extend(rest(after));
    kernel.with_constants(2, &table)
}

#[test]
fn a_table_s_targets_sync_break_and_continue() {
    let source = "PBK done; turn: PCNT turn; IADD R1, R1, 0x1; SSY join;
        IADD R4, R40, R1; LOP.AND R4, R4, 0x3; SHL R4, R4, 0x2; LDC R4, c[0x2][R4]; BRX R4;
        NOP; IADD R0, R0, 0x1; BRK;
        NOP; IADD R0, R0, 0x10; SYNC;
        NOP; IADD R0, R0, 0x100; CONT;
        NOP; IADD R0, R0, 0x1000; SYNC;
        join: IADD R2, R2, 0x1; CONT; done: MOV R3, R40";
    with_table(source).expect(|thread| {
        let (sum, turns, joins) =
            [(0x1111, 4, 2), (0x1101, 3, 1), (0x1001, 2, 1), (1, 1, 0)][thread as usize % 4];
        [sum, turns, joins, thread]
    });
}

const CASES: &str = "SHL R4, R4, 0x2; LDC R4, c[0x2][R4]; BRX R4;
    NOP; IADD R0, R0, 0x1; NOP; IADD R0, R0, 0x10; NOP; IADD R0, R0, 0x100; out: SYNC; join: MOV R1, R40";

#[test]
fn a_table_s_length_comes_from_a_clamp_a_comparison_or_its_contents() {
    let bounds = [
        ("IMNMX.U32 R4, R40, 0x2, PT", 0x100),
        ("MOV R4, R40; ISETP.GE.U32.AND P0, PT, R4, 0x3, PT; @P0 BRA out", 0),
        ("MOV R4, R40; ISETP.LE.U32.AND P0, PT, R4, 0x2, PT; @P0 BRA in; SYNC; in: MOV R5, RZ", 0),
        ("MOV32I R5, 0x2; IMNMX.U32 R4, R40, R5, PT", 0x100),
    ];
    for (index, (bound, beyond)) in bounds.into_iter().enumerate() {
        let kernel = with_table(&format!("SSY join; {bound}; {CASES}"));
        kernel
            .expect(|thread| [*[0x111, 0x110, 0x100].get(thread as usize).unwrap_or(&beyond), thread, 0, 0]);
        let error =
            shaderlift::translate(Input::new(&kernel.capture.files["compute.bin"]), &Options::default());
        let needed = if index < 3 { "bytes 0x0 to 0xc of constant buffer 2" } else { "from 0x0 on" };
        assert!(error.unwrap_err().to_string().contains(needed), "{bound}");
    }
}

#[test]
fn a_table_may_be_shorter_than_its_index_s_mask_allows() {
    let source = format!(
        "SSY join; LOP.AND R5, R40, 0x3; ISETP.GT.U32.AND P0, PT, R5, 0x2, PT; @P0 BRA out;
        LOP.AND R4, R40, 0x3; {CASES}"
    );
    let rests: [fn(u32) -> Vec<u32>; 3] =
        [|_| Vec::new(), |_| vec![1.5f32.to_bits()], |base| vec![base.wrapping_neg()]];
    for rest in rests {
        let kernel = with_table_before(&source, rest);
        kernel.expect(|thread| [[0x111, 0x110, 0x100, 0][thread as usize % 4], thread, 0, 0]);
        assert!(mentions(&kernel.translate().unwrap(), "the table seems to end sooner"));
    }
}

#[test]
fn a_bound_on_one_path_does_not_shorten_a_table() {
    let test = "LOP.AND R5, R40, 0x1; ISETP.EQ.U32.AND P0, PT, R5, RZ, PT; SHL R5, R5, 0x1";
    let ways = [
        "MOV R4, RZ; @P0 BRA in; MOV R4, R5; in: MOV R6, RZ",
        "MOV R4, R5; @!P0 BRA in; MOV R4, RZ; in: MOV R6, RZ",
        "MOV R4, R5; @P0 MOV R4, RZ",
        "MOV R4, R5; @!P0 BRA in; ISETP.GT.U32.AND P1, PT, R4, RZ, PT; @P1 BRA out; in: MOV R6, RZ",
        "MOV R4, RZ; again: ISETP.EQ.U32.AND P1, PT, R4, R5, PT; @P1 BRA in; MOV R4, R5; BRA again; in: MOV R6, RZ",
    ];
    for way in ways {
        with_table(&format!("SSY join; {test}; {way}; {CASES}"))
            .expect(|thread| [[0x111, 0x100][thread as usize % 2], thread, 0, 0]);
    }
}

#[test]
fn a_word_of_a_table_may_be_loaded_before_paths_meet() {
    let cases = CASES.replace("BRX", "ISETP.EQ.U32.AND P0, PT, R40, RZ, PT; @P0 BRA in; MOV R6, RZ; in: BRX");
    with_table(&format!("SSY join; IMNMX.U32 R4, R40, 0x2, PT; {cases}"))
        .expect(|thread| [[0x111, 0x110, 0x100][thread.min(2) as usize], thread, 0, 0]);
}

#[test]
fn a_table_ends_where_the_next_one_starts() {
    // Both count from the first BRX. A fourth entry would lead from there to a BRK that has no PBK.
    let kernel = with_table(
        "SSY join; LOP.AND R5, R40, 0x3; ISETP.GT.U32.AND P0, PT, R5, 0x2, PT; @P0 BRA out;
        LOP.AND R4, R40, 0x3; SHL R4, R4, 0x2; LDC R4, c[0x2][R4]; BRX R4;
        NOP; IADD R0, R0, 0x1; NOP; IADD R0, R0, 0x10; NOP; IADD R0, R0, 0x100; out: SYNC;
        join: PBK done; MOV R3, R40; LOP.AND R4, R40, 0x4; LDC R4, c[0x2][R4+0xc]; BRX R4 -0x80;
        NOP; IADD R1, R1, 0x1; NOP; IADD R1, R1, 0x10; BRK; done: MOV R2, RZ",
    );
    kernel.expect(|thread| {
        [[0x111, 0x110, 0x100, 0][thread as usize % 4], if thread & 4 == 0 { 0x11 } else { 0x10 }, 0, thread]
    });
    assert!(mentions(&kernel.translate().unwrap(), "the table seems to end sooner"));
}

#[test]
fn a_dump_s_table_can_be_given_as_a_fact() {
    let code = assemble("S2R R4, SR_TID.X; LOP.AND R4, R4, 0x4; LDC R4, c[0x1][R4+0x20]; BRX R4; EXIT; EXIT")
        .unwrap();
    let error = translate_words(&code, &[]).unwrap_err();
    assert!(error.to_string().contains("bytes 0x20 to 0x28 of constant buffer 1"), "{error}");
    let translation = translate_words(&code, &[("jump-table-0x28", "0,8")]).unwrap();
    assert_eq!(translation.shaders[0].instructions, 6);
    crate::harness::validate(&bytes(translation.modules[0].code.words().unwrap())).unwrap();
}

#[test]
fn a_function_returns_to_each_caller_from_inside_its_own_regions() {
    let source = "BRA main;
        double: SSY never; ISETP.GT.AND P0, PT, R4, 0x5, PT; @P0 RET; IADD R4, R4, R4; SYNC; never: RET;
        twice: CAL double; CAL double; RET;
        main: MOV R4, R40; CAL double; MOV R0, R4; MOV R4, R40; CAL twice; MOV R1, R4";
    let double = |x: u32| if x > 5 { x } else { 2 * x };
    Kernel::new(source, &[0]).expect(|thread| [double(thread), double(double(thread)), 0, 0]);
}

#[test]
fn shared_code_pops_the_stack_that_it_was_reached_with() {
    let source = "LOP.AND.NZ P0, RZ, R40, 0x1; SSY end; @P0 BRA odd;
        PBK even_tail; BRA shared; odd: PBK odd_tail;
        shared: IADD R0, R40, 0x10; BRK;
        even_tail: MOV32I R1, 0x2; SYNC; odd_tail: MOV32I R1, 0x3; SYNC; end: MOV R2, RZ";
    Kernel::new(source, &[0]).expect(|thread| [thread + 16, 2 + thread % 2, 0, 0]);
}

#[test]
fn a_jump_tests_its_predicate_and_the_condition_code() {
    let source = "LOP.AND.NZ P0, RZ, R40, 0x1; SSY end; IADD RZ.CC, R40, -0x4;
        @P0 BRA CC.LT, low; MOV32I R0, 0x1; SYNC; low: MOV32I R0, 0x2; SYNC; end: MOV R2, RZ";
    Kernel::new(source, &[0]).expect(|thread| [1 + u32::from(thread % 2 == 1 && thread < 4), 0, 0, 0]);
}

#[test]
fn guarded_writes_keep_the_old_value_and_see_each_other() {
    let source = "MOV32I R0, 0x7; MOV32I R1, 0x9; ISETP.LT.AND P0, PT, R40, 0x3, PT;
        @P0 MOV R0, R40; @P0 IADD R0, R0, 0x10; @!P0 IADD R1, R0, R1; @P0 SHFL.IDX PT, R2, R0, 0x1, 0x1f;
        @P0 ISETP.EQ.AND P0, PT, R40, 0x1, PT; @P0 MOV R3, R0";
    Kernel::new(source, &[0]).expect(|thread| match thread {
        ..3 => [thread + 16, 9, 17, if thread == 1 { 17 } else { 0 }],
        _ => [7, 16, 0, 0],
    });
}

#[test]
fn every_fault_is_reported_at_once() {
    let mut code =
        assemble("NOP; NOP; @P0 BRK; @P1 BRA 0x4000; S2R R0, SR_PM0; IPA.PASS R0, a[0x7c], RZ; EXIT")
            .unwrap();
    code[1] = u64::MAX;
    let error = translate_words(&code, &[]).unwrap_err();
    let [invalid, lost, unsupported] =
        ["invalid-instruction", "unknown-branch-target", "unsupported-instruction"];
    assert_eq!(codes(&error), [invalid, lost, lost, unsupported, unsupported], "{error}");
}

#[test]
fn unbounded_stacks_and_copies_are_refused() {
    let doubling: String = (0..40).map(|n| format!("f{n}: CAL f{0}; CAL f{0}; RET; ", n + 1)).collect();
    for source in
        ["again: CAL again; EXIT", "again: SSY end; @P0 BRA again; end: EXIT", &(doubling + "f40: RET")]
    {
        let error = translate_words(&assemble(source).unwrap(), &[]).unwrap_err();
        assert_eq!(codes(&error), ["limit-exceeded"], "{source}");
    }
}

#[test]
fn code_that_is_cut_short_is_refused_and_code_that_never_ends_is_not() {
    let code = assemble("again: IADD R0, R0, 0x1; STS [RZ], R0; BRA again").unwrap();
    assert!(translate_words(&code, &[]).is_ok());
    assert_eq!(codes(&translate_words(&code[..3], &[]).unwrap_err()), ["malformed-input"]);
}
