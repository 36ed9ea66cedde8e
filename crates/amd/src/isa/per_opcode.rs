//! What is worked out from an opcode's name, once, when it is first needed.

use std::sync::OnceLock;

use super::Opcode;

pub(crate) struct PerOpcode<T>([OnceLock<T>; Opcode::ALL.len()]);

impl<T: Copy> PerOpcode<T> {
    pub const fn new() -> Self {
        PerOpcode([const { OnceLock::new() }; _])
    }

    #[inline]
    pub fn get(&self, opcode: Opcode, work_out: impl FnOnce() -> T) -> T {
        *self.0[opcode as usize].get_or_init(work_out)
    }
}
