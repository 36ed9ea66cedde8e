//! Removes the loops that run once, which structuring makes for jumps forward, and moves what
//! follows a loop out of it.
//!
//! ```text
//! loop { if a { x; break }  if b { y; break }  z; break }   =>   if a { x } else if b { y } else { z }
//! ```

use super::{Statement, falls_through, walk};

/// The most exits in a loop that is removed.
const MAX_EXITS: usize = 256;

/// `room` is how many levels deep the list may get.
pub(super) fn untangle(list: &mut Vec<Statement>, room: usize) {
    for mut statement in std::mem::take(list) {
        statement.lists_mut().for_each(|inner| untangle(inner, room.saturating_sub(1)));
        let Statement::Loop(repeated) = &mut statement else {
            list.push(statement);
            continue;
        };
        let body = &mut repeated.body;
        if falls_through(body) || body.iter().any(Statement::continues) {
            turn_exits_first(body);
            let after = take_sequel(body);
            list.push(statement);
            list.extend(after);
        } else if can_fall_out(body, false) && added_depth(body).is_some_and(|added| added + height(body) < room) {
            list.append(&mut fall_out(std::mem::take(body)));
        } else {
            list.push(statement);
        }
        if !falls_through(list) {
            break;
        }
    }
}

fn height(list: &[Statement]) -> usize {
    list.iter().flat_map(Statement::lists).map(|inner| 1 + height(inner)).max().unwrap_or(0)
}

/// The most levels that [`fall_out`] adds. The cases of a `switch` add none.
fn added_depth(body: &[Statement]) -> Option<usize> {
    let mut exits = 0;
    walk(body, &mut |statement| exits += usize::from(matches!(statement, Statement::Break)));
    fn selector(statement: &Statement) -> Option<&super::Expression> {
        let Statement::If(arms, otherwise) = statement else { return None };
        let (selector, _) = arms[0].condition.cases().filter(|_| otherwise.is_empty() && !falls_through(&arms[0].body))?;
        Some(selector)
    }
    let is_case = |pair: &&[Statement]| selector(&pair[0]).zip(selector(&pair[1])).is_some_and(|(x, y)| x.is_same(y));
    (exits <= MAX_EXITS).then(|| exits.saturating_sub(body.windows(2).filter(is_case).count()))
}

/// Whether every `break` can become the end of the list, with no statement copied.
fn can_fall_out(list: &[Statement], is_followed: bool) -> bool {
    list.iter().enumerate().filter(|(_, statement)| statement.breaks()).all(|(position, statement)| {
        let is_followed = match list[position + 1..] {
            [] => is_followed,
            [Statement::Break] => false,
            _ => true,
        };
        let ways_on = statement.lists().filter(|arm| falls_through(arm)).count();
        (!is_followed || ways_on <= 1) && statement.lists().all(|arm| can_fall_out(arm, is_followed))
    })
}

fn fall_out(list: Vec<Statement>) -> Vec<Statement> {
    // In reverse.
    let mut rest = Vec::new();
    for mut statement in list.into_iter().rev() {
        if matches!(statement, Statement::Break) {
            rest.clear();
            continue;
        }
        if statement.breaks() {
            let mut sequel: Vec<Statement> = rest.drain(..).rev().collect();
            for arm in statement.lists_mut() {
                if falls_through(arm) {
                    arm.append(&mut sequel);
                }
                *arm = fall_out(std::mem::take(arm));
            }
            super::branches::chain(&mut statement);
        }
        rest.push(statement);
    }
    rest.reverse();
    rest
}

/// Makes `if c { a; continue }  b; break` at the end of a loop into `if !c { b; break }  a`.
fn turn_exits_first(body: &mut Vec<Statement>) {
    let Some(position) = body.iter().rposition(Statement::continues).filter(|_| !falls_through(body)) else { return };
    let Statement::If(arms, otherwise) = &body[position] else { return };
    let goes_on = |list: &[Statement]| matches!(list.last(), Some(Statement::Continue));
    let side = match &arms[..] {
        _ if position + 1 == body.len() => return,
        [arm] if goes_on(&arm.body) && otherwise.is_empty() => 0,
        [arm] if goes_on(otherwise) && arm.body.is_empty() => 1,
        _ => return,
    };
    let (mut leaving, mut staying) = (body.split_off(position + 1), Vec::new());
    for (index, arm) in body[position].lists_mut().enumerate() {
        std::mem::swap(arm, if index == side { &mut staying } else { &mut leaving });
    }
    staying.pop();
    body.append(&mut staying);
}

/// Takes the statements before a loop's only `break`, which may as well follow the loop.
fn take_sequel(body: &mut [Statement]) -> Vec<Statement> {
    let mut exits = body.iter_mut().filter(|statement| statement.breaks());
    let (Some(exit), None) = (exits.next(), exits.next()) else { return Vec::new() };
    let mut arms = exit.lists_mut().filter(|arm| arm.iter().any(Statement::breaks));
    let (Some(arm), None) = (arms.next(), arms.next()) else { return Vec::new() };
    match &arm[..] {
        [sequel @ .., Statement::Break] if !sequel.iter().any(|statement| statement.breaks() || statement.continues()) => {
            arm.drain(..arm.len() - 1).collect()
        }
        _ => Vec::new(),
    }
}
