//! Finds where a `BRX` or `JMX` takes its target from, by slicing backwards from it.

use super::explore::{Explorer, is_conditional};
use super::ways::{may_write, offset_above};
use crate::isa::{
    Address, Condition, Instruction, Logic, Modifier, Opcode, Operand, Part, Predicate, Register, Source,
    Target,
};
use crate::lift::Unit;

/// How many instructions a slice looks back over.
const MAX_SLICE: usize = 256;
pub(super) const MAX_ENTRIES: u32 = 1024;

/// `first + step × n`, for each n below `count`.
#[derive(Clone, Copy, Debug)]
pub(super) struct Progression {
    pub first: u32,
    pub step: u32,
    pub count: Option<u32>,
}

impl Progression {
    const ANY: Self = Progression { first: 0, step: 1, count: None };

    fn up_to(last: u32) -> Self {
        Progression { count: last.checked_add(1).filter(|&count| count <= MAX_ENTRIES), ..Self::ANY }
    }

    pub fn constant(first: u32) -> Self {
        Progression { first, ..Self::up_to(0) }
    }

    fn scaled(self, factor: u32, addend: u32) -> Self {
        let first = self.first.wrapping_mul(factor).wrapping_add(addend);
        Progression { first, step: self.step.wrapping_mul(factor), ..self }
    }

    pub fn nth(self, n: u32) -> u32 {
        self.first.wrapping_add(self.step.wrapping_mul(n))
    }
}

/// An instruction on the path, and for a conditional transfer, whether its guard held there.
type Passed = (Instruction, Option<bool>);

fn is_plain(source: Source) -> bool {
    !(source.negate || source.invert || source.absolute)
}

fn constant_of(source: Source) -> Option<u32> {
    match source.operand {
        Operand::Immediate(bits) if is_plain(source) => Some(bits),
        Operand::Register(Register::ZERO) if is_plain(source) => Some(0),
        _ => None,
    }
}

pub(super) struct Slice<'e, 'a> {
    explorer: &'e Explorer<'a>,
    /// The jump, and then the instructions of one path to it, latest first.
    path: Vec<Passed>,
    /// How many of those are on every path.
    common: usize,
}

impl<'e, 'a> Slice<'e, 'a> {
    pub fn new(explorer: &'e Explorer<'a>, jump: &Instruction) -> Self {
        let Explorer { flow, came_from, ways, .. } = explorer;
        let mut path = vec![(*jump, is_conditional(jump).then_some(true))];
        while path.len() < MAX_SLICE {
            let offset = path[path.len() - 1].0.offset;
            let above = offset_above(offset);
            let runs_on = flow.instruction_at(above).filter(|i| Unit::of(i.opcode) != Unit::Control);
            let jumped = || flow.instruction_at(*came_from.get(&offset).unwrap_or(&above));
            let Some(&earlier) = runs_on.or_else(jumped) else { break };
            let is_branch = Unit::of(earlier.opcode) == Unit::Control && earlier.condition == Condition::T;
            path.push((earlier, is_branch.then_some(earlier.offset != above)));
        }
        let join = path.iter().position(|passed| ways.is_join(&flow.words, passed.0.offset));
        Slice { explorer, common: join.map_or(path.len(), |last| last + 1), path }
    }

    /// The last value of `register` that a comparison at `path[at]` lets through.
    fn compared_bound(&self, at: usize, register: Register) -> Option<u32> {
        let (path, compare) = (&self.path, &self.path[at].0);
        let is_simple = compare.guard == Predicate::TRUE
            && compare.predicate == Predicate::TRUE
            && compare.logic == Logic::AND;
        if compare.opcode != Opcode::ISETP || compare.a.register() != register || !is_simple {
            return None;
        }
        let index = compare.predicate_dst[0].index;
        let mut later = path[..at].iter().rev().take_while(|passed| passed.0.predicate_dst[0].index != index);
        let holds = later.find_map(|(transfer, held)| {
            held.filter(|_| transfer.guard.index == index).map(|held| held != transfer.guard.negated)
        })?;
        let limit = constant_of(compare.b)?;
        match (compare.condition, holds) {
            (Condition::GT, false) | (Condition::LE, true) => Some(limit),
            (Condition::GE, false) | (Condition::LT, true) => limit.checked_sub(1),
            _ => None,
        }
    }

    /// The values that a register may hold after the instructions of `path[from..]`, latest first.
    pub fn values(&self, from: usize, register: Register) -> Progression {
        if register == Register::ZERO {
            return Progression::constant(0);
        }
        let written = (from..self.path.len()).find(|&at| may_write(&self.path[at].0, register));
        let mut comparisons = from..written.unwrap_or(usize::MAX).min(self.common);
        if let Some(last) = comparisons.find_map(|at| self.compared_bound(at, register)) {
            return Progression::up_to(last);
        }
        let Some(at) = self.definition(from, register) else { return Progression::ANY };
        let i = &self.path[at].0;
        let of = |source: Source| match source.operand {
            Operand::Register(register) if is_plain(source) && source.part != Part::Half(1) => {
                self.values(at + 1, register)
            }
            _ => constant_of(source).map_or(Progression::ANY, Progression::constant),
        };
        match (i.opcode, constant_of(i.b)) {
            (Opcode::MOV, _) => of(i.b),
            (Opcode::SHL, Some(count @ ..32)) => of(i.a).scaled(1 << count, 0),
            (Opcode::ISCADD, Some(addend)) => of(i.a).scaled(1 << (i.immediate & 31), addend),
            (Opcode::IADD, Some(addend)) => of(i.a).scaled(1, addend),
            (Opcode::IMUL, Some(factor)) if !i.has(Modifier::HI) => of(i.a).scaled(factor, 0),
            (Opcode::IMNMX, Some(last)) if i.predicate == Predicate::TRUE => Progression::up_to(last),
            (Opcode::IMNMX, Some(0)) => of(i.a),
            (Opcode::LOP, Some(mask @ 1..)) if i.logic == Logic::AND => {
                Progression::up_to(mask >> mask.trailing_zeros()).scaled(1 << mask.trailing_zeros(), 0)
            }
            (Opcode::BFE, Some(field)) if !i.types[0].is_signed() => {
                Progression::up_to((1 << (field >> 8 & 0xff).min(31)) - 1)
            }
            (Opcode::SHR, Some(count @ ..32)) if !i.types[0].is_signed() => {
                Progression::up_to(u32::MAX >> count)
            }
            _ => Progression::ANY,
        }
    }

    /// The instruction of `path[from..]` that gives a register its value, if no other can.
    fn definition(&self, from: usize, register: Register) -> Option<usize> {
        let Slice { explorer, path, common } = self;
        let at = (from..path.len()).find(|&at| may_write(&path[at].0, register))?;
        let (writer, user) = (&path[at].0, &path[from - 1].0);
        let runs = writer.guard == Predicate::TRUE || writer.guard == path[0].0.guard && at < *common;
        let is_only = || {
            at < *common
                || explorer.ways.is_only_writer(&explorer.flow.words, writer.offset, register, user.offset)
        };
        (writer.dst == register && runs && is_only()).then_some(at)
    }

    /// The slot and the offsets of the words that a jump takes its target from.
    pub fn locate(&self) -> Option<(u8, Progression)> {
        let path = &self.path;
        let words = |at: usize, Address { base, offset, slot }: Address| {
            (slot, self.values(at + 1, base).scaled(1, offset as u32))
        };
        let (mut at, mut register) = (0, path[0].0.a.register());
        if path[0].0.target == Target::Constant {
            return Some(words(0, path[0].0.address));
        }
        loop {
            at = self.definition(at + 1, register)?;
            let i = &path[at].0;
            match (i.opcode, i.b.operand) {
                (Opcode::LDC, _) if i.types[0].bits() == 32 => return Some(words(at, i.address)),
                (Opcode::MOV, Operand::Constant { slot, offset }) => {
                    return Some((slot, Progression::constant(offset as u32)));
                }
                (Opcode::MOV, Operand::Register(source)) => register = source,
                _ => return None,
            }
        }
    }
}
