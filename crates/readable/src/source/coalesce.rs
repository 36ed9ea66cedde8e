//! Gives one name to both sides of a copy, wherever no assignment to one would spoil the other.
//!
//! Leaves each such copy, and each assignment that nothing reads, as `x = x`.

use super::liveness::{Life, Liveness};
use super::{Expression, Source, Statement};
use crate::operation::Op;

fn root(parents: &mut [u32], local: u32) -> u32 {
    let mut local = local as usize;
    while parents[local] as usize != local {
        parents[local] = parents[parents[local] as usize];
        local = parents[local] as usize;
    }
    local as u32
}

pub(super) fn coalesce(source: &mut Source, liveness: &mut Liveness, variables: usize) {
    let lives = &mut liveness.lives;
    let mut idle = Vec::new();
    for (local, Life { ranges, is_read, assignments }) in lives.iter_mut().enumerate() {
        let is_idle = |position: u32| if local < variables { !ranges.contains(position) } else { !*is_read };
        idle.extend(
            assignments.extract_if(.., |&position, _| is_idle(position)).map(|(position, _)| position),
        );
    }
    idle.sort_unstable();
    // A variable goes with the values that are read from it first.
    let mut copies = Vec::new();
    for (local, life) in (0..).zip(&*lives) {
        let is_variable = (local as usize) < variables;
        copies.extend(
            life.assignments
                .iter()
                .filter_map(|(&position, &copied)| Some((is_variable, position, local, copied?))),
        );
    }
    copies.sort_unstable();
    let mut parents: Vec<u32> = (0..lives.len() as u32).collect();
    for (.., local, copied) in copies {
        let mut pair = [local, copied].map(|local| root(&mut parents, local));
        pair.sort_by_key(|&local| {
            lives[local as usize].ranges.0.len() + lives[local as usize].assignments.len()
        });
        let [small, large] = pair.map(|local| &lives[local as usize]);
        let mut spoils =
            |copied: &Option<u32>| copied.is_none_or(|copied| !pair.contains(&root(&mut parents, copied)));
        if pair[0] == pair[1]
            || small
                .assignments
                .iter()
                .any(|(&position, copied)| large.ranges.contains(position) && spoils(copied))
            || small.ranges.0.iter().any(|(&first, &last)| {
                large.assignments.range(first..=last).any(|(_, copied)| spoils(copied))
            })
        {
            continue;
        }
        let (small, large) = (std::mem::take(&mut lives[pair[0] as usize]), &mut lives[pair[1] as usize]);
        small.ranges.0.into_iter().for_each(|(first, last)| large.ranges.add(first, last));
        large.assignments.extend(small.assignments);
        parents[pair[0] as usize] = pair[1];
    }
    let roots: Vec<u32> = (0..lives.len() as u32).map(|local| root(&mut parents, local)).collect();
    let is_idle = &mut liveness.starts.iter().map(|start| idle.binary_search(&(start + 1)).is_ok());
    rename(&mut source.body, &roots, is_idle);
}

fn rename(list: &mut [Statement], roots: &[u32], is_idle: &mut impl Iterator<Item = bool>) {
    fn rename_in(expression: &mut Expression, roots: &[u32]) {
        if let Op::Local(local) = &mut expression.op {
            *local = roots[*local as usize];
        }
        expression.args.iter_mut().for_each(|arg| rename_in(arg, roots));
    }
    for statement in list {
        match (is_idle.next(), &mut *statement) {
            (is_idle, Statement::Assign(assignment)) => {
                if is_idle == Some(true) && !assignment.value.op.has_effect() {
                    assignment.value =
                        Expression::new(Op::Local(assignment.local), assignment.value.ty, Vec::new());
                }
                assignment.local = roots[assignment.local as usize];
                rename_in(&mut assignment.value, roots);
            }
            (_, Statement::Do(expression)) => rename_in(expression, roots),
            (_, Statement::If(arms, _)) => {
                arms.iter_mut().for_each(|arm| rename_in(&mut arm.condition, roots))
            }
            _ => {}
        }
        statement.lists_mut().for_each(|inner| rename(inner, roots, is_idle));
    }
}
