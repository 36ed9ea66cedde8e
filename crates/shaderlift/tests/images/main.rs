//! Image instructions, assembled by llvm-mc and run on Vulkan in the profiles of both targets.

mod bench;
mod dumps;
mod filters;
mod image;
mod samples;
mod texels;
