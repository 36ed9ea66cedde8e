//! Integer arithmetic and logic.

use super::*;
use crate::isa::{Modifier::*, Opcode::*};
use crate::isa::Type::{S16, S16H0, S16H1, S24, S32, S64, U16, U16H0, U16H1, U24, U32, U64};

const SIGN: Suffix = types(0, bit(48), SIGNS).default(1);
const COMPARISON: Suffix = integer_comparison(bits(49, 3));
const WIDE_B: Slot = immediate(1, Immediate::Signed(WIDE));
const OPTIONAL_PREDICATE: Slot = predicate_dst(48).optional();
const LOGIC: &[Logic] = Logic::ALL;
const TESTS: &[Modifier] = &[NONE, T, Z, NZ];
const ADDENDS: &[Modifier] = &[NONE, CLO, CHI, CSFU, CBCC];

const fn factor(index: usize, position: u8, both_signed: Test) -> Suffix {
    types(index, bit(position), SIGNS).silent(both_signed)
}

const fn half_factor(index: usize) -> Suffix {
    types(index, bit(48 + index as u8), &[U16, S16]).silent(|word| bits(48, 2).of(word) == 0)
}

const fn funnel(direction: Modifier) -> [Suffix; 4] {
    [always(direction), flag(50, W), types(0, bits(37, 2), &[U32, U32, U64, S64]).reserving(2).default(0), flags(bits(48, 2), &[NONE, HI, X, XHI])]
}

const FUNNEL: &[Slot] = &[DST_CC, REGISTER_A, source(1, Origin::Second(Immediate::Unsigned(bits(20, 6)))), REGISTER_C];
const FUNNEL_FORMS: &[Form] = &[Form::Register, Form::Immediate];
const XMAD_A: Slot = REGISTER_A.part(PartField::Half(53));
const XMAD_SUFFIXES: &[Suffix] = &[half_factor(0), half_factor(1), flag(36, PSL), mode(bits(50, 3), ADDENDS), flag(37, MRG), flag(38, X)];

const fn is_signed_split(word: u64) -> bool {
    set(word, 48) || set(word, 53)
}

pub const ROWS: &[Row] = &[
    row(IADD, 0x5c10, 0xfff8, &[plus_one(48), flag(50, SAT), flag(43, X)], &[DST_CC, REGISTER_A.negate(49), INTEGER_B.negate(48)]).forms(THREE_FORMS),
    row(IADD, 0x1c00, 0xfe00, &[plus_one(55).reserving(2), flag(54, SAT), flag(53, X)], &[DST_CC_WIDE, REGISTER_A.negate(56), WIDE_B]).ending("32I"),
    row(IADD3, 0x5cc0, 0xfff0, &[mode(bits(37, 2), &[NONE, RS, LS]), flag(48, X)],
        &[DST_CC, REGISTER_A.part(PartField::WholeOrHalf(35)).negate(51), REGISTER_B.part(PartField::WholeOrHalf(33)).negate(50), REGISTER_C.part(PartField::WholeOrHalf(31)).negate(49)]),
    row(IADD3, 0x5cc0, 0xfff0, &[flag(48, X)],
        &[DST_CC, REGISTER_A.negate(51), source(1, Origin::Second(Immediate::SignedBits(SHORT))).negate(50), REGISTER_C.negate(49)]).forms(&[Form::Constant, Form::Immediate]),
    row(ISCADD, 0x5c18, 0xfff8, &[plus_one(48)], &[DST_CC, REGISTER_A.negate(49), INTEGER_B.negate(48), number(39, 5)]).forms(THREE_FORMS),
    row(ISCADD, 0x1400, 0xfc00, &[], &[DST_CC_WIDE, REGISTER_A, WIDE_B, number(53, 5)]).ending("32I"),
    row(LEA, 0x5bd0, 0xfff8, &[flag(46, X)], &[OPTIONAL_PREDICATE, DST_CC, REGISTER_A.negate(45), INTEGER_B, number(39, 5).optional()]).forms(THREE_FORMS),
    row(LEA, 0x5bd8, 0xfff8, &[always(HI), flag(38, X)], &[OPTIONAL_PREDICATE, DST_CC, REGISTER_A.negate(37), REGISTER_B, REGISTER_C, number(28, 5).optional()]),
    row(LEA, 0x1800, 0xfc00, &[always(HI), flag(57, X)], &[OPTIONAL_PREDICATE, DST_CC, REGISTER_A.negate(56), CONSTANT_B, REGISTER_C, number(51, 5).optional()]),

    row(IMUL, 0x5c38, 0xfff8, &[factor(0, 40, |word| bits(40, 2).of(word) == 3), factor(1, 41, |word| bits(40, 2).of(word) == 3), flag(39, HI)],
        &[DST_CC, REGISTER_A, INTEGER_B]).forms(THREE_FORMS),
    row(IMUL, 0x1f00, 0xff00, &[factor(0, 54, |word| bits(54, 2).of(word) == 3), factor(1, 55, |word| bits(54, 2).of(word) == 3), flag(53, HI)],
        &[DST_CC_WIDE, REGISTER_A, WIDE_B]).ending("32I"),
    row(IMAD, 0x5a00, 0xff80,
        &[factor(0, 48, |word| set(word, 48) && set(word, 53)), factor(1, 53, |word| set(word, 48) && set(word, 53)), flag(54, HI), plus_one(51), flag(50, SAT), flag(49, X)],
        &[DST_CC, REGISTER_A.negate(52), INTEGER_B, THIRD.negate(51)]).forms(FOUR_FORMS),
    row(IMAD, 0x1000, 0xfc00,
        &[factor(0, 54, |word| set(word, 54) && set(word, 57)), factor(1, 57, |word| set(word, 54) && set(word, 57)), flag(53, HI), plus_one(55)],
        &[DST_CC_WIDE, REGISTER_A.negate(56), WIDE_B, ADDEND.negate(55)]).ending("32I"),
    row(IMADSP, 0x5a80, 0xff80,
        &[
            types(0, bits(48, 3), &[U32, S32, U24, S24, U16H0, S16H0, U16H1, S16H1]),
            types(1, bits(53, 2), &[U24, S24, U16H0, S16H0]),
            types(2, bits(51, 2), &[U32, U24, U16H0]).when(|word| !is_signed_split(word)),
            types(2, bits(51, 2), &[S32, S24, S16H0]).when(is_signed_split),
        ],
        &[DST_CC, REGISTER_A, INTEGER_B, THIRD]).forms(FOUR_FORMS),
    row(XMAD, 0x5b00, 0xffc0, XMAD_SUFFIXES, &[DST_CC, XMAD_A, REGISTER_B.part(PartField::Half(35)), REGISTER_C]),
    row(XMAD, 0x3600, 0xfec0, XMAD_SUFFIXES, &[DST_CC, XMAD_A, immediate(1, Immediate::Typed(bits(20, 16))), REGISTER_C]),
    row(XMAD, 0x4e00, 0xfe00, &[half_factor(0), half_factor(1), flag(55, PSL), mode(bits(50, 2), ADDENDS), flag(56, MRG), flag(54, X)],
        &[DST_CC, XMAD_A, CONSTANT_B.part(PartField::Half(52)), REGISTER_C]),
    row(XMAD, 0x5100, 0xff80, &[half_factor(0), half_factor(1), mode(bits(50, 2), ADDENDS), flag(54, X)],
        &[DST_CC, XMAD_A, source(1, Origin::Register(39)).part(PartField::Half(52)), source(2, Origin::Constant)]),

    row(IMNMX, 0x5c20, 0xfff8, &[SIGN, mode(bits(43, 2), &[NONE, XLO, XMED, XHI])], &[DST_CC, REGISTER_A, INTEGER_B, PREDICATE]).forms(THREE_FORMS),
    row(ICMP, 0x5b40, 0xfff0, &[COMPARISON, SIGN], &[DST, REGISTER_A, INTEGER_B, THIRD]).forms(FOUR_FORMS),
    row(ISET, 0x5b50, 0xfff0, &[flag(44, BF), COMPARISON, SIGN, flag(43, X), JOIN], &[DST_CC, REGISTER_A, INTEGER_B, PREDICATE]).forms(THREE_FORMS),
    row(ISETP, 0x5b60, 0xfff0, &[COMPARISON, SIGN, flag(43, X), JOIN], &[FIRST_PREDICATE, SECOND_PREDICATE, REGISTER_A, INTEGER_B, PREDICATE]).forms(THREE_FORMS),

    row(LOP, 0x5c40, 0xfff8, &[suffix(bits(41, 2), Values::Logic(LOGIC)), flag(43, X), mode(bits(44, 2), TESTS)],
        &[OPTIONAL_PREDICATE, DST_CC, REGISTER_A.invert(39), INTEGER_B.invert(40)]).forms(THREE_FORMS),
    row(LOP, 0x0400, 0xfc00, &[suffix(bits(53, 2), Values::Logic(LOGIC)), flag(57, X)], &[DST_CC_WIDE, REGISTER_A.invert(55), unsigned(1, 20, 32).invert(56)]).ending("32I"),
    row(LOP3, 0x5be0, 0xfff8, &[always(LUT), flag(38, X), mode(bits(36, 2), TESTS)], &[OPTIONAL_PREDICATE, DST_CC, REGISTER_A, REGISTER_B, REGISTER_C, number(28, 8)]),
    row(LOP3, 0x0200, 0xfe00, &[always(LUT), flag(56, X)], &[DST_CC, REGISTER_A, CONSTANT_B, REGISTER_C, number(48, 8)]),
    row(LOP3, 0x3c00, 0xfc00, &[always(LUT), flag(57, X)], &[DST_CC, REGISTER_A, immediate(1, Immediate::Signed(SHORT)), REGISTER_C, number(48, 8)]),

    row(SHL, 0x5c48, 0xfff8, &[flag(39, W), flag(43, X)], &[DST_CC, REGISTER_A, INTEGER_B]).forms(THREE_FORMS),
    row(SHR, 0x5c28, 0xfff8, &[SIGN, flag(39, W), flags(bits(43, 2), &[NONE, NONE, X, XHI]).reserving(2), flag(40, BREV)], &[DST_CC, REGISTER_A, INTEGER_B]).forms(THREE_FORMS),
    row(SHF, 0x5bf8, 0xfff8, &funnel(L), FUNNEL).forms(FUNNEL_FORMS),
    row(SHF, 0x5cf8, 0xfff8, &funnel(R), FUNNEL).forms(FUNNEL_FORMS),
    row(BFE, 0x5c00, 0xfff8, &[SIGN, flag(40, BREV)], &[DST_CC, REGISTER_A, INTEGER_B]).forms(THREE_FORMS),
    row(BFI, 0x5bf0, 0xfff8, &[], &[DST_CC, REGISTER_A, INTEGER_B, THIRD]).forms(FOUR_FORMS),
    row(FLO, 0x5c30, 0xfff8, &[SIGN, flag(41, SH)], &[DST_CC, INTEGER_B.invert(40)]).forms(THREE_FORMS),
    row(Opcode::POPC, 0x5c08, 0xfff8, &[], &[DST, INTEGER_B.invert(40)]).forms(THREE_FORMS),
];
