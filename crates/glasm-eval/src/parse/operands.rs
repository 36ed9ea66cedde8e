//! Operands, results and condition code tests.

use super::tokens::int;
use super::{Class, Parser, Variable, require};
use crate::Result;
use crate::program::{Base, Destination, Index, Operand, Place, Rule, Space, Test, Type};

const UNSWIZZLED: [usize; 4] = [0, 1, 2, 3];

/// Letters from one of the two sets, as numbers.
fn components(letters: &str) -> Result<Vec<usize>> {
    let within = |set: &str| letters.chars().map(|letter| set.find(letter)).collect::<Option<Vec<_>>>();
    let found = within("xyzw").or_else(|| within("rgba")).filter(|found| !found.is_empty());
    found.ok_or_else(|| format!("`{letters}` are not components"))
}

fn number(token: &str, is_negative: bool, ty: Type) -> Result<u64> {
    let invalid = || format!("`{token}` is not a constant of the type {ty:?}");
    let width = if ty.is_long { 64 } else { 32 };
    if ty.base == Base::Float {
        let digits = int(token).map_or(token.to_owned(), |whole| whole.to_string());
        let bits = match ty.is_long {
            _ if !digits.starts_with(|first: char| first.is_ascii_digit() || first == '.') => None,
            true => digits.parse().ok().map(f64::to_bits),
            false => digits.parse().ok().map(|single: f32| single.to_bits().into()),
        };
        return Ok(bits.ok_or_else(invalid)? | u64::from(is_negative) << (width - 1));
    }
    let largest = u64::MAX >> (64 - width + u32::from(ty.base == Base::Signed));
    let magnitude = int(token).filter(|&magnitude| magnitude <= largest).ok_or_else(invalid)?;
    match is_negative {
        true if ty.base == Base::Unsigned => Err(invalid()),
        true => Ok(magnitude.wrapping_neg() & u64::MAX >> (64 - width)),
        false => Ok(magnitude),
    }
}

impl Parser<'_> {
    /// Tells whether an `<optSign>` is a minus.
    pub(super) fn sign(&mut self) -> bool {
        !self.tokens.eat("+") && self.tokens.eat("-")
    }

    pub(super) fn scalar_suffix(&mut self) -> Result<usize> {
        self.tokens.expect(".")?;
        match components(self.tokens.take())?[..] {
            [component] => Ok(component),
            _ => Err("a scalar has one component".into()),
        }
    }

    fn swizzle_suffix(&mut self) -> Result<[usize; 4]> {
        if !self.tokens.eat(".") {
            return Ok(UNSWIZZLED);
        }
        match components(self.tokens.take())?[..] {
            [component] => Ok([component; 4]),
            [x, y, z, w] => Ok([x, y, z, w]),
            _ => Err("a swizzle has one component or four".into()),
        }
    }

    pub(super) fn operand(&mut self, ty: Type, is_scalar: bool) -> Result<Operand> {
        let mut negates = self.sign();
        let absolute = self.tokens.eat("|").then(|| std::mem::replace(&mut negates, self.sign()));
        let first = self.tokens.ahead(0);
        if first.starts_with(|first: char| first.is_ascii_digit() || first == '.') {
            let place = Place::Constant([number(self.tokens.take(), negates, ty)?; 4]);
            absolute.map_or(Ok(()), |_| self.tokens.expect("|"))?;
            return Ok(Operand { place, ty, swizzle: UNSWIZZLED, negates: false, absolute });
        }
        let place = if self.tokens.eat("{") { self.constant_vector(ty)? } else { self.source(ty)? };
        let swizzle = if is_scalar { [self.scalar_suffix()?; 4] } else { self.swizzle_suffix()? };
        absolute.map_or(Ok(()), |_| self.tokens.expect("|"))?;
        Ok(Operand { place, ty, swizzle, negates, absolute })
    }

    fn constant_vector(&mut self, ty: Type) -> Result<Place> {
        let mut vector = [0, 0, 0, number("1", false, ty)?];
        for (position, component) in vector.iter_mut().enumerate() {
            if position == 0 || self.tokens.eat(",") {
                let is_negative = self.sign();
                *component = number(self.tokens.take(), is_negative, ty)?;
            }
        }
        self.tokens.expect("}")?;
        Ok(Place::Constant(vector))
    }

    fn source(&mut self, ty: Type) -> Result<Place> {
        let (class, place) = self.place()?;
        require(class != Class::Result, "a result cannot be read")?;
        if let (Class::Input, Place::Vector(vector), false) = (class, place, ty.base == Base::Float) {
            let mut inputs = self.program.inputs.iter().filter(|input| input.vector == vector);
            let is_blended =
                inputs.any(|input| input.name.starts_with("fragment.attrib") && !input.interpolation.is_flat);
            require(!is_blended, "an integer attribute must be FLAT")?;
        }
        Ok(place)
    }

    fn place(&mut self) -> Result<(Class, Place)> {
        let name = self.tokens.ahead(0);
        let Some(Variable::Vectors { class, vectors, is_array }) = self.variables.get(name) else {
            let (class, vectors) = self.binding(false)?;
            return Ok((class, Place::Vector(vectors[0])));
        };
        let (class, first, length) = (*class, vectors[0], vectors.len());
        self.tokens.take();
        if !is_array {
            return Ok((class, Place::Vector(first)));
        } else if int(self.tokens.ahead(1)).is_some() {
            return Ok((class, Place::Vector(vectors[self.tokens.subscript(length as u32)? as usize])));
        }
        let index = self.index()?;
        require(class == Class::Temporary && (index.offset as usize) < length, "this cannot be indexed so")?;
        Ok((class, Place::Element { first, length, index }))
    }

    /// An `<addrUseS>`: a temporary's vector and component.
    pub(super) fn address(&mut self) -> Result<(usize, usize)> {
        match self.variables.get(self.tokens.take()) {
            Some(Variable::Vectors { class: Class::Temporary, vectors, is_array: false }) => {
                Ok((vectors[0], self.scalar_suffix()?))
            }
            _ => Err("an address is a component of a temporary".into()),
        }
    }

    fn index(&mut self) -> Result<Index> {
        self.tokens.expect("[")?;
        let relative = if int(self.tokens.ahead(0)).is_some() { None } else { Some(self.address()?) };
        let offset = if relative.is_none() || self.tokens.eat("+") { self.tokens.int()? } else { 0 };
        self.tokens.expect("]")?;
        Ok(Index { relative, offset })
    }

    /// `letter` is from [`Row::operands`](crate::opcodes::Row::operands).
    pub(super) fn memory(&mut self, letter: char) -> Result<(Space, Index)> {
        match (letter, self.variables.get(self.tokens.take())) {
            ('C', Some(&Variable::Memory(space @ Space::Parameter(_))))
            | ('B', Some(&Variable::Memory(space @ Space::Storage(_))))
            | ('S', Some(&Variable::Memory(space @ Space::Shared))) => Ok((space, self.index()?)),
            _ => Err("this is not the instruction's kind of memory".into()),
        }
    }

    pub(super) fn destination(&mut self, ty: Type) -> Result<Destination> {
        let (class, place) = self.place()?;
        require(class != Class::Input, "an attribute or a parameter cannot be written")?;
        let written = if self.tokens.eat(".") { components(self.tokens.take())? } else { UNSWIZZLED.into() };
        require(written.is_sorted_by(|a, b| a < b), "a write mask is in the order xyzw")?;
        Ok(Destination { place, ty, mask: written.iter().map(|component| 1 << component).sum() })
    }

    pub(super) fn test(&mut self) -> Result<Test> {
        let rule = match self.tokens.take() {
            "EQ" | "EQ0" => Rule::Equal,
            "NE" | "NE0" => Rule::NotEqual,
            "TR" | "TR0" => Rule::True,
            "FL" | "FL0" => Rule::False,
            other => return Err(format!("`{other}` is not a known test")),
        };
        Ok(Test { rule, swizzle: self.swizzle_suffix()? })
    }

    pub(super) fn optional_test(&mut self) -> Result<Option<Test>> {
        if !self.tokens.eat("(") {
            return Ok(None);
        }
        let test = self.test()?;
        self.tokens.expect(")")?;
        Ok(Some(test))
    }
}
