//! Translates every opcode, in each of its encodings, to valid SPIR-V.

use shaderlift::{Chip, Format, Input, Options};
use shaderlift_amd::isa::Opcode::{self, *};

use super::execution::needs_doubles;
use super::{alu, assembler_for, operands, others};
use crate::harness::{Assembler, validate};

/// The opcodes that are refused by name, and why.
pub const REFUSED: &[(&str, &[Opcode])] = &[
    ("Traps and debugging", &[s_trap, s_rfe_b64, s_sethalt, s_setkill, s_sendmsghalt, s_endpgm_saved]),
    ("Padding, which no shader runs into", &[s_code_end]),
    ("The host has no clock", &[s_memtime, s_memrealtime]),
    (
        "The host cannot order workgroups, or make them wait for each other",
        &[
            ds_ordered_count,
            ds_gws_init,
            ds_gws_barrier,
            ds_gws_sema_v,
            ds_gws_sema_p,
            ds_gws_sema_br,
            ds_gws_sema_release_all,
        ],
    ),
];

pub fn is_refused(opcode: Opcode) -> bool {
    REFUSED.iter().any(|(_, opcodes)| opcodes.contains(&opcode))
}

fn translate(input: Input, options: &Options) -> Result<(), String> {
    let translation = shaderlift::translate(input, options).map_err(|error| error.to_string())?;
    translation.modules.iter().try_for_each(|module| validate(&module.code.to_bytes()))
}

#[test]
fn every_alu_opcode_translates_in_every_encoding() {
    let (mut cases, records) = (alu::cases(), &operands::records()[..64]);
    let kind = |case: &alu::Case| (alu::is_scalar(case.opcode), case.assembler().chip.name());
    cases.sort_by_key(kind);
    for batch in cases.chunk_by(|x, y| kind(x) == kind(y)).flat_map(|cases| cases.chunks(100)) {
        let capture = alu::kernel(batch, records).capture();
        capture
            .with_input(|input| translate(input, &capture.options))
            .unwrap_or_else(|error| panic!("{error}"));
    }
}

#[test]
fn webgpu_refuses_binary64_and_never_narrows_it() {
    let cases = alu::cases();
    let add = cases.iter().find(|case| case.opcode == v_add_f64).unwrap();
    assert!(needs_doubles(add));
    let mut capture = alu::kernel(std::slice::from_ref(add), &operands::records()[..64]).capture();
    capture.options.to = Format::Wgsl;
    let error =
        capture.with_input(|input| shaderlift::translate(input, &capture.options)).unwrap_err().to_string();
    assert!(error.contains("unsupported-by-target") && error.contains("f64"), "{error}");
}

#[test]
fn every_other_opcode_translates_or_is_refused_by_name() {
    const SLOT_BYTES: usize = 256;
    let mut failures = Vec::new();
    for chip in [Chip::Gfx1013, Chip::Gfx1030] {
        let assembler = Assembler { chip, wave_size: 64 };
        let opcodes =
            Opcode::ALL.iter().filter(|&&opcode| !alu::is_alu(opcode) && assembler_for(opcode) == assembler);
        let shaders: Vec<_> = opcodes
            .flat_map(|&opcode| others::shaders(opcode).into_iter().map(move |shader| (opcode, shader)))
            .collect();
        let source: String =
            shaders.iter().map(|(_, shader)| format!("{}; .balign {SLOT_BYTES}\n", shader.source)).collect();
        let code = assembler.assemble(&source);
        assert_eq!(code.len(), shaders.len() * SLOT_BYTES);
        for ((opcode, shader), code) in shaders.iter().zip(code.chunks(SLOT_BYTES)) {
            let mut options = Options::default();
            (options.chip, options.stage, options.wave) = (Some(chip), Some(shader.stage), Some(64));
            match (translate(Input::new(code), &options), is_refused(*opcode)) {
                (Ok(()), false) => {}
                (Err(error), true)
                    if error.contains(&format!("[unsupported-instruction]: {}", opcode.name())) => {}
                (Err(error), true) if *opcode == s_code_end && error.contains("ends without s_endpgm") => {}
                (Ok(()), true) => failures.push(format!("{} is not refused", shader.instruction)),
                (Err(error), _) => failures.push(format!("{}: {error}", shader.instruction)),
            }
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}
