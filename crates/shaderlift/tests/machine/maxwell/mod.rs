//! Maxwell code that is written for the purpose.

mod arithmetic;
mod coverage;
mod draws;
mod flow;
mod kernel;
mod lanes;
mod memory;
mod textures;
mod video;
