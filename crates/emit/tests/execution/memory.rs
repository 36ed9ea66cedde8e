//! Accesses past the end of each kind of memory.

use shaderlift_ir::{Atomic, Builtin, Code, Fence, Op, ResourceKind, Value};
use shaderlift_job::{Buffer, Resource};

use crate::draft::{Draft, GROUP_SIZE, load_row, store_row};
use crate::hosts::{HOSTS, Host, to_bytes};

const WORDS: u32 = 8;

fn indices() -> Vec<u32> {
    (0..GROUP_SIZE - 4).chain([1 << 30, (1 << 30) + 1, 1 << 31, u32::MAX]).collect()
}

#[test]
fn loads_past_the_end_give_zero() {
    let (mut draft, contents) = (Draft::compute(), Vec::from_iter(100..100 + WORDS));
    let (input, output) = (draft.storage(&indices(), false), draft.results(GROUP_SIZE as usize * 16));
    let buffer = draft.job.add_buffer(Buffer::with_data("uniform", to_bytes(&contents)));
    let memories = [
        draft.bind(ResourceKind::Uniform { words: WORDS }, Resource::UniformBuffer { buffer }),
        draft.storage(&contents, false),
        draft.resource(ResourceKind::Shared { words: WORDS }),
        draft.resource(ResourceKind::Private { words: WORDS }),
    ];
    draft.code(|b| {
        for index in 0..=WORDS {
            let (index, word) = (b.u32(index), b.u32(100 + index));
            b.store(memories[2], Value::TRUE, index, word);
            b.store(memories[3], Value::TRUE, index, word);
        }
        b.barrier(Fence::SHARED);
        let ([index], last, past, one) = (load_row(b, input), b.u32(WORDS - 1), b.u32(WORDS), b.f32(1.0));
        let columns = memories.map(|memory| {
            let [varying, last, past] = [index, last, past].map(|index| b.load(memory, Value::TRUE, index));
            [varying, last, b.fdiv(one, past), b.input(Op::Length, memory)]
        });
        store_row(b, output, columns.as_flattened());
    });
    let row = |index: u32| {
        [if index < WORDS { 100 + index } else { 0 }, 107, f32::INFINITY.to_bits(), WORDS].repeat(4)
    };
    for host in HOSTS {
        assert_eq!(
            draft.dispatch(host, 1)[0],
            Vec::from_iter(indices().into_iter().flat_map(row)),
            "{host:?}"
        );
    }
}

#[test]
fn writes_past_the_end_do_nothing() {
    let mut draft = Draft::compute();
    let (input, output) = (draft.storage(&indices(), false), draft.results(GROUP_SIZE as usize * 4));
    let memories = [draft.results(WORDS as usize), draft.resource(ResourceKind::Shared { words: WORDS })];
    draft.code(|b| {
        let ([index], local) = (load_row(b, input), b.builtin(Builtin::LocalIndex));
        let (word, mask, one) = (b.iadd_imm(local, 100), b.u32(0xff00), b.u32(1));
        let columns = memories.map(|memory| {
            b.store(memory, Value::TRUE, index, word);
            b.store_bits(memory, Value::TRUE, index, Value::ONES, mask);
            let old = b.atomic(Atomic::Add, memory, Value::TRUE, index, &[one]);
            b.barrier(Fence::ALL);
            let neighbour = b.xor_imm(local, 1);
            [old, b.load(memory, Value::TRUE, neighbour)]
        });
        store_row(b, output, columns.as_flattened());
    });
    let row =
        |index: u32| if index < WORDS { [0xff64 + index, 0xff65 + (index ^ 1)] } else { [0, 0] }.repeat(2);
    for host in HOSTS {
        assert_eq!(
            draft.dispatch(host, 1)[0],
            Vec::from_iter(indices().into_iter().flat_map(row)),
            "{host:?}"
        );
    }
}

#[test]
fn an_index_that_is_provably_inside_is_not_checked() {
    for (words, is_checked) in [(GROUP_SIZE * 2, false), (GROUP_SIZE * 2 - 1, true)] {
        let mut draft = Draft::compute();
        let shared = draft.resource(ResourceKind::Shared { words });
        draft.code(|b| {
            let local = b.builtin(Builtin::LocalIndex);
            let even = b.shl_imm(local, 1);
            let odd = b.iadd_imm(even, 1);
            b.store(shared, Value::TRUE, odd, local);
        });
        let text = crate::hosts::assembly(&Host::Vulkan.spirv(&draft));
        assert_eq!(text.contains("OpULessThan"), is_checked, "{text}");
    }
}

#[test]
fn too_much_workgroup_memory_is_refused() {
    for host in HOSTS {
        let mut draft = Draft::compute();
        draft.resource(ResourceKind::Shared { words: host.capabilities().shared_words });
        host.module(&draft);
        draft.resource(ResourceKind::Shared { words: 1 });
        let error = match host {
            Host::Glasm => shaderlift_emit::glasm(&draft.program, &draft.tree).unwrap_err(),
            _ => shaderlift_emit::spirv(&draft.program, &draft.tree, host.capabilities()).unwrap_err(),
        };
        assert_eq!(error.code, Code::UnsupportedByTarget);
        assert!(error.message.contains("workgroup memory"), "{error}");
    }
}
