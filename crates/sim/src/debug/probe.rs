//! Picks a subject's wave out of a run, and spares the run the work that cannot affect it.

use rustc_hash::FxHashMap;
use shaderlift_ir::{Code, Diagnostic, Stage};

use super::{Executed, Goal, Recorder, Subject, Trace, Watched, no_subject};
use crate::Result;
use crate::raster::{Quad, Triangle};
use crate::wave::Space;

pub(crate) struct Probe {
    subject: Subject,
    goal: Goal,
    /// How many threads will be launched before the subject, once a launcher has said so.
    countdown: Option<usize>,
    /// How many waves each stage has launched.
    launched: FxHashMap<Stage, u32>,
    /// The running group's stage, and the number of its first wave.
    group: (Stage, u32),
    /// The subject's wave in the running group, and its recording.
    following: Option<(usize, Recorder)>,
    /// Whether each fragment at the subject's pixel was written.
    fragments: Vec<bool>,
    /// The fragment that is chosen so far, and its recording.
    chosen: Option<(usize, Recorder)>,
    /// Where the lanes of the next pixel wave are.
    pixels: Vec<[u32; 2]>,
    /// The subject's lane in the running pixel wave.
    pixel_lane: Option<usize>,
    pub(super) needs_earlier_groups: bool,
    pub(super) last_writer: Option<Subject>,
}

fn stop() -> Diagnostic {
    Diagnostic::error(Code::Stopped, "the debugger has seen enough")
}

impl Probe {
    pub(super) fn new(subject: Subject, goal: Goal) -> Self {
        Probe {
            subject,
            goal,
            countdown: None,
            launched: FxHashMap::default(),
            group: (Stage::Compute, 0),
            following: None,
            fragments: Vec::new(),
            chosen: None,
            pixels: Vec::new(),
            pixel_lane: None,
            needs_earlier_groups: false,
            last_writer: None,
        }
    }

    /// The one workgroup that needs to run, if no other does.
    pub fn only_group(&self, size: [u32; 3]) -> Option<[u32; 3]> {
        let Subject::Thread { id, after_earlier_groups: false } = self.subject else { return None };
        Some([0, 1, 2].map(|axis| id[axis] / size[axis]))
    }

    /// Announces a workgroup.
    pub fn expect_group(&mut self, group: [u32; 3], size: [u32; 3]) {
        if let Subject::Thread { id, .. } = self.subject
            && [0, 1, 2].map(|axis| id[axis] / size[axis]) == group
        {
            let [x, y, z] = [0, 1, 2].map(|axis| id[axis] % size[axis]);
            self.countdown = Some(((z * size[1] + y) * size[0] + x) as usize);
        }
    }

    /// Announces the vertex and the instance of each of the next threads.
    pub fn expect_vertices(&mut self, mut threads: impl Iterator<Item = [u32; 2]>) {
        if let Subject::Vertex { vertex, instance } = self.subject {
            self.countdown = threads.position(|thread| thread == [vertex, instance]);
        }
    }

    /// Whether a triangle must be rasterised. Early depth tests decide which quads share a wave.
    pub fn needs_triangle(&self, triangle: &Triangle, tests_early: bool) -> bool {
        match self.subject {
            Subject::Pixel { x, y, .. } => tests_early || triangle.covers([x, y]),
            Subject::Wave { stage, .. } => stage == Stage::Fragment,
            Subject::Word { .. } => true,
            Subject::Thread { .. } | Subject::Vertex { .. } => false,
        }
    }

    /// Announces a pixel wave, and says whether it must run.
    pub fn expect_quads(&mut self, quads: &[Quad]) -> bool {
        let pixel = |lane: usize| quads[lane / 4].pixel(lane % 4);
        if let Subject::Pixel { x, y, fragment } = self.subject {
            let is_covered = |lane: usize| quads[lane / 4].covered >> (lane % 4) & 1 != 0;
            self.pixel_lane = (0..quads.len() * 4).find(|&lane| pixel(lane) == [x, y] && is_covered(lane));
            if self.pixel_lane.is_none() {
                return false;
            }
            let is_wanted = fragment.is_none_or(|number| number as usize == self.fragments.len());
            self.countdown = self.pixel_lane.filter(|_| is_wanted);
        }
        self.pixels = (0..quads.len() * 4).map(pixel).collect();
        true
    }

    /// Takes the lanes of the last pixel wave that reached the targets.
    pub fn end_quads(&mut self, written: u64) {
        let Some(lane) = self.pixel_lane.take() else { return };
        let is_written = written >> lane & 1 != 0;
        let outranks = is_written || self.chosen.as_ref().is_none_or(|chosen| !self.fragments[chosen.0]);
        if let Some((_, recorder)) = self.following.take().filter(|_| outranks) {
            self.chosen = Some((self.fragments.len(), recorder));
        }
        self.fragments.push(is_written);
    }

    /// Starts a group of `count` waves.
    pub fn launch(&mut self, stage: Stage, count: usize, lanes: usize) {
        let launched = self.launched.entry(stage).or_default();
        self.group = (stage, *launched);
        *launched = launched.saturating_add(count as u32);
        if let Subject::Wave { stage: wanted, index, lane } = self.subject
            && wanted == stage
            && (self.group.1..*launched).contains(&index)
        {
            self.countdown = Some((index - self.group.1) as usize * lanes + usize::from(lane) % lanes);
        }
        let Some(thread) = self.countdown else { return };
        self.countdown = thread.checked_sub(count * lanes);
        if self.countdown.is_none() {
            let pixels = if stage == Stage::Fragment { self.pixels.clone() } else { Vec::new() };
            let recorder = Recorder::new(self.goal, stage, [thread % lanes, lanes], pixels);
            self.following = Some((thread / lanes, recorder));
        }
    }

    /// Sees wave `index` of the group before an instruction.
    pub fn before(
        &mut self,
        index: usize,
        wave: &dyn Watched,
        offset: u32,
        text: &dyn Fn() -> String,
    ) -> Result<()> {
        match &mut self.following {
            Some((followed, recorder)) if *followed == index => recorder.before(wave, offset, text),
            _ => Ok(()),
        }
    }

    /// Sees it afterwards, and may end the run with [`Code::Stopped`].
    pub fn after(&mut self, index: usize, wave: &dyn Watched, executed: &Executed) -> Result<()> {
        let entries = &executed.evaluator.journal.entries;
        match self.subject {
            Subject::Word { .. } => {
                if let Some(entry) = entries.iter().rfind(|entry| self.goal.is_met_by(entry)) {
                    let (stage, index) = (self.group.0, self.group.1.saturating_add(index as u32));
                    self.last_writer = Some(Subject::Wave { stage, index, lane: entry.lane });
                }
            }
            // Only through atomics may one workgroup learn anything of another.
            Subject::Thread { after_earlier_groups: false, .. }
                if self.goal.is_whole
                    && entries.iter().any(|entry| entry.is_atomic && entry.space != Space::Shared) =>
            {
                self.needs_earlier_groups = true;
                return Err(stop());
            }
            _ => {}
        }
        let Some((_, recorder)) = self.following.as_mut().filter(|following| following.0 == index) else {
            return Ok(());
        };
        recorder.after(wave, executed);
        // A pixel's later fragments are still to be counted.
        let goes_on = self.goal.is_whole && self.pixel_lane.is_some();
        if recorder.is_full() || wave.has_ended() && !goes_on { Err(stop()) } else { Ok(()) }
    }

    pub(super) fn into_trace(
        mut self,
        warnings: Vec<Diagnostic>,
        fault: Option<Diagnostic>,
    ) -> Result<Trace> {
        if let Some((_, recorder)) = self.following.take() {
            self.chosen = Some((self.fragments.len(), recorder));
            self.fragments.extend(self.pixel_lane.map(|_| false));
        }
        let Some((number, recorder)) = self.chosen.take() else {
            return Err(fault.unwrap_or_else(|| self.absence()));
        };
        if let Subject::Pixel { fragment, .. } = &mut self.subject {
            *fragment = Some(number as u32);
        }
        Ok(recorder.into_trace(self.subject, self.fragments, warnings.into_iter().chain(fault).collect()))
    }

    /// Says why a run that went well never launched the subject.
    fn absence(&self) -> Diagnostic {
        let (message, help) = match &self.subject {
            Subject::Pixel { x, y, .. } if self.fragments.is_empty() => {
                (format!("no fragment shader runs at pixel {x}, {y}"), "pick a pixel that a primitive covers")
            }
            Subject::Pixel { x, y, .. } => {
                (format!("pixel {x}, {y} has {} fragments", self.fragments.len()), "count them from 0")
            }
            Subject::Thread { id: [x, y, z], .. } => {
                (format!("no compute thread has the ID {x}, {y}, {z}"), "pick one inside the dispatch")
            }
            Subject::Vertex { vertex, instance } => (
                format!("vertex {vertex} of instance {instance} is not drawn"),
                "pick a vertex of one of the draw's primitives",
            ),
            Subject::Wave { stage, .. } => {
                let count = self.launched.get(stage).unwrap_or(&0);
                (format!("the {} stage launches {count} waves", stage.name()), "count them from 0")
            }
            Subject::Word { .. } => ("a word has no wave of its own".into(), "give the subject of its trace"),
        };
        no_subject(message, help)
    }
}
