//! An RDNA GPU: its waves, and how each stage launches them.

mod compute;
mod draw;
mod fragment;
mod geometry;
mod group;
mod pixel;
mod program;
mod surroundings;
mod tessellation;
mod vertex;
mod view;
mod wave;

use crate::gpu::{Gpu, guest_bytes, inconsistent};
pub(crate) use compute::dispatch;
pub(crate) use draw::run as draw;
use wave::Wave;
