//! The places where a translation can run.

#[path = "../../../tests/support/browser.rs"]
mod browser;

use std::io::Write;
use std::process::{Command, Stdio};

use browser::Browser;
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
    Chromium(Browser),
}

impl Device {
    pub fn open(host: Host) -> Result<Option<Self>, String> {
        Ok(match host {
            Host::Phases => None,
            Host::Vulkan => Some(Self::Vulkan(Box::new(Gpu::open().map_err(|error| error.to_string())?))),
            Host::Chromium => Some(Self::Chromium(Browser::open())),
        })
    }

    /// Gives the job's readbacks.
    pub fn run(&mut self, job: &Job) -> Result<Vec<Vec<u8>>, String> {
        match self {
            Self::Vulkan(gpu) => gpu.run(job).map_err(|error| error.to_string()),
            Self::Chromium(browser) => browser.run(job),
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
