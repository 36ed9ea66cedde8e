//! The `info` and `disassemble` commands, which describe shaders.

use shaderlift::description::{self, Info};

use crate::failure::{Failure, print, report};
use crate::sources::Sources;

pub fn info(sources: &Sources, json: bool) -> bool {
    sources.in_parallel(
        |source| source.open(|input, options| Ok(Info::of(input, options))),
        |source, info| {
            let info = info.unwrap_or_else(|Failure(diagnostics)| Info::unopened(diagnostics));
            print(&info.describe(&source.path(), json))?;
            report(&source.path(), &info.outcome?.diagnostics);
            Ok(())
        },
    )
}

pub fn disassemble(sources: &Sources) -> bool {
    sources.in_parallel(
        |source| {
            let listings = source.open(shaderlift::disassemble)?;
            Ok(description::listings(&source.path(), source.is_alone, &listings))
        },
        |_, text| print(&text?),
    )
}
