//! What the fuzz targets share. `docs/testing.md` says how they are run.

mod bundle;
mod faults;
mod judge;
mod mutate;
mod request;

pub use bundle::Bundle;
pub use faults::{attempt, watch_panics};
pub use judge::{check_refusal, is_thorough, spirv_val, translate};
pub use mutate::mutate;
pub use request::{Request, translate_machine_code};

/// Defines a target that gives each input to a function.
#[macro_export]
macro_rules! target {
    ($check:expr) => {
        libfuzzer_sys::fuzz_target!(init: $crate::watch_panics(), |data: &[u8]| -> libfuzzer_sys::Corpus {
            $crate::attempt(data, $check)
        });
    };
}
