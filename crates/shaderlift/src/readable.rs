//! Readable source: what the printer is asked for, and what is left to say once all modules are printed.

use shaderlift_ir::{self as ir, Program, Tree};
use shaderlift_readable::{Dialect, Printed, Settings, has_slice};

use crate::back_end::Written;
use crate::{Code, Format, Module, Options, Target};

pub(crate) fn write(
    (program, tree): (&Program, &Tree),
    module: &str,
    options: &Options,
    diagnostics: &mut Vec<ir::Diagnostic>,
) -> Result<Written, ir::Diagnostic> {
    let dialect = match (options.to, options.effective_target()) {
        (Format::Wgsl, _) => Dialect::Wgsl,
        (_, Target::Webgl) => Dialect::GlslEs,
        _ => Dialect::Glsl,
    };
    let (names, slice) = (&options.names, options.slice.as_deref());
    let settings = Settings { dialect, module, names, slice, marks: options.wants_map() };
    let Printed { text, marks, names, slices, note } = shaderlift_readable::print(program, tree, settings)?;
    diagnostics.extend(note);
    Ok(Written { names, slices, ..Written::new(Code::Text(text), marks) })
}

/// A misspelt slice would otherwise give every module whole, silently.
pub(crate) fn check_slice(options: &Options, modules: &[Module]) -> Option<ir::Diagnostic> {
    let wanted = options.slice.as_deref()?;
    let known: Vec<&str> = modules.iter().flat_map(|module| &module.slices).map(String::as_str).collect();
    (!known.iter().any(|name| has_slice(name, wanted))).then(|| {
        ir::Diagnostic::error(ir::Code::InvalidOption, format!("this input has no output `{wanted}`"))
            .help(format!("it has: {}", known.join(", ")))
    })
}
