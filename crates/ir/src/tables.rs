//! The two hash tables that every new instruction goes through. They hold only values, and read
//! the keys from the function's instructions.

use std::cell::Cell;

use crate::{Inst, Value};

const MULTIPLIER: u64 = 0x9e37_79b9_7f4a_7c15;
const MAX_SPARE_SLOTS: usize = 8192;

/// The `B32` constants. An empty slot holds [`Value::FALSE`], which is none of them.
#[derive(Clone, Debug)]
pub(crate) struct Words {
    slots: Vec<Value>,
    count: usize,
}

impl Words {
    pub(crate) fn new() -> Self {
        Words { slots: vec![Value::FALSE; 256], count: 0 }
    }

    /// The constant, or else the slot where it belongs.
    #[inline(always)]
    pub(crate) fn find(&self, insts: &[Inst], bits: u32) -> Result<Value, usize> {
        let mut slot = (u64::from(bits).wrapping_mul(MULTIPLIER) >> 36) as usize;
        loop {
            slot &= self.slots.len() - 1;
            match self.slots[slot] {
                Value::FALSE => return Err(slot),
                found if insts[found.index()].args[0].0 == bits => return Ok(found),
                _ => slot += 1,
            }
        }
    }

    pub(crate) fn insert(&mut self, insts: &[Inst], slot: usize, value: Value) {
        self.slots[slot] = value;
        self.count += 1;
        if self.count * 2 > self.slots.len() {
            let larger = vec![Value::FALSE; self.slots.len() * 4];
            for value in
                std::mem::replace(&mut self.slots, larger).into_iter().filter(|&held| held != Value::FALSE)
            {
                if let Err(slot) = self.find(insts, insts[value.index()].args[0].0) {
                    self.slots[slot] = value;
                }
            }
        }
    }
}

/// The pure instructions of the block that is being built. A new stamp empties it.
#[derive(Clone, Debug)]
pub(crate) struct Seen {
    slots: Vec<(u32, Value)>,
    stamp: u32,
    count: usize,
}

thread_local! {
    /// The slots and the stamp of the last table, which spare the next the cost of clearing its own.
    static SPARE: Cell<(Vec<(u32, Value)>, u32)> = const { Cell::new((Vec::new(), 0)) };
}

impl Drop for Seen {
    fn drop(&mut self) {
        if self.slots.len() <= MAX_SPARE_SLOTS && self.stamp < u32::MAX / 2 {
            // This fails only while the thread ends.
            let _ = SPARE.try_with(|spare| spare.set((std::mem::take(&mut self.slots), self.stamp)));
        }
    }
}

impl Seen {
    pub(crate) fn new() -> Self {
        let (mut slots, stamp) = SPARE.try_with(Cell::take).unwrap_or_default();
        if slots.is_empty() {
            slots = vec![(0, Value::FALSE); 512];
        }
        Seen { slots, stamp: stamp + 1, count: 0 }
    }

    #[inline]
    pub(crate) fn clear(&mut self) {
        self.stamp += 1;
        self.count = 0;
    }

    /// An equal instruction, or else the slot where this one belongs.
    #[inline(always)]
    pub(crate) fn find(&self, insts: &[Inst], inst: &Inst) -> Result<Value, usize> {
        let [x, y, z] = inst.args;
        let key = (u64::from(x.0) | u64::from(y.0 ^ z.0 << 12) << 28) ^ (inst.op as u64) << 20;
        let mut slot = (key.wrapping_mul(MULTIPLIER) >> 40) as usize + usize::from(inst.imm);
        loop {
            slot &= self.slots.len() - 1;
            match self.slots[slot] {
                (stamp, _) if stamp != self.stamp => return Err(slot),
                (_, found) if insts[found.index()] == *inst => return Ok(found),
                _ => slot += 1,
            }
        }
    }

    #[inline(always)]
    pub(crate) fn insert(&mut self, insts: &[Inst], slot: usize, value: Value) {
        self.slots[slot] = (self.stamp, value);
        self.count += 1;
        if self.count * 2 > self.slots.len() {
            self.grow(insts);
        }
    }

    #[cold]
    fn grow(&mut self, insts: &[Inst]) {
        let larger = vec![(0, Value::FALSE); self.slots.len() * 4];
        for (stamp, value) in std::mem::replace(&mut self.slots, larger) {
            if stamp == self.stamp
                && let Err(slot) = self.find(insts, &insts[value.index()])
            {
                self.slots[slot] = (stamp, value);
            }
        }
    }
}
