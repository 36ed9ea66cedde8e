//! What happens between phases: timing, and dumps and checks of the IR.

use shaderlift_ir::{Function, Program, Tree};

use crate::{Options, Timing};

pub(crate) struct Phases<'a> {
    options: &'a Options,
    started: f64,
    pub timings: Vec<Timing>,
    /// Present if they are wanted.
    #[cfg(feature = "interpreter")]
    pub snapshots: Option<Vec<crate::debug::Snapshot>>,
}

impl<'a> Phases<'a> {
    pub fn start(options: &'a Options) -> Self {
        Self {
            options,
            started: options.clock.map_or(0.0, |clock| clock()),
            timings: Vec::with_capacity(if options.clock.is_some() { 16 } else { 0 }),
            #[cfg(feature = "interpreter")]
            snapshots: None,
        }
    }

    #[cfg_attr(not(feature = "interpreter"), expect(unused_variables))]
    pub fn snapshot(&mut self, phase: &'static str, program: &Program, tree: Option<&Tree>) {
        #[cfg(feature = "interpreter")]
        if let Some(snapshots) = &mut self.snapshots {
            snapshots.push(crate::debug::Snapshot { phase, program: program.clone(), tree: tree.cloned() });
        }
    }

    /// Charges the time since the last phase ended to `phase`.
    pub fn end(&mut self, phase: &'static str) {
        let Some(clock) = self.options.clock else { return };
        let now = clock();
        let milliseconds = now - std::mem::replace(&mut self.started, now);
        match self.timings.iter_mut().find(|timing| timing.phase == phase) {
            Some(timing) => timing.milliseconds += milliseconds,
            None => self.timings.push(Timing { phase, milliseconds }),
        }
    }

    /// Ends a phase that leaves a control-flow graph. Debug builds verify it, unless it is freshly
    /// lifted and so still has its blocks in the order of the machine code.
    pub fn end_with(&mut self, phase: &'static str, function: &Function) {
        self.dump(phase, || function.with_offsets().to_string());
        if cfg!(debug_assertions)
            && phase != "lift"
            && let Err(fault) = shaderlift_ir::verify(function)
        {
            panic!("the phase `{phase}` left invalid IR: {fault}");
        }
        self.end(phase);
    }

    pub fn dump(&self, phase: &str, text: impl FnOnce() -> String) {
        if let Some(dump) = self.options.dump_ir {
            dump(phase, &text());
        }
    }
}
