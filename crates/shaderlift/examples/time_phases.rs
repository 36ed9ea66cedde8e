//! Times translations for `npm run bench`: `time_phases FORMAT ROUNDS INPUT...`.
//!
//! An input is a dump or the folder of a capture. Each is translated once a round, and each
//! translation or refusal is printed as a line of JSON.
//!
//! With `ONLY_COUNT` set, phases are not timed. `counting_starts` is called once an input has been read,
//! and in the last round `counting_ends` once it has been translated, for callgrind to count between them.

mod support;

use std::cell::Cell;
use std::error::Error;
use std::fs;
use std::hint::black_box;
use std::sync::LazyLock;
use std::time::Instant;

use serde_json::{Value, json};
use shaderlift::{Code, Options, Translation};
use support::{Case, cpu_milliseconds};

thread_local! {
    /// How often the translator has read the clock in this call.
    static READINGS: Cell<u32> = const { Cell::new(0) };
}

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [format, rounds, paths @ ..] = arguments.as_slice() else {
        return Err("usage: time_phases FORMAT ROUNDS INPUT...".into());
    };
    let mut options = Options::default();
    options.to = format.parse()?;
    let is_counted = std::env::var_os("ONLY_COUNT").is_some();
    options.clock = Some(if is_counted { marking_clock } else { now });
    let cases: Vec<Case> = paths.iter().map(Case::read).collect::<Result<_, _>>()?;

    for rounds_left in (0..rounds.parse::<u32>()?).rev() {
        for (path, case) in paths.iter().zip(&cases) {
            READINGS.set(0);
            let (cpu_start, start) = (cpu_milliseconds(), now());
            let result = shaderlift::translate(case.input(), &options);
            if rounds_left == 0 {
                counting_ends();
            }
            let (milliseconds, cpu) = (now() - start, cpu_milliseconds() - cpu_start);
            let sample = match result {
                Ok(translation) => sample(path, &translation, milliseconds, cpu),
                Err(error) => json!({ "input": path, "refusal": error.to_string() }),
            };
            println!("{sample}");
        }
    }
    Ok(())
}

fn sample(path: &str, translation: &Translation, milliseconds: f64, cpu_milliseconds: f64) -> Value {
    let size = |code: &Code| match code {
        Code::Words(words) => 4 * words.len(),
        text => text.text().map_or(0, str::len),
    };
    json!({
        "input": path,
        "instructions": translation.shaders.iter().map(|shader| shader.instructions).sum::<usize>(),
        "bytes": translation.modules.iter().map(|module| size(&module.code)).sum::<usize>(),
        "milliseconds": milliseconds,
        "cpuMilliseconds": cpu_milliseconds,
        "peakKibibytes": peak_kibibytes(),
        "timings": translation.timings,
    })
}

/// The most resident memory that the process has had. Only Linux tells.
fn peak_kibibytes() -> Option<u64> {
    let status = fs::read_to_string("/proc/self/status").ok()?;
    status.split_once("VmHWM:")?.1.split_whitespace().next()?.parse().ok()
}

/// The translator reads the clock when it starts, and next when it has read its input.
fn marking_clock() -> f64 {
    if READINGS.replace(READINGS.get() + 1) == 1 {
        counting_starts();
    }
    0.0
}

// The two bodies differ so that the compiler does not merge them.
#[inline(never)]
fn counting_starts() {
    black_box(true);
}

#[inline(never)]
fn counting_ends() {
    black_box(false);
}

fn now() -> f64 {
    static START: LazyLock<Instant> = LazyLock::new(Instant::now);
    START.elapsed().as_secs_f64() * 1e3
}
