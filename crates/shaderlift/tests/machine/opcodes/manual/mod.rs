//! The pseudo-code of AMD's manual, transcribed into plain arithmetic.
//!
//! The interpreter shares its meanings with the translator, so it cannot vouch for them. This shares
//! nothing: it goes by an opcode's name, and not by the types in the table.

mod float;
mod integer;
mod scalar;

pub use float::Float;

use super::alu::Inputs;

/// The words that an instruction without modifiers leaves in its case's results. `None` for an opcode that
/// reads other lanes, or that has examples of its own.
pub fn results(name: &str, inputs: Inputs, width: usize) -> Option<Vec<u32>> {
    let (value, rest) = match name.split_at(2) {
        ("s_", name) => scalar::run(name, inputs),
        (_, name) => {
            let (value, flag) = vector(name, inputs)?;
            (value, flag.into_iter().map(u32::from).collect())
        }
    };
    Some((0..width).map(|word| (value >> (32 * word)) as u32).chain(rest).collect())
}

fn vector(name: &str, inputs: Inputs) -> Option<(u128, Option<bool>)> {
    if let Some(rest) = name.strip_prefix("cmp_").or(name.strip_prefix("cmpx_")) {
        let (relation, ty) = rest.split_once('_').unwrap();
        let holds = match Float::named(ty) {
            Some(float) => float.compare(relation, inputs),
            None => integer::compare(relation, ty, inputs),
        };
        return Some((0, Some(holds)));
    }
    if let Some(name) = name.strip_prefix("pk_") {
        let half = |first: u32| {
            let sources = inputs.sources.map(|source| source >> first & 0xffff);
            Some((vector(name, Inputs { sources, ..inputs })?.0 & 0xffff) << first)
        };
        return Some((half(0)? | half(16)?, None));
    }
    if name.contains("lane") || name.contains("mbcnt") || name.contains("trig_preop") {
        return None;
    }
    let (value, flag) = float::run(name, inputs).unwrap_or_else(|| integer::run(name, inputs));
    let result_type = name
        .split('_')
        .find(|part| part.starts_with(['f', 'i', 'u', 'b']) && part[1..].parse::<u8>().is_ok());
    let is_half =
        result_type.is_some_and(|ty| ty.ends_with("16")) && !name.contains("pk") && name != "sad_u16";
    let old = u128::from(inputs.old);
    Some(match name {
        "fma_mixhi_f16" => (value << 16 | old & 0xffff, flag),
        _ if is_half => (value & 0xffff | old & 0xffff_0000, flag),
        _ => (value, flag),
    })
}

/// The low `width` bits, as a signed or an unsigned number.
pub fn number(bits: u128, width: u32, signed: bool) -> i128 {
    let raised = bits << (128 - width);
    if signed { raised as i128 >> (128 - width) } else { (raised >> (128 - width)) as i128 }
}

/// The width and the signedness in a suffix such as `i32`.
fn integer_type(suffix: &str) -> (u32, bool) {
    (suffix[1..].parse().unwrap(), suffix.starts_with('i'))
}

fn ones(count: i128) -> i128 {
    ((1_u128 << count) - 1) as i128
}

/// The first position, counted from the bottom or the top, whose bit is `wanted`; or -1.
fn search(x: i128, width: u32, from_top: bool, wanted: bool) -> i128 {
    let bit = |position: u32| x >> if from_top { width - 1 - position } else { position } & 1 == 1;
    (0..width).find(|&position| bit(position) == wanted).map_or(-1, i128::from)
}

/// Makes a number bit by bit.
fn from_bits(width: u32, bit: impl Fn(u32) -> bool) -> i128 {
    (0..width).map(|position| i128::from(bit(position)) << position).sum()
}
