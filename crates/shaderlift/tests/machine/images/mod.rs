//! Image instructions.

mod bench;
mod choices;
mod dumps;
mod filters;
mod image;
mod samples;
mod texels;
