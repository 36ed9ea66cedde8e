//! Binary decision diagrams with complement edges, for reasoning about one lane's Booleans.
//!
//! Newer atoms sit nearer the root, so that joining a fresh condition to a long history is cheap.
//! No operation takes more than a fixed number of steps: past that it gives [`Bdd::UNKNOWN`].

use std::ops::Not;

use rustc_hash::FxHashMap;

const MAX_STEPS: u32 = 512;
const CACHE_SIZE: usize = 1 << 8;

/// A node's number, doubled, plus one if it is complemented.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) struct Bdd(u32);

impl Bdd {
    pub(super) const FALSE: Bdd = Bdd(0);
    pub(super) const TRUE: Bdd = Bdd(1);
    /// Any function, and not the same one twice.
    pub(super) const UNKNOWN: Bdd = Bdd(u32::MAX);

    pub(super) fn constant(value: bool) -> Bdd {
        Bdd(value.into())
    }

    pub(super) fn unknown_as(self, fallback: Bdd) -> Bdd {
        if self == Bdd::UNKNOWN { fallback } else { self }
    }
}

impl Not for Bdd {
    type Output = Bdd;

    fn not(self) -> Bdd {
        if self == Bdd::UNKNOWN { self } else { Bdd(self.0 ^ 1) }
    }
}

#[derive(Clone, Copy)]
struct Node {
    /// Atoms count from 1; the terminal has 0.
    atom: u32,
    low: Bdd,
    high: Bdd,
    height: u32,
}

pub(super) struct Diagrams {
    nodes: Vec<Node>,
    unique: FxHashMap<(u32, Bdd, Bdd), Bdd>,
    conjunctions: Vec<(Bdd, Bdd, Bdd)>,
    atoms: u32,
    steps: u32,
}

impl Diagrams {
    pub(super) fn new() -> Self {
        Diagrams {
            nodes: vec![Node { atom: 0, low: Bdd::FALSE, high: Bdd::FALSE, height: 0 }],
            unique: FxHashMap::default(),
            conjunctions: Vec::new(),
            atoms: 0,
            steps: 0,
        }
    }

    pub(super) fn atom(&mut self) -> Bdd {
        self.atoms += 1;
        self.node(self.atoms, Bdd::FALSE, Bdd::TRUE)
    }

    pub(super) fn atom_count(&self) -> u32 {
        self.atoms
    }

    /// The most atoms that one evaluation reads.
    pub(super) fn height(&self, f: Bdd) -> u32 {
        self.nodes.get(f.0 as usize / 2).map_or(u32::MAX, |node| node.height)
    }

    #[inline]
    pub(super) fn and(&mut self, f: Bdd, g: Bdd) -> Bdd {
        self.steps = 0;
        self.conjoin(f, g)
    }

    #[inline]
    pub(super) fn or(&mut self, f: Bdd, g: Bdd) -> Bdd {
        !self.and(!f, !g)
    }

    pub(super) fn select(&mut self, condition: Bdd, accept: Bdd, reject: Bdd) -> Bdd {
        if accept == reject {
            return accept;
        }
        let (accept, reject) = (self.and(condition, accept), self.and(!condition, reject));
        self.or(accept, reject)
    }

    pub(super) fn xor(&mut self, f: Bdd, g: Bdd) -> Bdd {
        self.select(f, !g, g)
    }

    /// Whether `f` and `g` are shown never to hold together.
    #[inline]
    pub(super) fn excludes(&mut self, f: Bdd, g: Bdd) -> bool {
        self.and(f, g) == Bdd::FALSE
    }

    /// The value of `f` wherever `given` holds, if it has only one.
    #[inline]
    pub(super) fn decide(&mut self, f: Bdd, given: Bdd) -> Option<bool> {
        if f <= Bdd::TRUE {
            return Some(f == Bdd::TRUE);
        }
        match self.and(f, given) {
            Bdd::FALSE => Some(false),
            Bdd::UNKNOWN => None,
            both => (both == given).then_some(true),
        }
    }

    /// `f`, or the constant that it is wherever `given` holds.
    pub(super) fn narrow(&mut self, f: Bdd, given: Bdd) -> Bdd {
        self.decide(f, given).map_or(f, Bdd::constant)
    }

    pub(super) fn agree(&mut self, f: Bdd, g: Bdd, given: Bdd) -> bool {
        f != Bdd::UNKNOWN
            && (f == g || {
                let difference = self.xor(f, g);
                self.excludes(difference, given)
            })
    }

    /// Whether some values of the atoms after the first `kept` make `f` true.
    pub(super) fn forget_after(&mut self, f: Bdd, kept: u32) -> Bdd {
        self.steps = 0;
        self.quantify(f, kept)
    }

    fn quantify(&mut self, f: Bdd, kept: u32) -> Bdd {
        self.steps += 1;
        if f == Bdd::UNKNOWN || self.steps > MAX_STEPS {
            return Bdd::UNKNOWN;
        }
        let atom = self.nodes[f.0 as usize / 2].atom;
        if atom <= kept {
            return f;
        }
        let (low, high) = self.cofactors(f, atom);
        let (low, high) = (self.quantify(low, kept), self.quantify(high, kept));
        !self.conjoin(!low, !high)
    }

    fn cofactors(&self, f: Bdd, atom: u32) -> (Bdd, Bdd) {
        let node = self.nodes[f.0 as usize / 2];
        if node.atom == atom { (Bdd(node.low.0 ^ f.0 & 1), Bdd(node.high.0 ^ f.0 & 1)) } else { (f, f) }
    }

    fn conjoin(&mut self, f: Bdd, g: Bdd) -> Bdd {
        let (f, g) = (f.min(g), f.max(g));
        match f {
            Bdd::FALSE => return f,
            Bdd::TRUE => return g,
            _ if f == g || g == Bdd::UNKNOWN => return g,
            _ if f == !g => return Bdd::FALSE,
            _ => {}
        }
        let slot = (f.0.wrapping_mul(0x9e37_79b1).wrapping_add(g.0.wrapping_mul(0x85eb_ca6b)) >> 16) as usize
            % CACHE_SIZE;
        if self.conjunctions.is_empty() {
            self.conjunctions = vec![(Bdd::FALSE, Bdd::FALSE, Bdd::FALSE); CACHE_SIZE];
        }
        let (cached_f, cached_g, cached) = self.conjunctions[slot];
        if (cached_f, cached_g) == (f, g) {
            return cached;
        }
        self.steps += 1;
        if self.steps > MAX_STEPS {
            return Bdd::UNKNOWN;
        }
        let atom = self.nodes[f.0 as usize / 2].atom.max(self.nodes[g.0 as usize / 2].atom);
        let ((f_low, f_high), (g_low, g_high)) = (self.cofactors(f, atom), self.cofactors(g, atom));
        let (low, high) = (self.conjoin(f_low, g_low), self.conjoin(f_high, g_high));
        if low == Bdd::UNKNOWN || high == Bdd::UNKNOWN {
            return Bdd::UNKNOWN;
        }
        let result = self.node(atom, low, high);
        self.conjunctions[slot] = (f, g, result);
        result
    }

    fn node(&mut self, atom: u32, low: Bdd, high: Bdd) -> Bdd {
        if low == high {
            return low;
        }
        // One of the two equivalent forms is stored: the one whose low edge is plain.
        let flip = low.0 & 1;
        let (low, high) = (Bdd(low.0 ^ flip), Bdd(high.0 ^ flip));
        let height = self.height(low).max(self.height(high)) + 1;
        let plain = *self.unique.entry((atom, low, high)).or_insert_with(|| {
            self.nodes.push(Node { atom, low, high, height });
            Bdd((self.nodes.len() as u32 - 1) * 2)
        });
        Bdd(plain.0 ^ flip)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn diagrams_are_equal_exactly_when_truth_tables_are() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut diagrams = Diagrams::new();
        let mut pool: Vec<(Bdd, u16)> =
            [0xaaaa, 0xcccc, 0xf0f0, 0xff00].map(|table| (diagrams.atom(), table)).into();
        for _ in 0..600 {
            let [(f, x), (g, y), (h, z)] = [(); 3].map(|()| pool[random.usize(..pool.len())]);
            pool.push(match random.u8(..5) {
                4 => (diagrams.forget_after(f, 2), ((x | x >> 4 | x >> 8 | x >> 12) & 15) * 0x1111),
                0 => (diagrams.and(f, !g), x & !y),
                1 => (diagrams.or(f, g), x | y),
                2 => (diagrams.xor(f, g), x ^ y),
                _ => (diagrams.select(f, g, h), x & y | !x & z),
            });
        }
        for (f, x) in &pool {
            assert!(pool.iter().all(|(g, y)| (f == g) == (x == y)));
        }
    }

    #[test]
    fn an_operation_that_grows_too_large_is_unknown() {
        let mut diagrams = Diagrams::new();
        let atoms: Vec<Bdd> = (0..60).map(|_| diagrams.atom()).collect();
        let sum = (0..30).fold(Bdd::FALSE, |sum, n| {
            let product = diagrams.and(atoms[n], atoms[n + 30]);
            diagrams.or(sum, product)
        });
        assert_eq!(sum, Bdd::UNKNOWN);
        assert_eq!(diagrams.decide(sum, Bdd::TRUE), None);
        assert_eq!(diagrams.and(sum, Bdd::FALSE), Bdd::FALSE);
    }
}
