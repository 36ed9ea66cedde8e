//! Runs a tree as the least helpful host would: each invocation alone, until its next barrier.

use shaderlift_ir::{Op, Statement, Tree, Value};

use super::Workgroup;

#[derive(Clone, Copy)]
enum Action {
    Inst(Value),
    JumpUnless(Value, usize),
    Jump(usize),
    /// Leaves the loop whose body starts here. The action before that body jumps past the loop.
    Break(usize),
    Return,
}

/// `turn` is where the innermost loop's body starts.
fn flatten(statements: &[Statement], turn: usize, actions: &mut Vec<Action>) {
    for statement in statements {
        let start = actions.len();
        match statement {
            Statement::Inst(value) => actions.push(Action::Inst(*value)),
            Statement::If { condition, accept, reject } => {
                actions.push(Action::Return);
                flatten(accept, turn, actions);
                let middle = actions.len();
                actions.push(Action::Return);
                flatten(reject, turn, actions);
                actions[start] = Action::JumpUnless(*condition, middle + 1);
                actions[middle] = Action::Jump(actions.len());
            }
            Statement::Loop(body) => {
                actions.extend([Action::Jump(start + 2), Action::Return]);
                flatten(body, start + 2, actions);
                actions.push(Action::Jump(start + 2));
                actions[start + 1] = Action::Jump(actions.len());
            }
            Statement::Break => actions.push(Action::Break(turn)),
            Statement::Continue => actions.push(Action::Jump(turn)),
            Statement::Return => actions.push(Action::Return),
        }
    }
}

pub fn run(group: &mut Workgroup, tree: &Tree) -> Result<(), String> {
    let mut actions = Vec::new();
    flatten(&tree.body, 0, &mut actions);
    actions.push(Action::Return);
    let mut variables = vec![vec![0; tree.variables.len()]; group.lanes];
    let mut start = 0;
    for round in 0.. {
        let mut stops = Vec::with_capacity(group.lanes);
        for turn in 0..group.lanes {
            let lane = if round % 2 == 0 { group.lanes - 1 - turn } else { turn };
            stops.push(advance(group, &actions, start, lane, &mut variables[lane])?);
        }
        if stops.iter().any(|&stop| stop != stops[0]) {
            return Err("only some invocations reach a barrier".into());
        }
        let Some((barrier, next)) = stops[0] else { break };
        if let Some([vote, ..]) = group.function.matches(barrier, Op::GroupAny) {
            let any = (0..group.lanes).any(|lane| group.get(vote, lane) != 0);
            (0..group.lanes).for_each(|lane| group.set(barrier, lane, any.into()));
        }
        start = next;
    }
    Ok(())
}

/// Runs one invocation to its end, or else gives the barrier at which it waits and the action after that.
fn advance(
    group: &mut Workgroup,
    actions: &[Action],
    mut next: usize,
    lane: usize,
    variables: &mut [u64],
) -> Result<Option<(Value, usize)>, String> {
    loop {
        next += 1;
        match actions[next - 1] {
            Action::Inst(value) => {
                let inst = group.function.inst(value);
                match inst.op {
                    Op::Barrier | Op::GroupAny => return Ok(Some((value, next))),
                    Op::Get => group.set(value, lane, variables[inst.aux() as usize]),
                    Op::Set => variables[inst.aux() as usize] = group.get(inst.args[0], lane),
                    _ => group.execute(value, &[lane], false)?,
                }
            }
            Action::JumpUnless(condition, _) if group.get(condition, lane) != 0 => {}
            Action::JumpUnless(_, target) | Action::Jump(target) => {
                group.count_transfer()?;
                next = target;
            }
            Action::Break(turn) => next = turn - 1,
            Action::Return => return Ok(None),
        }
    }
}
