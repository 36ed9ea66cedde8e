//! Random compute shaders whose masks and branches no one compiler would write.
//!
//! v1 to v4 and s12 to s15 hold data. Each level of nesting has its own masks and counters.

use fastrand::Rng;

use crate::harness::{Assembler, Kernel};

const MAX_DEPTH: usize = 4;
/// Words of output for each thread: the data registers, then slots that stores pick from.
const SLOTS: u32 = 8;

enum Level {
    If,
    /// A loop that lanes leave by dropping out of its mask, with the label after it.
    Loop(String),
    Closed,
}

struct Generator {
    random: Rng,
    wide: bool,
    /// In a hundred statements, how many may let a lane see its neighbours.
    mischief: u32,
    uses_lds: bool,
    lines: Vec<String>,
    levels: Vec<Level>,
    labels: u32,
}

pub fn kernel(seed: u64) -> Kernel {
    let mut random = Rng::with_seed(seed);
    let (wide, mischief) = (random.bool(), [0, 0, 4, 8, 30][random.usize(..5)]);
    let threads = [64, 64, 128, 32, 40, 70][random.usize(..6)];
    let input = (0..4 * threads).map(|_| random.u32(..)).collect();
    let wave_size = if wide { 64 } else { 32 };
    // Between waves, LDS would race.
    let uses_lds = threads <= wave_size && random.bool();
    let mut generator =
        Generator { random, wide, mischief, uses_lds, lines: Vec::new(), levels: Vec::new(), labels: 0 };
    generator.emit("s_or_saveexec_# VCC, -1; v_mov_b32 v1, 1; v_mov_b32 v2, 2; v_mov_b32 v3, 3; v_mov_b32 v4, 4; s_mov_# exec, VCC");
    generator.emit(
        "v_lshlrev_b32 v9, 4, v0; buffer_load_dwordx4 v[1:4], v9, s[0:3], 0 offen; v_lshlrev_b32 v9, 5, v0",
    );
    generator.emit("s_mov_b32 s12, 1; s_mov_b32 s13, 22; s_mov_b32 s14, 333; s_mov_b32 s15, 4444");
    generator.emit("v_lshlrev_b32 v8, 2, v0; ds_write_b32 v8, v1");
    generator.statements(6);
    generator.emit("buffer_store_dwordx4 v[1:4], v9, s[4:7], 0 offen");
    Kernel {
        assembler: Assembler { wave_size, ..Assembler::PS5 },
        threads,
        input,
        output_words: (SLOTS * threads) as usize,
        lds_bytes: 512,
        ..Kernel::new(generator.lines.join("\n"))
    }
}

impl Generator {
    /// `#` stands for the width of a mask.
    fn emit(&mut self, text: &str) {
        let text = text.replace('#', if self.wide { "b64" } else { "b32" });
        let narrow = || {
            text.replace("exec,", "exec_lo,")
                .replace(", exec", ", exec_lo")
                .replace("_lo_lo", "_lo")
                .replace("VCC", "vcc_lo")
        };
        self.lines.push(if self.wide { text.replace("VCC", "vcc") } else { narrow() });
    }

    fn label(&mut self) -> String {
        self.labels += 1;
        format!("l{}", self.labels)
    }

    fn mask(&self, level: usize, which: usize) -> String {
        let first = 20 + 4 * level + 2 * which;
        if self.wide { format!("s[{first}:{}]", first + 1) } else { format!("s{first}") }
    }

    fn pick<'a>(&mut self, choices: &[&'a str]) -> &'a str {
        choices[self.random.usize(..choices.len())]
    }

    fn vector(&mut self) -> String {
        format!("v{}", self.random.u32(1..5))
    }

    fn scalar(&mut self) -> String {
        format!("s{}", self.random.u32(12..16))
    }

    fn is_mischievous(&mut self) -> bool {
        self.random.u32(..100) < self.mischief
    }

    /// Sets VCC in some lanes, at times so few that a whole wave has none.
    fn compare(&mut self) {
        let (x, bits, relation) =
            (self.vector(), self.pick(&["1", "6", "0x70", "0x7f0"]), self.pick(&["eq", "eq", "ne"]));
        self.emit(&format!("v_and_b32 v8, {bits}, {x}; v_cmp_{relation}_u32 VCC, 0, v8"));
    }

    fn statements(&mut self, most: u32) {
        for _ in 0..self.random.u32(1..=most) {
            if self.is_mischievous() {
                self.mischief();
            }
            match self.random.u32(..if self.levels.len() < MAX_DEPTH { 14 } else { 7 }) {
                0..3 => self.arithmetic(),
                3 => self.memory(),
                4 => self.select(),
                5 | 6 => self.leave_loop(),
                7..10 => self.branch(),
                10 => self.loop_by_subtraction(),
                11 => self.loop_by_accumulation(),
                12 => self.uniform_branch(),
                _ => self.irreducible_loop(),
            }
        }
    }

    fn nested(&mut self, level: Level) {
        self.levels.push(level);
        self.arithmetic();
        self.statements(2);
        self.levels.pop();
    }

    fn arithmetic(&mut self) {
        let (result, x, y, z) = (self.vector(), self.vector(), self.scalar(), self.vector());
        let operation = self.pick(&["v_xad_u32", "v_add3_u32", "v_mad_u32_u24"]);
        self.emit(&format!(
            "{operation} {result}, {x}, {y}, {z}; v_alignbit_b32 {result}, {result}, {result}, 7"
        ));
    }

    fn select(&mut self) {
        let (result, x, saved) = (self.vector(), self.vector(), self.mask(self.levels.len(), 0));
        self.compare();
        self.emit(&format!("s_mov_# {saved}, VCC"));
        self.compare();
        let operation = self.pick(&["and", "or", "xor", "andn2", "orn2", "nand", "nor", "xnor"]);
        self.emit(&format!("s_{operation}_# VCC, VCC, {saved}; v_cndmask_b32 {result}, {result}, {x}, VCC"));
    }

    fn memory(&mut self) {
        let (x, y, slot) = (self.vector(), self.vector(), 4 * self.random.u32(4..SLOTS));
        match self.random.u32(..if self.uses_lds { 4 } else { 2 }) {
            0 => self.emit(&format!("buffer_store_dword {x}, v9, s[4:7], 0 offen offset:{slot}")),
            1 => self.emit(&format!("buffer_atomic_add {x}, v9, s[4:7], 0 offen offset:{slot}")),
            2 => self.emit(&format!("v_lshlrev_b32 v8, 2, v0; ds_write_b32 v8, {x}")),
            _ => self.emit(&format!("v_and_b32 v8, 0x7c, {x}; ds_read_b32 v8, v8; v_xor_b32 {y}, {y}, v8")),
        }
    }

    fn branch(&mut self) {
        let (saved, middle, end) = (self.mask(self.levels.len(), 0), self.label(), self.label());
        self.compare();
        let lanes = self.pick(&["VCC", "VCC", "VCC", "VCC", "VCC", "1", "-6"]);
        self.emit(&format!("s_and_saveexec_# {saved}, {lanes}"));
        self.skip(&middle);
        self.nested(Level::If);
        self.emit(&format!("{middle}:"));
        if self.random.bool() {
            self.emit(&format!("s_andn2_# exec, {saved}, exec"));
            self.skip(&end);
            self.nested(Level::If);
        }
        self.emit(&format!("{end}:; s_mov_# exec, {saved}"));
    }

    fn skip(&mut self, label: &str) {
        if self.random.u32(..4) > 0 {
            self.emit(&format!("s_cbranch_execz {label}"));
        }
    }

    fn uniform_branch(&mut self) {
        let (x, end, bit) = (self.scalar(), self.label(), self.random.u32(..3));
        if self.random.bool() {
            self.emit(&format!("s_bitcmp1_b32 {x}, {bit}; s_cbranch_scc1 {end}"));
        } else {
            self.emit(&format!("v_mov_b32 v8, {x}; v_cmp_gt_u32 VCC, 100, v8; s_cbranch_vccnz {end}"));
        }
        self.nested(Level::Closed);
        self.emit(&format!("{end}:"));
    }

    /// Gives each lane up to three turns, and names the register that counts them.
    fn counter(&mut self) -> String {
        let (counter, x) = (format!("v{}", 10 + self.levels.len()), self.vector());
        self.emit(&format!("v_and_b32 {counter}, 3, {x}"));
        counter
    }

    fn loop_by_subtraction(&mut self) {
        let (level, counter, head, end) = (self.levels.len(), self.counter(), self.label(), self.label());
        let (running, saved, turn) = (self.mask(level, 0), self.mask(level, 1), format!("s{}", 50 + level));
        self.emit(&format!("s_mov_# {saved}, exec; s_mov_# {running}, exec; s_mov_b32 {turn}, 0; {head}:"));
        self.emit(&format!("v_cmp_eq_u32 VCC, {turn}, {counter}; s_andn2_# {running}, {running}, VCC"));
        self.emit(&format!("s_cbranch_scc0 {end}; s_mov_# exec, {running}; v_add_nc_u32 v1, {turn}, v1"));
        self.nested(Level::Loop(end.clone()));
        self.emit(&format!("s_mov_# exec, {running}; s_add_u32 {turn}, {turn}, 1; s_branch {head}"));
        self.emit(&format!("{end}:; s_mov_# exec, {saved}"));
        if self.is_mischievous() {
            self.emit(&format!("v_add_nc_u32 v2, {turn}, v2"));
        }
    }

    fn leave_loop(&mut self) {
        let Some(level) = self.levels.iter().rposition(|level| !matches!(level, Level::If)) else { return };
        let Level::Loop(end) = &self.levels[level] else { return };
        let end = end.clone();
        self.compare();
        for inner in (level..self.levels.len()).rev() {
            self.emit(&format!("s_andn2_# {0}, {0}, VCC", self.mask(inner, 0)));
        }
        if self.random.bool() {
            self.emit(&format!("s_cbranch_scc0 {end}"));
        }
        self.emit("s_andn2_# exec, exec, VCC");
    }

    fn loop_by_accumulation(&mut self) {
        let (done, counter, head) = (self.mask(self.levels.len(), 0), self.counter(), self.label());
        self.emit(&format!("s_mov_# {done}, 0; {head}:"));
        self.nested(Level::Closed);
        self.emit(&format!("v_cmp_eq_u32 VCC, 0, {counter}; v_add_nc_u32 {counter}, -1, {counter}"));
        self.emit(&format!(
            "s_or_# {done}, VCC, {done}; s_andn2_# exec, exec, {done}; s_cbranch_execnz {head}"
        ));
        self.emit(&format!("s_or_# exec, exec, {done}"));
    }

    fn irreducible_loop(&mut self) {
        let (turn, x, first, second) =
            (format!("s{}", 50 + self.levels.len()), self.scalar(), self.label(), self.label());
        self.emit(&format!("s_mov_b32 {turn}, 0; s_bitcmp1_b32 {x}, 0; s_cbranch_scc1 {second}; {first}:"));
        self.nested(Level::Closed);
        self.emit(&format!("{second}:"));
        self.arithmetic();
        self.emit(&format!("s_add_u32 {turn}, {turn}, 1; s_cmp_lt_u32 {turn}, 3; s_cbranch_scc1 {first}"));
    }

    /// Something that may make a lane's result depend on its wave.
    fn mischief(&mut self) {
        let (v, x, s, end, lane) =
            (self.vector(), self.vector(), self.scalar(), self.label(), self.random.u32(..32));
        let spare = self.mask(self.levels.len(), 1);
        self.compare();
        let text = match self.random.u32(..12) {
            0..3 => format!("s_mul_i32 {s}, {s}, 5; s_add_u32 {s}, {s}, 3"),
            3 => format!("s_cbranch_vccz {end}; v_not_b32 {v}, {v}; {end}:"),
            4 => format!("s_cmp_lg_u32 vcc_lo, 0; s_cselect_b32 {s}, {s}, 9"),
            5 => format!("s_bcnt1_i32_# {s}, VCC"),
            6 => format!("s_cbranch_execz {end}; v_readfirstlane_b32 {s}, {x}; {end}:"),
            7 => format!("v_readlane_b32 {s}, {x}, {lane}"),
            8 => format!(
                "v_add_nc_u32_dpp {v}, {x}, {v} {}",
                self.pick(&["row_shr:3", "quad_perm:[1,0,3,3]", "row_mirror"])
            ),
            9 => format!("v_writelane_b32 v7, {s}, {lane}; v_readlane_b32 s12, v7, {lane}"),
            10 => format!(
                "s_mov_# {spare}, exec; s_mov_# exec, VCC; s_wqm_# exec, exec; v_not_b32 {v}, {v}; s_mov_# exec, {spare}"
            ),
            _ => format!("v_mbcnt_lo_u32_b32 {v}, vcc_lo, {v}"),
        };
        self.emit(&text);
    }
}
