//! Textures and surfaces.

use super::*;
use crate::isa::{Modifier::*, Opcode::*};
use crate::isa::Dimension::{self, Array1D, Array2D, Buffer, Cube, D1, D2, D3};
use crate::isa::Type::{F16X2, S32, S64, SD32, SD64, U32, U64};

const LEVELS: &[Modifier] = &[NONE, LZ, LB, LL, NONE, NONE, LBA, LLA];
const OFFSETS: &[Modifier] = &[NONE, AOFFI, PTP];
const COMPONENTS: &[Modifier] = &[R, G, B, A];
const BY_REGISTER: Suffix = always(BINDLESS);
const NO_DEPENDENCY: Suffix = flag(49, NODEP);

const SPARSE: Slot = predicate_dst(51).optional();
const INDEX: Slot = number(36, 13);
const NO_INDEX: Slot = number(0, 0);
const SHAPE: Slot = name(suffix(bits(28, 3), Values::Texture(Dimension::ALL)));
const MASK: Slot = slot(Kind::Mask(bits(31, 4)));
const DST2: Slot = slot(Kind::Dst2);
const BOUND: &[Slot] = &[SPARSE, DST, REGISTER_A, REGISTER_B.optional(), INDEX, SHAPE, MASK];
const UNBOUND: &[Slot] = &[SPARSE, DST, REGISTER_A, REGISTER_B.optional(), NO_INDEX, SHAPE, MASK];

/// One field of the short forms chooses the level, the options and the shape.
const VARIANT: Bits = bits(53, 4);
const PACKED: Suffix = flags(bit(59), &[F16, NONE]);
const ONE_OR_TWO: Slot = name(suffix(bits(50, 3), Values::Mask(&[1, 2, 4, 8, 3, 9, 10, 12], "RGBA"))).when(|word| register_at(28).of(word) == 255);
const THREE_OR_FOUR: Slot = name(suffix(bits(50, 3), Values::Mask(&[7, 11, 13, 14, 15], "RGBA"))).when(|word| register_at(28).of(word) != 255);

const QUERY: Slot = name(mode(bits(22, 6), &[
    NONE, TEX_HEADER_DIMENSION, TEX_HEADER_TEXTURE_TYPE, NONE, NONE, TEX_HEADER_SAMPLER_POS, NONE, NONE,
    NONE, NONE, NONE, NONE, NONE, NONE, NONE, NONE,
    TEX_SAMPLER_FILTER, NONE, TEX_SAMPLER_LOD, NONE, TEX_SAMPLER_WRAP, NONE, TEX_SAMPLER_BORDER_COLOR,
]).reserving(!0x55_0026));

const fn is_raw(word: u64) -> bool {
    set(word, 52)
}

const fn is_formatted(word: u64) -> bool {
    !is_raw(word)
}

const ACCESS: Suffix = flags(bit(52), &[P, D]);
const SURFACE: Suffix = suffix(bits(33, 3), Values::Surface(&[D1, Buffer, Array1D, D2, Array2D, D3]));
const CLAMP: Suffix = flags(bits(49, 2), &[IGN, NONE, TRAP]);
const COORDINATES: Slot = address(NO_BITS, 0);
const HANDLE: Slot = REGISTER_C.when(|word| !set(word, 51));
const HANDLE_INDEX: Slot = unsigned(2, 36, 13).when(|word| set(word, 51));
const SURFACE_MASK: Suffix = suffix(bits(20, 4), Values::Mask(MASKS, "RGBA")).reserving(1).default(15).when(is_formatted);
const OPERATION: Suffix = mode(bits(29, 4), ATOMICS);

const fn transfer(caches: &'static [Modifier]) -> [Suffix; 7] {
    [ACCESS, flag(23, BA).when(is_raw), SURFACE, flags(bits(24, 2), caches), SURFACE_MASK, size(20).when(is_raw), CLAMP]
}

const fn atomic_type(start: u8) -> Suffix {
    types(0, bits(start, 3), &[U32, S32, U64, Type::F32, F16X2, S64, SD32, SD64]).default(0)
}

const fn atomic(operation: Suffix, start: u8) -> [Suffix; 8] {
    [always(D), flag(28, BA), SURFACE, operation, atomic_type(start), float_flush(start), float_rounding(start), CLAMP]
}

const SWAP: Suffix = mode(NO_BITS, &[CAS]);
const SWAP_FIELD: Suffix = mode(bits(29, 4), &[CAS]);
const ATOMIC_OPERANDS: &[Slot] = &[DST, COORDINATES, REGISTER_B, HANDLE, HANDLE_INDEX];

pub const ROWS: &[Row] = &[
    row(TEX, 0xc000, 0xf800, &[mode(bits(55, 3), LEVELS).reserving(0x30), flag(58, LC), flag(54, AOFFI), flag(50, DC), flag(35, NDV), NO_DEPENDENCY], BOUND),
    row(TEX, 0xde80, 0xffc0, &[BY_REGISTER, mode(bits(37, 3), LEVELS).reserving(0x30), flag(40, LC), flag(36, AOFFI), flag(50, DC), flag(35, NDV), NO_DEPENDENCY], UNBOUND),
    row(TLD, 0xdc00, 0xff00, &[mode(bit(55), &[LZ, LL]), flag(35, AOFFI), flag(50, MS), flag(54, CL), NO_DEPENDENCY], BOUND),
    row(TLD, 0xdd00, 0xff00, &[BY_REGISTER, mode(bit(55), &[LZ, LL]), flag(35, AOFFI), flag(50, MS), flag(54, CL), NO_DEPENDENCY], UNBOUND),
    row(TLD4, 0xc800, 0xfc00, &[mode(bits(56, 2), COMPONENTS), flags(bits(54, 2), OFFSETS), flag(50, DC), flag(35, NDV), NO_DEPENDENCY], BOUND),
    row(TLD4, 0xdec0, 0xffc0, &[mode(bits(38, 3), COMPONENTS), BY_REGISTER, flags(bits(36, 2), OFFSETS), flag(50, DC), flag(35, NDV), NO_DEPENDENCY], UNBOUND),
    row(TXD, 0xde00, 0xffc0, &[flag(50, LC), flag(35, AOFFI), NO_DEPENDENCY], &[SPARSE, DST, REGISTER_A, REGISTER_B, INDEX, SHAPE, MASK]),
    row(TXD, 0xde40, 0xffc0, &[BY_REGISTER, flag(50, LC), flag(35, AOFFI), NO_DEPENDENCY], &[SPARSE, DST, REGISTER_A, REGISTER_B, NO_INDEX, SHAPE, MASK]),
    row(TMML, 0xdf58, 0xfff8, &[always(LOD), flag(35, NDV), NO_DEPENDENCY], &[DST, REGISTER_A, INDEX, SHAPE, MASK]),
    row(TMML, 0xdf60, 0xfff8, &[BY_REGISTER, always(LOD), flag(35, NDV), NO_DEPENDENCY], &[DST, REGISTER_A, REGISTER_B.optional(), NO_INDEX, SHAPE, MASK]),
    row(TXQ, 0xdf48, 0xfff8, &[NO_DEPENDENCY], &[DST, REGISTER_A, QUERY, INDEX, MASK]),
    row(TXQ, 0xdf50, 0xfff8, &[BY_REGISTER, NO_DEPENDENCY], &[DST, REGISTER_A, QUERY, NO_INDEX, MASK]),
    row(TXA, 0xdf40, 0xfff8, &[flag(35, NDV), NO_DEPENDENCY], &[DST, REGISTER_A, INDEX, MASK]),
    row(STP, 0xeea0, 0xfff8, &[flag(31, WAIT)], &[number(20, 8)]).unguarded(),

    row(TEXS, 0xd000, 0xf600,
        &[
            PACKED,
            mode(VARIANT, &[LZ, NONE, LZ, LL, NONE, LL, LZ, NONE, LZ, LZ, NONE, LZ, NONE, LL]),
            flags(VARIANT, &[NONE, NONE, NONE, NONE, DC, DC, DC, NONE, NONE, DC, NONE, NONE, NONE, NONE]),
            NO_DEPENDENCY,
        ],
        &[
            DST2, DST, REGISTER_A, REGISTER_B.optional(), INDEX,
            name(suffix(VARIANT, Values::Texture(&[D1, D2, D2, D2, D2, D2, D2, Array2D, Array2D, Array2D, D3, D3, Cube, Cube]))),
            ONE_OR_TWO, THREE_OR_FOUR,
        ]),
    row(TLDS, 0xd200, 0xf600,
        &[
            PACKED,
            mode(VARIANT, &[LZ, LL, LZ, NONE, LZ, LL, LZ, LZ, LZ, NONE, NONE, NONE, LL]).reserving(0xe08),
            flags(VARIANT, &[NONE, NONE, NONE, NONE, AOFFI, NONE, MS, NONE, NONE, NONE, NONE, NONE, AOFFI]),
            NO_DEPENDENCY,
        ],
        &[
            DST2, DST, REGISTER_A, REGISTER_B.optional(), INDEX,
            name(suffix(VARIANT, Values::Texture(&[D1, D1, D2, D2, D2, D2, D2, D3, Array2D, D2, D2, D2, D2]))),
            ONE_OR_TWO, THREE_OR_FOUR,
        ]),
    row(TLD4S, 0xdf00, 0xff40, &[flag(55, F16), mode(bits(52, 2), COMPONENTS), flag(51, AOFFI), flag(50, DC), NO_DEPENDENCY], &[DST2, DST, REGISTER_A, REGISTER_B, INDEX]),

    row(SULD, 0xeb00, 0xffe0, &transfer(LOAD_CACHES), &[residency(30).optional(), DST, COORDINATES, HANDLE, HANDLE_INDEX]),
    row(SUST, 0xeb20, 0xffe0, &transfer(STORE_CACHES), &[COORDINATES, DATA, HANDLE, HANDLE_INDEX]),
    row(SURED, 0xeb40, 0xffe0,
        &[ACCESS, flag(23, BA).when(is_raw), SURFACE, mode(bits(24, 3), ATOMICS), atomic_type(20).when(is_raw), float_flush(20).when(is_raw), float_rounding(20).when(is_raw), CLAMP],
        &[COORDINATES, DATA, HANDLE, HANDLE_INDEX]),
    row(SUATOM, 0xea00, 0xffc0, &atomic(OPERATION, 51), &[DST, COORDINATES, REGISTER_B, unsigned(2, 36, 13)]),
    row(SUATOM, 0xea80, 0xffc0, &atomic(SWAP, 51), &[residency(30).optional(), DST, COORDINATES, REGISTER_B, unsigned(2, 36, 13)]),
    row(SUATOM, 0xea70, 0xfff8, &atomic(OPERATION, 36), &[DST, COORDINATES, REGISTER_B, REGISTER_C]),
    row(SUATOM, 0xead0, 0xfff8, &atomic(SWAP, 36), &[residency(30).optional(), DST, COORDINATES, REGISTER_B, REGISTER_C]),
    row(SUATOM, 0xeb80, 0xffc0, &atomic(OPERATION, 36), &[residency(51), DST, COORDINATES, REGISTER_B, REGISTER_C]),
    row(SUATOM, 0xea60, 0xfff0, &[always(P), SURFACE, OPERATION, CLAMP], ATOMIC_OPERANDS),
    row(SUATOM, 0xeac0, 0xfff0, &[always(P), SURFACE, SWAP_FIELD, CLAMP], ATOMIC_OPERANDS),
];
