//! Removes the flag of an exit that crossed a loop which is now gone.
//!
//! ```text
//! flag = false; if a { x; flag = true } else { y }  if flag { break }   =>   if a { x; break } else { y }
//! ```

use super::{Assignment, Expression, Statement, walk};
use crate::operation::{Kind, Op};

/// How far before the branch its flag is cleared, at most.
const MAX_LOOK_BACK: usize = 64;

/// A chain that holds a `break` cannot be a `switch`, and browsers take only so many `else if`.
const MAX_ARMS: usize = 48;

fn assignment(statement: &Statement) -> Option<&Assignment> {
    if let Statement::Assign(assignment) = statement { Some(assignment) } else { None }
}

/// Moves the jump of `test` into the branch that ends `list`, if `test` only tests such a flag.
pub(super) fn thread(list: &mut [Statement], test: &Statement) -> bool {
    let Some((branch, read, flag)) = find(list, test) else { return false };
    let mut raises = 0;
    walk(&list[branch..=branch], &mut |statement| {
        raises += usize::from(assignment(statement).is_some_and(|write| write.local == flag))
    });
    let mut ends = 0;
    each_raising_end(&mut list[branch], flag, &mut |_| ends += 1);
    if ends != raises || list[branch].lists().count() > MAX_ARMS {
        return false;
    }
    each_raising_end(&mut list[branch], flag, &mut |arm| arm.push(Statement::Break));
    if let Statement::Assign(read) = &mut list[read] {
        read.value = Expression::new(Op::Constant(0), Kind::Bool, Vec::new());
    }
    true
}

/// The positions of the branch and of the copy of its flag, and the flag.
fn find(list: &[Statement], test: &Statement) -> Option<(usize, usize, u32)> {
    let copy = test.as_exit()?.local()?;
    // Only the reads at the join stand between the branch and the test.
    let is_read = |statement: &Statement| {
        assignment(statement).is_some_and(|read| read.node.is_none() && read.value.local().is_some())
    };
    let branch = list
        .iter()
        .rposition(|statement| !is_read(statement))
        .filter(|&branch| matches!(list[branch], Statement::If(..)))?;
    let (read, flag) = (branch..list.len()).find_map(|read| {
        Some((read, assignment(&list[read]).filter(|read| read.local == copy)?.value.local()?))
    })?;
    let mut earlier = list[..branch].iter().rev().take(MAX_LOOK_BACK).map_while(assignment);
    (earlier.find(|write| write.local == flag)?.value.constant() == Some(0)).then_some((branch, read, flag))
}

/// Visits each innermost arm that raises the flag among its last assignments.
fn each_raising_end(branch: &mut Statement, flag: u32, visit: &mut impl FnMut(&mut Vec<Statement>)) {
    for arm in branch.lists_mut() {
        if arm
            .iter()
            .rev()
            .map_while(assignment)
            .any(|write| write.local == flag && write.value.constant() == Some(1))
        {
            visit(arm);
        } else if let Some(inner @ Statement::If(..)) = arm.last_mut() {
            each_raising_end(inner, flag, visit);
        }
    }
}
