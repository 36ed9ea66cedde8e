//! Functions: instructions in one arena, and the blocks that order them.

use rustc_hash::FxHashMap;

use crate::inst::Record;
use crate::op::{OpSet, set_of};
use crate::spare::{self, Spare, emptied};
use crate::tables::{Seen, Words};
use crate::trace::Trace;
use crate::{Block, BlockData, Builtin, Class, Inst, Op, Terminator, Type, Value};

/// The machine offset of an instruction that comes from no machine instruction.
pub const NO_OFFSET: u32 = u32::MAX;

/// What has not been undone by a change since.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Tidiness {
    Changed,
    FreeOfDeadCode,
    Simplified,
}

#[derive(Clone, Debug)]
pub struct Function {
    pub(crate) insts: Vec<Record>,
    pub(crate) lists: Vec<Value>,
    inputs: Vec<Value>,
    known_inputs: Seen,
    words: Words,
    doubles: FxHashMap<u64, Value>,
    /// By type, the [`Op::Undef`], or else [`Value::FALSE`].
    undefined: [Value; 5],
    /// The pure instructions of the block that is being built.
    pub(crate) seen: Seen,
    /// The values that were made or changed without the builder, since the last rewrite.
    pub(crate) unfolded: Vec<Value>,
    pub(crate) tidiness: Tidiness,
    /// By operation, whether an instruction may have it.
    pub(crate) present: OpSet,
    /// The successors of each block when they were last put in order.
    pub(crate) ordered: Vec<Terminator>,
    /// To change one, use [`Function::block_mut`].
    pub blocks: Vec<BlockData>,
    /// The lanes in a wave: 32 or 64.
    pub wave_size: u32,
    /// Whether the lanes of a wave can branch apart. A cross-lane operation then sees only the lanes
    /// that reach it together: the others are false in a vote, and hold anything in a shuffle.
    pub branches_per_lane: bool,
    /// Kept only for a source map.
    pub trace: Option<Box<Trace>>,
}

/// What a function leaves to the next.
#[derive(Default)]
struct Arenas {
    insts: Vec<Record>,
    values: [Vec<Value>; 3],
    words: Words,
    sets: [Seen; 2],
}

thread_local! {
    static SPARE: Spare<Arenas> = const { Spare::new(None) };
}

impl Drop for Function {
    fn drop(&mut self) {
        if (1..=spare::MAX_ENTRIES).contains(&self.insts.capacity().max(self.lists.capacity())) {
            let arenas = Arenas {
                insts: emptied(&mut self.insts),

                values: [emptied(&mut self.lists), emptied(&mut self.inputs), emptied(&mut self.unfolded)],
                words: std::mem::take(&mut self.words),
                sets: [std::mem::take(&mut self.seen), std::mem::take(&mut self.known_inputs)],
            };
            spare::leave(&SPARE, arenas);
        }
    }
}

impl Function {
    /// A function with an empty entry block that returns.
    pub fn new(wave_size: u32) -> Self {
        Self::with_room(wave_size, 0, 0)
    }

    /// The same, with room for what a number of machine instructions and blocks usually become.
    pub fn with_room(wave_size: u32, instructions: usize, blocks: usize) -> Self {
        let mut function = Self::in_arenas(spare::take(&SPARE), wave_size);
        // Room that is never touched takes no memory, unlike the copy that growing leaves behind.
        let values = 64 + 6 * instructions;
        function.insts.reserve(values);

        function.lists.reserve(values / 2);
        function.blocks = Vec::with_capacity(blocks + 2);
        function.words.reset();
        function.seen.reset();
        function.seen.may_forget = true;
        function.known_inputs.reset();
        function.add_block();
        for bit in [0, 1] {
            function.allocate_folded(Inst::new(Op::Const, Type::Bool, 0, &[Value(bit)]), NO_OFFSET);
        }
        function.intern_word(0);
        function.intern_word(u32::MAX);
        function
    }

    /// Takes a function away, and leaves one that is good for nothing.
    pub fn take(&mut self) -> Self {
        std::mem::replace(self, Self::in_arenas(Arenas::default(), self.wave_size))
    }

    fn in_arenas(arenas: Arenas, wave_size: u32) -> Self {
        let Arenas { insts, values: [lists, inputs, unfolded], words, sets: [seen, known_inputs] } = arenas;
        Function {
            insts,
            lists,
            inputs,
            known_inputs,
            words,
            doubles: FxHashMap::default(),
            undefined: [Value::FALSE; 5],
            seen,
            unfolded,
            tidiness: Tidiness::Changed,
            present: [false; _],
            ordered: Vec::new(),
            blocks: Vec::new(),
            wave_size,
            branches_per_lane: false,
            trace: None,
        }
    }

    /// One more than the highest value number, dead values included.
    #[inline]
    pub fn value_count(&self) -> usize {
        self.insts.len()
    }

    #[inline]
    pub fn inst(&self, value: Value) -> Inst {
        self.insts[value.index()].inst
    }

    #[inline]
    pub fn op(&self, value: Value) -> Op {
        self.insts[value.index()].inst.op
    }

    #[inline]
    pub fn ty(&self, value: Value) -> Type {
        self.insts[value.index()].inst.ty
    }

    /// The byte offset of the machine instruction that the value comes from, or [`NO_OFFSET`].
    #[inline]
    pub fn offset(&self, value: Value) -> u32 {
        self.insts[value.index()].offset
    }

    /// Whether an instruction, a phi or an input may be one of `ops`. After
    /// [`remove_dead_code`](crate::remove_dead_code), whether one is.
    #[inline]
    pub fn has_any(&self, ops: &[Op]) -> bool {
        ops.iter().any(|&op| self.present[op as usize])
    }

    #[inline(always)]
    pub fn operands(&self, value: Value) -> &[Value] {
        let inst = &self.insts[value.index()].inst;
        match inst.op.arity() {
            Some(arity) => &inst.args[..arity],
            None => &self.lists[inst.list_range()],
        }
    }

    /// Visits every operand of an instruction or a phi, and perhaps [`Value::FALSE`] too.
    #[inline(always)]
    pub fn visit_operands(&self, value: Value, visit: impl FnMut(Value)) {
        self.insts[value.index()].inst.visit(&self.lists, visit);
    }

    #[inline]
    pub fn operands_mut(&mut self, value: Value) -> &mut [Value] {
        self.note_change(value);
        self.parts_mut(value).1
    }

    /// For callers that keep track of their own changes.
    #[inline(always)]
    pub(crate) fn parts_mut(&mut self, value: Value) -> (Op, &mut [Value]) {
        let inst = &mut self.insts[value.index()].inst;
        match inst.op.arity() {
            Some(arity) => (inst.op, &mut inst.args[..arity]),
            None => (inst.op, &mut self.lists[inst.list_range()]),
        }
    }

    #[inline]
    fn note_change(&mut self, value: Value) {
        self.tidiness = Tidiness::Changed;
        self.unfolded.push(value);
    }

    /// The bits of a constant of any type.
    #[inline]
    pub fn constant(&self, value: Value) -> Option<u64> {
        let inst = &self.insts[value.index()].inst;
        (inst.op == Op::Const).then(|| u64::from(inst.args[0].0) | u64::from(inst.args[1].0) << 32)
    }

    /// The low 32 bits of a constant.
    #[inline]
    pub fn word(&self, value: Value) -> Option<u32> {
        let inst = &self.insts[value.index()].inst;
        (inst.op == Op::Const).then_some(inst.args[0].0)
    }

    /// The inline operands of `value`, if it is an `op`.
    #[inline]
    pub fn matches(&self, value: Value, op: Op) -> Option<[Value; 3]> {
        let inst = &self.insts[value.index()].inst;
        (inst.op == op).then_some(inst.args)
    }

    pub fn is_builtin(&self, value: Value, builtin: Builtin) -> bool {
        let inst = self.inst(value);
        inst.op == Op::Builtin && inst.imm == builtin as u16
    }

    /// The values of [`Class::Input`], other than constants. After
    /// [`remove_dead_code`](crate::remove_dead_code), exactly those that are used.
    pub fn inputs(&self) -> &[Value] {
        &self.inputs
    }

    /// Every instruction but phis and inputs, block by block.
    pub fn instructions(&self) -> impl Iterator<Item = Value> + '_ {
        self.blocks.iter().flat_map(|block| block.insts.iter().copied())
    }

    /// The instructions that are one of `ops`, in order.
    #[inline]
    pub fn find_all(&self, ops: &[Op]) -> Vec<Value> {
        if !self.has_any(ops) {
            return Vec::new();
        }
        self.find_all_in(&set_of(ops))
    }

    fn find_all_in(&self, is_wanted: &OpSet) -> Vec<Value> {
        self.find_all_where(|value| is_wanted[self.op(value) as usize])
    }

    #[inline]
    pub fn find_all_where(&self, is_wanted: impl Fn(Value) -> bool) -> Vec<Value> {
        let mut found = Vec::new();
        for block in &self.blocks {
            let mut rest = &block.insts[..];
            while let Some(place) = rest.iter().position(|&value| is_wanted(value)) {
                found.reserve(if found.is_empty() { 64 } else { 1 });
                found.push(rest[place]);
                rest = &rest[place + 1..];
            }
        }
        found
    }

    pub fn block_ids(&self) -> impl DoubleEndedIterator<Item = Block> + use<> {
        (0..self.blocks.len() as u32).map(Block)
    }

    #[inline]
    pub fn block(&self, block: Block) -> &BlockData {
        &self.blocks[block.index()]
    }

    #[inline]
    pub fn block_mut(&mut self, block: Block) -> &mut BlockData {
        self.tidiness = Tidiness::Changed;
        &mut self.blocks[block.index()]
    }

    pub fn add_block(&mut self) -> Block {
        self.tidiness = Tidiness::Changed;
        self.blocks.push(BlockData { offset: NO_OFFSET, ..BlockData::default() });
        Block(self.blocks.len() as u32 - 1)
    }

    /// Makes a value that is in no block yet.
    #[inline]
    pub fn allocate(&mut self, inst: Inst, offset: u32) -> Value {
        let value = self.allocate_folded(inst, offset);
        self.unfolded.extend(matches!(inst.op.class(), Class::Pure | Class::CrossLane).then_some(value));
        value
    }

    #[inline(always)]
    pub(crate) fn allocate_folded(&mut self, inst: Inst, offset: u32) -> Value {
        let value = Value(self.insts.len() as u32);
        self.tidiness = Tidiness::Changed;
        self.present[inst.op as usize] = true;
        self.insts.push(Record { inst, offset });
        value
    }

    /// Changes what a value is, for all its uses.
    #[inline]
    pub fn redefine(&mut self, value: Value, inst: Inst) {
        self.note_change(value);
        self.present[inst.op as usize] = true;
        self.insts[value.index()].inst = inst;
    }

    /// Gives new operands to a value whose operation takes a list.
    pub fn set_list(&mut self, value: Value, operands: &[Value]) {
        self.tidiness = Tidiness::Changed;
        let inst = &mut self.insts[value.index()].inst;
        if operands.len() > inst.args[1].index() {
            inst.args[0] = Value(self.lists.len() as u32);
            self.lists.extend_from_slice(operands);
        } else {
            self.lists[inst.args[0].index()..][..operands.len()].copy_from_slice(operands);
        }
        inst.args[1] = Value(operands.len() as u32);
    }

    /// Adds a phi, whose operands are for [`Function::set_list`] to give.
    pub fn add_phi(&mut self, block: Block, ty: Type, offset: u32) -> Value {
        let phi = self.allocate(Inst::new(Op::Phi, ty, 0, &[]), offset);
        let phis = &mut self.block_mut(block).phis;
        phis.reserve(if phis.is_empty() { 16 } else { 1 });
        phis.push(phi);
        phi
    }

    /// The one value for an instruction of [`Class::Input`].
    pub fn intern(&mut self, inst: Inst) -> Value {
        debug_assert_eq!(inst.op.class(), Class::Input);
        if inst.op == Op::Const {
            return self
                .intern_constant(inst.ty, u64::from(inst.args[0].0) | u64::from(inst.args[1].0) << 32);
        }
        self.known_inputs.find(&self.insts, &inst).unwrap_or_else(|slot| {
            let value = self.allocate_folded(inst, NO_OFFSET);
            self.known_inputs.insert(&self.insts, slot, value);
            self.inputs.push(value);
            value
        })
    }

    #[inline]
    pub fn intern_constant(&mut self, ty: Type, bits: u64) -> Value {
        match ty {
            Type::B32 => self.intern_word(bits as u32),
            Type::B64 => self.intern_double(bits),
            _ => Value(u32::from(bits != 0)),
        }
    }

    fn intern_double(&mut self, bits: u64) -> Value {
        let next = Value(self.insts.len() as u32);
        let value = *self.doubles.entry(bits).or_insert(next);
        if value == next {
            let halves = [Value(bits as u32), Value((bits >> 32) as u32)];
            self.allocate_folded(Inst::new(Op::Const, Type::B64, 0, &halves), NO_OFFSET);
        }
        value
    }

    pub(crate) fn intern_word(&mut self, bits: u32) -> Value {
        self.words.find(&self.insts, bits).unwrap_or_else(|slot| self.add_word(slot, bits))
    }

    #[inline(never)]
    fn add_word(&mut self, slot: usize, bits: u32) -> Value {
        let value = self.allocate_folded(Inst::new(Op::Const, Type::B32, 0, &[Value(bits)]), NO_OFFSET);
        self.words.insert(&self.insts, slot, value);
        value
    }

    pub fn undef(&mut self, ty: Type) -> Value {
        if self.undefined[ty as usize] == Value::FALSE {
            self.undefined[ty as usize] = self.intern(Inst::new(Op::Undef, ty, 0, &[]));
        }
        self.undefined[ty as usize]
    }

    pub(crate) fn retain_inputs(&mut self, live: &[bool]) {
        let count = self.inputs.len();
        self.inputs.retain(|value| live[value.index()]);
        for value in &self.inputs {
            self.present[self.insts[value.index()].inst.op as usize] = true;
        }
        if self.inputs.len() < count {
            self.undefined = [Value::FALSE; 5];
            self.known_inputs.clear();
            for &value in &self.inputs {
                if let Err(slot) = self.known_inputs.find(&self.insts, &self.insts[value.index()].inst) {
                    self.known_inputs.insert(&self.insts, slot, value);
                }
            }
        }
    }

    /// Ends a block that has no successors yet, and lists it in its targets.
    pub fn terminate(&mut self, block: Block, terminator: Terminator) {
        let terminator = match terminator {
            Terminator::Branch(_, accept, reject) if accept == reject => Terminator::Jump(accept),
            other => other,
        };
        self.block_mut(block).terminator = terminator;
        for target in terminator.successors() {
            self.block_mut(target).predecessors.push(block);
        }
    }

    /// Forgets the edges into `block` from the predecessors that `keep` rejects, in its phis too.
    pub fn retain_predecessors(&mut self, block: Block, keep: impl Fn(Block) -> bool) {
        let data = &mut self.blocks[block.index()];
        if data.predecessors.iter().all(|&predecessor| keep(predecessor)) {
            return;
        }
        self.tidiness = Tidiness::Changed;
        for phi in &data.phis {
            let inst = &mut self.insts[phi.index()].inst;
            let operands = &mut self.lists[inst.list_range()];
            let mut kept = 0;
            for (edge, &predecessor) in data.predecessors.iter().enumerate() {
                if keep(predecessor) {
                    operands[kept] = operands[edge];
                    kept += 1;
                }
            }
            inst.args[1] = Value(kept as u32);
        }
        data.predecessors.retain(|predecessor| keep(*predecessor));
    }

    /// The block of each value. Inputs and dead values are given the entry block.
    pub fn defining_blocks(&self) -> Vec<Block> {
        let mut blocks = vec![Block::ENTRY; self.value_count()];
        for (block, data) in self.block_ids().zip(&self.blocks) {
            for value in data.phis.iter().chain(&data.insts) {
                blocks[value.index()] = block;
            }
        }
        blocks
    }
}
