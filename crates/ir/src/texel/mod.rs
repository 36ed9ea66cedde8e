//! Texel formats.

use serde::Serialize;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Format {
    Rgba8Unorm,
    Rgba32Float,
    R32Uint,
}
