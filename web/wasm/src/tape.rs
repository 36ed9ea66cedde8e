//! Writes a value as a tape of words, from which `web/src/tape.ts` builds it in one go. That is about
//! twice as fast as JSON.
//!
//! The low three bits of a word are its kind. Texts and bytes lie end to end, apart from the words.

use std::fmt;

use rustc_hash::FxHashMap;
use serde::ser::{self, Serialize, Serializer};

const NULL: u32 = 0;
const FALSE: u32 = 1 << 3;
const TRUE: u32 = 2 << 3;
/// Closes an array or an object.
const END: u32 = 3 << 3;
/// Its high and low words follow.
const FLOAT: u32 = 4 << 3;
/// These two have their value in the other bits.
const INTEGER: u32 = 1;
const NAME: u32 = 2;
/// A length follows these two, which for a text is in UTF-16.
const TEXT: u32 = 3;
const BYTES: u32 = 4;
const ARRAY: u32 = 5;
/// Keys and values follow in turn.
const OBJECT: u32 = 6;

/// JavaScript's number for each name that it has been told, by the name's address and length.
pub type Names = FxHashMap<(usize, usize), u32>;

pub struct Tape<'a> {
    pub words: Vec<u32>,
    pub text: String,
    pub bytes: Vec<u8>,
    names: &'a mut Names,
}

/// Only a `Serialize` of our own can fail, and none does.
#[derive(Debug)]
pub struct Refusal;

impl fmt::Display for Refusal {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("a result could not be written")
    }
}

impl std::error::Error for Refusal {}

impl ser::Error for Refusal {
    fn custom<T: fmt::Display>(_: T) -> Self {
        Self
    }
}

type Written = Result<(), Refusal>;

impl<'a> Tape<'a> {
    pub fn new(names: &'a mut Names) -> Self {
        Self { words: Vec::with_capacity(1024), text: String::with_capacity(1024), bytes: Vec::new(), names }
    }

    #[inline(never)]
    fn word(&mut self, word: u32) -> Written {
        self.words.push(word);
        Ok(())
    }

    #[inline(never)]
    fn name(&mut self, name: &'static str) -> Written {
        let known = self.names.entry((name.as_ptr().addr(), name.len()));
        self.words.push(*known.or_insert_with(|| crate::reply::name_index(name)) << 3 | NAME);
        Ok(())
    }

    fn open(&mut self, kind: u32) -> Result<&mut Self, Refusal> {
        self.word(kind).map(|()| self)
    }

    /// Opens the object whose one key is the name of a variant.
    fn variant(&mut self, name: &'static str) -> Result<&mut Self, Refusal> {
        self.open(OBJECT)?.name(name).map(|()| self)
    }
}

macro_rules! widened {
    ($wide:ident: $($method:ident $narrow:ty),*) => {
        $(fn $method(self, value: $narrow) -> Written {
            self.$wide(value as _)
        })*
    };
}

impl Serializer for &mut Tape<'_> {
    type Ok = ();
    type Error = Refusal;
    type SerializeSeq = Self;
    type SerializeTuple = Self;
    type SerializeTupleStruct = Self;
    type SerializeTupleVariant = Self;
    type SerializeMap = Self;
    type SerializeStruct = Self;
    type SerializeStructVariant = Self;

    widened!(serialize_u64: serialize_u8 u8, serialize_u16 u16, serialize_u32 u32);
    widened!(serialize_i64: serialize_i8 i8, serialize_i16 i16, serialize_i32 i32);
    widened!(serialize_f64: serialize_f32 f32);

    fn serialize_bool(self, value: bool) -> Written {
        self.word(if value { TRUE } else { FALSE })
    }

    fn serialize_i64(self, value: i64) -> Written {
        if value < 0 { self.serialize_f64(value as f64) } else { self.serialize_u64(value as u64) }
    }

    #[inline(never)]
    fn serialize_u64(self, value: u64) -> Written {
        if value < 1 << 29 {
            self.word((value as u32) << 3 | INTEGER)
        } else {
            self.serialize_f64(value as f64)
        }
    }

    fn serialize_f64(self, value: f64) -> Written {
        self.words.extend([FLOAT, (value.to_bits() >> 32) as u32, value.to_bits() as u32]);
        Ok(())
    }

    fn serialize_char(self, value: char) -> Written {
        self.serialize_str(value.encode_utf8(&mut [0; 4]))
    }

    #[inline(never)]
    fn serialize_str(self, value: &str) -> Written {
        let length = if value.is_ascii() { value.len() } else { value.encode_utf16().count() };
        self.text.push_str(value);
        self.open(TEXT)?.word(length as u32)
    }

    fn serialize_bytes(self, value: &[u8]) -> Written {
        self.bytes.extend(value);
        self.open(BYTES)?.word(value.len() as u32)
    }

    fn serialize_none(self) -> Written {
        self.word(NULL)
    }

    fn serialize_some<T: ?Sized + Serialize>(self, value: &T) -> Written {
        value.serialize(self)
    }

    fn serialize_unit(self) -> Written {
        self.word(NULL)
    }

    fn serialize_unit_struct(self, _: &'static str) -> Written {
        self.word(NULL)
    }

    fn serialize_unit_variant(self, _: &'static str, _: u32, variant: &'static str) -> Written {
        self.name(variant)
    }

    fn serialize_newtype_struct<T: ?Sized + Serialize>(self, _: &'static str, value: &T) -> Written {
        value.serialize(self)
    }

    fn serialize_newtype_variant<T: ?Sized + Serialize>(
        self,
        _: &'static str,
        _: u32,
        variant: &'static str,
        value: &T,
    ) -> Written {
        value.serialize(self.variant(variant)?)?;
        self.word(END)
    }

    fn serialize_seq(self, _: Option<usize>) -> Result<Self, Refusal> {
        self.open(ARRAY)
    }

    fn serialize_tuple(self, _: usize) -> Result<Self, Refusal> {
        self.open(ARRAY)
    }

    fn serialize_tuple_struct(self, _: &'static str, _: usize) -> Result<Self, Refusal> {
        self.open(ARRAY)
    }

    fn serialize_tuple_variant(
        self,
        _: &'static str,
        _: u32,
        variant: &'static str,
        _: usize,
    ) -> Result<Self, Refusal> {
        self.variant(variant)?.open(ARRAY)
    }

    fn serialize_map(self, _: Option<usize>) -> Result<Self, Refusal> {
        self.open(OBJECT)
    }

    fn serialize_struct(self, _: &'static str, _: usize) -> Result<Self, Refusal> {
        self.open(OBJECT)
    }

    fn serialize_struct_variant(
        self,
        _: &'static str,
        _: u32,
        variant: &'static str,
        _: usize,
    ) -> Result<Self, Refusal> {
        self.variant(variant)?.open(OBJECT)
    }
}

/// Implements one of serde's traits for the inside of an array or an object, which `$ends` words close.
macro_rules! inside {
    ($trait:ident, $ends:literal: $($method:ident($($key:ident)?)),*) => {
        impl ser::$trait for &mut Tape<'_> {
            type Ok = ();
            type Error = Refusal;

            $(fn $method<T: ?Sized + Serialize>(&mut self, $($key: &'static str,)? value: &T) -> Written {
                $(self.name($key)?;)?
                value.serialize(&mut **self)
            })*

            fn end(self) -> Written {
                (0..$ends).try_for_each(|_| self.word(END))
            }
        }
    };
}

inside!(SerializeSeq, 1: serialize_element());
inside!(SerializeTuple, 1: serialize_element());
inside!(SerializeTupleStruct, 1: serialize_field());
inside!(SerializeTupleVariant, 2: serialize_field());
inside!(SerializeMap, 1: serialize_key(), serialize_value());
inside!(SerializeStruct, 1: serialize_field(key));
inside!(SerializeStructVariant, 2: serialize_field(key));
