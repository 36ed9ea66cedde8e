//! Direct-indexed maps from opcode numbers to opcodes, built at compile time.

use crate::isa::{Chip, Encoding, Flags, Opcode};

/// Each encoding has this many slots, but for VOP3, which comes last and has four times as many.
const SLOTS: usize = 256;
const ENCODINGS: usize = Encoding::Exp as usize + 1;

pub(super) struct Lookup([Option<Opcode>; (ENCODINGS + 4) * SLOTS]);

static KNOWN: [Lookup; Chip::ALL.len()] =
    [Lookup::new(&[Chip::Gfx1010]), Lookup::new(&[Chip::Gfx1013]), Lookup::new(&[Chip::Gfx1030])];
static UNKNOWN: Lookup = Lookup::new(&[Chip::Gfx1030, Chip::Gfx1010, Chip::Gfx1013]);

impl Lookup {
    pub(super) fn of(chip: Option<Chip>) -> &'static Self {
        chip.map_or(&UNKNOWN, |chip| &KNOWN[chip as usize])
    }

    /// The union of `chips`. Where they disagree, the last wins.
    const fn new(mut chips: &[Chip]) -> Self {
        let mut slots = [None; _];
        while let [chip, later @ ..] = chips {
            let mut opcodes = Opcode::ALL;
            while let [opcode, rest @ ..] = opcodes {
                let info = opcode.info();
                if let Some(number) = info.number(*chip) {
                    slots[slot(info.encoding, number as u32)] = Some(*opcode);
                    if let Some(base) = info.encoding.vop3_base()
                        && !info.has(Flags::NO_VOP3)
                    {
                        slots[slot(Encoding::Vop3, (base + number) as u32)] = Some(*opcode);
                    }
                }
                opcodes = rest;
            }
            chips = later;
        }
        Self(slots)
    }

    pub(super) fn get(&self, encoding: Encoding, number: u32) -> Option<Opcode> {
        self.0[slot(encoding, number)]
    }
}

const fn slot(encoding: Encoding, number: u32) -> usize {
    let row = match encoding {
        Encoding::Vop3 => ENCODINGS,
        _ => encoding as usize,
    };
    row * SLOTS + number as usize
}
