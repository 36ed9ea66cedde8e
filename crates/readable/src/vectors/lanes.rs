//! Puts the lanes of each vector in the order of those around it, so that few swizzles are left.
//!
//! Each scalar gets a score, which spreads from the vectors whose order is given.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::packs::{Packer, Vector};
use crate::graph::{Graph, Id, Ids};
use crate::operation::{Function, Op};

const SWEEPS: usize = 8;

/// What has a score.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Key {
    Scalar(Id),
    Variable(u32),
    /// Its score is its lane, for good.
    Given(usize),
}

type Keys = SmallVec<[Key; 4]>;

#[derive(Default)]
struct Scores(FxHashMap<Key, f64>);

impl Scores {
    fn get(&self, key: Key) -> f64 {
        match key {
            Key::Given(lane) => lane as f64,
            _ => self.0.get(&key).copied().unwrap_or(0.0),
        }
    }

    /// Moves the differences among `keys` half way to those among `model`.
    fn approach(&mut self, keys: &[Key], model: &[Key]) {
        let gaps: SmallVec<[f64; 4]> =
            keys.iter().zip(model).map(|(&key, &other)| self.get(other) - self.get(key)).collect();
        let mean = gaps.iter().sum::<f64>() / gaps.len() as f64;
        for (&key, gap) in keys.iter().zip(gaps) {
            *self.0.entry(key).or_default() += (gap - mean) / 2.0;
        }
    }

    /// The lanes, from the lowest score to the highest. Compilers tend to compute x first.
    fn order(&self, keys: &[Key]) -> SmallVec<[usize; 4]> {
        let age = |lane: usize| match keys[lane] {
            Key::Scalar(Id(number)) | Key::Variable(number) => number,
            Key::Given(_) => 0,
        };
        let mut lanes: SmallVec<[usize; 4]> = (0..keys.len()).collect();
        lanes.sort_by(|&x, &y| {
            (self.get(keys[x]) + 0.0).total_cmp(&(self.get(keys[y]) + 0.0)).then(age(x).cmp(&age(y)))
        });
        lanes
    }
}

fn permute<T: Copy>(items: &mut [T], lanes: &[usize]) {
    let ordered: SmallVec<[T; 4]> = lanes.iter().map(|&lane| items[lane]).collect();
    items.copy_from_slice(&ordered);
}

/// Whether the order of a tuple shows.
fn varies(graph: &Graph, tuple: &[Id]) -> bool {
    tuple[0] != tuple[1] && tuple.iter().any(|&id| graph.constant(id).is_none())
}

fn dot_factors(graph: &Graph, id: Id) -> Option<[Id; 2]> {
    graph.operands(id, Op::Call(Function::Dot))
}

impl Packer<'_> {
    fn keys(&self, tuple: &[Id]) -> Keys {
        let slots: SmallVec<[_; 4]> = tuple.iter().map(|&id| self.slot(id)).collect();
        let share = |vector: Vector| slots.iter().flatten().filter(|slot| slot.0 == vector).count();
        let is_given =
            |&vector: &Vector| matches!(vector, Vector::Node(_) | Vector::Row(..)) && share(vector) > 1;
        let given = slots
            .iter()
            .flatten()
            .map(|slot| slot.0)
            .find(is_given)
            .filter(|&vector| share(vector) + 1 >= tuple.len());
        // One scalar beside a given vector goes where that has room.
        let is_free = |&lane: &usize| !slots.contains(&given.map(|vector| (vector, lane)));
        let key = |&id: &Id| match (self.graph[id].op, self.slot(id)) {
            (_, Some((vector, lane))) if Some(vector) == given => Key::Given(lane),
            _ if given.is_some() => Key::Given((0..4).find(is_free).unwrap_or(0)),
            (Op::Read { variable, .. }, _) => Key::Variable(variable),
            _ => Key::Scalar(id),
        };
        tuple.iter().map(key).collect()
    }

    /// The order of the `given` constructors stays.
    pub(super) fn order_lanes(&mut self, given: &[Id]) {
        let dots: Vec<[Id; 2]> =
            self.graph.order().into_iter().filter_map(|id| dot_factors(self.graph, id)).collect();
        let mut links: Vec<(Keys, Keys)> = Vec::new();
        for pack in self.plan.packs.iter().filter(|pack| !pack.members.is_empty()) {
            let operands = pack.operands.iter().filter(|operand| varies(self.graph, operand));
            links.extend(operands.map(|operand| (self.keys(&pack.members), self.keys(operand))));
        }
        for (index, group) in self.plan.groups.iter().enumerate() {
            let variables: Keys = group.iter().copied().map(Key::Variable).collect();
            links.extend(
                self.written(index)
                    .iter()
                    .filter(|values| varies(self.graph, values))
                    .map(|values| (variables.clone(), self.keys(values))),
            );
        }
        let factors = dots.iter().map(|factors| factors.map(|factor| &self.graph[factor].args));
        links.extend(
            factors
                .filter(|[x, y]| varies(self.graph, x) && varies(self.graph, y))
                .map(|[x, y]| (self.keys(x), self.keys(y))),
        );
        for tuple in given
            .iter()
            .map(|&id| &self.graph[id].args)
            .filter(|tuple| tuple.len() > 1 && varies(self.graph, tuple))
        {
            links.push((self.keys(tuple), (0..tuple.len()).map(Key::Given).collect()));
        }
        let mut scores = Scores::default();
        for (first, second) in (0..SWEEPS).flat_map(|_| links.iter().chain(links.iter().rev())) {
            scores.approach(first, second);
            scores.approach(second, first);
        }
        let mut orders = Vec::new();
        for pack in &self.plan.packs {
            orders.push(scores.order(&pack.members.iter().copied().map(Key::Scalar).collect::<Keys>()));
        }
        for factors in &dots {
            let leader = factors
                .map(|factor| &self.graph[factor].args)
                .into_iter()
                .find(|tuple| varies(self.graph, tuple));
            let lanes = scores.order(&self.keys(leader.unwrap_or(&self.graph[factors[0]].args)));
            factors.iter().for_each(|&factor| permute(&mut self.graph[factor].args, &lanes));
        }
        for (pack, lanes) in self.plan.packs.iter_mut().zip(orders).filter(|(_, lanes)| !lanes.is_empty()) {
            pack.operands
                .iter_mut()
                .chain([&mut pack.members])
                .for_each(|tuple: &mut Ids| permute(tuple, &lanes));
            // A cross product changes its sign in a mirror.
            if pack.is_cross && (lanes[0] + 1) % 3 != lanes[1] {
                pack.operands.swap(0, 1);
            }
        }
        for group in &mut self.plan.groups {
            let lanes = scores.order(&group.iter().copied().map(Key::Variable).collect::<Keys>());
            permute(group, &lanes);
        }
    }
}
