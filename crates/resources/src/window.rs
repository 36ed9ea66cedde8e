//! Moves bytes, texels and atomics to and from memory that has only aligned words.

use shaderlift_ir::texel::{self, Layout, Numeric, Swizzle};
use shaderlift_ir::{Atomic, Builder, Op, Value};
use smallvec::SmallVec;

/// A word's index that lies past the end of every resource.
const NOWHERE: u32 = 1 << 30;

pub type Values = SmallVec<[Value; 4]>;

/// What moves. A load gives, and a store takes, one value for each word or component.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Transfer {
    /// One byte, two bytes, or whole words. The bits above a part of a word are unspecified.
    Bytes(u8),
    /// `format` is the guest's number for one that replaces the descriptor's. If `half`, each component is 16 bits, with junk above.
    Texel { components: u8, format: Option<u8>, half: bool },
    /// Takes the value and then any second operand, and gives the old value, low words first.
    Atomic { kind: Atomic, wide: bool },
}

impl Transfer {
    /// How many values a load or an atomic gives.
    pub fn values(self) -> u8 {
        match self {
            Self::Bytes(bytes) => bytes.div_ceil(4),
            Self::Texel { components, .. } => components,
            Self::Atomic { wide, .. } => 1 + u8::from(wide),
        }
    }
}

/// Where an access starts, and how far it may go.
#[derive(Clone, Copy)]
pub struct Spot {
    /// In bytes.
    pub offset: Value,
    /// How many words apart its words are.
    pub step: Value,
    /// Whether its first word is in range.
    pub valid: Value,
    /// The bytes that are in range, from the start of its first word.
    pub room: Value,
}

impl Spot {
    pub fn at(b: &mut Builder, offset: Value) -> Self {
        Spot { offset, step: b.u32(1), valid: Value::TRUE, room: Value::ONES }
    }
}

/// How a formatted access converts. Without a layout the buffer is unbound.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Texel {
    pub layout: Option<Layout>,
    pub swizzle: Swizzle,
}

impl Texel {
    /// Components that need no conversion.
    pub fn plain(components: u8) -> Self {
        Texel {
            layout: Some(Layout::uniform(components.into(), 32, Numeric::Float)),
            swizzle: Swizzle::IDENTITY,
        }
    }
}

/// The words of a resource around a [`Spot`].
pub struct Window {
    pub resource: u16,
    pub guard: Value,
    pub spot: Spot,
    /// An access of two or more bytes may start anywhere, instead of at a multiple of its size or of four.
    pub unaligned: bool,
    /// Makes each index the `B64` address of its word, counting from this aligned address.
    pub base: Option<[Value; 2]>,
}

/// A 64-bit address plus an unsigned offset.
pub fn advance(b: &mut Builder, [low, high]: [Value; 2], offset: Value) -> [Value; 2] {
    let sum = b.iadd(low, offset);
    let wrapped = b.ult(sum, low);
    let carry = b.bool_to_word(wrapped);
    [sum, b.iadd(high, carry)]
}

impl Window {
    /// Gives the values of a load or an atomic. `data` is empty for a load, and `texel` is for a
    /// formatted access.
    pub fn transfer(
        mut self,
        b: &mut Builder,
        transfer: Transfer,
        texel: Option<Texel>,
        data: &[Value],
    ) -> Values {
        match transfer {
            Transfer::Bytes(bytes) if data.is_empty() => return self.read(b, bytes.into()),
            Transfer::Bytes(bytes) => self.write(b, bytes.into(), data),
            Transfer::Atomic { kind, wide } => return self.atomic(b, kind, wide, data),
            Transfer::Texel { components, half, .. } => {
                let Texel { layout, swizzle } = texel.unwrap_or(Texel::plain(components));
                let Some(layout) = layout else {
                    return swizzle
                        .apply(b, Numeric::Float, [Value::ZERO; 4])
                        .map(|value| narrow(b, half, Numeric::Float, value))[..components.into()]
                        .into();
                };
                self.require(b, layout.words() as u32);
                if data.is_empty() {
                    let words = self.read(b, layout.bytes());
                    let texel = texel::unpack(b, layout, &words);
                    let values = swizzle.apply(b, layout.numeric, texel);
                    return values[..components.into()]
                        .iter()
                        .map(|&value| narrow(b, half, layout.numeric, value))
                        .collect();
                }
                let values = std::array::from_fn(|index| {
                    data.get(index).map_or(Value::ZERO, |&value| widen(b, half, layout.numeric, value))
                });
                let words = texel::pack(b, layout, swizzle.invert(values));
                self.write(b, layout.bytes(), &words[..layout.words()]);
            }
        }
        Values::new()
    }

    /// Whether word `number` is in range.
    fn holds(&self, b: &mut Builder, number: u32) -> Value {
        if number == 0 || self.spot.room == Value::ONES {
            return self.spot.valid;
        }
        let start = b.u32(4 * number);
        let fits = b.ult(start, self.spot.room);
        b.and(self.spot.valid, fits)
    }

    /// Makes the first `words` all in range or all out of it.
    fn require(&mut self, b: &mut Builder, words: u32) {
        self.spot.valid = self.holds(b, words - 1);
        self.spot.room = Value::ONES;
    }

    /// The index of word `number`, or where that is out of range or not `wanted`, of nothing.
    fn index(&self, b: &mut Builder, number: u32, wanted: Value) -> Value {
        let first = b.shr_imm(self.spot.offset, 2);
        let index = match b.function.word(self.spot.step) {
            Some(step) => b.iadd_imm(first, step.wrapping_mul(number)),
            None => {
                let distance = b.imul_imm(self.spot.step, number);
                b.iadd(first, distance)
            }
        };
        let holds = self.holds(b, number);
        let reaches = if wanted == Value::TRUE { holds } else { b.and(holds, wanted) };
        if reaches == Value::TRUE && self.base.is_none() {
            return index;
        }
        let Some(base) = self.base else {
            let nowhere = b.u32(NOWHERE);
            return b.select(reaches, index, nowhere);
        };
        let offset = b.shl_imm(index, 2);
        let [low, high] = advance(b, base, offset).map(|half| b.select(reaches, half, Value::ONES));
        b.pack(low, high)
    }

    /// The bit of its first word at which an access of `bytes` starts.
    fn shift(&self, b: &mut Builder, bytes: u32) -> Value {
        let ignored = if self.unaligned { 0 } else { bytes.min(4) - 1 };
        if ignored == 3 {
            return Value::ZERO;
        }
        let byte = b.and_imm(self.spot.offset, 3 & !ignored);
        b.shl_imm(byte, 3)
    }

    /// Whether the access reaches one word further than it would if it were aligned.
    fn spills(&self, b: &mut Builder, bytes: u32, shift: Value) -> Value {
        if !self.unaligned || bytes == 1 {
            return Value::FALSE;
        }
        let spare = b.u32(32 - 8 * bytes.min(4));
        b.ult(spare, shift)
    }

    fn read(&self, b: &mut Builder, bytes: u32) -> Values {
        let (count, shift) = (bytes.div_ceil(4), self.shift(b, bytes));
        let spills = self.spills(b, bytes, shift);
        let mut load = |number: u32, wanted: Value| {
            let index = self.index(b, number, wanted);
            b.load(self.resource, self.guard, index)
        };
        let mut words = Values::new();
        (0..count).for_each(|number| words.push(load(number, Value::TRUE)));
        let last = if spills == Value::FALSE { Value::ZERO } else { load(count, spills) };
        if shift != Value::ZERO {
            for number in 0..words.len() {
                let next = words.get(number + 1).copied().unwrap_or(last);
                let (low, high) = (b.shr(words[number], shift), overflow(b, Op::Shl, next, shift));
                words[number] = b.or(low, high);
            }
        }
        words
    }

    fn write(&self, b: &mut Builder, bytes: u32, words: &[Value]) {
        let shift = self.shift(b, bytes);
        let spills = self.spills(b, bytes, shift);
        let bits = b.u32(u32::MAX >> (32 - 8 * bytes.min(4)));
        let mut carried = Value::ZERO;
        for (number, &word) in (0..).zip(words) {
            if shift == Value::ZERO && bits == Value::ONES {
                let index = self.index(b, number, Value::TRUE);
                b.store(self.resource, self.guard, index, word);
                continue;
            }
            let (index, placed) = (self.index(b, number, Value::TRUE), b.shl(word, shift));
            let value = b.or(placed, carried);
            match if number == 0 { b.shl(bits, shift) } else { Value::ONES } {
                Value::ONES => b.store(self.resource, self.guard, index, value),
                mask => b.store_bits(self.resource, self.guard, index, value, mask),
            };
            if spills != Value::FALSE {
                carried = overflow(b, Op::Shr, word, shift);
            }
        }
        if spills != Value::FALSE {
            let (guard, mask) = (b.and(self.guard, spills), overflow(b, Op::Shr, bits, shift));
            let index = self.index(b, words.len() as u32, Value::TRUE);
            b.store_bits(self.resource, guard, index, carried, mask);
        }
    }

    fn atomic(mut self, b: &mut Builder, kind: Atomic, wide: bool, data: &[Value]) -> Values {
        if !wide {
            let index = self.index(b, 0, Value::TRUE);
            return [b.atomic(kind, self.resource, self.guard, index, data)][..].into();
        }
        self.require(b, 2);
        let index = self.index(b, 0, Value::TRUE);
        let operands: Values = data.chunks(2).map(|halves| b.pack(halves[0], halves[1])).collect();
        let old = b.atomic(kind, self.resource, self.guard, index, &operands);
        [b.low(old), b.high(old)][..].into()
    }
}

/// `word` shifted by 32 minus `shift`, which is nothing if `shift` is zero.
fn overflow(b: &mut Builder, op: Op, word: Value, shift: Value) -> Value {
    let (one, rest) = (b.u32(1), b.xor_imm(shift, 31));
    let started = b.pure(op, &[word, one]);
    b.pure(op, &[started, rest])
}

fn narrow(b: &mut Builder, half: bool, numeric: Numeric, value: Value) -> Value {
    if half && !matches!(numeric, Numeric::Uint | Numeric::Sint) { b.f_to_half(value) } else { value }
}

fn widen(b: &mut Builder, half: bool, numeric: Numeric, value: Value) -> Value {
    match numeric {
        _ if !half => value,
        Numeric::Uint => b.field(value, 0, 16),
        Numeric::Sint => b.signed_field(value, 0, 16),
        _ => b.half_to_f(value),
    }
}
