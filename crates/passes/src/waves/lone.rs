//! What a lane's Booleans are when it runs alone in its wave, where `any(b)` is just `b`.
//!
//! Each Boolean gets a function of *atoms*, which are comparisons and loop-carried Booleans, and
//! each block gets the condition under which it runs. An atom in a loop means its latest value.
//! A loop's phi is first taken to keep its value from the entry, and becomes an atom if a back edge
//! says otherwise. That is how EXEC comes out true throughout a loop.

use shaderlift_ir::cfg::Cfg;
use shaderlift_ir::{Block, Builtin, Function, Op, Terminator, Type, Value};

use super::bdd::{Bdd, Diagrams};

/// A function that reads more atoms than this becomes an atom itself.
const MAX_HEIGHT: u32 = 32;
/// After this many sweeps, no loop's phi is taken to be constant.
const MAX_SWEEPS: usize = 12;

pub(super) struct Lone<'f> {
    pub function: &'f Function,
    pub cfg: Cfg,
    pub diagrams: Diagrams,
    truths: Vec<Bdd>,
    runs: Vec<Bdd>,
    /// How many atoms there were at the start of each block.
    atoms_before: Vec<u32>,
}

/// The comparison `read_first(x) == x` that a waterfall loop turns on. Gives the `read_first`.
pub(super) fn waterfall_test(function: &Function, value: Value) -> Option<Value> {
    let [x, y, _] = function.matches(value, Op::IEq)?;
    let reads =
        |read: Value, own: Value| function.matches(read, Op::ReadFirst).is_some_and(|args| args[0] == own);
    if reads(x, y) { Some(x) } else { reads(y, x).then_some(y) }
}

/// For each block, a dominator in the same loop that always leads to it, if its nearest one does.
fn control_equivalents(function: &Function, cfg: &Cfg) -> Vec<Option<Block>> {
    let equivalent = |block: Block| {
        let mut above = cfg.dominator(block);
        while let Some(header) = cfg.innermost_loop(above).filter(|&header| !cfg.loop_contains(header, block))
        {
            above = cfg.dominator(header);
        }
        let stays = |between: u32| {
            let terminator = function.block(Block(between)).terminator;
            terminator != Terminator::Return
                && terminator.successors().all(|target| above < target && target <= block)
        };
        (above < block && (above.0..block.0).all(stays)).then_some(above)
    };
    function.block_ids().map(equivalent).collect()
}

impl<'f> Lone<'f> {
    pub(super) fn new(function: &'f Function) -> Self {
        let mut lone = Lone {
            function,
            cfg: Cfg::new(function),
            diagrams: Diagrams::new(),
            truths: vec![Bdd::UNKNOWN; function.value_count()],
            runs: vec![Bdd::FALSE; function.blocks.len()],
            atoms_before: vec![0; function.blocks.len()],
        };
        let equivalents = control_equivalents(function, &lone.cfg);
        let mut changes = vec![false; function.value_count()];
        for sweep in 0.. {
            if sweep == MAX_SWEEPS {
                changes.fill(true);
            }
            lone.sweep(&equivalents, &changes);
            if !lone.find_changing_phis(&mut changes) {
                break;
            }
            lone.diagrams = Diagrams::new();
        }
        lone
    }

    /// A Boolean's value, wherever its own block has run.
    pub(super) fn truth(&self, value: Value) -> Bdd {
        self.truths[value.index()]
    }

    /// What holds whenever a block runs.
    pub(super) fn runs(&self, block: Block) -> Bdd {
        self.runs[block.index()]
    }

    /// What holds whenever an edge is taken.
    pub(super) fn takes(&mut self, from: Block, to: Block) -> Bdd {
        let runs = self.runs(from);
        match self.function.block(from).terminator {
            Terminator::Branch(condition, accept, _) if runs != Bdd::FALSE => {
                let condition = if to == accept { self.truth(condition) } else { !self.truth(condition) };
                self.diagrams.and(runs, condition).unknown_as(runs)
            }
            _ => runs,
        }
    }

    pub(super) fn decide(&mut self, value: Value, given: Bdd) -> Option<bool> {
        self.diagrams.decide(self.truth(value), given)
    }

    /// Weakens a condition to one that means the same in every turn of a loop.
    pub(super) fn outside_loop(&mut self, condition: Bdd, header: Block) -> Bdd {
        self.diagrams.forget_after(condition, self.atoms_before[header.index()]).unknown_as(Bdd::TRUE)
    }

    fn sweep(&mut self, equivalents: &[Option<Block>], changes: &[bool]) {
        let function = self.function;
        self.truths.fill(Bdd::UNKNOWN);
        self.truths[Value::FALSE.index()] = Bdd::FALSE;
        self.truths[Value::TRUE.index()] = Bdd::TRUE;
        for &input in function.inputs().iter().filter(|&&input| function.ty(input) == Type::Bool) {
            self.truths[input.index()] = match function.op(input) {
                Op::Undef => Bdd::FALSE,
                _ if function.is_builtin(input, Builtin::Live) => Bdd::TRUE,
                _ => self.diagrams.atom(),
            };
        }
        // A block's condition without what loops that are over have added to it.
        let mut settled = vec![Bdd::TRUE; function.blocks.len()];
        let mut edges: Vec<Bdd> = Vec::new();
        for block in function.block_ids() {
            let data = function.block(block);
            self.atoms_before[block.index()] = self.diagrams.atom_count();
            edges.clear();
            edges.extend(
                data.predecessors
                    .iter()
                    .map(|&from| if from < block { self.takes(from, block) } else { Bdd::FALSE }),
            );
            let (mut runs, mut are_exclusive) = (Bdd::constant(block == Block::ENTRY), true);
            for &edge in edges.iter().rev() {
                are_exclusive &= self.diagrams.excludes(runs, edge);
                runs = self.diagrams.or(runs, edge);
            }
            runs = runs.unknown_as(self.runs(self.cfg.dominator(block)));
            settled[block.index()] = equivalents[block.index()].map_or(runs, |above| settled[above.index()]);
            if edges.len() > 1 && runs != Bdd::FALSE {
                runs = settled[block.index()];
            }
            self.runs[block.index()] = runs;
            if runs == Bdd::FALSE {
                continue;
            }
            for &phi in data.phis.iter().filter(|&&phi| function.ty(phi) == Type::Bool) {
                let is_carried = changes[phi.index()] && self.cfg.last_of_loop(block).is_some();
                let truth = if is_carried { Bdd::UNKNOWN } else { self.merge(phi, &edges, are_exclusive) };
                self.define(phi, truth, runs);
            }
            for &value in data.insts.iter().filter(|&&value| function.ty(value) == Type::Bool) {
                let truth = self.evaluate(value, runs);
                self.define(value, truth, runs);
            }
        }
    }

    fn define(&mut self, value: Value, truth: Bdd, runs: Bdd) {
        let truth = self.diagrams.narrow(truth, runs);
        self.truths[value.index()] =
            if self.diagrams.height(truth) > MAX_HEIGHT { self.diagrams.atom() } else { truth };
    }

    fn merge(&mut self, phi: Value, edges: &[Bdd], are_exclusive: bool) -> Bdd {
        let incoming = self.function.operands(phi).iter().zip(edges).filter(|&(_, &edge)| edge != Bdd::FALSE);
        let mut merged = None;
        for (&operand, &edge) in incoming.rev() {
            let truth = self.diagrams.narrow(self.truth(operand), edge);
            merged = Some(match merged {
                None => truth,
                Some(others) if are_exclusive || others == truth => self.diagrams.select(edge, truth, others),
                Some(_) => Bdd::UNKNOWN,
            });
        }
        merged.unwrap_or(Bdd::UNKNOWN)
    }

    fn evaluate(&mut self, value: Value, runs: Bdd) -> Bdd {
        let inst = self.function.inst(value);
        let mut operand = |index: usize| self.diagrams.narrow(self.truths[inst.args[index].index()], runs);
        match inst.op {
            Op::Any | Op::QuadAny => operand(0),
            Op::Not | Op::And | Op::Or | Op::Xor | Op::Select => {
                let count = self.function.operands(value).len();
                let operands = [0, 1, 2].map(|index| if index < count { operand(index) } else { Bdd::FALSE });
                apply(&mut self.diagrams, inst.op, operands)
            }
            _ if waterfall_test(self.function, value).is_some() => Bdd::TRUE,
            _ => Bdd::UNKNOWN,
        }
    }

    /// Gives whether it found a phi that was wrongly taken to be constant.
    fn find_changing_phis(&mut self, changes: &mut [bool]) -> bool {
        let function = self.function;
        let mut found = false;
        for header in function.block_ids() {
            let data = function.block(header);
            for (edge, &from) in data.predecessors.iter().enumerate().filter(|&(_, &from)| from >= header) {
                let taken = self.takes(from, header);
                for &phi in data.phis.iter().filter(|&&phi| function.ty(phi) == Type::Bool) {
                    let (assumed, carried) = (self.truth(phi), self.truth(function.operands(phi)[edge]));
                    if taken == Bdd::FALSE || changes[phi.index()] {
                        continue;
                    }
                    if !self.diagrams.agree(assumed, carried, taken) {
                        changes[phi.index()] = true;
                        found = true;
                    }
                }
            }
        }
        found
    }
}

/// A Boolean operation on diagrams.
pub(super) fn apply(diagrams: &mut Diagrams, op: Op, [x, y, z]: [Bdd; 3]) -> Bdd {
    match op {
        Op::Not => !x,
        Op::And => diagrams.and(x, y),
        Op::Or => diagrams.or(x, y),
        Op::Xor => diagrams.xor(x, y),
        Op::Select => diagrams.select(x, y, z),
        _ => Bdd::UNKNOWN,
    }
}
