//! The library as its users call it, on the captures in `tests/fixtures`.

mod bare;
mod captures;
mod containers;
mod damage;
mod fixture;
mod headers;
mod layering;
mod pasted;
mod saved;
mod triage;
mod unaided;
mod verify;
