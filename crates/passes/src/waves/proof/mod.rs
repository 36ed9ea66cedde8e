//! Shows that a lane has the same effects in any wave as it has alone.
//!
//! A lane and its wave part ways only at a cross-lane operation. So each value gets a condition
//! under which it is *in doubt*, meaning that the wave may hold something else than the lone lane:
//! `any(b)` is in doubt where `b` is false, and a ballot always is. Doubt flows forwards, and must
//! never reach an effect whose guard holds.
//!
//! A branch on a value in doubt may drag the lane along an edge that it would not take alone. An
//! [`excursion`] then follows both edges until they meet, and checks that the lane does nothing on
//! the way; whatever differs where they meet, such as a scalar counter, is in doubt from there on.
//! By induction on the number of such branches, it is enough to consider the first: the lane has
//! run as if alone up to it, and does so again after it.

mod agreement;
mod excursion;

use rustc_hash::FxHashMap;
use shaderlift_ir::{Block, Builtin, Class, Function, Interface, Op, Stage, Terminator, Type, Value};

use super::bdd::Bdd;
use super::lone::{Lone, waterfall_test};
use excursion::Excursions;

/// Each sweep can only add doubt to loops, or withdraw trust from a vote.
const MAX_SWEEPS: usize = 16;

/// Why lane form may be wrong.
#[derive(Clone, Copy, Debug)]
pub(super) struct Unproven {
    /// The machine offset of the instruction to blame.
    pub offset: u32,
}

struct Prover<'l, 'f> {
    lone: &'l mut Lone<'f>,
    interface: &'l Interface,
    stage: Stage,
    has_outputs: bool,
    lane: Option<Value>,
    doubts: Vec<Bdd>,
    /// For a value in doubt, the machine offset where the doubt began.
    blame: Vec<u32>,
    /// For a loop's phi, the doubt that comes in over back edges.
    carried: Vec<Bdd>,
    /// Votes and reads whose operand is the same in all lanes that are not idle.
    trusted: Vec<bool>,
    /// For a `read_first`, the test of its waterfall loop.
    waterfalls: Vec<(Value, Value)>,
    /// For a Boolean in doubt, an atom for what the wave holds instead.
    unknowns: FxHashMap<Value, Bdd>,
    needs_sweep: bool,
}

/// Whether a workgroup's last wave has lanes without a thread.
pub(super) fn is_padded(function: &Function, interface: &Interface, stage: Stage) -> bool {
    stage == Stage::Compute && interface.workgroup_size.iter().product::<u32>() % function.wave_size != 0
}

pub(super) fn prove(lone: &mut Lone, interface: &Interface, stage: Stage) -> Result<(), Unproven> {
    let function = lone.function;
    let count = function.value_count();
    let tests = if function.has_any(&[Op::ReadFirst]) { function.find_all(&[Op::IEq]) } else { Vec::new() };
    let mut prover = Prover {
        interface,
        stage,
        has_outputs: !interface.outputs.is_empty(),
        lane: function.inputs().iter().copied().find(|&input| function.is_builtin(input, Builtin::Lane)),
        doubts: vec![Bdd::FALSE; count],
        blame: vec![0; count],
        carried: vec![Bdd::FALSE; count],
        trusted: agreement::find_agreeing_votes(lone, interface),
        waterfalls: tests
            .into_iter()
            .filter_map(|test| Some((waterfall_test(function, test)?, test)))
            .collect(),
        unknowns: FxHashMap::default(),
        needs_sweep: true,
        lone,
    };
    prover.waterfalls.sort_unstable();
    let mut excursions = Excursions::new(prover.lone);
    for _ in 0..MAX_SWEEPS {
        prover.needs_sweep = false;
        prover.doubts.copy_from_slice(&prover.carried);
        if is_padded(function, interface, stage) {
            excursions.of_padding(&mut prover)?;
        }
        let outcome = function.block_ids().try_for_each(|block| prover.block(block, &mut excursions));
        if !prover.needs_sweep || outcome.is_err() {
            return outcome;
        }
    }
    let first = function.instructions().find(|&value| function.op(value).class() == Class::CrossLane);
    Err(Unproven { offset: first.map_or(0, |value| function.offset(value)) })
}

impl Prover<'_, '_> {
    fn doubt(&self, value: Value) -> Bdd {
        self.doubts[value.index()]
    }

    fn add_doubt(&mut self, value: Value, doubt: Bdd, blame: u32) {
        if doubt != Bdd::FALSE {
            self.doubts[value.index()] =
                self.lone.diagrams.or(self.doubt(value), doubt).unknown_as(Bdd::TRUE);
            self.blame[value.index()] = blame;
        }
    }

    /// Adds the doubt of `source` to `value`, where `condition` holds.
    fn inherit(&mut self, value: Value, source: Value, condition: Bdd) {
        let doubt = self.lone.diagrams.and(self.doubt(source), condition).unknown_as(Bdd::TRUE);
        self.add_doubt(value, doubt, self.blame[source.index()]);
    }

    /// Notes doubt that reaches a loop's phi from a later block.
    fn carry(&mut self, phi: Value, header: Block, doubt: Bdd, blame: u32) {
        let doubt = self.lone.outside_loop(doubt, header);
        if !self.lone.diagrams.excludes(doubt, !self.doubt(phi)) {
            self.carried[phi.index()] =
                self.lone.diagrams.or(self.carried[phi.index()], doubt).unknown_as(Bdd::TRUE);
            self.blame[phi.index()] = blame;
            self.needs_sweep = true;
        }
    }

    /// A Boolean as the wave holds it.
    fn in_wave(&mut self, value: Value) -> Bdd {
        let (doubt, truth) = (self.doubt(value), self.lone.truth(value));
        if doubt == Bdd::FALSE {
            return truth;
        }
        let unknown = *self.unknowns.entry(value).or_insert_with(|| self.lone.diagrams.atom());
        self.lone.diagrams.select(doubt, unknown, truth)
    }

    /// Where a Boolean may be `wanted` in the wave.
    fn may_be(&mut self, value: Value, wanted: bool) -> Bdd {
        let truth = if wanted { self.lone.truth(value) } else { !self.lone.truth(value) };
        self.lone.diagrams.or(truth, self.doubt(value))
    }

    fn block(&mut self, block: Block, excursions: &mut Excursions) -> Result<(), Unproven> {
        let function = self.lone.function;
        let (data, runs) = (function.block(block), self.lone.runs(block));
        if runs == Bdd::FALSE {
            return Ok(());
        }
        for &value in &data.insts {
            let (op, operands) = (function.op(value), function.operands(value));
            if op.class() == Class::CrossLane {
                self.cross_lane(value, block, excursions);
            }
            if self.stage != Stage::Compute
                && (op == Op::LaneBit || self.lane.is_some_and(|lane| operands.contains(&lane)))
            {
                self.add_doubt(value, Bdd::TRUE, function.offset(value));
            }
            if operands.iter().any(|&operand| self.doubt(operand) != Bdd::FALSE) {
                self.propagate(value, runs)?;
            }
        }
        if let Terminator::Branch(condition, ..) = data.terminator {
            let dragged = self.lone.diagrams.and(runs, self.doubt(condition)).unknown_as(runs);
            if dragged != Bdd::FALSE {
                excursions
                    .of_branch(self, block, dragged)
                    .ok_or(Unproven { offset: self.blame[condition.index()] })?;
            }
        }
        for target in data.terminator.successors().filter(|&target| !function.block(target).phis.is_empty()) {
            let (edge, taken) = (function.block(target).edge_from(block), self.lone.takes(block, target));
            for &phi in &function.block(target).phis {
                let operand = function.operands(phi)[edge];
                if target > block {
                    self.inherit(phi, operand, taken);
                } else {
                    let doubt = self.lone.diagrams.and(self.doubt(operand), taken);
                    self.carry(phi, target, doubt, self.blame[operand.index()]);
                }
            }
        }
        Ok(())
    }

    /// Adds the doubt that an operation has even when its operands have none.
    fn cross_lane(&mut self, value: Value, block: Block, excursions: &mut Excursions) {
        let function = self.lone.function;
        let inst = function.inst(value);
        let doubt = match inst.op {
            Op::Derivative => Bdd::FALSE,
            Op::QuadSwizzle | Op::QuadAny if self.stage == Stage::Fragment => Bdd::FALSE,
            Op::Any if self.trusted[value.index()] => Bdd::FALSE,
            Op::Any | Op::QuadAny => !self.lone.truth(inst.args[0]),
            Op::ReadFirst if self.trusted[value.index()] || self.is_waterfall(value, block, excursions) => {
                !self.lone.truth(inst.args[1])
            }
            _ => Bdd::TRUE,
        };
        let doubt = self.lone.diagrams.narrow(doubt, self.lone.runs(block));
        self.add_doubt(value, doubt, function.offset(value));
    }

    fn is_waterfall(&mut self, read: Value, block: Block, excursions: &mut Excursions) -> bool {
        let found = self.waterfalls.binary_search_by_key(&read, |&(read, _)| read);
        found
            .is_ok_and(|index| excursions.of_waterfall(self, block, read, self.waterfalls[index].1).is_some())
    }

    fn propagate(&mut self, value: Value, runs: Bdd) -> Result<(), Unproven> {
        let function = self.lone.function;
        let inst = function.inst(value);
        let operands = function.operands(value);
        let [x, y, z] = inst.args;
        match (inst.op, inst.op.class()) {
            (Op::And | Op::Or, _) if inst.ty == Type::Bool => {
                for (source, other) in [(x, y), (y, x)] {
                    let matters = self.may_be(other, inst.op == Op::And);
                    self.inherit(value, source, matters);
                }
            }
            (Op::Select, _) => {
                self.inherit(value, x, Bdd::TRUE);
                self.inherit(value, y, self.lone.truth(x));
                self.inherit(value, z, !self.lone.truth(x));
            }
            (_, Class::Effect) => {
                let happens = self.lone.diagrams.and(runs, self.lone.truth(operands[0]));
                for (position, &operand) in operands.iter().enumerate() {
                    if !self
                        .lone
                        .diagrams
                        .excludes(self.doubt(operand), if position == 0 { runs } else { happens })
                    {
                        return Err(Unproven { offset: self.blame[operand.index()] });
                    }
                }
            }
            (_, class) => {
                for &operand in &operands[usize::from(class == Class::Read)..] {
                    self.inherit(value, operand, Bdd::TRUE);
                }
            }
        }
        Ok(())
    }
}
