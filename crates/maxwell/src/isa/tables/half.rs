//! Pairs of halves. Their forms have little in common, so each has a row.

use super::*;
use crate::isa::{Modifier::*, Opcode::*};

const MERGE: Suffix = mode(bits(49, 2), &[NONE, F32, MRG_H0, MRG_H1]);
const PAIR_A: Slot = REGISTER_A.part(PartField::Pair(47));
const SIGNED_A: Slot = PAIR_A.negate(43).absolute(44);
const WIDE_A: Slot = REGISTER_A.part(PartField::Pair(53));
const PAIR_B: Slot = REGISTER_B.part(PartField::Pair(28)).negate(31);
const SIGNED_B: Slot = PAIR_B.absolute(30);
const BROADCAST_B: Slot = CONSTANT_B.part(PartField::Broadcast);
const SHORT_B: Slot = immediate(1, Immediate::ShortHalves);
const WIDE_B: Slot = immediate(1, Immediate::WideHalves);
const PAIR_C: Slot = REGISTER_C.part(PartField::Pair(53)).negate(51);

const ADD_SUFFIXES: &[Suffix] = &[MERGE, flag(39, FTZ), flag(52, SAT)];
const MUL_SUFFIXES: &[Suffix] = &[MERGE, flush(39), flag(52, SAT)];
const FMA_SUFFIXES: &[Suffix] = &[MERGE, flush(57), flag(52, SAT)];
const SET_SUFFIXES: &[Suffix] = &[flag(53, BF), float_comparison(49), flag(54, FTZ), JOIN];
const SETP_SUFFIXES: &[Suffix] = &[float_comparison(49), flag(53, H_AND), flag(6, FTZ), JOIN];

pub const ROWS: &[Row] = &[
    row(HADD2, 0x5d10, 0xfff8, &[MERGE, flag(39, FTZ), flag(32, SAT)], &[DST, SIGNED_A, SIGNED_B]),
    row(HADD2, 0x7a80, 0xfe80, ADD_SUFFIXES, &[DST, SIGNED_A, BROADCAST_B.negate(56).absolute(54)]),
    row(HADD2, 0x7a00, 0xfe80, ADD_SUFFIXES, &[DST, SIGNED_A, SHORT_B]),
    row(HADD2, 0x2c00, 0xfe00, &[flag(55, FTZ), flag(52, SAT)], &[DST, WIDE_A.negate(56), WIDE_B]).ending("_32I"),

    row(HMUL2, 0x5d08, 0xfff8, &[MERGE, flush(39), flag(32, SAT)], &[DST, PAIR_A.absolute(44), SIGNED_B]),
    row(HMUL2, 0x7880, 0xfe80, MUL_SUFFIXES, &[DST, PAIR_A.absolute(44), BROADCAST_B.negate(43).absolute(54)]),
    row(HMUL2, 0x7800, 0xfe80, MUL_SUFFIXES, &[DST, SIGNED_A, SHORT_B]),
    row(HMUL2, 0x2a00, 0xfe00, &[flush(55), flag(52, SAT)], &[DST, WIDE_A, WIDE_B]).ending("_32I"),

    row(HFMA2, 0x5d00, 0xfff8, &[MERGE, flush(37), flag(32, SAT)], &[DST, PAIR_A, PAIR_B, REGISTER_C.part(PartField::Pair(35)).negate(30)]),
    row(HFMA2, 0x7080, 0xf880, FMA_SUFFIXES, &[DST, PAIR_A, BROADCAST_B.negate(56), PAIR_C]),
    row(HFMA2, 0x7000, 0xf880, FMA_SUFFIXES, &[DST, PAIR_A, SHORT_B, PAIR_C]),
    row(HFMA2, 0x6080, 0xf880, FMA_SUFFIXES,
        &[DST, PAIR_A, source(1, Origin::Register(39)).part(PartField::Pair(53)).negate(56), source(2, Origin::Constant).part(PartField::Broadcast).negate(51)]),
    row(HFMA2, 0x2800, 0xfe00, &[flush(55)], &[DST, WIDE_A, WIDE_B, ADDEND.negate(52)]).ending("_32I"),

    row(HSET2, 0x5d18, 0xfff8, &[flag(49, BF), float_comparison(35), flag(50, FTZ), JOIN], &[DST, SIGNED_A, SIGNED_B, PREDICATE]),
    row(HSET2, 0x7c80, 0xfe80, SET_SUFFIXES, &[DST, SIGNED_A, BROADCAST_B.negate(56), PREDICATE]),
    row(HSET2, 0x7c00, 0xfe80, SET_SUFFIXES, &[DST, SIGNED_A, SHORT_B, PREDICATE]),

    row(HSETP2, 0x5d20, 0xfff8, &[float_comparison(35), flag(49, H_AND), flag(6, FTZ), JOIN], &[FIRST_PREDICATE, SECOND_PREDICATE, SIGNED_A, SIGNED_B, PREDICATE]),
    row(HSETP2, 0x7e80, 0xfe80, SETP_SUFFIXES, &[FIRST_PREDICATE, SECOND_PREDICATE, SIGNED_A, BROADCAST_B.negate(56).absolute(54), PREDICATE]),
    row(HSETP2, 0x7e00, 0xfe80, SETP_SUFFIXES, &[FIRST_PREDICATE, SECOND_PREDICATE, SIGNED_A, SHORT_B, PREDICATE]),
];
