//! Makes nodes, sharing those that are alike, and spelling each operation as a person would.

use smallvec::SmallVec;

use super::Importer;
use crate::graph::{Id, Mobility, ROOT};
use crate::operation::{Function, Kind, Op, Ty};

pub(super) const SIGN: u32 = 1 << 31;

/// What is known of a word, as an unsigned number.
#[derive(Clone, Copy)]
pub(super) struct Bits {
    pub max: u32,
    /// How many of the lowest bits are zero.
    pub zeros: u32,
}

const UNKNOWN: Bits = Bits { max: u32::MAX, zeros: 0 };

impl Importer<'_> {
    /// A new node, which is shared with none.
    pub(super) fn pinned(
        &mut self,
        op: Op,
        ty: impl Into<Ty>,
        takes: Kind,
        args: &[Id],
        mobility: Mobility,
    ) -> Id {
        let is_global = op.is_leaf() || matches!(op, Op::Swizzle(_)) && self.graph[args[0]].op.is_leaf();
        let id = self.graph.add(op, ty, takes, args, if is_global { ROOT } else { self.block });
        self.graph[id].mobility = mobility;
        self.bits.push(self.derive_bits(id));
        id
    }

    pub(super) fn node(&mut self, op: Op, ty: impl Into<Ty>, takes: Kind, args: &[Id]) -> Id {
        let ty = ty.into();
        let mut key = (op, ty.kind, takes, SmallVec::from_slice(args));
        if op.commutes() {
            key.3.sort_unstable();
        }
        if let Some(&id) = self.known.get(&key).filter(|&&id| self.is_open[self.graph[id].home as usize]) {
            return id;
        }
        let id = match *args {
            [x, y] if op.commutes() && self.graph.constant(x).is_some() => {
                self.pinned(op, ty, takes, &[y, x], Mobility::Free)
            }
            _ => self.pinned(op, ty, takes, args, Mobility::Free),
        };
        self.known.insert(key, id);
        id
    }

    /// An operation whose operands and result are of one kind.
    pub(super) fn plain(&mut self, op: Op, kind: Kind, args: &[Id]) -> Id {
        self.node(op, kind, kind, args)
    }

    pub(super) fn call(&mut self, function: Function, args: &[Id]) -> Id {
        self.plain(Op::Call(function), Kind::Float, args)
    }

    pub(super) fn constant(&mut self, kind: Kind, bits: u64) -> Id {
        self.plain(Op::Constant(bits), kind, &[])
    }

    pub(super) fn word(&mut self, word: u32) -> Id {
        self.constant(Kind::Word, word.into())
    }

    pub(super) fn float(&mut self, number: f32) -> Id {
        self.word(number.to_bits())
    }

    /// A scalar or a vector of a stated kind.
    pub(super) fn typed(&mut self, kind: Kind, components: &[Id]) -> Id {
        self.node(Op::Construct, kind.times(components.len()), kind, components)
    }

    pub(super) fn lane(&mut self, vector: Id, lane: u8) -> Id {
        let Ty { kind, width } = self.graph[vector].ty;
        if width == 1 {
            vector
        } else {
            self.plain(Op::Swizzle([lane].into_iter().collect()), kind, &[vector])
        }
    }

    pub(super) fn bits(&self, id: Id) -> Bits {
        self.bits[id.index()]
    }

    fn derive_bits(&self, id: Id) -> Bits {
        let node = &self.graph[id];
        let of = |index: usize| self.bits(node.args[index]);
        let count = || self.graph.word(node.args[1]).map(|count| count & 31);
        let (max, zeros) = match (node.op, node.takes) {
            (Op::Constant(bits), _) => (bits as u32, (bits as u32).trailing_zeros()),
            (Op::Select, Kind::Word) => (of(1).max.max(of(2).max), of(1).zeros.min(of(2).zeros)),
            (_, takes) if !takes.is_integer() => return UNKNOWN,
            (Op::And, _) => (of(0).max.min(of(1).max), of(0).zeros.max(of(1).zeros)),
            (Op::Or | Op::Xor, _) => (
                u32::MAX.unbounded_shr((of(0).max | of(1).max).leading_zeros()),
                of(0).zeros.min(of(1).zeros),
            ),
            (Op::Add, _) => (of(0).max.saturating_add(of(1).max), of(0).zeros.min(of(1).zeros)),
            (Op::Mul, _) => (of(0).max.saturating_mul(of(1).max), (of(0).zeros + of(1).zeros).min(32)),
            (Op::Shl, _) => match count() {
                Some(count) => (of(0).max.saturating_mul(1 << count), (of(0).zeros + count).min(32)),
                None => return UNKNOWN,
            },
            (Op::Shr, Kind::Uint) => match count() {
                Some(count) => (of(0).max >> count, of(0).zeros.saturating_sub(count)),
                None => (of(0).max, 0),
            },
            (Op::Div, Kind::Uint) => (of(0).max / self.graph.word(node.args[1]).unwrap_or(1).max(1), 0),
            (Op::Rem, Kind::Uint) => (of(1).max.saturating_sub(1), 0),
            (Op::Call(Function::Min), Kind::Uint) => (of(0).max.min(of(1).max), 0),
            _ => return UNKNOWN,
        };
        Bits { max, zeros }
    }

    /// The other operand and the constant, if `id` is an `op` on integers that ends with one.
    pub(super) fn with_constant(&self, id: Id, op: Op) -> Option<(Id, u32)> {
        let [x, y] = self.graph.operands(id, op).filter(|_| self.graph[id].takes.is_integer())?;
        Some((x, self.graph.word(y)?))
    }

    /// `id` as a multiple of something, by a shift or a product.
    pub(super) fn as_multiple(&self, id: Id) -> Option<(Id, u32)> {
        let shifted = self.with_constant(id, Op::Shl).map(|(x, count)| (x, 1 << (count & 31)));
        shifted.or_else(|| self.with_constant(id, Op::Mul))
    }

    pub(super) fn times(&mut self, x: Id, factor: u32) -> Id {
        let constant = self.word(factor);
        if factor == 1 { x } else { self.plain(Op::Mul, Kind::Integer, &[x, constant]) }
    }

    pub(super) fn plus(&mut self, x: Id, addend: u32) -> Id {
        if let Some(word) = self.graph.word(x) {
            return self.word(word.wrapping_add(addend));
        }
        let constant = self.word(addend);
        if addend == 0 { x } else { self.plain(Op::Add, Kind::Integer, &[x, constant]) }
    }

    pub(super) fn not(&mut self, x: Id) -> Id {
        self.graph.operands(x, Op::Not).map_or_else(|| self.plain(Op::Not, Kind::Bool, &[x]), |[inner]| inner)
    }

    pub(super) fn select(&mut self, condition: Id, accept: Id, reject: Id, kind: Kind) -> Id {
        let (condition, accept, reject) = match self.graph.operands(condition, Op::Not) {
            Some([inner]) => (inner, reject, accept),
            None => (condition, accept, reject),
        };
        if let Some(&(_, holds)) = self.facts.iter().find(|fact| fact.0 == condition) {
            return if holds { accept } else { reject };
        }
        let side = |arm: Id, index: usize| match self.graph.operands::<3>(arm, Op::Select) {
            Some(inner) if inner[0] == condition => inner[index],
            _ => arm,
        };
        let (accept, reject) = (side(accept, 1), side(reject, 2));
        let constants = [condition, accept, reject].map(|id| self.graph.constant(id));
        match (kind, constants) {
            _ if accept == reject => accept,
            (_, [Some(bit), ..]) => [reject, accept][usize::from(bit != 0)],
            (Kind::Bool, [_, Some(1), Some(0)]) => condition,
            (Kind::Bool, [_, Some(0), Some(1)]) => self.not(condition),
            (Kind::Bool, [_, Some(1), _]) => self.plain(Op::Or, kind, &[condition, reject]),
            (Kind::Bool, [_, _, Some(0)]) => self.plain(Op::And, kind, &[condition, accept]),
            (Kind::Bool, [_, Some(_), _]) => {
                let otherwise = self.not(condition);
                self.plain(Op::And, kind, &[otherwise, reject])
            }
            (Kind::Bool, [_, _, Some(_)]) => {
                let otherwise = self.not(condition);
                self.plain(Op::Or, kind, &[otherwise, accept])
            }
            _ if let Some(texel) = self.fetch(condition, accept, reject) => texel,
            _ if self.is_capped_fraction(condition, accept, reject) => reject,
            _ if let Some(product) = self.legacy_product(condition, accept, reject) => product,
            _ => self.plain(Op::Select, kind, &[condition, accept, reject]),
        }
    }

    /// What `id` negates, if it is a negation.
    pub(super) fn negated(&self, id: Id) -> Option<Id> {
        self.graph.operands(id, Op::Neg).filter(|_| self.graph[id].takes == Kind::Word).map(|[inner]| inner)
    }

    /// Of a binary32, as are the rest. The sign of an integer may be flipped this way too.
    pub(super) fn negate(&mut self, x: Id) -> Id {
        match (self.graph.word(x), self.negated(x)) {
            (Some(bits), _) => self.word(bits ^ SIGN),
            (_, Some(inner)) => inner,
            _ => self.plain(Op::Neg, Kind::Word, &[x]),
        }
    }

    pub(super) fn add(&mut self, x: Id, y: Id) -> Id {
        match (self.negated(x), self.negated(y)) {
            (Some(x), Some(y)) if !self.is_strict => {
                let sum = self.add(x, y);
                self.negate(sum)
            }
            (_, Some(y)) if self.graph.word(x).is_some() || self.negated(x).is_none() => {
                self.difference(x, y)
            }
            (Some(x), None) => self.difference(y, x),
            _ => self.mix(x, y).unwrap_or_else(|| self.plain(Op::Add, Kind::Float, &[x, y])),
        }
    }

    pub(super) fn subtract(&mut self, x: Id, y: Id) -> Id {
        let y = self.negate(y);
        self.add(x, y)
    }

    fn difference(&mut self, x: Id, y: Id) -> Id {
        match self.graph.operands(y, Op::Call(Function::Floor)) {
            Some([floored]) if floored == x && !self.is_strict => self.call(Function::Fract, &[x]),
            _ => self.sign_of_tests(x, y).unwrap_or_else(|| self.plain(Op::Sub, Kind::Float, &[x, y])),
        }
    }

    /// Signs move outwards, where a sum can take them in.
    pub(super) fn multiply(&mut self, x: Id, y: Id) -> Id {
        let (x, y) = if self.graph.word(x).is_some() { (y, x) } else { (x, y) };
        let (bare_x, bare_y) = (self.negated(x), self.negated(y));
        if let (Some(x), Some(bits)) = (bare_x, self.graph.word(y)) {
            let y = self.word(bits ^ SIGN);
            return self.product(x, y);
        }
        let product = self.product(bare_x.unwrap_or(x), bare_y.unwrap_or(y));
        if bare_x.is_some() == bare_y.is_some() { product } else { self.negate(product) }
    }

    fn product(&mut self, x: Id, y: Id) -> Id {
        if let (Some(x), Some(y)) = (self.graph.float(x), self.graph.float(y)) {
            return self.float(x * y);
        }
        let idiom = if self.is_strict { None } else { self.product_idiom(x, y) };
        idiom.unwrap_or_else(|| self.plain(Op::Mul, Kind::Float, &[x, y]))
    }
}
