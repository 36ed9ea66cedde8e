//! The library as its users call it, on the captures in `tests/fixtures`.

mod bare;
mod captures;
mod damage;
mod fixture;
mod headers;
mod layering;
mod unaided;
mod verify;
