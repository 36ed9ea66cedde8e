//! AMD's pipeline registers, by name.

use std::fmt;

/// Pipeline registers. Of two with one name, the later counts.
#[derive(Clone, Default)]
pub struct State {
    /// In the order of their tails, and then of their names.
    registers: Vec<Register>,
    /// For each hash of a tail, where a register with it probably is, counting from 1. With 0 there is none.
    hints: Box<[[u8; 8]; 32]>,
}

impl PartialEq for State {
    fn eq(&self, other: &Self) -> bool {
        self.registers == other.registers
    }
}

impl Eq for State {}

impl fmt::Debug for State {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.debug_map().entries(self.iter()).finish()
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
struct Register {
    tail: u64,
    name: String,
    value: u32,
}

/// Names share long beginnings, so their last bytes tell them apart soonest.
#[inline]
fn tail(name: &str) -> u64 {
    name.as_bytes().last_chunk().map_or(0, |&bytes| u64::from_le_bytes(bytes))
}

fn hash(tail: u64) -> usize {
    (tail.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 56) as usize
}

impl State {
    fn new(registers: Vec<Register>) -> Self {
        let mut hints = [[0; 8]; 32];
        for (place, register) in registers.iter().enumerate() {
            hints.as_flattened_mut()[hash(register.tail)] = (place + 1).min(255) as u8;
        }
        State { registers, hints: Box::new(hints) }
    }

    #[inline(never)]
    fn search(&self, name: &str) -> Result<usize, usize> {
        let wanted = tail(name);
        let first = self.registers.partition_point(|known| known.tail < wanted);
        match self.registers.get(first) {
            Some(known) if known.tail == wanted && known.name == name => Ok(first),
            Some(known) if known.tail == wanted => {
                self.registers.binary_search_by(|known| (known.tail, &*known.name).cmp(&(wanted, name)))
            }
            _ => Err(first),
        }
    }

    pub fn find(&self, name: &str) -> Option<u32> {
        let hint = self.hints.as_flattened()[hash(tail(name))].checked_sub(1)?;
        match self.registers.get(usize::from(hint)) {
            Some(known) if known.name == name => Some(known.value),
            _ => Some(self.registers[self.search(name).ok()?].value),
        }
    }

    pub fn has(&self, name: &str) -> bool {
        self.find(name).is_some()
    }

    /// A register that is not listed is zero.
    pub fn get(&self, name: &str) -> u32 {
        self.find(name).unwrap_or(0)
    }

    /// Bits `high` down to `low` of a register.
    pub fn bits(&self, name: &str, high: u32, low: u32) -> u32 {
        self.get(name) >> low & u32::MAX >> (31 - (high - low))
    }

    pub fn bit(&self, name: &str, bit: u32) -> bool {
        self.bits(name, bit, bit) != 0
    }

    /// In an order that means nothing.
    pub fn iter(&self) -> impl Iterator<Item = (&str, u32)> {
        self.registers.iter().map(|register| (&*register.name, register.value))
    }

    pub fn insert(&mut self, name: String, value: u32) {
        match self.search(&name) {
            Ok(place) => self.registers[place].value = value,
            Err(place) => {
                let (hints, own) = (self.hints.as_flattened_mut(), place.min(254) as u8);
                hints.iter_mut().for_each(|hint| *hint = hint.saturating_add(u8::from(*hint > own)));
                hints[hash(tail(&name))] = own + 1;
                self.registers.insert(place, Register { tail: tail(&name), name, value });
            }
        }
    }

    pub fn retain(&mut self, keep: impl Fn(&str) -> bool) {
        self.registers.retain(|register| keep(&register.name));
        *self = Self::new(std::mem::take(&mut self.registers));
    }
}

impl Extend<(String, u32)> for State {
    fn extend<I: IntoIterator<Item = (String, u32)>>(&mut self, registers: I) {
        registers.into_iter().for_each(|(name, value)| self.insert(name, value));
    }
}

impl FromIterator<(String, u32)> for State {
    /// Unlike inserting, this is quick however many there are.
    fn from_iter<I: IntoIterator<Item = (String, u32)>>(registers: I) -> Self {
        let by_key: std::collections::BTreeMap<(u64, String), u32> =
            registers.into_iter().map(|(name, value)| ((tail(&name), name), value)).collect();
        State::new(by_key.into_iter().map(|((tail, name), value)| Register { tail, name, value }).collect())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_register_is_found_however_the_state_was_made() {
        for count in [3, 40, 600] {
            let name = |number: u32| format!("R{}_{}_OF_MANY{}", number, number % 7, number * 37 % 101);
            let pairs = || (0..count).map(|number| (name(number), number));
            let (collected, mut inserted) = (State::from_iter(pairs()), State::default());
            inserted.extend(pairs());
            let mut thinned = collected.clone();
            thinned.retain(|name| !name.contains("_0_"));
            assert_eq!(collected, inserted);
            for number in 0..2 * count {
                let expected = (number < count).then_some(number);
                assert_eq!([collected.find(&name(number)), inserted.find(&name(number))], [expected; 2]);
                assert_eq!(thinned.find(&name(number)), expected.filter(|number| number % 7 != 0));
            }
        }
    }
}
