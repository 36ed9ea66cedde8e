//! Turns the IR's tree into a [`Graph`] of scalars.
//!
//! A variable is read only where paths join, and written as late as may be, so that the reads and
//! the writes of related variables stand together. A branch that only picks values becomes selects.

mod algebra;
mod idioms;
mod images;
mod memory;
mod operations;
mod strictness;

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashMap;
use shaderlift_ir::{self as ir, Code, Diagnostic, Program, Statement, Tree, Type, Value};

pub(crate) use images::texel_kind;

use crate::Dialect;
use crate::graph::{BlockId, Graph, Id, Ids, Mobility, ROOT, Step};
use crate::operation::{Kind, Op};
use crate::ports::Ports;
use algebra::Bits;

/// The most operations, for each variable, in a branch that becomes selects.
const MAX_SELECTED_WORK: usize = 3;

pub(crate) struct Imported<'a> {
    pub graph: Graph,
    pub ports: Ports<'a>,
    /// The node of each value of the IR.
    pub nodes: Vec<Option<Id>>,
    /// The shader minds NaNs or rounding, so floats keep the IR's operations one for one.
    pub is_strict: bool,
    /// The offset of an instruction whose result, for a NaN, is left to the host.
    pub leaves_nans: Option<u32>,
}

struct Importer<'a> {
    program: &'a Program,
    dialect: Dialect,
    is_strict: bool,
    /// The one component of the outputs that is kept.
    only_lane: Option<u8>,
    graph: Graph,
    ports: Ports<'a>,
    nodes: Vec<Option<Id>>,
    leaves_nans: Option<u32>,
    tuples: FxHashMap<Value, [Id; 4]>,
    known: FxHashMap<(Op, Kind, Kind, Ids), Id>,
    bits: Vec<Bits>,
    block: BlockId,
    is_open: Vec<bool>,
    /// What each variable holds, unless that is still zero.
    contents: Vec<Option<Id>>,
    /// Each change of `contents`, with what it replaced.
    changes: Vec<(u32, Option<Id>)>,
    joins: u32,
    /// The conditions of the branches around, and what each is here.
    facts: Vec<(Id, bool)>,
}

/// A list of statements while it is imported.
#[derive(Default)]
struct List {
    steps: Vec<Step>,
    /// Writes that have no step yet, with the instruction that asks for each.
    writes: BTreeMap<u32, (Id, Option<Value>)>,
    outputs: BTreeMap<(u8, u8), (Id, Value)>,
    /// It holds a `break` or a `continue` of a loop around it.
    jumps: bool,
    falls_through: bool,
}

pub(crate) fn open_kind(ty: Type) -> Kind {
    match ty {
        Type::Bool => Kind::Bool,
        Type::B64 => Kind::Wide,
        _ => Kind::Word,
    }
}

pub(crate) fn import<'a>(
    program: &'a Program,
    tree: &Tree,
    dialect: Dialect,
    only_lane: Option<u8>,
) -> Result<Imported<'a>, Diagnostic> {
    let mut is_strict = false;
    each_instruction(&tree.body, &mut |value| {
        is_strict |= strictness::is_sign_of_care(&program.function, value)
    });
    let variables = tree.variables.iter().map(|&ty| open_kind(ty).into()).collect();
    let mut importer = Importer {
        program,
        dialect,
        is_strict,
        only_lane,
        graph: Graph { blocks: vec![Vec::new()], variables, ..Graph::default() },
        ports: Ports::new(program.stage, &program.interface, dialect),
        nodes: vec![None; program.function.value_count()],
        leaves_nans: None,
        tuples: FxHashMap::default(),
        known: FxHashMap::default(),
        bits: Vec::new(),
        block: ROOT,
        is_open: vec![true],
        contents: vec![None; tree.variables.len()],
        changes: Vec::new(),
        joins: 0,
        facts: Vec::new(),
    };
    each_instruction(&tree.body, &mut |value| {
        if let Some((port, lane)) = importer.output_of(value) {
            importer.ports.outputs[usize::from(port)].written |= 1 << lane;
        }
    });
    let mut list = importer.list(&tree.body, 0, true)?;
    list.writes.clear();
    importer.close(ROOT, list);
    let Importer { graph, ports, nodes, leaves_nans, .. } = importer;
    Ok(Imported { graph, ports, nodes, is_strict, leaves_nans })
}

fn each_instruction(statements: &[Statement], visit: &mut impl FnMut(Value)) {
    for statement in statements {
        match statement {
            Statement::Inst(value) => visit(*value),
            Statement::If { accept, reject, .. } => {
                each_instruction(accept, visit);
                each_instruction(reject, visit);
            }
            Statement::Loop(body) => each_instruction(body, visit),
            Statement::Break | Statement::Continue | Statement::Return => {}
        }
    }
}

impl Importer<'_> {
    /// With `is_last`, nothing follows these statements in the function.
    fn list(&mut self, statements: &[Statement], depth: usize, is_last: bool) -> Result<List, Diagnostic> {
        if depth > self.dialect.max_nesting() {
            return Err(self.too_deep(statements));
        }
        let mut list = List { falls_through: true, ..List::default() };
        for (position, statement) in statements.iter().enumerate() {
            let rest = &statements[position + 1..];
            let is_last = is_last && matches!(rest, [] | [Statement::Return]);
            match statement {
                Statement::Inst(value) => self.instruction(*value, &mut list)?,
                Statement::If { condition, accept, reject } => {
                    self.branch(*condition, [accept, reject], depth + 1, is_last, &mut list)?;
                }
                Statement::Loop(body) => self.repeat(body, depth + 1, &mut list)?,
                Statement::Return if is_last => {}
                Statement::Return => {
                    list.writes.clear();
                    self.leave(Step::Return, &mut list);
                }
                Statement::Break => self.leave(Step::Break, &mut list),
                Statement::Continue => self.leave(Step::Continue, &mut list),
            }
        }
        Ok(list)
    }

    #[cold]
    fn too_deep(&self, statements: &[Statement]) -> Diagnostic {
        let message = format!("branches nest more than {} deep", self.dialect.max_nesting());
        let error = match self.dialect {
            Dialect::Glsl => Diagnostic::error(Code::LimitExceeded, message),
            _ => Diagnostic::error(Code::UnsupportedByTarget, message + ", which browsers reject")
                .help("translate for Vulkan instead"),
        };
        match statements.first() {
            Some(&(Statement::Inst(value) | Statement::If { condition: value, .. })) => {
                error.at(self.program.function.offset(value))
            }
            _ => error,
        }
    }

    fn leave(&mut self, jump: Step, list: &mut List) {
        self.flush(list, |_| true);
        list.jumps |= !matches!(jump, Step::Return);
        list.falls_through = false;
        list.steps.push(jump);
    }

    /// Imports a list in a new block.
    fn inner(
        &mut self,
        statements: &[Statement],
        depth: usize,
        is_last: bool,
    ) -> Result<(BlockId, List), Diagnostic> {
        let (outer, block) = self.open();
        let list = self.list(statements, depth, is_last)?;
        (self.block, self.is_open[block as usize]) = (outer, false);
        Ok((block, list))
    }

    fn open(&mut self) -> (BlockId, BlockId) {
        let block = self.graph.blocks.len() as BlockId;
        self.graph.blocks.push(Vec::new());
        self.is_open.push(true);
        (std::mem::replace(&mut self.block, block), block)
    }

    fn close(&mut self, block: BlockId, mut list: List) {
        let outer = std::mem::replace(&mut self.block, block);
        self.flush(&mut list, |_| true);
        self.graph.blocks[block as usize] = list.steps;
        self.block = outer;
    }

    /// Gives steps to the waiting outputs, and to the waiting writes of the chosen variables.
    fn flush(&mut self, list: &mut List, is_chosen: impl Fn(u32) -> bool) {
        self.flush_outputs(list);
        let mut writes = Vec::new();
        for (variable, (source, value)) in list.writes.extract_if(.., |&variable, _| is_chosen(variable)) {
            let kind = self.graph.variables[variable as usize].kind;
            let write = self.pinned(Op::Write(variable), Kind::Void, kind, &[source], Mobility::Fixed);
            value.into_iter().for_each(|value| self.nodes[value.index()] = Some(write));
            writes.push(write);
        }
        if !writes.is_empty() {
            list.steps.push(Step::Assign(writes));
        }
    }

    fn content(&mut self, variable: u32) -> Id {
        let kind = self.graph.variables[variable as usize].kind;
        self.contents[variable as usize].unwrap_or_else(|| self.constant(kind, 0))
    }

    fn set_content(&mut self, variable: u32, content: Id) {
        self.changes.push((variable, self.contents[variable as usize].replace(content)));
    }

    /// Undoes the changes since there were `count`, and gives what the changed variables held.
    fn take_changes(&mut self, count: usize) -> BTreeMap<u32, Id> {
        let mut latest = BTreeMap::new();
        for (variable, earlier) in self.changes.drain(count..).rev() {
            let content = std::mem::replace(&mut self.contents[variable as usize], earlier);
            latest.entry(variable).or_insert(content.expect("a change leaves a content"));
        }
        latest
    }

    fn join(&mut self, variables: &BTreeSet<u32>, steps: &mut Vec<Step>) {
        self.joins += 1;
        for &variable in variables {
            let (op, kind) =
                (Op::Read { variable, join: self.joins }, self.graph.variables[variable as usize].kind);
            let read = self.pinned(op, kind, kind, &[], Mobility::Fixed);
            steps.push(Step::Do(read));
            self.set_content(variable, read);
        }
    }

    fn branch(
        &mut self,
        condition: Value,
        arms: [&[Statement]; 2],
        depth: usize,
        is_last: bool,
        list: &mut List,
    ) -> Result<(), Diagnostic> {
        let (condition, first_node, count) =
            (self.value(condition)?, self.graph.nodes.len(), self.changes.len());
        let negated = self.graph.operands(condition, Op::Not);
        let fact = |holds: bool| negated.map_or((condition, holds), |[inner]| (inner, !holds));
        self.facts.push(fact(true));
        let (accept_block, accept) = self.inner(arms[0], depth, is_last)?;
        let accept_changes = self.take_changes(count);
        self.facts.pop();
        self.facts.push(fact(false));
        let (reject_block, reject) = self.inner(arms[1], depth, is_last)?;
        self.facts.pop();
        let changes = [accept_changes, self.take_changes(count)];
        self.join_arms(
            condition,
            [(accept_block, accept), (reject_block, reject)],
            &changes,
            first_node,
            list,
        );
        Ok(())
    }

    #[inline(never)]
    fn join_arms(
        &mut self,
        condition: Id,
        arms: [(BlockId, List); 2],
        changes: &[BTreeMap<u32, Id>; 2],
        first_node: usize,
        list: &mut List,
    ) {
        let reaching = arms.iter().zip(changes).filter(|((_, arm), _)| arm.falls_through);
        let changed: BTreeSet<u32> = reaching.flat_map(|(_, changes)| changes.keys().copied()).collect();
        let is_quiet = arms.iter().all(|(_, arm)| arm.steps.is_empty() && arm.outputs.is_empty());
        if is_quiet && self.is_cheap(first_node, changed.len()) {
            for node in self.graph.nodes[first_node..].iter_mut().filter(|node| node.home != ROOT) {
                node.home = self.block;
            }
            for variable in changed {
                let [accept, reject] = [0, 1].map(|arm| changes[arm].get(&variable).copied());
                let [accept, reject] =
                    [accept, reject].map(|content| content.unwrap_or_else(|| self.content(variable)));
                let chosen =
                    self.select(condition, accept, reject, self.graph.variables[variable as usize].kind);
                self.set_content(variable, chosen);
                list.writes.insert(variable, (chosen, None));
            }
            return;
        }
        let jumps = arms.iter().any(|(_, arm)| arm.jumps);
        self.flush(list, |variable| jumps || changes.iter().any(|changes| changes.contains_key(&variable)));
        list.jumps |= jumps;
        list.falls_through = arms.iter().any(|(_, arm)| arm.falls_through);
        let arms = arms.map(|(block, arm)| {
            self.close(block, arm);
            block
        });
        list.steps.push(Step::If { condition, arms });
        self.join(&changed, &mut list.steps);
    }

    /// Whether the nodes from `first` on are little work for so many variables.
    fn is_cheap(&self, first: usize, variables: usize) -> bool {
        let nodes = &self.graph.nodes[first..];
        let allowed = variables + MAX_SELECTED_WORK;
        let mut work = nodes.iter().filter(|node| !node.op.is_leaf() && !matches!(node.op, Op::Swizzle(_)));
        work.clone().nth(allowed).is_none()
            && work.all(|node| !matches!(node.op, Op::Image { .. } | Op::Select))
    }

    fn repeat(&mut self, statements: &[Statement], depth: usize, list: &mut List) -> Result<(), Diagnostic> {
        let (function, mut changed) = (&self.program.function, BTreeSet::new());
        each_instruction(statements, &mut |value| {
            changed.extend((function.op(value) == ir::Op::Set).then(|| function.inst(value).aux()));
        });
        self.flush(list, |variable| changed.contains(&variable));
        let (count, (outer, block), mut steps) = (self.changes.len(), self.open(), Vec::new());
        self.join(&changed, &mut steps);
        let mut body = self.list(statements, depth, false)?;
        body.steps.splice(..0, steps);
        self.close(block, body);
        (self.block, self.is_open[block as usize]) = (outer, false);
        self.take_changes(count);
        list.steps.push(Step::Loop(block));
        self.join(&changed, &mut list.steps);
        Ok(())
    }

    /// The port and the component that `value` writes, if it is an output that is printed.
    fn output_of(&self, value: Value) -> Option<(u8, u8)> {
        let inst = self.program.function.inst(value);
        let output = (inst.op == ir::Op::Output).then(|| self.ports.of_output[usize::from(inst.imm)])?;
        output.filter(|&(_, lane)| self.only_lane.is_none_or(|only| only == lane))
    }

    /// Writes a whole vector where that takes nothing from the writes elsewhere.
    fn flush_outputs(&mut self, list: &mut List) {
        let outputs: Vec<_> = std::mem::take(&mut list.outputs).into_iter().collect();
        for group in outputs.chunk_by(|(first, _), (second, _)| first.0 == second.0) {
            let port = group[0].0.0;
            let described = &self.ports.outputs[usize::from(port)];
            let (ty, is_array) = (described.ty, described.length.is_some());
            let mut writes = Vec::new();
            if !is_array && group.len() == described.written.count_ones() as usize {
                let mut lanes: Ids = (0..ty.width).map(|_| self.constant(Kind::Word, 0)).collect();
                group.iter().for_each(|&((_, lane), (source, _))| lanes[usize::from(lane)] = source);
                writes.push((None, self.typed(ty.kind, &lanes), group));
            } else {
                for one in group.chunks(1) {
                    writes.push((Some(one[0].0.1), self.typed(ty.kind, &[one[0].1.0]), one));
                }
            }
            for (lane, source, entries) in writes {
                let output =
                    self.pinned(Op::Output { port, lane }, Kind::Void, ty.kind, &[source], Mobility::Fixed);
                entries.iter().for_each(|(_, (_, value))| self.nodes[value.index()] = Some(output));
                list.steps.push(Step::Do(output));
            }
        }
    }

    /// The error for an instruction that the passes should have replaced.
    #[cold]
    fn unexpected(&self, value: Value) -> Diagnostic {
        let Program { function, stage, .. } = self.program;
        let message =
            format!("a `{}` is left that a {} module cannot hold", function.op(value).name(), stage.name());
        Diagnostic::error(Code::Internal, message).at(function.offset(value))
    }
}
