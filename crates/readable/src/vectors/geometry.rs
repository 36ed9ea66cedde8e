//! Finds dot products, cross products and unit vectors, which are the surest signs of vectors.

use rustc_hash::FxHashMap;

use super::packs::{Pack, Packer, constructor_cost, is_distinct, sorted};
use crate::graph::{Id, Ids, Node};
use crate::operation::{Function, Kind, Op};

/// The most terms of a sum in which dot products are sought.
const MAX_TERMS: usize = 8;
/// The most differences of products with one factor that are tried as parts of a cross product.
const MAX_DIFFERENCES: usize = 16;

/// Two factors, in either order.
fn pair(x: Id, y: Id) -> [Id; 2] {
    [x.min(y), x.max(y)]
}

/// The operations on floats, by their operands.
pub(super) type Index = FxHashMap<(Op, Ids), Id>;

impl Packer<'_> {
    fn is_float(&self, id: Id, op: Op) -> bool {
        self.graph[id].op == op && self.graph[id].takes == Kind::Float && self.is_free(id)
    }

    pub(super) fn index(&self) -> Index {
        let is_wanted = |&&id: &&Id| matches!(self.graph[id].op, Op::Mul | Op::Call(Function::InverseSqrt));
        self.order
            .iter()
            .filter(is_wanted)
            .map(|&id| ((self.graph[id].op, sorted(&self.graph[id].args)), id))
            .collect()
    }

    /// The sums that are not just a part of another.
    pub(super) fn sums(&self) -> Vec<Id> {
        let sums = self.order.iter().copied().filter(|&id| self.is_float(id, Op::Add));
        let mut is_inner = vec![false; self.graph.nodes.len()];
        sums.clone()
            .flat_map(|id| &self.graph[id].args)
            .for_each(|arg| is_inner[arg.index()] = self.uses[arg.index()] == 1);
        sums.filter(|id| !is_inner[id.index()]).collect()
    }

    /// Gives the three components of each cross product, and its operands.
    pub(super) fn find_crosses(&self) -> Vec<[Ids; 3]> {
        let factors = |id: Id| -> Option<[[Id; 2]; 2]> {
            let [x, y] = self.graph.operands(id, Op::Sub).filter(|_| self.is_float(id, Op::Sub))?;
            Some([self.graph.operands(x, Op::Mul)?, self.graph.operands(y, Op::Mul)?])
        };
        let differences: Vec<(Id, [[Id; 2]; 2])> =
            self.order.iter().filter_map(|&id| Some((id, factors(id)?))).collect();
        let (mut by_products, mut by_factor) = (FxHashMap::default(), FxHashMap::<Id, Vec<_>>::default());
        for &(id, products) in &differences {
            by_products.insert(products.map(|[x, y]| pair(x, y)), id);
            products[0].iter().for_each(|&factor| by_factor.entry(factor).or_default().push((id, products)));
        }
        let other = |[x, y]: [Id; 2], known: Id| {
            [(x, y), (y, x)].into_iter().find(|pair| pair.0 == known).map(|pair| pair.1)
        };
        // x = ay bz - az by, y = az bx - ax bz, z = ax by - ay bx
        let complete = |x: Id, [ay, bz]: [Id; 2], [az, by]: [Id; 2]| {
            by_factor.get(&az)?.iter().take(MAX_DIFFERENCES).find_map(|&(y, [first, second])| {
                let (bx, ax) = (other(first, az)?, other(second, bz)?);
                let z = *by_products.get(&[pair(ax, by), pair(ay, bx)])?;
                let tuples = [[x, y, z], [ax, ay, az], [bx, by, bz]].map(|tuple| Ids::from_slice(&tuple));
                (is_distinct(&tuples[0]) && x < y.min(z)).then_some(tuples)
            })
        };
        let either_way = |[x, y]: [Id; 2]| [[x, y], [y, x]];
        let cross = |&(x, [first, second]): &(Id, [[Id; 2]; 2])| {
            either_way(first).into_iter().find_map(|first| {
                either_way(second).into_iter().find_map(|second| complete(x, first, second))
            })
        };
        differences.iter().filter_map(cross).collect()
    }

    pub(super) fn put_cross(&mut self, [members, a, b]: &[Ids; 3]) {
        if members.iter().all(|&id| self.are_alike(members[0], id)) {
            self.add_pack(Pack {
                members: members.clone(),
                operands: [a.clone(), b.clone()].into(),
                is_cross: true,
            });
        }
    }

    /// The terms of a sum, in the order in which they are added.
    fn terms(&self, sum: Id) -> Vec<Id> {
        let mut terms = vec![sum];
        let is_open = |id: Id| self.is_float(id, Op::Add) && (id == sum || self.uses[id.index()] == 1);
        while let Some(position) =
            terms.iter().position(|&id| is_open(id)).filter(|_| terms.len() < MAX_TERMS)
        {
            let mut args = self.graph[terms[position]].args.clone();
            if is_open(args[1]) || !is_open(args[0]) && args[1] < args[0] {
                args.reverse();
            }
            terms.splice(position..=position, args);
        }
        terms
    }

    /// Replaces `width` neighbouring terms of a sum by a dot product, if their factors are vectors.
    pub(super) fn find_dot(&mut self, sum: Id, width: usize, index: &Index) -> bool {
        let terms = self.terms(sum);
        for start in 0..(terms.len() + 1).saturating_sub(width) {
            let products = &terms[start..start + width];
            if products.iter().any(|&id| self.graph[id].op != Op::Mul) {
                continue;
            }
            let (mark, factors) = (self.mark(), self.operands(products));
            if !factors.iter().all(|tuple| is_distinct(tuple) || self.graph.constant(tuple[0]).is_some()) {
                continue;
            }
            let is_square = factors[0] == factors[1];
            let has_part = |tuple: &Ids| {
                (0..width).any(|lane| self.common_vector(&[tuple[lane], tuple[(lane + 1) % width]]).is_some())
            };
            let have_parts = factors.iter().all(has_part);
            let gains = [self.gather(&factors[0], 0), self.gather(&factors[1], 0)];
            let (least, most) = (gains[0].min(gains[1]), gains[0].max(gains[1]));
            let pays = match width {
                _ if is_square => width > 2 || least > -constructor_cost(2),
                2 => least > 0,
                _ => most > 0 && (least >= -2 || have_parts),
            };
            if !pays {
                self.undo(mark);
                continue;
            }
            if is_square {
                self.bundles.insert(sorted(&factors[0]));
                self.pack_unit_vector(sum, &factors[0], index);
            }
            self.put_dot(sum, &terms, start..start + width, &factors);
            self.follow_up(mark);
            return true;
        }
        false
    }

    /// Packs the components that are divided by the root of `square`, however they are used.
    fn pack_unit_vector(&mut self, square: Id, vector: &[Id], index: &Index) -> Option<i32> {
        let factor = *index.get(&(Op::Call(Function::InverseSqrt), sorted(&[square])))?;
        let unit: Option<Ids> =
            vector.iter().map(|&lane| index.get(&(Op::Mul, sorted(&[lane, factor]))).copied()).collect();
        Some(self.gather(&unit?, 0))
    }

    fn put_dot(&mut self, sum: Id, terms: &[Id], products: std::ops::Range<usize>, factors: &[Ids]) {
        let (home, graph) = (self.graph[sum].home, &mut *self.graph);
        let ty = Kind::Float.times(products.len());
        let vectors = [0, 1].map(|side| graph.add(Op::Construct, ty, Kind::Float, &factors[side], home));
        let dot = graph.add(Op::Call(Function::Dot), Kind::Float, Kind::Float, &vectors, home);
        let mut rest = terms[..products.start].iter().chain([&dot]).chain(&terms[products.end..]).copied();
        let first = rest.next().unwrap_or(dot);
        let total = rest
            .fold(first, |total, term| graph.add(Op::Add, Kind::Float, Kind::Float, &[total, term], home));
        graph[sum] = Node::clone(&graph[total]);
        self.uses.resize(graph.nodes.len(), 1);
    }
}
