//! Turns a control-flow graph into the tree that emitters read.
//!
//! ```text
//! graph -> nest -> labelled tree -> loop limit -> synchronize -> exits -> scopes -> Tree
//! ```
//!
//! Requires lane form, or wave form whose cross-lane operations the host does itself.

mod divergence;
mod exits;
mod loop_limit;
mod nest;
mod scopes;
mod synchronize;

use std::ops::Range;

use shaderlift_ir::{
    Block, Diagnostic, Function, Inst, NO_OFFSET, Op, Program, Tree, Type, Value, remove_dead_code, simplify,
};

pub use nest::MAX_NESTING;

/// Names a [`Node::Block`] or a [`Node::Loop`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Label(u32);

impl Label {
    fn index(self) -> usize {
        self.0 as usize
    }
}

/// A jump to a construct around it, at any distance.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Exit {
    /// Goes on after the construct.
    Leave(Label),
    /// Starts the loop's next turn, as reaching its end does.
    Repeat(Label),
}

impl Exit {
    fn label(self) -> Label {
        let (Self::Leave(label) | Self::Repeat(label)) = self;
        label
    }
}

#[derive(Debug)]
#[repr(u32)]
enum Node {
    Inst(Value),
    /// Some of a block's instructions, none of them a barrier.
    Run(Block, Range<u32>),
    If(Value, Vec<Node>, Vec<Node>),
    Block(Label, Vec<Node>),
    Loop(Label, Vec<Node>),
    Exit(Exit),
    Return,
}

/// The function, with the variables and labels of the tree being made from it.
struct Context<'f> {
    function: &'f mut Function,
    variables: Vec<Type>,
    labels: u32,
    /// Whether a value may be used outside the list that defines it. Plain branches never do that.
    may_escape: bool,
}

impl Context<'_> {
    fn run(&self, block: Block, range: &Range<u32>) -> &[Value] {
        &self.function.block(block).insts[range.start as usize..range.end as usize]
    }

    fn label(&mut self) -> Label {
        self.labels += 1;
        Label(self.labels - 1)
    }

    fn variable(&mut self, ty: Type) -> u32 {
        self.variables.push(ty);
        self.variables.len() as u32 - 1
    }

    fn get(&mut self, variable: u32) -> Value {
        let ty = self.variables[variable as usize];
        self.function.allocate(Inst::new(Op::Get, ty, 0, &[]).with_aux(variable), NO_OFFSET)
    }

    fn set(&mut self, variable: u32, value: Value) -> Value {
        let offset = self.function.offset(value);
        self.function.allocate(Inst::new(Op::Set, Type::Void, 0, &[value]).with_aux(variable), offset)
    }
}

/// Where the code goes that runs only on the way out of a loop.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Layout {
    /// After the loop, where the lanes of a wave run it together.
    Fast,
    /// In the `if` that leaves the loop.
    Readable,
}

/// With a `loop_limit`, an invocation takes at most that many turns, in all its loops together.
pub fn structure(
    program: &mut Program,
    loop_limit: Option<u32>,
    diagnostics: &mut Vec<Diagnostic>,
) -> Result<Tree, Diagnostic> {
    lay_out(program, Layout::Fast, loop_limit, diagnostics)
}

/// Like [`structure`], in the layout that a person would write.
pub fn structure_for_reading(
    program: &mut Program,
    loop_limit: Option<u32>,
    diagnostics: &mut Vec<Diagnostic>,
) -> Result<Tree, Diagnostic> {
    lay_out(program, Layout::Readable, loop_limit, diagnostics)
}

fn lay_out(
    program: &mut Program,
    layout: Layout,
    loop_limit: Option<u32>,
    diagnostics: &mut Vec<Diagnostic>,
) -> Result<Tree, Diagnostic> {
    let Program { function, interface, .. } = program;
    simplify(function)?;
    let is_guarded_read = |value: Value| match function.inst(value) {
        Inst { op: Op::Load, args: [guard, ..], .. } => guard != Value::TRUE,
        inst => inst.op == Op::ImageRead && function.operands(value)[0] != Value::TRUE,
    };
    for read in function.find_all_where(is_guarded_read) {
        function.operands_mut(read)[0] = Value::TRUE;
    }
    remove_dead_code(function);
    let has_barrier = function.has_any(&[Op::Barrier]);

    let mut context = Context {
        function,
        variables: Vec::new(),
        labels: 0,
        may_escape: has_barrier || loop_limit.is_some(),
    };
    let mut nodes = nest::nest(&mut context, !has_barrier, layout)?;
    if let Some(limit) = loop_limit {
        loop_limit::bound(&mut context, &mut nodes, limit);
    }
    if has_barrier {
        nodes = synchronize::synchronize(&mut context, interface, nodes, diagnostics);
    }
    let mut body = exits::lower(&mut context, nodes);
    scopes::repair(&mut context, &mut body);
    Ok(Tree { variables: context.variables, body })
}
