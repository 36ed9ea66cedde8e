//! AMD's pipeline registers, by name.

/// Pipeline registers. Of two with one name, the later counts.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct State {
    /// In the order of their tails, and then of their names.
    registers: Vec<Register>,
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

impl State {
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
        Some(self.registers[self.search(name).ok()?].value)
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
            Err(place) => self.registers.insert(place, Register { tail: tail(&name), name, value }),
        }
    }

    pub fn retain(&mut self, keep: impl Fn(&str) -> bool) {
        self.registers.retain(|register| keep(&register.name));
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
        State {
            registers: by_key
                .into_iter()
                .map(|((tail, name), value)| Register { tail, name, value })
                .collect(),
        }
    }
}
