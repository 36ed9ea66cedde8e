//! Reads a bare dump: machine code from the entry point on, and perhaps a trailer.

use shaderlift_ir::{Diagnostic, Stage};

use crate::maxwell::is_exit;
use crate::{Shader, malformed};

/// Starts the last 48 bytes of what the PS5's compiler writes.
const TRAILER_MAGIC: &[u8] = b"barefoot";
/// Where the trailer keeps the length of the code with its padding.
const TRAILER_CODE_LENGTH: usize = 0x14;

pub(crate) fn read(bytes: &[u8], file_name: Option<&str>) -> Result<Shader, Diagnostic> {
    let ps5_length = ps5_code_length(bytes);
    let code = words(&bytes[..ps5_length.unwrap_or(bytes.len())]);
    if code.is_empty() {
        return Err(malformed("the file is too short to hold an instruction").help("dump the shader again"));
    }
    if code.iter().all(|&word| word == 0) {
        return Err(malformed("the file holds only zeros").help("dump the shader again"));
    }
    if ps5_length.is_none() {
        crate::foreign::refuse_code(bytes, &code, file_name)?;
    }
    let stage = file_name.and_then(stage_in_name);
    Ok(Shader { code, stage, has_ps5_trailer: ps5_length.is_some(), ..Shader::default() })
}

/// The whole words. If a partial one matters, the decoder reports where the code breaks off.
pub fn words(bytes: &[u8]) -> Vec<u32> {
    bytes.as_chunks().0.iter().copied().map(u32::from_le_bytes).collect()
}

/// Whether the words hold `s_endpgm`, a return through `s_setpc_b64` after a wait, or Maxwell's `EXIT`.
pub fn has_an_end(words: &[u32]) -> bool {
    const S_ENDPGM: u32 = 0xbf81_0000;
    const S_SETPC: u32 = 0xbe80_2000;
    const S_WAITCNT: u32 = 0xbf8c_0000;
    let has = |wanted: u32, mask: u32| words.iter().any(|word| word & mask == wanted);
    words.contains(&S_ENDPGM)
        || words
            .as_chunks()
            .0
            .iter()
            .rev()
            .any(|&[low, high]| is_exit(u64::from(high) << 32 | u64::from(low)))
        || has(S_SETPC, !0x7f) && has(S_WAITCNT, !0xffff)
}

/// Where the code ends, if a trailer follows. Some dumps run on past it, so it is searched for.
///
/// The cut is at the trailer rather than at the length that it states: constants may lie between.
pub(crate) fn ps5_code_length(bytes: &[u8]) -> Option<usize> {
    let words = bytes.as_chunks::<4>().0;
    // A pass that never stops early is quicker, and most dumps have no trailer.
    words.iter().fold(false, |found, word| found | TRAILER_MAGIC.starts_with(word)).then_some(())?;
    (0..bytes.len()).step_by(4).find(|&start| {
        bytes[start..].starts_with(TRAILER_MAGIC) && {
            let stated = bytes.get(start + TRAILER_CODE_LENGTH..).and_then(<[u8]>::first_chunk);
            stated.is_none_or(|&length| u32::from_le_bytes(length) as usize <= start)
        }
    })
}

/// The stage in the names of yuzu and its forks: `FS<hash>`, `<hash>_FS_<hash>` or `<id>_<hash>_fs`.
fn stage_in_ash_name(stem: &str) -> Option<Stage> {
    let tag = stem.split('_').find(|part| part.len() == 2).or(stem.get(..2).filter(|_| stem.len() == 18))?;
    match &*tag.to_ascii_lowercase() {
        "va" | "vb" | "vs" => Some(Stage::Vertex),
        "tc" => Some(Stage::TessControl),
        "te" => Some(Stage::TessEval),
        "gs" => Some(Stage::Geometry),
        "fs" => Some(Stage::Fragment),
        "cs" => Some(Stage::Compute),
        _ => None,
    }
}

/// The stage in a name such as `0001_new_shader_ps_00000000deadbeef.bin` or `cs_0x1f_0.bin`.
pub fn stage_in_name(path: &str) -> Option<Stage> {
    let name = path.rsplit(['/', '\\']).next()?;
    if let Some(stage) = name.to_ascii_lowercase().strip_suffix(".ash").and_then(stage_in_ash_name) {
        return Some(stage);
    }
    let mut parts = name.split(['_', '.']).peekable();
    let is_hash = |part: &str| {
        let digits = part.strip_prefix("0x").unwrap_or(part);
        digits.len() >= 8 && digits.bytes().all(|digit| digit.is_ascii_hexdigit())
    };
    while let Some(part) = parts.next() {
        let stage = match part {
            "cs" => Stage::Compute,
            "vs" => Stage::Vertex,
            "ps" | "fs" => Stage::Fragment,
            "ls" | "hs" => Stage::TessControl,
            "ds" => Stage::TessEval,
            "es" | "gs" => Stage::Geometry,
            "ms" => Stage::Mesh,
            _ => continue,
        };
        if parts.peek().is_some_and(|next| is_hash(next)) {
            return Some(stage);
        }
    }
    None
}
