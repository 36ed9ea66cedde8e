//! Random Maxwell compute shaders.
//!
//! | Registers | Hold |
//! |---|---|
//! | R0 to R3, P0 to P6, CC | Data, of which the registers and three predicates are in the result |
//! | R4 | The upper half of a 64-bit operand in R3 |
//! | R8 to R11 | Temporaries, which no line takes from another |
//! | R12 to R19 | Small multiples of one half, as singles, pairs of halves and doubles |
//! | R20 on, R28 | A counter for each depth of loop, and one for all stray jumps backwards |
//! | R30, R32 | The thread's own place in shared memory and in the output |

mod alu;
mod flow;
mod memory;

use fastrand::Rng;
use serde_json::json;

use crate::program::{Capture, INPUT, OUTPUT};
use crate::script::{self, Script};
use crate::{Machine, Program};

const MAX_DEPTH: usize = 4;
const CONSTANTS: u64 = 0x83_0000_0000;

/// Stores the result, with the thread's guard in place of `@`.
const STORE_RESULT: &str = "P2R R8, PR, RZ, 0x7; IADD R8, R8, R0; SHF.L.W R8, R8, 5, R8; LOP.XOR R8, R8, R1; \
    IADD R8, R8, R2; SHF.L.W R8, R8, 9, R8; IADD R8, R8, R3; @STG.E [R32], R8; @EXIT";

struct Generator {
    script: Script,
    threads: u32,
    has_doubles: bool,
    /// Whether its threads may vote, shuffle and wait for each other.
    is_sociable: bool,
    /// The instructions that pop the entries of the stack.
    stack: Vec<&'static str>,
    depth: usize,
    tables: u32,
}

pub fn generate(mut script: Script, has_doubles: bool) -> Program {
    let (threads, groups) = (script.pick(&[32, 32, 64, 8, 40, 37]), script.pick(&[1, 1, 1, 2]));
    let (is_sociable, stack) = (script.one_in(3), Vec::new());
    let mut generator = Generator { script, threads, has_doubles, is_sociable, stack, depth: 0, tables: 0 };
    while generator.statement() {}
    generator.frame();
    let Script { lines, mut random, .. } = generator.script;
    Program { machine: Machine::Maxwell, threads, groups, data: random.u32(..1000), lines }
}

/// `c[0]` has the addresses of the input and the output, `c[1]` eight words and then floats, and `c[2]` what
/// each `.table OFFSET LABEL...` lists for the `BRX` after it.
pub fn launch(program: &Program, random: &mut Rng, capture: &mut Capture) -> Result<(), String> {
    let (mut code, mut labels, mut tables, mut count) = (String::new(), Vec::new(), Vec::new(), 0);
    for statement in program.statements() {
        let offset: u32 = count / 3 * 32 + count % 3 * 8 + 8;
        if let Some(entries) = statement.strip_prefix(".table ") {
            tables.push((offset + 8, entries));
            continue;
        }
        labels.extend(statement.strip_suffix(':').map(|label| (label, offset)));
        count += u32::from(!statement.ends_with(':'));
        code.extend([statement, "\n"]);
    }
    let mut jumps = vec![0; 4];
    for (base, text) in tables {
        let mut entries = text.split(' ');
        let start =
            entries.next().and_then(|offset| offset.parse::<usize>().ok()).ok_or("a table has no offset")?;
        for (index, entry) in (start / 4..).zip(entries) {
            let target = labels.iter().find(|label| label.0 == entry).ok_or("a table names no label")?.1;
            jumps.resize(jumps.len().max(index + 1), 0);
            jumps[index] = target.wrapping_sub(base);
        }
    }
    let mut constants: Vec<u32> = (0..8).map(|_| script::word(random)).collect();
    constants.extend(alu::CONSTANT_FLOATS);
    let addresses = [INPUT, OUTPUT].map(|address| [address as u32, (address >> 32) as u32]);
    let mut buffers = Vec::new();
    for (slot, words) in (0..).zip([addresses.as_flattened(), &constants, &jumps]) {
        let address = CONSTANTS + (slot << 20);
        capture.add_memory(address, &format!("c{slot}.bin"), words);
        buffers.push(json!({"slot": slot, "address": address, "size": 4 * words.len()}));
    }
    let state = json!({
        "workgroup_size": [program.threads, 1, 1],
        "shared_memory_size": 256,
        "local_memory_size": 8,
        "constant_buffers": buffers,
    });
    capture.json["isa"] = json!("maxwell");
    capture.json["shaders"] = json!([{"stage": "compute", "code": "code.bin", "state": state}]);
    let words = shaderlift_maxwell::isa::assemble(&code)?;
    capture.files.insert("code.bin".into(), words.into_iter().flat_map(u64::to_le_bytes).collect());
    Ok(())
}

impl Generator {
    fn register(&mut self) -> &'static str {
        self.script.pick(&["R0", "R1", "R2", "R3"])
    }

    fn predicate(&mut self) -> &'static str {
        self.script.pick(&["P0", "P1", "P2"])
    }

    /// A guard on a predicate as it stands, or none.
    fn guard(&mut self) -> &'static str {
        self.script.pick(&["", "", "", "", "", "", "@P0 ", "@!P0 ", "@P1 ", "@!P2 "])
    }

    /// Writes one, if the program has room.
    fn statement(&mut self) -> bool {
        if !self.script.take_statement() {
            return false;
        }
        match self.script.random.u32(..if self.depth < MAX_DEPTH { 20 } else { 13 }) {
            0..5 if self.is_sociable => self.see_other_lanes(),
            0..8 => self.operation(),
            8 => self.multiply_by_parts(),
            9 => self.access_memory(),
            10..13 if !self.stack.is_empty() => self.leave(),
            10..13 => self.operation(),
            _ => self.construct(),
        }
        true
    }

    /// Adds the first line and the last.
    fn frame(&mut self) {
        let mut parts = vec![format!(
            "S2R R30, SR_TID.X; S2R R8, SR_CTAID.X; XMAD R8, R8, {}, R30; \
             ISCADD R32.CC, R8, c[0x0][0x8], 4; IADD.X R33, RZ, c[0x0][0xc]; \
             ISCADD R8.CC, R8, c[0x0][0x0], 2; IADD.X R9, RZ, c[0x0][0x4]; LDG.E R0, [R8]; IADD R1, R0, R30; \
             IMUL32I R1, R1, 0x61c88647; SHF.R.W R2, R0, 13, R1; IADD R3, R30, c[0x1][0x0]; SHL R30, R30, 2; \
             MOV R4, c[0x1][0x4]; MOV R28, RZ; R2P PR, R1.B3, 0x7f; IADD RZ.CC, R0, R1",
            self.threads
        )];
        let mentions = |texts: &[&str]| texts.iter().any(|text| self.script.mentions(text));
        let counters = (20..20 + MAX_DEPTH).map(|number| format!("R{number}"));
        parts.extend(
            counters.filter(|counter| mentions(&[counter])).map(|counter| format!("MOV {counter}, RZ")),
        );
        parts.extend(mentions(&["R12", "R13", "R14", "R15", "R16", "R18"]).then(|| alu::FLOATS.into()));
        parts.extend(mentions(&["R16", "R18"]).then(|| alu::DOUBLES.into()));
        parts.extend(mentions(&["LDL"]).then(|| "STL.64 [RZ], R0".into()));
        parts.extend(mentions(&["LDS", "ATOMS"]).then(|| "STS [R30], R1".into()));
        self.script.lines.insert(0, parts.join("; "));
        self.script.emit(STORE_RESULT.replace('@', ""));
    }
}
