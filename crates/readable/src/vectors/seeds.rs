//! Where packing starts, from the surest sign of a vector to the least sure: geometry, what is
//! written or sampled with, and at last the readers of known vectors.

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::packs::{Mark, Packer, Vector, constructor_cost, is_distinct, sorted};
use crate::graph::{Id, Ids};
use crate::operation::{Kind, Op};

/// The most readers of a scalar that are tried as a lane.
const MAX_READERS: usize = 8;

impl Packer<'_> {
    pub fn pack_all(&mut self, finds_geometry: bool) {
        let (sums, crosses) =
            if finds_geometry { (self.sums(), self.find_crosses()) } else { Default::default() };
        let constructs: Vec<Id> =
            self.order.iter().copied().filter(|&id| self.graph[id].op == Op::Construct).collect();
        let index = self.index();
        crosses.iter().for_each(|cross| self.put_cross(cross));
        for widths in [&[4, 3][..], &[2]] {
            for &sum in &sums {
                while widths.iter().any(|&width| self.find_dot(sum, width, &index)) {}
            }
            let given = constructs.iter().map(|&construct| &self.graph[construct].args);
            let tuples = crosses.iter().flat_map(|cross| &cross[1..]).chain(given);
            for tuple in tuples.filter(|tuple| widths.contains(&tuple.len())).cloned().collect::<Vec<_>>() {
                self.settle(&tuple);
            }
            self.group_variables();
        }
        let sure = self.plan.packs.len();
        self.follow_readers();
        self.group_variables();
        self.drop_dead_ends(sure, &constructs);
        self.order_lanes(&constructs);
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
    pub fn follow_up(&mut self, mark: Mark) {
        let mut group = mark.groups;
        loop {
            if let Some(tuple) = self.postponed.pop() {
                self.gather(&tuple, 0);
            } else if group < self.plan.groups.len() {
                self.postponed.extend(self.written(group));
                group += 1;
            } else {
                return;
            }
        }
    }

    /// What each step writes to a group of variables.
    pub fn written(&self, group: usize) -> Vec<Ids> {
        let variables = &self.plan.groups[group];
        let value = |variable: u32, index: usize| self.graph[self.writes[variable as usize][index].1].args[0];
        (0..self.writes[variables[0] as usize].len())
            .map(|index| variables.iter().map(|&variable| value(variable, index)).collect())
            .collect()
    }

    /// Dissolves the packs from `first` on whose lanes are only taken apart again, each by its one reader.
    fn drop_dead_ends(&mut self, first: usize, constructs: &[Id]) {
        let mut wanted: FxHashSet<Ids> = constructs.iter().map(|&id| sorted(&self.graph[id].args)).collect();
        wanted.extend(
            (0..self.plan.groups.len()).flat_map(|group| self.written(group)).map(|tuple| sorted(&tuple)),
        );
        wanted.extend(
            self.plan.packs[..first].iter().flat_map(|pack| &pack.operands).map(|tuple| sorted(tuple)),
        );
        // A pack's readers come after it in the order of the values.
        let ranks: FxHashMap<Id, usize> = self.order.iter().copied().zip(0..).collect();
        let mut packs: Vec<_> = self.plan.packs[first..].iter_mut().collect();
        packs
            .sort_by_key(|pack| std::cmp::Reverse(pack.members.iter().map(|member| ranks.get(member)).max()));
        for pack in packs {
            if wanted.contains(&sorted(&pack.members))
                || pack.members.iter().all(|member| self.uses[member.index()] > 1)
            {
                wanted.extend(pack.operands.iter().map(|tuple| sorted(tuple)));
            } else {
                pack.members.clear();
            }
        }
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
                    for (_, variable) in
                        lanes.extract_if(.., |&mut (_, other)| self.are_written_together(first, other))
                    {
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
            let is_regular = |operand: &Ids| {
                is_distinct(operand)
                    || operand.iter().all(|&id| id == operand[0] || self.graph.constant(id).is_some())
            };
            if tuple.len() < 2
                || self.graph[first].ty.kind == Kind::Bool
                || !self.operands(&tuple).iter().all(is_regular)
            {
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
