//! Turns a test of a word that only ever holds constants into a Boolean that flows the same way.

use shaderlift_ir::{Builder, Function, Op, Type, Value, rewrite};

use super::patterns::Patterns;
use crate::twins::Twins;

/// The most phis and choices that one flag flows through.
const MAX_WEB: usize = 32;

/// A word, and the constant that it is compared with.
type Test = (Value, u32);

pub(super) fn recover_flags(function: &mut Function) {
    let mut twins: Twins<Test> = Twins::new(function);
    rewrite(function, |b, value| {
        twins.move_to(b, b.block());
        let (word, constant) = b.function.with_constant(value, Op::IEq)?;
        holds_only_constants(b.function, word).then(|| equals(b, &mut twins, (word, constant)))
    });
    let b = &mut Builder::new(function);
    while let Some((twin, block, (phi, constant))) = twins.next_open() {
        b.offset = b.function.offset(twin);
        let mut operands = b.function.operands(phi).to_vec();
        for (edge, operand) in operands.iter_mut().enumerate() {
            twins.move_to(b, b.function.block(block).predecessors[edge]);
            *operand = equals(b, &mut twins, (*operand, constant));
        }
        b.function.set_list(twin, &operands);
    }
}

fn holds_only_constants(function: &Function, word: Value) -> bool {
    let (mut web, mut next) = (vec![word], 0);
    while let Some(&value) = web.get(next) {
        let sources = match function.op(value) {
            Op::Phi => function.operands(value),
            Op::Select => &function.operands(value)[1..],
            _ => return false,
        };
        for &source in sources.iter().filter(|&&source| !matches!(function.op(source), Op::Const | Op::Undef))
        {
            if web.len() == MAX_WEB {
                return false;
            }
            if !web.contains(&source) {
                web.push(source);
            }
        }
        next += 1;
    }
    true
}

fn equals(b: &mut Builder, twins: &mut Twins<Test>, (word, constant): Test) -> Value {
    let inst = b.function.inst(word);
    match inst.op {
        Op::Phi => twins.phi(b, twins.block_of(word), Type::Bool, (word, constant)),
        Op::Undef => b.function.undef(Type::Bool),
        Op::Select => {
            let [condition, accept, reject] = inst.args;
            let (accept, reject) =
                (equals(b, twins, (accept, constant)), equals(b, twins, (reject, constant)));
            b.select(condition, accept, reject)
        }
        _ => b.ieq_imm(word, constant),
    }
}
