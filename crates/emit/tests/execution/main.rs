//! Runs what the emitters write, on Vulkan, in Chromium and on the GLASM evaluator, against the IR's
//! evaluator. Every SPIR-V module also has to pass `spirv-val`.

mod atomics;
mod control_flow;
mod draft;
mod graphics;
mod hosts;
mod images;
mod memory;
mod operands;
mod operations;
mod synchronization;
