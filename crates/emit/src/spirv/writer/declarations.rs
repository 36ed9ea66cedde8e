//! Types and constants, each declared once.

use rspirv::spirv::{Capability, Decoration, Op, StorageClass};
use smallvec::smallvec;

use super::encoding::{encode, encode_short, encode_with_text, padded};
use super::{Id, Kind, Words, Writer};

impl Writer {
    /// A type that equals no other, so that it can be decorated.
    #[inline]
    pub fn distinct_type(&mut self, op: Op, operands: &[u32]) -> Id {
        let id = self.id();
        match padded(operands) {
            Some(([x, y, z], unused)) => encode_short(&mut self.globals, op, [0, id, x, y, z], unused),
            None => encode(&mut self.globals, op, &[id], operands),
        }
        id
    }

    /// A block whose one member starts at a byte offset.
    pub fn block_type(&mut self, name: &str, member: Id, offset: u32) -> Id {
        let block = self.distinct_type(Op::TypeStruct, &[member]);
        self.name(block, name);
        encode_with_text(&mut self.names, Op::MemberName, &[block, 0], "words");
        self.decorate(block, Decoration::Block, &[]);
        encode(&mut self.decorations, Op::MemberDecorate, &[block, 0], &[Decoration::Offset as u32, offset]);
        block
    }

    /// Declares a type, or with `ty` a constant, unless an equal one exists.
    fn declare(&mut self, op: Op, ty: Option<Id>, operands: &[u32]) -> Id {
        let next = self.last_id + 1;
        let id = match padded(operands).filter(|_| ty.is_none()) {
            Some(([x, y, z], unused)) => {
                let key = [op as u32 | (unused as u32) << 16, x, y, z];
                let key = key.into_iter().fold(0, |key, word| key << 32 | u128::from(word));
                *self.short_declarations.entry(key).or_insert(next)
            }
            None => {
                let mut key: Words = smallvec![op as u32];
                ty.iter().chain(operands).for_each(|&word| key.push(word));
                *self.declarations.entry(key).or_insert(next)
            }
        };
        if id == next {
            self.last_id = id;
            match ty {
                Some(ty) => encode(&mut self.globals, op, &[ty, id], operands),
                None => encode(&mut self.globals, op, &[id], operands),
            }
        }
        id
    }

    pub fn shared_type(&mut self, op: Op, operands: &[u32]) -> Id {
        self.declare(op, None, operands)
    }

    #[inline]
    pub fn ty(&mut self, kind: Kind) -> Id {
        if self.scalars[kind as usize] == 0 {
            self.scalars[kind as usize] = self.declare_scalar(kind);
        }
        self.scalars[kind as usize]
    }

    #[cold]
    fn declare_scalar(&mut self, kind: Kind) -> Id {
        match kind {
            Kind::Bool => self.distinct_type(Op::TypeBool, &[]),
            Kind::Uint => self.distinct_type(Op::TypeInt, &[32, 0]),
            Kind::Int => self.distinct_type(Op::TypeInt, &[32, 1]),
            Kind::Float => self.distinct_type(Op::TypeFloat, &[32]),
            Kind::Pair => self.vector_type(Kind::Uint, 2),
            Kind::Double => {
                self.require(Capability::Float64);
                self.distinct_type(Op::TypeFloat, &[64])
            }
            Kind::Long => {
                self.require(Capability::Int64);
                self.distinct_type(Op::TypeInt, &[64, 0])
            }
        }
    }

    pub fn void_type(&mut self) -> Id {
        self.shared_type(Op::TypeVoid, &[])
    }

    /// With a count of one, the scalar itself.
    pub fn vector_type(&mut self, kind: Kind, count: usize) -> Id {
        let scalar = self.ty(kind);
        let Some(column) = count.checked_sub(2) else { return scalar };
        if self.vectors[kind as usize][column] == 0 {
            self.vectors[kind as usize][column] = self.distinct_type(Op::TypeVector, &[scalar, count as u32]);
        }
        self.vectors[kind as usize][column]
    }

    pub fn array_type(&mut self, element: Id, length: u32) -> Id {
        let length = self.uint(length);
        self.shared_type(Op::TypeArray, &[element, length])
    }

    pub fn pointer_type(&mut self, class: StorageClass, pointee: Id) -> Id {
        let next = self.last_id + 1;
        match *self.pointers.entry((class as u64) << 32 | u64::from(pointee)).or_insert(next) {
            id if id == next => self.distinct_type(Op::TypePointer, &[class as u32, pointee]),
            id => id,
        }
    }

    #[inline]
    pub fn constant(&mut self, kind: Kind, bits: u64) -> Id {
        match self.small_uints.get(bits as usize) {
            Some(&id @ 1..) if kind == Kind::Uint => id,
            _ => self.find_constant(kind, bits),
        }
    }

    #[inline(never)]
    fn find_constant(&mut self, kind: Kind, bits: u64) -> Id {
        let is_small = kind == Kind::Uint && bits < self.small_uints.len() as u64;
        if !is_small && let Some(&id) = self.constants.get(&(kind, bits)) {
            return id;
        }
        let halves = [bits as u32, (bits >> 32) as u32];
        let (op, operands, count) = match kind {
            Kind::Bool => (if bits == 0 { Op::ConstantFalse } else { Op::ConstantTrue }, halves, 0),
            Kind::Uint | Kind::Int | Kind::Float => (Op::Constant, halves, 1),
            Kind::Double | Kind::Long => (Op::Constant, halves, 2),
            Kind::Pair => (Op::ConstantComposite, halves.map(|half| self.uint(half)), 2),
        };
        let head = [self.ty(kind), self.id()];
        encode_short(&mut self.globals, op, [0, head[0], head[1], operands[0], operands[1]], 2 - count);
        if is_small {
            self.small_uints[bits as usize] = head[1];
        } else {
            self.constants.insert((kind, bits), head[1]);
        }
        head[1]
    }

    pub fn uint(&mut self, value: u32) -> Id {
        self.constant(Kind::Uint, value.into())
    }

    pub fn int(&mut self, value: i32) -> Id {
        self.constant(Kind::Int, (value as u32).into())
    }

    /// A `Float` or a `Double` that is zero or normal.
    pub fn real(&mut self, kind: Kind, value: f64) -> Id {
        let bits = if kind == Kind::Double { value.to_bits() } else { (value as f32).to_bits().into() };
        self.constant(kind, bits)
    }

    pub fn constant_vector(&mut self, kind: Kind, components: &[Id]) -> Id {
        let ty = self.vector_type(kind, components.len());
        self.declare(Op::ConstantComposite, Some(ty), components)
    }

    pub fn null(&mut self, ty: Id) -> Id {
        self.declare(Op::ConstantNull, Some(ty), &[])
    }
}
