//! Gives branches the form that a person would: no empty arm, `else if`, no `else` after a jump, and
//! an `if` for a select that keeps a variable as it is.

use super::{Arm, Assignment, Statement, falls_through};
use crate::operation::Op;

/// The most statements in an `if` that more are added to.
const MAX_MERGED: usize = 64;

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
    let is_case = condition.cases().is_some()
        && matches!(&otherwise[..], [Statement::If(more, _)] if more[0].condition.cases().is_some());
    let swaps = match (falls_through(&body), falls_through(&otherwise)) {
        _ if body.is_empty() || otherwise.is_empty() => body.is_empty() && !is_case,
        (true, false) => arms.is_empty() && !is_branch(&otherwise),
        (false, true) => false,
        _ if is_branch(&body) != is_branch(&otherwise) => is_branch(&body),
        _ => matches!(condition.op, Op::Not | Op::Ne),
    };
    if swaps {
        (condition, body, otherwise) = (condition.negated(), otherwise, body);
    }
    let rest =
        if arms.is_empty() && !falls_through(&body) { std::mem::take(&mut otherwise) } else { Vec::new() };
    if arms.is_empty() && otherwise.is_empty() {
        push_when(list, Arm { condition, body });
    } else {
        arms.push(Arm { condition, body });
        let mut branch = Statement::If(arms, otherwise);
        chain(&mut branch);
        list.push(branch);
    }
    list.extend(rest);
}

#[inline(never)]
fn push_assignment(list: &mut Vec<Statement>, mut assignment: Assignment) {
    let (local, value) = (assignment.local, &mut assignment.value);
    let is_choice = value.op == Op::Select && value.args[0].ty.width == 1;
    let Some(kept) = [1, 2].into_iter().find(|&side| is_choice && value.args[side].local() == Some(local))
    else {
        return list.push(Statement::Assign(assignment));
    };
    assignment.node = value.node;
    let (chosen, condition) = (value.args.swap_remove(3 - kept), value.args.swap_remove(0));
    let condition = if kept == 1 { condition.negated() } else { condition };
    push_when(
        list,
        Arm { condition, body: vec![Statement::Assign(Assignment { value: chosen, ..assignment })] },
    );
}

/// Adds an `if` without `else`, to the one before it if that tests the same.
fn push_when(list: &mut Vec<Statement>, mut arm: Arm) {
    let keeps_condition = |earlier: &Statement| match earlier {
        Statement::Assign(earlier) => !arm.condition.mentions(earlier.local),
        _ => matches!(earlier, Statement::Do(_)),
    };
    if let Some(Statement::If(arms, otherwise)) = list.last_mut()
        && let ([last], []) = (&mut arms[..], &otherwise[..])
        && last.condition.is_same(&arm.condition)
        && arm.condition.is_pure()
        && last.body.len() < MAX_MERGED
        && last.body.iter().all(keeps_condition)
    {
        return last.body.append(&mut arm.body);
    }
    list.push(Statement::If(vec![arm], Vec::new()));
}
