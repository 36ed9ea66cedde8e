//! Executes a [`Job`] on Vulkan 1.3, which is loaded at run time.
//!
//! The runner decides nothing and never falls back: what the device cannot do is an [`Error`].
//! Every image stays in the general layout, and a full barrier separates the steps.
//!
//! Vulkan calls are `unsafe` throughout. They rely on [`Job::check`], on the checks against the
//! device in `support`, and on the job's SPIR-V being valid and declaring what its passes bind.

#![allow(unsafe_code)]

mod convert;
mod descriptors;
mod device;
mod execution;
mod passes;
mod resources;
mod support;

pub use device::Gpu;
use shaderlift_job::{InvalidJob, Job};

/// Why a job did not run.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("no Vulkan 1.3 device: {0}. Install a GPU driver, or Mesa's lavapipe to run in software")]
    NoDevice(String),
    #[error("this Vulkan device cannot run the job: {0}")]
    Unsupported(String),
    #[error(transparent)]
    Invalid(#[from] InvalidJob),
    #[error("the Vulkan driver failed: {0}")]
    Driver(#[from] ash::vk::Result),
}

impl Gpu {
    /// Executes the job, and returns the bytes of each of its readbacks.
    pub fn run(&self, job: &Job) -> Result<Vec<Vec<u8>>, Error> {
        job.check()?;
        support::check(self, job)?;
        execution::Execution::new(self, job).run()
    }

    /// Executes the job's passes `rounds` times, and returns the least that `clock` advanced in one.
    /// Uploads and the compiling of pipelines come before.
    pub fn time(&self, job: &Job, rounds: u32, clock: fn() -> f64) -> Result<f64, Error> {
        job.check()?;
        support::check(self, job)?;
        execution::Execution::new(self, job).time(rounds, clock)
    }
}
