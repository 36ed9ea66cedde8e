//! The `shaderlift` command: all of the project's file and terminal I/O.

mod arguments;
mod compare;
mod destination;
mod execute;
mod failure;
mod inspect;
mod sources;
mod translate;

use std::process::ExitCode;

use clap::{CommandFactory, Parser};
use shaderlift::Options;

use arguments::{Arguments, Command};

fn main() -> ExitCode {
    let Arguments { command, overrides } = Arguments::parse();
    let options = complete(overrides.into_options(), &command);
    let all_done = match command {
        Command::Translate { inputs, out, .. } => {
            translate::translate(&sources::find(&inputs), &options, out.as_deref())
        }
        Command::Disassemble { input } => translate::disassemble(&sources::find(&[input]), &options),
        Command::Info { input, json, .. } => inspect::info(&sources::find(&[input]), &options, json),
        Command::Check { inputs, json, .. } => inspect::check(&sources::find(&inputs), &options, json),
        Command::Run { captures, on, out, .. } => execute::run(&sources::find(&captures), &options, on, &out),
        Command::Verify { captures } => execute::verify(&sources::find(&captures), &options),
    };
    if all_done { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}

/// Adds the command's own options, and exits as for a wrong call if they contradict one another.
fn complete(mut options: Options, command: &Command) -> Options {
    match command {
        Command::Translate { to, target, .. } => (options.to, options.target) = (*to, target.target),
        Command::Info { target, .. } | Command::Check { target, .. } | Command::Run { target, .. } => {
            options.target = target.target;
        }
        Command::Disassemble { .. } | Command::Verify { .. } => {}
    }
    if let Err(error) = options.validate() {
        let message = &error.diagnostics[0].message;
        Arguments::command().error(clap::error::ErrorKind::ValueValidation, message).exit();
    }
    options
}
