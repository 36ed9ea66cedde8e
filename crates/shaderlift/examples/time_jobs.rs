//! Times work on Vulkan for `npm run bench`: `time_jobs ROUNDS INPUT...`.
//!
//! An input is the folder of a capture, which is translated, or a job as JSON. Each gives a line of
//! JSON with its least CPU time, which on a software driver is its run time, and a job's readbacks.

mod support;

use std::error::Error;
use std::fs;
use std::path::Path;

use serde_json::{Value, json};
use shaderlift::Options;
use shaderlift::job::Job;
use shaderlift_gpu::Gpu;
use support::{Case, cpu_milliseconds};

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [rounds, paths @ ..] = arguments.as_slice() else {
        return Err("usage: time_jobs ROUNDS INPUT...".into());
    };
    let (gpu, rounds) = (Gpu::open()?, rounds.parse()?);
    for path in paths {
        let sample = sample(&gpu, path, rounds);
        println!("{}", sample.unwrap_or_else(|error| json!({ "input": path, "refusal": error.to_string() })));
    }
    Ok(())
}

fn sample(gpu: &Gpu, path: &str, rounds: u32) -> Result<Value, Box<dyn Error>> {
    let (job, readbacks) = if Path::new(path).is_dir() {
        (shaderlift::prepare(Case::read(path)?.input(), &Options::default())?.job, None)
    } else {
        let job: Job = serde_json::from_slice(&fs::read(path)?)?;
        let readbacks = gpu.run(&job)?;
        (job, Some(readbacks))
    };
    let least = |job: &Job| gpu.time(job, rounds, cpu_milliseconds);
    // An empty job takes the time of submitting and waiting.
    let milliseconds = least(&job)? - least(&Job::default())?;
    Ok(json!({ "input": path, "milliseconds": milliseconds, "readbacks": readbacks }))
}
