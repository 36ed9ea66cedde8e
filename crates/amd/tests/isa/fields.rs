//! Checks what the text does not show: implicit operands, constants, chips, errors and the PS5's additions.

use fastrand::Rng;
use shaderlift_amd::isa::{
    Chip, DecodeErrorKind, Decoder, Fields, Flags, InlineFloat, Instruction, Opcode, Operand, Type, Valu,
};

use crate::llvm::Machine;

const PS5: Decoder = Decoder::new(Some(Chip::Gfx1013), true);

fn assembled(text: &str) -> Instruction {
    let words = Machine { chip: Chip::Gfx1013, wave64: true }.assemble(&[text]).remove(0).expect(text);
    PS5.decode(&words, 0).unwrap()
}

fn valu(text: &str) -> Valu {
    match assembled(text).fields {
        Fields::Valu(valu) => valu,
        other => panic!("{text} gave {other:?}"),
    }
}

#[test]
fn short_and_long_encodings_give_the_same_fields() {
    for (mnemonic, operands) in [
        ("v_cndmask_b32", "v1, s2, v3, vcc"),
        ("v_add_co_ci_u32", "v1, vcc, v2, v3, vcc"),
        ("v_cmp_lt_f32", "vcc, 0x12345, v3"),
        ("v_cmpx_lt_f32", "1.0, v3"),
        ("v_mac_f32", "v1, v2, v3"),
    ] {
        assert_eq!(valu(&format!("{mnemonic}_e32 {operands}")), valu(&format!("{mnemonic}_e64 {operands}")));
    }
}

#[test]
fn implicit_operands_are_explicit() {
    use Operand::{Literal, Vgpr};
    assert_eq!(valu("v_mac_f32 v1, v2, v3").src, [Vgpr(2), Vgpr(3), Vgpr(1)]);
    assert_eq!(valu("v_madmk_f32 v1, v2, 0x1234, v3").src, [Vgpr(2), Literal(0x1234), Vgpr(3)]);
    assert_eq!(valu("v_madak_f32 v1, v2, v3, 0x1234").src, [Vgpr(2), Vgpr(3), Literal(0x1234)]);
    assert_eq!(valu("v_cmpx_eq_u32 v1, v2").sdst, Operand::EXEC);
}

#[test]
fn sopk_extends_its_immediate_by_its_type() {
    for (text, value) in [("s_cmpk_lt_i32 s1, 0xfffe", 0xffff_fffe), ("s_cmpk_lt_u32 s1, 0xfffe", 0xfffe)] {
        let Fields::Salu(salu) = assembled(text).fields else { panic!("{text}") };
        assert_eq!(salu.src, [Operand::Sgpr(1), Operand::Literal(value)]);
    }
}

#[test]
fn constants_take_the_width_of_their_operand() {
    let tau = Operand::Float(InlineFloat::InverseTau);
    assert_eq!(tau.constant(Type::F16), Some(0x3118));
    assert_eq!(tau.constant(Type::F32), Some(0x3e22_f983));
    assert_eq!(Operand::Int(-1).constant(Type::B32), Some(0xffff_ffff));
    assert_eq!(Operand::Int(-1).constant(Type::B64), Some(u64::MAX));
    let literal = Operand::Literal(0x8000_0000);
    assert_eq!(literal.constant(Type::F64), Some(1 << 63));
    assert_eq!(literal.constant(Type::B64), Some(0x8000_0000));
    assert_eq!(literal.constant(Type::I64), Some(0xffff_ffff_8000_0000));
}

#[test]
fn branches_count_words_from_the_next_instruction() {
    let branch = PS5.decode(&[0, 0, 0xbf82_fffc], 8).unwrap();
    assert_eq!(branch.branch_target(), Some(-4));
    assert_eq!(assembled("s_sleep 1").branch_target(), None);
}

#[test]
fn an_unknown_chip_is_the_union_with_the_ps5_first() {
    let opcode = |chip, word| Decoder::new(chip, true).decode(&[word], 0).ok().map(|found| found.opcode);
    let (contested, dot) = (0x0c00_0000, 0x0400_0000);
    assert_eq!(opcode(None, contested), Some(Opcode::v_mac_legacy_f32));
    assert_eq!(opcode(Some(Chip::Gfx1030), contested), Some(Opcode::v_fmac_legacy_f32));
    assert_eq!(opcode(None, dot), Some(Opcode::v_dot2c_f32_f16));
    assert_eq!(opcode(Some(Chip::Gfx1013), dot), None);
}

#[test]
fn only_the_ps5_has_its_additions() {
    assert_eq!(Opcode::ALL.iter().filter(|opcode| opcode.info().has(Flags::PS5_ONLY)).count(), 16);
    for (words, text) in [
        (
            [0xf080_0f09, 0x0040_0400],
            "image_sample_a v[4:7], v[0:1], s[0:7], s[8:11] dmask:0xf dim:SQ_RSRC_IMG_2D",
        ),
        ([0x7c02_04fa, 0xff01_0101], "v_cmp_lt_f32_dpp vcc, v1, v2 row_shl:1 row_mask:0xf bank_mask:0xf"),
        ([0xd848_0000, 0x0003_0201], "ds_min_f32 v1, v2"),
    ] {
        assert_eq!(PS5.decode(&words, 0).unwrap().to_string(), text);
        assert!(Decoder::new(None, true).decode(&words, 0).is_ok(), "{text}");
        assert!(Decoder::new(Some(Chip::Gfx1030), true).decode(&words, 0).is_err(), "{text}");
    }
}

#[test]
fn every_prefix_of_an_instruction_is_truncated() {
    let mut rng = Rng::with_seed(1);
    let mut lengths = [false; 6];
    for _ in 0..100_000 {
        let words: [u32; 5] = std::array::from_fn(|_| rng.u32(..));
        let Ok(whole) = PS5.decode(&words, 0) else { continue };
        let length = usize::from(whole.length) / 4;
        lengths[length] = true;
        assert_eq!(PS5.decode(&words[..length], 0), Ok(whole));
        for cut in 0..length {
            assert_eq!(PS5.decode(&words[..cut], 0).unwrap_err().kind, DecodeErrorKind::Truncated);
        }
    }
    assert_eq!(lengths, [false, true, true, true, true, true]);
}

#[test]
fn offsets_are_checked() {
    assert_eq!(PS5.decode(&[0xbf81_0000], 2).unwrap_err().kind, DecodeErrorKind::Misaligned);
    assert_eq!(PS5.decode(&[0xbf81_0000], u32::MAX - 3).unwrap_err().kind, DecodeErrorKind::Truncated);
}

#[test]
fn an_instruction_is_small() {
    assert!(size_of::<Instruction>() <= 80, "{}", size_of::<Instruction>());
}
