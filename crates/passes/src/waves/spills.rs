//! Forwards scalars that were parked in the lanes of a vector register.
//!
//! ```text
//! shuffle(select(lane == 3, s, v), 3)  =>  s
//! shuffle(select(lane == 5, s, v), 3)  =>  shuffle(v, 3)
//! ```
//!
//! A read of one lane of a phi becomes a phi of reads, so spills survive control flow.

use rustc_hash::FxHashMap;
use shaderlift_ir::{Builder, Builtin, Function, Interface, Op, Type, Value, rewrite};

use super::uniformity::{Uniformity, spread};
use crate::twins::Twins;

/// The lane and the two values of `select(lane == n, written, rest)`.
fn lane_write(function: &Function, value: Value) -> Option<(u32, Value, Value)> {
    let [condition, written, rest] = function.matches(value, Op::Select)?;
    let [lane, number, _] = function.matches(condition, Op::IEq)?;
    function.is_builtin(lane, Builtin::Lane).then_some((function.word(number)?, written, rest))
}

/// The register and the lane of `shuffle(register, n)`.
fn lane_read(function: &Function, value: Value) -> Option<(Value, u32)> {
    let [register, lane, _] = function.matches(value, Op::Shuffle)?;
    Some((register, function.word(lane)? % function.wave_size))
}

struct Forwarder {
    uniformity: Uniformity,
    holds_spills: Vec<bool>,
    twins: Twins<(Value, u32)>,
    /// Where an earlier search for a lane ended, which keeps repeated reads linear.
    shortcuts: FxHashMap<(Value, u32), Value>,
}

/// For code that has just been lifted: descriptors may be among the spills, and a stage may yet give each
/// lane its own value of a scalar. Only the front end knows which arguments and pending reads `vary`.
/// The blocks stay as they are.
pub fn forward_spills_early(function: &mut Function, vary: fn(&Function, Value) -> bool) {
    if reads_lanes(function) {
        let uniformity =
            Uniformity::with_varying(function, &Interface::default(), |value| vary(function, value));
        forward(function, uniformity);
    }
}

/// Gives whether it changed the function.
pub(super) fn forward_spills(function: &mut Function, interface: &Interface) -> bool {
    let has_work = reads_lanes(function);
    if has_work {
        forward(function, Uniformity::new(function, interface));
    }
    has_work
}

fn reads_lanes(function: &Function) -> bool {
    function.has_any(&[Op::Shuffle])
        && function.instructions().any(|value| lane_read(function, value).is_some())
}

fn forward(function: &mut Function, uniformity: Uniformity) {
    let mut forwarder = Forwarder {
        uniformity,
        holds_spills: spread(
            function,
            |value| lane_write(function, value).is_some(),
            |user, _| function.op(user) == Op::Phi,
        ),
        twins: Twins::new(function),
        shortcuts: FxHashMap::default(),
    };
    rewrite(function, |b, value| lane_read(b.function, value).map(|(x, lane)| forwarder.read(b, x, lane)));
    let mut b = Builder::new(function);
    while let Some((twin, block, (phi, lane))) = forwarder.twins.next_open() {
        let mut operands = Vec::new();
        for edge in 0..b.function.block(block).predecessors.len() {
            b.switch_to(b.function.block(block).predecessors[edge]);
            b.offset = b.function.offset(twin);
            let operand = b.function.operands(phi)[edge];
            operands.push(forwarder.read(&mut b, operand, lane));
        }
        b.function.set_list(twin, &operands);
    }
}

impl Forwarder {
    fn read(&mut self, b: &mut Builder, register: Value, lane: u32) -> Value {
        let mut value = register;
        while let Some((number, written, rest)) = lane_write(b.function, value) {
            let step = if number == lane { written } else { rest };
            value = self.shortcuts.get(&(value, lane)).copied().unwrap_or(step);
        }
        self.shortcuts.insert((register, lane), value);
        // What was reloaded may be spilled again.
        self.uniformity.catch_up(b.function);
        if self.uniformity.is_uniform(b.function, value) {
            return value;
        }
        if b.function.op(value) == Op::Phi && self.holds_spills.get(value.index()) == Some(&true) {
            let block = self.twins.block_of(value);
            return self.twins.phi(b, block, Type::B32, (value, lane));
        }
        let lane = b.u32(lane);
        b.shuffle(value, lane)
    }
}
