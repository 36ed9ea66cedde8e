//! Recognises files that are brought by mistake, to say what they are and which file to bring instead.

use shaderlift_ir::{Code, Diagnostic};

use crate::container::split_path;
use crate::dump;

pub(crate) const BRING: &str = "bring a dump of a shader's machine code, or a capture.json with its folder";
const HOST_OUTPUT: &str = "this is an emulator's output; bring the guest's code: a .bin from KytyPS5's \
    _Shaders/original, or a Switch emulator's vulkan.bin, opengl.bin or guest.toc";
const NO_MACHINE_CODE: &str =
    "it can be translated, disassembled and previewed, but this needs the guest's machine code";
const YUZU_HOST: &str = "bring vulkan.bin or opengl.bin, from the same folder";
const RYUJINX_HOST: &str = "bring guest.toc, guest.data, shared.toc and shared.data, from the same folder";
const KYTY: &str =
    "bring the .bin files in KytyPS5's _Shaders/original; `--graphics-debug-dump true` writes them";
const UNPACK: &str = "unpack it and bring the folder, or pack it as a ZIP archive";
const GAME: &str = "run the game in an emulator, and bring its shader dumps or its shader cache";
const OTHER_GPU: &str =
    "only the code of the PS5 (RDNA 1 and 2) and of the Switch (Maxwell) is read; bring theirs";

/// The first bytes of a file, what it is, and the remedy.
const SIGNATURES: &[(&[u8], &str, &str)] = &[
    (b"\x03\x02\x23\x07", "SPIR-V", NO_MACHINE_CODE),
    (b"\x07\x23\x02\x03", "SPIR-V", NO_MACHINE_CODE),
    (b"yuzuvkch", "the host driver's pipeline cache", YUZU_HOST),
    (b"TOCH", "Ryujinx's cache of host shaders", RYUJINX_HOST),
    (b"\x20\0\0\0\x01\0\0\0", "a host's Vulkan pipeline cache", HOST_OUTPUT),
    (b"DXBC", "Direct3D bytecode", BRING),
    (b"MTLB", "a Metal library", BRING),
    (b"\x7fELF", "an ELF file for neither an AMD nor an NVIDIA GPU", BRING),
    (b"B00P", "a Radeon GPU Profiler trace", "export its pipelines with `Analyze pipeline`, and bring those"),
    (b"\x50\xed\x55\xba", "a CUDA fat binary", "bring the cubin that `cuobjdump -xelf all` takes out of it"),
    (b"Shdr", "a PS4 shader", OTHER_GPU),
    (b"Gfx2", "a Wii U shader or texture", OTHER_GPU),
    (b"DVLB", "a 3DS shader", OTHER_GPU),
    (b"GXP\0", "a PS Vita shader", OTHER_GPU),
    (
        b"FRES",
        "a Nintendo model with no Switch shader in it",
        "bring the .bfsha file that its materials name",
    ),
    (b"BNTX", "a Switch texture", BRING),
    (b"NSO0", "a Switch program", GAME),
    (b"PFS0", "a Switch game's package", GAME),
    (b"\x4f\x15\x3d\x1d", "a PlayStation program", GAME),
    (b"\x54\x14\xf5\xee", "a PlayStation program", GAME),
    (b"\x89PNG", "a PNG picture", BRING),
    (b"\xff\xd8\xff\xe0", "a JPEG picture", BRING),
    (b"\xff\xd8\xff\xe1", "a JPEG picture", BRING),
    (b"GIF8", "a GIF picture", BRING),
    (b"%PDF", "a PDF document", BRING),
    (b"\0asm", "WebAssembly", BRING),
    (b"MZ\x90\0", "a Windows program", BRING),
    (b"7z\xbc\xaf", "a 7-Zip archive", UNPACK),
    (b"Rar!", "a RAR archive", UNPACK),
    (b"\x1f\x8b\x08\0", "compressed with gzip", UNPACK),
    (b"\x1f\x8b\x08\x08", "compressed with gzip", UNPACK),
    (b"\xfd7zXZ\0", "compressed with xz", UNPACK),
    (b"\x04\x22\x4d\x18", "compressed with LZ4", UNPACK),
];

/// The same, for bytes that come at an offset.
const LATER_SIGNATURES: &[(usize, &[u8], &str, &str)] = &[
    (0x24, b"Shdr", "a PS4 shader", OTHER_GPU),
    (4, b"1AY&SY", "compressed with bzip2", UNPACK),
    (0x101, b"ustar", "a tar archive", UNPACK),
];

pub(crate) fn refusal(what: &str, remedy: &str) -> Diagnostic {
    Diagnostic::error(Code::ForeignInput, format!("this file is {what}")).help(remedy)
}

/// Refuses a file by its first bytes, or else by the name that an emulator gave it.
pub(crate) fn refuse(bytes: &[u8], path: Option<&str>) -> Result<(), Diagnostic> {
    let first = SIGNATURES.iter().map(|&(magic, what, remedy)| (0, magic, what, remedy));
    let mut signatures = first.chain(LATER_SIGNATURES.iter().copied());
    let found = signatures
        .find(|(offset, magic, ..)| bytes.get(*offset..).is_some_and(|rest| rest.starts_with(magic)));
    match found.map(|(.., what, remedy)| (what, remedy)).or_else(|| by_name(path?)) {
        Some((what, remedy)) => Err(refusal(what, remedy)),
        None => Ok(()),
    }
}

/// Files that have no signature.
fn by_name(path: &str) -> Option<(&'static str, &'static str)> {
    let path = path.to_ascii_lowercase();
    let (folder, name) = split_path(&path);
    let (stem, extension) = name.rsplit_once('.')?;
    Some(match extension {
        "data" if stem.starts_with("vulkan_") || stem.starts_with("opengl_") => {
            ("Ryujinx's cache of host shaders", RYUJINX_HOST)
        }
        "bin" if folder.trim_end_matches(['/', '\\']).ends_with("_pipelinecache") => {
            ("KytyPS5's cache of host pipelines", KYTY)
        }
        "rdna2" if stem.contains("_new_shader_") => {
            ("KytyPS5's own listing", "bring the .bin of the same name")
        }
        "meta" | "key" if stem.starts_with("0x") => ("a part of shadPS4's cache of PS4 shaders", OTHER_GPU),
        _ => return None,
    })
}

/// Refuses the bare code of other GPUs, as far as that can be told without decoding it.
pub(crate) fn refuse_code(bytes: &[u8], code: &[u32], path: Option<&str>) -> Result<(), Diagnostic> {
    /// `s_mov_b32 vcc_hi, literal`, with which the PS4's compiler starts every shader.
    const PS4_PROLOGUE: u32 = 0xbeeb_03ff;
    /// `s_endpgm` from RDNA 3 on. Padding follows it, or nothing.
    const NEWER_END: u32 = 0xbfb0_0000;
    const S_CODE_END: u32 = 0xbf9f_0000;
    /// `EXIT`, and its predicate operand, in the 128 bits of Volta and later.
    const NEWER_EXIT: [u32; 3] = [0x794d, 0, 0x0380_0000];

    let name = split_path(path.unwrap_or("")).1;
    let has_shadps4_name = name.get(2..5) == Some("_0x") && dump::stage_in_name(name).is_some();
    let has_ps4_footer = || !name.contains("_new_shader_") && bytes.windows(7).any(|run| run == b"OrbShdr");
    let ends_newer = |(index, &word): (usize, &u32)| {
        word == NEWER_END && matches!(code.get(index + 1), None | Some(&(0 | S_CODE_END)))
    };
    let what = if code[0] == PS4_PROLOGUE && (has_shadps4_name || has_ps4_footer()) {
        "a PS4 shader"
    } else if dump::has_an_end(code) {
        return Ok(());
    } else if code.iter().enumerate().any(ends_newer) {
        "code for a newer AMD GPU, RDNA 3 or later"
    } else if code.as_chunks::<4>().0.iter().any(|instruction| instruction[..3] == NEWER_EXIT) {
        "code for a newer NVIDIA GPU, Volta or later, such as the Switch 2's"
    } else {
        return Ok(());
    };
    Err(refusal(what, OTHER_GPU))
}

/// Whether a file is a SPIR-V module: a binary of either byte order, or text that starts as one does.
pub fn is_spirv(bytes: &[u8]) -> bool {
    /// Comments come before the first instruction, but not many.
    const SEARCHED_BYTES: usize = 1 << 14;
    let starts_as_assembly = |text: &str| {
        let first = text.lines().map(str::trim).find(|line| !line.is_empty() && !line.starts_with(';'));
        first.is_some_and(|line| line.starts_with("OpCapability"))
    };
    matches!(bytes, [3, 2, 0x23, 7, ..] | [7, 0x23, 2, 3, ..])
        || !bytes.starts_with(b"{")
            && crate::decode_text(&bytes[..bytes.len().min(SEARCHED_BYTES)])
                .is_some_and(|text| starts_as_assembly(&text))
}
