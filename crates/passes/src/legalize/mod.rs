//! Holds a program to what its target has.
//!
//! Requires lane form, in the block order of [`simplify`](shaderlift_ir::simplify), and keeps it.
//! Guarantees that the emitters can write all that is left. What the target lacks is an error if
//! the result would be wrong without it, and a warning if the result is still of use.

mod images;
mod limits;
#[cfg(test)]
mod tests;

use shaderlift_ir::{
    Builtin, Capabilities, Code, Diagnostic, Function, Op, Output, Program, ResourceKind, Stage, Type, Value,
    remove_dead_code, rewrite,
};

/// Refuses what the target cannot do, and warns of what it does only roughly.
pub fn legalize(
    program: &mut Program,
    capabilities: &Capabilities,
    diagnostics: &mut Vec<Diagnostic>,
) -> Result<(), Diagnostic> {
    let mut warnings: Vec<Diagnostic> = Vec::new();
    let mut drops_outputs = false;
    let suspects = match capabilities.float64 && capabilities.vertex_stores && !capabilities.portable {
        true => program.function.find_all(&[Op::Atomic, Op::ImageRead, Op::ImageWrite]),
        false => program.function.instructions().collect(),
    };
    for value in suspects {
        let at = |diagnostic: Diagnostic| diagnostic.at(program.function.offset(value));
        let warning = check(program, capabilities, value).map_err(at)?;
        if let Some(warning) = warning {
            drops_outputs |= program.function.op(value) == Op::Output;
            if warnings.iter().all(|earlier| earlier.message != warning.message) {
                warnings.push(at(warning));
            }
        }
    }
    check_inputs(&program.function, capabilities)?;
    limits::check(program, capabilities)?;
    if capabilities.portable {
        warnings.extend(check_test_order(program).into_iter().chain(limits::above_defaults(program)));
    }
    if drops_outputs {
        let outputs = &program.interface.outputs;
        rewrite(&mut program.function, |b, value| {
            let inst = b.function.inst(value);
            (inst.op == Op::Output && non_portable(outputs[usize::from(inst.imm)]).is_some()).then_some(value)
        });
        remove_dead_code(&mut program.function);
    }
    diagnostics.append(&mut warnings);
    Ok(())
}

/// An error that names a feature that the target lacks.
fn lacks(feature: impl std::fmt::Display) -> Diagnostic {
    Diagnostic::error(Code::UnsupportedByTarget, format!("the target lacks {feature}"))
        .help("choose a target that has it, or run the shader on the interpreter")
}

fn approximated(message: impl Into<String>) -> Diagnostic {
    Diagnostic::warning(Code::Approximated, message).help("translate for Vulkan to keep it")
}

/// Gives a warning, if the instruction needs one.
#[inline]
fn check(
    program: &Program,
    capabilities: &Capabilities,
    value: Value,
) -> Result<Option<Diagnostic>, Diagnostic> {
    let Program { function, interface, stage } = program;
    let inst = function.inst(value);
    match inst.op {
        Op::Atomic if inst.ty == Type::B64 && !capabilities.atomics64 => Err(lacks("64-bit atomics")),
        Op::Store | Op::StoreBits | Op::Atomic if *stage == Stage::Vertex && !capabilities.vertex_stores => {
            if is_private(program, value) {
                Ok(None)
            } else {
                Err(lacks("stores in vertex shaders"))
            }
        }
        Op::ImageRead | Op::ImageWrite => images::check(program, capabilities, value),
        Op::Output if capabilities.portable => {
            let name = non_portable(interface.outputs[usize::from(inst.imm)]);
            Ok(name.map(|name| approximated(format!("the target has no {name}, so it is not written"))))
        }
        Op::Ballot | Op::Any | Op::Shuffle | Op::ReadFirst
            if capabilities.portable && interface.subgroup_size.is_some() =>
        {
            Err(lacks("subgroups of a known size"))
        }
        // These only move 64 bits, perhaps to or from an atomic.
        Op::Pack | Op::Low | Op::High | Op::Select | Op::Atomic => Ok(None),
        _ if capabilities.float64 => Ok(None),
        _ if inst.ty == Type::B64
            || function.operands(value).iter().any(|&x| function.ty(x) == Type::B64) =>
        {
            Err(lacks("f64 arithmetic"))
        }
        _ => Ok(None),
    }
}

fn check_inputs(function: &Function, capabilities: &Capabilities) -> Result<(), Diagnostic> {
    let is_primitive = |value: &Value| function.is_builtin(*value, Builtin::PrimitiveIndex);
    if capabilities.portable
        && function.inputs().iter().any(is_primitive)
        && let Some(reader) =
            function.instructions().find(|&value| function.operands(value).iter().any(is_primitive))
    {
        return Err(lacks("the primitive's index").at(function.offset(reader)));
    }
    Ok(())
}

/// Testing depth before the shader rather than after shows only if it discards or writes memory.
fn check_test_order(program: &Program) -> Option<Diagnostic> {
    let Program { function, interface, .. } = program;
    if !interface.early_fragment_tests {
        return None;
    }
    let effect = function.instructions().find(|&value| match function.op(value) {
        Op::Store | Op::StoreBits | Op::Atomic => !is_private(program, value),
        op => matches!(op, Op::ImageWrite | Op::Discard),
    })?;
    Some(approximated("the target tests depth after the shader, not before it").at(function.offset(effect)))
}

fn is_private(program: &Program, access: Value) -> bool {
    let resource = &program.interface.resources[usize::from(program.function.inst(access).imm)];
    matches!(resource.kind, ResourceKind::Private { .. })
}

/// The name of an output that the portable profile lacks.
fn non_portable(output: Output) -> Option<&'static str> {
    match output {
        Output::PointSize => Some("point size"),
        Output::CullDistance { .. } => Some("cull distance"),
        Output::Layer => Some("layer output"),
        Output::ViewportIndex => Some("viewport index"),
        _ => None,
    }
}
