//! Names what a shader uses. Opcodes show most of it, so it is known of shaders that fail too.

use crate::{Form, Module};

/// Each feature, and the opcodes that show it. A `*` at either end stands for any letters.
const FEATURES: &[(&str, &[&str])] = &[
    ("64-bit floats", &["*_f64*", "DADD", "DFMA", "DMNMX", "DMUL", "DSET*"]),
    ("16-bit floats", &["*_f16*", "*_mix_*", "HADD2*", "HFMA2*", "HMUL2*", "HSET*"]),
    ("texture sampling", &["image_sample*", "TEX", "TEXS", "TXD"]),
    ("texture gathers", &["image_gather*", "TLD4*"]),
    ("texel loads", &["image_load*", "image_msaa_load", "TLD", "TLDS", "SULD*"]),
    ("texel stores", &["image_store*", "SUST*"]),
    ("texture queries", &["image_get_*", "TMML", "TXQ"]),
    ("image atomics", &["image_atomic*", "SUATOM*", "SURED*"]),
    ("memory atomics", &["buffer_atomic*", "flat_atomic*", "global_atomic*", "ATOM", "RED"]),
    ("buffer stores", &["buffer_store*", "tbuffer_store*"]),
    ("formatted buffers", &["buffer_load_format*", "buffer_store_format*", "tbuffer_*"]),
    ("pointers", &["flat_*", "global_*", "LD", "LDG", "ST", "STG"]),
    ("shared memory", &["ds_read*", "ds_write*", "ds_add*", "ds_min*", "ds_max*", "ATOMS", "LDS", "STS"]),
    ("scratch memory", &["scratch_*", "LDL", "STL"]),
    ("barriers", &["s_barrier", "BAR"]),
    ("shuffles and votes", &["*permute*", "v_permlane*", "ds_swizzle*", "v_mbcnt*", "SHFL", "VOTE"]),
    ("single lanes", &["v_readfirstlane*", "v_readlane*", "v_writelane*"]),
    ("indexed registers", &["*_movrel*"]),
    ("calls and indirect jumps", &["s_call*", "s_setpc*", "s_swappc*", "BRX", "CAL", "JCAL", "JMX"]),
    ("ray tracing", &["image_bvh*"]),
];

pub(super) fn of_opcode(opcode: &str) -> impl Iterator<Item = &'static str> {
    let matches = move |pattern: &&str| match (pattern.starts_with('*'), pattern.ends_with('*')) {
        (true, _) => opcode.contains(pattern.trim_matches('*')),
        (false, true) => opcode.starts_with(pattern.trim_matches('*')),
        (false, false) => opcode == *pattern,
    };
    FEATURES.iter().filter(move |(_, patterns)| patterns.iter().any(matches)).map(|&(feature, _)| feature)
}

pub(super) fn of_module(module: &Module) -> Option<&'static str> {
    (module.form == Form::Exact).then_some("emulated waves")
}
