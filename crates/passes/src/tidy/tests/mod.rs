//! Runs functions before and after tidying, and compares what they output.

mod flow;
mod idioms;

use shaderlift_ir::{Block, Class, Function, Interface, Op, Program, Stage, Terminator, eval, verify};

use crate::Form;

fn tidied(function: &Function) -> Function {
    let interface = Interface { workgroup_size: [8, 8, 1], ..Interface::default() };
    let mut program = Program { stage: Stage::Compute, function: function.clone().into(), interface };
    super::tidy(&mut program, Form::Lane).unwrap();
    verify(&program.function).unwrap_or_else(|fault| panic!("{fault}\n{function}\n{}", program.function));
    *program.function
}

/// Varying n is `inputs[n]`, a built-in is the last input's low three bits, and a load gives its index.
fn outputs(function: &Function, inputs: &[u32]) -> Vec<u32> {
    let mut values: Vec<u64> = (0..function.value_count() as u32)
        .map(shaderlift_ir::Value)
        .map(|value| match function.op(value) {
            Op::Varying => inputs[usize::from(function.inst(value).imm)].into(),
            Op::Builtin => (inputs[inputs.len() - 1] & 7).into(),
            _ => function.constant(value).unwrap_or(0),
        })
        .collect();
    let (mut from, mut block, mut written) = (Block::ENTRY, Block::ENTRY, Vec::new());
    loop {
        let data = function.block(block);
        let incoming: Vec<u64> = data
            .phis
            .iter()
            .map(|&phi| values[function.operands(phi)[data.edge_from(from)].index()])
            .collect();
        for (phi, bits) in data.phis.iter().zip(incoming) {
            values[phi.index()] = bits;
        }
        for &value in &data.insts {
            let (inst, operands) = (function.inst(value), function.operands(value));
            let bits =
                [0, 1, 2].map(|index| operands.get(index).map_or(0, |operand| values[operand.index()]));
            match inst.op.class() {
                Class::Pure => {
                    values[value.index()] = eval::apply(inst.op, function.ty(operands[0]), bits).unwrap()
                }
                Class::Read => values[value.index()] = bits[1],
                _ => written.extend((bits[0] == 1).then_some(bits[1] as u32)),
            }
        }
        from = block;
        block = match data.terminator {
            Terminator::Return => return written,
            Terminator::Jump(target) => target,
            Terminator::Branch(condition, accept, _) if values[condition.index()] == 1 => accept,
            Terminator::Branch(_, _, reject) => reject,
        };
    }
}

/// A word that is often small, huge, or next to a power of two.
fn awkward(random: &mut fastrand::Rng) -> u32 {
    match random.u8(..4) {
        0 => random.u32(..),
        1 => random.u32(..) >> random.u32(..32),
        2 => random.i32(-3..9) as u32,
        _ => (1u32 << random.u32(..32)).wrapping_add_signed(random.i32(-2..2)),
    }
}

/// Tidies a function of four varyings, and checks that it still gives the same.
fn tidied_and_checked(function: &Function, trials: usize) -> Function {
    let (after, mut random) = (tidied(function), fastrand::Rng::with_seed(5));
    for _ in 0..trials {
        let inputs = [(); 4].map(|()| awkward(&mut random));
        assert_eq!(outputs(function, &inputs), outputs(&after, &inputs), "{inputs:x?}\n{function}\n{after}");
    }
    after
}
