//! Single and double precision.

use super::*;
use crate::isa::{Modifier::*, Opcode::*};

const A_SIGNED: Slot = REGISTER_A.negate(48).absolute(46);
const B_SIGNED: Slot = SINGLE_B.negate(45).absolute(49);
const DOUBLE_B: Slot = source(1, Origin::Second(Immediate::Double));
const WIDE_B: Slot = immediate(1, Immediate::Single(WIDE));
const SCALE: Suffix = flags(bits(41, 3), &[NONE, D2, D4, D8, M8, M4, M2]);

pub const ROWS: &[Row] = &[
    row(FADD, 0x5c58, 0xfff8, &[flag(44, FTZ), rounding(39), flag(50, SAT)], &[DST_CC, A_SIGNED, B_SIGNED]).forms(THREE_FORMS),
    row(FADD, 0x0800, 0xfc00, &[flag(55, FTZ)], &[DST_CC_WIDE, REGISTER_A.negate(56).absolute(54), WIDE_B.negate(53).absolute(57)]).ending("32I"),
    row(FMUL, 0x5c68, 0xfff8, &[flush(44), SCALE, rounding(39), flag(50, SAT)], &[DST_CC, REGISTER_A, SINGLE_B.negate(48)]).forms(THREE_FORMS),
    row(FMUL, 0x1e00, 0xff00, &[flush(53), flag(55, SAT)], &[DST_CC_WIDE, REGISTER_A, WIDE_B]).ending("32I"),
    row(FFMA, 0x5980, 0xff80, &[flush(53), rounding(51), flag(50, SAT)], &[DST_CC, REGISTER_A, SINGLE_B.negate(48), THIRD.negate(49)]).forms(FOUR_FORMS),
    row(FFMA, 0x0c00, 0xfc00, &[flush(53), flag(55, SAT)], &[DST_CC_WIDE, REGISTER_A.negate(56), WIDE_B, ADDEND.negate(57)]).ending("32I"),
    row(FMNMX, 0x5c60, 0xfff8, &[flag(44, FTZ)], &[DST_CC, A_SIGNED, B_SIGNED, PREDICATE]).forms(THREE_FORMS),
    row(FCHK, 0x5c88, 0xfff8, &[mode(bits(39, 6), &[DIVIDE])], &[FIRST_PREDICATE, A_SIGNED, B_SIGNED]).forms(THREE_FORMS),
    row(FCMP, 0x5ba0, 0xfff0, &[float_comparison(48).default(4), flag(47, FTZ)], &[DST, REGISTER_A, SINGLE_B, THIRD]).forms(FOUR_FORMS),
    row(FSET, 0x5800, 0xff00, &[flag(52, BF), float_comparison(48), flag(55, FTZ), JOIN],
        &[DST_CC, REGISTER_A.negate(43).absolute(54), SINGLE_B.negate(53).absolute(44), PREDICATE]).forms(THREE_FORMS),
    row(FSETP, 0x5bb0, 0xfff0, &[float_comparison(48), flag(47, FTZ), JOIN],
        &[FIRST_PREDICATE, SECOND_PREDICATE, REGISTER_A.negate(43).absolute(7), SINGLE_B.negate(6).absolute(44), PREDICATE]).forms(THREE_FORMS),
    row(FSWZADD, 0x50f8, 0xfff8, &[flag(44, FTZ), rounding(39), flag(38, NDV)],
        &[DST_CC, REGISTER_A, REGISTER_B, slot(Kind::Number(bits(28, 8), Notation::QuadOperations))]),
    row(MUFU, 0x5080, 0xfff8, &[mode(bits(20, 4), &[COS, SIN, EX2, LG2, RCP, RSQ, RCP64H, RSQ64H, SQRT]), flag(50, SAT)], &[DST, A_SIGNED]),
    row(RRO, 0x5c90, 0xfff8, &[mode(bit(39), &[SINCOS, EX2])], &[DST, B_SIGNED]).forms(THREE_FORMS),

    row(DADD, 0x5c70, 0xfff8, &[rounding(39)], &[DST_CC, A_SIGNED, DOUBLE_B.negate(45).absolute(49)]).forms(THREE_FORMS),
    row(DMUL, 0x5c80, 0xfff8, &[rounding(39)], &[DST_CC, REGISTER_A, DOUBLE_B.negate(48)]).forms(THREE_FORMS),
    row(DFMA, 0x5b70, 0xfff0, &[rounding(50)], &[DST_CC, REGISTER_A, DOUBLE_B.negate(48), THIRD.negate(49)]).forms(FOUR_FORMS),
    row(DMNMX, 0x5c50, 0xfff8, &[], &[DST_CC, A_SIGNED, DOUBLE_B.negate(45).absolute(49), PREDICATE]).forms(THREE_FORMS),
    row(DSET, 0x5900, 0xff80, &[flag(52, BF), float_comparison(48), JOIN],
        &[DST_CC, REGISTER_A.negate(43).absolute(54), DOUBLE_B.negate(53).absolute(44), PREDICATE]).forms(THREE_FORMS),
    row(DSETP, 0x5b80, 0xfff0, &[float_comparison(48), JOIN],
        &[FIRST_PREDICATE, SECOND_PREDICATE, REGISTER_A.negate(43).absolute(7), DOUBLE_B.negate(6).absolute(44), PREDICATE]).forms(THREE_FORMS),
];
