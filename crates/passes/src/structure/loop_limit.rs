//! Bounds the turns that an invocation takes, over all its loops together.
//!
//! Once they are spent, each loop is left at its head. The exits are made before barriers are
//! synchronized, so an invocation that runs out still meets the others at every barrier.

use shaderlift_ir::{Inst, NO_OFFSET, Op, Type};

use super::{Context, Exit, Label, Node};

pub(super) fn bound(context: &mut Context, nodes: &mut [Node], limit: u32) {
    let turns = context.variable(Type::B32);
    Counter { context, turns, limit }.visit(nodes);
}

struct Counter<'c, 'f> {
    context: &'c mut Context<'f>,
    turns: u32,
    limit: u32,
}

impl Counter<'_, '_> {
    fn visit(&mut self, nodes: &mut [Node]) {
        for node in nodes {
            match node {
                Node::If(_, accept, reject) => {
                    self.visit(accept);
                    self.visit(reject);
                }
                Node::Block(_, body) => self.visit(body),
                Node::Loop(label, body) => {
                    self.visit(body);
                    body.splice(..0, self.take_turn(*label));
                }
                Node::Inst(_) | Node::Run(..) | Node::Exit(_) | Node::Return => {}
            }
        }
    }

    fn take_turn(&mut self, label: Label) -> [Node; 5] {
        let taken = self.context.get(self.turns);
        let function = &mut *self.context.function;
        let [limit, one] = [self.limit, 1].map(|number| function.intern_constant(Type::B32, number.into()));
        let may_turn = function.allocate(Inst::new(Op::ULt, Type::Bool, 0, &[taken, limit]), NO_OFFSET);
        let next = function.allocate(Inst::new(Op::IAdd, Type::B32, 0, &[taken, one]), NO_OFFSET);
        [
            Node::Inst(taken),
            Node::Inst(may_turn),
            Node::If(may_turn, Vec::new(), vec![Node::Exit(Exit::Leave(label))]),
            Node::Inst(next),
            Node::Inst(self.context.set(self.turns, next)),
        ]
    }
}
