use shaderlift_ir::{Block, Builder, Function, NO_OFFSET, Op, Terminator, Type, Value, simplify, text};

use super::{awkward, tidied_and_checked};

/// Three words, two flags and a count of backward jumps.
const TYPES: [Type; 6] = [Type::B32, Type::B32, Type::B32, Type::Bool, Type::Bool, Type::B32];

fn random_step(b: &mut Builder, state: &mut [Value; 6], random: &mut fastrand::Rng) {
    use Op::*;
    let (word, flag) = (random.usize(..3), random.usize(3..5));
    let (x, c) = (state[random.usize(..3)], state[random.usize(3..5)]);
    let y = if random.bool() { state[random.usize(..3)] } else { b.u32(awkward(random)) };
    match random.u8(..12) {
        0 | 1 => state[flag] = b.bool(random.bool()),
        2 => state[word] = b.i32(random.i32(-1..3)),
        3 => state[flag] = b.pure([IEq, ULt, SLt][random.usize(..3)], &[x, y]),
        4 => state[flag] = b.pure([And, Or, Xor][random.usize(..3)], &[c, state[flag]]),
        5 => state[word] = b.select(c, y, state[word]),
        6 => state[word] = b.select(c, Value::ONES, Value::ZERO),
        7 => _ = b.output(0, Value::TRUE, x),
        8 => state[word] = b.input(Varying, random.u16(..4)),
        _ => {
            let ops = [And, Or, Xor, IAdd, ISub, IMul, Shl, Shr, Sar, UMin, SMin, SMax, UMulHi];
            state[word] = b.pure(ops[random.usize(..ops.len())], &[x, y]);
        }
    }
}

/// Every block has a phi for each variable, so any graph is in SSA form.
fn random_function(random: &mut fastrand::Rng, blocks: u32, steps: usize) -> Function {
    let mut function = Function::new(32);
    for _ in 1..blocks {
        let block = function.add_block();
        for ty in TYPES {
            function.add_phi(block, ty, NO_OFFSET);
        }
    }
    let (b, mut ends) = (&mut Builder::new(&mut function), Vec::new());
    for block in 0..blocks {
        b.switch_to(Block(block));
        let mut state: [Value; 6] = b.function.block(Block(block)).phis[..].try_into().unwrap_or_else(|_| {
            let [x, y, z] = [0, 1, 2].map(|index| b.input(Op::Varying, index));
            [x, y, z, b.ult(x, y), b.slt(y, z), Value::ZERO]
        });
        for _ in 0..random.usize(..=steps) {
            random_step(b, &mut state, random);
        }
        let (next, flag) = (Block(block + 1), state[random.usize(3..5)]);
        let terminator = match random.u8(..8) {
            _ if block + 1 == blocks => {
                state[..3].iter().for_each(|&word| _ = b.output(0, Value::TRUE, word));
                Terminator::Return
            }
            0 if block > 0 => {
                state[5] = b.iadd_imm(state[5], 1);
                let has_turns = b.ult_imm(state[5], 5);
                Terminator::Branch(b.and(flag, has_turns), Block(random.u32(1..=block)), next)
            }
            1 => Terminator::Jump(Block(random.u32(block + 1..blocks.min(block + 3)))),
            _ => Terminator::Branch(flag, Block(random.u32(block + 1..blocks.min(block + 5))), next),
        };
        b.terminate(terminator);
        ends.push(state);
    }
    for block in function.block_ids() {
        let data = function.block(block).clone();
        for (variable, &phi) in data.phis.iter().enumerate() {
            let operands: Vec<Value> =
                data.predecessors.iter().map(|from| ends[from.index()][variable]).collect();
            function.set_list(phi, &operands);
        }
    }
    simplify(&mut function).unwrap();
    function
}

#[test]
fn random_graphs_keep_their_meaning() {
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..1500 {
        tidied_and_checked(&random_function(&mut random, 14, 3), 16);
    }
}

#[test]
fn random_arithmetic_keeps_its_meaning() {
    let mut random = fastrand::Rng::with_seed(2);
    for _ in 0..1500 {
        tidied_and_checked(&random_function(&mut random, 1, 40), 16);
    }
}

#[test]
fn a_flag_that_leaves_a_loop_becomes_an_edge() {
    let function = text::parse(
        "wave 32
        v4:b32 = varying.0
        b0:
        jump b1
        b1 <- b0, b3:
        v5:b32 = phi 0, v10
        v6:bool = ult v5, 9
        branch v6, b2, b3
        b2 <- b1:
        output.0 true, v5
        v7:b32 = iadd v5, 1
        v8:bool = ieq v7, v4
        v9:b32 = select v8, 0xffffffff, 0
        jump b3
        b3 <- b1, b2:
        v10:b32 = phi v5, v7
        v11:b32 = phi 0xffffffff, v9
        v12:bool = ieq v11, 0
        branch v12, b1, b4
        b4 <- b3:
        output.0 true, v10
        return",
    );
    let after = tidied_and_checked(&function.unwrap(), 100);
    let phis: Vec<Value> = after.blocks.iter().flat_map(|data| data.phis.clone()).collect();
    assert_eq!(phis.iter().map(|&phi| after.ty(phi)).collect::<Vec<_>>(), [Type::B32; 2], "{after}");
    assert!(after.instructions().all(|value| after.op(value) != Op::Select), "{after}");
}
