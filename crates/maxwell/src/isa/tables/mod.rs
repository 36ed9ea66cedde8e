//! The encodings. A row is: opcode, the top 16 bits and their mask, suffixes, operands.
//!
//! Suffixes and operands are in the order printed. This file has the fields that many rows share.

#[rustfmt::skip]
mod control;
#[rustfmt::skip]
mod convert;
#[rustfmt::skip]
mod float;
#[rustfmt::skip]
mod half;
#[rustfmt::skip]
mod integer;
#[rustfmt::skip]
mod memory;
#[rustfmt::skip]
mod texture;
#[rustfmt::skip]
mod video;

use super::field::*;
use super::slot::*;
use super::{Condition, Logic, Modifier, Opcode, Rounding, Type};

const GROUPS: [&[Row]; 8] = [
    float::ROWS,
    half::ROWS,
    integer::ROWS,
    video::ROWS,
    convert::ROWS,
    texture::ROWS,
    memory::ROWS,
    control::ROWS,
];

/// A row's number has one byte.
pub const MAX_ROWS: usize = 256;

/// The row with a number, counting through the groups.
pub const fn numbered(mut number: usize) -> Option<&'static Row> {
    let mut groups: &[&[Row]] = &GROUPS;
    while let [group, rest @ ..] = groups {
        if number < group.len() {
            return Some(&group[number]);
        }
        (number, groups) = (number - group.len(), rest);
    }
    None
}

/// The top 13 bits of a word decide its row and its form.
static LOOKUP: [Option<(u8, Form)>; 1 << 13] = {
    assert!(numbered(MAX_ROWS).is_none());
    let (mut lookup, mut number) = ([None; 1 << 13], 0);
    while let Some(row) = numbered(number) {
        let mut form = 0;
        while form < row.forms.len() {
            let (value, mask) = row.pattern(row.forms[form]);
            let free = !mask >> 3;
            let mut varied = free;
            loop {
                let entry = &mut lookup[(value >> 3 | varied) as usize];
                assert!(entry.is_none(), "two encodings overlap");
                *entry = Some((number as u8, row.forms[form]));
                if varied == 0 {
                    break;
                }
                varied = (varied - 1) & free;
            }
            form += 1;
        }
        number += 1;
    }
    lookup
};

/// The number of a word's row, and its form.
#[inline]
pub fn find(word: u64) -> Option<(u8, Form)> {
    LOOKUP[(word >> 51) as usize]
}

pub fn rows() -> impl Iterator<Item = &'static Row> {
    GROUPS.into_iter().flatten()
}

/// The words `w` for which `w & mask == value`, less those with a reserved value in a field.
#[derive(Clone, Copy, Debug)]
pub struct Encoding {
    pub opcode: Opcode,
    pub value: u64,
    pub mask: u64,
}

/// Every encoding, in the order of the tables.
pub fn encodings() -> impl Iterator<Item = Encoding> {
    rows().flat_map(|row| {
        row.forms.iter().map(|&form| {
            let (value, mask) = row.pattern(form);
            Encoding { opcode: row.opcode, value: u64::from(value) << 48, mask: u64::from(mask) << 48 }
        })
    })
}

const THREE_FORMS: &[Form] = &[Form::Register, Form::Constant, Form::Immediate];
const FOUR_FORMS: &[Form] = &[Form::Register, Form::Constant, Form::Immediate, Form::RegisterConstant];

const DST: Slot = slot(Kind::Dst { cc: NO_BITS });
const DST_CC: Slot = slot(Kind::Dst { cc: bit(47) });
/// The result beside a 32-bit immediate.
const DST_CC_WIDE: Slot = slot(Kind::Dst { cc: bit(52) });
const FIRST_PREDICATE: Slot = predicate_dst(3);
const SECOND_PREDICATE: Slot = slot(Kind::PredicateDst { index: 1, bits: bits(0, 3), flip: 0 });
const PREDICATE: Slot = predicate(39);

const REGISTER_A: Slot = source(0, Origin::Register(8));
const REGISTER_B: Slot = source(1, Origin::Register(20));
const REGISTER_C: Slot = source(2, Origin::Register(39));
/// What a store writes.
const DATA: Slot = source(1, Origin::Register(0));
/// Beside a 32-bit immediate, the addend is the result's register.
const ADDEND: Slot = source(2, Origin::Register(0));
const CONSTANT_B: Slot = source(1, Origin::Constant);
const INTEGER_B: Slot = source(1, Origin::Second(Immediate::Signed(SHORT)));
const SINGLE_B: Slot = source(1, Origin::Second(Immediate::Single(SHORT)));
const THIRD: Slot = source(2, Origin::Third);

const JOIN: Suffix = suffix(bits(45, 2), Values::Logic(JOINS));
const JOINS: &[Logic] = &[Logic::AND, Logic::OR, Logic::XOR];
const FLUSHES: &[Modifier] = &[Modifier::NONE, Modifier::FTZ, Modifier::FMZ];
const SIGNS: &[Type] = &[Type::U32, Type::S32];
const ORDERS: &[Condition] = {
    use Condition::*;
    &[F, LT, EQ, LE, GT, NE, GE, T]
};

const fn predicate_dst(start: u8) -> Slot {
    slot(Kind::PredicateDst { index: 0, bits: bits(start, 3), flip: 0 })
}

/// The predicate that says whether a sparse resource had the memory, stored inverted.
const fn residency(start: u8) -> Slot {
    slot(Kind::PredicateDst { index: 0, bits: bits(start, 3), flip: 7 })
}

const fn predicate(start: u8) -> Slot {
    slot(Kind::Predicate { pair: None, start })
}

const fn immediate(index: usize, immediate: Immediate) -> Slot {
    source(index, Origin::Immediate(immediate))
}

const fn unsigned(index: usize, start: u8, count: u8) -> Slot {
    immediate(index, Immediate::Unsigned(bits(start, count)))
}

const fn number(start: u8, count: u8) -> Slot {
    slot(Kind::Number(bits(start, count), Notation::Hexadecimal))
}

const fn name(suffix: Suffix) -> Slot {
    slot(Kind::Name(suffix))
}

/// `[Ra + offset]`
const fn address(offset: Bits, shift: u32) -> Slot {
    slot(Kind::Address(AddressField { space: Space::Memory, has_base: true, offset, shift }))
}

const fn constant_address(has_base: bool) -> AddressField {
    AddressField { space: Space::Constant, has_base, offset: bits(20, 16), shift: 0 }
}

const fn rounding(start: u8) -> Suffix {
    use Rounding::*;
    suffix(bits(start, 2), Values::Rounding(&[RN, RM, RP, RZ])).default(0)
}

const fn flush(start: u8) -> Suffix {
    flags(bits(start, 2), FLUSHES)
}

const fn float_comparison(start: u8) -> Suffix {
    suffix(bits(start, 4), Values::Condition(Condition::ALL))
}

const fn integer_comparison(bits: Bits) -> Suffix {
    suffix(bits, Values::Condition(ORDERS))
}

/// Two negations together mean "plus one".
const fn plus_one(start: u8) -> Suffix {
    suffix(bits(start, 2), Values::Flag(Modifier::PO))
}

const MASKS: &[u8] = &[0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15];
const LOAD_CACHES: &[Modifier] = &[Modifier::NONE, Modifier::CG, Modifier::CI, Modifier::CV];
const STORE_CACHES: &[Modifier] = &[Modifier::NONE, Modifier::CG, Modifier::CS, Modifier::WT];
const ATOMICS: &[Modifier] = {
    use Modifier::*;
    &[ADD, MIN, MAX, INC, DEC, AND, OR, XOR, EXCH]
};

/// The size of an access.
const fn size(start: u8) -> Suffix {
    use Type::*;
    types(0, bits(start, 3), &[U8, S8, U16, S16, B32, B64, B128]).default(4)
}

/// An atomic on floats always says `.FTZ.RN`. These two take the position of its type.
const fn float_flush(start: u8) -> Suffix {
    use Modifier::*;
    flags(bits(start, 3), &[NONE, NONE, NONE, FTZ, FTZ, NONE, NONE, NONE])
}

const fn float_rounding(start: u8) -> Suffix {
    use Modifier::*;
    flags(bits(start, 3), &[NONE, NONE, NONE, RN, RN, NONE, NONE, NONE])
}
