//! Loads, stores, atomics, caches and attributes.

use super::*;
use crate::isa::{Modifier::*, Opcode::*};
use crate::isa::Type::{B32, B64, B96, B128, F16X2, S8, S16, S32, S64, U8, U16, U32, U64};

const NEAR: Slot = address(bits(20, 24), 0);
const FAR: Slot = address(WIDE, 0);
const ATOMIC_ADDRESS: Slot = address(bits(28, 20), 0);
const SHARED_ADDRESS: Slot = address(bits(30, 22), 2);
/// Whether a generic address is in shared memory.
const SPACE_PREDICATE: Slot = slot(Kind::PlainPredicate(58)).optional();

/// The last size of a load is a uniform one of 128 bits.
const fn uniform(start: u8) -> Suffix {
    suffix(bits(start, 3), Values::Flag(U))
}

const fn load_size(start: u8) -> Suffix {
    types(0, bits(start, 3), &[U8, S8, U16, S16, B32, B64, B128, B128]).default(4)
}

const GLOBAL_LOAD: &[Suffix] = &[flag(45, E), flags(bits(46, 2), LOAD_CACHES), uniform(48), load_size(48)];

const fn atomic(wide: Suffix, operation: Suffix, start: u8) -> [Suffix; 5] {
    [wide, operation, types(0, bits(start, 3), &[U32, S32, U64, Type::F32, F16X2, S64]).default(0), float_flush(start), float_rounding(start)]
}

const fn operation(start: u8) -> Suffix {
    mode(bits(start, 4), &[ADD, MIN, MAX, INC, DEC, AND, OR, XOR, EXCH, NONE, SAFEADD]).reserving(1 << 9)
}

const fn swap_size(position: u8) -> Suffix {
    types(0, bit(position), &[B32, B64]).default(0)
}

/// The two values of a compare-and-swap lie side by side, or two bits say that one of them is 0.
const fn swap<const WIDE: u8, const ZERO: u8>(predicate: Slot, address: Slot) -> [Slot; 9] {
    [
        predicate, DST, address,
        REGISTER_B.when(|word| bits(ZERO, 2).of(word) != 2),
        source(1, Origin::Zero).when(|word| bits(ZERO, 2).of(word) == 2),
        source(2, Origin::After(1)).when(|word| bits(ZERO, 2).of(word) == 0 && !set(word, WIDE)),
        source(2, Origin::After(2)).when(|word| bits(ZERO, 2).of(word) == 0 && set(word, WIDE)),
        source(2, Origin::Zero).when(|word| bits(ZERO, 2).of(word) == 1),
        source(2, Origin::After(0)).when(|word| bits(ZERO, 2).of(word) == 2),
    ]
}

const NO_PREDICATE: Slot = PREDICATE.when(|_| false);
const GLOBAL_SWAP: &[Suffix] = &[flag(48, E), mode(NO_BITS, &[CAS]), swap_size(49)];

const CACHE_OPERATION: Suffix = mode(bits(0, 4), &[QRY1, PF1, PF1_5, PF2, WB, IV, IVALL, RS, NONE, RSLB]).reserving(1 << 8);

const fn has_address(word: u64) -> bool {
    bits(0, 4).of(word) != 6
}

const fn has_no_base(word: u64) -> bool {
    register_at(8).of(word) == 255
}

const fn attribute(space: Space, has_base: bool, offset: Bits) -> Slot {
    slot(Kind::Address(AddressField { space, has_base, offset, shift: 0 }))
}

const ATTRIBUTE: Slot = attribute(Space::Attribute, true, bits(20, 11));
const ATTRIBUTE_SIZE: Suffix = types(0, bits(47, 2), &[B32, B64, B96, B128]).default(0);
/// The register holds what `AL2P` made.
const PHYSICAL: Suffix = always(PHYS).when(is_physical);

const fn is_physical(word: u64) -> bool {
    !has_no_base(word) && !set(word, 31)
}

const fn is_attribute_address(word: u64) -> bool {
    !is_physical(word) || bits(20, 11).of(word) == 0
}

const OUTPUT: &[Suffix] = &[mode(bits(39, 2), &[NONE, EMIT, CUT, EMIT_THEN_CUT]).reserving(1)];

pub const ROWS: &[Row] = &[
    row(LD, 0x8000, 0xe000, &[flag(52, E), flags(bits(56, 2), LOAD_CACHES), uniform(53), load_size(53)], &[DST, FAR, SPACE_PREDICATE]),
    row(ST, 0xa000, 0xe000, &[flag(52, E), flags(bits(56, 2), STORE_CACHES), size(53)], &[FAR, DATA, SPACE_PREDICATE]),
    row(LDG, 0xeed0, 0xfff8, GLOBAL_LOAD, &[DST, NEAR]),
    row(LDG, 0xeec8, 0xfff8, GLOBAL_LOAD, &[residency(41), DST, address(bits(20, 20), 0)]),
    row(STG, 0xeed8, 0xfff8, &[flag(45, E), flags(bits(46, 2), STORE_CACHES), size(48)], &[NEAR, DATA]),
    row(LDL, 0xef40, 0xfff8, &[flags(bits(44, 2), &[NONE, LU, CI, CV]), size(48)], &[DST, NEAR]),
    row(STL, 0xef50, 0xfff8, &[flags(bits(44, 2), STORE_CACHES), size(48)], &[NEAR, DATA]),
    row(LDS, 0xef48, 0xfff8, &[flag(44, U), size(48).when(|word| !set(word, 44)), Suffix { default: None, ..size(48) }.when(|word| set(word, 44))], &[DST, NEAR]),
    row(STS, 0xef58, 0xfff8, &[size(48)], &[NEAR, DATA]),
    row(LDC, 0xef90, 0xfff8, &[size(48).reserving(1 << 6), mode(bits(44, 2), &[NONE, IL, IS, ISL])], &[DST, slot(Kind::Address(constant_address(true)))]),

    row(ATOM, 0xed00, 0xff00, &atomic(flag(48, E), operation(52), 49), &[DST, ATOMIC_ADDRESS, REGISTER_B]),
    row(ATOM, 0xee60, 0xfff0, &atomic(flag(48, E), operation(44), 49), &[residency(41), DST, address(NO_BITS, 0), REGISTER_B]).requires(|word| !has_no_base(word)),
    row(ATOM, 0xeef0, 0xfff0, GLOBAL_SWAP, &swap::<49, 50>(NO_PREDICATE, ATOMIC_ADDRESS)).requires(|word| bits(50, 2).of(word) != 3),
    row(ATOM, 0xee70, 0xfff0, GLOBAL_SWAP, &swap::<49, 50>(residency(41), address(NO_BITS, 0)))
        .requires(|word| bits(50, 2).of(word) != 3 && !has_no_base(word)),
    row(Opcode::RED, 0xebf8, 0xfff8, &atomic(flag(48, E), mode(bits(23, 3), ATOMICS), 20), &[ATOMIC_ADDRESS, DATA]),
    row(ATOMS, 0xec00, 0xff00, &[mode(bits(52, 4), ATOMICS), types(0, bits(28, 2), &[U32, S32, U64, S64]).default(0)], &[DST, SHARED_ADDRESS, REGISTER_B]),
    row(ATOMS, 0xee00, 0xffc0, &[mode(NO_BITS, &[CAST]), flag(53, SPIN), swap_size(52)], &swap::<52, 28>(NO_PREDICATE, SHARED_ADDRESS))
        .requires(|word| bits(28, 2).of(word) != 3),
    row(ATOMS, 0xee40, 0xffe0, &[mode(NO_BITS, &[CAS]), swap_size(52)], &swap::<52, 28>(NO_PREDICATE, SHARED_ADDRESS))
        .requires(|word| bits(28, 2).of(word) != 3),

    row(MEMBAR, 0xef98, 0xfff8, &[mode(bits(8, 2), &[CTA, GL, SYS, VC]), flags(bits(0, 2), &[NONE, IVALLD, IVALLT, IVALLTD])], &[]),
    row(CCTL, 0xef60, 0xffe0, &[flag(52, E), flags(bits(4, 3), &[NONE, U, C, I, CRS]), CACHE_OPERATION], &[address(bits(22, 30), 2).when(has_address)])
        .requires(|word| has_address(word) || has_no_base(word) && bits(22, 30).of(word) == 0),
    row(CCTLL, 0xef80, 0xfff8, &[flags(bits(4, 2), &[NONE]), CACHE_OPERATION.reserving(1 << 8 | 1)], &[address(bits(22, 22), 2).when(has_address)])
        .requires(|word| has_address(word) || has_no_base(word) && bits(22, 22).of(word) == 0),
    row(CCTLT, 0xebf0, 0xfff8, &[mode(bits(0, 2), &[IVALL, IVTH])], &[number(36, 13).when(|word| set(word, 0))]).requires(|word| set(word, 0) || bits(36, 13).of(word) == 0),
    row(CCTLT, 0xebe8, 0xfff8, &[mode(bits(0, 2), &[NONE, IVTH]).reserving(1)], &[REGISTER_C]),

    row(ALD, 0xefd8, 0xfff8, &[flag(32, O), flag(31, P), PHYSICAL, ATTRIBUTE_SIZE], &[DST, ATTRIBUTE, REGISTER_C.optional()]).requires(is_attribute_address),
    row(AST, 0xeff0, 0xfff8, &[flag(31, P), PHYSICAL, ATTRIBUTE_SIZE], &[ATTRIBUTE, DATA, REGISTER_C.optional()]).requires(is_attribute_address),
    row(AL2P, 0xefa0, 0xfff8, &[flag(32, O), ATTRIBUTE_SIZE], &[predicate_dst(44).optional(), DST, attribute(Space::Bare, true, bits(20, 11)).optional()]),
    row(IPA, 0xe000, 0xff00,
        &[flag(38, IDX), mode(bits(54, 2), &[PASS, MULTIPLY, CONSTANT, SC]).default(1), flags(bits(52, 2), &[NONE, CENTROID, OFFSET]), flag(51, SAT)],
        &[
            DST,
            attribute(Space::Attribute, false, bits(28, 10)).when(|word| !set(word, 38)),
            attribute(Space::Attribute, true, NO_BITS).when(|word| set(word, 38)),
            REGISTER_B, REGISTER_C.optional(), 
            predicate(47).optional().when(|word| !set(word, 38)), predicate(47).when(|word| set(word, 38)),
        ])
        .requires(|word| set(word, 38) || has_no_base(word)),
    row(ISBERD, 0xefd0, 0xfff8, &[flag(32, O), mode(bits(33, 2), &[NONE, PATCH, PRIM, ATTR]), flag(31, SKEW), types(0, bits(47, 2), &[U8, U16, B32]).default(0)],
        &[DST, address(NO_BITS, 0)]),
    row(OUT, 0xfbe0, 0xfff8, OUTPUT, &[DST, REGISTER_A, REGISTER_B]),
    row(OUT, 0xebe0, 0xfff8, OUTPUT, &[DST, REGISTER_A, CONSTANT_B]),
    row(OUT, 0xf6e0, 0xfef8, OUTPUT, &[DST, REGISTER_A, immediate(1, Immediate::Signed(SHORT))]),
    row(PIXLD, 0xefe8, 0xfff8, &[mode(bits(31, 3), &[MSCOUNT, COVMASK, COVERED, OFFSET, CENTROID_OFFSET, MY_INDEX]).default(0)],
        &[DST, predicate_dst(45).optional(), address(bits(20, 8), 0)]),
];
