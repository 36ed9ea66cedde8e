//! Barriers, the workgroup's vote, and native subgroup operations.

use shaderlift_ir::{Builtin, Fence, Inst, Op, ResourceKind, Statement, Type, Value};

use crate::draft::{Draft, GROUP_SIZE, invocation, load_row, store_row};
use crate::hosts::{HOSTS, Host};

/// Each turn passes a word round the workgroup, for as many turns as any invocation asks for.
#[test]
fn a_vote_steers_a_loop_that_holds_barriers() {
    let mut wishes = vec![1; GROUP_SIZE as usize * 2];
    (wishes[37], wishes[127]) = (5, 3);
    let mut draft = Draft::compute();
    let (input, output) = (draft.storage(&wishes, true), draft.results(wishes.len()));
    let shared = draft.resource(ResourceKind::Shared { words: GROUP_SIZE });
    let (turns, carried) = (draft.variable(Type::B32), draft.variable(Type::B32));
    let ([wish], local) = draft.code(|b| (load_row(b, input), b.builtin(Builtin::LocalIndex)));
    draft.set(carried, local);
    draft.repeat(|draft| {
        let turn = draft.add_to(turns, 1);
        let condition = draft.code(|b| {
            let wants_more = b.ule(turn, wish);
            b.push(Inst::new(Op::GroupAny, Type::Bool, 0, &[wants_more]))
        });
        draft.push(Statement::If { condition, accept: Vec::new(), reject: vec![Statement::Break] });
        let word = draft.get(carried);
        let received = draft.code(|b| {
            b.store(shared, Value::TRUE, local, word);
            b.barrier(Fence::SHARED);
            let next = b.iadd_imm(local, 9);
            let neighbour = b.and_imm(next, GROUP_SIZE - 1);
            b.load(shared, Value::TRUE, neighbour)
        });
        draft.set(carried, received);
    });
    let word = draft.get(carried);
    draft.code(|b| store_row(b, output, &[word]));
    let passed = |turns: u32| (0..GROUP_SIZE).map(move |local| (local + 9 * turns) % GROUP_SIZE);
    for host in HOSTS {
        assert_eq!(
            draft.dispatch(host, wishes.len())[1],
            Vec::from_iter(passed(5).chain(passed(3))),
            "{host:?}"
        );
    }
}

#[test]
fn native_subgroup_operations() {
    // The size of lavapipe's subgroups.
    const SIZE: u32 = 8;
    const MASK: u64 = 0x00ff_8001_0600_a418;
    let mut draft = Draft::compute();
    draft.program.interface.subgroup_size = Some(SIZE);
    let input = draft.storage(&Vec::from_iter((0..GROUP_SIZE).map(|bit| (MASK >> bit) as u32 & 1)), false);
    let output = draft.results(GROUP_SIZE as usize * 6);
    draft.code(|b| {
        let ([bit], index) = (load_row(b, input), invocation(b));
        let (is_set, source) = (b.ine_imm(bit, 0), b.imul_imm(index, 3));
        let any = b.any(is_set);
        let (subgroup, lane) = (b.builtin(Builtin::Subgroup), b.builtin(Builtin::SubgroupLane));
        let columns = [
            subgroup,
            lane,
            b.ballot(is_set, 0),
            b.bool_to_word(any),
            b.shuffle(index, source),
            b.read_first(index, is_set),
        ];
        store_row(b, output, &columns);
    });
    let row = |index: u32| {
        let base = index / SIZE * SIZE;
        let ballot = (MASK >> base) as u32 & 0xff;
        [
            index / SIZE,
            index % SIZE,
            ballot,
            ballot.min(1),
            base + index * 3 % SIZE,
            base + ballot.trailing_zeros() % SIZE,
        ]
    };
    assert_eq!(draft.dispatch(Host::Vulkan, 1)[0], Vec::from_iter((0..GROUP_SIZE).flat_map(row)));
}
