//! The Vulkan runner of shaderlift.
