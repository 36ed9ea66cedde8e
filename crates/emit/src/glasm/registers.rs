//! Gives each value and variable a register, by a linear scan over live ranges.
//!
//! Statements are numbered in the order of the text. A value lives from its definition to its last
//! use, or to the end of the outermost loop that uses it without defining it. A variable lives
//! through all of the top-level statements from the first that names it to the last.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::fmt;

use shaderlift_ir::{Class, Code, Diagnostic, Function, Op, Statement, Tree, Type, Value};

use super::write_line;
use crate::MAX_GLASM_NESTING;

pub(super) const COMPONENTS: [char; 4] = ['x', 'y', 'z', 'w'];
const NAMES_PER_LINE: u32 = 16;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
enum Bank {
    #[default]
    Words,
    Longs,
    /// Whole vectors, for the results of image reads.
    Vectors,
}

/// One component of a temporary, or all of one.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Register {
    bank: Bank,
    slot: u32,
}

impl Register {
    /// Whether it is an `x`, where loads and atomics leave their result.
    pub fn is_first(self) -> bool {
        self.slot.is_multiple_of(4)
    }
}

impl fmt::Display for Register {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let (number, component) = (self.slot / 4, COMPONENTS[self.slot as usize % 4]);
        match self.bank {
            Bank::Words => write!(formatter, "R{number}.{component}"),
            Bank::Longs => write!(formatter, "D{number}.{component}"),
            Bank::Vectors => write!(formatter, "V{}", self.slot),
        }
    }
}

pub(super) struct Registers {
    /// For the values, then the variables.
    assigned: Vec<Register>,
    value_count: usize,
    /// The slots taken in each bank.
    sizes: [u32; 3],
    instructions: Vec<Value>,
    /// The inputs that are read, constants aside. They are copied to registers at the start.
    pub inputs: Vec<Value>,
    /// Each variable that needs clearing, after the number of the top-level statement that first names it.
    pub clearings: Vec<(usize, u32)>,
    /// Whether anything has 64 bits, if only a constant.
    pub has_longs: bool,
}

/// The first and last positions at which something is live.
#[derive(Clone, Copy)]
struct Range {
    start: u32,
    end: u32,
}

struct Walk<'a> {
    function: &'a Function,
    position: u32,
    ranges: Vec<Option<Range>>,
    /// The start of each open loop, and the values that must outlast it.
    loops: Vec<(u32, Vec<Value>)>,
    /// The variables that the current top-level statement names.
    named: Vec<u32>,
    found: Registers,
}

impl Registers {
    pub fn allocate(function: &Function, tree: &Tree) -> Result<Self, Diagnostic> {
        let value_count = function.value_count();
        let nodes = value_count + tree.variables.len();
        let found = Registers {
            assigned: vec![Register::default(); nodes],
            value_count,
            sizes: [0; 3],
            instructions: Vec::new(),
            inputs: Vec::new(),
            clearings: Vec::new(),
            has_longs: false,
        };
        let mut walk = Walk {
            function,
            position: 0,
            ranges: vec![None; nodes],
            loops: Vec::new(),
            named: Vec::new(),
            found,
        };
        for (number, statement) in tree.body.iter().enumerate() {
            walk.top_level(number, statement)?;
        }
        let type_of = |node: usize| match node.checked_sub(value_count) {
            Some(variable) => tree.variables[variable],
            None => function.ty(Value(node as u32)),
        };
        walk.found.scan(&walk.ranges, type_of);
        Ok(walk.found)
    }

    fn scan(&mut self, ranges: &[Option<Range>], type_of: impl Fn(usize) -> Type) {
        let live = ranges.iter().enumerate().filter_map(|(node, range)| Some((node, (*range)?)));
        let mut order: Vec<(usize, Range)> = live.collect();
        order.sort_by_key(|(_, range)| range.start);
        let mut active: BinaryHeap<Reverse<(u32, usize)>> = BinaryHeap::new();
        let mut free: [BinaryHeap<Reverse<u32>>; 3] = Default::default();
        for (node, range) in order {
            while let Some(&Reverse((end, ended))) = active.peek()
                && end < range.start
            {
                let Register { bank, slot } = self.assigned[ended];
                free[bank as usize].push(Reverse(slot));
                active.pop();
            }
            let bank = match type_of(node) {
                Type::B64 => Bank::Longs,
                Type::Tuple => Bank::Vectors,
                _ => Bank::Words,
            };
            let slot = free[bank as usize].pop().map_or(self.sizes[bank as usize], |Reverse(slot)| slot);
            self.sizes[bank as usize] = self.sizes[bank as usize].max(slot + 1);
            self.has_longs |= bank == Bank::Longs;
            self.assigned[node] = Register { bank, slot };
            active.push(Reverse((range.end, node)));
        }
    }

    pub fn of(&self, value: Value) -> Register {
        self.assigned[value.index()]
    }

    pub fn of_variable(&self, variable: u32) -> Register {
        self.assigned[self.value_count + variable as usize]
    }

    pub fn is_long(&self, variable: u32) -> bool {
        self.of_variable(variable).bank == Bank::Longs
    }

    /// The tree's instructions, in order.
    pub fn instructions(&self) -> &[Value] {
        &self.instructions
    }

    pub fn declare(&self, text: &mut String) {
        let [words, longs, vectors] = self.sizes;
        for (keyword, letter, count) in
            [("TEMP", 'R', words.div_ceil(4)), ("LONG TEMP", 'D', longs.div_ceil(4)), ("TEMP", 'V', vectors)]
        {
            for first in (0..count).step_by(NAMES_PER_LINE as usize) {
                let numbers = first..count.min(first + NAMES_PER_LINE);
                let names: Vec<String> = numbers.map(|number| format!("{letter}{number}")).collect();
                write_line(text, format_args!("{keyword} {};", names.join(", ")));
            }
        }
    }
}

impl Walk<'_> {
    fn top_level(&mut self, number: usize, statement: &Statement) -> Result<(), Diagnostic> {
        let start = self.position + 1;
        self.statement(statement, 0)?;
        let is_assignment =
            matches!(*statement, Statement::Inst(value) if self.function.op(value) == Op::Set);
        for variable in self.named.drain(..) {
            let range = &mut self.ranges[self.found.value_count + variable as usize];
            if range.is_none() && !is_assignment {
                self.found.clearings.push((number, variable));
            }
            range.get_or_insert(Range { start, end: start }).end = self.position;
        }
        Ok(())
    }

    fn statement(&mut self, statement: &Statement, depth: usize) -> Result<(), Diagnostic> {
        self.position += 1;
        match statement {
            Statement::Inst(value) => self.instruction(*value),
            Statement::If { condition, accept, reject } => {
                self.read(*condition);
                self.nested(accept, depth + 1)?;
                self.nested(reject, depth + 1)?;
            }
            Statement::Loop(body) => {
                self.loops.push((self.position, Vec::new()));
                self.nested(body, depth + 1)?;
                for value in self.loops.pop().into_iter().flat_map(|(_, values)| values) {
                    self.ranges[value.index()].iter_mut().for_each(|range| range.end = self.position);
                }
            }
            Statement::Break | Statement::Continue | Statement::Return => {}
        }
        Ok(())
    }

    fn nested(&mut self, statements: &[Statement], depth: usize) -> Result<(), Diagnostic> {
        if depth <= MAX_GLASM_NESTING {
            return statements.iter().try_for_each(|statement| self.statement(statement, depth));
        }
        let message =
            format!("branches nest more than {MAX_GLASM_NESTING} deep, which is too deep for GLASM");
        let error =
            Diagnostic::error(Code::UnsupportedByTarget, message).help("translate for Vulkan instead");
        Err(match self.found.instructions.last() {
            Some(&last) => error.at(self.function.offset(last)),
            None => error,
        })
    }

    fn instruction(&mut self, value: Value) {
        let (function, inst) = (self.function, self.function.inst(value));
        self.found.instructions.push(value);
        for &operand in &function.operands(value)[usize::from(inst.op.is_guarded())..] {
            self.read(operand);
        }
        if matches!(inst.op, Op::Get | Op::Set) {
            self.named.push(inst.aux());
        }
        if inst.ty != Type::Void {
            self.ranges[value.index()] = Some(Range { start: self.position, end: self.position });
        }
    }

    fn read(&mut self, value: Value) {
        let inst = self.function.inst(value);
        if matches!(inst.op, Op::Const | Op::Undef) {
            self.found.has_longs |= inst.ty == Type::B64;
            return;
        }
        let range = &mut self.ranges[value.index()];
        if range.is_none() && inst.op.class() == Class::Input {
            self.found.inputs.push(value);
        }
        let range = range.get_or_insert(Range { start: 0, end: 0 });
        range.end = self.position;
        if let Some((_, outlasting)) = self.loops.iter_mut().find(|(start, _)| *start > range.start) {
            outlasting.push(value);
        }
    }
}
