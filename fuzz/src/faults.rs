//! Lets one run find many faults.
//!
//! If `FUZZ_FAULTS` names a folder, the shortest input for each kind of panic is kept there with its
//! message, and the run goes on. Otherwise the first panic ends the run, as is usual with cargo-fuzz.

use std::cell::RefCell;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::PathBuf;
use std::{env, fs, panic, process};

use libfuzzer_sys::Corpus;

thread_local! {
    /// The place and the message of the first panic that an input caused.
    static FAULT: RefCell<Option<(String, String)>> = const { RefCell::new(None) };
}

/// Replaces libFuzzer's hook, which aborts.
pub fn watch_panics() {
    let is_quiet = env::var_os("FUZZ_FAULTS").is_some();
    drop(panic::take_hook());
    let print = panic::take_hook();
    panic::set_hook(Box::new(move |panic| {
        let place = panic.location().map(ToString::to_string).unwrap_or_default();
        let fault = (place, panic.payload_as_str().unwrap_or_default().to_owned());
        FAULT.with_borrow_mut(|first| _ = first.get_or_insert(fault));
        if !is_quiet {
            print(panic);
        }
    }));
}

pub fn attempt(data: &[u8], check: fn(&[u8])) -> Corpus {
    // A panic that the library catches counts too, since in WebAssembly it is a trap.
    drop(panic::catch_unwind(|| check(data)));
    let Some((place, message)) = FAULT.take() else { return Corpus::Keep };
    let Some(folder) = env::var_os("FUZZ_FAULTS") else { process::abort() };
    let words: String = message.chars().filter(char::is_ascii_alphabetic).take(60).collect();
    let mut kind = DefaultHasher::new();
    (&place, words).hash(&mut kind);
    let file = PathBuf::from(folder).join(format!("{:08x}", kind.finish() as u32));
    if fs::metadata(&file).is_ok_and(|kept| kept.len() <= data.len() as u64) {
        return Corpus::Reject;
    }
    fs::write(&file, data).expect("the folder of faults can be written");
    fs::write(file.with_extension("txt"), format!("{place}: {message}\n")).expect("likewise");
    Corpus::Reject
}
