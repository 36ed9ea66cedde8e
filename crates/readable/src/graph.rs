//! A shader as a graph of values and a tree of steps.
//!
//! Only what has an effect, or depends on when it is done, is a step. All other values float, until
//! [`source`](crate::source) writes each just before it is needed.

use std::ops::{Index, IndexMut};

use smallvec::SmallVec;

use crate::operation::{Kind, Lanes, Op, Ty};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Id(pub u32);

impl Id {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

pub(crate) type Ids = SmallVec<[Id; 4]>;
/// An index in [`Graph::blocks`].
pub(crate) type BlockId = u32;
pub(crate) const ROOT: BlockId = 0;

/// How far a value may move from its step.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Mobility {
    /// It has no step.
    Free,
    /// It needs the pixel's neighbours, so it stays ahead of the next branch.
    Quad,
    /// It reads what the shader may change, so it stays between the same effects.
    Memory,
    Fixed,
}

#[derive(Clone, Debug)]
pub(crate) struct Node {
    pub op: Op,
    pub ty: Ty,
    /// The kind of its operands, but for conditions, shift counts and indices.
    pub takes: Kind,
    pub args: Ids,
    /// Where the machine code computes it.
    pub home: BlockId,
    pub mobility: Mobility,
}

#[derive(Clone, Debug)]
pub(crate) enum Step {
    Do(Id),
    /// Writes of variables, all at once.
    Assign(Vec<Id>),
    If {
        condition: Id,
        arms: [BlockId; 2],
    },
    Loop(BlockId),
    Break,
    Continue,
    Return,
}

impl Step {
    pub fn nodes(&self) -> &[Id] {
        match self {
            Self::Do(node) | Self::If { condition: node, .. } => std::slice::from_ref(node),
            Self::Assign(writes) => writes,
            _ => &[],
        }
    }

    pub fn blocks(&self) -> &[BlockId] {
        match self {
            Self::If { arms, .. } => arms,
            Self::Loop(body) => std::slice::from_ref(body),
            _ => &[],
        }
    }
}

#[derive(Default)]
pub(crate) struct Graph {
    pub nodes: Vec<Node>,
    pub blocks: Vec<Vec<Step>>,
    pub variables: Vec<Ty>,
    /// Each node that has given way to another, for the source map.
    pub successors: Vec<(Id, Id)>,
    /// Each fused multiply-add's sum and product, which may end up on different lines.
    pub products: Vec<(Id, Id)>,
}

impl Index<Id> for Graph {
    type Output = Node;

    fn index(&self, id: Id) -> &Node {
        &self.nodes[id.index()]
    }
}

impl IndexMut<Id> for Graph {
    fn index_mut(&mut self, id: Id) -> &mut Node {
        &mut self.nodes[id.index()]
    }
}

impl Graph {
    /// Adds a node that floats.
    pub fn add(&mut self, op: Op, ty: impl Into<Ty>, takes: Kind, args: &[Id], home: BlockId) -> Id {
        let (ty, args) = (ty.into(), args.into());
        self.nodes.push(Node { op, ty, takes, args, home, mobility: Mobility::Free });
        Id(self.nodes.len() as u32 - 1)
    }

    pub fn constant(&self, id: Id) -> Option<u64> {
        match self[id].op {
            Op::Constant(bits) => Some(bits),
            _ => None,
        }
    }

    pub fn word(&self, id: Id) -> Option<u32> {
        self.constant(id).map(|bits| bits as u32)
    }

    pub fn float(&self, id: Id) -> Option<f32> {
        self.word(id).map(f32::from_bits)
    }

    /// The operands of `id`, if it is an `op`.
    pub fn operands<const N: usize>(&self, id: Id, op: Op) -> Option<[Id; N]> {
        (self[id].op == op).then(|| self[id].args[..].try_into().ok()).flatten()
    }

    /// The vector that `id` picks from, or else `id`, and the components.
    pub fn picked(&self, id: Id) -> (Id, Lanes) {
        match self[id].op {
            Op::Swizzle(lanes) => (self[id].args[0], lanes),
            _ => (id, (0..self[id].ty.width).collect()),
        }
    }

    /// Makes a scalar into a component of the vector that takes over its work.
    pub fn become_lane(&mut self, scalar: Id, vector: Id, lane: usize) {
        let node = &mut self[scalar];
        (node.op, node.args) = (Op::Swizzle([lane as u8].into_iter().collect()), [vector][..].into());
        (node.takes, node.mobility) = (node.ty.kind, Mobility::Free);
        self.successors.push((scalar, vector));
    }

    /// Every step, as its block and its position there, in the order of the text.
    pub fn steps(&self) -> Vec<(BlockId, usize)> {
        let (mut order, mut pending) = (Vec::new(), vec![(ROOT, 0)]);
        while let Some((block, position)) = pending.pop() {
            if let Some(step) = self.blocks[block as usize].get(position) {
                order.push((block, position));
                pending.push((block, position + 1));
                pending.extend(step.blocks().iter().rev().map(|&inner| (inner, 0)));
            }
        }
        order
    }

    pub fn step(&self, (block, position): (BlockId, usize)) -> &Step {
        &self.blocks[block as usize][position]
    }

    /// The nodes that steps need, each after its operands. One that may move comes where it is first used.
    pub fn order(&self) -> Vec<Id> {
        let (mut order, mut is_seen, mut pending) = (Vec::new(), vec![false; self.nodes.len()], Vec::new());
        for step in self.steps().into_iter().map(|at| self.step(at)) {
            if matches!(*step, Step::Do(node) if self[self.picked(node).0].mobility != Mobility::Fixed) {
                continue;
            }
            pending.extend(step.nodes().iter().rev().map(|&node| (node, false)));
            while let Some((id, is_expanded)) = pending.pop() {
                if is_expanded {
                    order.push(id);
                } else if !std::mem::replace(&mut is_seen[id.index()], true) {
                    pending.push((id, true));
                    pending.extend(self[id].args.iter().rev().map(|&arg| (arg, false)));
                }
            }
        }
        order
    }

    /// How often each node is an operand of those in `order`, or a condition.
    pub fn use_counts(&self, order: &[Id]) -> Vec<u32> {
        let mut uses = vec![0; self.nodes.len()];
        order.iter().flat_map(|&id| &self[id].args).for_each(|arg| uses[arg.index()] += 1);
        for at in self.steps() {
            if let Step::If { condition, .. } = self.step(at) {
                uses[condition.index()] += 1;
            }
        }
        uses
    }

    /// Puts what `rule` gives in the place of each node. A node's operands have had their turn before it.
    pub fn rewrite(&mut self, mut rule: impl FnMut(&mut Self, Id) -> Id) {
        let mut replacements: Vec<Id> = (0..self.nodes.len() as u32).map(Id).collect();
        for id in self.order() {
            self[id].args.iter_mut().for_each(|arg| *arg = replacements[arg.index()]);
            let replacement = rule(self, id);
            if replacement != id {
                replacements[id.index()] = replacement;
                self.successors.push((id, replacement));
            }
        }
        for step in self.blocks.iter_mut().flatten() {
            if let Step::If { condition, .. } = step {
                *condition = replacements[condition.index()];
            }
        }
    }
}
