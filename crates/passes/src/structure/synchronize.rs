//! Brings every barrier into control flow that the whole workgroup shares.
//!
//! A guest's waves branch independently, and its idle lanes pass barriers with their wave. A host
//! needs every invocation at every barrier. So a divergent construct that holds a barrier is
//! *flattened*: all invocations walk through all of it, and a state variable says whether each is
//! running or which point it is skipping to.
//!
//! ```text
//! if c { a; barrier; b }    =>    if !c { state = 1 }
//!                                 if state == 0 { a }
//!                                 barrier
//!                                 if state == 0 { b }
//!                                 if state == 1 { state = 0 }
//! ```
//!
//! A flattened loop turns until no invocation wants it. Constructs without barriers are untouched.

use shaderlift_ir::{Code, Diagnostic, Inst, Interface, NO_OFFSET, Op, Type, Value};

use super::divergence::Divergence;
use super::{Context, Exit, Label, Node};
use crate::fences::is_guest_barrier;

const RUNNING: u32 = 0;
/// What a barrier usually adds to a flattened list, with the tests of the state around it.
const NODES_PER_BARRIER: usize = 8;

/// The state of an invocation that has taken an exit, and has not reached its target.
fn waiting_for(exit: Exit) -> u32 {
    match exit {
        Exit::Leave(label) => label.0 * 2 + 1,
        Exit::Repeat(label) => label.0 * 2 + 2,
    }
}

struct Flattener<'c, 'f> {
    context: &'c mut Context<'f>,
    divergence: Divergence,
    state: u32,
    is_flattened: Vec<bool>,
    /// A barrier that some waves may pass while others are at a different one.
    contested: Option<Value>,
}

pub(super) fn synchronize(
    context: &mut Context,
    interface: &Interface,
    nodes: Vec<Node>,
    diagnostics: &mut Vec<Diagnostic>,
) -> Vec<Node> {
    let mut flattener = Flattener {
        divergence: Divergence::new(context, interface, &nodes),
        state: context.variable(Type::B32),
        is_flattened: vec![false; context.labels as usize],
        contested: None,
        context,
    };
    let room = NODES_PER_BARRIER * flattener.count_barriers(&nodes);
    let nodes = flattener.uniform(nodes, room);
    let has_several_waves =
        interface.workgroup_size.iter().product::<u32>() > flattener.context.function.wave_size;
    if let Some(barrier) = flattener.contested.filter(|_| has_several_waves) {
        let message =
            "both sides of a branch hold a barrier; waves that take different sides do not meet there";
        diagnostics.push(
            Diagnostic::warning(Code::Approximated, message)
                .at(flattener.context.function.offset(barrier))
                .help("ignore this if all waves of a workgroup take the same side"),
        );
    }
    nodes
}

impl Flattener<'_, '_> {
    /// Looks only where barriers can be.
    fn find(&self, node: &Node, wanted: &impl Fn(Inst) -> bool) -> Option<Value> {
        let within = |nodes: &[Node]| nodes.iter().find_map(|node| self.find(node, wanted));
        match node {
            Node::Inst(value) => wanted(self.context.function.inst(*value)).then_some(*value),
            Node::If(_, accept, reject) => within(accept).or_else(|| within(reject)),
            Node::Block(_, body) | Node::Loop(_, body) => within(body),
            Node::Run(..) | Node::Exit(_) | Node::Return => None,
        }
    }

    fn has_barrier(&self, node: &Node) -> bool {
        self.find(node, &|inst: Inst| inst.op == Op::Barrier).is_some()
    }

    fn count_barriers(&self, nodes: &[Node]) -> usize {
        let count = |node: &Node| match node {
            Node::Inst(value) => usize::from(self.context.function.op(*value) == Op::Barrier),
            Node::If(_, accept, reject) => self.count_barriers(accept) + self.count_barriers(reject),
            Node::Block(_, body) | Node::Loop(_, body) => self.count_barriers(body),
            Node::Run(..) | Node::Exit(_) | Node::Return => 0,
        };
        nodes.iter().map(count).sum()
    }

    /// Rewrites nodes that all invocations reach together.
    fn uniform(&mut self, nodes: Vec<Node>, room: usize) -> Vec<Node> {
        let mut out = Vec::with_capacity(nodes.len() + room);
        for node in nodes {
            match node {
                _ if !self.has_barrier(&node) => out.push(node),
                Node::If(condition, accept, reject) if !self.divergence.of_value(condition) => {
                    out.push(Node::If(condition, self.uniform(accept, 0), self.uniform(reject, 0)));
                }
                Node::Block(label, body) if !self.divergence.of_label(label) => {
                    out.push(Node::Block(label, self.uniform(body, 0)));
                }
                Node::Loop(label, body) if !self.divergence.of_label(label) => {
                    out.push(Node::Loop(label, self.uniform(body, 0)));
                }
                _ => self.flatten_one(node, &mut out),
            }
        }
        out
    }

    fn flatten(&mut self, nodes: Vec<Node>, out: &mut Vec<Node>) {
        let mut run = Vec::new();
        for node in nodes {
            if self.has_barrier(&node) {
                self.while_running(std::mem::take(&mut run), out);
                self.flatten_one(node, out);
            } else {
                run.push(node);
            }
        }
        self.while_running(run, out);
    }

    fn flatten_one(&mut self, node: Node, out: &mut Vec<Node>) {
        match node {
            Node::If(condition, accept, reject) => {
                let guest_barrier =
                    |nodes: &[Node]| nodes.iter().find_map(|node| self.find(node, &is_guest_barrier));
                self.contested = self.contested.or(guest_barrier(&accept).and(guest_barrier(&reject)));
                let [to_reject, to_end] = [(); 2].map(|()| waiting_for(Exit::Leave(self.context.label())));
                let skip = vec![self.assign(to_reject)];
                self.in_state(RUNNING, vec![Node::If(condition, Vec::new(), skip)], out);
                self.flatten(accept, out);
                if reject.is_empty() {
                    return self.change_state(to_reject, RUNNING, out);
                }
                self.change_state(RUNNING, to_end, out);
                self.change_state(to_reject, RUNNING, out);
                self.flatten(reject, out);
                self.change_state(to_end, RUNNING, out);
            }
            Node::Block(label, body) => {
                self.is_flattened[label.index()] = true;
                self.flatten(body, out);
                self.change_state(waiting_for(Exit::Leave(label)), RUNNING, out);
            }
            Node::Loop(label, body) => {
                self.is_flattened[label.index()] = true;
                let mut turn = Vec::new();
                self.flatten(body, &mut turn);
                self.change_state(waiting_for(Exit::Repeat(label)), RUNNING, &mut turn);
                let is_running = self.is_in_state(RUNNING, &mut turn);
                let vote = self
                    .context
                    .function
                    .allocate(Inst::new(Op::GroupAny, Type::Bool, 0, &[is_running]), NO_OFFSET);
                turn.extend([
                    Node::Inst(vote),
                    Node::If(vote, Vec::new(), vec![Node::Exit(Exit::Leave(label))]),
                ]);
                out.push(Node::Loop(label, turn));
                self.change_state(waiting_for(Exit::Leave(label)), RUNNING, out);
            }
            barrier => out.push(barrier),
        }
    }

    /// Appends nodes that hold no barrier, for the invocations that are running.
    fn while_running(&mut self, mut nodes: Vec<Node>, out: &mut Vec<Node>) {
        if nodes.is_empty() {
            return;
        }
        let mut end = None;
        self.redirect_exits(&mut nodes, &mut end, true);
        if let Some(label) = end {
            nodes = vec![Node::Block(label, nodes)];
        }
        self.in_state(RUNNING, nodes, out);
    }

    /// An exit to a flattened construct now notes its target, and goes only to `end`.
    fn redirect_exits(&mut self, nodes: &mut Vec<Node>, end: &mut Option<Label>, is_last: bool) {
        let count = nodes.len();
        for (position, node) in nodes.iter_mut().enumerate() {
            let is_last = is_last && position + 1 == count;
            match node {
                Node::If(_, accept, reject) => {
                    self.redirect_exits(accept, end, is_last);
                    self.redirect_exits(reject, end, is_last);
                }
                Node::Block(_, body) => self.redirect_exits(body, end, is_last),
                Node::Loop(_, body) => self.redirect_exits(body, end, false),
                _ => {}
            }
        }
        if let Some(&Node::Exit(exit)) = nodes.last()
            && self.is_flattened[exit.label().index()]
        {
            nodes[count - 1] = self.assign(waiting_for(exit));
            if !is_last {
                nodes.push(Node::Exit(Exit::Leave(*end.get_or_insert_with(|| self.context.label()))));
            }
        }
    }

    fn assign(&mut self, state: u32) -> Node {
        let state = self.context.function.intern_constant(Type::B32, state.into());
        Node::Inst(self.context.set(self.state, state))
    }

    fn is_in_state(&mut self, state: u32, out: &mut Vec<Node>) -> Value {
        let operands =
            [self.context.get(self.state), self.context.function.intern_constant(Type::B32, state.into())];
        let test = self.context.function.allocate(Inst::new(Op::IEq, Type::Bool, 0, &operands), NO_OFFSET);
        out.extend([Node::Inst(operands[0]), Node::Inst(test)]);
        test
    }

    fn in_state(&mut self, state: u32, nodes: Vec<Node>, out: &mut Vec<Node>) {
        let test = self.is_in_state(state, out);
        out.push(Node::If(test, nodes, Vec::new()));
    }

    fn change_state(&mut self, from: u32, to: u32, out: &mut Vec<Node>) {
        let change = vec![self.assign(to)];
        self.in_state(from, change, out);
    }
}
