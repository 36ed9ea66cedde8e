//! Undoes compilers' idioms, so that a program reads as its author wrote it.
//!
//! ```text
//! values -> flags -> threading -> branches -> values ...
//! ```
//!
//! Requires lane form or exact form, and keeps it. Integer results stay the same. A float result
//! may change as a host's compiler would change it: in the sign of a zero, or by the rounding of
//! two constant factors that become one.

mod addresses;
mod bounds;
mod branches;
mod division;
mod duplicate;
mod fields;
mod flags;
mod floats;
mod integers;
mod magic;
mod pairs;
mod patterns;
#[cfg(test)]
mod tests;
mod threading;
mod values;

use shaderlift_ir::{Diagnostic, Function, Program, simplify};

use crate::Form;

/// Each round resolves one more level of nested flags. Stopping early leaves valid code.
const MAX_FLOW_ROUNDS: usize = 48;

/// Rewrites a program of the given form for reading. Only the readable printer takes the result.
pub fn tidy(program: &mut Program, form: Form) -> Result<(), Diagnostic> {
    let Program { function, interface, .. } = program;
    simplify(function)?;
    for round in 0..3 {
        values::tidy_values(function, interface, round > 0);
        flags::recover_flags(function);
        simplify(function)?;
        // Exact form's control flow is laid out around its barriers.
        if form != Form::Exact {
            tidy_flow(function)?;
        }
    }
    values::tidy_values(function, interface, true);
    simplify(function)
}

fn tidy_flow(function: &mut Function) -> Result<(), Diagnostic> {
    for _ in 0..MAX_FLOW_ROUNDS {
        let mut changed = false;
        for pass in [threading::thread_jumps, branches::tidy_branches] {
            if pass(function) {
                simplify(function)?;
                changed = true;
            }
        }
        if !changed {
            break;
        }
    }
    Ok(())
}
