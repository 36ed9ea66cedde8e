//! A warp's program counter, and the stack on which its lanes wait for one another.

use shaderlift_ir::{Code, Diagnostic};
use shaderlift_maxwell::isa::{Opcode, instruction_offset};

use crate::Result;
use crate::debug::Waiting;

const MAX_DEPTH: usize = 4096;
/// How many entries a debugger is shown.
const SHOWN_DEPTH: usize = 32;

/// Where lanes will go on, once all that are above them have stopped.
struct Entry {
    /// The instruction that sends lanes here. The far side of a branch has `BRA`.
    taken_by: Opcode,
    target: u32,
    waiting: u32,
}

pub(super) struct Flow {
    /// The offset in the code at which the active lanes are.
    pub pc: u32,
    /// Empty only when the warp has ended.
    pub active: u32,
    stack: Vec<Entry>,
}

impl Flow {
    pub fn new(active: u32) -> Self {
        Flow { pc: 0, active, stack: Vec::new() }
    }

    pub fn push(&mut self, taken_by: Opcode, target: u32) -> Result<()> {
        if self.stack.len() == MAX_DEPTH {
            let message = format!("the warp's stack outgrew {MAX_DEPTH} entries");
            return Err(Diagnostic::error(Code::LimitExceeded, message).help("look for endless recursion"));
        }
        self.stack.push(Entry { taken_by, target, waiting: 0 });
        Ok(())
    }

    /// Sends some of the active lanes to a target. The others run first.
    pub fn branch(&mut self, lanes: u32, target: u32) -> Result<()> {
        if lanes == self.active {
            self.pc = target;
        } else if lanes != 0 {
            self.push(Opcode::BRA, target)?;
            self.leave(Opcode::BRA, lanes)?;
        }
        Ok(())
    }

    /// Makes active lanes wait at the highest entry for an instruction. With none, `EXIT` and `RET` end them.
    pub fn leave(&mut self, opcode: Opcode, lanes: u32) -> Result<()> {
        match self.stack.iter_mut().rfind(|entry| entry.taken_by == opcode) {
            Some(entry) => entry.waiting |= lanes,
            None if lanes == 0 || matches!(opcode, Opcode::EXIT | Opcode::RET) => {}
            None => {
                let message = format!("the warp's stack has no entry for {}", opcode.name());
                return Err(Diagnostic::error(Code::UnknownBranchTarget, message)
                    .help("record the shader from its entry point"));
            }
        }
        self.active &= !lanes;
        self.resume();
        Ok(())
    }

    /// Ends lanes, wherever they are.
    pub fn retire(&mut self, lanes: u32) {
        self.stack.iter_mut().for_each(|entry| entry.waiting &= !lanes);
        self.active &= !lanes;
        self.resume();
    }

    /// The lanes that have not ended.
    pub fn living(&self) -> u32 {
        self.stack.iter().fold(self.active, |lanes, entry| lanes | entry.waiting)
    }

    pub fn top_entries(&self) -> Vec<Waiting> {
        let describe = |entry: &Entry| Waiting {
            kind: entry.taken_by.name(),
            target: instruction_offset(entry.target),
            lanes: entry.waiting,
        };
        self.stack.iter().rev().take(SHOWN_DEPTH).map(describe).collect()
    }

    fn resume(&mut self) {
        while self.active == 0
            && let Some(entry) = self.stack.pop()
        {
            (self.pc, self.active) = (entry.target, entry.waiting);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use Opcode::*;

    #[test]
    fn a_break_passes_over_the_joins_inside_its_loop() -> Result<()> {
        let mut flow = Flow::new(0b1111);
        flow.push(BRK, 0x300)?;
        flow.push(SYNC, 0x200)?;
        flow.branch(0b0011, 0x100)?;
        flow.leave(BRK, 0b1000)?;
        flow.leave(SYNC, 0b0100)?;
        assert_eq!((flow.pc, flow.active), (0x100, 0b0011));
        flow.leave(EXIT, 0b0001)?;
        flow.leave(SYNC, 0b0010)?;
        assert_eq!((flow.pc, flow.active), (0x200, 0b0110));
        flow.leave(BRK, 0b0110)?;
        assert_eq!((flow.pc, flow.active), (0x300, 0b1110));
        Ok(())
    }

    #[test]
    fn lanes_that_are_retired_do_not_come_back() -> Result<()> {
        let mut flow = Flow::new(0xff);
        flow.push(SYNC, 0x200)?;
        flow.leave(SYNC, 0x33)?;
        flow.retire(0x0f);
        flow.leave(SYNC, 0xc0)?;
        assert_eq!((flow.pc, flow.active), (0x200, 0xf0));
        Ok(())
    }

    #[test]
    fn the_stack_cannot_be_overdrawn_or_outgrown() {
        let mut flow = Flow::new(1);
        assert_eq!(flow.leave(SYNC, 1).unwrap_err().code, Code::UnknownBranchTarget);
        let endless = (0..=MAX_DEPTH).try_for_each(|_| flow.push(RET, 8));
        assert_eq!(endless.unwrap_err().code, Code::LimitExceeded);
    }
}
