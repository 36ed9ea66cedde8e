//! Every kind of atomic, on every kind of memory, alone and under contention.

use shaderlift_ir::{Atomic, Builder, Builtin, Fence, ResourceKind, Type, Value, eval};

use crate::draft::{Draft, GROUP_SIZE, invocation, load_row, store_row};
use crate::hosts::{HOSTS, Host};
use crate::operands::{edges, is_denormal, random, real};

#[derive(Clone, Copy, Debug)]
enum Space {
    Storage,
    Shared,
    Private,
}

pub fn is_float(kind: Atomic) -> bool {
    matches!(kind, Atomic::FCompareSwap | Atomic::FAdd | Atomic::FMin | Atomic::FMax)
}

/// Triples of old value, value and second operand.
pub fn cases(ty: Type) -> Vec<[u64; 3]> {
    let (rng, edges) = (&mut fastrand::Rng::with_seed(2), edges(ty));
    let case = |_| {
        let [old, value, second] =
            [(); 3].map(|()| if rng.bool() { edges[rng.usize(..edges.len())] } else { random(rng, ty) });
        [old, if rng.u8(..8) == 0 { old } else { value }, if rng.bool() { old } else { second }]
    };
    (0..GROUP_SIZE * 8).map(case).collect()
}

/// Whether an atomic may leave `left`. Hosts may flush denormals, and pick any NaN or zero.
pub fn is_allowed(kind: Atomic, ty: Type, case @ [old, value, second]: [u64; 3], left: u64) -> bool {
    let want = eval::atomic(kind, ty, old, value, second);
    let (wanted, got) = (real(ty, want), real(ty, left));
    let has_denormal = case.iter().any(|&bits| is_denormal(ty, bits)) || is_denormal(ty, want);
    left == want || is_float(kind) && (has_denormal || wanted == got || wanted.is_nan() && got.is_nan())
}

fn check(host: Host, space: Space, ty: Type) {
    let (cases, mut draft) = (cases(ty), Draft::compute());
    let words: Vec<u32> =
        cases.as_flattened().iter().flat_map(|&bits| [bits as u32, (bits >> 32) as u32]).collect();
    let (input, output) =
        (draft.storage(&words, false), draft.results(cases.len() * Atomic::WHOLE.len() * 4));
    // A second array shows up any overlap in explicit layouts.
    let neighbour = draft.resource(ResourceKind::Shared { words: GROUP_SIZE * 2 + 1 });
    let memory = match space {
        Space::Storage => draft.results(cases.len() * 2),
        Space::Shared => draft.resource(ResourceKind::Shared { words: GROUP_SIZE * 2 }),
        Space::Private => draft.resource(ResourceKind::Private { words: GROUP_SIZE * 2 }),
    };
    draft.code(|b| {
        let row: [Value; 6] = load_row(b, input);
        let owner =
            if matches!(space, Space::Storage) { invocation(b) } else { b.builtin(Builtin::LocalIndex) };
        let low = b.shl_imm(owner, 1);
        let cell = [low, b.iadd_imm(low, 1)];
        let operands = [2, 4].map(|at| if ty == Type::B64 { b.pack(row[at], row[at + 1]) } else { row[at] });
        let mut columns = Vec::new();
        for &kind in Atomic::WHOLE {
            b.store(memory, Value::TRUE, cell[0], row[0]);
            b.store(memory, Value::TRUE, cell[1], row[1]);
            b.store(neighbour, Value::TRUE, cell[0], Value::ONES);
            let old = b.atomic(
                kind,
                memory,
                Value::TRUE,
                low,
                &operands[..1 + usize::from(kind.has_second_operand())],
            );
            columns.extend(if ty == Type::B64 { [b.low(old), b.high(old)] } else { [old, Value::ZERO] });
            columns.extend(cell.map(|index| b.load(memory, Value::TRUE, index)));
        }
        store_row(b, output, &columns);
    });
    let results = draft.dispatch(host, cases.len()).remove(0);
    for (&case, row) in cases.iter().zip(results.chunks(Atomic::WHOLE.len() * 4)) {
        for (&kind, words) in Atomic::WHOLE.iter().zip(row.chunks(4)) {
            let [old, left] = [0, 2].map(|at| u64::from(words[at]) | u64::from(words[at + 1]) << 32);
            let is_right = old == case[0] && is_allowed(kind, ty, case, left);
            assert!(is_right, "{host:?}: {kind:?} in {space:?} on {case:x?} gave {old:x} and left {left:x}");
        }
    }
}

#[test]
fn every_kind_on_words() {
    for host in HOSTS {
        for space in [Space::Storage, Space::Shared, Space::Private] {
            check(host, space, Type::B32);
        }
    }
}

#[test]
fn every_kind_on_64_bits() {
    for space in [Space::Storage, Space::Shared, Space::Private] {
        check(Host::Vulkan, space, Type::B64);
        check(Host::Glasm, space, Type::B64);
    }
}

#[test]
fn pairs_of_halves() {
    // The old word, the operand and what is left. 0x7e00 is a NaN.
    let cases = [
        (Atomic::HalvesAdd, 0x4200_3c00, 0xc000_4400, 0x3c00_4500),
        (Atomic::HalvesMin, 0x4200_7e00, 0xc000_4400, 0xc000_4400),
        (Atomic::HalvesMax, 0x4200_7e00, 0xc000_4400, 0x4200_4400),
        (Atomic::HalvesMin, 0x3c00_3c00, 0x3800_7e00, 0x3800_3c00),
        (Atomic::HalvesMax, 0x3c00_3c00, 0x3800_7e00, 0x3c00_3c00),
    ];
    let mut draft = Draft::compute();
    draft.program.interface.workgroup_size = [1; 3];
    let memory = draft.storage(&cases.map(|(_, old, ..)| old), true);
    draft.code(|b| {
        for (index, (kind, _, value, _)) in (0..).zip(cases) {
            let (index, value) = (b.u32(index), b.u32(value));
            b.atomic(kind, memory, Value::TRUE, index, &[value]);
        }
    });
    for host in HOSTS {
        assert_eq!(draft.dispatch(host, 1)[0], cases.map(|(.., left)| left), "{host:?}");
    }
}

/// Every invocation updates words 0 to 2, and its own bit from word 3 on.
fn contend(b: &mut Builder, memory: u16, index: Value) {
    let (limit, one, signed) = (b.u32(9), b.f32(1.0), b.iadd_imm(index, -20i32 as u32));
    for (word, (kind, value)) in
        (0..).zip([(Atomic::Increment, limit), (Atomic::FAdd, one), (Atomic::SMin, signed)])
    {
        let word = b.u32(word);
        b.atomic(kind, memory, Value::TRUE, word, &[value]);
    }
    let (row, bit) = (b.shr_imm(index, 5), b.u32(1));
    let (word, mask) = (b.iadd_imm(row, 3), b.shl(bit, index));
    let pattern = b.u32(0x5a5a_a5a5);
    b.store_bits(memory, Value::TRUE, word, pattern, mask);
}

#[test]
fn no_update_is_lost_under_contention() {
    const INVOCATIONS: usize = 1024;
    let expected = |count: usize| {
        let counters = [count as u32 % 10, (count as f32).to_bits(), -20i32 as u32];
        [&counters[..], &vec![0x5a5a_a5a5; count / 32]].concat()
    };
    let mut draft = Draft::compute();
    let (storage, copy) = (draft.results(3 + INVOCATIONS / 32), draft.results(5));
    let shared = draft.resource(ResourceKind::Shared { words: 5 });
    draft.code(|b| {
        let (global, local) = (invocation(b), b.builtin(Builtin::LocalIndex));
        contend(b, storage, global);
        b.store(shared, Value::TRUE, local, Value::ZERO);
        b.barrier(Fence::SHARED);
        contend(b, shared, local);
        b.barrier(Fence::SHARED);
        let word = b.load(shared, Value::TRUE, local);
        b.store(copy, Value::TRUE, global, word);
    });
    for host in HOSTS {
        assert_eq!(
            draft.dispatch(host, INVOCATIONS),
            [expected(INVOCATIONS), expected(GROUP_SIZE as usize)],
            "{host:?}"
        );
    }
}
