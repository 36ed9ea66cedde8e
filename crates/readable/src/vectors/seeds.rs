//! Where packing starts, from the surest sign of a vector to the least sure: sums of squares, other
//! dot products, what is written or sampled with, and at last the readers of known vectors.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::packs::{Mark, Packer, Vector, constructor_cost, sorted};
use crate::graph::{Id, Ids, Node};
use crate::operation::{Function, Kind, Op};

/// The most terms of a sum in which dot products are sought.
const MAX_TERMS: usize = 8;
/// The most readers of a scalar that are tried as a lane.
const MAX_READERS: usize = 8;

impl Packer<'_> {
    pub fn pack_all(&mut self, finds_dots: bool) {
        let mut is_inner = vec![false; self.graph.nodes.len()];
        for &id in self.order.iter().filter(|&&id| self.is_sum(id)) {
            self.graph[id].args.iter().for_each(|arg| is_inner[arg.index()] = self.uses[arg.index()] == 1);
        }
        let sums: Vec<Id> = self.order.iter().copied().filter(|&id| finds_dots && self.is_sum(id) && !is_inner[id.index()]).collect();
        let constructs: Vec<Id> = self.order.iter().copied().filter(|&id| self.graph[id].op == Op::Construct).collect();
        for widths in [&[4, 3][..], &[2]] {
            for is_square in [true, false] {
                for &sum in &sums {
                    while widths.iter().any(|&width| self.find_dot(sum, width, is_square)) {}
                }
            }
            for &construct in &constructs {
                let tuple = self.graph[construct].args.clone();
                if widths.contains(&tuple.len()) {
                    self.settle(&tuple);
                }
            }
            self.group_variables();
        }
        self.follow_readers();
        self.group_variables();
    }

    fn is_sum(&self, id: Id) -> bool {
        self.graph[id].op == Op::Add && self.graph[id].takes == Kind::Float && self.is_free(id)
    }

    /// Gathers a tuple whose order is given, and then all that follows from that.
    fn settle(&mut self, tuple: &[Id]) {
        let mark = self.mark();
        let whole = self.gather(tuple, 0);
        if tuple.len() == 4 && self.plan.packs.len() > mark.packs {
            // An alpha that is only by chance made like the colour would spoil all its operands.
            self.undo(mark);
            if self.gather(&tuple[..3], 0) - constructor_cost(2) <= whole {
                self.undo(mark);
                self.gather(tuple, 0);
            }
        }
        self.follow_up(mark);
    }

    /// Gathers what was postponed, and what is written to the groups that are new since `mark`.
    fn follow_up(&mut self, mark: Mark) {
        let mut group = mark.groups;
        loop {
            if let Some(tuple) = self.postponed.pop() {
                self.gather(&tuple, 0);
            } else if let Some(variables) = self.plan.groups.get(group) {
                let written = |index: usize| variables.iter().map(|&variable| self.graph[self.writes[variable as usize][index].1].args[0]).collect();
                let tuples: Vec<Ids> = (0..self.writes[variables[0] as usize].len()).map(written).collect();
                self.postponed.extend(tuples);
                group += 1;
            } else {
                return;
            }
        }
    }

    /// The terms of a sum, in the order in which they are added.
    fn terms(&self, sum: Id) -> Vec<Id> {
        let mut terms = vec![sum];
        let is_open = |id: Id| self.is_sum(id) && (id == sum || self.uses[id.index()] == 1);
        while let Some(position) = terms.iter().position(|&id| is_open(id)).filter(|_| terms.len() < MAX_TERMS) {
            let mut args = self.graph[terms[position]].args.clone();
            if is_open(args[1]) || !is_open(args[0]) && args[1] < args[0] {
                args.reverse();
            }
            terms.splice(position..=position, args);
        }
        terms
    }

    /// Replaces `width` neighbouring terms of a sum by a dot product, if their factors are vectors.
    fn find_dot(&mut self, sum: Id, width: usize, is_square: bool) -> bool {
        let terms = self.terms(sum);
        for start in 0..(terms.len() + 1).saturating_sub(width) {
            let products = &terms[start..start + width];
            let is_product = |&id: &Id| {
                let factors = self.graph.operands(id, Op::Mul).filter(|_| self.is_free(id) || is_square);
                factors.is_some_and(|[x, y]| x == y || !is_square)
            };
            if !products.iter().all(is_product) {
                continue;
            }
            let (mark, mut factors) = (self.mark(), self.operands(products));
            let is_distinct = |tuple: &Ids| sorted(tuple).windows(2).all(|pair| pair[0] != pair[1]);
            if !factors.iter().all(|tuple| is_distinct(tuple) || self.graph.constant(tuple[0]).is_some()) {
                continue;
            }
            let gains = [self.gather(&factors[0], 0), self.gather(&factors[1], 0)];
            let (least, most) = (gains[0].min(gains[1]), gains[0].max(gains[1]));
            let is_plain = least <= -constructor_cost(width) + 2 * (width as i32 - 2);
            let pays = match width {
                _ if is_square => width > 2 || !is_plain,
                2 => least > 0,
                _ => most > 0 && least >= -2,
            };
            if !pays {
                self.undo(mark);
                continue;
            }
            self.order_lanes(&mut factors, mark);
            if is_square && self.common_vector(&factors[0]).is_none() {
                self.bundles.insert(sorted(&factors[0]), factors[0].clone());
            }
            self.put_dot(sum, &terms, start..start + width, &factors);
            self.follow_up(mark);
            return true;
        }
        false
    }

    /// Puts the lanes of what is new since `mark` in the order of a vector that it reads.
    fn order_lanes(&mut self, factors: &mut [Ids], mark: Mark) {
        let width = factors[0].len();
        let operands = self.plan.packs[mark.packs..].iter().flat_map(|pack| &pack.operands);
        let ranks = |tuple: &Ids| -> Option<SmallVec<[usize; 4]>> {
            if let Some(bundle) = self.bundles.get(&sorted(tuple)) {
                return tuple.iter().map(|id| bundle.iter().position(|other| other == id)).collect();
            }
            match self.common_vector(tuple).filter(|_| tuple[0] != tuple[1])? {
                Vector::Pack(pack) if pack >= mark.packs => None,
                Vector::Group(group, _) if group >= mark.groups => None,
                _ => tuple.iter().map(|&id| Some(self.slot(id)?.1)).collect(),
            }
        };
        let ranks = factors.iter().chain(operands).filter(|tuple| tuple.len() == width).find_map(ranks);
        let ranks = ranks.unwrap_or_else(|| factors[0].iter().map(|id| id.index()).collect());
        let mut lanes: SmallVec<[usize; 4]> = (0..width).collect();
        lanes.sort_by_key(|&lane| ranks[lane]);
        fn permute<T: Copy>(items: &mut [T], lanes: &[usize]) {
            if items.len() == lanes.len() {
                let ordered: SmallVec<[T; 4]> = lanes.iter().map(|&lane| items[lane]).collect();
                items.copy_from_slice(&ordered);
            }
        }
        let tuples = self.plan.packs[mark.packs..].iter_mut().flat_map(|pack| pack.operands.iter_mut().chain([&mut pack.members]));
        tuples.chain(factors).for_each(|tuple| permute(tuple, &lanes));
        self.plan.groups[mark.groups..].iter_mut().for_each(|group| permute(group, &lanes));
    }

    fn put_dot(&mut self, sum: Id, terms: &[Id], products: std::ops::Range<usize>, factors: &[Ids]) {
        let (home, graph) = (self.graph[sum].home, &mut *self.graph);
        let ty = Kind::Float.times(products.len());
        let vectors = [0, 1].map(|side| graph.add(Op::Construct, ty, Kind::Float, &factors[side], home));
        let dot = graph.add(Op::Call(Function::Dot), Kind::Float, Kind::Float, &vectors, home);
        let mut rest = terms[..products.start].iter().chain([&dot]).chain(&terms[products.end..]).copied();
        let first = rest.next().unwrap_or(dot);
        let total = rest.fold(first, |total, term| graph.add(Op::Add, Kind::Float, Kind::Float, &[total, term], home));
        graph[sum] = Node::clone(&graph[total]);
        self.uses.resize(graph.nodes.len(), 1);
    }

    /// Groups the variables that are given the lanes of one vector.
    fn group_variables(&mut self) {
        let mut sources = BTreeMap::<(usize, Vector), Vec<(usize, u32)>>::new();
        let mut order: Vec<(usize, u32, Id)> = Vec::new();
        for (variable, writes) in (0..).zip(&self.writes) {
            order.extend(writes.iter().map(|&(step, write)| (step, variable, write)));
        }
        order.sort_unstable();
        for writes in order.chunk_by(|x, y| x.0 == y.0) {
            for &(step, variable, write) in writes.iter().filter(|&&(_, _, write)| self.is_free(write)) {
                match self.slot(self.graph[write].args[0]) {
                    Some((Vector::Row(..), _)) | None => {}
                    Some((vector, lane)) => sources.entry((step, vector)).or_default().push((lane, variable)),
                }
            }
            for mut lanes in std::mem::take(&mut sources).into_values() {
                lanes.sort_unstable();
                while let Some(&(_, first)) = lanes.first() {
                    let mut group = SmallVec::new();
                    for (_, variable) in lanes.extract_if(.., |&mut (_, other)| self.are_written_together(first, other)) {
                        group.extend((!self.is_grouped(variable)).then_some(variable));
                    }
                    if (2..=4).contains(&group.len()) {
                        let mark = self.mark();
                        self.add_group(group);
                        self.follow_up(mark);
                    }
                }
            }
        }
    }

    /// Packs operations that read the lanes of one vector, though nothing takes them as a vector.
    fn follow_readers(&mut self) {
        let mut readers = FxHashMap::<Id, Ids>::default();
        let mut sources = BTreeMap::<Vector, Vec<(usize, Id)>>::new();
        for id in self.graph.order() {
            for &arg in &self.graph[id].args {
                let known = readers.entry(arg).or_default();
                known.extend((known.len() < MAX_READERS).then_some(id));
            }
            if let Some((vector @ (Vector::Node(_) | Vector::Group(..)), lane)) = self.slot(id) {
                sources.entry(vector).or_default().push((lane, id));
            }
        }
        for mut lanes in sources.into_values() {
            lanes.sort_unstable();
            self.pack_readers(&lanes.iter().map(|&(_, id)| id).collect::<Ids>(), &readers);
        }
        let mut next = 0;
        while let Some(members) = self.plan.packs.get(next).map(|pack| pack.members.clone()) {
            self.pack_readers(&members, &readers);
            next += 1;
        }
    }

    fn pack_readers(&mut self, lanes: &[Id], readers: &FxHashMap<Id, Ids>) {
        let readers_of = |lane: &Id| readers.get(lane).into_iter().flatten().copied();
        for first in readers_of(&lanes[0]) {
            let twin = |lane: &Id| {
                let twins = readers_of(lane).filter(|&other| other != first && self.are_alike(first, other));
                twins.rev().max_by_key(|&other| self.likeness(first, other, 2))
            };
            let tuple: Ids = [first].into_iter().chain(lanes[1..].iter().map_while(twin)).collect();
            if tuple.len() < 2 || self.graph[first].ty.kind == Kind::Bool {
                continue;
            }
            let mark = self.mark();
            match self.gather(&tuple, 0) >= 2 * (tuple.len() as i32 - 1) {
                true => self.follow_up(mark),
                false => self.undo(mark),
            }
        }
    }
}
