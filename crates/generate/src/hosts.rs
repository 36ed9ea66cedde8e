//! The places where a translation can run.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Command, Stdio};

use shaderlift::job::Job;
use shaderlift_gpu::Gpu;

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Host {
    /// The IR's evaluator, after each phase. It needs no driver, and is by far the quickest.
    Phases,
    Vulkan,
    Chromium,
}

pub(crate) enum Device {
    Vulkan(Box<Gpu>),
    /// It quits when its input closes.
    Chromium(Child, BufReader<ChildStdout>),
}

impl Device {
    pub fn open(host: Host) -> Result<Option<Self>, String> {
        Ok(match host {
            Host::Phases => None,
            Host::Vulkan => Some(Self::Vulkan(Box::new(Gpu::open().map_err(|error| error.to_string())?))),
            Host::Chromium => {
                let mut node = Command::new("node");
                node.arg(concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests/support/run-jobs.mjs"));
                let child = node.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn();
                let mut child = child.map_err(|error| format!("Node did not start: {error}"))?;
                let answers = BufReader::new(child.stdout.take().expect("its output is piped"));
                Some(Self::Chromium(child, answers))
            }
        })
    }

    /// Gives the job's readbacks.
    pub fn run(&mut self, job: &Job) -> Result<Vec<Vec<u8>>, String> {
        match self {
            Self::Vulkan(gpu) => gpu.run(job).map_err(|error| error.to_string()),
            Self::Chromium(child, answers) => {
                let (line, mut answer) = (serde_json::to_string(job).expect("a job is data"), String::new());
                let sent = writeln!(child.stdin.as_ref().expect("its input is piped"), "{line}");
                match sent.and_then(|()| answers.read_line(&mut answer)) {
                    Ok(1..) => serde_json::from_str(&answer).map_err(|error| error.to_string())?,
                    _ => Err("the browser did not start, or has quit".into()),
                }
            }
        }
    }
}

/// Passes a module through spirv-val.
pub(crate) fn validate(module: &[u8]) -> Result<(), String> {
    let mut command = Command::new("spirv-val");
    command.args(["--target-env", "vulkan1.3", "-"]).stdin(Stdio::piped()).stderr(Stdio::piped());
    let output = command.spawn().and_then(|mut child| {
        child.stdin.take().expect("its input is piped").write_all(module)?;
        child.wait_with_output()
    });
    let output = output.map_err(|error| format!("spirv-val did not run: {error}"))?;
    if output.status.success() { Ok(()) } else { Err(String::from_utf8_lossy(&output.stderr).into()) }
}
