//! Decodes everything that the entry point reaches, and finds where each jump goes.
//!
//! A jump through registers goes where the first path to reach it says. The graph checks that
//! against the other paths afterwards.

use rustc_hash::{FxHashMap, FxHashSet};
use shaderlift_input::amd::Ending;
use shaderlift_input::{GuestMemory, MAX_CODE_BYTES};
use shaderlift_ir::{Code, Diagnostic};

use super::addresses::{Addresses, Pointer};
use super::{Flow, MAX_BLOCKS, MAX_CALL_DEPTH, MAX_INSTRUCTIONS, Segment, Surroundings};
use crate::isa::{
    DecodeError, DecodeErrorKind, Decoder, Encoding, Fields, Flags, Instruction, Opcode, Operand,
};

/// Past this many faults, the bytes are surely not code.
const MAX_FAULTS: usize = 100;
/// Where a dump is taken to lie, so that its addresses can be computed.
const STAND_IN_ADDRESS: u64 = 0x4000_8000_0000;
/// In `Flow::index_at`: not reached so far, and not an instruction.
const UNSEEN: u32 = u32::MAX;
const INVALID: u32 = u32::MAX - 1;

/// A place in the code, within one chain of calls.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Site {
    /// An index into `Explorer::calls`; 0 outside any call.
    pub call: u32,
    pub offset: u32,
}

impl Site {
    pub const ENTRY: Site = Site { call: 0, offset: 0 };

    pub fn at(self, offset: u32) -> Site {
        Site { offset, ..self }
    }
}

#[derive(Clone, Copy)]
struct Call {
    entry: u32,
    resume: Site,
    /// The registers that got the return address.
    link: Operand,
}

/// Where an instruction that ends a block leads.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Edges {
    End,
    Jump(Site),
    Branch { taken: Site, next: Site },
}

pub(super) struct Explorer<'a> {
    pub flow: Flow,
    pub surroundings: Surroundings<'a>,
    /// By the site of the instruction.
    pub edges: FxHashMap<Site, Edges>,
    /// For each word, whether a block starts there.
    pub is_leader: Vec<bool>,
    /// Whether any word could be a jump through registers. If not, no address is followed.
    pub has_indirect_jumps: bool,
    /// For each part that has been reached: the registers that lead to it, and the part that has the jump.
    joins: Vec<(Operand, usize)>,
    decoder: Decoder,
    calls: Vec<Call>,
    seen_outside_calls: Vec<bool>,
    seen_in_calls: FxHashSet<Site>,
    steps: usize,
}

pub(super) fn explore<'a>(code: &[u32], decoder: Decoder, surroundings: Surroundings<'a>) -> Explorer<'a> {
    let flow = Flow {
        words: Vec::with_capacity(code.len() + 1),
        segments: Default::default(),
        instructions: Vec::with_capacity(code.len().min(MAX_INSTRUCTIONS)),
        index_at: Vec::new(),
        steps: Vec::new(),
        blocks: Vec::new(),
        diagnostics: Vec::new(),
        ending: Ending::Closed,
        is_traced: false,
    };
    let is_setpc_or_swappc = |word: &u32| word & 0xff80_fe00 == 0xbe80_2000;
    let mut explorer = Explorer {
        flow,
        surroundings,
        edges: FxHashMap::with_capacity_and_hasher(code.len().min(MAX_BLOCKS) / 32, Default::default()),
        is_leader: Vec::new(),
        has_indirect_jumps: code.iter().fold(false, |found, word| found | is_setpc_or_swappc(word)),
        joins: Vec::new(),
        decoder,
        calls: vec![Call { entry: 0, resume: Site::ENTRY, link: Operand::None }],
        seen_outside_calls: Vec::new(),
        seen_in_calls: FxHashSet::default(),
        steps: 0,
    };
    let address = surroundings.address.unwrap_or(STAND_IN_ADDRESS) & GuestMemory::ADDRESS_MASK;
    explorer.append(address, code.iter().copied());
    if let Err(fatal) = explorer.run() {
        explorer.flow.diagnostics.push(fatal);
        explorer.edges.clear();
        explorer.edges.insert(Site::ENTRY, Edges::End);
    } else if explorer.joins.len() < surroundings.parts.len() {
        let unused = Diagnostic::error(Code::InvalidOption, "nothing jumps to one of the linked files");
        explorer.flow.diagnostics.push(unused.help("link only the pieces of this shader"));
    }
    explorer
}

/// How many bytes to skip to stay in step after an invalid instruction.
pub(super) fn invalid_length(word: u32) -> u32 {
    if word >> 26 > 0x32 { 8 } else { 4 }
}

#[inline]
pub(super) fn may_end_block(instruction: &Instruction) -> bool {
    use Opcode::*;
    matches!(instruction.encoding, Encoding::Sop1 | Encoding::Sopk | Encoding::Sopp)
        && (instruction.info().has(Flags::BRANCH)
            || matches!(instruction.opcode, s_endpgm | s_endpgm_ordered_ps_done | s_endpgm_saved | s_rfe_b64)
            || matches!(instruction.opcode, s_setpc_b64 | s_swappc_b64))
}

fn too_large(what: &str, limit: usize) -> Diagnostic {
    Diagnostic::error(Code::LimitExceeded, format!("with calls inlined, the shader has over {limit} {what}"))
        .help("bring a smaller shader")
}

impl Explorer<'_> {
    /// Adds a segment, with one word after it where running off its end is noticed.
    fn append(&mut self, address: u64, words: impl Iterator<Item = u32>) {
        let start = 4 * self.flow.words.len() as u32;
        self.flow.words.extend(words);
        self.flow.segments.push(Segment { offsets: start..4 * self.flow.words.len() as u32, address });
        self.flow.words.push(0);
        let length = self.flow.words.len();
        self.flow.index_at.resize(length, UNSEEN);
        self.is_leader.resize(length, false);
        self.seen_outside_calls.resize(length, false);
    }

    pub fn addresses_at_entry(&self) -> Addresses {
        if self.has_indirect_jumps { Addresses::at_entry(&self.surroundings) } else { Addresses::default() }
    }

    fn run(&mut self) -> Result<(), Diagnostic> {
        let mut work = Vec::with_capacity(8);
        work.push((Site::ENTRY, self.addresses_at_entry()));
        while let Some((site, mut addresses)) = work.pop() {
            self.is_leader[site.offset as usize / 4] = true;
            let Some((last, edges)) = self.walk(site, &mut addresses)? else { continue };
            self.edges.insert(last, edges);
            match edges {
                Edges::End => {}
                Edges::Jump(target) => work.push((target, addresses)),
                Edges::Branch { taken, next } => work.extend([(taken, addresses.clone()), (next, addresses)]),
            }
            if self.edges.len() > MAX_BLOCKS {
                return Err(too_large("branches", MAX_BLOCKS));
            }
        }
        Ok(())
    }

    /// Goes straight on to the first instruction that ends a block, unless it meets an earlier walk.
    fn walk(
        &mut self,
        mut site: Site,
        addresses: &mut Addresses,
    ) -> Result<Option<(Site, Edges)>, Diagnostic> {
        let end = self.flow.segment_of(site.offset).offsets.end;
        loop {
            if site.call == 0 && !self.has_indirect_jumps {
                site.offset = self.decode_straight_code(site.offset, end);
            }
            let word = site.offset as usize / 4;
            let is_new = match site.call {
                0 => !std::mem::replace(&mut self.seen_outside_calls[word], true),
                _ => self.seen_in_calls.insert(site),
            };
            if !is_new {
                self.is_leader[word] = true;
                return Ok(None);
            }
            self.steps += 1;
            if self.steps > MAX_INSTRUCTIONS {
                return Err(too_large("instructions", MAX_INSTRUCTIONS));
            }
            if self.flow.index_at[word] == UNSEEN {
                self.decode(site.offset, end)?;
            }
            if let Some(instruction) = self.flow.instruction_at(site.offset)
                && !may_end_block(instruction)
                && !self.has_indirect_jumps
            {
                site.offset = instruction.end();
                continue;
            }
            let Some(&instruction) = self.flow.instruction_at(site.offset) else {
                let next = site.offset + invalid_length(self.flow.words[word]);
                if next >= end || is_padding(&self.flow.words[word..]) {
                    return Ok(Some((site, Edges::End)));
                }
                site.offset = next;
                continue;
            };
            let edges = self.edges_of(site, &instruction, addresses);
            if self.has_indirect_jumps {
                let next = self.flow.address_of(instruction.end());
                addresses.step(&instruction, next, self.surroundings.memory);
            }
            match edges {
                Ok(None) => site.offset = instruction.end(),
                Ok(Some(edges)) => return Ok(Some((site, edges))),
                Err(fault) => {
                    self.fault(fault.at(site.offset))?;
                    // What follows a call that cannot be followed may have faults of its own.
                    let rest = &self.flow.words[instruction.end() as usize / 4..end as usize / 4];
                    let is_call = matches!(instruction.opcode, Opcode::s_call_b64 | Opcode::s_swappc_b64);
                    let goes_on = is_call && !is_padding(rest) && rest.contains(&0xbf81_0000);
                    let edges = if goes_on { Edges::Jump(site.at(instruction.end())) } else { Edges::End };
                    return Ok(Some((site, edges)));
                }
            }
        }
    }

    /// Decodes new, valid instructions that do not end a block, and gives the offset of the first other.
    #[inline(never)]
    fn decode_straight_code(&mut self, start: u32, end: u32) -> u32 {
        let Flow { words, instructions, index_at, .. } = &mut self.flow;
        let code = &words[..end as usize / 4];
        let (index_at, seen) = (&mut index_at[..code.len()], &mut self.seen_outside_calls[..code.len()]);
        let mut word = start as usize / 4;
        while word < code.len()
            && index_at[word] == UNSEEN
            && !is_padding(&words[word..])
            && self.steps < MAX_INSTRUCTIONS
        {
            let Ok(instruction) = self.decoder.decode_inline(code, 4 * word as u32) else { break };
            index_at[word] = instructions.len() as u32;
            let instruction = instructions.push_mut(instruction);
            if may_end_block(instruction) {
                break;
            }
            (seen[word], self.steps) = (true, self.steps + 1);
            word += usize::from(instruction.length / 4);
        }
        4 * word as u32
    }

    fn fault(&mut self, fault: Diagnostic) -> Result<(), Diagnostic> {
        if self.flow.diagnostics.len() >= MAX_FAULTS {
            let message = format!("decoding stopped after {MAX_FAULTS} faults");
            return Err(Diagnostic::error(Code::LimitExceeded, message).help("check that this is RDNA code"));
        }
        self.flow.diagnostics.push(fault);
        Ok(())
    }

    fn decode(&mut self, offset: u32, end: u32) -> Result<(), Diagnostic> {
        let word = offset as usize / 4;
        let cut_short = |message: String| {
            Diagnostic::error(Code::MalformedInput, message)
                .help("the file is cut short; dump the shader again")
        };
        let fault = match self.decoder.decode(&self.flow.words[..end as usize / 4], offset) {
            _ if offset >= end || is_padding(&self.flow.words[word..]) => {
                cut_short("the code ends without s_endpgm".into())
            }
            Ok(instruction) => {
                self.flow.index_at[word] = self.flow.instructions.len() as u32;
                self.flow.instructions.push(instruction);
                return Ok(());
            }
            Err(error @ DecodeError { kind: DecodeErrorKind::Truncated, .. }) => cut_short(error.to_string()),
            Err(error) => Diagnostic::error(Code::InvalidInstruction, error.to_string())
                .help("check the chip and the wave size, or dump the shader again"),
        };
        self.flow.index_at[word] = INVALID;
        self.fault(fault.at(offset))
    }

    fn edges_of(
        &mut self,
        site: Site,
        instruction: &Instruction,
        addresses: &Addresses,
    ) -> Result<Option<Edges>, Diagnostic> {
        use Opcode::*;
        let Fields::Salu(salu) = instruction.fields else { return Ok(None) };
        let next = site.at(instruction.end());
        Ok(Some(match instruction.opcode {
            s_endpgm | s_endpgm_ordered_ps_done | s_endpgm_saved | s_rfe_b64 => Edges::End,
            s_cbranch_cdbgsys
            | s_cbranch_cdbguser
            | s_cbranch_cdbgsys_or_user
            | s_cbranch_cdbgsys_and_user => {
                return Ok(None);
            }
            s_setpc_b64 | s_swappc_b64 => {
                let pointer = addresses.pointer(salu.src[0]);
                let is_call = instruction.opcode == s_swappc_b64 && salu.dst != Operand::Null;
                if let Some(resume) = self.return_site(site, instruction, pointer) {
                    return Ok(Some(Edges::Jump(resume)));
                }
                let target = self.offset_of(pointer).or_else(|fault| {
                    self.join(site, salu.src[0], if is_call { Ending::Call } else { Ending::Jump })
                        .ok_or(fault)
                })?;
                if is_call { self.call(target, next, salu.dst)? } else { Edges::Jump(site.at(target)) }
            }
            opcode => {
                let Some(target) = instruction.branch_target() else { return Ok(None) };
                let within = &self.flow.segment_of(site.offset).offsets;
                let target =
                    u32::try_from(target).ok().filter(|target| within.contains(target)).ok_or_else(|| {
                        Diagnostic::error(Code::UnknownBranchTarget, "this branch leaves the code")
                            .help("the file may be cut short; dump the shader again")
                    })?;
                match opcode {
                    s_branch => Edges::Jump(site.at(target)),
                    s_call_b64 => self.call(target, next, salu.dst)?,
                    _ => Edges::Branch { taken: site.at(target), next },
                }
            }
        }))
    }

    /// The offset of the linked part that a jump out of the code goes to, if one is left.
    fn join(&mut self, site: Site, through: Operand, ending: Ending) -> Option<u32> {
        let parts = self.surroundings.parts;
        let join = (through, parts.partition_point(|&start| 4 * start <= site.offset as usize));
        let index = self.joins.iter().position(|&known| known == join).unwrap_or(self.joins.len());
        let Some(&start) = parts.get(index) else {
            self.flow.ending = self.flow.ending.min(ending);
            return None;
        };
        self.joins.extend((index == self.joins.len()).then_some(join));
        Some(4 * start as u32)
    }

    /// Where a jump resumes, if it is a return.
    ///
    /// A return address that went through a VGPR or memory is not followed there. It is recognised
    /// by coming back from a lane, or into the registers that the call put it in.
    pub fn return_site(&self, site: Site, jump: &Instruction, pointer: Pointer) -> Option<Site> {
        let Fields::Salu(salu) = jump.fields else { return None };
        let call = self.calls[site.call as usize];
        let returns = match pointer {
            Pointer::Known(address) => address == self.flow.address_of(call.resume.offset),
            _ if jump.opcode == Opcode::s_swappc_b64 => false,
            Pointer::Unspilled => true,
            Pointer::Unknown => salu.src[0] == call.link,
        };
        (returns && site.call != 0).then_some(call.resume)
    }

    fn call(&mut self, entry: u32, resume: Site, link: Operand) -> Result<Edges, Diagnostic> {
        let outer = |&call: &u32| Some(self.calls[call as usize].resume.call);
        let chain = std::iter::successors(Some(resume.call), outer).take_while(|&call| call != 0);
        for (depth, call) in (1..).zip(chain) {
            if self.calls[call as usize].entry == entry {
                return Err(Diagnostic::error(Code::UnsupportedInstruction, "this call is recursive")
                    .help("hosts have no call stack; bring a shader that loops instead"));
            }
            if depth >= MAX_CALL_DEPTH {
                let message = format!("calls nest more than {MAX_CALL_DEPTH} deep");
                return Err(Diagnostic::error(Code::LimitExceeded, message).help("bring a simpler shader"));
            }
        }
        self.calls.push(Call { entry, resume, link });
        Ok(Edges::Jump(Site { call: self.calls.len() as u32 - 1, offset: entry }))
    }

    /// The offset of a jump's target. Guest memory that it lies in is added to the code.
    fn offset_of(&mut self, pointer: Pointer) -> Result<u32, Diagnostic> {
        let unknown = |message: String| {
            Diagnostic::error(Code::UnknownBranchTarget, message).help(
                "link the code that it goes to, such as a fetch shader or the second half of a fused shader, \
                 or bring a capture",
            )
        };
        let Pointer::Known(address) = pointer else {
            return Err(unknown("this jump goes through an address that is not in the code".into()));
        };
        let address = address & !3;
        let inside = |segment: &Segment| {
            let distance = u32::try_from(address.checked_sub(segment.address)?).ok()?;
            segment.offsets.start.checked_add(distance).filter(|offset| segment.offsets.contains(offset))
        };
        if let Some(offset) = self.flow.segments.iter().find_map(inside) {
            return Ok(offset);
        }
        let is_captured = self.surroundings.memory.is_some() && !self.surroundings.is_own_memory;
        let outside = || match is_captured {
            true => unknown(format!("this jump goes to {address:#x}, which is not in the capture")),
            false => unknown("this jump goes outside the dump".into()),
        };
        let memory = self.surroundings.memory.ok_or_else(outside)?;
        let (index, distance) =
            memory.locate(address).filter(|_| memory.word(address).is_some()).ok_or_else(outside)?;
        let bytes = &memory.regions()[index].bytes[distance % 4..];
        if 4 * self.flow.words.len() + bytes.len() > 2 * MAX_CODE_BYTES {
            return Err(too_large("bytes of code and of the memory around it", 2 * MAX_CODE_BYTES));
        }
        let (start, distance) = (4 * self.flow.words.len(), distance & !3);
        self.append(address - distance as u64, bytes.as_chunks().0.iter().copied().map(u32::from_le_bytes));
        let message =
            format!("the code at {address:#x} is inlined, so the result holds only while that stays");
        self.flow.diagnostics.extend(is_captured.then(|| Diagnostic::note(Code::AssumedFact, message)));
        Ok((start + distance) as u32)
    }
}

/// Whether the words start with what follows code: `s_code_end`, or zeros.
fn is_padding(words: &[u32]) -> bool {
    matches!(words, [0xbf9f_0000, ..] | [0, 0, ..] | [0])
}
