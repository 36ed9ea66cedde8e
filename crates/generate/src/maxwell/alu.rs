//! Any arithmetic encoding of the tables, with random bits for its modifiers.
//!
//! Floats are small multiples of one half, so that every host computes them exactly. A float result is turned
//! into an integer at once, which drops the sign of a zero.

use std::sync::LazyLock;

use shaderlift_ir::Stage;
use shaderlift_maxwell::isa::{Encoding, Instruction, Opcode, Part, Type, assemble, decode, encodings};
use shaderlift_maxwell::lift::{Machine, Unit, lift_step};

use super::Generator;
use crate::script;

pub const FLOATS: &str = "BFE R12, R1, 0x414; I2F.F32.S32 R12, R12; FMUL R12, R12, 0.5; BFE R13, R1, 0x31b; \
    I2F.F32.S32 R13, R13; F2F.F16.F32 R14, R12; F2F.F16.F32 R15, R13; PRMT R14, R14, 0x5410, R15; \
    LOP32I.OR R15, R15, 0xb8000000";
pub const DOUBLES: &str = "F2F.F64.F32 R16, R12; F2F.F64.F32 R18, R13";
/// From `c[1][0x20]` on: the singles 1.5 and -2, the double 2.5, and the halves 3 and 3.
pub const CONSTANT_FLOATS: [u32; 5] = [0x3fc0_0000, 0xc000_0000, 0, 0x4004_0000, 0x4200_4200];

static ENCODINGS: LazyLock<Vec<Encoding>> = LazyLock::new(|| {
    // Hosts may compute the first two differently, and the others see other lanes.
    let left_out = [Opcode::MUFU, Opcode::RRO, Opcode::SHFL, Opcode::VOTE, Opcode::FSWZADD];
    encodings().filter(|it| Unit::of(it.opcode) == Unit::Alu && !left_out.contains(&it.opcode)).collect()
});

#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    Integer,
    Half,
    Single,
    Double,
}

impl Kind {
    fn of(ty: Type) -> Self {
        match ty {
            Type::F16 => Self::Half,
            Type::F32 => Self::Single,
            Type::F64 => Self::Double,
            _ => Self::Integer,
        }
    }
}

/// What an instruction reads, and what it leaves that may be a zero of either sign.
fn kinds(instruction: &Instruction) -> (Kind, Kind) {
    use Opcode::*;
    let [result, source, _] = instruction.types.map(Kind::of);
    match instruction.opcode {
        FADD | FMUL | FFMA | FMNMX | FCMP => (Kind::Single, Kind::Single),
        FSET | FSETP | FCHK => (Kind::Single, Kind::Integer),
        DADD | DMUL | DFMA | DMNMX => (Kind::Double, Kind::Double),
        DSET | DSETP => (Kind::Double, Kind::Integer),
        HADD2 | HMUL2 | HFMA2 if instruction.has(shaderlift_maxwell::isa::Modifier::F32) => {
            (Kind::Half, Kind::Single)
        }
        HADD2 | HMUL2 | HFMA2 => (Kind::Half, Kind::Half),
        HSET2 | HSETP2 => (Kind::Half, Kind::Integer),
        F2F | F2I => (source, result),
        _ => (Kind::Integer, Kind::Integer),
    }
}

/// Whether the text is of an instruction that is translated, and without a warning.
fn is_translated(text: &str) -> bool {
    let instruction = assemble(text).ok().and_then(|words| decode(words[1], 8).ok());
    let machine = Machine { stage: Stage::Compute, texture_handle_slot: 0 };
    instruction.is_some_and(|it| lift_step(&it, machine).is_ok_and(|step| step.warnings.is_empty()))
}

impl Generator {
    pub(super) fn operation(&mut self) {
        let (text, result) = loop {
            let encoding = self.script.pick(&ENCODINGS);
            // Each encoding gets many tries, so that those with many reserved values are no rarer.
            if let Some(found) = (0..20).find_map(|_| self.draft(encoding)) {
                break found;
            }
        };
        let (before, after) = match result {
            Kind::Integer => return self.script.emit(text),
            Kind::Single => ("MOV R8, R13", ""),
            Kind::Double => ("MOV R8, R16; MOV R9, R17", "F2F.F32.F64 R8, R8; "),
            Kind::Half => ("MOV R8, R15", "F2F.F32.F16 R9, R8.H1; F2F.F32.F16 R8, R8; FFMA R8, R9, 4, R8; "),
        };
        let x = self.register();
        self.script.emit(format!(
            "{before}; {text}; {after}FMUL R8, R8, 256; F2I.S32.F32 R8, R8; LOP.XOR {x}, {x}, R8"
        ));
    }

    /// The text of a random word, with the program's registers in place of its own.
    fn draft(&mut self, encoding: Encoding) -> Option<(String, Kind)> {
        const ALWAYS: u64 = 7 << 16;
        let random = &mut self.script.random;
        let mut bits = random.u64(..) & if random.bool() { random.u64(..) } else { !0 };
        if random.bool() {
            bits = bits & !(0x7_ffff << 20) | u64::from(script::word(random) & 0x7_ffff) << 20;
        }
        let instruction = decode((bits & !(15 << 16) | ALWAYS) & !encoding.mask | encoding.value, 8).ok()?;
        let (text, (source, result)) = (instruction.to_string(), kinds(&instruction));
        if !self.has_doubles && (source == Kind::Double || text.contains("F64")) {
            return None;
        }
        let (mnemonic, operands) = text.split_once(' ')?;
        let mut has_result =
            !mnemonic.contains("SETP") && !matches!(instruction.opcode, Opcode::R2P | Opcode::FCHK);
        let is_broadcast = [instruction.b.part, instruction.c.part].contains(&Part::F32);
        let mut dst = None;
        let mut rewritten = Vec::new();
        for operand in operands.split(',').map(str::trim) {
            let start = operand.find(|letter: char| !"-|~!".contains(letter))?;
            let length = operand[start..].find(['.', '|']).unwrap_or(operand.len() - start);
            let (name, mut suffix) = operand[start..].split_at(length);
            let kind = if suffix.contains("F32") { Kind::Single } else { source };
            let name = match name.as_bytes() {
                b"PT" | b"PR" | b"CC" => name,
                [b'P', ..] => self.predicate(),
                [b'R', ..] if std::mem::take(&mut has_result) => {
                    // The flags of a float would show the sign of a zero.
                    suffix = if result == Kind::Integer { suffix } else { "" };
                    *dst.insert(if result == Kind::Integer { self.register() } else { "R8" })
                }
                // Beside a 32-bit immediate, the addend is the result's register.
                [b'R', ..] if mnemonic.contains("32I") && rewritten.len() > 2 => dst?,
                [b'R', ..] => self.source(kind),
                [b'c', ..] => {
                    self.constant(if kind == Kind::Half && is_broadcast { Kind::Single } else { kind })
                }
                _ if source == Kind::Integer => name,
                _ => {
                    suffix = "";
                    self.script.pick(&["0", "0.5", "1", "1.5", "2", "3"])
                }
            };
            let prefix =
                if suffix.contains('|') { &operand[..start] } else { operand[..start].trim_end_matches('|') };
            rewritten.push(format!("{prefix}{name}{suffix}"));
        }
        let text = format!("{}{mnemonic} {}", self.guard(), rewritten.join(", "));
        is_translated(&text).then_some((text, result))
    }

    fn source(&mut self, kind: Kind) -> &'static str {
        match kind {
            _ if self.script.one_in(10) => "RZ",
            Kind::Integer => self.register(),
            Kind::Single => self.script.pick(&["R12", "R13"]),
            Kind::Half => self.script.pick(&["R14", "R15"]),
            Kind::Double => self.script.pick(&["R16", "R18"]),
        }
    }

    fn constant(&mut self, kind: Kind) -> &'static str {
        match kind {
            Kind::Integer => {
                self.script.pick(&["c[0x1][0x0]", "c[0x1][0x8]", "c[0x1][0x10]", "c[0x1][0x18]"])
            }
            Kind::Single => self.script.pick(&["c[0x1][0x20]", "c[0x1][0x24]"]),
            Kind::Double => "c[0x1][0x28]",
            Kind::Half => "c[0x1][0x30]",
        }
    }

    /// A chain of `XMAD` as compilers write it for a product, or with one thing changed.
    pub(super) fn multiply_by_parts(&mut self) {
        let [result, x, y, z] = [(); 4].map(|()| self.register());
        let mut chain = match self.script.random.u32(..3) {
            0 => format!(
                "XMAD R8, {x}, {y}, {z}; XMAD.MRG R9, {x}, {y}.H1, RZ; XMAD.PSL.CBCC {result}, {x}.H1, R9.H1, R8"
            ),
            1 => format!(
                "XMAD R8, {x}, {y}, {z}; XMAD.PSL R8, {x}, {y}.H1, R8; XMAD.PSL {result}, {x}.H1, {y}, R8"
            ),
            _ => format!("XMAD R8, {x}, 1000, {z}; XMAD.PSL {result}, {x}.H1, 1000, R8"),
        };
        let changes = [
            (".H1", ""),
            (".PSL", ""),
            (".CBCC", ".CHI"),
            ("XMAD", "XMAD.S16.U16"),
            (", RZ", ", R0"),
            (x, y),
        ];
        if self.script.one_in(2) {
            let (from, to) = self.script.pick(&changes);
            chain = chain.replacen(from, to, 1);
        }
        let parts: Vec<String> = match self.script.one_in(3) {
            true => chain.split("; ").map(|part| format!("{}{part}", self.guard())).collect(),
            false => vec![chain],
        };
        self.script.emit(format!("MOV R8, {z}; MOV R9, {y}; {}", parts.join("; ")));
    }
}
