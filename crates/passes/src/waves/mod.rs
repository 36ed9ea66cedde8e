//! Takes a program from wave form to one that a host can run.
//!
//! ```text
//! spills -> masks -> votes -> proof --proven--> lane form -> quads
//!                               '--unproven--> exact form (compute), or lane form and a warning
//! ```

mod atomics;
mod bdd;
mod elections;
mod exact;
mod helpers;
mod lane_form;
mod lone;
mod masks;
mod networks;
mod proof;
mod quads;
mod spills;
mod uniformity;
mod votes;

use shaderlift_ir::{
    Builtin, Capabilities, Class, Code, Diagnostic, Function, Interface, Op, Program, Stage, Value, rewrite,
    simplify,
};

use crate::fences::{add_fences, relies_on_lockstep};
use lane_form::Decisions;
use lone::Lone;
pub use spills::forward_spills_early;

/// How a program's lanes run on the host.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Form {
    /// Lane form where that is shown to be equivalent. It is a request, and never a result.
    #[default]
    Auto,
    /// Each lane runs as if it were alone in its wave.
    Lane,
    /// Whole waves run in lockstep. Only compute shaders can.
    Exact,
}

/// Removes every wave operation that the host lacks, and gives the form that the program now has.
pub fn lower_waves(
    program: &mut Program,
    capabilities: &Capabilities,
    wanted: Form,
    diagnostics: &mut Vec<Diagnostic>,
) -> Result<Form, Diagnostic> {
    let stage = program.stage;
    let lanes = program.interface.workgroup_size.iter().product();
    let is_compute = stage == Stage::Compute;
    let branches_per_lane = program.function.branches_per_lane;
    simplify(&mut program.function)?;
    if !branches_per_lane {
        recover_booleans(program, diagnostics)?;
    }

    let Program { function, interface, .. } = program;
    let (mut decisions, mut is_proven) = (Decisions::default(), false);
    let mut is_exact = is_compute && wanted == Form::Exact;
    if !is_exact && (may_see_its_wave(function) || proof::is_padded(function, interface, stage)) {
        let whole_reads = narrow_first_reads(function);
        let mut outcome;
        (outcome, decisions) = analyze(function, interface, stage);
        if outcome.is_err()
            && !branches_per_lane
            && let Some(mut recovered) = atomics::recover_atomics(function, interface)
        {
            rewrite(&mut recovered, |_, _| None);
            simplify(&mut recovered)?;
            if let (Ok(()), better) = analyze(&recovered, interface, stage) {
                (**function, outcome, decisions) = (recovered, Ok(()), better);
            }
        }
        is_proven = outcome.is_ok();
        if let Err(unproven) = outcome {
            is_exact = is_compute && wanted == Form::Auto;
            diagnostics
                .push(if is_exact { emulation_note() } else { lone_lane_warning() }.at(unproven.offset));
        }
        if is_exact {
            whole_reads.into_iter().for_each(|(read, whole)| function.operands_mut(read)[0] = whole);
        }
    }
    if is_exact {
        // Where lanes branch apart, each exchange brings its own barriers.
        let needs_fences = !branches_per_lane || relies_on_lockstep(function, interface, &function.blocks);
        exact::to_exact_form(program, capabilities.native_subgroups);
        simplify(&mut program.function)?;
        if needs_fences {
            add_fences(&mut program.function, &program.interface, lanes);
        }
        return Ok(Form::Exact);
    }

    if is_compute && lanes > 1 {
        add_fences(function, interface, lanes);
    }
    let reads_live = function.inputs().iter().any(|&input| function.is_builtin(input, Builtin::Live));
    if may_see_its_wave(function) || reads_live || !decisions.is_empty() {
        lane_form::to_lane_form(function, stage, decisions, is_proven);
    }
    simplify(function)?;
    if stage == Stage::Fragment {
        quads::lower_quads(function);
    }
    match find(function, &[Op::Shuffle, Op::Scatter, Op::QuadSwizzle]) {
        Some(value) => {
            Err(Diagnostic::error(Code::UnsupportedCrossLane, "this reads other lanes of the wave")
                .at(function.offset(value))
                .help("only a compute shader in exact form can do that"))
        }
        None => Ok(Form::Lane),
    }
}

/// Makes each `read_first` ignore idle lanes, in which the proof doubts it anyway. Gives the old
/// operands, which exact form needs where a whole wave is idle.
fn narrow_first_reads(function: &mut Function) -> Vec<(Value, Value)> {
    if !function.has_any(&[Op::ReadFirst]) {
        return Vec::new();
    }
    let mut reads: Vec<(Value, Value)> = function
        .instructions()
        .filter_map(|value| Some((value, function.matches(value, Op::ReadFirst)?[0])))
        .collect();
    reads.retain(|&(read, whole)| function.read_if_active(read) != whole);
    for &(read, _) in &reads {
        function.operands_mut(read)[0] = function.read_if_active(read);
    }
    reads
}

/// Where lanes branch by themselves there are no masks, so every cross-lane operation is meant.
fn find_cross_lane_work(function: &Function, stage: Stage) -> Result<(), proof::Unproven> {
    let is_lane = |&operand: &Value| function.is_builtin(operand, Builtin::Lane);
    let found = function.instructions().find(|&value| match function.op(value) {
        Op::Derivative | Op::QuadSwizzle if stage == Stage::Fragment => false,
        op if op.class() == Class::CrossLane => true,
        _ => stage != Stage::Compute && function.operands(value).iter().any(is_lane),
    });
    found.map_or(Ok(()), |value| Err(proof::Unproven { offset: function.offset(value) }))
}

fn may_see_its_wave(function: &Function) -> bool {
    function.inputs().iter().any(|&input| function.is_builtin(input, Builtin::Lane))
        || function.has_any(Op::CROSS_LANE)
        || function.has_any(&[Op::LaneBit])
}

fn analyze(
    function: &Function,
    interface: &Interface,
    stage: Stage,
) -> (Result<(), proof::Unproven>, Decisions) {
    // A compute lane keeps its number, so with no other lane to see there is nothing to prove.
    let sees_lanes = function.has_any(Op::CROSS_LANE) || function.has_any(&[Op::LaneBit]);
    if stage == Stage::Compute && !sees_lanes && !proof::is_padded(function, interface, stage) {
        return (Ok(()), Decisions::default());
    }
    if function.branches_per_lane {
        return (find_cross_lane_work(function, stage), Decisions::default());
    }
    let mut lone = Lone::new(function);
    (proof::prove(&mut lone, interface, stage), Decisions::new(&mut lone))
}

fn find(function: &Function, ops: &[Op]) -> Option<Value> {
    function.has_any(ops).then(|| function.instructions().find(|&value| ops.contains(&function.op(value))))?
}

fn emulation_note() -> Diagnostic {
    Diagnostic::note(
        Code::WaveEmulated,
        "the result may depend on other lanes, so whole waves run in lockstep",
    )
    .help("force lane form for plainer code, if each lane is known to be independent")
}

fn lone_lane_warning() -> Diagnostic {
    Diagnostic::warning(
        Code::LaneAssumed,
        "the result may depend on other lanes, but each runs as if alone in its wave",
    )
    .help("the result is one that the hardware can give, unless the shader needs its waves to be full")
}

/// Leaves only the cross-lane operations that the program really asks for.
fn recover_booleans(program: &mut Program, diagnostics: &mut Vec<Diagnostic>) -> Result<(), Diagnostic> {
    let Program { function, interface, stage } = program;
    if spills::forward_spills(function, interface) {
        simplify(function)?;
    }
    if function.has_any(&[Op::Ballot, Op::LaneBit]) {
        masks::cancel_masks(function, interface);
        simplify(function)?;
    }
    if function.has_any(Op::CROSS_LANE) {
        votes::drop_uniform_votes(function, interface);
        simplify(function)?;
    }
    if *stage != Stage::Compute
        && let Some(offset) = networks::collapse_networks(function, *stage == Stage::Fragment)
    {
        diagnostics.push(lone_lane_warning().at(offset));
        simplify(function)?;
    }
    if *stage == Stage::Fragment {
        let vote = helpers::find_real_vote(function);
        diagnostics.extend(vote.map(|value| lone_lane_warning().at(function.offset(value))));
        helpers::keep_helpers(function, interface);
        simplify(function)?;
    }
    Ok(())
}
