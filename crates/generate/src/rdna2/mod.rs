//! Random RDNA compute shaders.
//!
//! | Registers | Hold |
//! |---|---|
//! | v1 to v4, s12 to s15, VCC, SCC | Data, all of which but the last two is in the result |
//! | v5, v6, v8, s17 to s19 | Temporaries, which no line takes from another |
//! | v7 | Spilled scalars |
//! | v9, v10 | The thread's own place in the output and in LDS; out of bounds in a lane that pads a wave |
//! | v11 on, s50 on, s16 | A counter for each depth of loop, and one for all stray jumps backwards |
//! | v16 to v25 | Small multiples of one half, as singles, pairs of halves and doubles |
//! | s20 on, s48 | Two masks for each depth, and the first EXEC |

mod alu;
mod assemble;
mod flow;
mod lanes;
mod memory;

use fastrand::Rng;
use serde_json::json;
use shaderlift_amd::isa::Chip;

use crate::program::{Capture, INPUT, OUTPUT};
use crate::script::{self, Script};
use crate::{Machine, Program};
use flow::Level;

const MAX_DEPTH: usize = 4;
const CODE: u64 = 0x80_0000_0000;

struct Generator {
    script: Script,
    chip: Chip,
    wave_size: u32,
    threads: u32,
    groups: u32,
    has_doubles: bool,
    /// In a hundred choices, how many may let a lane see its neighbours. Few keep the proof busiest.
    mischief: u32,
    /// Whether lines are moved and jumps added afterwards, so that waves may miss a barrier.
    is_scrambled: bool,
    levels: Vec<Level>,
}

pub fn generate(mut script: Script, has_doubles: bool) -> Program {
    let (chip, wave_size) = (script.pick(&[Chip::Gfx1013, Chip::Gfx1030]), script.pick(&[32, 64]));
    let (threads, groups) = (script.pick(&[32, 64, 64, 64, 128, 8, 40, 72, 37]), script.pick(&[1, 1, 1, 2]));
    let (mischief, is_scrambled) = (script.pick(&[0, 0, 0, 3, 6, 25]), script.one_in(3));
    let levels = Vec::new();
    let mut generator =
        Generator { script, chip, wave_size, threads, groups, has_doubles, mischief, is_scrambled, levels };
    while generator.statement() {}
    if is_scrambled {
        generator.scramble();
    }
    generator.frame();
    let Script { lines, mut random, .. } = generator.script;
    Program { machine: Machine::Rdna { chip, wave_size }, threads, groups, data: random.u32(..1000), lines }
}

/// The shader starts with the input's V# in s0, the output's in s4, two words in s8, and its group in s10.
pub fn launch(
    program: &Program,
    chip: Chip,
    wave_size: u32,
    random: &mut Rng,
    capture: &mut Capture,
) -> Result<(), String> {
    let buffer = |address: u64, size: u32| [address as u32, (address >> 32) as u32, size, 0x3101_6fac];
    let buffers = [buffer(INPUT, 4 * program.input_words()), buffer(OUTPUT, program.output_bytes())];
    let user_data = [buffers.as_flattened(), &[script::word(random), random.u32(..)]].concat();
    let mut state = json!({
        "wave_size": wave_size,
        "COMPUTE_PGM_RSRC1": 0x2c_0007,
        "COMPUTE_PGM_RSRC2": user_data.len() << 1 | 1 << 7 | 1 << 15,
        "COMPUTE_NUM_THREAD_X": program.threads,
        "COMPUTE_NUM_THREAD_Y": 1,
        "COMPUTE_NUM_THREAD_Z": 1,
        "COMPUTE_DISPATCH_INITIATOR": u32::from(wave_size == 32) << 15 | 0x45,
    });
    for (index, word) in user_data.iter().enumerate() {
        state[format!("COMPUTE_USER_DATA_{index}")] = json!(word);
    }
    capture.json["isa"] = json!("rdna2");
    capture.json["shaders"] =
        json!([{"stage": "compute", "code": "code.bin", "address": CODE, "state": state}]);
    capture.add_memory(CODE, "code.bin", &assemble::assemble(program.statements(), chip)?);
    Ok(())
}

impl Generator {
    /// `#` stands for the width of a mask, and `EXEC` and `VCC` for those registers at that width.
    fn widen(&self, text: &str) -> String {
        let [width, exec, vcc] =
            if self.wave_size == 64 { ["b64", "exec", "vcc"] } else { ["b32", "exec_lo", "vcc_lo"] };
        text.replace('#', width).replace("EXEC", exec).replace("VCC", vcc)
    }

    fn emit(&mut self, text: impl AsRef<str>) {
        self.script.emit(self.widen(text.as_ref()));
    }

    fn mask_at(&self, first: usize) -> String {
        if self.wave_size == 64 { format!("s[{first}:{}]", first + 1) } else { format!("s{first}") }
    }

    /// One of a depth's two masks.
    fn mask(&self, depth: usize, which: usize) -> String {
        self.mask_at(20 + 4 * depth + 2 * which)
    }

    fn vector(&mut self) -> &'static str {
        self.script.pick(&["v1", "v2", "v3", "v4"])
    }

    fn scalar(&mut self) -> &'static str {
        self.script.pick(&["s12", "s13", "s14", "s15"])
    }

    fn is_mischievous(&mut self) -> bool {
        self.script.random.u32(..100) < self.mischief
    }

    /// Writes one, if the program has room.
    fn statement(&mut self) -> bool {
        if !self.script.take_statement() {
            return false;
        }
        if self.is_mischievous() {
            self.see_other_lanes();
        }
        match self.script.random.u32(..if self.levels.len() < MAX_DEPTH { 20 } else { 12 }) {
            0..5 => self.vector_operation(false),
            5 | 6 => self.scalar_operation(),
            7 => self.access_memory(),
            8 => self.combine_conditions(),
            9 => self.move_registers(),
            10 | 11 => self.leave(),
            _ => self.construct(),
        }
        true
    }

    /// Adds the first line and the last.
    fn frame(&mut self) {
        let mut scalars = vec![
            "s_mov_b64 s[12:13], s[8:9]; s_add_u32 s14, s9, s10; s_mov_b32 s15, 5; s_mov_b32 s16, 0"
                .to_owned(),
            format!("s_mov_b64 vcc, 0; s_mov_# {}, EXEC", self.mask_at(48)),
        ];
        let mut vectors = vec![
            format!(
                "v_mad_u32_u24 v8, s10, {}, v0; v_lshlrev_b32 v9, 4, v8; v_lshlrev_b32 v10, 2, v0",
                self.threads
            ),
            "v_lshlrev_b32 v8, 2, v8; buffer_load_dword v1, v8, s[0:3], 0 offen; v_add_nc_u32 v2, v1, v0"
                .into(),
            "v_mul_lo_u32 v2, 0x9e3779b1, v2; v_alignbit_b32 v3, v2, v1, 13; v_add_nc_u32 v4, s14, v0".into(),
        ];
        let mut zeroed = vec![1, 2, 3, 4];
        for depth in 0..=MAX_DEPTH {
            let masks = [0, 1].map(|which| self.mask(depth, which));
            let used = masks.iter().filter(|mask| self.script.mentions(mask));
            scalars.extend(used.map(|mask| format!("s_mov_# {mask}, 0")));
            if self.script.mentions(&format!("s{}", 50 + depth)) {
                scalars.push(format!("s_mov_b32 s{}, 0", 50 + depth));
            }
        }
        let blank =
            [7, 11, 12, 13, 14].into_iter().filter(|number| self.script.mentions(&format!("v{number}")));
        let blank: Vec<u32> = blank.collect();
        if ["v16", "v17", "v19", "v20", "v[22", "v[24"].iter().any(|float| self.script.mentions(float)) {
            vectors.push(alu::FLOATS.into());
            vectors.extend(self.script.mentions("_f64").then(|| alu::DOUBLES.into()));
            zeroed.extend([16, 17, 19, 20, 22, 23, 24, 25]);
        }
        vectors.extend(self.script.mentions("ds_").then(|| "ds_write_b32 v10, v2".into()));
        let zero = |number: &u32| format!("v_mov_b32 v{number}, 0");
        if self.threads.is_multiple_of(self.wave_size) {
            scalars.extend(blank.iter().map(zero));
        } else {
            scalars.push("s_mov_# EXEC, -1; v_mov_b32 v9, 0x40000; v_mov_b32 v10, 0x4000".into());
            scalars.extend(zeroed.iter().chain(&blank).map(zero));
            scalars.push(format!("s_mov_# EXEC, {}", self.mask_at(48)));
        }
        self.script.lines.insert(0, self.widen(&[scalars, vectors].concat().join("; ")));
        let restore = if self.script.one_in(4) {
            "s_nop".into()
        } else {
            format!("s_mov_# EXEC, {}", self.mask_at(48))
        };
        self.emit(format!(
            "{restore}; s_mul_i32 s17, s12, 33; s_xor_b32 s17, s17, s13; s_mul_i32 s18, s14, 7; s_sub_u32 s18, s18, s15; \
             v_add3_u32 v8, s17, s18, v1; v_alignbit_b32 v8, v8, v8, 5; v_xad_u32 v8, v8, v2, v3; \
             v_alignbit_b32 v8, v8, v8, 9; v_add_nc_u32 v8, v8, v4; buffer_store_dword v8, v9, s[4:7], 0 offen; s_endpgm"
        ));
    }
}
