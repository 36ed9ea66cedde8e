//! Where each local holds a value that may yet be read, as ranges of positions in the text.

use std::collections::BTreeMap;

use super::{Expression, Source, Statement};

/// How many blocks may be visited for each position. Past that, locals count as live everywhere.
const FUEL_FOR_A_POSITION: usize = 200;

/// Ranges that do not touch, as the first position and the last.
#[derive(Clone, Default)]
pub(super) struct Ranges(pub BTreeMap<u32, u32>);

impl Ranges {
    pub fn contains(&self, position: u32) -> bool {
        self.0.range(..=position).next_back().is_some_and(|(_, &last)| position <= last)
    }

    pub fn add(&mut self, mut first: u32, mut last: u32) {
        while let Some((&start, &end)) = self
            .0
            .range(..=last.saturating_add(1))
            .next_back()
            .filter(|&(_, &end)| end.saturating_add(1) >= first)
        {
            self.0.remove(&start);
            (first, last) = (first.min(start), last.max(end));
        }
        self.0.insert(first, last);
    }
}

#[derive(Clone, Default)]
pub(super) struct Life {
    /// Known for variables and for what is copied. Other locals are assigned once, before all reads.
    pub ranges: Ranges,
    pub is_read: bool,
    /// The position just after each assignment, and the local that it copies.
    pub assignments: BTreeMap<u32, Option<u32>>,
}

pub(super) struct Liveness {
    pub lives: Vec<Life>,
    /// For each statement in the order of the text, the position where it reads. An assignment writes at the next.
    pub starts: Vec<u32>,
}

struct Block {
    first: u32,
    predecessors: Vec<usize>,
}

struct Flow {
    liveness: Liveness,
    reads: Vec<Vec<u32>>,
    /// In order. Each ends where the next starts.
    blocks: Vec<Block>,
    position: u32,
    /// For each open loop, its header and the blocks that leave it.
    loops: Vec<(usize, Vec<usize>)>,
}

pub(super) fn analyze(source: &Source, variables: usize) -> Liveness {
    let count = source.locals.len();
    let liveness = Liveness { lives: vec![Life::default(); count], starts: Vec::new() };
    let mut flow =
        Flow { liveness, reads: vec![Vec::new(); count], blocks: Vec::new(), position: 0, loops: Vec::new() };
    flow.start_block(Vec::new());
    flow.list(&source.body);
    flow.start_block(Vec::new());
    let mut is_wanted: Vec<bool> = (0..count).map(|local| local < variables).collect();
    for (local, life) in flow.liveness.lives.iter().enumerate() {
        for &copied in life.assignments.values().flatten() {
            (is_wanted[local], is_wanted[copied as usize]) = (true, true);
        }
    }
    flow.liveness
        .lives
        .iter_mut()
        .zip(&flow.reads)
        .for_each(|(life, reads)| life.is_read = !reads.is_empty());
    let (mut visitors, mut fuel) =
        (vec![usize::MAX; flow.blocks.len()], flow.position as usize * FUEL_FOR_A_POSITION);
    for local in (0..count).filter(|&local| is_wanted[local]) {
        let ranges = flow.ranges(local, &mut visitors, &mut fuel);
        // A named value is still declared where it is assigned.
        let first = flow.liveness.lives[local].assignments.keys().next().filter(|_| local >= variables);
        let everywhere = Ranges([(first.copied().unwrap_or(0), u32::MAX)].into());
        flow.liveness.lives[local].ranges = ranges.unwrap_or(everywhere);
    }
    flow.liveness
}

impl Flow {
    fn current(&self) -> usize {
        self.blocks.len() - 1
    }

    fn start_block(&mut self, predecessors: Vec<usize>) {
        self.blocks.push(Block { first: self.position, predecessors });
        self.position += 1;
    }

    fn read(&mut self, expression: &Expression) {
        expression.walk(&mut |part| {
            part.local().into_iter().for_each(|local| self.reads[local as usize].push(self.position))
        });
        self.position += 1;
    }

    fn list(&mut self, list: &[Statement]) {
        for statement in list {
            self.liveness.starts.push(self.position);
            match statement {
                Statement::Assign(assignment) => {
                    self.read(&assignment.value);
                    self.liveness.lives[assignment.local as usize]
                        .assignments
                        .insert(self.position, assignment.value.local());
                }
                Statement::Do(expression) => self.read(expression),
                Statement::If(arms, otherwise) => {
                    let mut ends = Vec::new();
                    for arm in arms {
                        self.read(&arm.condition);
                        let test = self.current();
                        self.start_block(vec![test]);
                        self.list(&arm.body);
                        ends.push(self.current());
                        self.start_block(vec![test]);
                    }
                    self.list(otherwise);
                    ends.push(self.current());
                    self.start_block(ends);
                }
                Statement::Loop(repeated) => {
                    self.position += 1;
                    self.start_block(vec![self.current()]);
                    self.loops.push((self.current(), Vec::new()));
                    self.list(&repeated.body);
                    let ((header, exits), end) =
                        (self.loops.pop().expect("the loop was pushed above"), self.current());
                    self.blocks[header].predecessors.push(end);
                    self.start_block(exits);
                }
                Statement::Break | Statement::Continue | Statement::Return => {
                    let current = self.current();
                    match (statement, self.loops.last_mut()) {
                        (Statement::Break, Some((_, exits))) => exits.push(current),
                        (Statement::Continue, Some((header, _))) => {
                            self.blocks[*header].predecessors.push(current)
                        }
                        _ => {}
                    }
                    self.start_block(Vec::new());
                }
                Statement::Declare { .. } => {}
            }
            self.position += 1;
        }
    }

    /// Walks back from each read to the assignments that reach it.
    fn ranges(&self, local: usize, visitors: &mut [usize], fuel: &mut usize) -> Option<Ranges> {
        let (assignments, mut ranges) = (&self.liveness.lives[local].assignments, Ranges::default());
        let block_of = |position: u32| self.blocks.partition_point(|block| block.first <= position) - 1;
        let mut pending: Vec<(usize, u32)> =
            self.reads[local].iter().map(|&read| (block_of(read), read)).collect();
        while let Some((block, last)) = pending.pop() {
            *fuel = fuel.checked_sub(1)?;
            let Block { first, ref predecessors } = self.blocks[block];
            let assigned = assignments.range(first..=last).next_back().map(|(&position, _)| position);
            ranges.add(assigned.unwrap_or(first), last);
            for &earlier in predecessors.iter().filter(|_| assigned.is_none()) {
                if std::mem::replace(&mut visitors[earlier], local) != local {
                    pending.push((earlier, self.blocks[earlier + 1].first - 1));
                }
            }
        }
        Some(ranges)
    }
}
