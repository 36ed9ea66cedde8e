//! Runs jobs in Chromium, for the Rust tests of several crates.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Command, Stdio};

use super::Job;

/// It quits when its input closes, as the tests end.
pub struct Browser {
    child: Child,
    answers: BufReader<ChildStdout>,
}

impl Browser {
    pub fn open() -> Self {
        let script = concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests/support/run-jobs.mjs");
        let child = Command::new("node").arg(script).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn();
        let mut child = child.expect("Node is needed to start Chromium");
        Browser { answers: BufReader::new(child.stdout.take().unwrap()), child }
    }

    pub fn run(&mut self, job: &Job) -> Result<Vec<Vec<u8>>, String> {
        let (line, mut answer) = (serde_json::to_string(job).unwrap() + "\n", String::new());
        let sent = self.child.stdin.as_ref().unwrap().write_all(line.as_bytes());
        match sent.and_then(|()| self.answers.read_line(&mut answer)) {
            Ok(1..) => serde_json::from_str(&answer).unwrap(),
            _ => Err("the browser did not start, or has quit; use `npm test`".into()),
        }
    }
}
