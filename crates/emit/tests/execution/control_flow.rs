//! Branches and loops, and the shapes that trouble naga and browsers.

use shaderlift_emit::{MAX_NESTING, MAX_PORTABLE_NESTING};
use shaderlift_ir::{Builtin, Code, Function, Op, Statement, Type, Value, eval};

use crate::draft::{Draft, GROUP_SIZE, invocation, store_row};
use crate::hosts::{HOSTS, Host};

/// Runs a tree for one invocation of the first workgroup.
struct Machine<'a> {
    function: &'a Function,
    invocation: u64,
    values: Vec<u64>,
    variables: Vec<u64>,
    memory: &'a mut [u32],
}

impl Machine<'_> {
    fn read(&self, value: Value) -> u64 {
        let local = self.function.is_builtin(value, Builtin::LocalIndex).then_some(self.invocation);
        self.function.constant(value).or(local).unwrap_or(self.values[value.index()])
    }

    /// Gives the statement that left the list early, if one did.
    fn run<'s>(&mut self, statements: &'s [Statement]) -> Option<&'s Statement> {
        statements.iter().find_map(|statement| match statement {
            Statement::Inst(value) => {
                let inst = self.function.inst(*value);
                let operands = inst.args.map(|operand| self.read(operand));
                match inst.op {
                    Op::Get => self.values[value.index()] = self.variables[inst.aux() as usize],
                    Op::Set => self.variables[inst.aux() as usize] = operands[0],
                    Op::Store => self.memory[operands[1] as usize] = operands[2] as u32,
                    op => {
                        self.values[value.index()] =
                            eval::apply(op, self.function.ty(inst.args[0]), operands).unwrap()
                    }
                }
                None
            }
            Statement::If { condition, accept, reject } => {
                self.run(if self.read(*condition) != 0 { accept } else { reject })
            }
            Statement::Loop(body) => loop {
                match self.run(body) {
                    Some(Statement::Break) => break None,
                    Some(exit @ Statement::Return) => break Some(exit),
                    _ => {}
                }
            },
            exit => Some(exit),
        })
    }
}

/// Checks a shader that stores one word for each invocation.
fn check(host: Host, draft: &Draft) {
    let (function, mut memory) = (&draft.program.function, vec![0; GROUP_SIZE as usize]);
    for invocation in 0..GROUP_SIZE.into() {
        let (values, variables) = (vec![0; function.value_count()], vec![0; draft.tree.variables.len()]);
        Machine { function, invocation, values, variables, memory: &mut memory }.run(&draft.tree.body);
    }
    assert_eq!(draft.dispatch(host, 1)[0], memory, "{host:?}:\n{}", draft.tree.display(function));
}

fn with_results() -> Draft {
    let mut draft = Draft::compute();
    draft.results(GROUP_SIZE as usize);
    draft
}

/// Stirs the path taken into variable 0, stores that, and gives a condition that depends on it.
fn stir(draft: &mut Draft, rng: &mut fastrand::Rng) -> Value {
    let state = draft.get(0);
    let (state, condition) = draft.code(|b| {
        let (scaled, index) = (b.imul_imm(state, rng.u32(..) | 1), invocation(b));
        let (salt, high) = (b.imul_imm(index, rng.u32(..)), b.sar_imm(scaled, 13));
        let mixed = b.xor(scaled, high);
        let state = b.iadd(mixed, salt);
        store_row(b, 0, &[state]);
        (state, b.slt(state, Value::ZERO))
    });
    draft.set(0, state);
    condition
}

fn generate(draft: &mut Draft, rng: &mut fastrand::Rng, depth: u32, is_in_loop: bool) {
    for _ in 0..if depth == 0 { 3 } else { rng.u8(..3) } {
        let condition = stir(draft, rng);
        match rng.u8(..3) {
            _ if depth == 4 => {}
            0 => {
                let turns = draft.variable(Type::B32);
                draft.set(turns, Value::ZERO);
                draft.repeat(|draft| {
                    let turn = draft.add_to(turns, 1);
                    let is_done = draft.code(|b| b.ieq_imm(turn, 4));
                    draft.when(is_done, |draft| draft.push(Statement::Break));
                    generate(draft, rng, depth + 1, true);
                });
            }
            _ => {
                let [accept, reject] =
                    [(); 2].map(|()| draft.nested(|draft| generate(draft, rng, depth + 1, is_in_loop)));
                draft.push(Statement::If { condition, accept, reject });
            }
        }
    }
    match rng.u8(..12) {
        0 if depth > 1 => draft.push(Statement::Return),
        1..=3 if is_in_loop => draft.push(Statement::Break),
        4..=6 if is_in_loop => draft.push(Statement::Continue),
        _ => {}
    }
}

#[test]
fn random_trees() {
    for seed in 0..16 {
        let mut draft = with_results();
        draft.variable(Type::B32);
        generate(&mut draft, &mut fastrand::Rng::with_seed(seed), 0, false);
        for host in HOSTS {
            check(host, &draft);
        }
    }
}

/// Extends a chain in which each value has one use, and changes type at every step.
fn chain(draft: &mut Draft, length: u32) {
    draft.code(|b| {
        let (mut value, index) = (invocation(b), invocation(b));
        for step in 0..length {
            value = match step % 3 {
                0 => b.iadd_imm(value, step.wrapping_mul(0x9e37_79b9)),
                1 => b.sar(value, index),
                _ => b.xor(value, index),
            };
        }
        store_row(b, 0, &[value]);
    });
}

#[test]
fn a_long_chain_of_single_uses() {
    let mut draft = with_results();
    chain(&mut draft, 600);
    check(Host::Chromium, &draft);
}

#[test]
fn a_very_long_chain_needs_little_stack() {
    let mut draft = with_results();
    chain(&mut draft, 20_000);
    let words = Host::Chromium.spirv(&draft);
    let thread = std::thread::Builder::new().stack_size(1 << 20).spawn(move || shaderlift_emit::wgsl(&words));
    assert!(thread.unwrap().join().unwrap().unwrap().lines().all(|line| line.len() < 1000));
}

/// Nests branches, with a loop now and then, around a chain and a checked store.
fn nest(draft: &mut Draft, depth: usize) {
    let inner = |draft: &mut Draft| nest(draft, depth - 1);
    match depth {
        0 => chain(draft, 100),
        _ if depth.is_multiple_of(16) => draft.repeat(|draft| {
            inner(draft);
            draft.push(Statement::Break);
        }),
        _ => {
            let condition = draft.code(|b| {
                let index = invocation(b);
                b.ine_imm(index, depth as u32 * 2)
            });
            draft.when(condition, inner);
        }
    }
}

#[test]
fn nesting_works_up_to_the_limit_and_is_refused_beyond() {
    let nested = |depth: usize| {
        let mut draft = with_results();
        nest(&mut draft, depth);
        draft
    };
    // Unoptimised, naga needs more stack for this than a test's thread has.
    let thread = std::thread::Builder::new().stack_size(8 << 20);
    thread.spawn(move || check(Host::Chromium, &nested(MAX_PORTABLE_NESTING))).unwrap().join().unwrap();
    check(Host::Vulkan, &nested(MAX_PORTABLE_NESTING));
    check(Host::Glasm, &nested(shaderlift_emit::MAX_GLASM_NESTING));
    let Draft { program, tree, .. } = nested(shaderlift_emit::MAX_GLASM_NESTING + 1);
    assert_eq!(shaderlift_emit::glasm(&program, &tree).unwrap_err().code, Code::UnsupportedByTarget);
    Host::Vulkan.spirv(&nested(MAX_NESTING));
    let limits = [(MAX_NESTING, Code::LimitExceeded), (MAX_PORTABLE_NESTING, Code::UnsupportedByTarget)];
    for (host, (limit, code)) in HOSTS.into_iter().zip(limits) {
        let draft = nested(limit + 1);
        assert_eq!(
            shaderlift_emit::spirv(&draft.program, &draft.tree, host.capabilities()).unwrap_err().code,
            code
        );
    }
}

#[test]
fn loops_without_a_break() {
    let mut draft = with_results();
    let turns = draft.variable(Type::B32);
    let index = draft.code(invocation);
    let is_never = draft.code(|b| b.ieq_imm(index, 1000));
    draft.when(is_never, |draft| draft.repeat(|_| {}));
    draft.repeat(|draft| {
        let turn = draft.add_to(turns, 1);
        let is_done = draft.code(|b| {
            store_row(b, 0, &[turn]);
            b.ult(index, turn)
        });
        draft.when(is_done, |draft| draft.push(Statement::Return));
    });
    for host in HOSTS {
        check(host, &draft);
    }
}
