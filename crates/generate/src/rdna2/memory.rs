//! Accesses whose result does not depend on the order of waves.

use super::Generator;
use super::flow::Level;

impl Generator {
    pub(super) fn access_memory(&mut self) {
        let (x, y, index) = (self.vector(), self.vector(), self.scalar());
        let own = format!("v9, s[4:7], 0 offen offset:{}", 4 * self.script.random.u32(1..4));
        let atomic = self.script.pick(&["add", "sub", "umax", "smin", "xor", "or", "swap", "inc", "dec"]);
        let is_one_wave = self.threads <= self.wave_size;
        let all_waves_come =
            !self.is_scrambled && self.levels.iter().all(|level| matches!(level, Level::Counted));
        let line = match self.script.random.u32(..12) {
            0 => format!("buffer_store_dword {x}, {own}"),
            1 => format!("buffer_store_{} {x}, {own}", self.script.pick(&["byte", "short"])),
            2 => format!("buffer_atomic_{atomic} {x}, {own} {}", self.script.pick(&["", "glc"])),
            3 => format!(
                "buffer_store_dword {x}, {own}; buffer_load_{} {y}, {own}",
                self.script.pick(&["sbyte", "ushort"])
            ),
            4 => format!("v_and_b32 v8, 0x1fc, {x}; buffer_load_dword {y}, v8, s[0:3], 0 offen"),
            5 => format!(
                "s_and_b32 s17, {index}, 0xfc; s_buffer_load_dword s17, s[0:3], s17; v_xor_b32 {x}, s17, {x}"
            ),
            6 => self.add_to_total(x),
            7 => format!("ds_write_{} v10, {x}", self.script.pick(&["b32", "b32", "b16", "b8"])),
            8 => format!("ds_{}_rtn_u32 {y}, v10, {x}", self.script.pick(&["add", "max", "inc", "rsub"])),
            9 if is_one_wave || all_waves_come => format!(
                "ds_write_b32 v10, {x}; s_barrier; v_sub_nc_u32 v8, {}, v10; ds_read_b32 {y}, v8; s_barrier",
                4 * (self.threads - 1)
            ),
            _ if self.threads.is_multiple_of(8) => {
                format!(
                    "ds_write_b32 v10, {y}; v_and_b32 v8, 28, {x}; v_xor_b32 v8, v8, v10; ds_read_b32 {y}, v8"
                )
            }
            _ => format!("ds_read_b32 {y}, v10"),
        };
        self.emit(line.trim_end());
    }

    /// Adds to the word after all threads' own, lane by lane or through one elected lane.
    fn add_to_total(&mut self, x: &str) -> String {
        let total = format!("off, s[4:7], 0 offset:{}", 16 * self.threads * self.groups % 4096);
        let total =
            if self.threads * self.groups < 256 { total } else { "v9, s[4:7], 0 offen offset:4".into() };
        let (saved, end) = (self.mask_at(18), self.script.label());
        let election = match self.script.random.u32(..3) {
            0 => return format!("buffer_atomic_add {x}, {total}"),
            1 => "s_ff1_i32_# s17, EXEC; s_lshl_# VCC, 1, s17",
            _ if self.wave_size == 32 => "v_mbcnt_lo_u32_b32 v8, exec_lo, 0; v_cmp_eq_u32 VCC, 0, v8",
            _ => {
                "v_mbcnt_lo_u32_b32 v8, exec_lo, 0; v_mbcnt_hi_u32_b32 v8, exec_hi, v8; v_cmp_eq_u32 VCC, 0, v8"
            }
        };
        let factor = self.script.pick(&["1", "4", "s12"]);
        format!(
            "{election}; s_bcnt1_i32_# s17, EXEC; s_and_saveexec_# {saved}, VCC; s_cbranch_execz {end}; \
             s_mul_i32 s17, s17, {factor}; v_mov_b32 v8, s17; buffer_atomic_add v8, {total}; {end}:; s_mov_# EXEC, {saved}"
        )
    }
}
