//! Keeps a panic's message, which the trap that follows it does not carry.

use std::cell::Cell;
use wasm_bindgen::prelude::*;

thread_local! {
    static MESSAGE: Cell<Option<String>> = const { Cell::new(None) };
}

#[wasm_bindgen(start)]
fn install_hook() {
    std::panic::set_hook(Box::new(|panic| {
        MESSAGE.set(Some(panic.to_string()));
        console_error_panic_hook::hook(panic);
    }));
}

/// The message of the panic that caused the last trap, if one did.
#[wasm_bindgen(js_name = takePanicMessage)]
pub fn take_panic_message() -> Option<String> {
    MESSAGE.take()
}
