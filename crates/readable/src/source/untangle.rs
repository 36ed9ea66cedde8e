//! Removes the loops that run once, which structuring makes for jumps forward, and moves what
//! follows a loop out of it.
//!
//! ```text
//! loop { if a { x; break }  if b { y; break }  z; break }   =>   if a { x } else if b { y } else { z }
//! ```

use rustc_hash::FxHashMap;

use super::{Statement, falls_through, flags, walk};

/// The most exits in a loop that is removed.
const MAX_EXITS: usize = 256;

/// The most statements that are copied into each of several arms, as where one case falls into another.
const MAX_COPIED: usize = 12;

/// The first so many locals are `variables`, and `room` is how many levels deep the list may get.
pub(super) fn untangle(list: &mut Vec<Statement>, variables: u32, room: usize) {
    for mut statement in std::mem::take(list) {
        statement.lists_mut().for_each(|inner| untangle(inner, variables, room.saturating_sub(1)));
        let Statement::Loop(repeated) = &mut statement else {
            if !flags::thread(list, &statement) {
                list.push(statement);
            }
            continue;
        };
        let body = &mut repeated.body;
        if falls_through(body) || body.iter().any(Statement::continues) {
            turn_exits_first(body);
            let after = take_sequel(body, variables);
            list.push(statement);
            list.extend(after);
        } else if can_fall_out(body, Some(0))
            && added_depth(body).is_some_and(|added| added + height(body) < room)
        {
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
        let (selector, _) =
            arms[0].condition.cases().filter(|_| otherwise.is_empty() && !falls_through(&arms[0].body))?;
        Some(selector)
    }
    let is_case =
        |pair: &&[Statement]| selector(&pair[0]).zip(selector(&pair[1])).is_some_and(|(x, y)| x.is_same(y));
    (exits <= MAX_EXITS).then(|| exits.saturating_sub(body.windows(2).filter(is_case).count()))
}

/// Whether every `break` can become the end of the list. `followers` counts the statements that
/// come after the list, if they may be copied.
fn can_fall_out(list: &[Statement], mut followers: Option<usize>) -> bool {
    list.iter().rev().all(|statement| {
        if matches!(statement, Statement::Break) {
            followers = Some(0);
            return true;
        }
        let after = followers;
        let is_plain = matches!(statement, Statement::Assign(assignment) if assignment.value.is_pure());
        followers = followers.filter(|&count| is_plain && count < MAX_COPIED).map(|count| count + 1);
        !statement.breaks()
            || (after.is_some() || statement.lists().filter(|arm| falls_through(arm)).count() <= 1)
                && statement.lists().all(|arm| can_fall_out(arm, after))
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
            let mut ways_on = statement.lists().filter(|arm| falls_through(arm)).count();
            for arm in statement.lists_mut() {
                if falls_through(arm) {
                    ways_on -= 1;
                    arm.extend(if ways_on == 0 { std::mem::take(&mut sequel) } else { sequel.clone() });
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
    let Some(position) = body.iter().rposition(Statement::continues).filter(|_| !falls_through(body)) else {
        return;
    };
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

/// Takes what is done only for the sake of a loop's one `break`, which may as well follow the loop.
fn take_sequel(body: &mut Vec<Statement>, variables: u32) -> Vec<Statement> {
    let mut exits = body.iter_mut().enumerate().filter(|(_, statement)| statement.breaks());
    let (Some((position, exit)), None) = (exits.next(), exits.next()) else { return Vec::new() };
    let mut arms = exit.lists_mut().filter(|arm| arm.iter().any(Statement::breaks));
    let (Some(arm), None) = (arms.next(), arms.next()) else { return Vec::new() };
    let last: Vec<Statement> = match &arm[..] {
        [sequel @ .., Statement::Break]
            if !sequel.iter().any(|statement| statement.breaks() || statement.continues()) =>
        {
            arm.drain(..arm.len() - 1).collect()
        }
        _ => return Vec::new(),
    };
    drop(arms);
    let mut mentions = FxHashMap::<u32, u32>::default();
    walk(body, &mut |statement| statement.each_local(&mut |local| *mentions.entry(local).or_default() += 1));
    let is_for_later = |statement: &mut Statement| matches!(statement, Statement::Assign(write) if write.local < variables && mentions[&write.local] == 1 && write.value.is_pure());
    body.extract_if(..position, is_for_later).chain(last).collect()
}
