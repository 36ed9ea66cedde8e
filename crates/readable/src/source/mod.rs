//! A shader as the statements and expressions of its text.
//!
//! ```text
//! graph -> schedule -> untangle -> liveness -> coalesce -> declare -> branches -> loops
//! ```

mod branches;
mod coalesce;
mod declare;
mod flags;
mod liveness;
mod loops;
mod nesting;
mod schedule;
mod untangle;

pub(crate) use loops::needs_scope;

use crate::graph::{Graph, Id};
use crate::operation::{Function, Kind, Op, Ty};

#[derive(Clone, Debug)]
pub(crate) struct Expression {
    pub op: Op,
    pub ty: Ty,
    pub args: Vec<Expression>,
    /// The node that is computed here.
    pub node: Option<Id>,
}

#[derive(Clone, Debug)]
pub(crate) struct Assignment {
    pub local: u32,
    pub value: Expression,
    pub declares: bool,
    /// The write that it stands for.
    pub node: Option<Id>,
}

#[derive(Clone, Debug)]
pub(crate) struct Arm {
    pub condition: Expression,
    pub body: Vec<Statement>,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Loop {
    pub start: Option<Assignment>,
    pub condition: Option<Expression>,
    pub step: Option<Assignment>,
    pub body: Vec<Statement>,
}

#[derive(Clone, Debug)]
pub(crate) enum Statement {
    Declare {
        local: u32,
        is_zeroed: bool,
    },
    Assign(Assignment),
    Do(Expression),
    /// `if`, each `else if`, and `else`.
    If(Vec<Arm>, Vec<Statement>),
    Loop(Box<Loop>),
    Break,
    Continue,
    Return,
}

pub(crate) struct Source {
    /// The graph's variables, then the values that have names.
    pub locals: Vec<Ty>,
    pub body: Vec<Statement>,
}

pub(crate) fn write_out(graph: &Graph, max_nesting: usize) -> Source {
    let mut source = schedule::schedule(graph);
    untangle::untangle(&mut source.body, graph.variables.len() as u32, max_nesting);
    let mut liveness = liveness::analyze(&source, graph.variables.len());
    coalesce::coalesce(&mut source, &mut liveness, graph.variables.len());
    declare::declare(&mut source, &liveness);
    branches::tidy(&mut source.body);
    loops::shape(&mut source);
    source
}

impl Expression {
    pub fn new(op: Op, ty: impl Into<Ty>, args: Vec<Self>) -> Self {
        Expression { op, ty: ty.into(), args, node: None }
    }

    pub fn local(&self) -> Option<u32> {
        match self.op {
            Op::Local(local) => Some(local),
            _ => None,
        }
    }

    pub fn constant(&self) -> Option<u32> {
        match self.op {
            Op::Constant(bits) => Some(bits as u32),
            _ => None,
        }
    }

    /// Visits this and all that is in it.
    pub fn walk<'a>(&'a self, visit: &mut impl FnMut(&'a Self)) {
        visit(self);
        self.args.iter().for_each(|arg| arg.walk(visit));
    }

    pub fn any(&self, test: &impl Fn(&Self) -> bool) -> bool {
        test(self) || self.args.iter().any(|arg| arg.any(test))
    }

    /// Whether it gives the same wherever it stands, while its locals hold the same.
    pub fn is_pure(&self) -> bool {
        let is_placed = |op: Op| {
            matches!(op, Op::Call(Function::Derivative(_)) | Op::Glsl(_) | Op::Helper("read_first_lane"))
        };
        !self.any(&|part| part.op.resource().is_some() || part.op.has_effect() || is_placed(part.op))
    }

    pub fn mentions(&self, local: u32) -> bool {
        self.any(&|part| part.op == Op::Local(local))
    }

    pub fn is_same(&self, other: &Self) -> bool {
        (self.op, self.ty, self.args.len()) == (other.op, other.ty, other.args.len())
            && self.args.iter().zip(&other.args).all(|(x, y)| x.is_same(y))
    }

    /// Whether the opposite of this condition needs no `!`. An order of floats does, for the sake of NaNs.
    fn has_opposite(&self) -> bool {
        match self.op {
            Op::Not | Op::Eq | Op::Ne => true,
            Op::Lt | Op::Le => !self.args[0].ty.kind.is_real(),
            Op::And | Op::Or => self.args.iter().all(Self::has_opposite),
            _ => false,
        }
    }

    /// The opposite of a condition.
    pub fn negated(mut self) -> Self {
        let loses_a_not =
            matches!(self.op, Op::And | Op::Or) && self.args.iter().any(|arg| arg.op == Op::Not);
        if !self.has_opposite() && !loses_a_not {
            return Self::new(Op::Not, Kind::Bool, vec![self]);
        }
        match self.op {
            Op::Not => return self.args.swap_remove(0),
            Op::Lt | Op::Le => self.args.reverse(),
            Op::And | Op::Or => self.args = self.args.into_iter().map(Self::negated).collect(),
            _ => {}
        }
        let opposites = [[Op::Eq, Op::Ne], [Op::Lt, Op::Le], [Op::And, Op::Or]];
        let pair = opposites.into_iter().find(|pair| pair.contains(&self.op)).unwrap_or([self.op; 2]);
        Self { op: pair[usize::from(pair[0] == self.op)], ..self }
    }

    /// What is compared, and the integers that it is compared with, if that is all this condition does.
    pub fn cases(&self) -> Option<(&Self, Vec<u32>)> {
        match (self.op, &self.args[..]) {
            (Op::Eq, [selector, case]) if selector.ty.kind.is_integer() => {
                Some((selector, vec![case.constant()?]))
            }
            (Op::Or, [first, second]) => {
                let ((selector, cases), (other, more)) = (first.cases()?, second.cases()?);
                selector.is_same(other).then(|| (selector, [cases, more].concat()))
            }
            _ => None,
        }
    }
}

impl Statement {
    pub fn lists(&self) -> impl Iterator<Item = &Vec<Self>> {
        let (arms, last) = match self {
            Self::If(arms, otherwise) => (&arms[..], Some(otherwise)),
            Self::Loop(repeated) => (&[][..], Some(&repeated.body)),
            _ => (&[][..], None),
        };
        arms.iter().map(|arm| &arm.body).chain(last)
    }

    pub fn lists_mut(&mut self) -> impl Iterator<Item = &mut Vec<Self>> {
        let (arms, last) = match self {
            Self::If(arms, otherwise) => (&mut arms[..], Some(otherwise)),
            Self::Loop(repeated) => (&mut [][..], Some(&mut repeated.body)),
            _ => (&mut [][..], None),
        };
        arms.iter_mut().map(|arm| &mut arm.body).chain(last)
    }

    /// Its own assignments, without those in its lists.
    pub fn assignments(&self) -> impl Iterator<Item = &Assignment> {
        let assignments = match self {
            Self::Assign(assignment) => [Some(assignment), None],
            Self::Loop(repeated) => [repeated.start.as_ref(), repeated.step.as_ref()],
            _ => [None; 2],
        };
        assignments.into_iter().flatten()
    }

    /// Its own expressions, likewise.
    pub fn expressions(&self) -> impl Iterator<Item = &Expression> {
        let (arms, other) = match self {
            Self::If(arms, _) => (&arms[..], None),
            Self::Do(expression) => (&[][..], Some(expression)),
            Self::Loop(repeated) => (&[][..], repeated.condition.as_ref()),
            _ => (&[][..], None),
        };
        arms.iter()
            .map(|arm| &arm.condition)
            .chain(other)
            .chain(self.assignments().map(|assignment| &assignment.value))
    }

    /// Visits each local that it reads or assigns, without those in its lists.
    pub fn each_local(&self, visit: &mut impl FnMut(u32)) {
        self.assignments().for_each(|assignment| visit(assignment.local));
        self.expressions().for_each(|expression| {
            expression.walk(&mut |part| part.local().into_iter().for_each(&mut *visit))
        });
    }

    /// Whether it holds a jump that `is_jump` accepts, outside any loop of its own.
    fn holds(&self, is_jump: fn(&Self) -> bool) -> bool {
        is_jump(self)
            || matches!(self, Self::If(..)) && self.lists().flatten().any(|inner| inner.holds(is_jump))
    }

    pub fn breaks(&self) -> bool {
        self.holds(|statement| matches!(statement, Self::Break))
    }

    pub fn continues(&self) -> bool {
        self.holds(|statement| matches!(statement, Self::Continue))
    }

    /// The condition, if this is `if condition { break }`.
    pub fn as_exit(&self) -> Option<&Expression> {
        match self {
            Self::If(arms, otherwise) if otherwise.is_empty() => match &arms[..] {
                [Arm { condition, body }] if matches!(body[..], [Self::Break]) => Some(condition),
                _ => None,
            },
            _ => None,
        }
    }
}

/// Visits each statement, and then those in it.
pub(crate) fn walk<'a>(list: &'a [Statement], visit: &mut impl FnMut(&'a Statement)) {
    for statement in list {
        visit(statement);
        statement.lists().for_each(|inner| walk(inner, visit));
    }
}

/// Whether control can reach the end of a list.
pub(crate) fn falls_through(list: &[Statement]) -> bool {
    match list.last() {
        Some(Statement::Break | Statement::Continue | Statement::Return) => false,
        Some(branch @ Statement::If(..)) => branch.lists().any(|arm| falls_through(arm)),
        _ => true,
    }
}
