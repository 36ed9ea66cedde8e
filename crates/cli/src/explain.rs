//! The `explain` and `reflect` commands, which describe opcodes and the interfaces of modules.

use shaderlift::Isa;
use shaderlift::description::printable;

use crate::failure::{Failure, print, report};
use crate::sources::Sources;

pub fn explain(opcodes: &[String], isa: Option<Isa>, json: bool) -> bool {
    let explain_one = |opcode: &String| {
        let unknown = || Failure::new("invalid-instruction", "no opcode has this name");
        let outcome =
            shaderlift::explain(opcode, isa).ok_or_else(unknown).and_then(|explanation| match json {
                true => print(&to_json(&explanation)),
                false => print(&format!("{explanation}\n")),
            });
        outcome.map_err(|Failure(diagnostics)| report(&printable(opcode), &diagnostics)).is_ok()
    };
    opcodes.iter().map(explain_one).filter(|&is_done| !is_done).count() == 0
}

pub fn reflect(sources: &Sources) -> bool {
    sources.in_parallel(
        |source| source.open(shaderlift::translate),
        |source, translation| {
            let translation = translation?;
            report(&source.path(), &translation.diagnostics);
            print(&to_json(&translation.reflection))
        },
    )
}

pub fn to_json(value: &impl serde::Serialize) -> String {
    serde_json::to_string_pretty(value).expect("results are plain data") + "\n"
}
