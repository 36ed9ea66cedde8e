//! Conditions, and what lets a lane's result depend on the rest of its wave.

use super::{Generator, MAX_DEPTH};

pub const LOGIC: [&str; 8] = ["and", "or", "xor", "andn2", "orn2", "nand", "nor", "xnor"];

impl Generator {
    /// Sets VCC or EXEC in some lanes, at times so few that a whole wave has none.
    pub(super) fn comparison(&mut self, writes_exec: bool) -> String {
        let (x, relation) = (self.vector(), self.script.pick(&["eq", "eq", "ne"]));
        let [kind, result] = if writes_exec { ["cmpx", ""] } else { ["cmp", "VCC, "] };
        match self.script.random.u32(..8) {
            0 | 1 => self.random_comparison(writes_exec),
            2 => format!("v_{kind}_gt_u32 {result}{}, v10", self.script.pick(&[4, 40, 128, 160])),
            3 => format!("v_and_b32 v8, 1, {}; v_{kind}_{relation}_u32 {result}0, v8", self.scalar()),
            _ => {
                let bits = self.script.pick(&["1", "6", "0x700", "0x7f00"]);
                format!("v_and_b32 v8, {bits}, {x}; v_{kind}_{relation}_u32 {result}0, v8")
            }
        }
    }

    pub(super) fn compare(&mut self) {
        let line = self.comparison(false);
        self.emit(line);
    }

    /// A mask of any depth, which may be stale.
    pub(super) fn any_mask(&mut self) -> String {
        match self.script.random.usize(..8) {
            0 | 1 => "EXEC".into(),
            2 | 3 => "VCC".into(),
            4 => self.script.pick(&["0", "-1", "-1", "1", "-6", "0x55550000"]).into(),
            _ => {
                let depth = self.script.random.usize(..=(self.levels.len() + 1).min(MAX_DEPTH));
                let which = self.script.pick(&[0, 0, 1]);
                self.mask(depth, which)
            }
        }
    }

    /// A mask that the lane reads only its own bit of.
    pub(super) fn combine_conditions(&mut self) {
        let (result, x, kept) = (self.vector(), self.vector(), self.mask(self.levels.len(), 0));
        self.compare();
        self.emit(format!("s_mov_# {kept}, VCC"));
        self.compare();
        let (operation, other) = (self.script.pick(&LOGIC), self.any_mask());
        let line = match self.script.random.u32(..4) {
            0 => format!("s_{operation}_# VCC, {other}, VCC"),
            1 if self.script.one_in(3) => {
                format!("s_xor_# VCC, VCC, {kept}; s_xor_# {kept}, VCC, {kept}; s_xor_# VCC, VCC, {kept}")
            }
            1 => format!("s_bitcmp0_b32 {}, 2; s_cselect_# VCC, {kept}, {other}", self.scalar()),
            _ => format!("s_{operation}_# VCC, VCC, {kept}"),
        };
        self.emit(line);
        let line = match self.script.one_in(3) {
            true => format!("v_add_co_ci_u32 {result}, VCC, {result}, {x}, VCC"),
            false => format!("v_not_b32 v8, {x}; v_cndmask_b32 {result}, {result}, v8, VCC"),
        };
        self.emit(line);
    }

    pub(super) fn see_other_lanes(&mut self) {
        let (v, x, s, end) = (self.vector(), self.vector(), self.scalar(), self.script.label());
        let (lane, spare) = (self.script.random.u32(..self.wave_size), self.mask(self.levels.len(), 1));
        let (first, second, logic) =
            (self.any_mask(), self.script.pick(&["VCC", "EXEC"]), self.script.pick(&LOGIC));
        let half =
            self.script.pick(&["vcc_lo", "exec_lo", "vcc_hi", "exec_hi"][..self.wave_size as usize / 16]);
        let jump = self.script.pick(&["vccz", "vccnz", "scc0", "scc1", "execz", "execnz"]);
        if self.script.one_in(2) {
            self.compare();
        }
        let line = match self.script.random.u32(..24) {
            0 => format!("s_mul_i32 {s}, {s}, 5; s_add_u32 {s}, {s}, 3"),
            1 => format!("s_cbranch_{jump} {end}; v_not_b32 {v}, {v}; {end}:"),
            2 => format!("s_cbranch_{jump} {end}; s_not_b32 {s}, {s}; {end}:"),
            3 => format!(
                "s_cmp_lg_u32 {half}, {}; s_cselect_b32 {s}, {s}, 9",
                self.script.pick(&["0", "-1", "exec_lo"])
            ),
            4 => format!("s_{}_i32_# {s}, {first}", self.script.pick(&["bcnt1", "bcnt0", "ff1", "flbit"])),
            5 => format!("v_readfirstlane_b32 {s}, {x}"),
            6 => {
                format!("v_readlane_b32 {s}, {x}, {}", self.script.pick(&[lane.to_string().as_str(), "s13"]))
            }
            7 => {
                format!("v_writelane_b32 {v}, {s}, {}", self.script.pick(&[lane.to_string().as_str(), "s13"]))
            }
            8 | 9 => return self.vector_operation(true),
            10 => format!("v_mbcnt_{}_u32_b32 {v}, {half}, {v}", self.script.pick(&["lo", "hi"])),
            11 => {
                format!("s_mov_# {spare}, EXEC; s_wqm_# EXEC, VCC; v_not_b32 {v}, {v}; s_mov_# EXEC, {spare}")
            }
            12 => format!("s_{logic}_saveexec_# {spare}, {first}; v_not_b32 {v}, {v}; s_mov_# EXEC, {spare}"),
            13 => format!("s_{logic}_# {}, {first}, {second}", self.script.pick(&["EXEC", "VCC", &spare])),
            14 => format!("s_{logic}_# {spare}, {first}, {second}; s_addc_u32 {s}, {s}, 0"),
            15 => format!("s_{}_# VCC, {first}, {}", self.script.pick(&["lshl", "lshr"]), lane % 8),
            16 => format!("s_{}_# VCC, {first}", self.script.pick(&["brev", "not", "quadmask", "cmov"])),
            17 => format!("s_{logic}_b32 {half}, {half}, {}", self.script.pick(&[s, "vcc_lo", "0xffff"])),
            18 => format!("ds_swizzle_b32 {v}, {x} offset:{}", self.script.random.u32(..0x8100)),
            19 => format!(
                "v_and_b32 v8, 0xfc, {v}; ds_{}permute_b32 {v}, v8, {x}",
                self.script.pick(&["", "b"])
            ),
            21 | 22 => {
                let kept = 20 + 4 * self.script.random.usize(..=self.levels.len()) + 2;
                let word = kept + self.script.random.usize(..self.wave_size as usize / 32);
                let (kept, width) = (self.mask_at(kept), self.wave_size);
                format!(
                    "v_cndmask_b32 {v}, {v}, {x}, {kept}; s_cmp_eq_u{width} {kept}, 0; s_cselect_b32 s{word}, {half}, vcc_lo"
                )
            }
            20 => format!("v_permlane{}16_b32 {v}, {x}, {s}, s13", self.script.pick(&["", "x"])),
            _ => format!(
                "s_cbranch_{jump} {end}; buffer_store_dword {x}, v9, s[4:7], 0 offen; s_endpgm; {end}:"
            ),
        };
        self.emit(line);
    }
}
