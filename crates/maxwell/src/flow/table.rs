//! Finds the table of a `BRX` or `JMX`, by slicing backwards along the path that led to it.
//!
//! The translated jump compares the word that it loaded with each entry. So a table that is too
//! long does no harm, unless it leads where no table can. The slice gives only an upper bound: a
//! compiler may have ruled out the last cases in another register, and then leaves them out.

use shaderlift_input::{ConstantWord, Finding};
use shaderlift_ir::{Code, Diagnostic};

use super::explore::{Explorer, Site, is_conditional, lost};
use super::neighbours::Table;
use super::stack::Stack;
use crate::isa::{
    Address, Condition, Instruction, Logic, Modifier, Opcode, Operand, Part, Predicate, Register, Source,
    Target,
};
use crate::lift::Unit;

/// How many instructions a slice looks back over.
const MAX_SLICE: usize = 256;
const MAX_ENTRIES: u32 = 1024;

/// `first + step × n`, for each n below `count`.
#[derive(Clone, Copy, Debug)]
struct Progression {
    first: u32,
    step: u32,
    count: Option<u32>,
}

impl Progression {
    const ANY: Self = Progression { first: 0, step: 1, count: None };

    fn up_to(last: u32) -> Self {
        Progression { count: last.checked_add(1).filter(|&count| count <= MAX_ENTRIES), ..Self::ANY }
    }

    fn constant(first: u32) -> Self {
        Progression { first, ..Self::up_to(0) }
    }

    fn scaled(self, factor: u32, addend: u32) -> Self {
        let first = self.first.wrapping_mul(factor).wrapping_add(addend);
        Progression { first, step: self.step.wrapping_mul(factor), ..self }
    }

    fn nth(self, n: u32) -> u32 {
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

/// The last value of `register` that a comparison at `path[at]` lets through.
fn compared_bound(path: &[Passed], at: usize, register: Register) -> Option<u32> {
    let compare = &path[at].0;
    let is_simple = compare.predicate == Predicate::TRUE && compare.logic == Logic::AND;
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
fn values(path: &[Passed], from: usize, register: Register) -> Progression {
    if register == Register::ZERO {
        return Progression::constant(0);
    }
    let end = definition(path, from, register);
    if let Some(last) = (from..end.unwrap_or(path.len())).find_map(|at| compared_bound(path, at, register)) {
        return Progression::up_to(last);
    }
    let Some(at) = end else { return Progression::ANY };
    let i = &path[at].0;
    let of = |source: Source| match source.operand {
        Operand::Register(register) if is_plain(source) && source.part != Part::Half(1) => {
            values(path, at + 1, register)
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
        (Opcode::SHR, Some(count @ ..32)) if !i.types[0].is_signed() => Progression::up_to(u32::MAX >> count),
        _ => Progression::ANY,
    }
}

fn definition(path: &[Passed], from: usize, register: Register) -> Option<usize> {
    (from..path.len()).find(|&at| path[at].0.dst == register)
}

/// The slot and the offsets of the words that a jump takes its target from.
fn locate(path: &[Passed]) -> Option<(u8, Progression)> {
    let words = |at: usize, Address { base, offset, slot }: Address| {
        (slot, values(path, at + 1, base).scaled(1, offset as u32))
    };
    let (mut at, mut register) = (0, path[0].0.a.register());
    if path[0].0.target == Target::Constant {
        return Some(words(0, path[0].0.address));
    }
    loop {
        at = definition(path, at + 1, register)?;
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

impl Explorer<'_> {
    /// The jump, and then the instructions before it, latest first.
    fn path_to(&self, jump: &Instruction) -> Vec<Passed> {
        let mut path = vec![(*jump, is_conditional(jump).then_some(true))];
        while path.len() < MAX_SLICE {
            let offset = path[path.len() - 1].0.offset;
            let above = offset.wrapping_sub(if offset % 32 == 8 { 16 } else { 8 });
            let runs_on = self.flow.instruction_at(above).filter(|i| Unit::of(i.opcode) != Unit::Control);
            let jumped = || self.flow.instruction_at(*self.came_from.get(&offset).unwrap_or(&above));
            let Some(&earlier) = runs_on.or_else(jumped) else { break };
            let is_branch = Unit::of(earlier.opcode) == Unit::Control && earlier.condition == Condition::T;
            path.push((earlier, is_branch.then_some(earlier.offset != above)));
        }
        path
    }

    fn constant_word(&self, slot: u8, offset: u32) -> Option<u32> {
        let Some((state, memory)) = self.surroundings.constants else {
            return self.surroundings.stated.word(ConstantWord { slot, offset });
        };
        let buffer = state.constant_buffer(slot).filter(|buffer| offset < buffer.size)?;
        memory.word(buffer.address + u64::from(offset))
    }

    /// Whether a word can be in a jump's table. Zeros after ptxas's lead to the entry point, from
    /// where the stack would grow for ever.
    fn may_be_entry(&mut self, jump: &Instruction, stack: Stack, word: u32) -> bool {
        let Site { offset: start, stack: at_start } = self.entry;
        self.destination(jump, word).is_ok_and(|offset| offset != start || stack == at_start)
    }

    /// The words at `offsets`, from the input or from the user.
    fn read_table(
        &mut self,
        jump: &Instruction,
        slot: u8,
        offsets: Progression,
        stack: Stack,
    ) -> Result<Vec<u32>, Diagnostic> {
        let name = format!("jump-table-{:#x}", jump.offset);
        let place = match offsets.count {
            Some(count) => {
                let end = offsets.nth(count - 1).wrapping_add(4);
                format!("bytes {:#x} to {end:#x} of constant buffer {slot}", offsets.first)
            }
            None => format!("the bytes from {:#x} on of constant buffer {slot}", offsets.first),
        };
        let found =
            (0..offsets.count.unwrap_or(MAX_ENTRIES)).map_while(|n| self.constant_word(slot, offsets.nth(n)));
        let mut words: Vec<u32> = found.collect();
        let end = self.table_ends.get(&jump.offset).copied().unwrap_or(u32::MAX);
        let is_own = |&(n, _): &(u32, &u32)| offsets.nth(n) < end;
        let valid = (0..)
            .zip(&words)
            .take_while(is_own)
            .take_while(|&(_, &word)| self.may_be_entry(jump, stack, word))
            .count();
        // A bad first word is kept, for the error that it gives.
        words.truncate(valid.max(usize::from(offsets.count.is_some())));
        if valid > 0 && offsets.count.is_some_and(|count| valid < count as usize) {
            let reason = format!("the index can reach {place}, but the table seems to end sooner");
            return self.surroundings.facts.decide(&name, Finding::assumed(words, reason));
        }
        if words.is_empty() {
            words = self.surroundings.facts.overruled(&name)?.unwrap_or_default();
        }
        if words.is_empty() {
            let message = format!("this jump's table is missing: it needs {place}");
            return Err(Diagnostic::error(Code::UnknownBranchTarget, message).help(format!(
                "bring a capture or the emulator's cache, or give those words as the fact `{name}`"
            )));
        }
        self.surroundings.facts.decide(&name, Finding::given(words, place))
    }

    /// The word from which an instruction with one target takes it.
    pub(super) fn constant_target(&mut self, jump: &Instruction) -> Result<u32, Diagnostic> {
        let offset = Progression::constant(jump.address.offset as u32);
        let words = self.read_table(jump, jump.address.slot, offset, self.entry.stack)?;
        Ok(words.first().copied().unwrap_or(0))
    }

    /// Each word that the jump may load, and where it leads.
    pub(super) fn table(&mut self, jump: &Instruction, stack: Stack) -> Result<Vec<(u32, u32)>, Diagnostic> {
        let path = self.path_to(jump);
        let mut words = match (locate(&path), values(&path, 1, jump.a.register())) {
            (Some((slot, offsets)), _) => {
                // An index of unknown scale still picks whole words.
                let offsets = Progression { step: offsets.step.max(4), ..offsets };
                let words = self.read_table(jump, slot, offsets, stack)?;
                if let Some(first_target) = words.first().and_then(|&word| self.destination(jump, word).ok())
                {
                    let (jump, bytes) =
                        (Site { offset: jump.offset, stack }, offsets.first..offsets.nth(words.len() as u32));
                    self.tables.push(Table { jump, slot, bytes, first_target });
                }
                words
            }
            (None, computed @ Progression { count: Some(count), .. }) => {
                (0..count).map(|n| computed.nth(n)).collect()
            }
            (None, _) => Vec::new(),
        };
        if words.is_empty() {
            return Err(lost("this jump's target comes from no table in a constant buffer")
                .help("function pointers are not translated; bring a shader that calls directly"));
        }
        words.sort_unstable();
        words.dedup();
        words.into_iter().map(|word| Ok((word, self.destination(jump, word)?))).collect()
    }
}
