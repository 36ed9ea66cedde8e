//! A module as a list of instructions, each of which agrees with the grammar.

use rspirv::spirv::{MAGIC_NUMBER, Op};
use rustc_hash::FxHashSet;
use shaderlift_ir::{Code, Diagnostic, NO_OFFSET};

use crate::grammar;

pub(crate) type Id = u32;

pub(crate) const HEADER_WORDS: usize = 5;
/// SPIR-V's universal limit.
pub(crate) const MAX_BOUND: u32 = 4_194_303;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Instruction {
    pub op: Op,
    /// The type of its result, or 0.
    pub ty: Id,
    /// Its result, or 0.
    pub id: Id,
    /// Its other operands.
    pub args: Vec<u32>,
    /// Its byte offset in the module that was read.
    pub offset: u32,
    /// Whether its typed numbers take two words.
    pub(crate) is_wide: bool,
}

#[derive(Clone, Debug)]
pub struct Module {
    pub version: u32,
    pub generator: u32,
    /// Every identifier is less than this.
    pub bound: u32,
    pub instructions: Vec<Instruction>,
}

pub(crate) fn malformed(message: impl std::fmt::Display) -> Diagnostic {
    Diagnostic::error(Code::MalformedInput, format!("the SPIR-V is damaged: {message}"))
        .help("check the file with spirv-val")
}

pub(crate) fn encode_string(text: &str) -> Vec<u32> {
    let mut words = vec![0; text.len() / 4 + 1];
    for (index, byte) in text.bytes().enumerate() {
        words[index / 4] |= u32::from(byte) << (index % 4 * 8);
    }
    words
}

pub(crate) fn decode_string(words: &[u32]) -> String {
    let bytes = words.iter().flat_map(|word| word.to_le_bytes()).take_while(|&byte| byte != 0);
    String::from_utf8_lossy(&bytes.collect::<Vec<_>>()).into_owned()
}

impl Instruction {
    pub(crate) fn new(op: Op, ty: Id, id: Id, args: &[u32]) -> Self {
        Self { op, ty, id, args: args.to_vec(), offset: NO_OFFSET, is_wide: false }
    }

    pub(crate) fn word_count(&self) -> usize {
        1 + usize::from(self.ty != 0) + usize::from(self.id != 0) + self.args.len()
    }

    pub fn words(&self) -> impl Iterator<Item = u32> {
        let head = [(self.word_count() as u32) << 16 | self.op as u32, self.ty, self.id];
        head.into_iter().filter(|&word| word != 0).chain(self.args.iter().copied())
    }

    pub(crate) fn name(&self) -> &'static str {
        grammar::of(self.op).opname
    }

    /// The labels that it branches to.
    pub fn targets(&self) -> Vec<Id> {
        match self.op {
            Op::Branch => self.ids().collect(),
            Op::BranchConditional | Op::Switch => self.ids().skip(1).collect(),
            _ => Vec::new(),
        }
    }

    pub fn is_label(&self) -> bool {
        self.op == Op::Label
    }

    /// Whether it is the last instruction of a block.
    pub fn ends_block(&self) -> bool {
        use Op::*;
        matches!(self.op, Branch | BranchConditional | Switch | Return | ReturnValue | Kill | Unreachable)
            || matches!(
                self.op,
                TerminateInvocation | EmitMeshTasksEXT | IgnoreIntersectionKHR | TerminateRayKHR
            )
    }

    /// `wide` has the identifiers of the 64-bit types and their values, and gains this one if it is such.
    pub(crate) fn track_width(&mut self, wide: &mut FxHashSet<Id>) {
        let first = self.args.first();
        self.is_wide = match self.op {
            Op::Switch => first.is_some_and(|selector| wide.contains(selector)),
            _ => wide.contains(&self.ty),
        };
        let is_wide_type = matches!(self.op, Op::TypeInt | Op::TypeFloat) && first > Some(&32);
        if self.id != 0 && (self.is_wide || is_wide_type) {
            wide.insert(self.id);
        }
    }

    fn read(words: &[u32], bound: u32, wide: &mut FxHashSet<Id>) -> Result<Self, String> {
        let opcode = words[0] & 0xffff;
        let known = Op::from_u32(opcode).zip(grammar::by_opcode(opcode));
        let (op, meta) = known.ok_or_else(|| format!("{opcode} is no opcode"))?;
        let fault = |reason: &str| format!("in an {}, {reason}", meta.opname);
        let out_of_range = || fault("an identifier is zero or past the module's bound");
        let mut rest = &words[1..];
        let mut take = |kind: &str| match grammar::has(meta, kind) {
            true => {
                rest.split_off_first().copied().filter(|id| (1..bound).contains(id)).ok_or_else(out_of_range)
            }
            false => Ok(0),
        };
        let (ty, id) = (take("IdResultType")?, take("IdResult")?);
        let mut instruction = Self::new(op, ty, id, rest);
        instruction.track_width(wide);
        let operands = instruction.try_operands().map_err(|reason| fault(&reason))?;
        let mut ids = operands.iter().filter(|operand| operand.form == grammar::Form::Id);
        match ids.all(|operand| (1..bound).contains(&rest[operand.words.start])) {
            true => Ok(instruction),
            false => Err(out_of_range()),
        }
    }
}

impl Module {
    /// Reads a binary of either byte order.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, Diagnostic> {
        let (chunks, []) = bytes.as_chunks() else {
            return Err(malformed(format!("its {} bytes are no whole number of words", bytes.len())));
        };
        let is_big_endian = bytes.starts_with(&MAGIC_NUMBER.to_be_bytes());
        let word = if is_big_endian { u32::from_be_bytes } else { u32::from_le_bytes };
        Self::from_words(&chunks.iter().copied().map(word).collect::<Vec<_>>())
    }

    pub fn from_words(words: &[u32]) -> Result<Self, Diagnostic> {
        let Some((&[MAGIC_NUMBER, version, generator, bound, _], mut rest)) = words.split_first_chunk()
        else {
            return Err(malformed("its header is cut short"));
        };
        if bound > MAX_BOUND + 1 {
            return Err(malformed(format!("it claims {bound} identifiers, and SPIR-V allows {MAX_BOUND}")));
        }
        let (mut instructions, mut wide) = (Vec::new(), FxHashSet::default());
        // Dumps are sometimes padded with zeros.
        while rest.iter().any(|&word| word != 0) {
            let (offset, count) = (4 * (words.len() - rest.len()) as u32, rest[0] as usize >> 16);
            let own = rest.split_off(..count).filter(|own| !own.is_empty());
            let own = own.ok_or_else(|| malformed("an instruction is empty or cut short").at(offset))?;
            let read =
                Instruction::read(own, bound, &mut wide).map_err(|fault| malformed(fault).at(offset))?;
            instructions.push(Instruction { offset, ..read });
        }
        Ok(Self { version, generator, bound, instructions })
    }

    pub fn words(&self) -> Vec<u32> {
        let mut words = vec![MAGIC_NUMBER, self.version, self.generator, self.bound, 0];
        for instruction in &self.instructions {
            words.extend(instruction.words());
        }
        words
    }

    pub(crate) fn all(&self, op: Op) -> impl Iterator<Item = &Instruction> {
        self.instructions.iter().filter(move |instruction| instruction.op == op)
    }

    /// The version as people write it.
    pub fn version_name(&self) -> String {
        format!("{}.{}", self.version >> 16 & 0xff, self.version >> 8 & 0xff)
    }
}
