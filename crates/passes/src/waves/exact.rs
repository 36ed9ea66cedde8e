//! Runs a compute shader's waves exactly, one invocation for each lane.
//!
//! The workgroup is padded to whole waves and keeps its wave form. Lanes exchange values through
//! workgroup memory, and [`fences`](crate::fences) then adds the barriers between each write and
//! its read. Successive exchanges use two areas in turn, so that each needs only one barrier.
//! Where lanes branch apart, no path orders two exchanges, so each brings all its own barriers.
//! A host whose subgroups are the guest's waves does the exchanges itself.

use rustc_hash::{FxHashMap, FxHashSet};
use shaderlift_ir::{
    Atomic, Block, Builder, Builtin, Fence, Function, Interface, Op, Program, ResourceKind, Value,
    rewrite_only,
};
use smallvec::SmallVec;

use super::lane_form::test_lane_bit;
use crate::fences::added_barrier;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Area {
    /// A word for each lane.
    Lanes,
    /// A bit for each lane, flipped by each ballot that the lane is true in.
    Votes,
    /// The same for the other side of a branch.
    OppositeVotes,
    /// What an invocation last saw of its wave's votes.
    SeenVotes,
}

struct Lowerer<'i> {
    interface: &'i mut Interface,
    is_native: bool,
    guest_size: [u32; 3],
    invocations: u32,
    index: Value,
    lane: Value,
    /// The index of the wave's first lane, the word of this lane's vote, and its bit there.
    first: Value,
    vote_word: Value,
    vote_bit: Value,
    areas: FxHashMap<(Area, bool), u16>,
    turn: bool,
    ballots: FxHashMap<(Block, Value), [Value; 2]>,
    first_of_pairs: FxHashSet<Value>,
}

/// Where lanes branch apart, the ballots that are followed at once by that of the opposite.
fn first_of_pairs(function: &Function) -> FxHashSet<Value> {
    let blocks = function.blocks.iter().filter(|_| function.branches_per_lane);
    let pairs = blocks.flat_map(|block| block.insts.windows(2)).filter(|pair| {
        let votes = function.matches(pair[0], Op::Ballot).zip(function.matches(pair[1], Op::Ballot));
        votes.is_some_and(|([x, ..], [y, ..])| function.are_complements(x, y))
    });
    pairs.map(|pair| pair[0]).collect()
}

pub(super) fn to_exact_form(program: &mut Program, is_native: bool) {
    let Program { function, interface, .. } = program;
    let (guest_size, wave_size) = (interface.workgroup_size, function.wave_size);
    let threads: u32 = guest_size.iter().product();
    let invocations = threads.next_multiple_of(wave_size);
    if function.branches_per_lane && is_native && threads < invocations {
        return to_exact_form(program, false);
    }
    interface.workgroup_size = [if function.branches_per_lane { threads } else { invocations }, 1, 1];
    interface.subgroup_size = is_native.then_some(wave_size);
    let mut lowerer = Lowerer {
        interface,
        is_native,
        guest_size,
        invocations,
        index: Value::ZERO,
        lane: Value::ZERO,
        first: Value::ZERO,
        vote_word: Value::ZERO,
        vote_bit: Value::ZERO,
        areas: FxHashMap::default(),
        turn: false,
        ballots: FxHashMap::default(),
        first_of_pairs: first_of_pairs(function),
    };
    // The rewrite then has an input to start from, whatever the shader reads.
    Builder::new(function).builtin(Builtin::LocalIndex);
    rewrite_only(function, &[Op::CROSS_LANE, &[Op::Builtin, Op::LaneBit]].concat(), |b, value| {
        if lowerer.index == Value::ZERO {
            lowerer.number_lanes(b);
        }
        lowerer.lower(b, value)
    });
    lowerer.clear_votes(&mut Builder::new(function));
}

impl Lowerer<'_> {
    fn number_lanes(&mut self, b: &mut Builder) {
        let wave_size = b.function.wave_size;
        if self.is_native {
            let wave = b.builtin(Builtin::Subgroup);
            let first = b.imul_imm(wave, wave_size);
            self.lane = b.builtin(Builtin::SubgroupLane);
            self.index = b.iadd(first, self.lane);
        } else {
            self.index = b.builtin(Builtin::LocalIndex);
            self.lane = b.and_imm(self.index, wave_size - 1);
        }
        let one = b.u32(1);
        self.first = b.and_imm(self.index, !(wave_size - 1));
        (self.vote_word, self.vote_bit) = (b.shr_imm(self.index, 5), b.shl(one, self.lane));
    }

    fn lower(&mut self, b: &mut Builder, value: Value) -> Option<Value> {
        let inst = b.function.inst(value);
        let [x, y, z] = inst.args;
        Some(match inst.op {
            Op::Builtin => self.builtin(b, Builtin::ALL[usize::from(inst.imm)])?,
            Op::Any | Op::Ballot | Op::Shuffle if self.is_native => return None,
            Op::LaneBit => test_lane_bit(b, x, y, self.lane),
            Op::Ballot if self.first_of_pairs.contains(&value) => self.ballot_of_present(b, x, true)[0],
            Op::Ballot => self.ballot(b, x)[usize::from(inst.imm)],
            Op::Any => {
                let [low, high] = self.ballot(b, x);
                let either = b.or(low, high);
                b.ine(either, Value::ZERO)
            }
            Op::QuadAny => {
                let [low, high] = self.ballot(b, x);
                let (is_low, first) = (b.ult_imm(self.lane, 32), b.and_imm(self.lane, 28));
                let half = b.select(is_low, low, high);
                let shifted = b.shr(half, first);
                let quad = b.and_imm(shifted, 15);
                b.ine(quad, Value::ZERO)
            }
            Op::ReadFirst => {
                let [low, high] = self.ballot(b, y).map(|half| b.find_lsb(half));
                let high = b.or_imm(high, 32);
                let first = b.umin(low, high);
                let first = b.smax(first, Value::ZERO);
                self.shuffle(b, x, first)
            }
            Op::Shuffle => self.shuffle(b, x, y),
            Op::QuadSwizzle => {
                let (pattern, own, first) =
                    (b.u32(inst.imm.into()), b.and_imm(self.lane, 3), b.and_imm(self.lane, !3));
                let shift = b.shl_imm(own, 1);
                let shifted = b.shr(pattern, shift);
                let within = b.and_imm(shifted, 3);
                let source = b.or(first, within);
                self.shuffle(b, x, source)
            }
            Op::Scatter => self.scatter(b, x, y, z),
            _ => return None,
        })
    }

    fn builtin(&self, b: &mut Builder, builtin: Builtin) -> Option<Value> {
        let [width, height, depth] = self.guest_size;
        let mut coordinate = |stride: u32, size: u32| {
            let (steps, wraps) = (b.udiv_imm(self.index, stride), b.udiv_imm(self.index, stride * size));
            let wrapped = b.imul_imm(wraps, size);
            if size == 1 { Value::ZERO } else { b.isub(steps, wrapped) }
        };
        Some(match builtin {
            Builtin::LocalX => coordinate(1, width),
            Builtin::LocalY => coordinate(width, height),
            Builtin::LocalZ => coordinate(width * height, depth),
            Builtin::LocalIndex => self.index,
            Builtin::Lane => self.lane,
            Builtin::Live => b.ult_imm(self.index, width * height * depth),
            _ => return None,
        })
    }

    fn area(&mut self, area: Area) -> u16 {
        *self.areas.entry((area, self.turn)).or_insert_with(|| {
            let (name, kind) = match area {
                Area::Lanes => ("wave_lanes", ResourceKind::Shared { words: self.invocations }),
                Area::Votes => ("wave_votes", ResourceKind::Shared { words: self.invocations / 32 }),
                Area::OppositeVotes => {
                    ("wave_votes_against", ResourceKind::Shared { words: self.invocations / 32 })
                }
                Area::SeenVotes => ("wave_votes_seen", ResourceKind::Private { words: 2 }),
            };
            self.interface.add_resource(format!("{name}{}", u8::from(self.turn)), kind, None)
        })
    }

    /// The local index of a lane of this wave.
    fn index_of(&self, b: &mut Builder, lane: Value) -> Value {
        let lane = b.and_imm(lane, b.function.wave_size - 1);
        b.or(self.first, lane)
    }

    fn ballot(&mut self, b: &mut Builder, x: Value) -> [Value; 2] {
        if self.is_native || b.function.op(x) == Op::Const && !b.function.branches_per_lane {
            return [0, 1].map(|half| b.ballot(x, half));
        }
        if let Some(&known) = self.ballots.get(&(b.block(), x)) {
            return known;
        }
        if b.function.branches_per_lane {
            return self.ballot_of_present(b, x, false);
        }
        let ballot = self.ballot_of_all(b, x);
        self.ballots.insert((b.block(), x), ballot);
        ballot
    }

    /// Lanes branch apart only in waves of 32, whose votes are one word. Each lane takes its vote back
    /// afterwards. A branch asks for the ballots of both its sides, so those share their barriers.
    fn ballot_of_present(&mut self, b: &mut Builder, x: Value, has_opposite: bool) -> [Value; 2] {
        debug_assert_eq!(b.function.wave_size, 32);
        let mut sides = SmallVec::<[(u16, Value); 2]>::new();
        sides.push((self.area(Area::Votes), x));
        sides.extend(has_opposite.then(|| (self.area(Area::OppositeVotes), b.not(x))));
        let flip = |b: &mut Builder| {
            for &(votes, side) in &sides {
                b.atomic(Atomic::Xor, votes, side, self.vote_word, &[self.vote_bit]);
            }
        };
        flip(b);
        b.push(added_barrier(Fence::SHARED));
        for &(votes, side) in &sides {
            let ballot = b.load(votes, Value::TRUE, self.vote_word);
            self.ballots.insert((b.block(), side), [ballot, Value::ZERO]);
        }
        b.push(added_barrier(Fence::SHARED));
        flip(b);
        self.ballots[&(b.block(), x)]
    }

    fn ballot_of_all(&mut self, b: &mut Builder, x: Value) -> [Value; 2] {
        self.turn = !self.turn;
        let (votes, seen) = (self.area(Area::Votes), self.area(Area::SeenVotes));
        b.atomic(Atomic::Xor, votes, x, self.vote_word, &[self.vote_bit]);
        let halves = b.function.wave_size / 32;
        let mut ballot = [Value::ZERO; 2];
        for half in 0..halves {
            let (first, slot) = (b.and_imm(self.vote_word, !(halves - 1)), b.u32(half));
            let word = b.or(first, slot);
            let (now, before) = (b.load(votes, Value::TRUE, word), b.load(seen, Value::TRUE, slot));
            b.store(seen, Value::TRUE, slot, now);
            ballot[half as usize] = b.xor(now, before);
        }
        ballot
    }

    fn shuffle(&mut self, b: &mut Builder, x: Value, lane: Value) -> Value {
        if self.is_native {
            return b.shuffle(x, lane);
        }
        self.turn ^= !b.function.branches_per_lane;
        let (area, source) = (self.area(Area::Lanes), self.index_of(b, lane));
        b.store(area, Value::TRUE, self.index, x);
        b.push(added_barrier(Fence::SHARED));
        let read = b.load(area, Value::TRUE, source);
        if b.function.branches_per_lane {
            b.push(added_barrier(Fence::SHARED));
        }
        read
    }

    fn scatter(&mut self, b: &mut Builder, x: Value, lane: Value, active: Value) -> Value {
        self.turn = !self.turn;
        let (area, target, claim) =
            (self.area(Area::Lanes), self.index_of(b, lane), b.iadd_imm(self.lane, 1));
        b.store(area, Value::TRUE, self.index, Value::ZERO);
        b.atomic(Atomic::UMax, area, active, target, &[claim]);
        let winner = b.load(area, Value::TRUE, self.index);
        let (is_unclaimed, sender) = (b.ieq(winner, Value::ZERO), b.iadd(winner, Value::ONES));
        let sent = self.shuffle(b, x, sender);
        b.select(is_unclaimed, Value::ZERO, sent)
    }

    /// Workgroup memory starts undefined. The stores go ahead of everything else.
    fn clear_votes(&self, b: &mut Builder) {
        let rest = std::mem::take(&mut b.function.block_mut(Block::ENTRY).insts);
        for turn in [false, true] {
            for area in [Area::Votes, Area::OppositeVotes] {
                if let Some(&votes) = self.areas.get(&(area, turn)) {
                    let index = b.builtin(Builtin::LocalIndex);
                    b.store(votes, Value::TRUE, index, Value::ZERO);
                }
            }
            if let Some(&seen) = self.areas.get(&(Area::SeenVotes, turn)) {
                let one = b.u32(1);
                b.store(seen, Value::TRUE, Value::ZERO, Value::ZERO);
                b.store(seen, Value::TRUE, one, Value::ZERO);
            }
        }
        if b.function.branches_per_lane && self.areas.contains_key(&(Area::Votes, false)) {
            b.push(added_barrier(Fence::SHARED));
        }
        b.function.block_mut(Block::ENTRY).insts.extend(rest);
    }
}
