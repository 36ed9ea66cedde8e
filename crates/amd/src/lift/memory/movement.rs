//! How data passes between registers and memory, which is alike in every encoding.

use shaderlift_ir::{Atomic, Value};
use smallvec::SmallVec;

use super::Transfer;
use crate::isa::{Flags, Info, Opcode, Operand, PerOpcode, Type};
use crate::lift::Lifter;

/// Which bits of a register a narrow value takes.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Part {
    Whole,
    Low,
    High,
}

#[derive(Clone, Copy)]
pub(super) struct Movement {
    pub transfer: Transfer,
    signed: bool,
    part: Part,
}

pub(super) type Values = SmallVec<[Value; 4]>;

impl Movement {
    pub const fn whole(transfer: Transfer) -> Self {
        Movement { transfer, signed: false, part: Part::Whole }
    }

    /// `format` is a `tbuffer` instruction's own.
    pub fn of(opcode: Opcode, format: Option<u8>) -> Self {
        static MOVEMENTS: PerOpcode<Movement> = PerOpcode::new();
        let mut movement = MOVEMENTS.get(opcode, || Self::named(opcode.info()));
        if let Transfer::Texel { format: own, .. } = &mut movement.transfer {
            *own = format;
        }
        movement
    }

    /// What a mnemonic says, by its words: `buffer_load_sbyte_d16_hi`, `ds_read_u8`, `flat_atomic_add_x2`.
    fn named(info: &Info) -> Self {
        let ty = if info.has(Flags::LOAD) {
            info.dst
        } else {
            info.src.into_iter().rfind(|&ty| ty != Type::None).unwrap_or(Type::B32)
        };
        let mut movement = Self::whole(Transfer::Bytes(4 * ty.dwords(false)));
        let mut words = info.name.split('_');
        while let Some(word) = words.next() {
            movement.signed |= matches!(word, "sbyte" | "sshort" | "i8" | "i16");
            match word {
                "byte" | "ubyte" | "sbyte" | "b8" | "u8" | "i8" => movement.transfer = Transfer::Bytes(1),
                "short" | "ushort" | "sshort" | "b16" | "u16" | "i16" => {
                    movement.transfer = Transfer::Bytes(2)
                }
                "d16" => movement.part = Part::Low,
                "hi" => movement.part = Part::High,
                "x" | "xy" | "xyz" | "xyzw" => {
                    let half = movement.part != Part::Whole;
                    movement.transfer = Transfer::Texel { components: word.len() as u8, format: None, half };
                }
                "atomic" => {
                    let kind =
                        words.next().and_then(atomic_named).expect("the tables name only known atomics");
                    movement.transfer = Transfer::Atomic { kind, wide: info.dst == Type::B64 };
                }
                _ => {}
            }
        }
        movement
    }

    /// The register and the half of it that hold narrow value number `index`.
    fn slot(self, index: u8) -> (u8, bool) {
        (index / 2, index % 2 == 1 || self.part == Part::High)
    }

    /// What a store or an atomic sends.
    pub fn read(self, l: &mut Lifter, data: Operand) -> Values {
        let operands = match self.transfer {
            Transfer::Atomic { kind, .. } if kind.has_second_operand() => 2,
            _ => 1,
        };
        let value = |index: u8| {
            let (register, is_high) =
                if self.part == Part::Whole { (index, false) } else { self.slot(index) };
            let word = l.read_word(data, Type::B32, register);
            if is_high { l.b.shr_imm(word, 16) } else { word }
        };
        (0..operands * self.transfer.values()).map(value).collect()
    }

    /// A loaded value, as a whole register would hold it.
    pub fn extend(self, l: &mut Lifter, value: Value) -> Value {
        match self.transfer {
            Transfer::Bytes(bytes @ ..4) if self.signed => l.b.signed_field(value, 0, 8 * u32::from(bytes)),
            Transfer::Bytes(bytes @ ..4) => l.b.field(value, 0, 8 * u32::from(bytes)),
            _ => value,
        }
    }

    /// Writes what a load or an atomic gives, taking value number n from `result`.
    pub fn write(self, l: &mut Lifter, dst: Operand, mut result: impl FnMut(&mut Lifter, u16) -> Value) {
        if dst == Operand::None {
            return;
        }
        for index in 0..self.transfer.values() {
            let value = result(l, index.into());
            let value = self.extend(l, value);
            if self.part == Part::Whole {
                l.write_word(dst, index, value);
                continue;
            }
            let (register, is_high) = self.slot(index);
            let old = l.read_word(dst, Type::B32, register);
            let (kept, placed) = if is_high {
                (l.b.and_imm(old, 0xffff), l.b.shl_imm(value, 16))
            } else {
                (l.b.and_imm(old, 0xffff_0000), l.b.and_imm(value, 0xffff))
            };
            let merged = l.b.or(kept, placed);
            l.write_word(dst, register, merged);
        }
    }

    pub fn write_tuple(self, l: &mut Lifter, dst: Operand, tuple: Value) {
        self.write(l, dst, |l, index| l.b.extract(tuple, index));
    }
}

/// The operation that a word of a mnemonic names.
pub(super) fn atomic_named(word: &str) -> Option<Atomic> {
    Some(match word {
        "swap" | "wrxchg" | "wrxchg2" | "wrxchg2st64" => Atomic::Swap,
        "cmpswap" | "cmpst" => Atomic::CompareSwap,
        "fcmpswap" => Atomic::FCompareSwap,
        "add" => Atomic::Add,
        "sub" => Atomic::Sub,
        "rsub" => Atomic::ReverseSub,
        "csub" => Atomic::SubSaturate,
        "umin" | "min" => Atomic::UMin,
        "umax" | "max" => Atomic::UMax,
        "smin" => Atomic::SMin,
        "smax" => Atomic::SMax,
        "and" => Atomic::And,
        "or" => Atomic::Or,
        "xor" => Atomic::Xor,
        "mskor" => Atomic::MaskOr,
        "inc" => Atomic::Increment,
        "dec" => Atomic::Decrement,
        "wrap" => Atomic::Wrap,
        "fmin" => Atomic::FMin,
        "fmax" => Atomic::FMax,
        _ => return None,
    })
}
