//! Follows a lane that its wave drags along, and checks that it stays idle.
//!
//! This is abstract interpretation from one point, under one assumption about the lane's Booleans.
//! Every vote may go either way unless the lane itself decides it. Blocks are taken in order, and
//! a loop is repeated until its phis are stable.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;
use shaderlift_ir::{Block, Builtin, Class, Op, Stage, Terminator, Type, Value};

use super::{Prover, Unproven};
use crate::fences::relies_on_lockstep;
use crate::waves::bdd::Bdd;
use crate::waves::helpers::is_kill_exit;
use crate::waves::lone::{Lone, apply};

/// All excursions together may visit each instruction this many times, and this many more in all.
const VISITS_PER_VALUE: usize = 32;
const SPARE_VISITS: usize = 1 << 18;
const MAX_SELECTS: usize = 64;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Held {
    Bit(Bdd),
    /// What this value was at the start, or would have been if computed then.
    Same(Value),
    Junk,
}

/// A table by value that is emptied by a new stamp.
struct Table(Vec<(u32, Held)>);

impl Table {
    fn get(&self, value: Value, stamp: u32) -> Option<Held> {
        let (written, held) = self.0[value.index()];
        (written == stamp).then_some(held)
    }
}

pub(super) struct Excursions {
    homes: Vec<Block>,
    escaping: Escaping,
    budget: usize,
    stamp: u32,
    assumption: Bdd,
    current: Table,
    /// For a phi, all that has arrived for it.
    arriving: Table,
    /// For a value that escapes its loop, all that it has been at an exit.
    escaped: Table,
    escaped_values: Vec<Value>,
    ahead: BTreeSet<Block>,
    /// The headers that a back edge has reached, with news.
    behind: BTreeSet<Block>,
    /// Whether a back edge has been taken.
    has_repeated: bool,
    visited: Vec<u32>,
    has_returned: bool,
    /// A Boolean that is false, whatever its operands say.
    denied: Option<Value>,
}

/// By header, the values of a loop that are used outside it, each with the first block outside
/// that dominates the use.
type Escaping = FxHashMap<Block, Vec<(Value, Block)>>;

fn find_escaping(lone: &Lone, homes: &[Block]) -> Escaping {
    let function = lone.function;
    let mut escaping = Escaping::default();
    if function.block_ids().all(|block| lone.cfg.last_of_loop(block).is_none()) {
        return escaping;
    }
    let mut note = |value: Value, user: Block| {
        let loops = lone.cfg.loops_around(homes[value.index()]);
        for header in loops.take_while(|&header| !lone.cfg.loop_contains(header, user)) {
            let dominators = std::iter::successors(Some(user), |&block| Some(lone.cfg.dominator(block)));
            let outside = dominators.take_while(|&block| !lone.cfg.loop_contains(header, block));
            escaping.entry(header).or_default().push((value, outside.last().unwrap_or(user)));
        }
    };
    for (block, data) in function.block_ids().zip(&function.blocks) {
        for &phi in &data.phis {
            function
                .operands(phi)
                .iter()
                .zip(&data.predecessors)
                .for_each(|(&operand, &from)| note(operand, from));
        }
        data.insts
            .iter()
            .flat_map(|&value| function.operands(value))
            .for_each(|&operand| note(operand, block));
        if let Terminator::Branch(condition, ..) = data.terminator {
            note(condition, block);
        }
    }
    for values in escaping.values_mut() {
        values.sort_unstable();
        values.dedup();
    }
    escaping
}

impl Excursions {
    pub(super) fn new(lone: &Lone) -> Self {
        let homes = lone.function.defining_blocks();
        let table = || Table(vec![(0, Held::Junk); homes.len()]);
        Excursions {
            escaping: find_escaping(lone, &homes),
            budget: homes.len() * VISITS_PER_VALUE + SPARE_VISITS,
            stamp: 0,
            assumption: Bdd::TRUE,
            current: table(),
            arriving: table(),
            escaped: table(),
            escaped_values: Vec::new(),
            ahead: BTreeSet::new(),
            behind: BTreeSet::new(),
            has_repeated: false,
            visited: vec![0; lone.function.blocks.len()],
            has_returned: false,
            denied: None,
            homes,
        }
    }

    /// Checks that both sides of a branch are the same to a lane of which `assumption` holds, and
    /// puts in doubt what is not.
    pub(super) fn of_branch(&mut self, prover: &mut Prover, block: Block, assumption: Bdd) -> Option<()> {
        let function = prover.lone.function;
        self.start(assumption, None);
        for target in function.block(block).terminator.successors() {
            self.take_edge(prover, block, target);
        }
        let meeting = self.run(prover, true).ok()?;
        if self.has_repeated && self.may_repeat_alone(prover.lone, block, meeting) {
            return None;
        }
        let blame = function.block(block).offset;
        for &value in &self.escaped_values {
            if self.escaped.get(value, self.stamp) == Some(Held::Junk) {
                prover.add_doubt(value, assumption, blame);
            }
        }
        let Some(meeting) = meeting else { return Some(()) };
        for &phi in &function.block(meeting).phis {
            match self.arriving.get(phi, self.stamp) {
                Some(Held::Junk) if meeting > block => prover.add_doubt(phi, assumption, blame),
                Some(Held::Junk) => prover.carry(phi, meeting, assumption, blame),
                _ => {}
            }
        }
        Some(())
    }

    /// Whether the lone lane may turn a loop between a branch and the meeting. The wave's loops end, but one
    /// that the lane turns without its wave may not.
    fn may_repeat_alone(&self, lone: &mut Lone, branch: Block, meeting: Option<Block>) -> bool {
        let mut reached = BTreeSet::from([branch]);
        while let Some(from) = reached.pop_first() {
            let terminator = lone.function.block(from).terminator;
            let untaken = match terminator {
                Terminator::Branch(condition, accept, reject) => {
                    lone.decide(condition, self.assumption).map(|holds| if holds { reject } else { accept })
                }
                _ => None,
            };
            for to in terminator.successors().filter(|&to| Some(to) != untaken && Some(to) != meeting) {
                let taken = lone.takes(from, to);
                if self.visited[to.index()] != self.stamp || lone.diagrams.excludes(self.assumption, taken) {
                    continue;
                }
                if to <= from {
                    return true;
                }
                reached.insert(to);
            }
        }
        false
    }

    /// Checks that the lanes which pad a workgroup to whole waves never wake.
    pub(super) fn of_padding(&mut self, prover: &mut Prover) -> Result<(), Unproven> {
        self.start(Bdd::TRUE, None);
        let function = prover.lone.function;
        for live in function.inputs().iter().filter(|&&input| function.is_builtin(input, Builtin::Live)) {
            self.current.0[live.index()] = (self.stamp, Held::Bit(Bdd::FALSE));
        }
        self.ahead.insert(Block::ENTRY);
        self.run(prover, false).map(|_| ())
    }

    /// Checks that a turn of a loop in which `read` gives another lane's value, so that `test`
    /// fails, leaves this lane as it was. Only the turn in which it gets its own value then counts.
    pub(super) fn of_waterfall(
        &mut self,
        prover: &mut Prover,
        block: Block,
        read: Value,
        test: Value,
    ) -> Option<()> {
        let function = prover.lone.function;
        let header = prover.lone.cfg.innermost_loop(block)?;
        let earlier = function.blocks[header.index()..block.index()].iter().flat_map(|data| &data.insts);
        if earlier.take(self.budget).any(|&value| function.op(value).class() == Class::Effect) {
            return None;
        }
        // Collapsing the turns would change the order in which lanes reach memory.
        let body = &function.blocks[header.index()..=prover.lone.cfg.last_of_loop(header)?.index()];
        if prover.stage == Stage::Compute && relies_on_lockstep(function, prover.interface, body) {
            return None;
        }
        let is_active = prover.lone.truth(function.operands(read)[1]);
        self.start(prover.lone.diagrams.and(prover.lone.runs(block), is_active), Some(test));
        self.execute(prover, block).ok()?;
        while self.run(prover, true).ok()?? != header {
            let next = self.ahead.pop_first().filter(|&next| prover.lone.cfg.loop_contains(header, next))?;
            self.enter(prover, next).ok()?;
        }
        let is_unchanged = |&phi: &Value| {
            let (before, after) = (self.at_start(prover, phi), self.arriving.get(phi, self.stamp));
            after.is_some_and(|after| self.join(prover, before, after) != Held::Junk)
        };
        function.block(header).phis.iter().all(is_unchanged).then_some(())
    }

    fn start(&mut self, assumption: Bdd, denied: Option<Value>) {
        self.stamp += 1;
        (self.assumption, self.denied, self.has_returned) = (assumption, denied, false);
        self.escaped_values.clear();
        self.ahead.clear();
        self.behind.clear();
        self.has_repeated = false;
    }

    /// Goes on to the end, or if `until_met` to the first block that all paths come to.
    fn run(&mut self, prover: &mut Prover, until_met: bool) -> Result<Option<Block>, Unproven> {
        loop {
            let (next, header) = (self.ahead.first().copied(), self.behind.last().copied());
            if until_met && !self.has_returned && self.ahead.len() + self.behind.len() == 1 {
                // A header that has run already is waiting for stable phis, not for other paths.
                if header.is_none_or(|header| self.visited[header.index()] != self.stamp) {
                    return Ok(next.or(header));
                }
            }
            let finished =
                header.filter(|&header| next.is_none_or(|next| !prover.lone.cfg.loop_contains(header, next)));
            let block = if finished.is_some() { self.behind.pop_last() } else { self.ahead.pop_first() };
            match block {
                Some(block) => self.enter(prover, block)?,
                None => return Ok(None),
            }
        }
    }

    fn enter(&mut self, prover: &mut Prover, block: Block) -> Result<(), Unproven> {
        let is_header = prover.lone.cfg.last_of_loop(block).is_some();
        self.visited[block.index()] = self.stamp;
        for &phi in &prover.lone.function.block(block).phis {
            self.current.0[phi.index()] = self.arriving.0[phi.index()];
            if !is_header {
                self.arriving.0[phi.index()].0 = 0;
            }
        }
        self.execute(prover, block)
    }

    fn execute(&mut self, prover: &mut Prover, block: Block) -> Result<(), Unproven> {
        let function = prover.lone.function;
        let data = function.block(block);
        let cost = data.phis.len() + data.insts.len() + 1;
        self.budget = self.budget.checked_sub(cost).ok_or(Unproven { offset: data.offset })?;
        for &value in &data.insts {
            let held =
                self.evaluate(prover, value, block).ok_or(Unproven { offset: function.offset(value) })?;
            self.current.0[value.index()] = (self.stamp, held);
        }
        match data.terminator {
            Terminator::Return => self.has_returned = true,
            Terminator::Jump(target) => self.take_edge(prover, block, target),
            // A wave leaves this way only when the lane is dead, and nothing matters to it then.
            Terminator::Branch(_, accept, _) if is_kill_exit(function, block, prover.has_outputs) => {
                self.take_edge(prover, block, accept)
            }
            Terminator::Branch(condition, accept, reject) => {
                let condition = self.bit(prover, condition, block);
                for (target, never) in [(accept, Bdd::FALSE), (reject, Bdd::TRUE)] {
                    if condition != never {
                        self.take_edge(prover, block, target);
                    }
                }
            }
        }
        Ok(())
    }

    /// `None` if the instruction may have an effect.
    fn evaluate(&mut self, prover: &mut Prover, value: Value, block: Block) -> Option<Held> {
        let function = prover.lone.function;
        let inst = function.inst(value);
        let operands = function.operands(value);
        if prover.trusted[value.index()] {
            let joins_in = inst.args[usize::from(inst.op == Op::ReadFirst)];
            if self.bit(prover, joins_in, block) != Bdd::FALSE {
                prover.trusted[value.index()] = false;
                prover.needs_sweep = true;
            }
        }
        let bit = match (inst.op, inst.ty) {
            _ if self.denied == Some(value) => Bdd::FALSE,
            (op, _) if op.class() == Class::Effect => {
                return (self.bit(prover, operands[0], block) == Bdd::FALSE).then_some(Held::Junk);
            }
            (Op::Any | Op::QuadAny, _) => {
                let own = self.bit(prover, operands[0], block);
                prover.lone.diagrams.or(own, Bdd::UNKNOWN)
            }
            (Op::Not | Op::And | Op::Or | Op::Xor | Op::Select, Type::Bool) => {
                let bits = [0, 1, 2]
                    .map(|index| operands.get(index).map_or(Bdd::FALSE, |&x| self.bit(prover, x, block)));
                apply(&mut prover.lone.diagrams, inst.op, bits)
            }
            (Op::Select, _) => {
                let (accept, reject) =
                    (self.held(prover, operands[1], block), self.held(prover, operands[2], block));
                match self.bit(prover, operands[0], block) {
                    Bdd::TRUE => return Some(accept),
                    Bdd::FALSE => return Some(reject),
                    _ if accept == reject => return Some(accept),
                    _ => return Some(self.recomputed(prover, value, block)),
                }
            }
            _ => return Some(self.recomputed(prover, value, block)),
        };
        Some(self.narrowed(prover, bit))
    }

    /// A pure operation on operands that have not changed has not changed.
    fn recomputed(&self, prover: &mut Prover, value: Value, block: Block) -> Held {
        let function = prover.lone.function;
        let is_unchanged = |&operand: &Value| {
            let held = self.held(prover, operand, block);
            held != Held::Junk
                && prover.doubt(operand) == Bdd::FALSE
                && (function.ty(operand) != Type::Bool || self.current.get(operand, self.stamp).is_none())
                && held == self.at_start(prover, operand)
        };
        if function.op(value).class() != Class::Pure || !function.operands(value).iter().all(is_unchanged) {
            return Held::Junk;
        }
        // The lone lane's view of a Boolean holds only where the lone lane computes it.
        let elsewhere = !prover.lone.runs(block);
        if function.ty(value) == Type::Bool && !prover.lone.diagrams.excludes(self.assumption, elsewhere) {
            return Held::Junk;
        }
        self.at_start(prover, value)
    }

    fn narrowed(&self, prover: &mut Prover, bit: Bdd) -> Held {
        if bit == Bdd::UNKNOWN {
            Held::Junk
        } else {
            Held::Bit(prover.lone.diagrams.narrow(bit, self.assumption))
        }
    }

    fn at_start(&self, prover: &mut Prover, value: Value) -> Held {
        if prover.lone.function.ty(value) != Type::Bool {
            Held::Same(self.chosen(prover, value))
        } else {
            let in_wave = prover.in_wave(value);
            self.narrowed(prover, in_wave)
        }
    }

    /// What is left of a value once the assumption has decided its selects.
    fn chosen(&self, prover: &mut Prover, mut value: Value) -> Value {
        for _ in 0..MAX_SELECTS {
            let Some([condition, accept, reject]) = prover.lone.function.matches(value, Op::Select) else {
                break;
            };
            value = match self.at_start(prover, condition) {
                Held::Bit(Bdd::TRUE) => accept,
                Held::Bit(Bdd::FALSE) => reject,
                _ => break,
            };
        }
        value
    }

    fn held(&self, prover: &mut Prover, value: Value, user: Block) -> Held {
        let cfg = &prover.lone.cfg;
        let escaped = self.escaped.get(value, self.stamp).filter(|_| {
            cfg.innermost_loop(self.homes[value.index()])
                .is_some_and(|header| !cfg.loop_contains(header, user))
        });
        escaped.or(self.current.get(value, self.stamp)).unwrap_or_else(|| self.at_start(prover, value))
    }

    fn bit(&self, prover: &mut Prover, value: Value, user: Block) -> Bdd {
        match self.held(prover, value, user) {
            Held::Bit(bit) => bit,
            _ => Bdd::UNKNOWN,
        }
    }

    fn join(&self, prover: &mut Prover, first: Held, second: Held) -> Held {
        match (first, second) {
            (Held::Bit(x), Held::Bit(y)) if prover.lone.diagrams.agree(x, y, self.assumption) => first,
            _ if first == second => first,
            _ => Held::Junk,
        }
    }

    fn take_edge(&mut self, prover: &mut Prover, from: Block, to: Block) {
        let function = prover.lone.function;
        let data = function.block(to);
        let mut has_news = self.visited[to.index()] != self.stamp;
        let edge = if data.phis.is_empty() { 0 } else { data.edge_from(from) };
        for &phi in &data.phis {
            let held = self.held(prover, function.operands(phi)[edge], from);
            let before = self.arriving.get(phi, self.stamp);
            let after = before.map_or(held, |before| self.join(prover, before, held));
            has_news |= before != Some(after);
            self.arriving.0[phi.index()] = (self.stamp, after);
        }
        if to > from {
            self.ahead.insert(to);
        } else {
            self.has_repeated = true;
            self.behind.extend(has_news.then_some(to));
        }

        let cfg = &prover.lone.cfg;
        let left = cfg.loops_around(from).take_while(|&header| !cfg.loop_contains(header, to));
        let is_live = |&&(value, gate): &&(Value, Block)| {
            let may_reach = gate == to || gate > to && function.block(gate).predecessors.len() > 1;
            may_reach && cfg.dominates(self.homes[value.index()], from)
        };
        let escaping = left.flat_map(|header| self.escaping.get(&header)).flatten();
        let values: Vec<Value> = escaping.filter(is_live).map(|&(value, _)| value).collect();
        for value in values {
            let (held, before) = (self.held(prover, value, from), self.escaped.get(value, self.stamp));
            if before.is_none() {
                self.escaped_values.push(value);
            }
            self.escaped.0[value.index()] =
                (self.stamp, before.map_or(held, |before| self.join(prover, before, held)));
        }
    }
}
