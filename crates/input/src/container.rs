//! Tells containers from other files, even in a build that cannot open them.

use crate::ReadFile;
use crate::maxwell::is_exit;

/// A format that holds shaders, or holds files that may.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Container {
    Zip,
    Zstd,
    Yaz0,
    Sarc,
    /// A PS5 shader, or a code object of PAL or HSA.
    AmdElf,
    /// A PS5 shader's header, whose code is in another file.
    AgcHeader,
    Cubin,
    /// `vulkan.bin` or `opengl.bin`.
    YuzuCache,
    /// `guest.toc`.
    RyujinxCache,
    /// `shared.toc`, which goes with `guest.toc`.
    RyujinxPrograms,
    Dksh,
    NvnControl,
    NvnCode,
    Bnsh,
    Bfsha,
    /// Any other file with NVN code somewhere inside.
    NvnWrapper,
}

/// The files that are read with a Ryujinx cache's `guest.toc`.
pub const RYUJINX_PARTS: [&str; 3] = ["guest.data", "shared.data", "shared.toc"];
/// Follows a file's name in the name of its sidecar.
pub const SIDECAR_SUFFIX: &str = ".shaderlift.json";
pub const NVN_CONTROL: &[u8] = b"\x34\x12\x76\x98";
pub const BNSH: &[u8] = b"BNSH\0\0\0\0";
/// The bytes of an NVN code section before the program.
pub const NVN_PROLOGUE: usize = 0x30;
const ELF_MACHINE: usize = 0x12;
const MACHINE_CUDA: [u8; 2] = [190, 0];
const MACHINE_AMDGPU: [u8; 2] = [224, 0];

const SIGNATURES: &[(&[u8], Container)] = &[
    (b"PK\x03\x04", Container::Zip),
    (b"PK\x05\x06", Container::Zip),
    (b"\x28\xb5\x2f\xfd", Container::Zstd),
    (b"Yaz0", Container::Yaz0),
    (b"SARC\x14\0", Container::Sarc),
    (b"SARC\0\x14", Container::Sarc),
    (b"1234\x18\0\0\0", Container::AgcHeader),
    (b"yuzucach", Container::YuzuCache),
    (b"TOCG", Container::RyujinxCache),
    (b"TOCS", Container::RyujinxPrograms),
    (b"DKSH\x18\0", Container::Dksh),
    (NVN_CONTROL, Container::NvnControl),
    (BNSH, Container::Bnsh),
    (b"FSHA", Container::Bfsha),
];

/// Whether the bytes start as an NVN code section does: with its magic number, and then zeros.
pub fn is_nvn_code(bytes: &[u8]) -> bool {
    matches!(bytes, [0x78 | 0x79, 0x56, 0x34, 0x12, ..])
        && bytes.get(4..NVN_PROLOGUE).is_some_and(|rest| rest.iter().all(|&byte| byte == 0))
}

impl Container {
    /// By the first bytes alone.
    pub fn by_signature(bytes: &[u8]) -> Option<Self> {
        if bytes.starts_with(b"\x7fELF") {
            return match *bytes.get(ELF_MACHINE..)?.first_chunk()? {
                MACHINE_AMDGPU => Some(Self::AmdElf),
                MACHINE_CUDA => Some(Self::Cubin),
                _ => None,
            };
        }
        let listed = SIGNATURES.iter().find(|(magic, _)| bytes.starts_with(magic));
        listed.map(|found| found.1).or(is_nvn_code(bytes).then_some(Self::NvnCode))
    }

    pub fn of(bytes: &[u8]) -> Option<Self> {
        let is_wrapper = || {
            let mut words = bytes.as_chunks::<4>().0.iter().zip((0..).step_by(4));
            let first = words.find(|(word, offset)| word[1] == 0x56 && is_nvn_code(&bytes[*offset..]));
            // A dump may run on into the game's next shader, and then has code of its own before that.
            let has_code =
                |end: usize| bytes[..end].as_chunks().0.iter().any(|&word| is_exit(u64::from_le_bytes(word)));
            first.is_some_and(|(_, offset)| !has_code(offset)) && !bytes.starts_with(crate::ENTRY_MAGIC)
        };
        Self::by_signature(bytes).or_else(|| is_wrapper().then_some(Self::NvnWrapper))
    }
}

/// A path's folder, with its last separator, and its file's name.
pub fn split_path(path: &str) -> (&str, &str) {
    path.split_at(path.rfind(['/', '\\']).map_or(0, |separator| separator + 1))
}

/// Whether KytyPS5 writes a file of this name beside its dumps: its own SPIR-V, its listing or its log.
pub fn is_by_product(name: &str) -> bool {
    let name = name.to_ascii_lowercase();
    name == "_kyty.txt"
        || name.contains("_new_shader_") && (name.ends_with(".spv") || name.ends_with(".rdna2"))
}

/// The words by which people tell an NVN control section's file from its code's.
const NVN_PARTS: [(&str, &[&str]); 2] =
    [("control", &["code", "bytecode", "data", "program"]), ("ctrl", &["code", "data", "bin"])];

/// The names that the other half of an NVN shader may have.
pub fn nvn_partners(name: &str, is_control: bool) -> Vec<String> {
    let lower = name.to_ascii_lowercase();
    let pairs = NVN_PARTS.iter().flat_map(|&(control, codes)| codes.iter().map(move |&code| (control, code)));
    let mut names = Vec::new();
    for (own, other) in
        pairs.map(|(control, code)| if is_control { (control, code) } else { (code, control) })
    {
        let Some(start) = lower.rfind(own) else { continue };
        let capitalised = other[..1].to_ascii_uppercase() + &other[1..];
        for other in [other, &capitalised, &other.to_ascii_uppercase()] {
            names.push([&name[..start], other, &name[start + own.len()..]].concat());
        }
    }
    names
}

/// If the file is read as a part of another that lies beside it, that file's name and bytes.
///
/// A search of a folder passes over such a part, so that its shaders are not listed twice.
pub fn leader(bytes: &[u8], path: Option<&str>, files: Option<ReadFile>) -> Option<(String, Vec<u8>)> {
    let ((folder, name), files) = (split_path(path?), files?);
    let beside = |name: &str, wanted: Option<Container>| {
        let other = files(name).ok().filter(|other| Container::by_signature(other) == wanted)?;
        Some((name.to_owned(), other))
    };
    let lower = name.to_ascii_lowercase();
    if RYUJINX_PARTS.contains(&&*lower) {
        return beside("guest.toc", Some(Container::RyujinxCache));
    }
    match Container::by_signature(bytes) {
        Some(Container::NvnControl) => {
            nvn_partners(name, true).iter().find_map(|code| beside(code, Some(Container::NvnCode)))
        }
        Some(_) => None,
        None if lower == "code.bin" => beside("header.bin", Some(Container::AgcHeader)),
        None if lower.ends_with(".code") => {
            beside(&format!("{}header", &name[..name.len() - "code".len()]), Some(Container::AgcHeader))
        }
        // Ryujinx dumps each shader twice, and only the copy in `Full` has the header.
        None if lower.starts_with("shader")
            && split_path(folder.trim_end_matches(['/', '\\'])).1 == "Code" =>
        {
            beside(&format!("../Full/{name}"), None)
        }
        None => None,
    }
}
