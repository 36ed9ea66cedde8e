//! Reconvergence stacks, interned so that equal ones have one number.

use rustc_hash::FxHashMap;

/// What an entry waits for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Token {
    Sync,
    Break,
    Continue,
    Return,
    Exit,
    LongJump,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) struct Stack(u32);

impl Stack {
    pub const EMPTY: Self = Stack(u32::MAX);
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Entry {
    pub token: Token,
    pub target: u32,
    /// Whether it serves every turn of a loop, having been pushed before the loop.
    pub stays: bool,
    pub below: Stack,
}

#[derive(Default)]
pub(super) struct Stacks {
    /// The top of each stack, and its depth.
    tops: Vec<(Entry, u32)>,
    numbers: FxHashMap<Entry, Stack>,
}

impl Stacks {
    pub fn depth(&self, stack: Stack) -> u32 {
        self.tops.get(stack.0 as usize).map_or(0, |top| top.1)
    }

    pub fn push(&mut self, entry: Entry) -> Stack {
        let depth = self.depth(entry.below) + 1;
        *self.numbers.entry(entry).or_insert_with(|| {
            self.tops.push((entry, depth));
            Stack(self.tops.len() as u32 - 1)
        })
    }

    /// The target of the nearest entry with this token, and the stack that a thread has there.
    pub fn unwind(&self, mut stack: Stack, token: Token) -> Option<(u32, Stack)> {
        loop {
            let (entry, _) = self.tops.get(stack.0 as usize)?;
            if entry.token == token {
                return Some((entry.target, if entry.stays { stack } else { entry.below }));
            }
            stack = entry.below;
        }
    }
}
