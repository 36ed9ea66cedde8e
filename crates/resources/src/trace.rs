//! Turns values into recipes, with a [`Step::Unknown`] wherever only the running shader can know.

use rustc_hash::FxHashMap;
use shaderlift_ir::recipe::{Cookbook, Step, Word};
use shaderlift_ir::{Block, Class, Function, Inst, Op, Type, Value};

use super::choice::{Choice, MAX_CANDIDATES, Words};
use super::estimate;

/// How far back a value is followed.
const MAX_DEPTH: u32 = 64;

/// A front end's recipe for word `index` of what a pending operation loads, or with -1 for the word
/// before those. It passes the last argument on to [`Tracer::follow`].
pub type Loaded = fn(&mut Tracer, Value, i32, u32) -> Option<Word>;

/// The state of tracing one function, to which it may add instructions.
pub struct Tracer<'t, 'g> {
    pub function: &'t mut Function,
    pub book: &'t mut Cookbook<'g>,
    pub workgroup: [u32; 3],
    /// By the words, and by whether a table's length may be assumed.
    pub choices: FxHashMap<(Words, bool), Option<Choice>>,
    /// The length of a table that neither the code nor the guest bounds.
    pub table_length: Option<u32>,
    /// Whether no access lies before a pointer in user data, wherever in its allocation that points.
    pub user_pointers_lead: bool,
    /// How many more states all searches for choices may visit.
    pub budget: usize,
    pub(crate) loaded: Loaded,
    /// The last value that was taken for the high half of a pointer, and that pointer.
    pub(crate) last_pointer: (Value, Option<[Word; 2]>),
    /// One more than the word of each value that has been traced.
    words: Vec<u32>,
    places: Vec<(Block, u32)>,
    /// New instructions, each with the one that it follows. Zero stands for every input.
    additions: Vec<(Value, Value)>,
}

impl<'t, 'g> Tracer<'t, 'g> {
    pub fn new(
        function: &'t mut Function,
        book: &'t mut Cookbook<'g>,
        workgroup: [u32; 3],
        loaded: Loaded,
    ) -> Self {
        Tracer {
            words: vec![0; function.value_count()],
            budget: 4096 + 4 * function.value_count(),
            function,
            book,
            workgroup,
            choices: FxHashMap::default(),
            table_length: None,
            user_pointers_lead: false,
            loaded,
            last_pointer: (Value::FALSE, None),
            places: Vec::new(),
            additions: Vec::new(),
        }
    }

    pub fn trace(&mut self, value: Value) -> Word {
        self.follow(value, 0)
    }

    #[inline]
    pub fn follow(&mut self, value: Value, depth: u32) -> Word {
        match self.words.get(value.index()) {
            Some(&known @ 1..) => Word(known - 1),
            _ => self.follow_anew(value, depth),
        }
    }

    /// The same for a value plus a constant.
    #[inline]
    pub fn follow_displaced(&mut self, value: Value, displacement: u32, depth: u32) -> Word {
        if let Some(constant) = self.function.word(value) {
            return self.book.constant(constant.wrapping_add(displacement));
        }
        let word = self.follow(value, depth);
        self.book.apply_imm(Op::IAdd, word, displacement)
    }

    fn follow_anew(&mut self, value: Value, depth: u32) -> Word {
        let unknown = Step::Unknown { value: value.0 };
        // A shorter way to the same value may still trace it.
        if depth >= MAX_DEPTH && self.function.op(value).class() != Class::Input {
            return self.book.add(unknown);
        }
        let word = self.derive(value, depth + 1).filter(|&word| self.book.fits(word));
        let word = word.unwrap_or_else(|| self.book.add(unknown));
        if let Some(known) = self.words.get_mut(value.index()) {
            *known = word.0 + 1;
        }
        word
    }

    fn derive(&mut self, value: Value, depth: u32) -> Option<Word> {
        let inst = self.function.inst(value);
        let step = match inst.op {
            _ if inst.ty == Type::B64 => return None,
            Op::Const => Step::Constant { value: self.function.word(value)? },
            Op::Undef => Step::Constant { value: 0 },
            Op::UserData => Step::UserData { index: inst.imm },
            Op::CodeAddress => Step::CodeAddress { high: inst.imm != 0 },
            Op::Extract => return (self.loaded)(self, inst.args[0], inst.imm.into(), depth),
            Op::ReadFirst => {
                let word = self.follow(self.function.read_if_active(value), depth);
                return self.book.is_complete(word).then_some(word);
            }
            Op::Not if inst.ty == Type::Bool => {
                let operand = self.follow(inst.args[0], depth);
                return Some(self.book.apply_imm(Op::Xor, operand, 1));
            }
            Op::LaneBit => return None,
            op if op.class() == Class::Pure => {
                let operands = &inst.args[..op.arity()?];
                if self.function.ty(operands[0]) == Type::B64 {
                    return None;
                }
                let first = self.follow(operands[0], depth);
                if !self.book.is_complete(first) && self.is_fork(value, inst) {
                    return None;
                }
                let mut words = [first; 3];
                for (word, &operand) in words.iter_mut().zip(operands).skip(1) {
                    *word = self.follow(operand, depth);
                }
                return Some(self.book.apply(op, &words[..operands.len()]));
            }
            _ => return None,
        };
        Some(self.book.add(step))
    }

    /// Whether a value that depends on the running shader has few enough outcomes to try each.
    fn is_fork(&self, value: Value, inst: Inst) -> bool {
        match inst.op {
            // A carry follows from the index that is added to a pointer.
            Op::Select => {
                let sum = self.function.matches(inst.args[0], Op::ULt).map(|args| self.function.op(args[0]));
                let arms = [1, 2].map(|arm| self.function.word(inst.args[arm]));
                sum != Some(Op::IAdd) || arms != [Some(1), Some(0)]
            }
            Op::And | Op::Shr | Op::UMin | Op::SMin | Op::SMax if inst.ty == Type::B32 => {
                self.outcomes(value).1 <= MAX_CANDIDATES as u64
            }
            _ => false,
        }
    }

    /// A power of two that divides a value, and how many of its multiples the value may be.
    pub fn outcomes(&self, value: Value) -> (u32, u64) {
        let power = estimate::zero_bits(self.function, value).min(31);
        (power, u64::from(estimate::maximum(self.function, self.workgroup, value) >> power) + 1)
    }

    /// A value's block, and a number that grows along the block. Inputs come first.
    pub fn place(&mut self, value: Value) -> (Block, u32) {
        if self.places.is_empty() {
            self.places = vec![(Block::ENTRY, 0); self.function.value_count()];
            for (block, data) in self.function.block_ids().zip(&self.function.blocks) {
                for (position, value) in (1..).zip(data.phis.iter().chain(&data.insts)) {
                    self.places[value.index()] = (block, position);
                }
            }
        }
        self.places[value.index()]
    }

    /// Makes an instruction that will follow `anchor`, and all that was added after it before.
    pub fn add_after(&mut self, anchor: Value, op: Op, ty: Type, operands: &[Value]) -> Value {
        let value = self.function.allocate(Inst::new(op, ty, 0, operands), self.function.offset(anchor));
        let anchor = if self.function.op(anchor).class() == Class::Input { Value::ZERO } else { anchor };
        self.additions.push((anchor, value));
        value
    }

    pub fn constant(&mut self, value: u32) -> Value {
        self.function.intern_constant(Type::B32, value.into())
    }

    /// Puts the new instructions into their blocks.
    pub fn finish(mut self) {
        if self.additions.is_empty() {
            return;
        }
        self.additions.sort_unstable();
        // The table of words has done its work, and now says where each value's additions start.
        let (mut starts, additions) = (self.words, &self.additions);
        starts.clear();
        starts.resize(self.function.value_count(), u32::MAX);
        for (position, (anchor, _)) in additions.iter().enumerate().rev() {
            starts[anchor.index()] = position as u32;
        }
        let add_after = |anchor: Value, insts: &mut Vec<Value>| {
            if let Some(rest) = additions.get(starts[anchor.index()] as usize..) {
                insts.extend(
                    rest.iter().take_while(|addition| addition.0 == anchor).map(|addition| addition.1),
                );
            }
        };
        let mut insts = Vec::new();
        add_after(Value::ZERO, &mut insts);
        for block in self.function.block_ids() {
            let block = self.function.block_mut(block);
            block.phis.iter().for_each(|&phi| add_after(phi, &mut insts));
            insts.reserve(block.insts.len());
            for &value in &block.insts {
                insts.push(value);
                add_after(value, &mut insts);
            }
            block.insts.clear();
            block.insts.append(&mut insts);
        }
    }
}
