//! Makes loops into `while` and `for` where they test first, or can be shown to pass the first test.

use super::{Assignment, Expression, Loop, Source, Statement, walk};
use crate::operation::{Kind, Op};

/// How many assignments may stand between a loop and the start of its counter.
const MAX_LOOK_BACK: usize = 32;

pub(super) fn shape(source: &mut Source) {
    let mut mentions = vec![0; source.locals.len()];
    walk(&source.body, &mut |statement| statement.each_local(&mut |local| mentions[local as usize] += 1));
    shape_list(&mut source.body, &mentions);
}

fn shape_list(list: &mut Vec<Statement>, mentions: &[u32]) {
    for mut statement in std::mem::take(list) {
        statement.lists_mut().for_each(|inner| shape_list(inner, mentions));
        inline_condition(list, &mut statement, mentions);
        if let Statement::Loop(repeated) = &mut statement {
            shape_loop(repeated, list);
            if let Some(counter) = repeated.step.as_ref().map(|step| step.local) {
                let mut inside = 0;
                walk(std::slice::from_ref(&statement), &mut |inner| {
                    inner.each_local(&mut |local| inside += u32::from(local == counter))
                });
                let start = find_start(list, counter)
                    .filter(|(_, start)| !start.declares || inside + 1 == mentions[counter as usize]);
                if let (Some(position), Statement::Loop(repeated)) =
                    (start.map(|(position, _)| position), &mut statement)
                    && let Statement::Assign(start) = list.remove(position)
                {
                    repeated.start = Some(start);
                }
            }
        }
        list.push(statement);
    }
}

/// Selects that have become one `if` leave their condition with one reader.
fn inline_condition(before: &mut Vec<Statement>, statement: &mut Statement, mentions: &[u32]) {
    let Statement::If(arms, _) = statement else { return };
    let condition = &mut arms[0].condition;
    let is_negated = condition.op == Op::Not;
    let local = if is_negated { condition.args[0].local() } else { condition.local() };
    let defines = |last: &mut Statement| matches!(last, Statement::Assign(last) if Some(last.local) == local && last.declares && mentions[last.local as usize] == 2);
    if let Some(Statement::Assign(Assignment { value, .. })) = before.pop_if(defines) {
        *condition = if is_negated { value.negated() } else { value };
    }
}

/// The assignment that gives the counter its first value, if it may move to the end of the list.
fn find_start(before: &[Statement], counter: u32) -> Option<(usize, &Assignment)> {
    let mut passed: Vec<&Assignment> = Vec::new();
    for (position, statement) in before.iter().enumerate().rev().take(MAX_LOOK_BACK) {
        match statement {
            Statement::Assign(start) if start.local == counter => {
                let is_fixed = start.value.is_pure();
                let is_free = |other: &&Assignment| {
                    is_fixed && !other.value.mentions(counter) && !start.value.mentions(other.local)
                };
                return passed.iter().all(is_free).then_some((position, start));
            }
            Statement::Assign(other) => passed.push(other),
            Statement::Declare { local, .. } if *local != counter => {}
            _ => return None,
        }
    }
    None
}

/// Whether an expression reads something that the list declares.
pub(crate) fn needs_scope(expression: &Expression, list: &[Statement]) -> bool {
    list.iter().any(|statement| match *statement {
        Statement::Declare { local, .. } | Statement::Assign(Assignment { local, declares: true, .. }) => {
            expression.mentions(local)
        }
        _ => false,
    })
}

fn take_exit(statement: Option<Statement>) -> Option<Expression> {
    let Some(Statement::If(mut arms, _)) = statement else { return None };
    arms.pop().map(|arm| arm.condition.negated())
}

#[inline(never)]
fn shape_loop(repeated: &mut Loop, before: &[Statement]) {
    let body = &mut repeated.body;
    body.pop_if(|last| matches!(last, Statement::Continue));
    let continues = body.iter().any(Statement::continues);
    if body.first().and_then(Statement::as_exit).is_some() {
        repeated.condition = take_exit(Some(body.remove(0)));
    } else if let [.., Statement::Assign(step), last] = &body[..]
        && let Some(exit) = last.as_exit()
        && !continues
        && find_start(before, step.local).is_some_and(|(_, start)| is_false_at(exit, start))
    {
        repeated.condition = take_exit(body.pop());
    }
    let Some((condition, Statement::Assign(step))) = repeated.condition.as_ref().zip(body.last()) else {
        return;
    };
    let value = &step.value;
    let advances = matches!(value.op, Op::Add | Op::Sub | Op::Mul | Op::Shl | Op::Shr)
        && value.args.iter().any(|arg| arg.local() == Some(step.local));
    if advances
        && value.ty.kind.is_integer()
        && !continues
        && condition.mentions(step.local)
        && !needs_scope(value, body)
        && let Some(Statement::Assign(step)) = body.pop()
    {
        repeated.step = Some(step);
    }
}

/// Whether a comparison of the counter with a constant is false once the counter has started.
fn is_false_at(condition: &Expression, start: &Assignment) -> bool {
    let number = |operand: &Expression| {
        let bits = if operand.local() == Some(start.local) { &start.value } else { operand }.constant()?;
        match operand.ty.kind {
            Kind::Int => Some(i64::from(bits as i32)),
            Kind::Uint => Some(bits.into()),
            _ => None,
        }
    };
    let [x, y] = &condition.args[..] else { return false };
    match (condition.op, number(x).zip(number(y))) {
        (Op::Eq, Some((x, y))) => x != y,
        (Op::Ne, Some((x, y))) => x == y,
        (Op::Lt, Some((x, y))) => x >= y,
        (Op::Le, Some((x, y))) => x > y,
        _ => false,
    }
}
