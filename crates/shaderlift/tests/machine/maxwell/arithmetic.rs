//! Every arithmetic opcode runs on every runner, and gives what the interpreter gives.

use std::collections::BTreeSet;

use shaderlift_maxwell::isa::{Opcode, assemble, decode};
use shaderlift_maxwell::lift::Unit;

use super::kernel::{Kernel, THREADS};
use crate::harness::Runner;

/// These read integers in R4 to R6 and leave R8.
#[rustfmt::skip]
const ON_INTEGERS: &[&str] = &[
    "IADD.SAT R8, R4, -R5", "IADD RZ.CC, R4, R5; IADD.X R8.CC, -R5, R6; P2R.B1 R8, CC, R8, 0xf", "IADD32I.PO R8, R4, 0x12345678",
    "IADD3.RS R8, R4, R5.H1, -R6", "IADD3.LS R8, -R4.H0, R5, R6", "ISCADD R8, -R4, R5, 7", "LEA.HI R8, R4, R5, R6, 9",
    "IMUL.U32.S32.HI R8, R4, R5", "IMAD.HI.SAT R8, R4, R5, -R6", "IMADSP.S24.U16H0.S32 R8, R4, R5, R6",
    "XMAD.S16.U16.PSL.CLO R8, R4.H1, R5, R6", "XMAD.S16.S16.CSFU.MRG R8, R4.H1, R5.H1, R6",
    "IMNMX.U32 R8, R4, R5, !PT", "ICMP.LE R8, R4, R5, R6", "ISET.BF.GE.U32.AND R8, R4, R5, PT",
    "ISETP.GT.XOR P0, P1, R4, R5, PT; PSETP.OR.XOR P2, P3, P0, !P1, P0; PSET.AND.OR R8, P2, P3, P1; P2R R8, PR, R8, 0xf",
    "R2P CC, R4.B1, 0xff; CSET.GTU.AND R8, CC, PT; CSETP.HI.AND P0, PT, CC, PT; SEL R8, R8, R5, P0",
    "LOP.XOR.NZ P0, R8, ~R4, R5; @!P0 MOV R8, 7", "LOP3.LUT R8, R4, R5, R6, 0x6b", "POPC R8, ~R4", "FLO.SH R8, R4",
    "SHL R8, R4, R5", "SHR.BREV R8, R4, R5", "SHF.L.W R8, R4, R5, R6", "SHF.R.S64 R8, R4, R5, R6",
    "BFE R8, R4, R5", "BFE.U32.BREV R8, R4, R5", "BFI R8, R4, R5, R6", "PRMT R8, R4, R5, R6", "PRMT.B4E R8, R4, R5, R6",
    "VADD.S16.U8.SAT.MRG_8B2 R8, R4.H1, -R5.B1, R6", "VABSDIFF.S32.U32.ACC R8, R4, R5, R6", "VABSDIFF4.SAT.XZW R8, R4.4321, R5, R6",
    "VMAD.S32.U16.SHR_7.SAT R8, R4, R5.H1, R6", "VMNMX.UD.U8.S16.MX.MIN R8, R4.B2, R5, R6", "VSET.LT.S32.U32.ACC R8, R4, R5, R6",
    "VSETP.GE.S8.U8.AND P0, PT, R4.B3, R5, PT; SEL R8, R4, R5, P0", "VSHL.S16.U8.SAT R8, R4, R5, RZ", "VSHR.W R8, R4, R5, RZ",
    "I2I.S8.S32.SAT R8, -R4", "I2I.U16.S8 R8, |R4.B2|", "I2F.F32.U32.RP R8, R4", "I2F.F32.S64.RZ R8, R4", "I2F.F16.S8 R8, -R4.B1",
    "MOV R8, R4; MOV R8, R5, 0x6", "SHFL.UP P0, R8, R4, 1, 0x1800; @!P0 MOV R8, 9", "SHFL.BFLY PT, R8, R4, 2, 0x1c03",
    "LOP.AND R8, R5, 7; SHFL.IDX PT, R8, R4, R8, 0x1f", "ISETP.LT.AND P0, P1, R4, RZ, PT; MOV R8, RZ; @P0 VOTE.ALL R8, P1, PT; VOTE.EQ P2, P0; P2R.B3 R8, PR, R8, 0x6",
];

const INTEGERS: [[u32; 4]; THREADS as usize] = [
    [0x1234_5678, 0x0000_0c04, 0x9abc_def0, 0],
    [0xffff_ffff, 0x0000_0001, 0xffff_ffff, 0],
    [0x8000_0000, 0x8000_0000, 0x7fff_ffff, 0],
    [0x7fff_ffff, 0xffff_ffff, 0x0000_0000, 0],
    [0x0000_0000, 0x0000_0020, 0x8000_0001, 0],
    [0xdead_beef, 0x0000_003f, 0x0000_8000, 0],
    [0x0100_0381, 0xfedc_181b, 0x00ff_00ff, 0],
    [0x80ff_7f80, 0x4d2a_9e86, 0xcafe_f00d, 0],
];

/// These read singles in R4 to R6 and a pair of halves in R7. The results are exact, or are rounded.
#[rustfmt::skip]
const ON_FLOATS: &[&str] = &[
    "FADD.SAT R8, -R4, |R5|", "FADD32I R8.CC, R4, 0.25; P2R R8, CC, R8, 0xf", "FMUL.FMZ.D4 R8, R4, -R5", "FFMA R8, R4, R5, -R6", "FMNMX R8, R4, -|R5|, !PT",
    "FSET.BF.LEU.AND R8, R4, R5, PT", "FSETP.NE.AND P0, PT, R4, |R5|, PT; SEL R8, R4, R6, P0", "FCMP.GE R8, R4, R5, R6",
    "FCHK.DIVIDE P0, R4, R5; SEL R8, R4, R6, P0", "FSWZADD R8, R4, R5, PPNPPNZP", "SHFL.BFLY PT, R8, R4, 1, 0x1c03; FSWZADD R8, R8, R4, PNNPPNNP",
    "RRO.SINCOS R8, -R4; MUFU.SIN R8, R8; FMUL R8, R8, 16; F2I.S32.F32 R8, R8", "RRO.EX2 R8, R4; MUFU.EX2 R8, R8; F2I.U32.F32 R8, R8",
    "MUFU.RSQ R8, |R6|; FMUL R8, R8, 16; F2I.S32.F32 R8, R8", "F2F.F32.F32.ROUND R8, R4", "F2F.F16.F32.RM R8, R6", "F2F.F32.F16 R8, -R7.H1",
    "F2I.S16.F32.CEIL R8, R6", "F2I.S64.F32.FLOOR R8, R6; LOP.XOR R8, R8, R9",
    "HADD2.FTZ R8, R7, -R7.H1_H1", "MOV R8, R4; HMUL2.MRG_H1.SAT R8, |R7|, R5.F32", "HFMA2.F32 R8, R7, 2, -0.5, R7.H1_H1",
    "HSET2.GT.AND R8, R7, R7.H0_H0, PT", "HSETP2.LT.AND P0, P1, R7, R4.F32, PT; P2R R8, PR, RZ, 0x3",
];

/// WebGPU has no doubles. These read the first two singles, widened into R10 and R12.
#[rustfmt::skip]
const ON_DOUBLES: &[&str] = &[
    "DADD R8, R10, -|R12|; MOV R8, R9", "DMUL R8, R10, -1.5; F2F.F32.F64.RZ R8, R8", "DFMA R8, R10, R12, -R10; F2I.S32.F64.FLOOR R8, R8",
    "DMNMX R8, R10, R12, PT; MOV R8, R9", "DSET.GT.AND R8, R10, R12, PT", "DSETP.EQU.AND P0, PT, R10, R12, PT; SEL R8, R4, R6, P0",
];

fn floats() -> Vec<u32> {
    let singles = [
        [1.5, -2.25, 0.375],
        [-0.5, -0.5, 70000.0],
        [2.5, 0.0, -1.0e10],
        [3.0, 0.125, 1.000_976_6 + 1.0 / 8192.0],
        [-3.5, 4.0, -2049.0],
        [0.75, 0.5, 9.0],
        [5.0, -5.0, -0.75],
        [0.25, 1.0, 6.0e9f32],
    ];
    let halves = [
        0x3c00_4200,
        0xc100_3800,
        0x4500_4500,
        0x3400_bc00,
        0x4800_3a00,
        0xb800_c400,
        0x3e00_0400,
        0x4a40_4000,
    ];
    singles
        .iter()
        .zip(halves)
        .flat_map(|(three, pair)| three.map(f32::to_bits).into_iter().chain([pair]))
        .collect()
}

/// Runs the snippets in one kernel, each storing its R8 after the operands.
fn run(prologue: &str, snippets: &[&str], operands: &[u32], runners: &[Runner]) {
    let row = THREADS as usize;
    let mut source = format!(
        "ISCADD R46.CC, R40, R42, 4; IADD.X R47, RZ, R43; LDG.E.128 R4, [R46]
         ISCADD R46.CC, R40, R42, 2; IADD.X R47, RZ, R43; {prologue}"
    );
    for (index, snippet) in snippets.iter().enumerate() {
        source += &format!("; {snippet}; STG.E [R46+{}], R8", 4 * (operands.len() + row * index));
    }
    let capture = Kernel::new(&source, &[operands, &vec![0; row * snippets.len()]].concat()).finish();
    let results = |runner: Runner| {
        runner.run(&capture).unwrap_or_else(|error| panic!("{runner:?}: {error}"))["input"][operands.len()..]
            .to_vec()
    };
    let expected = results(Runner::Interpreter);
    for &runner in runners {
        for ((snippet, theirs), ours) in
            snippets.iter().zip(results(runner).chunks(row)).zip(expected.chunks(row))
        {
            assert!(ours.iter().any(|&result| result != ours[0]), "{snippet} gives the same in every thread");
            assert!(theirs == ours, "{snippet} gives {theirs:x?} on {runner:?}, not {ours:x?}");
        }
    }
}

#[test]
fn integers() {
    run("", ON_INTEGERS, INTEGERS.as_flattened(), &[Runner::Vulkan, Runner::Chromium]);
}

#[test]
fn singles_and_halves() {
    run("", ON_FLOATS, &floats(), &[Runner::Vulkan, Runner::Chromium]);
}

#[test]
fn doubles() {
    run("F2F.F64.F32 R10, R4; F2F.F64.F32 R12, R5", ON_DOUBLES, &floats(), &[Runner::Vulkan]);
}

#[test]
fn no_opcode_is_left_out() {
    let words = assemble(&[ON_INTEGERS, ON_FLOATS, ON_DOUBLES].concat().join(";")).unwrap();
    let instructions = words.chunks(4).flat_map(|group| &group[1..]).map(|&word| decode(word, 8).unwrap());
    let executed: BTreeSet<Opcode> = instructions.map(|instruction| instruction.opcode).collect();
    for opcode in Opcode::ALL.iter().filter(|&&opcode| Unit::of(opcode) == Unit::Alu) {
        assert!(executed.contains(opcode), "{opcode:?}");
    }
}

#[test]
fn xmad_keeps_its_shift_and_merge_in_the_constant_form() {
    // Bits 56 and 55, where the register form has them in 37 and 36.
    let [merge, shift] = [0x4f00_7f88_0007_2800, 0x4e80_1408_0007_2801].map(|word| decode(word, 8).unwrap());
    Kernel::new(&format!("{merge}; {shift}"), &[0])
        .with_constants(2, &[0x1234_0005])
        .expect(|thread| [0x5_0000 | (5 * thread), ((5 * thread) << 16) + thread, 0, 0]);
}

#[test]
fn a_write_to_rz_sets_the_flags() {
    Kernel::new("IADD RZ.CC, R40, -0x3; P2R R0, CC, RZ, 0xf; MOV R1, RZ", &[0])
        .expect(|thread| [[2, 2, 2, 5, 4, 4, 4, 4][thread as usize], 0, 0, 0]);
}

#[test]
fn flags_set_from_a_register_may_be_read_as_the_carry_alone() {
    let source = "LOP.OR R9, R40, 0x4; IADD RZ.CC, RZ, RZ; R2P CC, R40, R9; IADD.X R0, RZ, RZ; MOV R1, RZ";
    Kernel::new(source, &[0]).expect(|thread| [thread >> 2 & 1, 0, 0, 0]);
}

#[test]
fn a_long_test_for_zero_sees_its_lower_word() {
    let source = "LOP.AND RZ.CC, R40, 0x1; LOP.AND.X.Z P0, RZ, R40, 0x2
        MOV R0, RZ; @P0 MOV R0, 0x1; MOV R1, RZ";
    Kernel::new(source, &[0]).expect(|thread| [u32::from(thread % 4 == 0), 0, 0, 0]);
}

#[test]
fn chains_of_xmad_become_one_multiply() {
    let multiplies = |chain: &str, factor: fn(u32) -> u32| {
        let kernel = Kernel::new(
            &format!("IADD32I R4, R40, 0x7654321; LOP32I.XOR R5, R40, 0x89abcdef; {chain}"),
            &[0],
        );
        kernel.expect(|thread| {
            [(thread + 0x765_4321).wrapping_mul(factor(thread)).wrapping_add(thread), 0, 0, 0]
        });
        let translation = kernel.translate().unwrap();
        let multiply = 5 << 16 | 132;
        translation.modules[0].code.words().unwrap().iter().filter(|&&word| word == multiply).count()
    };
    let variable = |thread| thread ^ 0x89ab_cdef;
    let plain = multiplies("IMAD R0, R4, R5, R40", variable);
    assert!(plain > 0);
    let merged = "XMAD R6, R4, R5, R40; XMAD.MRG R7, R4, R5.H1, RZ; XMAD.PSL.CBCC R0, R4.H1, R7.H1, R6";
    assert_eq!(multiplies(merged, variable), plain);
    let guarded = format!("ISETP.LT.AND P0, PT, R40, 9, PT; @P0 {}", merged.replace("; ", "; @P0 "));
    assert_eq!(multiplies(&guarded, variable), plain);
    assert_eq!(
        multiplies("XMAD R6, R4, R5, R40; XMAD.PSL R6, R4, R5.H1, R6; XMAD.PSL R0, R4.H1, R5, R6", variable),
        plain
    );
    assert_eq!(multiplies("XMAD R6, R4, 1000, R40; XMAD.PSL R0, R4.H1, 1000, R6", |_| 1000), plain);
    assert_eq!(multiplies(&format!("MOV32I R5, 0x19660d; {merged}"), |_| 0x19_660d), plain);
}
