//! A warp's variables and condition codes: loading operands (2.X.4.2) and writing results (2.X.4.3).

use std::array::from_fn;

use crate::Result;
use crate::program::{Base, Destination, Index, Operand, Place, Rule, Test, Type};

pub(crate) const LANES: usize = 32;
/// Stands for a value that the specifications leave undefined.
pub(crate) const UNDEFINED: u64 = 0xcdcd_cdcd_cdcd_cdcd;

/// One component in every lane. A 32-bit value has zeros above it.
pub(crate) type Lanes = [u64; LANES];

pub(crate) fn lanes_of(mask: u32) -> impl Iterator<Item = usize> {
    (0..LANES).filter(move |lane| mask >> lane & 1 == 1)
}

fn mask_where(values: &Lanes, holds: impl Fn(u64) -> bool) -> u32 {
    (0..LANES).fold(0, |mask, lane| mask | u32::from(holds(values[lane])) << lane)
}

impl Type {
    pub fn all_ones(self) -> u64 {
        if self.is_long { u64::MAX } else { u32::MAX.into() }
    }

    pub fn sign_bit(self) -> u64 {
        self.all_ones() ^ self.all_ones() >> 1
    }

    pub fn signed(self, bits: u64) -> i64 {
        if self.is_long { bits as i64 } else { (bits as i32).into() }
    }

    pub fn real(self, bits: u64) -> f64 {
        if self.is_long { f64::from_bits(bits) } else { f32::from_bits(bits as u32).into() }
    }

    pub fn real_bits(self, real: f64) -> u64 {
        if self.is_long { real.to_bits() } else { (real as f32).to_bits().into() }
    }

    /// A value of this type, in the same base type of another size.
    fn resize(self, bits: u64, is_long: bool) -> u64 {
        let other = self.with_length(is_long);
        match self.base {
            Base::Float => other.real_bits(self.real(bits)),
            Base::Signed => self.signed(bits) as u64 & other.all_ones(),
            Base::Unsigned => bits & other.all_ones(),
        }
    }

    fn negate(self, bits: u64) -> u64 {
        if self.base == Base::Float { bits ^ self.sign_bit() } else { bits.wrapping_neg() & self.all_ones() }
    }

    pub fn absolute(self, bits: u64) -> u64 {
        if self.base != Base::Unsigned && bits & self.sign_bit() != 0 { self.negate(bits) } else { bits }
    }
}

pub(crate) struct Registers<'a> {
    are_long: &'a [bool],
    pub vectors: Vec<[Lanes; 4]>,
    /// For each component, the lanes in which the last result was zero.
    zeros: [u32; 4],
}

impl<'a> Registers<'a> {
    pub fn new(are_long: &'a [bool]) -> Self {
        Registers { are_long, vectors: vec![[[0; LANES]; 4]; are_long.len()], zeros: [0; 4] }
    }

    pub fn forget(&mut self) {
        for (vector, &is_long) in self.vectors.iter_mut().zip(self.are_long) {
            *vector = [[UNDEFINED & Type::U32.with_length(is_long).all_ones(); LANES]; 4];
        }
    }

    pub fn index(&self, index: Index, lane: usize) -> i64 {
        let relative =
            index.relative.map_or(0, |(vector, component)| self.vectors[vector][component][lane] as i32);
        i64::from(relative) + i64::from(index.offset)
    }

    fn element(&self, first: usize, length: usize, index: Index, lane: usize) -> Option<usize> {
        usize::try_from(self.index(index, lane)).ok().filter(|&at| at < length).map(|at| first + at)
    }

    #[inline]
    pub fn read(&self, operand: &Operand, component: usize) -> Lanes {
        let (ty, component) = (operand.ty, operand.swizzle[component]);
        let (mut values, is_long) = match operand.place {
            Place::Constant(vector) => ([vector[component]; LANES], ty.is_long),
            Place::Vector(vector) => (self.vectors[vector][component], self.are_long[vector]),
            Place::Element { first, length, index } => {
                let read = |lane| {
                    self.element(first, length, index, lane).map(|at| self.vectors[at][component][lane])
                };
                (from_fn(|lane| read(lane).unwrap_or(UNDEFINED >> 32)), self.are_long[first])
            }
        };
        if is_long != ty.is_long {
            values = values.map(|bits| ty.with_length(is_long).resize(bits, ty.is_long));
        }
        if operand.negates {
            values = values.map(|bits| ty.negate(bits));
        }
        if let Some(negates) = operand.absolute {
            values =
                values.map(|bits| if negates { ty.negate(ty.absolute(bits)) } else { ty.absolute(bits) });
        }
        values
    }

    /// The lanes in which a test passes for one component.
    pub fn passes(&self, test: Option<Test>, component: usize) -> u32 {
        test.map_or(u32::MAX, |test| match test.rule {
            Rule::Equal => self.zeros[test.swizzle[component]],
            Rule::NotEqual => !self.zeros[test.swizzle[component]],
            Rule::True => u32::MAX,
            Rule::False => 0,
        })
    }

    /// Writes one component in the lanes of `mask`.
    #[inline]
    pub fn write(
        &mut self,
        to: &Destination,
        component: usize,
        values: &mut Lanes,
        mask: u32,
        sets_codes: bool,
    ) -> Result<()> {
        let (Place::Vector(first) | Place::Element { first, .. }) = to.place else {
            return Err("a constant is written".into());
        };
        let is_long = self.are_long[first];
        if is_long != to.ty.is_long {
            *values = values.map(|bits| to.ty.resize(bits, is_long));
        }
        if sets_codes {
            let ty = to.ty.with_length(is_long);
            let ignored = if ty.base == Base::Float { ty.sign_bit() } else { 0 };
            self.zeros[component] =
                self.zeros[component] & !mask | mask_where(values, |bits| bits & !ignored == 0) & mask;
        }
        match to.place {
            Place::Element { first, length, index } => {
                for lane in lanes_of(mask) {
                    let at = self
                        .element(first, length, index, lane)
                        .ok_or("an array is written out of bounds")?;
                    self.vectors[at][component][lane] = values[lane];
                }
            }
            _ if mask == u32::MAX => self.vectors[first][component] = *values,
            _ => lanes_of(mask).for_each(|lane| self.vectors[first][component][lane] = values[lane]),
        }
        Ok(())
    }
}
