//! Checks the invariants of a function, for tests and debug builds.

use crate::builder::result_type;
use crate::cfg::Cfg;
use crate::{Atomic, Block, Class, Function, Op, Terminator, Type, Value};

/// Checks edges, block order, dominance and types, and describes the first fault.
pub fn verify(function: &Function) -> Result<(), String> {
    for block in function.block_ids() {
        check_edges(function, block).map_err(|fault| format!("b{}: {fault}", block.0))?;
    }
    let cfg = Cfg::new(function);
    let mut places: Vec<Option<(Block, usize)>> = vec![None; function.value_count()];
    for (block, data) in function.block_ids().zip(&function.blocks) {
        for (position, value) in data.phis.iter().chain(&data.insts).enumerate() {
            if places[value.index()].replace((block, position)).is_some() {
                return Err(format!("v{} is defined twice", value.0));
            }
        }
    }
    let check_use = |value: Value, block: Block, position: usize| match places[value.index()] {
        None if function.op(value).class() == Class::Input => Ok(()),
        Some((home, at)) if cfg.dominates(home, block) && (home != block || at < position) => Ok(()),
        _ => Err(format!("v{} does not dominate its use in b{}", value.0, block.0)),
    };
    for (block, data) in function.block_ids().zip(&function.blocks) {
        if data.predecessors.iter().any(|&from| from >= block && !cfg.dominates(block, from)) {
            return Err(format!("b{}: a backward edge does not go to a loop's header", block.0));
        }
        for &phi in &data.phis {
            let operands = function.operands(phi);
            if function.op(phi) != Op::Phi || operands.len() != data.predecessors.len() {
                return Err(format!("v{} needs an operand for each predecessor", phi.0));
            }
            for (&operand, &from) in operands.iter().zip(&data.predecessors) {
                check_use(operand, from, usize::MAX)?;
                if function.ty(operand) != function.ty(phi) {
                    return Err(format!("v{} merges values of different types", phi.0));
                }
            }
        }
        for (position, &value) in data.insts.iter().enumerate() {
            for &operand in function.operands(value) {
                check_use(operand, block, data.phis.len() + position)?;
            }
            if !is_well_typed(function, value) {
                return Err(format!("v{} ({}) has the wrong types", value.0, function.op(value).name()));
            }
        }
        if let Terminator::Branch(condition, ..) = data.terminator {
            check_use(condition, block, usize::MAX)?;
            if function.ty(condition) != Type::Bool {
                return Err(format!("b{} branches on what is not a Boolean", block.0));
            }
        }
    }
    Ok(())
}

fn check_edges(function: &Function, block: Block) -> Result<(), &'static str> {
    let data = function.block(block);
    let find = |other: Block| function.blocks.get(other.index()).ok_or("an edge names no block");
    if matches!(data.terminator, Terminator::Branch(_, accept, reject) if accept == reject) {
        return Err("a branch has equal targets");
    }
    for successor in data.terminator.successors() {
        if find(successor)?.predecessors.iter().filter(|&&from| from == block).count() != 1 {
            return Err("a successor does not list it once");
        }
    }
    for &from in &data.predecessors {
        if !find(from)?.terminator.successors().any(|target| target == block) {
            return Err("a predecessor does not lead to it");
        }
    }
    match block {
        Block::ENTRY if !data.predecessors.is_empty() => Err("the entry has predecessors"),
        _ if block != Block::ENTRY && data.predecessors.iter().all(|&from| from >= block) => {
            Err("it is out of order")
        }
        _ => Ok(()),
    }
}

fn is_well_typed(function: &Function, value: Value) -> bool {
    use Op::*;
    use Type::{B32, B64, Bool, Void};
    let inst = function.inst(value);
    let operands = function.operands(value);
    let types: Vec<Type> = operands.iter().map(|&operand| function.ty(operand)).collect();
    let all = |ty: Type| types.iter().all(|&other| other == ty);
    let operands_fit = match (inst.op, &types[..]) {
        (Select, &[Bool, x, y]) => x == y && matches!(x, Bool | B32 | B64),
        (And | Or | Xor | Not, _) => all(Bool) || all(B32),
        (FAdd | FSub | FMul | FDiv | FFma | FNeg | FAbs | FMin | FMax | FSaturate, _)
        | (Floor | Ceil | Trunc | RoundEven | Sqrt | Rsq | FEq | FLt | FLe | FIsNan | FToS | FToU, _) => {
            all(B32) || all(B64)
        }
        (Ldexp, [B32 | B64, B32]) | (DoubleToF | Low | High, [B64]) | (Extract, [Type::Tuple]) => true,
        (Ballot | Any | QuadAny, [Bool]) | (ReadFirst, [B32, Bool]) | (Scatter, [B32, B32, Bool]) => true,
        (
            Select | Ldexp | DoubleToF | Low | High | Extract | Ballot | Any | QuadAny | ReadFirst | Scatter,
            _,
        ) => false,
        (IAdd64 | ISub64 | IMul64 | ULt64 | SLt64, _) => all(B64),
        (Shl64 | Shr64 | Sar64, types) => types == [B64, B32],
        (Load, [Bool, B32]) => inst.ty == B32,
        (Store, [Bool, B32, B32]) | (StoreBits, [Bool, B32, B32, B32]) => inst.ty == Void,
        (Output, [Bool, B32]) | (Discard, [Bool]) | (Barrier, []) => inst.ty == Void,
        (Op::Atomic, [Bool, B32, values @ ..]) => {
            let count = self::Atomic::ALL
                .get(inst.aux() as usize)
                .map(|kind| 1 + usize::from(kind.has_second_operand()));
            count == Some(values.len()) && values.iter().all(|&ty| ty == inst.ty)
        }
        (ImageRead | ImageWrite, [Bool, rest @ ..]) => rest.iter().all(|&ty| ty == B32),
        (PendingRead | PendingWrite, [Bool, ..]) => true,
        _ => matches!(inst.op.class(), Class::Pure | Class::CrossLane) && all(B32),
    };
    let is_computed = matches!(inst.op.class(), Class::Pure | Class::CrossLane);
    operands_fit && (!is_computed || inst.ty == result_type(function, inst.op, operands))
}
