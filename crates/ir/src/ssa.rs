//! Builds SSA form from assignments to numbered variables, such as machine registers.
//!
//! Each block keeps what every variable holds at its end. Where predecessors disagree, or one is
//! still to come, the entry says only "as at the start of that block", and a phi is made if it is
//! ever read. This is the scheme of Braun et al. (2013) with a work list in place of recursion;
//! [`simplify`](crate::simplify) removes the trivial phis that it leaves in loops.

use rustc_hash::FxHashMap;

use crate::spare::{self, Spare, emptied};
use crate::trace::{Event, Log};
use crate::{Block, Function, Inst, NO_OFFSET, Op, Type, Value};

/// A value, or with this bit the block at whose start the variable was last decided.
const AT_START: u32 = 1 << 31;
const USUAL_PHIS: usize = 28;

/// The input that a variable of a type holds on entry, where that is known.
pub type StartOf = dyn Fn(u32, Type) -> Option<Inst>;

/// What one set of variables leaves to the next.
#[derive(Default)]
struct Lists {
    columns: Vec<u16>,
    entries: [Vec<u32>; 2],
    last_read: Vec<(u32, Value)>,
    row_of_block: Vec<std::ops::Range<u32>>,
}

thread_local! {
    static SPARE: Spare<Lists> = const { Spare::new(None) };
}

pub struct Variables {
    type_of: fn(u32) -> Type,
    start_of: Option<Box<StartOf>>,
    /// Each variable's column in the rows below. Column 0 stands for all that are still untouched,
    /// so that rows are only as long as the program needs.
    columns: Vec<u16>,
    current: Vec<u32>,
    /// For each column, the undecided entry that was last read there, and what it came to.
    last_read: Vec<(u32, Value)>,
    rows: Vec<u32>,
    row_of_block: Vec<std::ops::Range<u32>>,
    at_start: FxHashMap<(Block, u32), Value>,
    open_phis: Vec<(Value, Block, u32)>,
    log: Option<Box<Log>>,
    /// [`AT_START`] if every read is to take the long way, and otherwise zero.
    detour: u32,
}

impl Variables {
    /// Variable n has the type `type_of(n)`. Starts in the entry block, where a variable that is
    /// read before it is written gives [`Op::Argument`].
    pub fn new(count: u32, type_of: fn(u32) -> Type) -> Self {
        let Lists { mut columns, entries: [mut current, rows], last_read, row_of_block } =
            spare::take(&SPARE);
        columns.resize(count as usize, 0);
        current.push(AT_START | Block::ENTRY.0);
        Variables {
            columns,
            type_of,
            start_of: None,
            current,
            last_read,
            rows,
            row_of_block,
            at_start: FxHashMap::default(),
            open_phis: Vec::new(),
            log: None,
            detour: 0,
        }
    }

    /// Gives variables another input than [`Op::Argument`] to start with, which spares a rewrite.
    pub fn start_with(&mut self, start_of: Option<Box<StartOf>>) {
        self.start_of = start_of;
    }

    /// Makes [`Variables::finish`] leave a trace in the function. `mask` is the variable that says
    /// which lanes are active.
    pub fn start_trace(&mut self, mask: Option<u32>) {
        self.log = Some(Box::new(Log { events: Vec::new(), mask }));
        self.watch();
    }

    /// Makes [`Variables::at_hand`] give nothing, for a caller that counts reads where that fails.
    pub fn watch(&mut self) {
        self.detour = AT_START;
    }

    #[inline]
    pub fn is_watched(&self) -> bool {
        self.detour != 0
    }

    /// Tells the trace which machine instruction reads and writes from here on.
    #[inline]
    pub fn at(&mut self, offset: u32) {
        self.record(Event::At(offset));
    }

    #[inline]
    fn record(&mut self, event: Event) {
        if let Some(log) = &mut self.log {
            log.events.push(event);
        }
    }

    /// Starts a block. `complete` says that all its predecessors are terminated and left, which
    /// in reverse postorder is true of all but the targets of backward edges.
    pub fn enter(&mut self, function: &Function, block: Block, complete: bool) {
        self.record(Event::Enter(block, complete));
        let undecided = AT_START | block.0;
        let predecessors = &function.block(block).predecessors;
        let (Some((&first, others)), true) = (predecessors.split_first(), complete) else {
            self.current.fill(undecided);
            return;
        };
        let mut current = std::mem::take(&mut self.current);
        let row = self.row(first);
        current[..row.len()].copy_from_slice(row);
        current[row.len()..].fill(row[0]);
        for &other in others {
            let row = self.row(other);
            for (column, entry) in current.iter_mut().enumerate() {
                if entry != row.get(column).unwrap_or(&row[0]) {
                    *entry = undecided;
                }
            }
        }
        self.current = current;
    }

    /// Ends a block.
    pub fn leave(&mut self, block: Block) {
        self.record(Event::Leave(block));
        if self.row_of_block.len() <= block.index() {
            self.row_of_block.resize(block.index() + 1, 0..0);
        }
        let start = self.rows.len() as u32;
        self.rows.extend_from_slice(&self.current);
        self.row_of_block[block.index()] = start..self.rows.len() as u32;
    }

    #[inline(always)]
    pub fn write(&mut self, variable: u32, value: Value) {
        match self.columns[variable as usize] {
            column @ 1.. if self.log.is_none() => self.current[usize::from(column)] = value.0,
            _ => self.write_slowly(variable, value),
        }
    }

    #[inline(never)]
    fn write_slowly(&mut self, variable: u32, value: Value) {
        self.record(Event::Write(variable, value));
        let column = self.column(variable);
        self.current[column] = value.0;
    }

    /// Writes `merged`: `new` in the active lanes, and in the others what was just read from the
    /// variable. `is_partial` says that those others may matter.
    #[inline]
    pub fn write_merged(&mut self, variable: u32, merged: Value, new: Value, is_partial: bool) {
        if let Some(log) = &mut self.log {
            log.events.pop_if(|event| matches!(*event, Event::Read(read) if read == variable));
            log.events.extend(is_partial.then_some(Event::Merge(variable)));
            log.events.push(Event::Write(variable, new));
        }
        let column = self.column(variable);
        self.current[column] = merged.0;
    }

    #[inline(always)]
    pub fn read(&mut self, function: &mut Function, variable: u32) -> Value {
        self.at_hand(variable).unwrap_or_else(|| self.read_slowly(function, variable))
    }

    /// What [`Variables::read`] gives, if that takes no work.
    #[inline(always)]
    pub fn at_hand(&self, variable: u32) -> Option<Value> {
        let column = *self.columns.get(variable as usize)?;
        let entry = *self.current.get(usize::from(column))? | self.detour;
        (entry & AT_START == 0).then_some(Value(entry))
    }

    #[inline(never)]
    fn read_slowly(&mut self, function: &mut Function, variable: u32) -> Value {
        self.record(Event::Read(variable));
        let column = self.column(variable);
        let entry = self.current[column];
        if self.last_read.len() <= column {
            self.last_read.resize(column + 8, (0, Value::FALSE));
        }
        if self.last_read[column].0 != entry {
            self.last_read[column] = (entry, self.value_of(function, entry, variable));
        }
        self.last_read[column].1
    }

    /// The value of a variable that has been written, if it needs no phi.
    #[inline(always)]
    pub fn written(&self, variable: u32) -> Option<Value> {
        let entry = self.current[usize::from(self.columns[variable as usize])];
        (entry & AT_START == 0).then_some(Value(entry))
    }

    /// Gives the phis their operands, once every block is left.
    pub fn finish(mut self, function: &mut Function) {
        let mut operands = smallvec::SmallVec::<[Value; 8]>::new();
        while let Some((phi, block, variable)) = self.open_phis.pop() {
            operands.clear();
            let column = usize::from(self.columns[variable as usize]);
            for edge in 0..function.block(block).predecessors.len() {
                let row = self.row(function.block(block).predecessors[edge]);
                let entry = *row.get(column).unwrap_or(&row[0]);
                operands.push(self.value_of(function, entry, variable));
            }
            function.set_list(phi, &operands);
        }
        if let Some(log) = self.log {
            function.trace = Some(Box::new(log.replay(function, self.columns.len())));
        }
        if self.rows.capacity() <= spare::MAX_ENTRIES {
            let lists = Lists {
                columns: emptied(&mut self.columns),
                entries: [emptied(&mut self.current), emptied(&mut self.rows)],
                last_read: emptied(&mut self.last_read),
                row_of_block: emptied(&mut self.row_of_block),
            };
            spare::leave(&SPARE, lists);
        }
    }

    fn row(&self, block: Block) -> &[u32] {
        let range = &self.row_of_block[block.index()];
        &self.rows[range.start as usize..range.end as usize]
    }

    #[inline]
    fn column(&mut self, variable: u32) -> usize {
        let column = &mut self.columns[variable as usize];
        if *column == 0 {
            *column = self.current.len() as u16;
            self.current.push(self.current[0]);
        }
        usize::from(*column)
    }

    #[inline]
    fn value_of(&mut self, function: &mut Function, entry: u32, variable: u32) -> Value {
        if entry & AT_START == 0 {
            return Value(entry);
        }
        let (block, ty) = (Block(entry & !AT_START), (self.type_of)(variable));
        if block == Block::ENTRY {
            let known = self.start_of.as_ref().and_then(|start_of| start_of(variable, ty));
            return function.intern(known.unwrap_or(Inst::new(Op::Argument, ty, 0, &[]).with_aux(variable)));
        }
        if self.open_phis.capacity() == 0 {
            self.open_phis.reserve(USUAL_PHIS);
            self.at_start.reserve(USUAL_PHIS);
        }
        *self.at_start.entry((block, variable)).or_insert_with(|| {
            let phi = function.add_phi(block, ty, NO_OFFSET);
            self.open_phis.push((phi, block, variable));
            phi
        })
    }
}
