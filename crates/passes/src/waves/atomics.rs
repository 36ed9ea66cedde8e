//! Turns a wave's aggregated atomic back into one for each lane.
//!
//! Where all lanes add the same amount to the same word, compilers let one lane add for the wave:
//!
//! ```text
//! if first(e) { old = atomic_add(p, count(e) * k) }    =>    if e { x = atomic_add(p, k) }
//! x = read_first(old) + rank(e) * k
//! ```
//!
//! Memory ends the same, and each lane still gets a range of its own, though not in lane order.
//! Where repeating the operation changes nothing, as with a maximum, only the election is undone.

use shaderlift_ir::{
    Atomic, Builder, Builtin, Class, Function, Inst, Interface, Op, Terminator, Type, Value, eval,
};
use smallvec::SmallVec;

use super::uniformity::Uniformity;

const MAX_DEPTH: usize = 8;
/// How many operations may make up a function of the lane's number.
const MAX_STEPS: usize = 96;

/// Each value's only user: itself if it has none, and `None` if it has several.
fn sole_users(function: &Function) -> Vec<Option<Value>> {
    let mut users: Vec<Option<Value>> =
        (0..function.value_count() as u32).map(|value| Some(Value(value))).collect();
    for data in &function.blocks {
        for &user in data.phis.iter().chain(&data.insts) {
            for &operand in function.operands(user) {
                users[operand.index()] = (users[operand.index()] == Some(operand)).then_some(user);
            }
        }
        if let Terminator::Branch(condition, ..) = data.terminator {
            users[condition.index()] = None;
        }
    }
    users
}

/// A change of one operand.
type Edit = (Value, usize, Value);

struct Recoverer<'f> {
    function: &'f mut Function,
    uniformity: Uniformity,
    users: Vec<Option<Value>>,
}

/// Gives the function with its atomics recovered, if it has any to recover.
pub(super) fn recover_atomics(function: &Function, interface: &Interface) -> Option<Function> {
    let atomics: Vec<Value> =
        function.instructions().filter(|&value| function.op(value) == Op::Atomic).collect();
    atomics.first()?;
    let mut recovered = function.clone();
    let mut recoverer = Recoverer {
        function: &mut recovered,
        uniformity: Uniformity::new(function, interface),
        users: sole_users(function),
    };
    let mut elections: Vec<(Value, Value)> = Vec::new();
    let mut edits: Vec<Edit> = Vec::new();
    for atomic in atomics {
        if let Some((election, own_edits)) = recoverer.recover(atomic) {
            elections.push(election);
            edits.extend(own_edits);
        }
    }
    elections.first()?;
    elections.sort_unstable();
    // There is a first active lane exactly when there is an active lane.
    for vote in function.instructions().filter(|&value| function.op(value) == Op::Any) {
        if let Ok(found) = elections.binary_search_by_key(&function.operands(vote)[0], |election| election.0)
        {
            edits.push((vote, 0, elections[found].1));
        }
    }
    for (user, position, operand) in edits {
        recovered.operands_mut(user)[position] = operand;
    }
    Some(recovered)
}

impl Recoverer<'_> {
    /// Gives the electing guard with the lanes that it elects from, and the edits to make.
    fn recover(&mut self, atomic: Value) -> Option<((Value, Value), Vec<Edit>)> {
        let &[guard, index, total] = self.function.operands(atomic) else { return None };
        let is_uniform = |value: Value| self.uniformity.is_uniform(self.function, value);
        let mut edits = Vec::new();
        let (elected, holder) = match self.function.matches(guard, Op::And) {
            Some([x, in_bounds, _]) if is_uniform(in_bounds) && self.users[guard.index()] == Some(atomic) => {
                (x, guard)
            }
            _ => (guard, atomic),
        };
        let active = self.elected_from(elected).filter(|_| is_uniform(index))?;
        let has_result = self.users[atomic.index()] != Some(atomic);
        let inst = self.function.inst(atomic);
        let kind = Atomic::ALL[inst.aux() as usize];
        let is_idempotent = matches!(
            kind,
            Atomic::And | Atomic::Or | Atomic::UMin | Atomic::UMax | Atomic::SMin | Atomic::SMax
        );
        let amount = match self.function.word(total) {
            _ if is_idempotent && !has_result => total,
            _ if kind != Atomic::Add && (kind != Atomic::Sub || has_result) || inst.ty != Type::B32 => {
                return None;
            }
            Some(total) if active == Value::TRUE && total % self.function.wave_size == 0 => {
                self.function.intern_constant(Type::B32, (total / self.function.wave_size).into())
            }
            _ => self.factor(total, |this, count| this.is_sum_of_halves(count, active, false))?,
        };
        if !self.uniformity.is_uniform(self.function, amount) {
            return None;
        }
        edits.extend([(holder, 0, active), (atomic, 2, amount)]);
        if has_result {
            self.recover_result(atomic, elected, active, amount, &mut edits)?;
        }
        Some(((elected, active), edits))
    }

    fn recover_result(
        &mut self,
        atomic: Value,
        elected: Value,
        active: Value,
        amount: Value,
        edits: &mut Vec<Edit>,
    ) -> Option<()> {
        let mut old = atomic;
        let read = (0..MAX_DEPTH).find_map(|_| {
            let user = self.users[old.index()]?;
            let inst = self.function.inst(user);
            match inst.op {
                Op::ReadFirst if inst.args[..2] == [old, active] => return Some(user),
                Op::Select if inst.args[..2] == [elected, old] => edits.push((user, 0, active)),
                Op::Phi => {}
                _ => return None,
            }
            old = user;
            None
        })?;
        let counts_lanes = self.function.word(amount) == Some(1);
        let mut missing: SmallVec<[u16; 2]> = (0..self.function.wave_size as u16 / 32).collect();
        let mut sum = read;
        for _ in 0..MAX_DEPTH {
            let user = self.users[sum.index()]?;
            let operands = self.function.matches(user, Op::IAdd)?;
            let position = usize::from(operands[0] == sum);
            if sum == read {
                edits.push((user, 1 - position, old));
            }
            let (term, before) = (operands[position], missing.len());
            if before as u32 * 32 == self.function.wave_size
                && self.factor(term, |this, rank| this.is_rank(rank, active)) == Some(amount)
            {
                missing.clear();
            }
            missing.retain(|&mut half| !(counts_lanes && self.is_count(term, active, half, true)));
            if missing.len() < before {
                edits.push((user, position, Value::ZERO));
            }
            if missing.is_empty() {
                return Some(());
            }
            sum = user;
        }
        None
    }

    /// `k`, if `product` is `k` times something that `is_unit` accepts.
    fn factor(&mut self, product: Value, is_unit: impl Fn(&Self, Value) -> bool) -> Option<Value> {
        let Inst { op, args: [x, y, _], .. } = self.function.inst(product);
        let shift = match op {
            _ if is_unit(self, product) => 0,
            Op::IMul if is_unit(self, x) => return Some(y),
            Op::IMul if is_unit(self, y) => return Some(x),
            Op::Shl if is_unit(self, x) => self.function.word(y)?,
            _ => return None,
        };
        Some(Builder::new(self.function).u32(1u32.wrapping_shl(shift)))
    }

    fn is_ballot(&self, value: Value, active: Value, half: u16) -> bool {
        self.function.inst(value) == Inst::new(Op::Ballot, Type::B32, half, &[active])
    }

    /// Whether `value` counts the active lanes of one half: all, or those below this lane.
    fn is_count(&self, value: Value, active: Value, half: u16, only_below: bool) -> bool {
        let Some([counted, ..]) = self.function.matches(value, Op::BitCount) else { return false };
        if !only_below {
            return self.is_ballot(counted, active, half);
        }
        self.function.matches(counted, Op::And).is_some_and(|[ballot, below, _]| {
            let expected = |lane: u32| ((1u64 << lane) - 1) >> (32 * half) & u64::from(u32::MAX);
            self.is_ballot(ballot, active, half)
                && (0..self.function.wave_size)
                    .all(|lane| self.evaluate(below, lane, None, &mut 0) == Some(expected(lane)))
        })
    }

    fn is_sum_of_halves(&self, value: Value, active: Value, only_below: bool) -> bool {
        let counts = |value: Value, half: u16| self.is_count(value, active, half, only_below);
        match self.function.matches(value, Op::IAdd) {
            _ if self.function.wave_size == 32 => counts(value, 0),
            Some([x, y, _]) => counts(x, 0) && counts(y, 1) || counts(y, 0) && counts(x, 1),
            None => false,
        }
    }

    fn is_rank(&self, value: Value, active: Value) -> bool {
        active == Value::TRUE && self.function.is_builtin(value, Builtin::Lane)
            || self.is_sum_of_halves(value, active, true)
    }

    /// Whether `value` is the number of the first active lane.
    fn is_first(&self, value: Value, active: Value) -> bool {
        let is_lowest = |value: Value, half: u16| {
            self.function
                .matches(value, Op::FindLsb)
                .is_some_and(|args| self.is_ballot(args[0], active, half))
        };
        let read = self.function.matches(value, Op::ReadFirst);
        match self.function.matches(value, Op::UMin) {
            _ if read.is_some_and(|[x, among, _]| {
                among == active && self.function.is_builtin(x, Builtin::Lane)
            }) =>
            {
                true
            }
            _ if self.function.wave_size == 32 => is_lowest(value, 0),
            Some([low, high, _]) => self.function.matches(high, Op::Or).is_some_and(|[high, offset, _]| {
                is_lowest(low, 0) && is_lowest(high, 1) && self.function.word(offset) == Some(32)
            }),
            None => false,
        }
    }

    /// The lanes of which `guard` picks the first.
    fn elected_from(&self, guard: Value) -> Option<Value> {
        let lanes = 0..self.function.wave_size;
        let picks = |test: Value, active: Value, first: u32| {
            lanes.clone().all(|lane| {
                self.evaluate(test, lane, Some((active, first)), &mut 0) == Some((lane == first).into())
            })
        };
        let Some([x, y, _]) = self.function.matches(guard, Op::And) else {
            return picks(guard, Value::TRUE, 0).then_some(Value::TRUE);
        };
        let elects = |&(active, test): &(Value, Value)| match self.function.matches(test, Op::IEq) {
            Some([rank, Value::ZERO, _]) if self.is_rank(rank, active) => true,
            _ => lanes.clone().all(|first| picks(test, active, first)),
        };
        [(x, y), (y, x)].into_iter().find(elects).map(|(active, _)| active)
    }

    /// A function of the lane's number and, if given, of the first lane where a Boolean holds.
    fn evaluate(
        &self,
        value: Value,
        lane: u32,
        first: Option<(Value, u32)>,
        steps: &mut usize,
    ) -> Option<u64> {
        *steps += 1;
        let inst = self.function.inst(value);
        match (inst.op, first) {
            _ if *steps > MAX_STEPS => return None,
            (Op::Const, _) => return self.function.constant(value),
            (Op::Builtin, _) => return self.function.is_builtin(value, Builtin::Lane).then_some(lane.into()),
            (_, Some((active, number))) if self.is_first(value, active) => return Some(number.into()),
            (op, _) if op.class() != Class::Pure => return None,
            _ => {}
        }
        let mut bits = [0; 3];
        for (slot, &operand) in bits.iter_mut().zip(self.function.operands(value)) {
            *slot = self.evaluate(operand, lane, first, steps)?;
        }
        match inst.op {
            Op::LaneBit => Some((bits[0] | bits[1] << 32) >> lane & 1),
            op => eval::apply(op, self.function.ty(inst.args[0]), bits),
        }
    }
}
