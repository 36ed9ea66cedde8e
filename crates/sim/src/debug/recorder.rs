//! Keeps the path of one wave, and the changes to its state over one stretch of that path.

use rustc_hash::FxHashMap;
use shaderlift_input::GuestMemory;
use shaderlift_ir::{Code, Diagnostic, Stage};

use super::{
    Change, Instruction, MAX_STEPS, Register, RegisterKind, STRETCH_STEPS, Step, Stretch, Subject, Trace,
    Waiting, Write,
};
use crate::Result;
use crate::wave::{Entry, Evaluator, Routine, Space, lanes_in};

/// A wave of any instruction set. Its registers have the numbers that its routines use, and some more.
pub(crate) trait Watched {
    /// The name and kind of each register, by number; none for the interpreter's own.
    fn registers(&self) -> Vec<Option<(String, RegisterKind)>>;

    /// The registers that say which lanes run. Any instruction may change them.
    fn masks(&self) -> &'static [u16];

    /// A value for each lane, or one for all.
    fn read(&self, register: u16) -> Vec<u32>;

    fn stack(&self) -> Vec<Waiting>;

    fn has_ended(&self) -> bool;

    /// Where an export goes, and the value that arrives there.
    fn export(&self, number: u16, bits: u32) -> Option<(String, u32)>;
}

/// An instruction that has just run.
pub(crate) struct Executed<'a> {
    pub routine: &'a Routine,
    pub evaluator: &'a Evaluator,
    pub memory: &'a GuestMemory,
    /// The lanes that ran it for their own sake, and not as helpers.
    pub lanes: u64,
    /// The registers that it reaches beside those of its routine.
    pub registers: &'a [u16],
}

#[derive(Clone, Copy)]
pub(super) struct Goal {
    /// Where the stretch starts.
    pub first: u32,
    /// Whether the wave is followed beyond the stretch, to its end.
    pub is_whole: bool,
    /// A word of guest memory whose writers are sought.
    pub address: Option<u64>,
}

impl Goal {
    pub fn is_met_by(&self, entry: &Entry) -> bool {
        entry.space == Space::Guest && Some(entry.address & !3) == self.address
    }
}

pub(super) struct Recorder {
    goal: Goal,
    stage: Stage,
    lane: usize,
    pixels: Vec<[u32; 2]>,
    /// The number of the instruction that is running, or next to.
    step: u32,
    offset: u32,
    path: Vec<u8>,
    /// Each with whether its registers are listed yet.
    instructions: FxHashMap<u32, (Instruction, bool)>,
    names: Vec<Option<(String, RegisterKind)>>,
    masks: &'static [u16],
    first_nans: Vec<Option<u32>>,
    writing_step: Option<u32>,
    stretch: Stretch,
    /// The state after the stretch's last step so far.
    registers: Vec<Vec<u32>>,
    stack: Vec<Waiting>,
}

impl Recorder {
    pub fn new(goal: Goal, stage: Stage, [lane, lanes]: [usize; 2], pixels: Vec<[u32; 2]>) -> Self {
        Recorder {
            goal,
            stage,
            lane,
            pixels,
            step: 0,
            offset: 0,
            path: Vec::new(),
            instructions: FxHashMap::default(),
            names: Vec::new(),
            masks: &[],
            first_nans: vec![None; lanes],
            writing_step: None,
            stretch: Stretch { first: goal.first, ..Stretch::default() },
            registers: Vec::new(),
            stack: Vec::new(),
        }
    }

    pub fn is_full(&self) -> bool {
        !self.goal.is_whole && self.stretch.steps.len() == STRETCH_STEPS as usize
    }

    pub fn before(&mut self, wave: &dyn Watched, offset: u32, text: &dyn Fn() -> String) -> Result<()> {
        if self.step == MAX_STEPS {
            let message = format!("the debugger follows a wave for {MAX_STEPS} steps, and this one goes on");
            return Err(
                Diagnostic::error(Code::LimitExceeded, message).help("look for a loop that never ends")
            );
        }
        if self.step == self.goal.first {
            (self.names, self.masks) = (wave.registers(), wave.masks());
            self.registers = (0..self.names.len() as u16).map(|register| wave.read(register)).collect();
            self.stack = wave.stack();
            (self.stretch.registers, self.stretch.stack) = (self.registers.clone(), self.stack.clone());
        }
        if self.goal.is_whole {
            self.offset = offset;
            self.path.extend(offset.to_le_bytes());
            let describe = || Instruction { offset, text: text(), registers: Vec::new(), writes: false };
            self.instructions.entry(offset).or_insert_with(|| (describe(), false));
        }
        Ok(())
    }

    pub fn after(&mut self, wave: &dyn Watched, executed: &Executed) {
        if self.goal.is_whole {
            self.survey(executed);
        }
        if self.step.checked_sub(self.goal.first).is_some_and(|inside| inside < STRETCH_STEPS) {
            self.keep(wave, executed);
        }
        self.step += 1;
    }

    /// The named registers that an instruction reaches, in order.
    fn reached(&self, executed: &Executed) -> Vec<u16> {
        let all = executed.routine.registers().chain(executed.registers.iter().copied());
        let mut named: Vec<u16> =
            all.filter(|&number| self.names.get(usize::from(number)).is_some_and(Option::is_some)).collect();
        named.sort_unstable();
        named.dedup();
        named
    }

    fn survey(&mut self, executed: &Executed) {
        let entries = &executed.evaluator.journal.entries;
        let registers = (!self.instructions[&self.offset].1).then(|| self.reached(executed));
        if let Some((instruction, is_listed)) = self.instructions.get_mut(&self.offset) {
            instruction.registers.extend(registers.into_iter().flatten());
            instruction.writes |= !entries.is_empty();
            *is_listed = true;
        }
        if entries.iter().any(|entry| self.goal.is_met_by(entry)) {
            self.writing_step = Some(self.step);
        }
        for lane in lanes_in(executed.evaluator.nan_lanes(executed.routine, executed.lanes)) {
            self.first_nans[lane].get_or_insert(self.step);
        }
    }

    fn keep(&mut self, wave: &dyn Watched, executed: &Executed) {
        let mut changes = Vec::new();
        for register in self.reached(executed).into_iter().chain(self.masks.iter().copied()) {
            let (values, old) = (wave.read(register), &mut self.registers[usize::from(register)]);
            if values != *old {
                old.clone_from(&values);
                changes.push(Change { register, values });
            }
        }
        let stack = Some(wave.stack()).filter(|stack| *stack != self.stack);
        if let Some(stack) = &stack {
            self.stack.clone_from(stack);
        }
        self.stretch.steps.push(Step { changes, writes: writes(wave, executed), stack });
    }

    pub fn into_trace(self, subject: Subject, fragments: Vec<bool>, diagnostics: Vec<Diagnostic>) -> Trace {
        let mut instructions: Vec<_> = self.instructions.into_values().map(|entry| entry.0).collect();
        instructions.sort_by_key(|instruction| instruction.offset);
        let mut is_used = vec![false; self.names.len()];
        let used = instructions.iter().flat_map(|instruction| &instruction.registers).chain(self.masks);
        used.for_each(|&number| is_used[usize::from(number)] = true);
        let register = |(number, named): (u16, Option<(String, RegisterKind)>)| {
            named.filter(|_| is_used[usize::from(number)]).map(|(name, kind)| Register { number, name, kind })
        };
        Trace {
            subject,
            stage: self.stage,
            lanes: self.first_nans.len() as u8,
            lane: self.lane as u8,
            path: self.path,
            instructions,
            registers: (0..).zip(self.names).filter_map(register).collect(),
            first_nans: self.first_nans,
            writing_step: self.writing_step,
            fragments,
            pixels: self.pixels,
            diagnostics,
            stretch: self.stretch,
        }
    }
}

/// The journal's entries, gathered by the place that they went to.
fn writes(wave: &dyn Watched, executed: &Executed) -> Vec<Write> {
    let mut writes: Vec<Write> = Vec::new();
    for &Entry { space, lane, address, value, .. } in &executed.evaluator.journal.entries {
        let plain = |name: &str, offset: u64| Some((name.to_owned(), Some(offset), value));
        let described = match space {
            Space::Export(number) => wave.export(number, value).map(|(name, value)| (name, None, value)),
            Space::Guest => match executed.memory.locate(address) {
                Some((index, offset)) => {
                    let region = &executed.memory.regions()[index];
                    match region.output.as_ref().or(region.file.as_ref()) {
                        Some(name) => plain(name, offset as u64),
                        None => plain("memory", address),
                    }
                }
                None => plain("memory", address),
            },
            Space::Shared => plain("shared", address),
            Space::Private => plain("private", address),
            Space::Gds => plain("gds", address),
        };
        let Some((target, offset, value)) = described else { continue };
        let index = writes.iter().position(|write| write.target == target).unwrap_or_else(|| {
            writes.push(Write { target, ..Write::default() });
            writes.len() - 1
        });
        writes[index].lanes.push(lane);
        writes[index].values.push(value);
        writes[index].offsets.extend(offset);
    }
    writes
}
