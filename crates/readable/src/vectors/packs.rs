//! Finds scalars that do the same work side by side, starting from a place that takes them as a vector.

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use crate::Dialect;
use crate::graph::{Graph, Id, Ids, Mobility, Step};
use crate::operation::{Function, Kind, Op};

/// How far one search goes. What lies beyond starts another.
const MAX_DEPTH: u32 = 40;
/// How many tuples may be looked at for each node, which keeps the time linear.
const FUEL_FOR_A_NODE: usize = 48;
/// How many nodes are searched for a path between two scalars. [`cycles`](super::cycles) finds the rest.
const MAX_PATH_SEARCH: usize = 48;

/// Scalars that become one vector operation.
pub(super) struct Pack {
    /// None, once it is dissolved.
    pub members: Ids,
    /// Each operand, lane by lane.
    pub operands: SmallVec<[Ids; 2]>,
    /// Whether the members are the cross product of the operands, whatever their own operation.
    pub is_cross: bool,
}

pub(super) struct Plan {
    pub packs: Vec<Pack>,
    /// Variables that become one.
    pub groups: Vec<SmallVec<[u32; 4]>>,
}

/// What a scalar is a component of.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) enum Vector {
    Node(Id),
    /// Four words of a uniform buffer.
    Row(u16, u32),
    Pack(usize),
    /// A group of variables, at a join.
    Group(usize, u32),
}

/// How many packs, groups and postponed tuples there were.
#[derive(Clone, Copy)]
pub(super) struct Mark {
    pub packs: usize,
    pub groups: usize,
    postponed: usize,
}

pub(super) struct Packer<'g> {
    pub graph: &'g mut Graph,
    pub plan: Plan,
    dialect: Dialect,
    excluded: Vec<bool>,
    pub order: Vec<Id>,
    pub uses: Vec<u32>,
    pack_of: FxHashMap<Id, usize>,
    group_of: Vec<Option<usize>>,
    /// Each variable's writes, and the number of the step of each.
    pub writes: Vec<Vec<(usize, Id)>>,
    /// Scalars that are known to be a vector even if they are unlike, sorted.
    pub bundles: FxHashSet<Ids>,
    /// Tuples that are still to be gathered.
    pub postponed: Vec<Ids>,
    failures: FxHashSet<Ids>,
    fuel: usize,
}

/// The tokens that a constructor adds.
pub(super) fn constructor_cost(width: usize) -> i32 {
    width as i32 + 2
}

pub(super) fn sorted(tuple: &[Id]) -> Ids {
    let mut sorted = Ids::from_slice(tuple);
    sorted.sort_unstable();
    sorted
}

pub(super) fn is_distinct(tuple: &[Id]) -> bool {
    sorted(tuple).windows(2).all(|pair| pair[0] != pair[1])
}

impl<'g> Packer<'g> {
    pub fn new(graph: &'g mut Graph, dialect: Dialect, excluded: Vec<bool>) -> Self {
        let mut writes = vec![Vec::new(); graph.variables.len()];
        for (number, at) in graph.steps().into_iter().enumerate() {
            let Step::Assign(assigned) = graph.step(at) else { continue };
            for &write in assigned {
                if let Op::Write(variable) = graph[write].op {
                    writes[variable as usize].push((number, write));
                }
            }
        }
        let order = graph.order();
        Packer {
            plan: Plan { packs: Vec::new(), groups: Vec::new() },
            dialect,
            excluded,
            uses: graph.use_counts(&order),
            pack_of: FxHashMap::default(),
            group_of: vec![None; writes.len()],
            writes,
            bundles: FxHashSet::default(),
            postponed: Vec::new(),
            failures: FxHashSet::default(),
            fuel: order.len() * FUEL_FOR_A_NODE,
            order,
            graph,
        }
    }

    pub fn finish(self) -> Plan {
        self.plan
    }

    pub fn mark(&self) -> Mark {
        Mark { packs: self.plan.packs.len(), groups: self.plan.groups.len(), postponed: self.postponed.len() }
    }

    pub fn undo(&mut self, mark: Mark) {
        for member in self.plan.packs.drain(mark.packs..).flat_map(|pack| pack.members) {
            self.pack_of.remove(&member);
        }
        for variable in self.plan.groups.drain(mark.groups..).flatten() {
            self.group_of[variable as usize] = None;
        }
        self.postponed.truncate(mark.postponed);
    }

    /// The vector that a scalar is in, and its lane.
    pub fn slot(&self, id: Id) -> Option<(Vector, usize)> {
        match self.graph[id].op {
            Op::Swizzle(lanes) => Some((Vector::Node(self.graph[id].args[0]), lanes[0].into())),
            Op::Uniform { resource, word } => Some((Vector::Row(resource, word / 4), word as usize % 4)),
            Op::Read { variable, join } => {
                let group = self.group_of[variable as usize]?;
                Some((
                    Vector::Group(group, join),
                    self.plan.groups[group].iter().position(|&other| other == variable)?,
                ))
            }
            _ => {
                let pack = *self.pack_of.get(&id)?;
                Some((
                    Vector::Pack(pack),
                    self.plan.packs[pack].members.iter().position(|&other| other == id)?,
                ))
            }
        }
    }

    /// The vector that all the scalars are in.
    pub fn common_vector(&self, tuple: &[Id]) -> Option<Vector> {
        let (vector, _) = self.slot(tuple[0])?;
        tuple[1..].iter().all(|&id| self.slot(id).is_some_and(|slot| slot.0 == vector)).then_some(vector)
    }

    pub fn is_free(&self, id: Id) -> bool {
        self.slot(id).is_none() && self.excluded.get(id.index()) != Some(&true)
    }

    /// Whether two free scalars could be lanes of one operation.
    pub fn are_alike(&self, x: Id, y: Id) -> bool {
        let (first, second) = (&self.graph[x], &self.graph[y]);
        let is_alike = match (first.op, second.op) {
            (Op::Read { variable, join }, Op::Read { variable: other, join: other_join }) => {
                join == other_join && self.are_written_together(variable, other)
            }
            (op, other) => op == other && self.works_on_vectors(x),
        };
        is_alike
            && (first.ty, first.takes, first.home) == (second.ty, second.takes, second.home)
            && matches!(first.takes, Kind::Float | Kind::Int | Kind::Uint)
            && self.is_free(x)
            && self.is_free(y)
    }

    pub fn are_written_together(&self, variable: u32, other: u32) -> bool {
        let [first, second] = [variable, other].map(|variable| &self.writes[variable as usize]);
        first.len() == second.len() && first.iter().zip(second).all(|(x, y)| x.0 == y.0)
    }

    fn works_on_vectors(&self, id: Id) -> bool {
        use Op::*;
        let node = &self.graph[id];
        match node.op {
            Call(Function::Dot | Function::ExtractBits) => false,
            Eq | Lt | Le => self.dialect != Dialect::GlslEs,
            Helper(_) => {
                matches!(node.ty.kind, Kind::Float | Kind::Int | Kind::Uint)
                    && node.mobility == Mobility::Free
            }
            op => matches!(
                op,
                Cast | Convert
                    | Neg
                    | Not
                    | Add
                    | Sub
                    | Mul
                    | Div
                    | Rem
                    | And
                    | Or
                    | Xor
                    | Shl
                    | Shr
                    | Select
                    | Call(_)
            ),
        }
    }

    /// How well two scalars would do as lanes of one operand.
    pub fn likeness(&self, x: Id, y: Id, depth: u32) -> i32 {
        if x == y {
            return 8;
        }
        if self.common_vector(&[x, y]).is_some() {
            return 10;
        }
        if self.graph.constant(x).is_some() && self.graph.constant(y).is_some() {
            return 6;
        }
        if !self.are_alike(x, y) {
            return 0;
        }
        let (first, second) = (&self.graph[x].args, &self.graph[y].args);
        if depth == 0 || first.is_empty() {
            return 5;
        }
        let score = |swap: usize| {
            (0..first.len())
                .map(|index| self.likeness(first[index], second[index ^ swap], depth - 1))
                .sum::<i32>()
        };
        let best = if self.graph[x].op.commutes() { score(0).max(score(1)) } else { score(0) };
        1 + best * 4 / (5 * first.len() as i32)
    }

    /// The operands of like scalars, lane by lane, exchanged where that lines them up.
    pub fn operands(&self, tuple: &[Id]) -> SmallVec<[Ids; 2]> {
        let first = &self.graph[tuple[0]];
        let mut operands: SmallVec<[Ids; 2]> =
            first.args.iter().map(|&arg| Ids::from_slice(&[arg])).collect();
        for &id in &tuple[1..] {
            let args = &self.graph[id].args;
            let score = |swap: usize| {
                let lanes = operands
                    .iter()
                    .enumerate()
                    .flat_map(|(index, lanes)| lanes.iter().map(move |&lane| (lane, index)));
                lanes.map(|(lane, index)| self.likeness(lane, args[index ^ swap], 2)).sum::<i32>()
            };
            let swap = usize::from(first.op.commutes() && score(1) > score(0));
            operands.iter_mut().enumerate().for_each(|(index, lanes)| lanes.push(args[index ^ swap]));
        }
        operands
    }

    /// Packs what pays, and gives the tokens that are saved if the scalars are taken as a vector.
    pub fn gather(&mut self, tuple: &[Id], depth: u32) -> i32 {
        let width = tuple.len() as i32;
        if tuple.iter().all(|&id| id == tuple[0]) {
            return width - 1;
        }
        if tuple.iter().all(|&id| self.graph.constant(id).is_some()) {
            return -2;
        }
        if self.common_vector(tuple).is_some() || self.bundles.contains(&sorted(tuple)) {
            return if is_distinct(tuple) { 2 * (width - 1) } else { 0 };
        }
        if let Some(gain) = self.pack(tuple, depth) {
            return gain;
        }
        if self.graph[tuple[0]].ty.kind == Kind::Bool {
            return i16::MIN.into();
        }
        // A part may still be a vector, as in `vec4(color, 1.0)`.
        let mut gain = -constructor_cost(tuple.len());
        let mut rest = tuple;
        while tuple.len() > 2 && rest.len() > 1 {
            let is_kin =
                |&&id: &&Id| self.common_vector(&[rest[0], id]).is_some() || self.are_alike(rest[0], id);
            let count = (1 + rest[1..].iter().take_while(is_kin).count()).min(tuple.len() - 1);
            let (part, mark) = (rest.split_off(..count).unwrap_or_default(), self.mark());
            match if count > 1 { self.gather(part, depth + 1) } else { 0 } {
                saved @ 1.. => gain += saved.min(2),
                _ => self.undo(mark),
            }
        }
        gain
    }

    fn pack(&mut self, tuple: &[Id], depth: u32) -> Option<i32> {
        if self.fuel == 0
            || !is_distinct(tuple)
            || !tuple[1..].iter().all(|&id| self.are_alike(tuple[0], id))
            || self.failures.contains(tuple)
        {
            return None;
        }
        self.fuel -= 1;
        let lanes = tuple.len() as i32 - 1;
        let variable = |&id: &Id| match self.graph[id].op {
            Op::Read { variable, .. } => Some(variable),
            _ => None,
        };
        if let Some(group) = tuple.iter().map(variable).collect() {
            // Integers that are only stored side by side are seldom a vector.
            if depth == 0 && self.graph[tuple[0]].takes != Kind::Float {
                return None;
            }
            self.add_group(group);
            return Some(3 * lanes);
        }
        if depth >= MAX_DEPTH {
            self.postponed.push(tuple.into());
            return Some(0);
        }
        let mark = self.mark();
        if !self.has_path(tuple) {
            let operands = self.operands(tuple);
            self.add_pack(Pack { members: tuple.into(), operands: operands.clone(), is_cross: false });
            let saves_names = tuple.iter().all(|id| self.uses[id.index()] > 1);
            let own = if saves_names { 3 * lanes } else { lanes };
            let gain = own + operands.iter().map(|operand| self.gather(operand, depth + 1)).sum::<i32>();
            if gain > -constructor_cost(tuple.len()) {
                return Some(gain.min(4 * lanes));
            }
        }
        self.undo(mark);
        self.failures.insert(tuple.into());
        None
    }

    pub fn add_pack(&mut self, pack: Pack) {
        self.pack_of.extend(pack.members.iter().map(|&id| (id, self.plan.packs.len())));
        self.plan.packs.push(pack);
    }

    /// What is written to the variables is gathered later.
    pub fn add_group(&mut self, group: SmallVec<[u32; 4]>) {
        group.iter().for_each(|&variable| self.group_of[variable as usize] = Some(self.plan.groups.len()));
        self.plan.groups.push(group);
    }

    pub fn is_grouped(&self, variable: u32) -> bool {
        self.group_of[variable as usize].is_some()
    }

    /// Whether a short search finds that one scalar needs another.
    fn has_path(&self, tuple: &[Id]) -> bool {
        let oldest = sorted(tuple)[0];
        let mut pending: SmallVec<[Id; 16]> =
            tuple.iter().flat_map(|&id| &self.graph[id].args).copied().collect();
        for next in 0..MAX_PATH_SEARCH {
            match pending.get(next).copied() {
                Some(id) if tuple.contains(&id) => return true,
                Some(id) if id > oldest => pending.extend_from_slice(&self.graph[id].args),
                Some(_) => {}
                None => break,
            }
        }
        false
    }
}
