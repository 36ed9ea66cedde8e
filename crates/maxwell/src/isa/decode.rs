//! From a word to an [`Instruction`].

use std::fmt;

use super::field::{Form, Row, Setting, Suffix, bits};
use super::modifier::Modifiers;
use super::slot::*;
use super::*;

/// The word is not an sm_53 instruction, or gives a field a reserved value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct DecodeError {
    pub word: u64,
    pub offset: u32,
    /// The opcode, if that much was recognised.
    pub opcode: Option<Opcode>,
}

impl fmt::Display for DecodeError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.opcode {
            Some(opcode) => {
                write!(f, "{:#018x} is {} with a reserved value in a field", self.word, opcode.name())
            }
            None => write!(f, "{:#018x} is not an sm_53 instruction", self.word),
        }
    }
}

impl std::error::Error for DecodeError {}

/// Where execution goes on from `offset`: every fourth word schedules the three after it.
pub const fn instruction_offset(offset: u32) -> u32 {
    if offset.is_multiple_of(32) { offset + 8 } else { offset }
}

/// Decodes the word that lies `offset` bytes after the first scheduling word.
#[inline]
pub fn decode(word: u64, offset: u32) -> Result<Instruction, DecodeError> {
    let mut instruction = Instruction::BLANK;
    instruction.fill(word, offset).map(|()| instruction)
}

/// Fills in an instruction that has its word and its form, given the number of its row.
type Reader = fn(&mut Instruction, u8) -> Option<()>;

macro_rules! readers {
    ($($high:literal)*) => { [$(readers!($high: 0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15)),*] };
    ($high:literal: $($low:literal)*) => { [$(reader::<{ 16 * $high + $low }>()),*] };
}

static READERS: [[Reader; 16]; tables::MAX_ROWS / 16] = readers!(0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15);

/// The rows that most code is made of get a reader of their own, with the table folded into it.
const fn reader<const NUMBER: usize>() -> Reader {
    if const { is_common(NUMBER) } { read_common::<NUMBER> } else { read_any }
}

const fn is_common(number: usize) -> bool {
    use Opcode::*;
    let Some(row) = tables::numbered(number) else { return false };
    matches!(row.opcode, FADD | FMUL | FFMA | FMNMX | FSETP | MUFU | MOV | SEL | I2F | F2I)
        || matches!(row.opcode, IADD | IADD3 | ISCADD | ISETP | LOP | LOP3 | SHL | SHR | SHF | BFE | XMAD)
        || matches!(row.opcode, LDC | LDG | STG | LDS | STS | ALD | AST | IPA | S2R | BRA | EXIT | NOP)
}

fn read_any(instruction: &mut Instruction, number: u8) -> Option<()> {
    let row = tables::numbered(number.into())?;
    instruction.start(row)?;
    row.suffixes.iter().try_for_each(|suffix| instruction.read_listed(suffix))?;
    row.operands.iter().try_for_each(|slot| instruction.read_slot(slot))
}

fn read_common<const NUMBER: usize>(instruction: &mut Instruction, _: u8) -> Option<()> {
    let row = const { tables::numbered(NUMBER) }?;
    instruction.start(row)?;
    // A loop would not be unrolled.
    macro_rules! read_each {
        ($list:ident, $read:ident) => {
            const { assert!(!is_common(NUMBER) || tables::numbered(NUMBER).unwrap().$list.len() <= 10) };
            read_each!($list, $read, 0 1 2 3 4 5 6 7 8 9)
        };
        ($list:ident, $read:ident, $($place:literal)*) => {$(
            if const { matches!(tables::numbered(NUMBER), Some(row) if $place < row.$list.len()) } {
                instruction.$read(&row.$list[$place])?;
            }
        )*};
    }
    read_each!(suffixes, read_listed);
    read_each!(operands, read_slot);
    Some(())
}

pub(super) fn register(word: u64, start: u8) -> Register {
    Register(register_at(start).of(word) as u8)
}

fn predicate(word: u64, start: u8) -> Predicate {
    Predicate { index: bits(start, 3).of(word) as u8, negated: field::set(word, start + 3) }
}

impl Instruction {
    /// What [`Instruction::fill`] starts from.
    pub(crate) const BLANK: Self = Self {
        word: 0,
        offset: 0,
        row: tables::numbered(0).unwrap(),
        form: Form::Register,
        opcode: Opcode::NOP,
        guard: Predicate::TRUE,
        dst: Register::ZERO,
        dst2: Register::ZERO,
        predicate_dst: [Predicate::TRUE; 2],
        sets_cc: false,
        a: Source::ZERO,
        b: Source::ZERO,
        c: Source::ZERO,
        predicate: Predicate::TRUE,
        predicate_pair: [Predicate::TRUE; 2],
        address: Address { base: Register::ZERO, offset: 0, slot: 0 },
        target: Target::None,
        immediate: 0,
        mask: 15,
        mode: Modifier::NONE,
        types: [Type::U32; 3],
        condition: Condition::T,
        logic: Logic::AND,
        pair_logic: Logic::AND,
        rounding: Rounding::RN,
        dimension: Dimension::D2,
        modifiers: Modifiers::NONE,
    };

    /// Decodes into a blank instruction, which is large enough that it should lie where it will stay.
    #[inline]
    pub(crate) fn fill(&mut self, word: u64, offset: u32) -> Result<(), DecodeError> {
        let error = |opcode| DecodeError { word, offset, opcode };
        let (number, form) = tables::find(word).ok_or(error(None))?;
        (self.word, self.offset, self.form) = (word, offset, form);
        READERS.as_flattened()[usize::from(number)](self, number).ok_or_else(|| error(Some(self.opcode)))
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn start(&mut self, row: &'static Row) -> Option<()> {
        (self.row, self.opcode) = (row, row.opcode);
        if row.guarded {
            self.guard = predicate(self.word, GUARD);
        }
        row.requires.is_none_or(|test| test(self.word)).then_some(())
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn read_listed(&mut self, suffix: &Suffix) -> Option<()> {
        let is_idle = suffix.is_idle_at_zero && suffix.bits.is_zero(self.word);
        if is_idle || !suffix.exists(self.word) { Some(()) } else { self.read_suffix(suffix) }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn read_slot(&mut self, slot: &Slot) -> Option<()> {
        if slot.exists(self.word) { self.read_operand(&slot.kind) } else { Some(()) }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn read_suffix(&mut self, suffix: &Suffix) -> Option<()> {
        match suffix.meaning(suffix.bits.of(self.word))? {
            Setting::Flag(Modifier::NONE) => {}
            Setting::Flag(modifier) => self.modifiers.insert(modifier),
            Setting::Mode(modifier) => {
                self.mode = modifier;
                self.modifiers.insert(modifier);
            }
            Setting::Type(index, value) => self.types[index] = value,
            Setting::Condition(condition) => self.condition = condition,
            Setting::Logic(logic) => self.logic = logic,
            Setting::PairLogic(logic) => self.pair_logic = logic,
            Setting::Rounding(rounding) => self.rounding = rounding,
            Setting::Texture(dimension) | Setting::Surface(dimension) => self.dimension = dimension,
            Setting::Mask(mask, _) => self.mask = mask,
        }
        Some(())
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn read_operand(&mut self, kind: &Kind) -> Option<()> {
        let (word, offset) = (self.word, self.offset);
        let relative = || Target::Offset(i64::from(offset) + 8 + i64::from(RELATIVE.signed(word)));
        match *kind {
            Kind::Dst { cc } => {
                self.dst = register(word, 0);
                self.sets_cc = !cc.is_zero(word);
            }
            Kind::Dst2 => self.dst2 = register(word, 28),
            Kind::PredicateDst { index, bits, flip } => {
                self.predicate_dst[index] = Predicate::new((bits.of(word) ^ flip) as u8)
            }
            Kind::Predicate { pair: Some(index), start } => {
                self.predicate_pair[index] = predicate(word, start)
            }
            Kind::Predicate { pair: None, start } => self.predicate = predicate(word, start),
            Kind::PlainPredicate(start) => self.predicate = Predicate::new(bits(start, 3).of(word) as u8),
            Kind::Source(ref field) => {
                let source = self.read_source(field)?;
                match field.index {
                    0 => self.a = source,
                    1 => self.b = source,
                    _ => self.c = source,
                }
            }
            Kind::Address(field) => {
                self.read_address(field);
                self.a.operand = Operand::Register(self.address.base);
            }
            Kind::Number(_, Notation::Scoreboard | Notation::Count | Notation::Scoreboards) => {}
            Kind::Number(bits, _) => self.immediate = bits.of(word),
            Kind::Mask(bits) => self.mask = bits.of(word) as u8,
            Kind::Name(ref suffix) => self.read_suffix(suffix)?,
            Kind::Condition(bits) => self.condition = *Condition::ALL.get(bits.of(word) as usize)?,
            Kind::Relative => self.target = relative(),
            Kind::Absolute => self.target = Target::Absolute(WIDE.of(word).into()),
            Kind::Indirect { relative: is_relative } => {
                self.a.operand = Operand::Register(register(word, 8));
                self.target =
                    if is_relative { relative() } else { Target::Absolute(WIDE.signed(word).into()) };
            }
            Kind::ConstantTarget(field) => {
                self.read_address(field);
                self.target = Target::Constant;
            }
        }
        Some(())
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn read_address(&mut self, field: AddressField) {
        if field.has_base {
            self.address.base = register(self.word, 8);
        }
        if field.space == Space::Constant {
            self.address.slot = ADDRESS_SLOT.of(self.word) as u8;
        }
        // Without a register, the offset is the address itself, which has no sign.
        let offset = match (self.address.base, field.space) {
            (Register::ZERO, Space::Memory) => field.offset.of(self.word) as i32,
            (Register::ZERO, Space::Attribute | Space::Bare) => field.offset.of(self.word) as i32 & 0x3ff,
            _ => field.offset.signed(self.word),
        };
        self.address.offset = offset << field.shift;
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn read_source(&self, field: &SourceField) -> Option<Source> {
        let word = self.word;
        let operand = match field.origin.in_form(self.form) {
            Origin::Register(start) => Operand::Register(register(word, start)),
            Origin::After(count) => Operand::Register(register(word, 20).plus(count)),
            Origin::Constant => Operand::Constant {
                slot: CONSTANT_SLOT.of(word) as u8,
                offset: CONSTANT_OFFSET.signed(word) << 2,
            },
            Origin::Immediate(immediate) => Operand::Immediate(self.read_immediate(immediate)),
            Origin::Zero | Origin::Second(_) | Origin::Third => Operand::Register(Register::ZERO),
        };
        Some(Source {
            operand,
            part: match field.part {
                PartField::None => Part::Whole,
                part => self.read_part(part, part.bits().of(word) as u8)?,
            },
            absolute: !field.absolute.is_zero(word),
            negate: !field.negate.is_zero(word) && !self.has(Modifier::PO),
            invert: !field.invert.is_zero(word),
        })
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn read_immediate(&self, immediate: Immediate) -> u32 {
        let word = self.word;
        match immediate {
            Immediate::Typed(bits) if self.types[1].is_signed() => bits.signed(word) as u32,
            Immediate::Unsigned(bits) | Immediate::Magnitude(bits) | Immediate::Typed(bits) => bits.of(word),
            Immediate::Signed(bits) | Immediate::SignedBits(bits) => bits.signed(word) as u32,
            Immediate::Single(bits) => bits.of(word) << (32 - bits.width()),
            Immediate::Converted if self.types[1] == Type::F16 => bits(20, 16).of(word) * 0x1_0001,
            Immediate::Double | Immediate::Converted => SHORT.of(word) << 12,
            Immediate::ShortHalves => SHORT_HALVES[0].of(word) << 6 | SHORT_HALVES[1].of(word) << 22,
            Immediate::Mask => SHORT.of(word),
            Immediate::WideHalves => WIDE.of(word),
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn read_part(&self, field: PartField, value: u8) -> Option<Part> {
        Some(match (field, value) {
            (PartField::None, _)
            | (PartField::Pair(_) | PartField::WholeOrHalf(_), 0)
            | (PartField::Video(_), 6) => Part::Whole,
            (PartField::Broadcast, _) | (PartField::Pair(_), 1) => Part::F32,
            (PartField::Pair(_), _) => Part::Half(value - 2),
            (PartField::Half(_), _) => Part::Half(value),
            (PartField::WholeOrHalf(_), 1 | 2) => Part::Half(value - 1),
            (PartField::Byte(_), _) | (PartField::Video(_), 0..4) => Part::Byte(value),
            (PartField::Video(_), 4 | 5) => Part::Half(value - 4),
            (PartField::WholeOrHalf(_) | PartField::Video(_), _) => return None,
            (PartField::Converted, _) => match (self.types[1].bits(), value) {
                (16, 0 | 2) => Part::Half(value / 2),
                (16, _) => return None,
                (32 | 64, 0) => Part::Whole,
                _ => Part::Byte(value),
            },
            (PartField::ConvertedHalf, 0) if self.types[1] != Type::F16 => Part::Whole,
            (PartField::ConvertedHalf, _) => Part::Half(value),
            (PartField::Bytes(_, orders), _) => {
                let order = *orders.get(usize::from(value))?;
                Part::Bytes([0, 4, 8, 12].map(|shift| (order >> shift & 7) as u8))
            }
        })
    }
}
