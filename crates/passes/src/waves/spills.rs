//! Forwards scalars that were parked in the lanes of a vector register.
//!
//! ```text
//! shuffle(select(lane == 3, s, v), 3)  =>  s
//! shuffle(select(lane == 5, s, v), 3)  =>  shuffle(v, 3)
//! ```
//!
//! A read of one lane of a phi becomes a phi of reads, so spills survive control flow.

use rustc_hash::FxHashMap;
use shaderlift_ir::{
    Builder, Builtin, Diagnostic, Function, Interface, Op, Program, Type, Value, rewrite, simplify,
};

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

/// For a front end that has yet to trace its descriptors, which may be among the spills. Only it knows
/// which pending reads give every lane the same.
pub fn forward_spills_early(
    program: &mut Program,
    is_scalar_read: fn(&Function, Value) -> bool,
) -> Result<(), Diagnostic> {
    let Program { function, interface, .. } = program;
    if !function.has_any(&[Op::Shuffle])
        || !function.instructions().any(|value| lane_write(function, value).is_some())
    {
        return Ok(());
    }
    simplify(function)?;
    let varies = |value: Value| function.op(value) == Op::PendingRead && !is_scalar_read(function, value);
    let uniformity = Uniformity::with_varying(function, interface, varies);
    forward(function, uniformity);
    simplify(function)
}

/// Gives whether it changed the function.
pub(super) fn forward_spills(function: &mut Function, interface: &Interface) -> bool {
    let reads_lanes = function.has_any(&[Op::Shuffle])
        && function.instructions().any(|value| lane_read(function, value).is_some());
    if reads_lanes {
        forward(function, Uniformity::new(function, interface));
    }
    reads_lanes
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
