//! The lines that a generator has written, and the chance that steers it.

use fastrand::Rng;

pub struct Script {
    pub random: Rng,
    /// Each is a label, or instructions that are defined only together.
    pub lines: Vec<String>,
    statements_left: u32,
    labels: u32,
}

impl Script {
    pub fn new(mut random: Rng, size: u32) -> Self {
        let statements_left = random.u32(size / 2..=size + size / 2);
        Script { random, lines: Vec::new(), statements_left, labels: 0 }
    }

    /// Counts a statement, if there is room for one.
    pub fn take_statement(&mut self) -> bool {
        self.statements_left.checked_sub(1).map(|left| self.statements_left = left).is_some()
    }

    pub fn emit(&mut self, line: impl Into<String>) {
        self.lines.push(line.into());
    }

    pub fn label(&mut self) -> String {
        self.labels += 1;
        format!("l{}", self.labels)
    }

    pub fn place(&mut self, label: &str) {
        self.emit(format!("{label}:"));
    }

    pub fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.random.usize(..choices.len())]
    }

    pub fn one_in(&mut self, count: u32) -> bool {
        self.random.u32(..count) == 0
    }

    pub fn mentions(&self, text: &str) -> bool {
        self.lines.iter().any(|line| line.contains(text))
    }
}

/// A word that is as often at an edge as not.
pub fn word(random: &mut Rng) -> u32 {
    const EDGES: [u32; 12] =
        [0, 1, 31, 32, 0xff, 0x8000, 0xffff, 0x80_0000, 0x7fff_ffff, 0x8000_0000, 0xffff_0000, u32::MAX];
    match random.u32(..6) {
        0 => EDGES[random.usize(..EDGES.len())],
        1 => random.i32(-70..70) as u32,
        2 => u32::MAX >> random.u32(..32) << random.u32(..32),
        _ => random.u32(..),
    }
}
