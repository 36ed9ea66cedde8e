//! The integer operations of sections 12.7 to 12.12 of the manual.

use super::{Inputs, from_bits, integer_type, number, ones, search};

pub fn compare(relation: &str, suffix: &str, inputs: Inputs) -> bool {
    let (width, signed) = integer_type(suffix);
    let [x, y, _] = inputs.sources.map(|bits| number(bits, width, signed));
    match relation {
        "f" => false,
        "lt" => x < y,
        "eq" => x == y,
        "le" => x <= y,
        "gt" => x > y,
        "ne" | "lg" => x != y,
        "ge" => x >= y,
        "t" => true,
        _ => panic!("{relation} is not a relation"),
    }
}

/// The destination, and any carry.
pub fn run(name: &str, inputs: Inputs) -> (u128, Option<bool>) {
    let Some((stem, suffix)) = name.rsplit_once('_') else { return (0, None) };
    let (width, signed) = integer_type(suffix);
    let [x, y, z] = inputs.sources.map(|bits| number(bits, width, signed));
    let [raw_x, raw_y, raw_z] = inputs.sources.map(|bits| bits as i128);
    let part = |whole: i128, index: u32| number((whole >> (index * width)) as u128, width, signed);
    let parts = || 0..32 / width;
    let distances = |x: i128, masked: bool| -> i128 {
        let counted = parts().filter(|&index| !masked || part(raw_y, index) != 0);
        counted.map(|index| (part(x, index) - part(raw_y, index)).abs()).sum()
    };
    let sliding = |field: u32, masked: bool| -> i128 {
        let total =
            |index: u32| distances(raw_x >> (8 * index), masked).wrapping_add(raw_z >> (field * index));
        (0..4).fold(0, |all, index| all | (total(index) & ones(field.into())) << (field * index))
    };
    let (count, flag) = (raw_x & (i128::from(width) - 1), i128::from(inputs.flag));
    let with_carry = |exact: i128, bit: u32| (exact as u128, Some(exact >> bit & 1 == 1));
    let value = match stem {
        "add_co" => return with_carry(x + y, 32),
        "sub_co" => return with_carry(x - y, 32),
        "subrev_co" => return with_carry(y - x, 32),
        "add_co_ci" => return with_carry(x + y + flag, 32),
        "sub_co_ci" => return with_carry(x - y - flag, 32),
        "subrev_co_ci" => return with_carry(y - x - flag, 32),
        "mad_u64" | "mad_i64" => return with_carry(x * y + number(raw_z as u128, 64, signed), 64),
        "mov" | "movrels" | "movreld" | "movrelsd" | "movrelsd_2" | "swap" | "swaprel" => x,
        "cndmask" => [x, y][flag as usize],
        "add" | "add_nc" => x + y,
        "sub" | "sub_nc" => x - y,
        "subrev_nc" => y - x,
        "add3" => x + y + z,
        "mul_lo" | "mul_u32" | "mul_i32" => x * y,
        "mul_hi" | "mul_hi_u32" | "mul_hi_i32" => (x * y) >> 32,
        "mad" | "mad_u32" | "mad_i32" => x * y + raw_z,
        "min" => x.min(y),
        "max" => x.max(y),
        "min3" => x.min(y).min(z),
        "max3" => x.max(y).max(z),
        "med3" => x + y + z - x.min(y).min(z) - x.max(y).max(z),
        "not" => !x,
        "and" => x & y,
        "or" => x | y,
        "xor" => x ^ y,
        "xnor" => !(x ^ y),
        "or3" => x | y | z,
        "xor3" => x ^ y ^ z,
        "and_or" => x & y | z,
        "xad" => (x ^ y) + z,
        "lshl_or" => x << (y & 31) | z,
        "lshl_add" => (x << (y & 31)) + z,
        "add_lshl" => (x + y) << (z & 31),
        "lshlrev" => y << count,
        "lshrrev" | "ashrrev" => y >> count,
        "alignbit" => (x << 32 | y) >> (z & 31),
        // AMD's later manuals correct the width of this count to two bits.
        "alignbyte" => (x << 32 | y) >> (8 * (z & 3)),
        "bfe" if z & 31 == 0 => 0,
        "bfe" => number((x >> (y & 31)) as u128, z as u32 & 31, signed),
        "bfi" => x & y | !x & z,
        "bfm" => ones(x & 31) << (y & 31),
        "bfrev" => from_bits(32, |bit| x >> (31 - bit) & 1 == 1),
        "bcnt_u32" => i128::from(x.count_ones()) + y,
        "ffbl" => search(x, 32, false, true),
        "ffbh" => search(x, 32, true, x >= 0),
        "perm" => from_bits(32, |bit| match z >> (bit & !7) & 0xff {
            13.. => true,
            12 => false,
            half @ 8.. => (x << 32 | y) >> (16 * (half - 8) + 15) & 1 == 1,
            byte => (x << 32 | y) >> (8 * byte) >> (bit & 7) & 1 == 1,
        }),
        "lerp" => {
            parts().map(|n| (part(raw_x, n) + part(raw_y, n) + part(raw_z, n) % 2) >> 1 << (8 * n)).sum()
        }
        "sad" => distances(raw_x, false) + raw_z,
        "sad_hi" => (distances(raw_x, false) << 16) + raw_z,
        "msad" => distances(raw_x, true) + raw_z,
        "qsad_pk_u16" => sliding(16, false),
        "mqsad_pk_u16" => sliding(16, true),
        "mqsad_u32" => sliding(32, true),
        "sat_pk_u8" => part(raw_x, 0).clamp(0, 255) | part(raw_x, 1).clamp(0, 255) << 8,
        "cvt_pk_u16" => x.min(65535) | y.min(65535) << 16,
        "cvt_pk_i16" => x.clamp(-32768, 32767) & 0xffff | y.clamp(-32768, 32767) << 16,
        _ if stem.starts_with("dot") => {
            parts().map(|n| part(raw_x, n) * part(raw_y, n)).sum::<i128>() + raw_z
        }
        _ => panic!("v_{name} is not transcribed"),
    };
    (value as u128, None)
}
