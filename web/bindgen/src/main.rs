//! Writes the JavaScript bindings of the WebAssembly module.
//!
//! This stands in for `wasm-bindgen-cli`, whose version must equal the `wasm-bindgen` crate's. As
//! a member of the workspace it gets that from `Cargo.lock`, and there is nothing to install.

use std::error::Error;
use wasm_bindgen_cli_support::Bindgen;

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let (module, folder, name, keeps_names) = match arguments.as_slice() {
        [module, folder, name] => (module, folder, name, false),
        [module, folder, name, flag] if flag == "--keep-names" => (module, folder, name, true),
        _ => return Err("usage: shaderlift-bindgen MODULE FOLDER NAME [--keep-names]".into()),
    };
    Bindgen::new()
        .input_path(module)
        .out_name(name)
        .web(true)?
        .typescript(true)
        .reset_state_function(true)
        .remove_name_section(!keeps_names)
        .remove_producers_section(true)
        .generate(folder)?;
    Ok(())
}
