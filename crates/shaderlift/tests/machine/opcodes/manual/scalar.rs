//! Sections 12.1 to 12.4 of the manual.

use super::{Inputs, from_bits, integer, integer_type, number, ones, search};

fn logic(name: &str, x: i128, y: i128) -> Option<i128> {
    Some(match name {
        "and" => x & y,
        "or" => x | y,
        "xor" => x ^ y,
        "andn1" => !x & y,
        "orn1" => !x | y,
        "andn2" => x & !y,
        "orn2" => x | !y,
        "nand" => !(x & y),
        "nor" => !(x | y),
        "xnor" => !(x ^ y),
        _ => return None,
    })
}

/// The destination; then SCC and, for an operation on EXEC, EXEC.
pub fn run(name: &str, inputs: Inputs) -> (u128, Vec<u32>) {
    let (stem, suffix) = name.rsplit_once('_').unwrap();
    let (width, signed) = integer_type(suffix);
    let [x, y, _] = inputs.sources.map(|bits| number(bits, width, signed));
    let [raw_x, raw_y, _] = inputs.sources.map(|bits| bits as i128);
    let (old, scc, size) = (i128::from(inputs.old), inputs.flag, i128::from(width));
    let fit = |value: i128| number(value as u128, width, signed);
    let plain = |value: i128| (value, scc);
    let tested = |value: i128| (value, fit(value) != 0);
    let checked = |exact: i128| (exact, fit(exact) != exact);
    let (place, count) = (raw_x % size, raw_y % size);

    if let Some((operation, kind)) = stem.split_once('_').filter(|(_, kind)| kind.ends_with("exec")) {
        let new = fit(logic(operation, x, y).unwrap());
        let exec = new | raw_y & !ones(size);
        let result = if kind == "saveexec" { y } else { new };
        return (result as u128, vec![u32::from(new != 0), exec as u32, (exec >> 32) as u32]);
    }
    let (value, scc) = match stem {
        _ if stem.starts_with("cmp") => {
            (0, integer::compare(stem.split_once('_').unwrap().1, suffix, inputs))
        }
        "bitcmp0" => (0, x >> count & 1 == 0),
        "bitcmp1" => (0, x >> count & 1 == 1),
        "add" | "addk" => checked(x + y),
        "sub" => checked(x - y),
        "addc" => checked(x + y + i128::from(scc)),
        "subb" => checked(x - y - i128::from(scc)),
        "lshl1_add" => checked(2 * x + y),
        "lshl2_add" => checked(4 * x + y),
        "lshl3_add" => checked(8 * x + y),
        "lshl4_add" => checked(16 * x + y),
        "min" => (x.min(y), x < y),
        "max" => (x.max(y), x > y),
        "mul" | "mulk" => plain(x * y),
        "mul_hi" => plain((x * y) >> 32),
        "abs" => tested(x.abs()),
        "absdiff" => tested(fit(x - y).abs()),
        "mov" | "movk" | "movrels" | "movreld" | "movrelsd_2" | "sext_i32" => plain(x),
        "cmov" | "cmovk" => plain(if scc { x } else { old }),
        "cselect" => plain(if scc { x } else { y }),
        "not" => tested(!x),
        "lshl" => tested(x << count),
        "lshr" | "ashr" => tested(x >> count),
        "bfm" => plain(ones(place) << count),
        "bfe" => tested(match raw_y >> 16 & 127 {
            0 => 0,
            field => number((x >> count) as u128, field as u32, signed),
        }),
        "bitset0" => plain(old & !(1 << place)),
        "bitset1" => plain(old | 1 << place),
        "pack_ll_b32" => plain(x | y << 16),
        "pack_lh_b32" => plain(x | raw_y >> 16 << 16),
        "pack_hh_b32" => plain(raw_x >> 16 | raw_y >> 16 << 16),
        "brev" => plain(from_bits(width, |bit| x >> (width - 1 - bit) & 1 == 1)),
        "wqm" => tested(from_bits(width, |bit| x >> (bit & !3) & 15 != 0)),
        "quadmask" => tested(from_bits(width / 4, |bit| x >> (4 * bit) & 15 != 0)),
        "bitreplicate_b64" => plain(from_bits(64, |bit| x >> (bit / 2) & 1 == 1)),
        "bcnt0_i32" => tested(size - i128::from(x.count_ones())),
        "bcnt1_i32" => tested(x.count_ones().into()),
        "ff0_i32" => plain(search(x, width, false, false)),
        "ff1_i32" => plain(search(x, width, false, true)),
        "flbit" | "flbit_i32" => plain(search(x, width, true, x >= 0)),
        _ => tested(logic(stem, x, y).unwrap_or_else(|| panic!("s_{name} is not transcribed"))),
    };
    (value as u128, vec![scc.into()])
}
