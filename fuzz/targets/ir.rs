//! The IR's parser, its verifier and its printer, and the simplifier on what they accept.

#![no_main]

use shaderlift_fuzz::target;
use shaderlift_ir::{simplify, text, verify};

target!(check);

fn check(data: &[u8]) {
    let Ok(mut function) = text::parse(&String::from_utf8_lossy(data)) else { return };
    if verify(&function).is_err() {
        return;
    }
    let printed = function.to_string();
    let again = text::parse(&printed).unwrap_or_else(|error| panic!("{}\n{printed}", error.message));
    assert!(again.to_string() == printed, "the text changes when it is read back\n{printed}");
    if simplify(&mut function).is_err() {
        return;
    }
    verify(&function).unwrap_or_else(|fault| panic!("once simplified, {fault}\n{function}"));
}
