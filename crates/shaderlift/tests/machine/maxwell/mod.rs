//! Maxwell code that is written for the purpose.

mod arithmetic;
mod coverage;
mod draws;
mod flow;
mod kernel;
mod memory;
mod textures;
