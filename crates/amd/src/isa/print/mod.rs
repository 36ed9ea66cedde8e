//! Prints instructions as LLVM's disassembler does.

mod immediate;
mod memory;
mod scalar;
mod vector;

use std::fmt::{self, Display, Write};

use super::{
    Cache, EXEC_HI, EXEC_LO, Fields, Info, InlineFloat, Instruction, M0, Opcode, Operand, Special, TTMP0,
    Type, VCC_HI, VCC_LO,
};

impl Display for Opcode {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl Display for Instruction {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(self.opcode.name())?;
        let mut printer = Printer { out, instruction: self, info: self.info(), separator: " " };
        match &self.fields {
            Fields::Salu(salu) => printer.salu(salu),
            Fields::Smem(smem) => printer.smem(smem),
            Fields::Valu(valu) => printer.valu(valu),
            Fields::Interp(interp) => printer.interp(interp),
            Fields::Ds(ds) => printer.ds(ds),
            Fields::Buffer(buffer) => printer.buffer(buffer),
            Fields::Flat(flat) => printer.flat(flat),
            Fields::Image(image) => printer.image(image),
            Fields::Export(export) => printer.export(export),
        }
    }
}

struct Printer<'a> {
    out: &'a mut dyn Write,
    instruction: &'a Instruction,
    info: &'static Info,
    /// What goes before the next operand.
    separator: &'static str,
}

impl Printer<'_> {
    fn item(&mut self, item: impl Display) -> fmt::Result {
        let separator = std::mem::replace(&mut self.separator, ", ");
        write!(self.out, "{separator}{item}")
    }

    fn typed(&self, operand: Operand, ty: Type) -> Typed {
        Typed { operand, ty, count: ty.dwords(self.instruction.wave64) }
    }

    /// Prints an operand, if there is one.
    fn operand(&mut self, operand: Operand, ty: Type) -> fmt::Result {
        if operand == Operand::None { Ok(()) } else { self.item(self.typed(operand, ty)) }
    }

    fn flag(&mut self, name: &str, set: bool) -> fmt::Result {
        if set { write!(self.out, " {name}") } else { Ok(()) }
    }

    /// Prints `name:value`, unless the value is zero.
    fn number(&mut self, name: &str, value: impl Into<i32>) -> fmt::Result {
        match value.into() {
            0 => Ok(()),
            value => write!(self.out, " {name}:{value}"),
        }
    }

    fn cache(&mut self, cache: Cache) -> fmt::Result {
        self.flag("glc", cache.glc)?;
        self.flag("slc", cache.slc)?;
        self.flag("dlc", cache.dlc)
    }
}

/// An operand with what is needed to print it. A missing operand prints as `off`.
struct Typed {
    operand: Operand,
    ty: Type,
    count: u8,
}

impl Typed {
    fn registers(operand: Operand, count: u8) -> Self {
        Self { operand, ty: Type::B32, count }
    }
}

impl Display for Typed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut range = |prefix: &str, first: u8| match self.count {
            0 | 1 => write!(f, "{prefix}{first}"),
            count => write!(f, "{prefix}[{first}:{}]", u32::from(first) + u32::from(count) - 1),
        };
        let name = match self.operand {
            Operand::None => "off",
            Operand::Null => "null",
            Operand::Sgpr(VCC_LO) if self.count == 2 => "vcc",
            Operand::Sgpr(VCC_LO) => "vcc_lo",
            Operand::Sgpr(VCC_HI) => "vcc_hi",
            Operand::Sgpr(M0) => "m0",
            Operand::Sgpr(EXEC_LO) if self.count == 2 => "exec",
            Operand::Sgpr(EXEC_LO) => "exec_lo",
            Operand::Sgpr(EXEC_HI) => "exec_hi",
            Operand::Sgpr(number @ TTMP0..) => return range("ttmp", number - TTMP0),
            Operand::Sgpr(number) => return range("s", number),
            Operand::Vgpr(number) => return range("v", number),
            Operand::Special(special) => special_name(special),
            Operand::Int(value) => return write!(f, "{value}"),
            Operand::Float(value) => return inline_float(f, value, self.ty),
            Operand::Literal(word) => return literal(f, word, self.ty),
        };
        f.write_str(name)
    }
}

fn special_name(special: Special) -> &'static str {
    match special {
        Special::SharedBase => "src_shared_base",
        Special::SharedLimit => "src_shared_limit",
        Special::PrivateBase => "src_private_base",
        Special::PrivateLimit => "src_private_limit",
        Special::PopsExitingWaveId => "src_pops_exiting_wave_id",
        Special::Vccz => "src_vccz",
        Special::Execz => "src_execz",
        Special::Scc => "src_scc",
        Special::LdsDirect => "src_lds_direct",
    }
}

fn inline_float(f: &mut fmt::Formatter<'_>, value: InlineFloat, ty: Type) -> fmt::Result {
    match (value, ty) {
        (_, Type::B16 | Type::I16) => write!(f, "{:#x}", value.f16_bits()),
        (InlineFloat::InverseTau, Type::B64 | Type::I64 | Type::F64) => f.write_str("0.15915494309189532"),
        (InlineFloat::InverseTau, _) => f.write_str("0.15915494"),
        _ => write!(f, "{:.1}", f64::from_bits(value.f64_bits())),
    }
}

/// Marks a literal that the assembler would otherwise turn into an inline constant.
fn literal(f: &mut fmt::Formatter<'_>, word: u32, ty: Type) -> fmt::Result {
    match inline_equal(word, ty) {
        Some(Operand::Float(value)) if ty == Type::F64 => inline_float(f, value, ty),
        Some(Operand::Int(value)) if ty == Type::F64 => write!(f, "{value}"),
        Some(_) => write!(f, "lit({word:#x})"),
        _ if ty.is_half() => write!(f, "{:#x}", word as u16),
        _ => write!(f, "{word:#x}"),
    }
}

/// The inline constant that has the value of a literal.
fn inline_equal(word: u32, ty: Type) -> Option<Operand> {
    let unsigned = if ty == Type::I64 { Type::B64 } else { ty };
    let value = Operand::Literal(word).constant(unsigned);
    let integer = Operand::Int((word as i8).clamp(-16, 64));
    let floats = InlineFloat::ALL.map(Operand::Float);
    let mask = if ty == Type::F16 { 0xffff } else { u64::MAX };
    let same =
        |inline: &Operand| inline.constant(ty).map(|bits| bits & mask) == value.map(|bits| bits & mask);
    std::iter::once(integer).chain(floats).find(same)
}
