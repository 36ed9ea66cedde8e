//! Bounds the work of a run, so that an endless loop is an error.

use shaderlift_ir::{Code, Diagnostic};

use crate::Result;

/// A step is one instruction of one wave, or other work of about that cost.
pub(crate) struct Budget {
    limit: u64,
    spent: u64,
}

impl Budget {
    pub fn new(limit: u64) -> Self {
        Budget { limit, spent: 0 }
    }

    pub fn spent(&self) -> u64 {
        self.spent
    }

    #[inline]
    pub fn spend(&mut self, steps: u64) -> Result<()> {
        self.spent = self.spent.saturating_add(steps);
        if self.spent <= self.limit {
            return Ok(());
        }
        let message = format!("the run did not end within {} steps", self.limit);
        Err(Diagnostic::error(Code::LimitExceeded, message)
            .help("look for a loop that never ends, or run the capture on Vulkan"))
    }
}
