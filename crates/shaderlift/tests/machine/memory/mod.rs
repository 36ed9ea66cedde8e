//! Memory instructions and the tracing of descriptors, against values worked out from AMD's manual.

mod atomics;
mod buffers;
mod choices;
mod pointers;
mod reflection;
mod shares;

use shaderlift::{Target, Translation};

use crate::harness::Kernel;

const TABLE: u64 = 0x90_0000_0000;
/// Just below a multiple of 4 GiB, so that offsets carry.
const DATA: u64 = 0x91_ffff_ff80;

fn halves(address: u64) -> [u32; 2] {
    [address as u32, (address >> 32) as u32]
}

/// A shader that leaves its result in v1. It has the address of `table` in s[8:9], that of `data` in
/// s[10:11], its group's number in s12, and four times the thread's number in v62.
fn kernel(source: &str, table: &[u32], data: &[u32]) -> Kernel {
    let memory = [(TABLE, table.to_vec()), (DATA, data.to_vec())];
    Kernel {
        user_data: [halves(TABLE), halves(DATA)].concat(),
        memory: memory.into_iter().filter(|(_, words)| !words.is_empty()).collect(),
        ..Kernel::giving_v1(&format!("v_lshlrev_b32 v62, 2, v0; {source}"))
    }
}

/// Words from 1000 up.
fn counting(words: u32) -> Vec<u32> {
    (1000..1000 + words).collect()
}

/// Byte n of [`patterned`] data.
fn byte(index: u32) -> u32 {
    (index * 37 + 11) % 256
}

/// The little-endian number that `count` bytes of [`patterned`] data make.
fn bytes_at(first: u32, count: u32) -> u32 {
    (0..count).map(|index| byte(first + index) << (8 * index)).sum()
}

fn patterned(words: u32) -> Vec<u32> {
    (0..words).map(|word| bytes_at(4 * word, 4)).collect()
}

fn translated(kernel: &Kernel, target: Target) -> Translation {
    let mut capture = kernel.capture();
    capture.options.target = Some(target);
    capture.with_input(|input| shaderlift::translate(input, &capture.options)).unwrap()
}

/// The names of the bindings, sorted.
fn binding_names(kernel: &Kernel, target: Target) -> Vec<String> {
    let mut names: Vec<_> =
        translated(kernel, target).bindings.into_iter().map(|binding| binding.name).collect();
    names.sort();
    names
}

fn uses_heap(kernel: &Kernel) -> bool {
    binding_names(kernel, Target::Vulkan).iter().any(|name| name == "heap")
}
