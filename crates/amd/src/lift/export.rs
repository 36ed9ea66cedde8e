//! Exports and messages. Both lift to `Op::Output` of a [`Slot`], which each stage then gives a meaning.

use super::{Lifter, Register};
use crate::isa::{Export, Target};

/// What a geometry stage tells the hardware.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Message {
    /// The output's value is the group's vertices, and from bit 12 its primitives.
    Allocate,
    /// Each active lane emits a vertex, ends its strip, or does both in that order.
    Geometry { emit: bool, cut: bool, stream: u8 },
    /// The wave has emitted everything. It lifts to nothing.
    Done,
}

impl Message {
    const GEOMETRY: u16 = 2;
    const DONE: u16 = 3;
    const ALLOCATE: u16 = 9;

    /// From the immediate of `s_sendmsg`.
    pub const fn from_immediate(imm: u16) -> Option<Self> {
        let (cut, emit, stream) = (imm & 0x10 != 0, imm & 0x20 != 0, (imm >> 8 & 3) as u8);
        match imm & 15 {
            Self::DONE if !emit && !cut => Some(Self::Done),
            Self::GEOMETRY | Self::DONE => Some(Self::Geometry { emit, cut, stream }),
            Self::ALLOCATE => Some(Self::Allocate),
            _ => None,
        }
    }

    const fn immediate(self) -> u16 {
        match self {
            Self::Allocate => Self::ALLOCATE,
            Self::Geometry { emit, cut, stream } => {
                Self::GEOMETRY | (cut as u16) << 4 | (emit as u16) << 5 | (stream as u16) << 8
            }
            Self::Done => Self::DONE,
        }
    }
}

/// What the `imm` of a freshly lifted `Op::Output` stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Slot {
    /// If `compressed`, the value is 16 bits, in a format that the target decides.
    Export {
        target: Target,
        component: u8,
        compressed: bool,
    },
    Message(Message),
}

impl Slot {
    const MESSAGE: u16 = 1 << 15;

    pub const fn number(self) -> u16 {
        match self {
            Self::Message(message) => Self::MESSAGE | message.immediate(),
            Self::Export { target, component, compressed } => {
                let target = match target {
                    Target::Mrt(index) => index,
                    Target::MrtZ => 8,
                    Target::Null => 9,
                    Target::Pos(index) => 12 + index,
                    Target::Prim => 20,
                    Target::Param(index) => 32 + index,
                };
                (target as u16) << 3 | (compressed as u16) << 2 | component as u16
            }
        }
    }

    /// The inverse of [`Slot::number`].
    pub fn from_number(number: u16) -> Self {
        if number & Self::MESSAGE != 0 {
            return Self::Message(Message::from_immediate(number).unwrap_or(Message::Done));
        }
        let target = match (number >> 3) as u8 {
            index @ 0..8 => Target::Mrt(index),
            8 => Target::MrtZ,
            index @ 12..20 => Target::Pos(index - 12),
            20 => Target::Prim,
            index @ 32.. => Target::Param(index - 32),
            _ => Target::Null,
        };
        Self::Export { target, component: number as u8 & 3, compressed: number & 4 != 0 }
    }
}

#[inline(never)]
pub(super) fn lift(l: &mut Lifter, export: &Export) {
    let exec = l.exec();
    if export.valid_mask {
        l.set(Register::Alive, exec);
    }
    if export.target == Target::Null {
        return;
    }
    let Export { target, compressed, .. } = *export;
    for component in 0..4 {
        // A compressed register is enabled as a whole.
        let enabling = if compressed { 3 << (component & 2) } else { 1 << component };
        if export.enable & enabling == 0 {
            continue;
        }
        let word = l.vgpr(export.src[usize::from(component >> u8::from(compressed))]);
        let value = if compressed { l.b.field(word, 16 * u32::from(component & 1), 16) } else { word };
        l.b.output(Slot::Export { target, component, compressed }.number(), exec, value);
    }
}
