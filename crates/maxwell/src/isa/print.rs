//! The disassembler, whose text is nvdisasm's but for spaces.

use std::fmt::{self, Display, Formatter};

use super::field::{Setting, bits};
use super::number::{Float, Signed, SystemRegister};
use super::slot::*;
use super::*;

impl Display for Register {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match *self {
            Self::ZERO => f.write_str("RZ"),
            Self(number) => write!(f, "R{number}"),
        }
    }
}

impl Display for Predicate {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.write_str(if self.negated { "!" } else { "" })?;
        match self.index {
            7 => f.write_str("PT"),
            index => write!(f, "P{index}"),
        }
    }
}

impl Display for Setting {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.write_str(match *self {
            Self::Flag(modifier) | Self::Mode(modifier) => modifier.name(),
            Self::Type(_, value) => value.name(),
            Self::Condition(condition) => condition.name(),
            Self::Logic(logic) | Self::PairLogic(logic) => logic.name(),
            Self::Rounding(rounding) => rounding.name(),
            Self::Surface(Dimension::Array1D) => "1D_ARRAY",
            Self::Surface(Dimension::Array2D) => "2D_ARRAY",
            Self::Texture(dimension) | Self::Surface(dimension) => dimension.name(),
            Self::Mask(mask, letters) => {
                return letters
                    .char_indices()
                    .filter(|(index, _)| mask >> index & 1 != 0)
                    .try_for_each(|(_, letter)| write!(f, "{letter}"));
            }
        })
    }
}

impl Display for Instruction {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        if self.guard != Predicate::TRUE {
            write!(f, "@{} ", self.guard)?;
        }
        write!(f, "{}{}", self.opcode.name(), self.row.ending)?;
        for setting in self.row.suffixes.iter().filter_map(|suffix| suffix.shown(self.word)) {
            write!(f, ".{setting}")?;
        }
        let mut separator = " ";
        for slot in self.row.operands {
            if slot.exists(self.word) && !(slot.optional && self.does_nothing(&slot.kind)) {
                f.write_str(separator)?;
                self.print_operand(&slot.kind, f)?;
                separator = ", ";
            }
        }
        Ok(())
    }
}

/// What `FSWZADD` does in each lane of a quad.
const QUAD_OPERATIONS: [&str; 4] = ["PP", "NP", "PN", "ZP"];

impl Instruction {
    fn source(&self, field: &SourceField) -> Source {
        [self.a, self.b, self.c][field.index]
    }

    fn does_nothing(&self, kind: &Kind) -> bool {
        match kind {
            Kind::Source(SourceField { origin: Origin::Immediate(Immediate::Mask), .. }) => {
                self.b.operand == Operand::Immediate(FULL_MASK)
            }
            Kind::Dst { .. } => self.dst == Register::ZERO,
            Kind::PredicateDst { index, .. } => self.predicate_dst[*index] == Predicate::TRUE,
            Kind::Predicate { .. } | Kind::PlainPredicate(_) => self.predicate == Predicate::TRUE,
            Kind::Source(field) => matches!(
                self.source(field).operand,
                Operand::Register(Register::ZERO) | Operand::Immediate(0)
            ),
            Kind::Address(_) => self.address.base == Register::ZERO && self.address.offset == 0,
            Kind::Number(bits, _) => bits.of(self.word) == 0,
            Kind::Mask(_) => self.mask == 15,
            Kind::Condition(_) => self.condition == Condition::T,
            _ => false,
        }
    }

    fn print_operand(&self, kind: &Kind, f: &mut Formatter<'_>) -> fmt::Result {
        match *kind {
            Kind::Dst { .. } => write!(f, "{}{}", self.dst, if self.sets_cc { ".CC" } else { "" }),
            Kind::Dst2 => self.dst2.fmt(f),
            Kind::PredicateDst { index, .. } => self.predicate_dst[index].fmt(f),
            Kind::Predicate { pair: Some(index), .. } => self.predicate_pair[index].fmt(f),
            Kind::Predicate { pair: None, .. } | Kind::PlainPredicate(_) => self.predicate.fmt(f),
            Kind::Source(ref field) => self.print_source(field, f),
            Kind::Address(field) | Kind::ConstantTarget(field) => self.print_address(field, f),
            Kind::Number(bits, notation) => print_number(bits.of(self.word), notation, f),
            Kind::Mask(_) => write!(f, "{:#x}", self.mask),
            Kind::Name(suffix) => suffix.shown(self.word).map_or(Ok(()), |setting| setting.fmt(f)),
            Kind::Condition(_) => write!(f, "CC.{}", self.condition.name()),
            Kind::Relative | Kind::Absolute => match self.target {
                Target::Offset(place) | Target::Absolute(place) => Signed(place).fmt(f),
                Target::None | Target::Constant => Ok(()),
            },
            Kind::Indirect { relative } => {
                self.a.register().fmt(f)?;
                match if relative { RELATIVE } else { WIDE }.signed(self.word) {
                    0 => Ok(()),
                    offset => write!(f, " {}", Signed(offset.into())),
                }
            }
        }
    }

    fn print_address(&self, field: AddressField, f: &mut Formatter<'_>) -> fmt::Result {
        let Address { base, offset, slot } = self.address;
        let signed = Signed(offset.into());
        match field.space {
            Space::Bare if offset == 0 => return base.fmt(f),
            Space::Bare if base == Register::ZERO => return signed.fmt(f),
            Space::Bare => return write!(f, "{base}, {signed}"),
            Space::Memory => {}
            Space::Attribute => f.write_str("a")?,
            Space::Constant => write!(f, "c[{slot:#x}]")?,
        }
        match (base, offset) {
            (_, 0) if field.has_base && self.target == Target::Constant => write!(f, "[{base}]"),
            (Register::ZERO, _) if field.space == Space::Constant => write!(f, "[{signed}]"),
            (_, 0) if field.has_base => write!(f, "[{base}]"),
            (Register::ZERO, _) => write!(f, "[{offset:#x}]"),
            _ => write!(f, "[{base}+{signed}]"),
        }
    }

    fn print_source(&self, field: &SourceField, f: &mut Formatter<'_>) -> fmt::Result {
        let source = self.source(field);
        let marked = |is_set: bool, mark: &'static str| if is_set { mark } else { "" };
        if let (Operand::Immediate(value), Origin::Immediate(immediate)) =
            (source.operand, field.origin.in_form(self.form))
        {
            if let Immediate::Magnitude(_) = immediate {
                return Signed(if source.negate { -1 } else { 1 } * i64::from(value)).fmt(f);
            }
            self.print_immediate(value, immediate, f)?;
            let marks = [
                marked(source.negate, ".NEG"),
                marked(source.absolute, ".ABS"),
                marked(source.invert, ".INV"),
            ];
            marks.iter().try_for_each(|mark| f.write_str(mark))?;
            return print_part(source.part, field.part, self.word, f);
        }
        let bar = marked(source.absolute, "|");
        write!(f, "{}{}{bar}", marked(source.negate, "-"), marked(source.invert, "~"))?;
        match source.operand {
            Operand::Constant { slot, offset } => write!(f, "c[{slot:#x}][{}]", Signed(offset.into()))?,
            _ => source.register().fmt(f)?,
        }
        print_part(source.part, field.part, self.word, f)?;
        f.write_str(bar)
    }

    fn print_immediate(&self, value: u32, immediate: Immediate, f: &mut Formatter<'_>) -> fmt::Result {
        match (immediate, self.types[1]) {
            (Immediate::Unsigned(bits) | Immediate::Magnitude(bits) | Immediate::SignedBits(bits), _) => {
                write!(f, "{:#x}", bits.of(self.word))
            }
            (Immediate::Signed(_) | Immediate::Typed(_), _) => Signed((value as i32).into()).fmt(f),
            (Immediate::Mask, _) => write!(f, "{value:#x}"),
            (Immediate::Double, _) | (Immediate::Converted, Type::F64) => Float::double(value).fmt(f),
            (Immediate::Converted, Type::F16) => Float::half(value as u16).fmt(f),
            (Immediate::Single(_) | Immediate::Converted, _) => Float::single(value).fmt(f),
            (Immediate::ShortHalves | Immediate::WideHalves, _) => {
                write!(f, "{}, {}", Float::half((value >> 16) as u16), Float::half(value as u16))
            }
        }
    }
}

fn print_part(part: Part, field: PartField, word: u64, f: &mut Formatter<'_>) -> fmt::Result {
    match (part, field) {
        (Part::Half(half), PartField::Pair(_)) => write!(f, ".H{half}_H{half}"),
        (Part::Half(half), PartField::WholeOrHalf(_)) => write!(f, ".H{half}"),
        (Part::F32, PartField::Pair(_)) => f.write_str(".F32"),
        (Part::Whole | Part::F32 | Part::Half(0) | Part::Byte(0), _) => Ok(()),
        (Part::Half(half), _) => write!(f, ".H{half}"),
        (Part::Byte(byte), _) => write!(f, ".B{byte}"),
        (Part::Bytes(_), _) if field.bits().of(word) == 4 => Ok(()),
        (Part::Bytes([x, y, z, w]), _) => write!(f, ".{w}{z}{y}{x}"),
    }
}

pub(super) fn print_number(value: u32, notation: Notation, f: &mut impl fmt::Write) -> fmt::Result {
    match notation {
        Notation::Hexadecimal | Notation::Count => write!(f, "{value:#x}"),
        Notation::SystemRegister => write!(f, "{}", SystemRegister(value)),
        Notation::QuadOperations => [6, 4, 2, 0]
            .iter()
            .try_for_each(|&start| f.write_str(QUAD_OPERATIONS[bits(start, 2).of(value.into()) as usize])),
        Notation::Scoreboard => write!(f, "SB{value}"),
        Notation::Scoreboards => {
            let mut separator = '{';
            for index in (0..6).rev().filter(|index| value >> index & 1 != 0) {
                write!(f, "{separator}{index}")?;
                separator = ',';
            }
            f.write_str("}")
        }
    }
}
