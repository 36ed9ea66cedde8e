//! The `shaderlift` command: all of the project's file and terminal I/O.

mod arguments;
mod destination;
mod execute;
mod explain;
mod failure;
mod files;
mod inspect;
mod progress;
mod reading;
mod sidecars;
mod sources;
mod translate;
mod triage;

use std::process::ExitCode;

use clap::{CommandFactory, Parser};
use shaderlift::Options;

use arguments::{Arguments, Command};
use sources::Sources;

/// With the system's, a seventh of a small shader's translation goes to allocating.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// What the main thread has on most systems.
const STACK_BYTES: usize = 8 << 20;

fn main() -> ExitCode {
    let Arguments { command, choice, overrides } = Arguments::parse();
    let mut options = complete(overrides.into_options(), &command);
    options.entry = choice.entry;
    // The IR of shaders that are translated at once would be printed all mixed up.
    let threads = usize::from(options.dump_ir.is_some());
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).stack_size(STACK_BYTES).build_global();
    pool.expect("threads can be started");

    let sources = Sources::find(command.inputs(), &choice.link, options, !choice.no_sidecar);
    let all_done = match command {
        Command::Translate { out, .. } => translate::translate(&sources, out.as_deref()),
        Command::Disassemble { .. } => inspect::disassemble(&sources),
        Command::Info { json, .. } => inspect::info(&sources, json),
        Command::Reflect { .. } => explain::reflect(&sources),
        Command::Explain { opcodes, json } => explain::explain(&opcodes, sources.options.isa, json),
        Command::Check { json, .. } => triage::check(&sources, json),
        Command::Compare { before, after, json } => triage::compare([before, after], json),
        Command::Run { on, out, .. } => execute::run(&sources, on, &out),
        Command::Verify { .. } => execute::verify(&sources),
    };
    let is_saved = !choice.save_sidecar || sidecars::save(&sources);
    if all_done && is_saved { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}

/// Adds the command's own options, and exits as for a wrong call if they contradict one another.
fn complete(mut options: Options, command: &Command) -> Options {
    match command {
        Command::Translate { to, target, tracing, .. } => {
            (options.to, options.target, options.source_map) = (*to, target.target, tracing.source_map);
            (options.comments, options.debug_lines) = (tracing.comments, tracing.debug_lines);
        }
        Command::Reflect { to, target, .. } => {
            (options.to, options.target, options.reflection) = (*to, target.target, true);
        }
        Command::Info { target, .. } | Command::Check { target, .. } | Command::Run { target, .. } => {
            options.target = target.target;
        }
        _ => {}
    }
    if let Err(error) = options.validate() {
        let message = &error.diagnostics[0].message;
        Arguments::command().error(clap::error::ErrorKind::ValueValidation, message).exit();
    }
    options
}
