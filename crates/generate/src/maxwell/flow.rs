//! Branches, loops, calls and tables, with any kind of stack entry or none.

use super::{Generator, STORE_RESULT};

impl Generator {
    pub(super) fn construct(&mut self) {
        self.depth += 1;
        match self.script.random.u32(..14) {
            0..4 => self.bracketed(Self::branch),
            4 | 5 => self.bracketed(Self::table),
            6..10 => self.bracketed(Self::repeat),
            10 => self.call(),
            11 => self.scattered(Self::plain_branch),
            _ => self.scattered(Self::tangle),
        }
        self.depth -= 1;
    }

    fn body(&mut self) {
        if !self.script.one_in(4) {
            let (result, x, shift) = (self.register(), self.register(), self.script.random.u32(1..4));
            self.script.emit(format!("ISCADD {result}, {x}, {result}, {shift}"));
        }
        for _ in 0..self.script.random.u32(..3) {
            self.statement();
        }
    }

    /// Writes `instruction` for some lanes, at times so few that a whole warp has none.
    fn conditionally(&mut self, instruction: &str) {
        let (x, y, predicate) = (self.register(), self.register(), self.predicate());
        let (name, target) = instruction.split_once(' ').unwrap_or((instruction, ""));
        let sign = self.script.pick(&["", "!"]);
        let line = match self.script.random.u32(..8) {
            0 => format!("@{sign}{predicate} {instruction}"),
            1 => {
                let test = self.script.pick(&["LT", "GE", "NE", "HI", "LEU", "SFF"]);
                let line = format!("IADD RZ.CC, {x}, -{y}; {}{name} CC.{test}, {target}", self.guard());
                line.trim_end_matches([',', ' ']).into()
            }
            2 => {
                format!("ISETP.LT.AND {predicate}, PT, RZ, c[0x1][0xc], PT; @{sign}{predicate} {instruction}")
            }
            _ => {
                let bits = self.script.pick(&["1", "6", "0x100", "0x7e00"]);
                format!("LOP.AND.NZ {predicate}, RZ, {x}, {bits}; @{sign}{predicate} {instruction}")
            }
        };
        self.script.emit(line);
    }

    /// Pushes an entry, and writes a region all of whose paths pop it.
    fn bracketed(&mut self, region: impl FnOnce(&mut Self, &'static str)) {
        let pairs = [
            ("SSY", "SYNC"),
            ("SSY", "SYNC"),
            ("PBK", "BRK"),
            ("PBK", "BRK"),
            ("PRET", "RET"),
            ("PCNT", "CONT"),
        ];
        let ((push, pop), end) = (self.script.pick(&pairs), self.script.label());
        self.script.emit(format!("{push} {end}"));
        self.stack.push(pop);
        region(self, pop);
        self.stack.pop();
        self.script.place(&end);
    }

    /// Writes a region in which lanes part without an entry of their own. A barrier needs them together again.
    fn scattered(&mut self, region: fn(&mut Self)) {
        if self.is_sociable {
            return self.bracketed(|generator, pop| {
                region(generator);
                generator.script.emit(pop);
            });
        }
        region(self);
    }

    fn branch(&mut self, pop: &str) {
        if self.script.one_in(2) {
            self.conditionally(pop);
        } else {
            let other = self.script.label();
            self.conditionally(&format!("BRA {other}"));
            self.body();
            // This side may end further out, as `if (c) { ...; break; }` does.
            let outer = self.script.pick(&self.stack.clone());
            let end = self.script.pick(&[pop, outer]);
            self.script.emit(end);
            self.script.place(&other);
        }
        self.body();
        self.script.emit(pop);
    }

    fn plain_branch(&mut self) {
        let end = self.script.label();
        self.conditionally(&format!("BRA {end}"));
        self.body();
        self.script.place(&end);
    }

    fn table(&mut self, pop: &str) {
        let (x, cases) = (self.register(), [(); 3].map(|()| self.script.label()));
        let (offset, extra) = (16 * self.tables, self.script.pick(&cases.each_ref()));
        self.tables += 1;
        let index = match self.script.one_in(3) {
            true => format!("IMNMX.U32 R8, {x}, 3, PT; SHL R8, R8, 2"),
            false => format!("LOP.AND R8, {x}, 12"),
        };
        let entries = format!("{} {extra}", cases.join(" "));
        self.script.emit(format!("{index}; LDC R8, c[0x2][R8+{offset}]; .table {offset} {entries}; BRX R8"));
        let falls = [self.script.one_in(4), self.script.one_in(4), false];
        for (case, falls) in cases.iter().zip(falls) {
            self.script.place(case);
            self.body();
            if !falls {
                self.script.emit(pop);
            }
        }
    }

    /// Each lane has up to three turns.
    fn repeat(&mut self, pop: &str) {
        let (counter, x, head) = (format!("R{}", 19 + self.depth), self.register(), self.script.label());
        let count = format!("IADD {counter}, {counter}, -1; ISETP.LT.AND P6, PT, {counter}, RZ, PT");
        self.script.emit(format!("BFE.U32 {counter}, {x}, 0x201"));
        self.script.place(&head);
        match self.script.random.u32(..3) {
            0 if pop != "CONT" => {
                self.script.emit(format!("PCNT {head}; {count}; @P6 {pop}"));
                self.stack.push("CONT");
                self.body();
                self.stack.pop();
                self.script.emit("CONT");
            }
            1 => {
                self.script.emit(format!("{count}; @P6 {pop}"));
                self.body();
                self.script.emit(format!("BRA {head}"));
            }
            _ => {
                self.body();
                self.script.emit(format!("{count}; @!P6 BRA {head}"));
                self.script.emit(pop);
            }
        }
    }

    /// The function pops no entry of its caller's.
    fn call(&mut self) {
        let [function, over] = [(); 2].map(|()| self.script.label());
        self.script.emit(format!("BRA {over}; {function}:"));
        let outer = std::mem::replace(&mut self.stack, vec!["RET"]);
        self.body();
        self.stack = outer;
        self.script.emit(format!("RET; {over}:"));
        for _ in 0..self.script.pick(&[1, 2]) {
            self.script.emit(format!("CAL {function}"));
        }
    }

    /// Blocks that jump to one another at random, which makes loops with several entries.
    fn tangle(&mut self) {
        let labels: Vec<String> = (0..self.script.random.u32(3..6)).map(|_| self.script.label()).collect();
        for (index, label) in labels.iter().enumerate() {
            self.script.place(label);
            if index + 1 == labels.len() {
                break;
            }
            self.body();
            let target = self.script.random.usize(..labels.len());
            if target > index {
                self.conditionally(&format!("BRA {}", labels[target]));
            } else {
                let (either, target) = (self.script.pick(&["PT", "P0", "!P1"]), &labels[target]);
                self.script.emit(format!(
                    "IADD R28, R28, 1; ISETP.LT.AND P6, PT, R28, 4, {either}; @P6 BRA {target}"
                ));
            }
        }
    }

    /// Some lanes pop any entry of the stack, or end.
    pub(super) fn leave(&mut self) {
        if self.script.one_in(8) {
            let (x, store) = (self.register(), STORE_RESULT.replace('@', "@P6 "));
            return self.script.emit(format!("LOP.AND.Z P6, RZ, {x}, 0x30; {store}"));
        }
        let pop = self.script.pick(&self.stack.clone());
        self.conditionally(pop);
    }
}
