//! Branches and loops, as compilers write them and as none does.

use super::Generator;

pub enum Level {
    /// Its first mask has the lanes that go on after it.
    If,
    /// A loop that lanes leave by dropping out of its first mask, with the label after it.
    Loop(String),
    /// A loop that every wave turns as often.
    Counted,
    Closed,
}

impl Generator {
    pub(super) fn construct(&mut self) {
        match self.script.random.u32(..16) {
            0..6 => self.branch(),
            6 | 7 => self.loop_by_subtraction(),
            8 | 9 => self.loop_by_accumulation(),
            10 => self.loop_by_comparison(),
            11 => self.counted_loop(),
            12 => self.uniform_branch(),
            13 => self.irreducible_loop(),
            14 => self.waterfall(),
            _ => self.spill_around(),
        }
    }

    fn nested(&mut self, level: Level) {
        self.levels.push(level);
        if !self.script.one_in(4) {
            let (result, x, y) = (self.vector(), self.vector(), self.scalar());
            self.emit(format!("v_xad_u32 {result}, {x}, {y}, {result}"));
        }
        for _ in 0..self.script.random.u32(..4) {
            self.statement();
        }
        self.levels.pop();
    }

    /// Jumps past a region that no lane is in, or does not. SCC may say so too.
    fn skip(&mut self, label: &str, is_in_scc: bool) {
        match self.script.random.u32(..8) {
            0 | 1 => {}
            2 if is_in_scc => self.emit(format!("s_cbranch_scc0 {label}")),
            3 => {
                let body = self.script.label();
                self.emit(format!("s_cbranch_execnz {body}; s_branch {label}; {body}:"));
            }
            4 => self.emit(format!("s_and_# VCC, EXEC, -1; s_cbranch_vccz {label}")),
            _ => self.emit(format!("s_cbranch_execz {label}")),
        }
    }

    fn branch(&mut self) {
        let [saved, others] = [0, 1].map(|which| self.mask(self.levels.len(), which));
        let [middle, end] = [(); 2].map(|()| self.script.label());
        let style = self.script.random.u32(..8);
        if style < 2 {
            let comparison = self.comparison(true);
            self.emit(format!("s_mov_# {saved}, EXEC"));
            self.emit(comparison);
        } else {
            self.compare();
            let lanes = if style == 2 { self.any_mask() } else { "VCC".into() };
            self.emit(format!("s_{}_saveexec_# {saved}, {lanes}", if style == 3 { "andn1" } else { "and" }));
        }
        let otherwise = self.script.random.u32(..4);
        if otherwise == 0 {
            self.emit(format!("s_xor_# {others}, EXEC, {saved}"));
        }
        self.skip(&middle, style >= 2 && otherwise != 0);
        self.nested(Level::If);
        self.script.place(&middle);
        if otherwise < 2 {
            self.emit(match otherwise {
                0 => format!("s_and_# EXEC, {others}, {saved}"),
                _ => format!("s_andn2_# EXEC, {saved}, EXEC"),
            });
            self.skip(&end, true);
            self.nested(Level::If);
            self.script.place(&end);
        }
        let restore = self.script.pick(&["s_mov_# EXEC,", "s_or_# EXEC, EXEC,"]);
        self.emit(format!("{restore} {saved}"));
    }

    /// On a scalar, or on a vector value that all lanes share.
    fn uniform_branch(&mut self) {
        let (x, bit) = (self.scalar(), self.script.random.u32(..3));
        let [middle, end] = [(); 2].map(|()| self.script.label());
        let line = match self.script.random.u32(..4) {
            0 => format!("v_bfe_u32 v8, {x}, {bit}, 1; v_cmp_eq_u32 VCC, 0, v8; s_cbranch_vccnz {middle}"),
            1 => format!(
                "s_bitcmp1_b32 {x}, {bit}; s_cselect_# VCC, -1, 0; s_and_# VCC, EXEC, VCC; s_cbranch_vccz {middle}"
            ),
            _ => format!("s_bitcmp1_b32 {x}, {bit}; s_cbranch_scc1 {middle}"),
        };
        self.emit(line);
        self.nested(Level::Closed);
        let has_else = self.script.one_in(2);
        if has_else {
            self.emit(format!("s_branch {end}"));
        }
        self.script.place(&middle);
        if has_else {
            self.nested(Level::Closed);
            self.script.place(&end);
        }
    }

    /// Gives each lane up to three turns, and names the register that counts them.
    fn counter(&mut self) -> String {
        let (counter, x) = (format!("v{}", 11 + self.levels.len()), self.vector());
        let x = if self.script.one_in(6) { self.scalar() } else { x };
        self.emit(format!("v_bfe_u32 {counter}, {x}, 1, 2"));
        counter
    }

    fn turn(&self) -> String {
        format!("s{}", 50 + self.levels.len())
    }

    fn loop_by_subtraction(&mut self) {
        let [running, saved] = [0, 1].map(|which| self.mask(self.levels.len(), which));
        let ([head, end], counter, turn) =
            ([(); 2].map(|()| self.script.label()), self.counter(), self.turn());
        self.emit(format!("s_mov_# {saved}, EXEC; s_mov_# {running}, EXEC; s_mov_b32 {turn}, 0"));
        self.script.place(&head);
        self.emit(format!(
            "v_cmp_ge_u32 VCC, {turn}, {counter}; s_andn2_# {running}, {running}, VCC; s_cbranch_scc0 {end}"
        ));
        self.emit(format!("s_mov_# EXEC, {running}; v_add_nc_u32 v1, {turn}, v1"));
        self.nested(Level::Loop(end.clone()));
        self.emit(format!("s_mov_# EXEC, {running}; s_add_u32 {turn}, {turn}, 1; s_branch {head}"));
        self.script.place(&end);
        self.emit(format!("s_mov_# EXEC, {saved}"));
        if self.is_mischievous() {
            self.emit(format!("v_add_nc_u32 v2, {turn}, v2"));
        }
    }

    /// Some lanes break out of the nearest loop, or end its turn, if only branches lie between.
    pub(super) fn leave(&mut self) {
        let nearest = self.levels.iter().rposition(|level| !matches!(level, Level::If));
        let Some((depth, Level::Loop(end))) = nearest.map(|depth| (depth, &self.levels[depth])) else {
            return self.vector_operation(false);
        };
        let (end, breaks) = (end.clone(), !self.script.one_in(3));
        self.compare();
        for inner in (depth + usize::from(!breaks)..self.levels.len()).rev() {
            self.emit(format!("s_andn2_# {0}, {0}, VCC", self.mask(inner, 0)));
        }
        if breaks && self.script.one_in(2) {
            self.emit(format!("s_cbranch_scc0 {end}"));
        }
        self.emit("s_andn2_# EXEC, EXEC, VCC");
    }

    fn loop_by_accumulation(&mut self) {
        let (done, counter, head) = (self.mask(self.levels.len(), 0), self.counter(), self.script.label());
        self.emit(format!("s_mov_# {done}, 0"));
        self.script.place(&head);
        self.nested(Level::Closed);
        self.emit(format!("v_cmp_ge_i32 VCC, 0, {counter}; v_add_nc_u32 {counter}, -1, {counter}"));
        self.emit(format!(
            "s_or_# {done}, VCC, {done}; s_andn2_# EXEC, EXEC, {done}; s_cbranch_execnz {head}"
        ));
        self.emit(format!("s_or_# EXEC, EXEC, {done}"));
    }

    fn loop_by_comparison(&mut self) {
        let (saved, counter, head) = (self.mask(self.levels.len(), 0), self.counter(), self.script.label());
        self.emit(format!("s_mov_# {saved}, EXEC"));
        self.script.place(&head);
        self.nested(Level::Closed);
        self.emit(format!(
            "v_add_nc_u32 {counter}, -1, {counter}; v_cmpx_le_i32 0, {counter}; s_cbranch_execnz {head}"
        ));
        self.emit(format!("s_mov_# EXEC, {saved}"));
    }

    fn counted_loop(&mut self) {
        let (turn, head) = (self.turn(), self.script.label());
        self.emit(format!("s_and_b32 {turn}, s9, 1"));
        self.script.place(&head);
        self.nested(Level::Counted);
        self.emit(format!("s_add_u32 {turn}, {turn}, 1; s_cmp_lt_u32 {turn}, 3; s_cbranch_scc1 {head}"));
    }

    fn irreducible_loop(&mut self) {
        let ([first, second], turn, x) = ([(); 2].map(|()| self.script.label()), self.turn(), self.scalar());
        self.emit(format!("s_mov_b32 {turn}, 0; s_bitcmp1_b32 {x}, 0; s_cbranch_scc1 {second}"));
        for label in [&first, &second] {
            self.script.place(label);
            self.nested(Level::Closed);
        }
        self.emit(format!("s_add_u32 {turn}, {turn}, 1; s_cmp_lt_u32 {turn}, 3; s_cbranch_scc1 {first}"));
    }

    fn waterfall(&mut self) {
        let [saved, left] = [0, 1].map(|which| self.mask(self.levels.len(), which));
        let (key, head, shared, result) = (self.counter(), self.script.label(), self.turn(), self.vector());
        self.emit(format!("s_mov_# {saved}, EXEC"));
        self.script.place(&head);
        self.emit(format!("v_readfirstlane_b32 {shared}, {key}; v_cmp_eq_u32 VCC, {shared}, {key}"));
        self.emit(format!("s_and_saveexec_# {left}, VCC"));
        self.emit(format!("v_mad_u32_u24 {result}, {shared}, 9, {result}"));
        self.nested(Level::Closed);
        self.emit(format!("s_xor_# EXEC, EXEC, {left}; s_cbranch_execnz {head}"));
        self.emit(format!("s_mov_# EXEC, {saved}"));
    }

    /// Narrows EXEC for a region, and keeps the old one in lanes of a register, or as a number in each lane.
    fn spill_around(&mut self) {
        let (depth, halves) = (self.levels.len(), &["exec_lo", "exec_hi"][..self.wave_size as usize / 32]);
        let each = |line: &dyn Fn(usize, &str) -> String| {
            Vec::from_iter(halves.iter().enumerate().map(|(index, half)| line(2 * depth + index, half)))
                .join("; ")
        };
        let (flag, saved) = (format!("v{}", 11 + depth), self.mask(depth, 0));
        let (spill, restore) = match self.script.one_in(3) {
            true => (
                format!(
                    "s_or_saveexec_# {saved}, -1; v_cndmask_b32 {flag}, 0, 1, {saved}; s_mov_# EXEC, {saved}"
                ),
                format!("s_mov_# EXEC, -1; v_cmpx_ne_u32 0, {flag}"),
            ),
            false => (
                each(&|lane, half| format!("v_writelane_b32 v7, {half}, {lane}")),
                each(&|lane, half| format!("v_readlane_b32 s17, v7, {lane}; s_mov_b32 {half}, s17")),
            ),
        };
        let (comparison, end) = (self.comparison(true), self.script.label());
        self.emit(spill);
        self.emit(comparison);
        self.skip(&end, false);
        self.nested(Level::Closed);
        self.script.place(&end);
        self.emit(restore);
    }

    /// Breaks the structure: drops, repeats and moves lines, and jumps from anywhere to anywhere.
    pub(super) fn scramble(&mut self) {
        for _ in 0..self.script.pick(&[1, 1, 1, 2, 3]) {
            let count = self.script.lines.len();
            let [from, to] = [(); 2].map(|()| self.script.random.usize(..count.max(1)));
            let is_plain =
                self.script.lines.get(from).is_some_and(|line| !line.contains(":;") && !line.ends_with(':'));
            match self.script.random.u32(..6) {
                0 if is_plain => drop(self.script.lines.remove(from)),
                1 if is_plain => self.script.lines.insert(to, self.script.lines[from].clone()),
                2 if from + 1 < count => self.script.lines.swap(from, from + 1),
                3 if count > 0 => {
                    let line = self.script.lines.remove(from);
                    self.script.lines.insert(to, line);
                }
                _ => self.stray_jump(from, to),
            }
        }
    }

    fn stray_jump(&mut self, from: usize, to: usize) {
        let (label, over, x) = (self.script.label(), self.script.label(), self.scalar());
        let jump = match self.script.pick(&["execz", "execz", "execnz", "vccz", "vccnz", "scc0", "", ""]) {
            "" => format!("s_bitcmp1_b32 {x}, 3; s_cbranch_scc1"),
            condition => format!("s_cbranch_{condition}"),
        };
        let line = match to > from {
            true => format!("{jump} {label}"),
            false => format!(
                "{jump} {over}; s_add_u32 s16, s16, 1; s_cmp_lt_u32 s16, 3; s_cbranch_scc1 {label}; {over}:"
            ),
        };
        self.script.lines.insert(from, line);
        self.script.lines.insert(to + usize::from(to > from), format!("{label}:"));
    }
}
