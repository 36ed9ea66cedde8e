//! A Maxwell GPU: its warps, and how each stage launches them.

mod attributes;
mod compute;
mod draw;
mod fragment;
mod group;
mod pixel;
mod program;
mod stack;
mod surroundings;
mod system;
mod vertex;
mod view;
mod warp;

use shaderlift_ir::{Code, Diagnostic};

pub(crate) use compute::dispatch;
pub(crate) use draw::run as draw;

const LANES: usize = shaderlift_maxwell::lift::WARP_SIZE as usize;

fn not_interpreted(what: &str) -> Diagnostic {
    Diagnostic::error(Code::UnsupportedInstruction, format!("{what} is not interpreted"))
        .help("run the capture on Vulkan")
}
