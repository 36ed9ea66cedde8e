//! What all the waves of a run share, whatever their instruction set.

use shaderlift_input::GuestMemory;
use shaderlift_ir::{Code, Diagnostic};

use crate::budget::Budget;
use crate::image::Codecs;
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

pub(crate) struct Gpu<'a> {
    pub memory: GuestMemory,
    /// The global data share, which only RDNA has.
    pub gds: Vec<u8>,
    pub budget: Budget,
    pub evaluator: Evaluator,
    pub codecs: Codecs,
    pub warnings: Vec<Diagnostic>,
    pub settings: Settings<'a>,
}

impl<'a> Gpu<'a> {
    pub fn new(memory: GuestMemory, settings: Settings<'a>) -> Self {
        Gpu {
            memory,
            gds: vec![0; GDS_BYTES],
            budget: Budget::new(settings.steps),
            evaluator: Evaluator::default(),
            codecs: Codecs::default(),
            warnings: Vec::new(),
            settings,
        }
    }

    pub fn warn(&mut self, warning: Diagnostic) {
        if self.warnings.len() < MAX_WARNINGS && !self.warnings.contains(&warning) {
            self.warnings.push(warning);
        }
    }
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

/// The workgroups of a dispatch, x first.
pub(crate) fn each_group(counts: [u32; 3]) -> impl Iterator<Item = [u32; 3]> {
    let [width, height, depth] = if counts.contains(&0) { [0; 3] } else { counts };
    (0..depth).flat_map(move |z| (0..height).flat_map(move |y| (0..width).map(move |x| [x, y, z])))
}
