//! Finds the constructs of a labelled tree in which a workgroup's invocations can part.
//!
//! Browsers refuse a barrier unless their own analysis shows it uniform, so this one claims no
//! more than WGSL's: only constants and read-only buffers are uniform, and nothing that is computed
//! where invocations have parted. naga hides even the workgroup's id from that analysis.

use shaderlift_ir::{Class, Interface, Op, ResourceKind, Value};

use super::{Context, Label, Node};

/// Each sweep carries divergence once more around the loops. After this many, everything diverges.
const MAX_SWEEPS: usize = 24;

pub(super) struct Divergence {
    values: Vec<bool>,
    variables: Vec<bool>,
    labels: Vec<bool>,
    changed: bool,
}

impl Divergence {
    pub(super) fn new(context: &Context, interface: &Interface, nodes: &[Node]) -> Self {
        let mut found = Divergence {
            values: vec![false; context.function.value_count()],
            variables: vec![false; context.variables.len()],
            labels: vec![false; context.labels as usize],
            changed: true,
        };
        for &input in context.function.inputs() {
            found.values[input.index()] = !matches!(context.function.op(input), Op::Length | Op::Undef);
        }
        for _ in 0..MAX_SWEEPS {
            found.changed = false;
            found.sweep(context, interface, nodes, false);
            if !found.changed {
                return found;
            }
        }
        found.values.fill(true);
        found.labels.fill(true);
        found
    }

    pub(super) fn of_value(&self, value: Value) -> bool {
        self.values[value.index()]
    }

    /// Whether only some invocations may take an exit to this construct.
    pub(super) fn of_label(&self, label: Label) -> bool {
        self.labels[label.index()]
    }

    fn sweep(&mut self, context: &Context, interface: &Interface, nodes: &[Node], parted: bool) {
        for node in nodes {
            match node {
                Node::Inst(value) => self.instruction(context, interface, *value, parted),
                Node::Run(block, range) => {
                    context
                        .run(*block, range)
                        .iter()
                        .for_each(|&value| self.instruction(context, interface, value, parted));
                }
                Node::If(condition, accept, reject) => {
                    let parted = parted || self.of_value(*condition);
                    self.sweep(context, interface, accept, parted);
                    self.sweep(context, interface, reject, parted);
                }
                Node::Block(label, body) | Node::Loop(label, body) => {
                    let was_known = parted || self.of_label(*label);
                    self.sweep(context, interface, body, was_known);
                    if !was_known && self.of_label(*label) {
                        self.sweep(context, interface, body, true);
                    }
                }
                Node::Exit(exit) if parted && !self.of_label(exit.label()) => {
                    self.labels[exit.label().index()] = true;
                    self.changed = true;
                }
                Node::Exit(_) | Node::Return => {}
            }
        }
    }

    fn instruction(&mut self, context: &Context, interface: &Interface, value: Value, parted: bool) {
        let inst = context.function.inst(value);
        let by_itself = match inst.op {
            Op::Get => self.variables[inst.aux() as usize],
            Op::Set => false,
            Op::Load => !matches!(
                interface.resources[usize::from(inst.imm)].kind,
                ResourceKind::Uniform { .. } | ResourceKind::Storage { writable: false }
            ),
            op => op.class() != Class::Pure,
        };
        let diverges =
            parted || by_itself || context.function.operands(value).iter().any(|&x| self.of_value(x));
        self.values[value.index()] |= diverges;
        if diverges && inst.op == Op::Set {
            self.changed |= !std::mem::replace(&mut self.variables[inst.aux() as usize], true);
        }
    }
}
