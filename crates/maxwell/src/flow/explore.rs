//! Follows every path from the entry point, decoding each instruction once.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use rustc_hash::FxHashMap;
use shaderlift_input::Finding;
use shaderlift_ir::{Code, Diagnostic};

use super::neighbours::{Ends, Table, ends_at_neighbours};
use super::stack::{Entry, Stack, Stacks, Token};
use super::ways::Ways;
use super::{Edges, Exit, Flow, MAX_DEPTH, MAX_STEPS, MAX_TRANSFERS, Surroundings};
use crate::isa::{Condition, DecodeError, Instruction, Opcode, Predicate, Target, instruction_offset};
use crate::lift::Unit;

const UNSEEN: u32 = u32::MAX;
/// Past this many faults, the rest would be noise.
const MAX_FAULTS: usize = 100;
const MAX_ROUNDS: u32 = 12;

/// A place in the code, with the stack that a thread has there.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) struct Site {
    pub offset: u32,
    pub stack: Stack,
}

pub(super) struct Explorer<'a> {
    pub flow: Flow,
    pub surroundings: Surroundings<'a>,
    pub entry: Site,
    /// For the site of each instruction that ends a run.
    pub edges: FxHashMap<Site, Edges<Site>>,
    /// For each word, whether control comes to it other than by running on.
    pub is_leader: Vec<bool>,
    /// For each word, the offset of the instruction that ends its run.
    pub run_end: Vec<u32>,
    /// The instruction from which each leader was first reached.
    pub came_from: FxHashMap<u32, u32>,
    pub stacks: Stacks,
    /// Whether the instructions have been decoded in the order of their offsets.
    pub is_in_order: bool,
    pub has_tables: bool,
    /// Those of them that lie in constant buffers.
    pub tables: Vec<Table>,
    pub table_ends: Ends,
    pub ways: Ways,
}

/// A jump table's length depends on the rest of the graph, so code that has one is explored until that is known.
pub(super) fn explore(words: Vec<u64>, surroundings: Surroundings) -> Explorer {
    let mut explorer = Explorer::new(words, surroundings, Ways::default(), Ends::default());
    for round in 1.. {
        explorer.run();
        if !explorer.has_tables {
            break;
        }
        let (edges, mut ends) = (explorer.edges.iter(), ends_at_neighbours(&mut explorer.tables));
        ends.retain(|jump, end| explorer.table_ends.get(jump) != Some(end));
        let transfers =
            edges.flat_map(|(site, edges)| edges.successors().map(|next| (site.offset, next.offset)));
        if !explorer.ways.learn(transfers) && ends.is_empty() {
            break;
        }
        if round == MAX_ROUNDS {
            let message = format!("the lengths of the jump tables are not settled after {MAX_ROUNDS} rounds");
            let fault = Diagnostic::error(Code::LimitExceeded, message).help("give each table as a fact");
            explorer.report(explorer.entry.offset, fault);
            break;
        }
        explorer.table_ends.extend(ends);
        explorer =
            Explorer::new(explorer.flow.words, explorer.surroundings, explorer.ways, explorer.table_ends);
    }
    explorer
}

pub(super) fn too_large() -> Diagnostic {
    let message = format!(
        "the shader has over {MAX_STEPS} instructions or {MAX_TRANSFERS} jumps, counting a function once for each call"
    );
    Diagnostic::error(Code::LimitExceeded, message).help("check that the dump is one shader")
}

pub(super) fn lost(message: impl Into<String>) -> Diagnostic {
    Diagnostic::error(Code::UnknownBranchTarget, message)
        .help("check that the dump is whole, from its first byte")
}

/// Whether some threads may skip a control instruction.
pub(super) fn is_conditional(instruction: &Instruction) -> bool {
    instruction.guard != Predicate::TRUE || instruction.condition != Condition::T
}

impl<'a> Explorer<'a> {
    fn new(words: Vec<u64>, surroundings: Surroundings<'a>, ways: Ways, table_ends: Ends) -> Self {
        // Two more, for the scheduling word and the instruction that a run may step to past the end.
        let room = words.len() + 2;
        let mut stacks = Stacks::default();
        let mut entry = Site { offset: instruction_offset(0), stack: Stack::EMPTY };
        if let Some(start) = surroundings.first_part {
            let second =
                Entry { token: Token::Exit, target: entry.offset, stays: false, below: Stack::EMPTY };
            entry = Site { offset: instruction_offset(start), stack: stacks.push(second) };
        }
        Explorer {
            flow: Flow {
                instructions: Vec::with_capacity(words.len().min(MAX_STEPS)),
                words,
                index_at: vec![UNSEEN; room],
                ..Flow::default()
            },
            surroundings,
            entry,
            edges: FxHashMap::with_capacity_and_hasher(room / 16, Default::default()),
            is_leader: vec![false; room],
            run_end: vec![UNSEEN; room],
            came_from: FxHashMap::with_capacity_and_hasher(room / 16, Default::default()),
            stacks,
            is_in_order: true,
            has_tables: false,
            tables: Vec::new(),
            table_ends,
            ways,
        }
    }

    fn run(&mut self) {
        // With the lowest offset first, instructions are seldom decoded out of order.
        let mut work = BinaryHeap::with_capacity(16);
        work.push(Reverse(self.entry));
        let mut transfers = 0;
        while let Some(Reverse(start)) = work.pop() {
            let site = Site { offset: self.end_of_run(start.offset), ..start };
            if self.edges.contains_key(&site) {
                continue;
            }
            let edges = self.edges_from(site);
            for next in edges.successors() {
                transfers += 1;
                self.is_leader[next.offset as usize / 8] = true;
                self.came_from.entry(next.offset).or_insert(site.offset);
                work.push(Reverse(next));
            }
            self.edges.insert(site, edges);
            if transfers > 2 * MAX_TRANSFERS || self.flow.instructions.len() > MAX_STEPS {
                self.flow.diagnostics.push(too_large().at(site.offset));
                self.edges.clear();
                return;
            }
        }
    }

    pub fn report(&mut self, offset: u32, fault: Diagnostic) {
        match self.flow.diagnostics.len() {
            ..MAX_FAULTS => self.flow.diagnostics.push(fault.at(offset)),
            MAX_FAULTS => {
                let message = format!("decoding stopped after {MAX_FAULTS} faults");
                let limit = Diagnostic::error(Code::LimitExceeded, message);
                self.flow.diagnostics.push(limit.help("check that this is Maxwell code"));
            }
            _ => {}
        }
    }

    /// Decodes up to the next instruction that may transfer control, and gives its offset.
    #[inline(never)]
    fn end_of_run(&mut self, start: u32) -> u32 {
        let is_new = self.run_end[start as usize / 8] == UNSEEN;
        self.is_in_order &=
            !is_new || self.flow.instructions.last().is_none_or(|latest| latest.offset < start);
        let mut last = start;
        let end = loop {
            let known = self.run_end[last as usize / 8];
            match known {
                UNSEEN if self.decode_ends_run(last) => break last,
                UNSEEN => last = instruction_offset(last + 8),
                end => break end,
            }
        };
        self.run_end[start as usize / 8..=last as usize / 8].fill(end);
        end
    }

    #[inline(always)]
    fn decode_ends_run(&mut self, offset: u32) -> bool {
        let Flow { words, instructions, index_at, .. } = &mut self.flow;
        let Some(&word) = words.get(offset as usize / 8) else { return self.report_end(offset) };
        let place = instructions.len();
        let instruction = instructions.push_mut(Instruction::BLANK);
        if let Err(fault) = instruction.fill(word, offset) {
            instructions.pop();
            return self.report_invalid(fault);
        }
        index_at[offset as usize / 8] = place as u32;
        Unit::of(instruction.opcode) == Unit::Control && instruction.opcode != Opcode::KIL
            || place >= MAX_STEPS
    }

    #[cold]
    fn report_end(&mut self, offset: u32) -> bool {
        let fault = Diagnostic::error(Code::MalformedInput, "the code runs past the end of the file");
        self.report(offset, fault.help("dump the whole shader"));
        true
    }

    /// Tells whether the run ends there.
    #[cold]
    fn report_invalid(&mut self, fault: DecodeError) -> bool {
        let error = Diagnostic::error(Code::InvalidInstruction, fault.to_string());
        self.report(fault.offset, error.help("check that the dump is Maxwell code, from its first byte"));
        // Every instruction has one length, so the next fault can be found too.
        fault.word == 0 || self.flow.diagnostics.len() > MAX_FAULTS
    }

    fn edges_from(&mut self, site: Site) -> Edges<Site> {
        let Some(&instruction) = self.flow.instruction_at(site.offset) else {
            return Edges::END;
        };
        let next = Site { offset: instruction.next_offset(), ..site };
        if instruction.guard == Predicate::FALSE || instruction.condition == Condition::F {
            return Edges::jump(next);
        }
        let exit = self.exit(&instruction, site, next).unwrap_or_else(|fault| {
            self.report(site.offset, fault);
            Exit::End
        });
        Edges { exit, otherwise: is_conditional(&instruction).then_some(next) }
    }

    fn exit(&mut self, instruction: &Instruction, site: Site, next: Site) -> Result<Exit<Site>, Diagnostic> {
        use Opcode::*;
        let token = match instruction.opcode {
            SSY | SYNC => Token::Sync,
            PBK | BRK => Token::Break,
            PCNT | CONT => Token::Continue,
            PEXIT | EXIT => Token::Exit,
            PLONGJMP | LONGJMP => Token::LongJump,
            _ => Token::Return,
        };
        let target = match instruction.opcode {
            BRA | JMP => {
                let offset = self.target(instruction)?;
                // Compilers put a jump to itself where no live thread comes.
                if offset == site.offset && !is_conditional(instruction) {
                    return Ok(Exit::End);
                }
                Site { offset, ..site }
            }
            BRX | JMX => {
                self.has_tables = true;
                let entries = self.table(instruction, site.stack)?.into_iter();
                return Ok(Exit::Table(
                    entries.map(|(word, offset)| (word, Site { offset, ..site })).collect(),
                ));
            }
            CAL | JCAL => {
                let stack =
                    self.push(Entry { token, target: next.offset, stays: false, below: site.stack })?;
                Site { offset: self.target(instruction)?, stack }
            }
            SSY | PBK | PCNT | PRET | PEXIT | PLONGJMP => {
                let target = self.target(instruction)?;
                let stays = token == Token::Continue && target == next.offset;
                Site { stack: self.push(Entry { token, target, stays, below: site.stack })?, ..next }
            }
            _ => match self.stacks.unwind(site.stack, token) {
                Some((offset, stack)) => Site { offset, stack },
                None if matches!(token, Token::Exit | Token::Return) => return Ok(Exit::End),
                None => return Err(lost("the reconvergence stack has no entry for this instruction")),
            },
        };
        Ok(Exit::Jump(target))
    }

    fn push(&mut self, entry: Entry) -> Result<Stack, Diagnostic> {
        if self.stacks.depth(entry.below) >= MAX_DEPTH {
            let message = format!("the reconvergence stack grows past {MAX_DEPTH} entries");
            return Err(Diagnostic::error(Code::LimitExceeded, message).help("recursion is not translated"));
        }
        Ok(self.stacks.push(entry))
    }

    /// Of an instruction that has one target.
    fn target(&mut self, instruction: &Instruction) -> Result<u32, Diagnostic> {
        let word = match instruction.target {
            Target::Constant => self.constant_target(instruction)?,
            _ => 0,
        };
        self.destination(instruction, word)
    }

    /// Where an instruction leads, given the word that it takes from a register or a constant buffer.
    pub fn destination(&mut self, instruction: &Instruction, word: u32) -> Result<u32, Diagnostic> {
        let is_absolute = matches!(instruction.opcode, Opcode::JMP | Opcode::JMX | Opcode::JCAL);
        let base = match instruction.target {
            Target::Offset(base) | Target::Absolute(base) => base,
            _ if is_absolute => 0,
            _ => i64::from(instruction.offset) + 8,
        };
        let mut target = base + i64::from(word as i32);
        if is_absolute {
            let found = match self.surroundings.program_offset {
                Some(offset) => Finding::given(offset, "the capture"),
                None => Finding::assumed(0, "absolute jumps count from the base of all programs"),
            };
            let start = self.surroundings.facts.decide("program-offset", found)?;
            target = (target as u32).wrapping_sub(start).wrapping_sub(self.surroundings.header_bytes).into();
        }
        match u32::try_from(target) {
            Ok(offset) if offset % 8 == 0 && offset as usize / 8 < self.flow.words.len() => {
                Ok(instruction_offset(offset))
            }
            _ => Err(lost(format!("the target, {target:#x}, is no instruction of this shader"))),
        }
    }
}
