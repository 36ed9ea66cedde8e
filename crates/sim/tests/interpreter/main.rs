//! Tests of the interpreter as a whole.

mod captures;
mod damage;
mod kernel;
mod waves;
