//! Nests a reducible graph along its dominator tree, after Ramsey's "Beyond Relooper" (2022).
//!
//! A block with one way in is placed where it is jumped to. A block with several, or one that a
//! loop exits to, *follows* the code of its dominator, and is reached by leaving a labelled block.
//! No code is copied. Phis become variables, and guarded effects become `if`s.

use shaderlift_ir::cfg::Cfg;
use shaderlift_ir::{Block, Class, Code, Diagnostic, Inst, Op, Terminator, Type, Value};
use smallvec::SmallVec;

use super::{Context, Exit, Label, Layout, Node};

/// The deepest nest of statements that is translated.
pub const MAX_NESTING: usize = 200;
/// Below this depth `else` branches nest; beyond it they follow an exit, to keep the tree shallow.
const MAX_ELSE_DEPTH: usize = 16;
/// A block with more ways in than this is reached by exits rather than by nesting.
const MAX_NESTED_JOIN: usize = 12;

/// What a block usually becomes, but for its phis.
const USUAL_NODES: usize = 8;
/// What comes next where control must not fall through.
const NOWHERE: Block = Block(u32::MAX);

struct OpenLoop {
    header: Block,
    label: Label,
    after: Block,
}

struct Nester<'c, 'f> {
    context: &'c mut Context<'f>,
    cfg: Cfg,
    /// Stands for the end of the function.
    end: Block,
    may_return: bool,
    /// One for each block, and one for the end.
    places: Vec<Place>,
    loops: Vec<OpenLoop>,
    /// The effects that have gone into an `if`.
    guarded: Vec<Value>,
}

#[derive(Default)]
struct Place {
    /// In order, the blocks that follow the block's code, and those that follow its loop.
    followers: SmallVec<[Block; 4]>,
    loop_followers: SmallVec<[Block; 4]>,
    is_follower: bool,
    /// The label that leads to the block, once something needs it.
    label: Option<Label>,
    first_variable: u32,
}

/// Without `may_return`, all paths meet again at the end, as barriers need.
pub(super) fn nest(context: &mut Context, may_return: bool, layout: Layout) -> Result<Vec<Node>, Diagnostic> {
    let count = context.function.blocks.len();
    let mut nester = Nester {
        cfg: Cfg::new(context.function),
        context,
        end: Block(count as u32),
        may_return,
        places: (0..=count).map(|_| Place::default()).collect(),
        loops: Vec::new(),
        guarded: Vec::new(),
    };
    nester.survey();
    if layout == Layout::Readable {
        nester.take_exits_into_loops();
    }
    let mut nodes = Vec::new();
    nester.sequence(Block::ENTRY, nester.end, 0, &mut nodes)?;
    nester.close_label(nester.end, 0, &mut nodes);
    let function = &mut *nester.context.function;
    for effect in nester.guarded {
        function.operands_mut(effect)[0] = Value::TRUE;
        nester.context.may_escape |= function.ty(effect) != Type::Void;
    }
    for (block, place) in function.block_ids().zip(&nester.places) {
        for (variable, phi) in
            (place.first_variable..).zip(std::mem::take(&mut function.block_mut(block).phis))
        {
            function.redefine(phi, Inst::new(Op::Get, function.ty(phi), 0, &[]).with_aux(variable));
        }
    }
    Ok(nodes)
}

impl Nester<'_, '_> {
    fn survey(&mut self) {
        let function = &*self.context.function;
        for block in function.block_ids() {
            let data = function.block(block);
            self.places[block.index()].first_variable = self.context.variables.len() as u32;
            self.context.variables.extend(data.phis.iter().map(|&phi| function.ty(phi)));
            let dominator = self.cfg.dominator(block);
            let left =
                self.cfg.loops_around(dominator).take_while(|&header| !self.cfg.loop_contains(header, block));
            if let Some(outermost) = left.last() {
                self.places[outermost.index()].loop_followers.push(block);
            } else if data.predecessors.iter().filter(|&&from| from < block).count() > 1 {
                self.places[dominator.index()].followers.push(block);
            } else {
                continue;
            }
            self.places[block.index()].is_follower = true;
        }
    }

    /// Places the code of a loop's side exits where they leave, so that they need no flags. One exit
    /// still follows the loop, as does any that must wait there for the other lanes.
    fn take_exits_into_loops(&mut self) {
        let function = &*self.context.function;
        let mut needs_company = vec![false; function.blocks.len()];
        for block in function.block_ids().rev() {
            let is_joint = |&value: &Value| {
                matches!(function.op(value), Op::Barrier | Op::ImageRead)
                    || function.op(value).class() == Class::CrossLane
            };
            needs_company[block.index()] |= function.block(block).insts.iter().any(is_joint);
            needs_company[self.cfg.dominator(block).index()] |= needs_company[block.index()];
        }
        let is_join = |block: Block| function.block(block).predecessors.len() > 1;
        let only_returns = |block: Block| {
            function.block(block).insts.is_empty() && function.block(block).terminator == Terminator::Return
        };
        for header in function.block_ids() {
            let mut followers = std::mem::take(&mut self.places[header.index()].loop_followers);
            let rank = |&block: &Block| (is_join(block) && !only_returns(block), self.cfg.weight(block));
            let main = followers.iter().copied().max_by_key(rank);
            followers.retain(|&mut block| {
                self.places[block.index()].is_follower =
                    is_join(block) || Some(block) == main || needs_company[block.index()];
                self.places[block.index()].is_follower
            });
            self.places[header.index()].loop_followers = followers;
        }
    }

    /// Appends `block` and all that is placed under it; falling off the end leads to `next`.
    /// Gives the height of what it appended.
    fn sequence(
        &mut self,
        mut block: Block,
        next: Block,
        depth: usize,
        out: &mut Vec<Node>,
    ) -> Result<usize, Diagnostic> {
        let mut height = 0;
        loop {
            self.check_depth(block, depth + height)?;
            let (own_height, tail) = if self.cfg.last_of_loop(block).is_some() {
                let followers = std::mem::take(&mut self.places[block.index()].loop_followers);
                let (label, after) = (self.context.label(), followers.first().copied().unwrap_or(next));
                self.context.may_escape = true;
                self.loops.push(OpenLoop { header: block, label, after });
                let mut body = Vec::new();
                let (mut inner, tail) = self.block_and_followers(block, block, depth + 1, &mut body)?;
                if let Some(tail) = tail {
                    inner = inner.max(self.sequence(tail, block, depth + 1, &mut body)?);
                }
                self.loops.pop();
                out.push(Node::Loop(label, body));
                self.follow(&followers, out.len() - 1, inner + 1, depth, out)?
            } else {
                self.block_and_followers(block, next, depth, out)?
            };
            height = height.max(own_height);
            let Some(tail) = tail else {
                self.check_depth(block, depth + height)?;
                return Ok(height);
            };
            block = tail;
        }
    }

    fn check_depth(&self, block: Block, depth: usize) -> Result<(), Diagnostic> {
        if depth <= MAX_NESTING {
            return Ok(());
        }
        Err(Diagnostic::error(Code::LimitExceeded, format!("branches nest more than {MAX_NESTING} deep"))
            .at(self.context.function.block(block).offset)
            .help("check that the file is shader code, and that it starts at the entry point"))
    }

    /// Gives a height, and the block that the caller must append next, so that chains cost no stack.
    fn block_and_followers(
        &mut self,
        block: Block,
        next: Block,
        depth: usize,
        out: &mut Vec<Node>,
    ) -> Result<(usize, Option<Block>), Diagnostic> {
        let followers = std::mem::take(&mut self.places[block.index()].followers);
        self.instructions(block, out);
        let Some(&first) = followers.first() else { return self.terminator(block, next, depth, out) };
        let start = out.len();
        let (mut height, tail) = self.terminator(block, first, depth, out)?;
        if let Some(tail) = tail {
            height = height.max(self.sequence(tail, first, depth + 1, out)?);
        }
        self.follow(&followers, start, height, depth, out)
    }

    /// Appends all but the last of the blocks that follow the nodes from `start` on.
    fn follow(
        &mut self,
        followers: &[Block],
        start: usize,
        mut height: usize,
        depth: usize,
        out: &mut Vec<Node>,
    ) -> Result<(usize, Option<Block>), Diagnostic> {
        for (position, &follower) in followers.iter().enumerate() {
            height += usize::from(self.close_label(follower, start, out));
            self.check_depth(follower, depth + height)?;
            if let Some(&next) = followers.get(position + 1) {
                height = height.max(self.sequence(follower, next, depth + 1, out)?);
            }
        }
        Ok((height, followers.last().copied()))
    }

    fn close_label(&mut self, target: Block, start: usize, out: &mut Vec<Node>) -> bool {
        let Some(label) = self.places[target.index()].label else { return false };
        let body = out.split_off(start);
        out.push(Node::Block(label, body));
        true
    }

    fn instructions(&mut self, block: Block, out: &mut Vec<Node>) {
        let function = &*self.context.function;
        let data = function.block(block);
        out.reserve(data.phis.len() + USUAL_NODES);
        out.extend(data.phis.iter().copied().map(Node::Inst));
        // The open `if` stays last, and pure instructions go ahead of it until it has a result.
        let (mut guard, mut effects, mut has_result) = (Value::TRUE, Vec::new(), false);
        let stands_apart = |&value: &Value| match function.op(value).class() {
            Class::Effect => function.operands(value)[0] != Value::TRUE,
            class => class == Class::Control,
        };
        let mut position = 0;
        while let Some(rest @ &[value, ..]) = data.insts.get(position..) {
            if effects.is_empty() && !stands_apart(&value) {
                let start = position;
                position += rest.iter().position(stands_apart).unwrap_or(rest.len());
                out.push(Node::Run(block, start as u32..position as u32));
                continue;
            }
            position += 1;
            let class = function.op(value).class();
            let own_guard = if class == Class::Effect { function.operands(value)[0] } else { Value::TRUE };
            if !effects.is_empty() && own_guard != guard && (class != Class::Pure || has_result) {
                out.push(Node::If(guard, std::mem::take(&mut effects), Vec::new()));
                has_result = false;
            }
            if own_guard == Value::TRUE {
                out.push(Node::Inst(value));
            } else {
                guard = own_guard;
                has_result |= function.ty(value) != Type::Void;
                effects.push(Node::Inst(value));
                self.guarded.push(value);
            }
        }
        if !effects.is_empty() {
            out.push(Node::If(guard, effects, Vec::new()));
        }
    }

    fn terminator(
        &mut self,
        block: Block,
        next: Block,
        depth: usize,
        out: &mut Vec<Node>,
    ) -> Result<(usize, Option<Block>), Diagnostic> {
        let (condition, accept, reject) = match self.context.function.block(block).terminator {
            Terminator::Return => {
                self.jump(self.end, next, out);
                return Ok((0, None));
            }
            Terminator::Jump(target) => return Ok((0, self.edge(block, target, next, out))),
            Terminator::Branch(condition, accept, reject) => (condition, accept, reject),
        };
        let (accept_joins, reject_joins) =
            (self.leads_to(block, accept, next), self.leads_to(block, reject, next));
        if accept_joins && reject_joins && depth < MAX_ELSE_DEPTH
            || self.is_plain_if(block, accept, reject, next)
        {
            let (accept_height, accept) = self.arm(block, accept, next, depth)?;
            let (reject_height, reject) = self.arm(block, reject, next, depth)?;
            out.push(Node::If(condition, accept, reject));
            return Ok((accept_height.max(reject_height), None));
        }
        // One arm ends in an exit, and the other goes on after the `if`.
        let accept_exits = match (accept_joins, reject_joins) {
            (true, false) if depth < MAX_ELSE_DEPTH => false,
            (false, true) if depth < MAX_ELSE_DEPTH => true,
            _ => self.weight(block, accept) <= self.weight(block, reject),
        };
        let (inner, outer) = if accept_exits { (accept, reject) } else { (reject, accept) };
        let (height, nodes) = self.arm(block, inner, NOWHERE, depth)?;
        out.push(if accept_exits {
            Node::If(condition, nodes, Vec::new())
        } else {
            Node::If(condition, Vec::new(), nodes)
        });
        Ok((height, self.edge(block, outer, next, out)))
    }

    /// Whether the two arms meet at `next` and nothing else goes there, so that no form is shallower.
    fn is_plain_if(&self, block: Block, accept: Block, reject: Block, next: Block) -> bool {
        next < self.end
            && self.context.function.block(next).predecessors.len() == 2
            && self.leads_to(block, accept, next)
            && self.leads_to(block, reject, next)
    }

    fn arm(
        &mut self,
        from: Block,
        target: Block,
        next: Block,
        depth: usize,
    ) -> Result<(usize, Vec<Node>), Diagnostic> {
        let mut nodes = Vec::new();
        let height = match self.edge(from, target, next, &mut nodes) {
            Some(placed) => self.sequence(placed, next, depth + 1, &mut nodes)?,
            None => 0,
        };
        Ok((height + 1, nodes))
    }

    fn is_placed_at(&self, from: Block, target: Block) -> bool {
        target > from && !self.places[target.index()].is_follower
    }

    fn weight(&self, from: Block, target: Block) -> u32 {
        if self.is_placed_at(from, target) { self.cfg.weight(target) } else { 0 }
    }

    /// Whether the code for an edge can fall through to `next`. It decides style only.
    fn leads_to(&self, from: Block, target: Block, next: Block) -> bool {
        if !self.is_placed_at(from, target) || next >= self.end {
            return target == next;
        }
        let ways_in = &self.context.function.block(next).predecessors;
        ways_in.len() <= MAX_NESTED_JOIN && ways_in.iter().any(|&way| self.cfg.dominates(target, way))
    }

    /// Appends the copies into the target's phis, then the jump. Gives the target instead if its
    /// code belongs here.
    fn edge(&mut self, from: Block, target: Block, next: Block, out: &mut Vec<Node>) -> Option<Block> {
        let data = self.context.function.block(target);
        if !data.phis.is_empty() {
            let edge = data.edge_from(from);
            out.reserve(data.phis.len() + 1);
            for position in 0..data.phis.len() {
                let phi = self.context.function.block(target).phis[position];
                let value = self.context.function.operands(phi)[edge];
                if value != phi && self.context.function.op(value) != Op::Undef {
                    let variable = self.places[target.index()].first_variable + position as u32;
                    out.push(Node::Inst(self.context.set(variable, value)));
                }
            }
        }
        if self.is_placed_at(from, target) {
            return Some(target);
        }
        self.jump(target, next, out);
        None
    }

    fn jump(&mut self, target: Block, next: Block, out: &mut Vec<Node>) {
        if target == next {
            return;
        }
        let through_loop = self.loops.iter().rev().find_map(|open| {
            let repeat = (open.header == target).then_some(Exit::Repeat(open.label));
            repeat.or((open.after == target).then_some(Exit::Leave(open.label)))
        });
        let only_returns = self
            .context
            .function
            .blocks
            .get(target.index())
            .is_none_or(|data| data.insts.is_empty() && data.terminator == Terminator::Return);
        out.push(match through_loop {
            Some(exit) => Node::Exit(exit),
            None if only_returns && self.may_return => Node::Return,
            None => Node::Exit(Exit::Leave(
                *self.places[target.index()].label.get_or_insert_with(|| self.context.label()),
            )),
        });
    }
}
