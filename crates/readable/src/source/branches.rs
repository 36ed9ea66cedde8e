//! Gives branches the form that a person would: no empty arm, `else if`, no `else` after a jump, and
//! an `if` for a select that keeps a variable as it is.

use super::{Arm, Assignment, Statement, falls_through};
use crate::operation::Op;

pub(super) fn tidy(list: &mut Vec<Statement>) {
    for mut statement in std::mem::take(list) {
        statement.lists_mut().for_each(tidy);
        match statement {
            Statement::Assign(assignment) => push_assignment(list, assignment),
            Statement::If(arms, otherwise) => push_branch(list, arms, otherwise),
            _ => list.push(statement),
        }
    }
}

/// Makes an `else` that holds only an `if` into `else if`.
pub(super) fn chain(statement: &mut Statement) {
    if let Statement::If(arms, otherwise) = statement
        && let [Statement::If(more, last)] = &mut otherwise[..]
    {
        arms.append(more);
        *otherwise = std::mem::take(last);
    }
}

#[inline(never)]
fn push_branch(list: &mut Vec<Statement>, mut arms: Vec<Arm>, mut otherwise: Vec<Statement>) {
    while otherwise.is_empty() && arms.pop_if(|arm| arm.body.is_empty()).is_some() {}
    let Some(Arm { mut condition, mut body }) = arms.pop() else { return };
    let is_branch = |list: &[Statement]| matches!(list, [Statement::If(..)]);
    let swaps = match (falls_through(&body), falls_through(&otherwise)) {
        _ if body.is_empty() || otherwise.is_empty() => body.is_empty(),
        (true, false) => arms.is_empty(),
        (false, true) => false,
        _ if is_branch(&body) != is_branch(&otherwise) => is_branch(&body),
        _ => matches!(condition.op, Op::Not | Op::Ne),
    };
    if swaps {
        (condition, body, otherwise) = (condition.negated(), otherwise, body);
    }
    let rest = if arms.is_empty() && !falls_through(&body) { std::mem::take(&mut otherwise) } else { Vec::new() };
    arms.push(Arm { condition, body });
    let mut branch = Statement::If(arms, otherwise);
    chain(&mut branch);
    list.push(branch);
    list.extend(rest);
}

#[inline(never)]
fn push_assignment(list: &mut Vec<Statement>, mut assignment: Assignment) {
    let (local, value) = (assignment.local, &mut assignment.value);
    let is_choice = value.op == Op::Select && value.args[0].ty.width == 1;
    let Some(kept) = [1, 2].into_iter().find(|&side| is_choice && value.args[side].local() == Some(local)) else {
        return list.push(Statement::Assign(assignment));
    };
    assignment.node = value.node;
    let (chosen, condition) = (value.args.swap_remove(3 - kept), value.args.swap_remove(0));
    let condition = if kept == 1 { condition.negated() } else { condition };
    let assign = Statement::Assign(Assignment { value: chosen, ..assignment });
    if let Some(Statement::If(arms, otherwise)) = list.last_mut()
        && let ([arm], []) = (&mut arms[..], &otherwise[..])
        && arm.condition.is_same(&condition)
        && arm.body.iter().all(|earlier| matches!(earlier, Statement::Assign(earlier) if !condition.mentions(earlier.local)))
    {
        return arm.body.push(assign);
    }
    list.push(Statement::when(condition, vec![assign]));
}
