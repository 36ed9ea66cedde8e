//! The opcode tables. A row is: mnemonic, number, chips, result type, source types, flags.
//!
//! One enum holds every opcode, so each file's macro appends its rows and hands them to the next.

#[macro_use]
mod compare;
#[macro_use]
mod image;
#[macro_use]
mod memory;
#[macro_use]
mod scalar;
#[macro_use]
mod share;
#[macro_use]
mod vector;

use super::{Chip, Encoding, Flags, Info, Type};

/// Which of [`Chip::ALL`] have an opcode.
type Chips = [bool; Chip::ALL.len()];

const ALL: Chips = [true, true, true];
/// The PS5 keeps all of RDNA 1.
const RDNA1: Chips = [true, true, false];
const RDNA2: Chips = [false, false, true];
/// The chips that trace rays.
const RAYS: Chips = [false, true, true];
const PS5: Chips = [false, true, false];

const fn numbers(number: u16, chips: Chips) -> [Option<u16>; Chip::ALL.len()] {
    let mut numbers = [None; Chip::ALL.len()];
    let mut chip = 0;
    while chip < chips.len() {
        if chips[chip] {
            numbers[chip] = Some(number);
        }
        chip += 1;
    }
    numbers
}

const fn sources(types: &[Type]) -> [Type; 3] {
    let mut padded = [Type::None; 3];
    padded.split_at_mut(types.len()).0.copy_from_slice(types);
    padded
}

macro_rules! operand_type {
    (-) => {
        Type::None
    };
    ($name:ident) => {
        Type::$name
    };
}

macro_rules! define {
    ($($encoding:ident {
        $($name:ident $number:literal $chips:ident $dst:tt [$($src:tt)*] $($flag:ident)*;)*
    })*) => {
        /// An operation, under LLVM's mnemonic.
        #[allow(non_camel_case_types)]
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        #[repr(u16)]
        pub enum Opcode { $($($name,)*)* }

        impl Opcode {
            /// Every opcode, in the order of their discriminants.
            pub const ALL: &[Self] = &[$($(Self::$name,)*)*];
        }

        static INFO: [Info; Opcode::ALL.len()] = [$($(Info {
            name: stringify!($name),
            encoding: Encoding::$encoding,
            numbers: numbers($number, $chips),
            dst: operand_type!($dst),
            src: sources(&[$(operand_type!($src)),*]),
            flags: Flags::NONE$(.union(Flags::$flag))*,
        },)*)*];
    };
}

scalar! { vector compare memory share image define }

impl Opcode {
    pub const fn info(self) -> &'static Info {
        &INFO[self as usize]
    }

    pub const fn name(self) -> &'static str {
        self.info().name
    }
}
