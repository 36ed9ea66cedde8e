//! Finds the votes and first-lane reads whose operand is the same in all lanes that are not idle.
//!
//! Compilers compute uniform values in vector registers when they need float arithmetic, and read
//! them back this way. In wave form such a register is not uniform, since idle lanes keep old
//! values, so this is the usual divergence analysis, on the program as lone lanes run it.

use std::cell::OnceCell;

use shaderlift_ir::{Block, Interface, Op, Terminator, Type, Value};

use crate::waves::bdd::Bdd;
use crate::waves::lone::Lone;
use crate::waves::uniformity::{Uniformity, passes_on_variation, varies_by_itself};

const MAX_SWEEPS: usize = 16;

struct Agreement<'l, 'f> {
    lone: &'l mut Lone<'f>,
    interface: &'l Interface,
    uniformity: OnceCell<Uniformity>,
    has_loops: bool,
    /// Empty without loops.
    homes: Vec<Block>,
    varies: Vec<bool>,
    /// The loops that lanes leave in different turns, by header.
    has_ragged_exit: Vec<bool>,
    /// The last block so far whose branch lanes can take differently.
    last_split: Option<Block>,
    changed: bool,
}

pub(super) fn find_agreeing_votes(lone: &mut Lone, interface: &Interface) -> Vec<bool> {
    let function = lone.function;
    if !function.has_any(&[Op::Any, Op::ReadFirst]) {
        return vec![false; function.value_count()];
    }
    let mut varies = vec![false; function.value_count()];
    for &input in function.inputs() {
        varies[input.index()] = varies_by_itself(function, interface, input);
    }
    let has_loops = function.block_ids().any(|block| lone.cfg.last_of_loop(block).is_some());
    let mut analysis = Agreement {
        lone,
        interface,
        uniformity: OnceCell::new(),
        has_loops,
        homes: if has_loops { function.defining_blocks() } else { Vec::new() },
        varies,
        has_ragged_exit: vec![false; function.blocks.len()],
        last_split: None,
        changed: true,
    };
    let mut agrees = vec![false; function.value_count()];
    for _ in 0..MAX_SWEEPS {
        analysis.changed = false;
        analysis.last_split = None;
        function.block_ids().for_each(|block| analysis.block(block, &mut agrees));
        if !analysis.changed {
            return agrees;
        }
    }
    vec![false; function.value_count()]
}

impl Agreement<'_, '_> {
    #[inline]
    fn varies_at(&mut self, value: Value, block: Block) -> bool {
        let cfg = &self.lone.cfg;
        let left = || {
            cfg.loops_around(self.homes[value.index()])
                .take_while(|&header| !cfg.loop_contains(header, block))
        };
        let varies = self.varies[value.index()]
            || self.has_loops && left().any(|header| self.has_ragged_exit[header.index()]);
        varies
            && (self.lone.function.ty(value) != Type::Bool
                || self.lone.decide(value, self.lone.runs(block)).is_none())
    }

    fn block(&mut self, block: Block, agrees: &mut [bool]) {
        let function = self.lone.function;
        let (data, runs) = (function.block(block), self.lone.runs(block));
        if runs == Bdd::FALSE {
            return;
        }
        let ways_in = data.predecessors.iter().filter(|&&from| from < block).count();
        let lanes_meet = ways_in > 1 && self.last_split >= Some(self.lone.cfg.dominator(block));
        for &phi in &data.phis {
            self.varies[phi.index()] |= lanes_meet && !self.is_scalar(phi);
        }
        for &value in &data.insts {
            let inst = function.inst(value);
            let [x, y, z] = inst.args;
            if matches!(inst.op, Op::Any | Op::ReadFirst) {
                let is_open = inst.op == Op::ReadFirst || self.lone.decide(x, runs).is_none();
                agrees[value.index()] = is_open && !self.varies_at(x, block);
            }
            self.varies[value.index()] = match inst.op {
                Op::Any => self.varies_at(x, block),
                Op::Select => match self.lone.decide(x, runs) {
                    Some(holds) => self.varies_at(if holds { y } else { z }, block),
                    None => inst.args.iter().any(|&operand| self.varies_at(operand, block)),
                },
                Op::LaneBit => true,
                _ => {
                    let mut operands = function.operands(value).iter().enumerate();
                    varies_by_itself(function, self.interface, value)
                        || operands.any(|(at, &x)| {
                            passes_on_variation(function, value, at) && self.varies_at(x, block)
                        })
                }
            };
        }
        if matches!(data.terminator, Terminator::Branch(condition, ..) if self.varies_at(condition, block)) {
            self.last_split = Some(block);
        }
        data.terminator.successors().for_each(|target| self.edge(block, target));
    }

    /// Whether a phi is one for the whole wave, whichever way each lane would have come.
    fn is_scalar(&self, phi: Value) -> bool {
        let function = self.lone.function;
        self.uniformity.get_or_init(|| Uniformity::new(function, self.interface)).is_uniform(function, phi)
    }

    fn edge(&mut self, from: Block, to: Block) {
        let function = self.lone.function;
        if self.lone.takes(from, to) == Bdd::FALSE {
            return;
        }
        let cfg = &self.lone.cfg;
        for header in cfg.loops_around(from).take_while(|&header| !cfg.loop_contains(header, to)) {
            if self.last_split >= Some(header) {
                self.changed |= !std::mem::replace(&mut self.has_ragged_exit[header.index()], true);
            }
        }
        let data = function.block(to);
        let is_back = to <= from;
        let lanes_meet = is_back
            && self.last_split >= Some(to)
            && data.predecessors.iter().filter(|&&latch| latch >= to).count() > 1;
        for &phi in &data.phis {
            let operand = function.operands(phi)[data.edge_from(from)];
            if !self.varies[phi.index()]
                && (lanes_meet || self.varies_at(operand, to))
                && !self.is_scalar(phi)
            {
                self.varies[phi.index()] = true;
                self.changed |= is_back;
            }
        }
    }
}
