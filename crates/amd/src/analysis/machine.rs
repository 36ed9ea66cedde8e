//! Decides what machine the code is for: its chip, wave size, stage and modes.

use shaderlift_input::{Basis, FactValue, Facts, Finding, Shader};
use shaderlift_ir::{Code, Diagnostic, Stage};

use crate::abi::registers::Registers;
use crate::flow::{Flow, Surroundings};
use crate::infer;
use crate::isa::{Chip, Decoder};
use crate::lift::{FloatMode, Machine};

const S_ENDPGM: u32 = 0xbf81_0000;
/// `s_mov_b32 vcc_hi, literal`, with which the PS4's compiler starts every shader.
const PS4_PROLOGUE: u32 = 0xbeeb_03ff;

/// Gives the code's flow, the chip and the wave size.
pub(super) fn decode(
    shader: &Shader,
    registers: Option<Registers>,
    surroundings: Surroundings,
    facts: &mut Facts,
) -> Result<(Flow, Chip, u32), Diagnostic> {
    let flow_for = |chip: Option<Chip>, wave_size: u32| {
        Flow::new(&shader.code, Decoder::new(chip, wave_size == 64), surroundings)
    };
    let given_chip = facts.overruled("chip")?;
    let users_size = facts.overruled("wave")?.map(|size| Finding::given(size, "an option"));
    let given = users_size.or_else(|| registers?.wave_size(shader.witness()));
    let given_size = given.as_ref().map(|found| found.value);
    let mut flow = flow_for(given_chip, given_size.unwrap_or(32));
    if shader.state.is_none() {
        refuse_foreign_code(shader, &flow)?;
    }
    let wave_size = facts.decide("wave", given.unwrap_or_else(|| infer::wave_size(&flow)))?;
    match wave_size {
        64 if given_size.is_none() => flow.widen_masks(),
        32 | 64 => {}
        _ => return Err(Facts::invalid("wave", &wave_size.show(), "32 or 64")),
    }
    let found = infer::chip(&flow, shader.has_ps5_trailer);
    let has_all = Some(found.value).filter(|_| found.basis == Basis::Assumed);
    let chip = facts.decide("chip", found)?;
    let is_usual = has_all == Some(chip);
    // Without a chip, a number that the chips disagree on was decoded as the PS5's.
    if !is_usual && flow.instructions().any(|instruction| instruction.info().number(chip).is_none()) {
        flow = flow_for(Some(chip), wave_size);
    }
    Ok((flow, chip, wave_size))
}

fn refuse_foreign_code(shader: &Shader, flow: &Flow) -> Result<(), Diagnostic> {
    let is_invalid = |fault: &&Diagnostic| fault.code == Code::InvalidInstruction;
    let Some(fault) = flow.diagnostics.iter().find(is_invalid).filter(|_| !shader.has_ps5_trailer) else {
        return Ok(());
    };
    let what = match shader.code[0] {
        PS4_PROLOGUE => "this looks like PS4 code, and only RDNA code is read",
        _ if !shader.code.contains(&S_ENDPGM) => "this is not RDNA code: it has no s_endpgm",
        _ => return Ok(()),
    };
    let offset = fault.offset.unwrap_or(0);
    Err(Diagnostic::error(Code::ForeignInput, format!("{what}; at {offset:#x}, {}", fault.message))
        .help("bring a dump of a shader's machine code that starts at its entry point"))
}

pub(super) fn decide_stage(shader: &Shader, flow: &Flow, facts: &mut Facts) -> Result<Stage, Diagnostic> {
    let found = match shader.stage {
        Some(stage) => Finding::given(stage, shader.witness()),
        None => infer::stage(flow),
    };
    match (facts.decide("stage", found)?, shader.stage) {
        (stage, Some(stated)) if shader.state.is_some() && stage != stated => Err(Facts::invalid(
            "stage",
            stage.name(),
            &format!("{}, as {} says", stated.name(), shader.witness()),
        )),
        (stage, _) => Ok(stage),
    }
}

pub(super) fn decide_machine(
    mut machine: Machine,
    registers: Option<Registers>,
    flow: &Flow,
    facts: &mut Facts,
) -> Result<Machine, Diagnostic> {
    const SHARED: &str = "first-shared-vgpr";
    let usual = || Finding::assumed(FloatMode::USUAL, "the usual mode");
    let float_mode = registers.and_then(Registers::float_mode).unwrap_or_else(usual);
    machine.float_mode = facts.decide("float-mode", float_mode)?;
    machine.vgpr_count =
        registers.map_or(machine.vgpr_count, |registers| registers.vgpr_count(machine.wave_size));
    let shared = match (facts.overruled(SHARED)?, registers) {
        (Some(first), _) => Some(Finding::given(first, "an option")),
        (None, Some(registers)) => {
            registers.first_shared_vgpr().map(|first| Finding::given(first, "SHARED_VGPR_CNT"))
        }
        (None, None) => infer::first_shared_vgpr(flow),
    };
    if let Some(found) = shared.filter(|_| machine.wave_size == 64) {
        machine.first_shared_vgpr = u8::try_from(facts.decide(SHARED, found)?).ok();
    }
    Ok(machine)
}
