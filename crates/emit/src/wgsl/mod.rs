//! WGSL from the portable profile of SPIR-V, through naga.

mod repairs;
mod sample_mask;

use std::error::Error;

use naga::back::wgsl::WriterFlags;
use naga::front::spv::{Frontend, Options};
use naga::valid::{Capabilities, ValidationFlags, Validator};
use naga::{Module, ShaderStage};
use shaderlift_ir::{Code, Diagnostic};

/// The guest samples wherever it likes, and keeps the neighbours that it needs running.
const FRAGMENT_PRELUDE: &str = "diagnostic(off, derivative_uniformity);\n\n";

/// Translates a module that [`spirv`](crate::spirv) wrote in the portable profile.
pub fn wgsl(words: &[u32]) -> Result<String, Diagnostic> {
    // The module has negated y already.
    let options =
        Options { adjust_coordinate_space: false, strict_capabilities: false, ..Options::default() };
    let words = sample_mask::as_scalar(words);
    let mut module = Frontend::new(words.iter().copied(), &options).parse().map_err(|error| fault(&error))?;
    repairs::apply(&mut module);
    let checks = ValidationFlags::all() - ValidationFlags::CONTROL_FLOW_UNIFORMITY;
    let info =
        Validator::new(checks, Capabilities::all()).validate(&module).map_err(|error| fault(&error))?;
    let text = naga::back::wgsl::write_string(&module, &info, WriterFlags::empty())
        .map_err(|error| fault(&error))?;
    Ok(if is_fragment(&module) { FRAGMENT_PRELUDE.to_owned() + &text } else { text })
}

fn is_fragment(module: &Module) -> bool {
    module.entry_points.iter().any(|entry| entry.stage == ShaderStage::Fragment)
}

fn fault(error: &(dyn Error + 'static)) -> Diagnostic {
    let causes: Vec<String> =
        std::iter::successors(Some(error), |&error| error.source()).map(ToString::to_string).collect();
    Diagnostic::error(Code::Internal, format!("naga rejects the module: {}", causes.join(": ")))
        .help("report this with the shader; SPIR-V output does not pass through naga")
}
