//! Control flow, barriers and system registers.

use super::*;
use crate::isa::{Modifier::*, Opcode::*};

const TEST: Slot = slot(Kind::Condition(bits(0, 5))).optional();
const SYSTEM_REGISTER: Slot = slot(Kind::Number(bits(20, 8), Notation::SystemRegister));
const NO_INCREMENT: &[Suffix] = &[flags(bit(6), &[NOINC, NONE])];

const fn is_direct(word: u64) -> bool {
    !set(word, 5)
}

const fn from_constant(has_base: bool) -> Slot {
    slot(Kind::ConstantTarget(constant_address(has_base))).when(|word| !is_direct(word))
}

const NEAR: Slot = slot(Kind::Relative).when(is_direct);
const FAR: Slot = slot(Kind::Absolute).when(is_direct);
const PUSHED: &[Slot] = &[NEAR, from_constant(false)];

const BARRIER: Slot = REGISTER_A.when(|word| !set(word, 44));
const BARRIER_NUMBER: Slot = unsigned(0, 8, 8).when(|word| set(word, 44));

const fn barrier_mode(word: u64) -> u32 {
    bits(32, 3).of(word)
}

pub const ROWS: &[Row] = &[
    row(BRA, 0xe240, 0xfff0, &[flag(7, U), flag(6, LMT)], &[TEST, NEAR, from_constant(false)]),
    row(JMP, 0xe210, 0xfff0, &[flag(7, U), flag(6, LMT)], &[TEST, FAR, from_constant(false)]),
    row(BRX, 0xe250, 0xfff0, &[flag(6, LMT)], &[TEST, slot(Kind::Indirect { relative: true }).when(is_direct), from_constant(true)]),
    row(JMX, 0xe200, 0xfff0, &[flag(6, LMT)], &[TEST, slot(Kind::Indirect { relative: false }).when(is_direct), from_constant(true)]),
    row(Opcode::CAL, 0xe260, 0xfff0, NO_INCREMENT, PUSHED).unguarded(),
    row(JCAL, 0xe220, 0xfff0, NO_INCREMENT, &[FAR, from_constant(false)]).unguarded(),
    row(PRET, 0xe270, 0xfff0, NO_INCREMENT, PUSHED).unguarded(),
    row(PLONGJMP, 0xe280, 0xfff0, &[], PUSHED).unguarded(),
    row(SSY, 0xe290, 0xfff0, &[], PUSHED).unguarded(),
    row(PBK, 0xe2a0, 0xfff0, &[], PUSHED).unguarded(),
    row(PCNT, 0xe2b0, 0xfff0, &[], PUSHED).unguarded(),
    row(PEXIT, 0xe230, 0xfff0, &[], &[slot(Kind::Relative)]).unguarded(),
    row(EXIT, 0xe300, 0xfff0, &[flag(5, KEEPREFCOUNT)], &[TEST]),
    row(LONGJMP, 0xe310, 0xfff0, &[], &[TEST]),
    row(RET, 0xe320, 0xfff0, &[], &[TEST]),
    row(KIL, 0xe330, 0xfff0, &[], &[TEST]),
    row(BRK, 0xe340, 0xfff0, &[], &[TEST]),
    row(CONT, 0xe350, 0xfff0, &[], &[TEST]),
    row(Opcode::SYNC, 0xf0f8, 0xfff8, &[], &[TEST]),

    row(Opcode::BAR, 0xf0a8, 0xfff8,
        &[
            mode(bits(32, 3), &[Modifier::SYNC, ARV, Modifier::RED, SCAN]),
            flags(bits(35, 2), &[Modifier::POPC, AND, OR]).when(|word| barrier_mode(word) == 2),
        ],
        &[
            BARRIER, BARRIER_NUMBER,
            REGISTER_B.when(|word| !set(word, 43)),
            unsigned(1, 20, 12).optional().when(|word| set(word, 43) && barrier_mode(word) & 1 == 0),
            unsigned(1, 20, 12).when(|word| set(word, 43) && barrier_mode(word) & 1 == 1),
            PREDICATE.when(|word| barrier_mode(word) >= 2),
        ])
        .requires(|word| barrier_mode(word) >= 2 || bits(39, 4).of(word) == 7),
    row(B2R, 0xf0b8, 0xfff8, &[mode(bits(32, 2), &[Modifier::BAR, RESULT, WARP]).default(0)],
        &[DST, number(8, 8).when(|word| bits(32, 2).of(word) == 0), predicate_dst(45).optional().when(|word| set(word, 32))])
        .requires(|word| bits(32, 2).of(word) == 0 || bits(8, 8).of(word) == 255),
    row(R2B, 0xf0c0, 0xfff8, &[mode(bits(32, 2), &[Modifier::BAR, RESULT, WARP]).default(0)], &[number(28, 4), REGISTER_B]),
    row(DEPBAR, 0xf0f0, 0xfff8, &[flag(29, LE)],
        &[
            slot(Kind::Number(bits(26, 3), Notation::Scoreboard)).when(|word| set(word, 29)),
            slot(Kind::Number(bits(20, 6), Notation::Count)).when(|word| set(word, 29)),
            slot(Kind::Number(bits(0, 6), Notation::Scoreboards)).optional(),
        ])
        .requires(|word| !set(word, 29) || bits(26, 3).of(word) < 6),

    row(S2R, 0xf0c8, 0xfff8, &[], &[DST, SYSTEM_REGISTER]),
    row(CS2R, 0x50c8, 0xfff8, &[], &[DST, SYSTEM_REGISTER]),
    row(LEPC, 0x50d0, 0xfff8, &[], &[DST]),
    row(NOP, 0x50b0, 0xfff8, &[flag(13, TRIG)], &[slot(Kind::Condition(bits(8, 5))).optional(), number(20, 16).optional()]),
    row(GETCRSPTR, 0xe2c0, 0xfff0, &[], &[DST]).unguarded(),
    row(GETLMEMBASE, 0xe2d0, 0xfff0, &[], &[DST]).unguarded(),
    row(SETCRSPTR, 0xe2e0, 0xfff0, &[], &[REGISTER_A]).unguarded(),
    row(SETLMEMBASE, 0xe2f0, 0xfff0, &[], &[REGISTER_A]).unguarded(),
    row(RTT, 0xe360, 0xfff0, &[mode(bits(0, 2), &[NONE, TERMINATE, FALLTHROUGH, PREEMPTED])], &[]).unguarded(),
    row(SAM, 0xe370, 0xfff0, &[], &[]).unguarded(),
    row(RAM, 0xe380, 0xfff0, &[], &[]).unguarded(),
    row(IDE, 0xe390, 0xfff0, &[mode(bit(5), &[EN, DI]).default(1)], &[number(20, 16)]).unguarded(),
    row(BPT, 0xe3a0, 0xfff0, &[mode(bits(6, 3), &[DRAIN_ILLEGAL, Modifier::CAL, PAUSE, TRAP, INT, DRAIN])], &[number(20, 20).optional()]).unguarded(),
];
