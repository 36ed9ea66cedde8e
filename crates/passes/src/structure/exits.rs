//! Turns labelled exits into `break` and `continue`, which reach only the innermost loop.
//!
//! A labelled block becomes a loop that runs once. An exit that crosses loops raises a flag and
//! breaks; after each loop that it crosses, the flag is tested and it goes on its way.

use shaderlift_ir::{Statement, Type, Value};

use super::{Context, Exit, Label, Node};

struct Frame {
    label: Label,
    /// The exits that cross this construct, each with its flag.
    crossing: Vec<(Exit, u32)>,
}

struct Lowerer<'c, 'f> {
    context: &'c mut Context<'f>,
    frames: Vec<Frame>,
}

pub(super) fn lower(context: &mut Context, nodes: Vec<Node>) -> Vec<Statement> {
    Lowerer { context, frames: Vec::new() }.list(nodes)
}

fn direct(exit: Exit) -> Statement {
    if matches!(exit, Exit::Leave(_)) { Statement::Break } else { Statement::Continue }
}

impl Lowerer<'_, '_> {
    fn list(&mut self, nodes: Vec<Node>) -> Vec<Statement> {
        if nodes.is_empty() {
            return Vec::new();
        }
        let length = |node: &Node| if let Node::Run(_, range) = node { range.len() } else { 1 };
        let mut out = Vec::with_capacity(nodes.iter().map(length).sum());
        for node in nodes {
            self.node(node, &mut out);
        }
        out
    }

    fn node(&mut self, node: Node, out: &mut Vec<Statement>) {
        match node {
            Node::Inst(value) => out.push(Statement::Inst(value)),
            Node::Run(block, range) => {
                out.extend(self.context.run(block, &range).iter().copied().map(Statement::Inst))
            }
            Node::If(condition, accept, reject) => {
                let (accept, reject) = (self.list(accept), self.list(reject));
                if !accept.is_empty() || !reject.is_empty() {
                    out.push(Statement::If { condition, accept, reject });
                }
            }
            Node::Block(label, mut body) => {
                if !matches!(body.last(), Some(Node::Exit(_) | Node::Return)) {
                    body.push(Node::Exit(Exit::Leave(label)));
                }
                self.construct(label, body, out);
            }
            Node::Loop(label, body) => self.construct(label, body, out),
            Node::Exit(exit) => self.exit(exit, out),
            Node::Return => out.push(Statement::Return),
        }
    }

    fn is_innermost(&self, exit: Exit) -> bool {
        self.frames.last().is_some_and(|frame| frame.label == exit.label())
    }

    fn construct(&mut self, label: Label, body: Vec<Node>, out: &mut Vec<Statement>) {
        self.frames.push(Frame { label, crossing: Vec::new() });
        let body = self.list(body);
        let crossing = self.frames.pop().map_or(Vec::new(), |frame| frame.crossing);
        for &(exit, flag) in &crossing {
            if self.is_innermost(exit) {
                out.push(Statement::Inst(self.context.set(flag, Value::FALSE)));
            }
        }
        out.push(Statement::Loop(body));
        for (exit, flag) in crossing {
            let onward = if self.is_innermost(exit) { direct(exit) } else { Statement::Break };
            let condition = self.context.get(flag);
            out.extend([
                Statement::Inst(condition),
                Statement::If { condition, accept: vec![onward], reject: Vec::new() },
            ]);
        }
    }

    fn exit(&mut self, exit: Exit, out: &mut Vec<Statement>) {
        if self.is_innermost(exit) {
            return out.push(direct(exit));
        }
        let target = self.frames.iter().rposition(|frame| frame.label == exit.label());
        let crossed = &mut self.frames[target.expect("an exit is inside its construct") + 1..];
        let known = crossed[0].crossing.iter().find(|&&(other, _)| other == exit);
        let flag = known.map_or_else(|| self.context.variable(Type::Bool), |&(_, flag)| flag);
        for frame in crossed.iter_mut().filter(|frame| !frame.crossing.contains(&(exit, flag))) {
            frame.crossing.push((exit, flag));
        }
        out.extend([Statement::Inst(self.context.set(flag, Value::TRUE)), Statement::Break]);
    }
}
