//! Tests of the interpreter as a whole.

mod captures;
mod damage;
mod debug;
mod kernel;
mod waves;
