//! The library as its users call it, on the captures in `tests/fixtures`.

mod bare;
mod captures;
mod containers;
mod damage;
mod fixture;
mod glslang;
mod headers;
mod languages;
mod layering;
mod pasted;
mod readable;
mod saved;
#[path = "../common/seeds.rs"]
mod seeds;
mod source_maps;
mod spirv_input;
mod surface;
mod tools;
mod triage;
mod unaided;
mod verify;
