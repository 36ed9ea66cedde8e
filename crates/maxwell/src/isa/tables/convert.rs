//! Conversions, moves, predicates and operations across lanes.

use super::*;
use crate::isa::{Modifier::*, Opcode::*};
use crate::isa::Rounding::{CEIL, FLOOR, ROUND, TRUNC};
use crate::isa::Type::{F64, S8, S16, S32, S64, U8, U16, U32, U64};

const FLOATS: &[Type] = &[Type::F16, Type::F16, Type::F32, F64];
const INTEGERS: &[Type] = &[U8, U16, U32, U64, S8, S16, S32, S64];
const FLOAT_RESULT: Suffix = types(0, bits(8, 2), FLOATS).reserving(1);
const FLOAT_SOURCE: Suffix = types(1, bits(10, 2), FLOATS).reserving(1);
const INTEGER_RESULT: Suffix = types(0, bits(8, 2).then(12, 1), INTEGERS);
const INTEGER_SOURCE: Suffix = types(1, bits(10, 2).then(13, 1), INTEGERS);
const TO_WHOLE: Suffix = suffix(bits(39, 2), Values::Rounding(&[ROUND, FLOOR, CEIL, TRUNC]));
const FROM_FLOAT: Slot = source(1, Origin::Second(Immediate::Converted)).negate(45).absolute(49);
const FROM_INTEGER: &[Slot] = &[DST_CC, INTEGER_B.part(PartField::Converted).negate(45).absolute(49)];

const fn keeps_type(word: u64) -> bool {
    bits(8, 2).of(word) == bits(10, 2).of(word)
}

const fn reads_half(word: u64) -> bool {
    bits(10, 2).of(word) == 1
}

const fn pair(index: usize, start: u8) -> Slot {
    slot(Kind::Predicate { pair: Some(index), start })
}

const PAIR_LOGIC: Suffix = suffix(bits(24, 2), Values::PairLogic(JOINS));
const CONDITION: Suffix = suffix(bits(8, 5), Values::Condition(Condition::ALL));
const FLAGS: Slot = name(mode(bit(40), &[PR, CC]));

pub const ROWS: &[Row] = &[
    row(F2F, 0x5ca8, 0xfff8,
        &[
            flag(44, FTZ), FLOAT_RESULT, FLOAT_SOURCE,
            rounding(39).when(|word| !keeps_type(word)),
            flags(bits(39, 2), &[NONE, PASS, PASS, PASS]).when(|word| keeps_type(word) && !set(word, 42)),
            TO_WHOLE.when(|word| keeps_type(word) && set(word, 42)),
            flag(50, SAT),
        ],
        &[DST_CC, FROM_FLOAT.part(PartField::ConvertedHalf).when(reads_half), FROM_FLOAT.when(|word| !reads_half(word))]).forms(THREE_FORMS),
    row(F2I, 0x5cb0, 0xfff8, &[flag(44, FTZ), INTEGER_RESULT.reserving(0x11), FLOAT_SOURCE, TO_WHOLE.default(0)],
        &[DST_CC, FROM_FLOAT.part(PartField::ConvertedHalf)]).forms(THREE_FORMS),
    row(I2F, 0x5cb8, 0xfff8, &[FLOAT_RESULT, INTEGER_SOURCE, rounding(39)], FROM_INTEGER).forms(THREE_FORMS),
    row(I2I, 0x5ce0, 0xfff8, &[INTEGER_RESULT.reserving(0x88), INTEGER_SOURCE.reserving(0x88), flag(50, SAT)], FROM_INTEGER).forms(THREE_FORMS),

    row(MOV, 0x5c98, 0xfff8, &[], &[DST, INTEGER_B, slot(Kind::Mask(bits(39, 4))).optional()]).forms(THREE_FORMS),
    row(MOV, 0x0100, 0xfff0, &[], &[DST, unsigned(1, 20, 32), slot(Kind::Mask(bits(12, 4))).optional()]).ending("32I"),
    row(SEL, 0x5ca0, 0xfff8, &[], &[DST, REGISTER_A, INTEGER_B, PREDICATE]).forms(THREE_FORMS),
    row(PRMT, 0x5bc0, 0xfff0, &[mode(bits(48, 4), &[IDX, F4E, B4E, RC8, ECL, ECR, RC16]).default(0)], &[DST, REGISTER_A, INTEGER_B, THIRD]).forms(FOUR_FORMS),

    row(CSET, 0x5098, 0xfff8, &[flag(44, BF), CONDITION, JOIN], &[DST_CC, name(always(CC)), PREDICATE]),
    row(CSETP, 0x50a0, 0xfff8, &[CONDITION, JOIN], &[FIRST_PREDICATE, SECOND_PREDICATE, name(always(CC)), PREDICATE]),
    row(PSET, 0x5088, 0xfff8, &[flag(44, BF), PAIR_LOGIC, JOIN], &[DST_CC, pair(0, 12), pair(1, 29), PREDICATE]),
    row(PSETP, 0x5090, 0xfff8, &[PAIR_LOGIC, JOIN], &[FIRST_PREDICATE, SECOND_PREDICATE, pair(0, 12), pair(1, 29), PREDICATE]),
    row(P2R, 0x5ce8, 0xfff8, &[flags(bits(41, 2), &[NONE, B1, B2, B3])], &[DST, FLAGS, REGISTER_A, INTEGER_B]).forms(THREE_FORMS),
    row(R2P, 0x5cf0, 0xfff8, &[], &[FLAGS, REGISTER_A.part(PartField::Byte(41)), INTEGER_B]).forms(&[Form::Register, Form::Constant]),
    row(R2P, 0x38f0, 0xfef8, &[], &[FLAGS, REGISTER_A.part(PartField::Byte(41)), immediate(1, Immediate::Mask).optional()]),

    row(SHFL, 0xef10, 0xfff8, &[mode(bits(30, 2), &[IDX, UP, DOWN, BFLY])],
        &[
            predicate_dst(48), DST, REGISTER_A,
            REGISTER_B.when(|word| !set(word, 28)), unsigned(1, 20, 5).when(|word| set(word, 28)),
            REGISTER_C.when(|word| !set(word, 29)), unsigned(2, 34, 13).when(|word| set(word, 29)),
        ]),
    row(VOTE, 0x50d8, 0xfff8, &[mode(bits(48, 2), &[ALL, ANY, EQ])], &[DST.optional(), predicate_dst(45), PREDICATE]),
    row(VOTE, 0x50e0, 0xfff8, &[mode(NO_BITS, &[VTG]), flags(bits(48, 2), &[R, A, RA])], &[number(20, 28)]),
];
