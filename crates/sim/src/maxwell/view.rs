//! A warp as the debugger sees it.

use shaderlift_maxwell::isa::{Instruction, Opcode, Operand, Predicate, Register};
use shaderlift_maxwell::lift::{Flag, Unit, Variable};

use super::LANES;
use super::warp::{GUARD, Warp};
use crate::debug::{RegisterKind, Waiting, Watched};

/// Two masks, after the rows that the warp holds.
const ACTIVE: u16 = GUARD as u16 + 1;
const HELPERS: u16 = ACTIVE + 1;

/// Numbers for exports. Those below are the addresses of attributes.
pub(super) const PATCH: u16 = 0x1000;
/// Four for each target.
pub(super) const COLORS: u16 = 0x2000;
pub(super) const DEPTH: u16 = 0x3000;
pub(super) const SAMPLE_MASK: u16 = 0x3001;

fn describe(variable: Variable) -> (String, RegisterKind) {
    let flag = match variable {
        Variable::Register(number) => return (format!("R{number}"), RegisterKind::Vector),
        Variable::Predicate(number) => return (format!("P{number}"), RegisterKind::Mask),
        Variable::Flag(Flag::Zero) => "Z",
        Variable::Flag(Flag::Sign) => "S",
        Variable::Flag(Flag::Carry) => "C",
        Variable::Flag(Flag::Overflow) => "O",
    };
    (format!("CC.{flag}"), RegisterKind::Mask)
}

/// The registers of an instruction that the interpreter runs without the lifter.
pub(super) fn unlifted_registers(instruction: &Instruction) -> Vec<u16> {
    if matches!(Unit::of(instruction.opcode), Unit::Alu | Unit::Memory | Unit::Texture) {
        return Vec::new();
    }
    let is_wide = matches!(instruction.opcode, Opcode::ALD | Opcode::AST);
    let words = if is_wide { instruction.types[0].bits() as u8 / 32 } else { 1 };
    let [a, b, c] = [instruction.a, instruction.b, instruction.c].map(|source| match source.operand {
        Operand::Register(register) => register,
        _ => Register::ZERO,
    });
    let data = (0..words).flat_map(|word| [instruction.dst.plus(word), b.plus(word)]);
    let registers =
        data.chain([a, c, instruction.address.base]).filter(|&register| register != Register::ZERO);
    let predicate = Some(instruction.predicate_dst[0].index).filter(|&index| index != Predicate::TRUE.index);
    let variables =
        registers.map(|register| Variable::Register(register.0)).chain(predicate.map(Variable::Predicate));
    variables.map(|variable| variable.number() as u16).collect()
}

impl Watched for Warp {
    fn registers(&self) -> Vec<Option<(String, RegisterKind)>> {
        let masks = ["active", "helpers"].map(|name| Some((name.into(), RegisterKind::Mask)));
        Variable::all().map(describe).map(Some).chain([None]).chain(masks).collect()
    }

    fn masks(&self) -> &'static [u16] {
        &[ACTIVE, HELPERS]
    }

    fn read(&self, register: u16) -> Vec<u32> {
        let mask = match register {
            ACTIVE => self.flow.active,
            HELPERS => self.helpers,
            row => return self.registers[usize::from(row)][..LANES].to_vec(),
        };
        (0..LANES).map(|lane| mask >> lane & 1).collect()
    }

    fn stack(&self) -> Vec<Waiting> {
        self.flow.top_entries()
    }

    fn has_ended(&self) -> bool {
        self.flow.active == 0
    }

    fn export(&self, number: u16, bits: u32) -> Option<(String, u32)> {
        let name = match number {
            ..PATCH => format!("a[{number:#x}]"),
            PATCH..COLORS => format!("patch a[{:#x}]", number - PATCH),
            COLORS..DEPTH => crate::color_name(usize::from(number - COLORS) / 4, usize::from(number) % 4),
            DEPTH => "depth".into(),
            _ => "sample mask".into(),
        };
        Some((name, bits))
    }
}
