//! The hash tables that every new instruction goes through. They hold only values, and read
//! the keys from the function's instructions.

use crate::inst::Record;
use crate::{Inst, Value};

/// 2^64 over the golden ratio, which spreads neighbouring keys evenly.
pub(crate) const MULTIPLIER: u64 = 0x9e37_79b9_7f4a_7c15;
const FEWEST_SLOTS: usize = 256;
const MOST_CACHED_SLOTS: usize = 1 << 15;

/// The `B32` constants. An empty slot holds [`Value::FALSE`], which is none of them.
#[derive(Clone, Debug, Default)]
pub(crate) struct Words {
    slots: Vec<Value>,
    count: usize,
}

impl Words {
    /// Empties it. A new table needs this too.
    pub(crate) fn reset(&mut self) {
        self.slots.clear();
        self.slots.resize(FEWEST_SLOTS, Value::FALSE);
        self.count = 0;
    }

    /// The constant, or else the slot where it belongs.
    #[inline(always)]
    pub(crate) fn find(&self, insts: &[Record], bits: u32) -> Result<Value, usize> {
        let mut slot = (u64::from(bits).wrapping_mul(MULTIPLIER) >> 36) as usize;
        loop {
            slot &= self.slots.len() - 1;
            match self.slots[slot] {
                Value::FALSE => return Err(slot),
                found if insts[found.index()].inst.args[0].0 == bits => return Ok(found),
                _ => slot += 1,
            }
        }
    }

    pub(crate) fn insert(&mut self, insts: &[Record], slot: usize, value: Value) {
        self.slots[slot] = value;
        self.count += 1;
        if self.count * 2 > self.slots.len() {
            let larger = vec![Value::FALSE; self.slots.len() * 4];
            for value in
                std::mem::replace(&mut self.slots, larger).into_iter().filter(|&held| held != Value::FALSE)
            {
                if let Err(slot) = self.find(insts, insts[value.index()].inst.args[0].0) {
                    self.slots[slot] = value;
                }
            }
        }
    }
}

/// A set of instructions. A new stamp empties it.
#[derive(Clone, Debug, Default)]
pub(crate) struct Seen {
    slots: Vec<(u32, Value)>,
    stamp: u32,
    /// How many more it takes before it must grow.
    room: usize,
    /// Whether it forgets all that it holds rather than outgrow the processor's cache.
    pub(crate) may_forget: bool,
}

impl Seen {
    /// Empties it for another function. A new table needs this too.
    pub(crate) fn reset(&mut self) {
        if self.slots.is_empty() || self.stamp > u32::MAX / 2 {
            (self.slots, self.stamp) = (vec![(0, Value::FALSE); 8 * FEWEST_SLOTS], 0);
        }
        self.clear();
    }

    #[inline]
    pub(crate) fn clear(&mut self) {
        self.stamp += 1;
        self.room = self.slots.len() / 2;
    }

    #[inline(always)]
    fn hash(inst: &Inst) -> usize {
        let [x, y, z] = inst.args;
        let key = u64::from(x.0 ^ (inst.op as u32) << 16) << 24 ^ u64::from(y.0 ^ z.0 << 12);
        (key.wrapping_mul(MULTIPLIER) >> 40) as usize + usize::from(inst.imm)
    }

    /// Adds an instruction if the first slot that it could be in is empty, and there is room.
    #[inline(always)]
    pub(crate) fn insert_at_once(&mut self, inst: &Inst, value: Value) -> bool {
        let place = Self::hash(inst) & self.slots.len().wrapping_sub(1);
        match self.slots.get_mut(place) {
            Some(slot) if slot.0 != self.stamp && self.room > 1 => {
                *slot = (self.stamp, value);
                self.room -= 1;
                true
            }
            _ => false,
        }
    }

    /// An equal instruction, or else the slot where this one belongs.
    #[inline(always)]
    pub(crate) fn find(&self, insts: &[Record], inst: &Inst) -> Result<Value, usize> {
        let mut slot = Self::hash(inst);
        loop {
            slot &= self.slots.len() - 1;
            match self.slots[slot] {
                (stamp, _) if stamp != self.stamp => return Err(slot),
                (_, found) if insts[found.index()].inst == *inst => return Ok(found),
                _ => slot += 1,
            }
        }
    }

    #[inline(always)]
    pub(crate) fn insert(&mut self, insts: &[Record], slot: usize, value: Value) {
        self.slots[slot] = (self.stamp, value);
        self.room -= 1;
        if self.room == 0 {
            self.grow(insts);
        }
    }

    #[cold]
    fn grow(&mut self, insts: &[Record]) {
        if self.may_forget && self.slots.len() >= MOST_CACHED_SLOTS {
            return self.clear();
        }
        let larger = vec![(0, Value::FALSE); self.slots.len() * 4];
        self.room += (larger.len() - self.slots.len()) / 2;
        for (stamp, value) in std::mem::replace(&mut self.slots, larger) {
            if stamp == self.stamp
                && let Err(slot) = self.find(insts, &insts[value.index()].inst)
            {
                self.slots[slot] = (stamp, value);
            }
        }
    }
}
