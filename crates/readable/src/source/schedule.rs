//! Turns the graph into statements.
//!
//! A value is written in the expression that reads it, unless it is read twice or that would be too
//! long. Otherwise it is named just before its first reader, though never in a loop that the machine
//! code computes it outside of. This undoes the interleaving of a compiler's scheduler.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use super::nesting::{Nesting, Place};
use super::{Arm, Assignment, Expression, Loop, Source, Statement};
use crate::graph::{BlockId, Graph, Id, Mobility, Node, ROOT, Step};
use crate::operation::{Kind, Op};

/// About how many characters an expression may take, and how many are too few for a name.
const MAX_LENGTH: usize = 84;
const MIN_NAMED_LENGTH: usize = 22;
const NAME_LENGTH: usize = 7;

struct Scheduler<'g> {
    graph: &'g Graph,
    /// The local of each node that has one.
    locals: Vec<Option<u32>>,
    /// The variable that each local is a copy of.
    copies: FxHashMap<u32, u32>,
    /// In each block, the named nodes with the position that each goes before, last first.
    named: Vec<Vec<(usize, Id)>>,
}

pub(crate) fn schedule(graph: &Graph) -> Source {
    let order = graph.order();
    let (places, mut is_named) = place(graph, &order);
    limit_lengths(graph, &order, &mut is_named);
    let mut types = graph.variables.clone();
    let (locals, named) = (vec![None; graph.nodes.len()], vec![Vec::new(); graph.blocks.len()]);
    let mut scheduler = Scheduler { graph, locals, copies: FxHashMap::default(), named };
    for &id in order.iter().rev().filter(|id| is_named[id.index()]) {
        scheduler.locals[id.index()] = Some(types.len() as u32);
        if let Op::Read { variable, .. } = graph[id].op {
            scheduler.copies.insert(types.len() as u32, variable);
        }
        types.push(graph[id].ty);
        if let Some((block, position)) = places[id.index()].filter(|_| graph[id].mobility != Mobility::Fixed)
        {
            scheduler.named[block as usize].push((position, id));
        }
    }
    scheduler
        .named
        .iter_mut()
        .for_each(|named| named.sort_by_key(|&(position, _)| std::cmp::Reverse(position)));
    Source { locals: types, body: scheduler.block(ROOT) }
}

/// Whether a node is as plain to read as a name for it would be.
fn is_trivial(graph: &Graph, node: &Node) -> bool {
    match node.op {
        Op::Swizzle(_) | Op::Neg | Op::Length(_) | Op::Half(_) | Op::Fraction => true,
        Op::Not => node.ty.kind == Kind::Bool,
        Op::Construct => node.args.len() == 1 || node.args.iter().all(|&arg| graph.constant(arg).is_some()),
        op => op.is_leaf(),
    }
}

fn is_texel(node: &Node) -> bool {
    matches!(node.op, Op::Image { .. } | Op::Fetch(_))
}

/// Whether an operation changes buffers, and whether it changes images, as far as this invocation can tell.
fn changes(op: Op) -> [bool; 2] {
    let is_image = matches!(op, Op::Image { .. } | Op::ImageAtomic(..));
    match op {
        Op::Barrier(_) | Op::GroupAny => [true; 2],
        _ => [!is_image, is_image].map(|is_there| is_there && op.has_effect() && op.resource().is_some()),
    }
}

/// The last place for each read that may not move freely.
fn deadlines(graph: &Graph, nesting: &Nesting) -> Vec<Option<Place>> {
    let mut deadlines: Vec<Option<Place>> = vec![None; graph.nodes.len()];
    let mut block_changes = vec![[false; 2]; graph.blocks.len()];
    // A block comes after the one that holds it.
    for (block, steps) in graph.blocks.iter().enumerate().rev() {
        let (mut next_branch, mut next_changes) = (steps.len(), [steps.len(); 2]);
        for (position, step) in steps.iter().enumerate().rev() {
            let done = if let Step::Do(id) = *step { Some(graph.picked(id).0) } else { None };
            for memory in 0..2 {
                let is_inside = step.blocks().iter().any(|&inner| block_changes[inner as usize][memory]);
                if is_inside || done.is_some_and(|id| changes(graph[id].op)[memory]) {
                    (next_changes[memory], block_changes[block][memory]) = (position, true);
                }
            }
            if !step.blocks().is_empty() || done.is_some_and(|id| graph[id].op == Op::Discard) {
                next_branch = position;
            }
            let Some(id) = done else { continue };
            let place = match graph[id].mobility {
                Mobility::Quad => (block as u32, next_branch),
                Mobility::Memory => (block as u32, next_changes[usize::from(is_texel(&graph[id]))]),
                _ => continue,
            };
            if place.1 < steps.len() {
                deadlines[id.index()] =
                    Some(deadlines[id.index()].map_or(place, |other| nesting.meet(other, place)));
            }
        }
    }
    deadlines
}

/// Gives each node's place, and whether it must have a name.
fn place(graph: &Graph, order: &[Id]) -> (Vec<Option<Place>>, Vec<bool>) {
    let count = graph.nodes.len();
    let mut nesting = Nesting::new(graph.blocks.len());
    let (mut places, mut uses, mut is_named) =
        (vec![None::<Place>; count], vec![0u32; count], vec![false; count]);
    let mut own_places = FxHashMap::default();
    for at in graph.steps() {
        let step = graph.step(at);
        step.blocks().iter().for_each(|&block| nesting.put(block, at, matches!(step, Step::Loop(_))));
        match *step {
            Step::If { condition, .. } => {
                places[condition.index()] =
                    Some(places[condition.index()].map_or(at, |other| nesting.meet(other, at)));
                uses[condition.index()] += 1;
            }
            _ => own_places.extend(
                step.nodes().iter().filter(|&&id| graph[id].mobility == Mobility::Fixed).map(|&id| (id, at)),
            ),
        }
    }
    let (deadlines, readers) = (deadlines(graph, &nesting), graph.use_counts(order));
    // A texel that is the whole of what its one reader takes is written there.
    let mut is_whole = vec![false; count];
    for &id in order.iter().rev() {
        let (node, index) = (&graph[id], id.index());
        let base = graph.picked(id).0;
        let narrows = base != id && is_texel(&graph[base]) && readers[base.index()] == 1;
        let is_trivial = is_trivial(graph, node) && !narrows;
        let needed = places[index];
        let mut place = own_places.get(&id).copied().or(needed).expect("a node is a step, or has a reader");
        if node.mobility != Mobility::Fixed && !is_trivial {
            place = deadlines[base.index()].map_or(place, |deadline| nesting.meet(place, deadline));
            while let Some((block, position)) = nesting.before_loop(place, node.home) {
                // The first values of a loop's variables stay next to it.
                let follows_writes =
                    matches!(graph.blocks[block as usize][..position], [.., Step::Assign(_)]);
                place = (block, position - usize::from(follows_writes));
            }
        }
        let stands_out = narrows || node.mobility == Mobility::Quad || is_texel(node) && node.ty.width == 4;
        is_named[index] = match node.mobility {
            Mobility::Fixed => uses[index] > 0,
            _ => {
                !is_trivial
                    && (is_named[index]
                        || uses[index] > 1
                        || needed != Some(place)
                        || stands_out && !is_whole[index])
            }
        };
        places[index] = Some(place);
        for &arg in &node.args {
            places[arg.index()] = Some(places[arg.index()].map_or(place, |other| nesting.meet(other, place)));
            uses[arg.index()] = uses[arg.index()].saturating_add(if is_trivial { uses[index] } else { 1 });
            is_whole[arg.index()] = narrows || matches!(node.op, Op::Output { .. } | Op::Write(_));
            is_named[arg.index()] |= base != id && !narrows;
        }
    }
    (places, is_named)
}

/// Names the longest operands of each expression that is too long.
fn limit_lengths(graph: &Graph, order: &[Id], is_named: &mut [bool]) {
    let mut lengths = vec![0; graph.nodes.len()];
    for &id in order {
        let node = &graph[id];
        let own = match node.op {
            Op::Constant(bits) => [4, 10][usize::from(bits > 0xffff && bits & 0xfff != 0)],
            Op::Member { .. } => 14,
            Op::Input(_) => 10,
            Op::Write(_) | Op::Output { .. } | Op::Neg | Op::Not => 1,
            Op::Construct if node.args.len() == 1 => 2,
            Op::Image { .. } | Op::Fetch(_) | Op::Load(_) | Op::Store(_) | Op::Atomic(..) => 24,
            Op::Call(_) | Op::Helper(_) | Op::Cast | Op::Construct | Op::Convert | Op::Select => {
                6 + 2 * node.args.len()
            }
            _ => 3,
        };
        loop {
            let length = |arg: &Id| if is_named[arg.index()] { NAME_LENGTH } else { lengths[arg.index()] };
            let total = own + node.args.iter().map(length).sum::<usize>();
            let longest =
                node.args.iter().max_by_key(|arg| length(arg)).filter(|arg| length(arg) >= MIN_NAMED_LENGTH);
            match longest.filter(|_| total > MAX_LENGTH && (own > 1 || total > 2 * MAX_LENGTH)) {
                Some(&longest) => match graph.operands(longest, Op::Construct) {
                    Some([scalar]) => {
                        (is_named[scalar.index()], lengths[longest.index()]) = (true, NAME_LENGTH)
                    }
                    None => is_named[longest.index()] = true,
                },
                None => break lengths[id.index()] = total,
            }
        }
    }
}

impl Scheduler<'_> {
    fn operand(&self, id: Id) -> Expression {
        match self.locals[id.index()] {
            Some(local) => Expression::new(Op::Local(local), self.graph[id].ty, Vec::new()),
            None => self.expression(id),
        }
    }

    fn expression(&self, id: Id) -> Expression {
        let Node { op, ty, ref args, .. } = self.graph[id];
        let mut args: Vec<Expression> = args.iter().map(|&arg| self.operand(arg)).collect();
        let op = match op {
            Op::Read { variable, .. } => Op::Local(variable),
            Op::Not if ty.kind == Kind::Bool => return args.swap_remove(0).negated(),
            // Chains lean left, where they need no parentheses.
            op if op.commutes() && args[1].op == op && args[0].op != op => {
                args.reverse();
                op
            }
            op => op,
        };
        Expression { op, ty, args, node: Some(id) }
    }

    #[inline(never)]
    fn statement(&self, id: Id) -> Statement {
        let value = self.expression(id);
        match self.locals[id.index()] {
            Some(local) => Statement::Assign(Assignment { local, value, declares: false, node: None }),
            None => Statement::Do(value),
        }
    }

    fn block(&mut self, block: BlockId) -> Vec<Statement> {
        let (graph, mut named, mut list) =
            (self.graph, std::mem::take(&mut self.named[block as usize]), Vec::new());
        for (position, step) in graph.blocks[block as usize].iter().enumerate() {
            while let Some((_, id)) = named.pop_if(|&mut (before, _)| before == position) {
                list.push(self.statement(id));
            }
            match *step {
                Step::Do(id) => {
                    let is_idle =
                        matches!(graph[id].op, Op::Read { .. }) && self.locals[id.index()].is_none();
                    list.extend(
                        (graph[id].mobility == Mobility::Fixed && !is_idle).then(|| self.statement(id)),
                    );
                }
                Step::Assign(ref writes) => self.assign(writes, &mut list),
                Step::If { condition, arms } => {
                    let arm = Arm { condition: self.operand(condition), body: self.block(arms[0]) };
                    list.push(Statement::If(vec![arm], self.block(arms[1])));
                }
                Step::Loop(body) => {
                    list.push(Statement::Loop(Box::new(Loop { body: self.block(body), ..Loop::default() })))
                }
                Step::Break => list.push(Statement::Break),
                Step::Continue => list.push(Statement::Continue),
                Step::Return => list.push(Statement::Return),
            }
        }
        list
    }

    /// Writes each variable after its old value's last reader, and counters last, so that few copies are left.
    #[inline(never)]
    fn assign(&self, writes: &[Id], list: &mut Vec<Statement>) {
        let mut waiting: Vec<Option<Assignment>> = Vec::new();
        let mut readers = FxHashMap::<u32, usize>::default();
        let old_values = |assignment: &Assignment| {
            let mut variables = BTreeSet::new();
            assignment.value.walk(&mut |part| {
                variables.extend(part.local().and_then(|local| self.copies.get(&local)).copied())
            });
            variables.remove(&assignment.local);
            variables
        };
        for &write in writes {
            let Op::Write(local) = self.graph[write].op else { continue };
            let assignment = Assignment {
                local,
                value: self.operand(self.graph[write].args[0]),
                declares: false,
                node: Some(write),
            };
            old_values(&assignment)
                .into_iter()
                .for_each(|variable| *readers.entry(variable).or_default() += 1);
            waiting.push(Some(assignment));
        }
        let counts = |value: &Expression| {
            value.ty.kind.is_integer()
                && matches!(value.op, Op::Add | Op::Sub)
                && value.args[1].constant().is_some()
        };
        waiting.sort_by_key(|assignment| assignment.as_ref().map(|assignment| counts(&assignment.value)));
        let positions: FxHashMap<u32, usize> =
            waiting.iter().flatten().map(|assignment| assignment.local).zip(0..).collect();
        let mut ready: BTreeSet<usize> =
            positions.iter().filter(|(local, _)| !readers.contains_key(local)).map(|(_, &at)| at).collect();
        let mut any = 0..waiting.len();
        while let Some(next) = ready.pop_first().or_else(|| any.next()) {
            let Some(assignment) = waiting[next].take() else { continue };
            for variable in old_values(&assignment) {
                let count = readers.entry(variable).or_default();
                *count -= 1;
                ready.extend(positions.get(&variable).filter(|_| *count == 0));
            }
            list.push(Statement::Assign(assignment));
        }
    }
}
