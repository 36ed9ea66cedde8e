//! Makes machine words to disassemble, from the manual's bit layouts and without the opcode tables.

use fastrand::Rng;

/// Enough words for the longest instruction.
pub type Sample = [u32; 5];

/// An encoding: its fixed bits, the bits of its opcode, and the starts of its other fields.
struct Layout {
    fixed: u64,
    opcode: u64,
    /// Each field runs up to the next.
    fields: &'static [u32],
}

const fn layout(fixed: u64, opcode: u64, fields: &'static [u32]) -> Layout {
    Layout { fixed, opcode, fields }
}

const FLAT: &[u32] = &[0, 12, 13, 14, 16, 17, 18, 25, 26, 32, 40, 48, 55, 56, 64];
const VOP3: &[u32] = &[0, 8, 11, 15, 16, 26, 32, 41, 50, 59, 61, 64];
const SDWA: &[u32] = &[0, 9, 17, 25, 32, 40, 43, 45, 46, 48, 51, 52, 54, 55, 56, 59, 60, 62, 63, 64];
const DPP: &[u32] = &[0, 9, 17, 25, 32, 40, 49, 50, 52, 54, 56, 64];
const VOP: &[u32] = &[0, 9, 17, 25, 32, 64];

/// Each layout, and the bits that its fields may not change.
fn layouts() -> Vec<(Layout, u64)> {
    let top = |count: u32| u64::from(u32::MAX << (32 - count));
    let mut all = vec![
        (layout(0x8000_0000, 0x7f << 23, &[0, 8, 16, 23, 32, 64]), top(2)),
        (layout(0xb000_0000, 0x1f << 23, &[0, 6, 11, 16, 23, 32, 64]), top(4)),
        (layout(0xbe80_0000, 0xff << 8, &[0, 8, 16, 23, 32, 64]), top(9)),
        (layout(0xbf00_0000, 0x7f << 16, &[0, 8, 16, 32, 64]), top(9)),
        (layout(0xbf80_0000, 0x7f << 16, &[0, 4, 8, 12, 16]), top(9)),
        (layout(0xf400_0000, 0xff << 18, &[0, 6, 13, 14, 15, 16, 17, 18, 32, 53, 57, 64]), top(6)),
        (layout(0xc800_0000, 3 << 16, &[0, 8, 10, 16, 18, 26]), top(6)),
        (layout(0xd400_0000, 0x3ff << 16, VOP3), top(6)),
        (layout(0xcc00_0000, 0x7f << 16, VOP3), top(6)),
        (layout(0xd800_0000, 0xff << 18, &[0, 16, 17, 18, 32, 40, 48, 56, 64]), top(6)),
        (layout(0xe000_0000, 0xff << 18, &[0, 12, 14, 16, 17, 18, 32, 40, 48, 53, 54, 55, 56, 64]), top(6)),
        (layout(0xe800_0000, 7 << 16 | 1 << 53, &[0, 12, 14, 19, 26, 32, 40, 48, 54, 55, 56, 64]), top(6)),
        (
            layout(
                0xf000_0000,
                0x7f << 18 | 1,
                &[1, 3, 6, 7, 8, 12, 14, 15, 16, 25, 32, 40, 48, 53, 58, 62, 63, 64],
            ),
            top(6),
        ),
        // Ray intersections have many fixed fields.
        (layout(0xf198_9f01, 1 << 18, &[1, 3, 32, 40, 48, 53, 62, 63, 64]), top(6) | 0x1ff_fff8),
        (layout(0xf800_0000, 0x3f << 4, &[0, 4, 10, 13, 26, 32, 64]), top(6)),
    ];
    for segment in 0..4 {
        all.push((layout(0xdc00_0000 | segment << 14, 0x7f << 18, FLAT), top(6) | 3 << 14));
    }
    for (fixed, opcode, prefix) in
        [(0, 0x3f << 25, 1), (0x7e00_0000, 0xff << 9, 7), (0x7c00_0000, 0xff << 17, 7)]
    {
        all.push((layout(fixed, opcode, VOP), top(prefix)));
        for (source, fields) in [(249, SDWA), (250, DPP), (233, VOP), (234, VOP)] {
            all.push((layout(fixed | source, opcode, fields), top(prefix) | 0x1ff));
        }
    }
    all
}

/// Samples of every opcode number in every encoding. `count` can draw plain examples of a number, and says how many
/// varied ones to make.
pub fn every_number(
    rng: &mut Rng,
    mut count: impl FnMut(&mut dyn FnMut() -> Sample) -> usize,
) -> Vec<Sample> {
    let mut samples = Vec::new();
    for (layout, kept) in layouts() {
        let mut number = 0_u64;
        loop {
            let mut make = |plain: bool| {
                let free = fields(rng, layout.fields, plain) & !kept & !layout.opcode;
                let bits = layout.fixed | number | free;
                [bits as u32, (bits >> 32) as u32, literal(rng), rng.u32(..), rng.u32(..)]
            };
            samples.extend([make(true), make(true)]);
            let wanted = count(&mut || make(true));
            samples.extend((0..wanted).map(|_| make(false)));
            // Counts through the subsets of the opcode's bits.
            number = number.wrapping_sub(layout.opcode) & layout.opcode;
            if number == 0 {
                break;
            }
        }
    }
    samples
}

fn fields(rng: &mut Rng, starts: &[u32], plain: bool) -> u64 {
    let wildness = if plain { 0 } else { rng.u8(1..8) };
    starts.windows(2).fold(0, |bits, field| {
        let width = field[1] - field[0];
        let value = match (width, rng.u8(..8) < wildness) {
            (32, _) => literal(rng).into(),
            (7..=9, true) if rng.bool() => *rng.choice(&SPECIAL_OPERANDS).unwrap(),
            (_, true) => rng.u64(..),
            (7..=9, false) if plain && rng.u8(..3) != 0 => 0,
            (7..=9, false) => rng.choice([0, 0, 8, 125, 264, 264]).unwrap(),
            (1..=2, false) if plain => u64::from(rng.u8(..4) == 0),
            (4, false) if plain => rng.choice([0, 1, 3]).unwrap(),
            _ => 0,
        };
        bits | (value & ((1 << width) - 1)) << field[0]
    })
}

/// Operand codes at the edges of their ranges.
const SPECIAL_OPERANDS: [u64; 24] = [
    96, 100, 104, 106, 107, 108, 120, 124, 125, 126, 127, 128, 192, 208, 235, 240, 247, 248, 253, 254, 255,
    255, 508, 511,
];

/// Mostly noise; sometimes a value that an inline constant could have given.
fn literal(rng: &mut Rng) -> u32 {
    const NEAR_INLINE: [u32; 12] = [
        0,
        64,
        65,
        0xffff_fff0,
        0xfff0,
        0x3f80_0000,
        0x3e22_f983,
        0x3c00,
        0x3118,
        0x3c00_3c00,
        0x3ff0_0000,
        0x1_0001,
    ];
    if rng.bool() { rng.u32(..) } else { rng.choice(NEAR_INLINE).unwrap() }
}
