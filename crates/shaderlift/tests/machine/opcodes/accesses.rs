//! Runs every load, store and atomic on buffers, addresses and LDS. Each lane works on a cell of its own.

use fastrand::Rng;
use shaderlift_amd::isa::Opcode::{self, *};
use shaderlift_amd::isa::{Encoding, Flags};

use super::others::{list, operand};
use super::{assembler_for, registers};
use crate::harness::{Kernel, Runner, raw_buffer};

const CELLS: u64 = 0x90_0000_0000;
/// A lane's cell, its data in v[16:19], and a second operand in v[20:23].
const INPUT_WORDS: usize = 12;
/// The cell and v[16:19] afterwards.
const OUTPUT_WORDS: usize = 8;

pub fn is_executed(opcode: Opcode) -> bool {
    use Encoding::*;
    let info = opcode.info();
    let leaves_the_cell = info.name.contains("addtid") || info.name.contains("st64");
    matches!(info.encoding, Mubuf | Mtbuf | Global | Flat | Ds)
        && info.has(Flags::LOAD | Flags::STORE | Flags::ATOMIC)
        && !leaves_the_cell
}

/// Whether WebGPU, which has no 64-bit atomics, refuses the opcode.
pub fn is_wide_atomic(opcode: Opcode) -> bool {
    opcode.info().has(Flags::ATOMIC) && (opcode.name().ends_with("64") || opcode.name().ends_with("_x2"))
}

/// The instruction, between those that fill the cell from v[12:15] and read it back.
fn access(opcode: Opcode) -> String {
    let info = opcode.info();
    let (name, glc) = (info.name, if info.has(Flags::ATOMIC) { "glc" } else { "" });
    let [dst, data] = [info.dst, info.src[0]].map(|ty| operand('v', 16, ty));
    match info.encoding {
        Encoding::Ds => {
            let [first, second] =
                [(16, 1), (20, 2)].map(|(register, slot)| operand('v', register, info.src[slot]));
            let operands = list([dst, Some("v1".into()), first, second]);
            let offset = if info.has(Flags::TWO_OFFSETS) { "offset0:1" } else { "" };
            format!("ds_write_b128 v1, v[12:15]; {name} {operands} {offset}; ds_read_b128 v[12:15], v1")
        }
        Encoding::Mubuf | Encoding::Mtbuf => {
            let format =
                if info.encoding == Encoding::Mtbuf { "format:[BUF_FMT_16_16_16_16_UINT]" } else { "" };
            let (data, cell) = (data.or(dst).unwrap(), "v1, s[8:11], 0");
            format!(
                "buffer_store_dwordx4 v[12:15], {cell} offen; {name} {data}, {cell} {format} offen {glc}
                buffer_load_dwordx4 v[12:15], {cell} offen"
            )
        }
        _ => {
            let (address, base) = if info.encoding == Encoding::Flat {
                ("v[2:3]", None)
            } else {
                ("v1", Some("s[8:9]".into()))
            };
            let operands = list([dst, Some(address.into()), data, base]);
            format!(
                "global_store_dwordx4 v1, v[12:15], s[8:9]; {name} {operands} {glc}; global_load_dwordx4 v[12:15], v1, s[8:9]"
            )
        }
    }
}

/// Few values, so that comparisons often succeed. Each is also a normal float, whole or in halves.
fn input() -> Vec<u32> {
    let mut rng = Rng::with_seed(11);
    (0..64 * INPUT_WORDS)
        .map(|_| rng.choice([0x3c01_4381, 0xc2f0_b5ff, 0x3c01_4381, 0x4880_c07f]).unwrap())
        .collect()
}

fn kernel(opcodes: &[Opcode]) -> Kernel {
    let mut source =
        "v_lshlrev_b32 v1, 4, v0; v_add_co_u32 v2, vcc, s8, v1; v_add_co_ci_u32 v3, vcc, s9, 0, vcc
        v_mul_u32_u24 v4, 48, v0\n"
            .to_owned();
    for first in [0, 4, 8] {
        source += &format!(
            "buffer_load_dwordx4 {}, v4, s[0:3], {} offen\n",
            registers('v', 24 + first, 4),
            4 * first
        );
    }
    for (index, &opcode) in opcodes.iter().enumerate() {
        source.extend((0..INPUT_WORDS).map(|word| format!("v_mov_b32 v{}, v{}\n", 12 + word, 24 + word)));
        source +=
            &format!("{}; v_lshl_add_u32 v4, v0, 5, {}\n", access(opcode), 4 * 64 * OUTPUT_WORDS * index);
        source += "buffer_store_dwordx4 v[12:15], v4, s[4:7], 0 offen; buffer_store_dwordx4 v[16:19], v4, s[4:7], 16 offen\n";
    }
    Kernel {
        assembler: assembler_for(opcodes[0]),
        input: input(),
        output_words: 64 * OUTPUT_WORDS * opcodes.len(),
        user_data: raw_buffer(CELLS, 1024).to_vec(),
        memory: vec![(CELLS, vec![0; 256])],
        lds_bytes: 1024,
        ..Kernel::new(source)
    }
}

/// What an integer atomic with one operand, or a plain store, leaves in the cell, going by its name.
fn by_the_manual(opcode: Opcode, cell: u128, data: u128) -> Option<u128> {
    let info = opcode.info();
    let parts: Vec<_> =
        info.name.split('_').skip(1).filter(|part| !["atomic", "rtn", "x2"].contains(part)).collect();
    let width = match opcode {
        ds_write_b8 | buffer_store_byte | global_store_byte | flat_store_byte => 8,
        ds_write_b16 | buffer_store_short | global_store_short | flat_store_short => 16,
        _ if !info.has(Flags::ATOMIC) || parts.get(1).is_some_and(|ty| ty.starts_with('f')) => return None,
        _ => 32 << u32::from(is_wide_atomic(opcode)),
    };
    let is_signed =
        ["smin", "smax"].contains(&parts[0]) || parts.get(1).is_some_and(|ty| ty.starts_with('i'));
    let [old, value] = [cell, data].map(|bits| super::manual::number(bits, width, is_signed));
    let new = match parts[0] {
        "swap" | "wrxchg" | "write" | "store" => value,
        "add" => old + value,
        "sub" => old - value,
        "rsub" => value - old,
        "csub" => (old - value).max(0),
        "and" => old & value,
        "or" => old | value,
        "xor" => old ^ value,
        "min" | "umin" | "smin" => old.min(value),
        "max" | "umax" | "smax" => old.max(value),
        "inc" => {
            if old >= value {
                0
            } else {
                old + 1
            }
        }
        "dec" => {
            if old > value {
                value
            } else {
                old - 1
            }
        }
        _ => return None,
    };
    let mask = (1 << width) - 1;
    Some(cell & !mask | new as u128 & mask)
}

#[test]
fn every_access_agrees_with_the_interpreter_and_the_manual() {
    let mut opcodes: Vec<_> = Opcode::ALL.iter().copied().filter(|&opcode| is_executed(opcode)).collect();
    let kind = |&opcode: &Opcode| {
        (opcode.info().encoding as u8, assembler_for(opcode).chip.name(), is_wide_atomic(opcode))
    };
    opcodes.sort_by_key(kind);
    let whole = |words: &[u32]| words[..4].iter().rfold(0, |all, &word| all << 32 | u128::from(word));
    let (input, mut failures) = (input(), Vec::new());
    for batch in opcodes.chunk_by(|x, y| kind(x) == kind(y)).flat_map(|opcodes| opcodes.chunks(24)) {
        let capture = kernel(batch).capture();
        let run = |runner: Runner| {
            let outputs = runner
                .run(&capture)
                .unwrap_or_else(|error| panic!("{runner:?}, from {:?}: {error}", batch[0]));
            outputs["output"].chunks(64 * OUTPUT_WORDS).map(<[u32]>::to_vec).collect::<Vec<_>>()
        };
        let interpreted = run(Runner::Interpreter);
        for (&opcode, output) in batch.iter().zip(&interpreted) {
            let is_right = |(before, after): (&[u32], &[u32])| {
                by_the_manual(opcode, whole(before), whole(&before[4..]))
                    .is_none_or(|cell| cell == whole(after))
            };
            if !input.chunks(INPUT_WORDS).zip(output.chunks(OUTPUT_WORDS)).all(is_right) {
                failures.push(format!("{opcode:?} differs from the manual"));
            }
        }
        for &runner in &Runner::ALL[1..if is_wide_atomic(batch[0]) { 2 } else { 3 }] {
            let wrong =
                batch.iter().zip(run(runner)).zip(&interpreted).filter(|((_, got), want)| got != *want);
            failures.extend(wrong.map(|((opcode, _), _)| format!("{opcode:?} differs on {runner:?}")));
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}
