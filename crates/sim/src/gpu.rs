//! What all the waves of a run share, whatever their instruction set.

use shaderlift_input::{GuestMemory, Source};
use shaderlift_ir::{Code, Diagnostic};

use crate::budget::Budget;
use crate::debug::Probe;
use crate::image::Codecs;
use crate::raster::{Quad, Triangle};
use crate::wave::Evaluator;
use crate::{Result, Settings};

/// What registers and memories hold before anything is written.
pub(crate) const JUNK: u32 = 0xcdcd_cdcd;
/// A wave gives way after this many instructions, so that one may wait for another in a loop.
pub(crate) const TURN: usize = 1024;
/// A program's caches are emptied when they reach this many instructions.
pub(crate) const CACHE_LIMIT: usize = 1 << 17;

/// What making a wave costs, in steps.
pub(crate) const LAUNCH_STEPS: u64 = 32;
pub(crate) const LIFTING_STEPS: u64 = 32;
/// Sampling costs many times what arithmetic does.
pub(crate) const IMAGE_STEPS: u64 = 64;
/// One store can make a wave fill megabytes of scratch memory with junk.
pub(crate) const SCRATCH_WORDS_PER_STEP: u64 = 256;

const GDS_BYTES: usize = 64 << 10;
const MAX_THREADS: u32 = 1024;
const MAX_WARNINGS: usize = 100;

pub(crate) struct Gpu {
    pub memory: GuestMemory,
    /// The global data share, which only RDNA has.
    pub gds: Vec<u8>,
    pub budget: Budget,
    pub evaluator: Evaluator,
    pub codecs: Codecs,
    pub warnings: Vec<Diagnostic>,
    pub settings: Settings,
    /// Present while a debugger is after one wave.
    pub probe: Option<Probe>,
}

impl Gpu {
    pub fn new(source: &Source, settings: Settings) -> Result<Self> {
        Ok(Gpu {
            memory: source.memory.clone().ok_or_else(not_a_capture)?,
            gds: vec![0; GDS_BYTES],
            budget: Budget::new(settings.steps),
            evaluator: Evaluator::new(settings.is_contrary),
            codecs: Codecs::default(),
            warnings: Vec::new(),
            settings,
            probe: None,
        })
    }

    /// What each byte of shared and private memory holds before it is written.
    pub fn junk(&self) -> u8 {
        if self.settings.is_contrary { 0 } else { JUNK as u8 }
    }

    /// The order in which a group's waves take their turns.
    pub fn turns(&self, waves: usize) -> impl Iterator<Item = usize> + use<> {
        let is_contrary = self.settings.is_contrary;
        (0..waves).map(move |turn| if is_contrary { waves - 1 - turn } else { turn })
    }

    /// Calls `run` for each workgroup of a dispatch, x first.
    pub fn dispatch(
        &mut self,
        counts: [u32; 3],
        size: [u32; 3],
        mut run: impl FnMut(&mut Self, [u32; 3]) -> Result<()>,
    ) -> Result<()> {
        let is_contrary = self.settings.is_contrary;
        let only = self.probe.as_ref().and_then(|probe| probe.only_group(size));
        let mut launch = |group: [u32; 3]| {
            self.probe.iter_mut().for_each(|probe| probe.expect_group(group, size));
            run(self, group)
        };
        match only {
            Some(group) if (0..3).all(|axis| group[axis] < counts[axis]) => launch(group),
            Some(_) => Ok(()),
            None if is_contrary => each_group(counts).rev().try_for_each(launch),
            None => each_group(counts).try_for_each(launch),
        }
    }

    /// Tells a debugger the vertex and the instance of each of the next threads.
    pub fn expect_vertices(&mut self, threads: impl Iterator<Item = [u32; 2]>) {
        if let Some(probe) = &mut self.probe {
            probe.expect_vertices(threads);
        }
    }

    pub fn needs_triangle(&self, triangle: &Triangle, tests_early: bool) -> bool {
        self.probe.as_ref().is_none_or(|probe| probe.needs_triangle(triangle, tests_early))
    }

    /// Calls `shade` unless a debugger has no use for these quads. It gives the lanes that it has written.
    pub fn shade(&mut self, quads: &[Quad], shade: impl FnOnce(&mut Self) -> Result<u64>) -> Result<()> {
        if self.probe.as_mut().is_none_or(|probe| probe.expect_quads(quads)) {
            let written = shade(self)?;
            self.probe.iter_mut().for_each(|probe| probe.end_quads(written));
        }
        Ok(())
    }

    pub fn warn(&mut self, warning: Diagnostic) {
        if self.warnings.len() < MAX_WARNINGS && !self.warnings.contains(&warning) {
            self.warnings.push(warning);
        }
    }
}

pub(crate) fn not_a_capture() -> Diagnostic {
    Diagnostic::error(Code::MalformedInput, "a bare dump has no memory to run with")
        .help("give a capture.json")
}

/// The error for state or results that no hardware could run with.
pub(crate) fn inconsistent(message: impl Into<String>) -> Diagnostic {
    Diagnostic::error(Code::MalformedInput, message).help("check the capture's state against its code")
}

/// The bytes from a guest address to the end of its region.
pub(crate) fn guest_bytes(memory: &mut GuestMemory, address: u64) -> Result<&mut [u8]> {
    memory.tail_mut(address).ok_or_else(|| {
        let message = format!("the capture has no memory at {:#x}", address & GuestMemory::ADDRESS_MASK);
        Diagnostic::error(Code::MalformedInput, message).help("record all the memory that the shaders reach")
    })
}

/// The number of threads in a workgroup.
pub(crate) fn thread_count(size: [u32; 3]) -> Result<usize> {
    match size.into_iter().fold(1, u32::saturating_mul) {
        threads @ 1..=MAX_THREADS => Ok(threads as usize),
        threads => Err(inconsistent(format!("a workgroup cannot have {threads} threads"))),
    }
}

fn each_group(counts: [u32; 3]) -> impl DoubleEndedIterator<Item = [u32; 3]> {
    let [width, height, depth] = if counts.contains(&0) { [0; 3] } else { counts };
    (0..depth).flat_map(move |z| (0..height).flat_map(move |y| (0..width).map(move |x| [x, y, z])))
}
