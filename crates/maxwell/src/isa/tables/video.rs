//! Video instructions: arithmetic on bytes and halves picked from their sources.

use super::*;
use crate::isa::{Modifier::*, Opcode::*};
use crate::isa::Type::{S8, S16, S32, U8, U16, U32};

/// By the three bits that pick the piece and, above them, the sign.
const PIECES: &[Type] = &[U8, U8, U8, U8, U16, U16, U32, U32, S8, S8, S8, S8, S16, S16, S32];

const fn has_register(word: u64) -> bool {
    set(word, 50)
}

const fn has_immediate(word: u64) -> bool {
    !has_register(word)
}

const fn is_whole_a(word: u64) -> bool {
    bits(36, 3).then(48, 1).of(word) == 14
}

const fn is_whole_b(word: u64) -> bool {
    has_immediate(word) || bits(28, 3).of(word) == 6
}

const fn has_default_types(word: u64) -> bool {
    is_whole_a(word) && is_whole_b(word) && set(word, 49)
}

const fn shifts_default_types(word: u64) -> bool {
    is_whole_a(word) && is_whole_b(word)
}

const TYPE_A: Suffix = types(0, bits(36, 3).then(48, 1), PIECES).reserving(1 << 7).silent(has_default_types);
const TYPE_B: Suffix = types(1, bits(28, 3).then(49, 1), PIECES).reserving(1 << 7).silent(has_default_types).when(has_register);
const TYPE_IMMEDIATE: Suffix = types(1, bit(49), &[U16, S16]).silent(has_default_types).when(has_immediate);
const UNSIGNED_RESULT: Suffix = flags(bit(54), &[UD, NONE]);
const SATURATE: Suffix = flag(55, SAT);
const SECOND_STAGE: Suffix = mode(bits(51, 3), &[MRG_16H, MRG_16L, MRG_8B0, MRG_8B2, ACC, MIN, MAX, NONE]);
const SHIFT: &[Suffix] = &[
    UNSIGNED_RESULT,
    TYPE_A.silent(shifts_default_types),
    types(1, bits(28, 3), PIECES).reserving(1 << 7).silent(shifts_default_types).when(has_register),
    types(1, NO_BITS, &[U16]).silent(shifts_default_types).when(has_immediate),
    flag(49, W), SATURATE, SECOND_STAGE,
];

const PIECE_A: Slot = REGISTER_A.part(PartField::Video(36));
const PIECE_B: Slot = REGISTER_B.part(PartField::Video(28)).when(has_register);
const IMMEDIATE_B: Slot = immediate(1, Immediate::Typed(bits(20, 16))).when(has_immediate);
const MAGNITUDE_B: Slot = immediate(1, Immediate::Magnitude(bits(20, 16))).when(has_immediate);
const OPERANDS: &[Slot] = &[DST_CC, PIECE_A, PIECE_B, IMMEDIATE_B, REGISTER_C];

const ORDERS_A: &[u16] = &[0x0000, 0x1111, 0x2222, 0x3333, 0x3210, 0x4321, 0x5432, 0x6543, 0x3201, 0x3012, 0x0213, 0x3120, 0x1230, 0x2310];
const ORDERS_B: &[u16] = &[0x4444, 0x5555, 0x6666, 0x7777, 0x7654, 0x6543, 0x5432, 0x4321, 0x4567, 0x6745, 0x5476];

const fn byte_type(index: usize) -> Suffix {
    types(index, bit(48 + index as u8), &[U8, S8]).silent(|word| bits(48, 2).of(word) == 3)
}

const fn has_byte_immediate(word: u64) -> bool {
    bits(28, 4).of(word) == 15
}

pub const ROWS: &[Row] = &[
    row(VADD, 0x2000, 0xfc00, &[UNSIGNED_RESULT, TYPE_A, TYPE_B, TYPE_IMMEDIATE, plus_one(56), SATURATE, SECOND_STAGE],
        &[DST_CC, PIECE_A.negate(57), PIECE_B.negate(56), MAGNITUDE_B.negate(56), REGISTER_C]),
    row(VABSDIFF, 0x5400, 0xff00, &[flag(54, SD), TYPE_A, TYPE_B, TYPE_IMMEDIATE, SATURATE, SECOND_STAGE], OPERANDS),
    row(VMNMX, 0x3a00, 0xfe00, &[UNSIGNED_RESULT, TYPE_A, TYPE_B, TYPE_IMMEDIATE, flag(56, MX), SATURATE, SECOND_STAGE], OPERANDS),
    row(VMAD, 0x5f00, 0xff00, &[TYPE_A, TYPE_B, TYPE_IMMEDIATE, plus_one(53), mode(bits(51, 2), &[NONE, SHR_7, SHR_15]), SATURATE],
        &[DST_CC, PIECE_A.negate(54), PIECE_B, MAGNITUDE_B, REGISTER_C.negate(53)]),
    row(VSHL, 0x5700, 0xff00, SHIFT, OPERANDS),
    row(VSHR, 0x5600, 0xff00, SHIFT, OPERANDS),
    row(VSET, 0x4000, 0xfe00, &[integer_comparison(bits(54, 3)), TYPE_A, TYPE_B, TYPE_IMMEDIATE, SECOND_STAGE], OPERANDS),
    row(VSETP, 0x50f0, 0xfff8, &[integer_comparison(bits(43, 2).then(47, 1)), 
            TYPE_A.silent(|word| has_register(word) && has_default_types(word)), TYPE_B, TYPE_IMMEDIATE.silent(|_| false), JOIN],
        &[FIRST_PREDICATE, SECOND_PREDICATE, PIECE_A, PIECE_B, IMMEDIATE_B, PREDICATE]),
    row(VABSDIFF4, 0x5000, 0xff80,
        &[
            flag(38, SD), byte_type(0), byte_type(1), flag(50, SAT), mode(bits(53, 2), &[NONE, ACC]),
            suffix(bits(51, 2).then(36, 2), Values::Mask(MASKS, "XYZW")).reserving(1).default(15),
        ],
        &[
            DST_CC, REGISTER_A.part(PartField::Bytes(32, ORDERS_A)),
            REGISTER_B.part(PartField::Bytes(28, ORDERS_B)).when(|word| !has_byte_immediate(word)), immediate(1, Immediate::Typed(bits(20, 8))).when(has_byte_immediate),
            REGISTER_C,
        ]),
];
