//! Recognises files that are not shader dumps, to say which file to bring instead.

use shaderlift_ir::{Code, Diagnostic};

pub(crate) const BRING: &str = "bring a dump of a shader's machine code, or a capture.json with its folder";
const HOST_OUTPUT: &str =
    "this is an emulator's output; bring the guest's code, such as a .bin from KytyPS5's _Shaders/original";
const UNPACK: &str = "unpack it, and bring a shader dump or a capture's folder from inside";
const CONTAINER: &str = "bring the code alone, from its entry point on";
const OTHER_CONSOLE: &str = "only the machine code of the PS5 and of the Switch is read";
const SWITCH: &str = "bring one shader's code, from its 80-byte header on or without it";

/// The first bytes of a file, what it is, and the remedy.
const SIGNATURES: &[(&[u8], &str, &str)] = &[
    (b"\x03\x02\x23\x07", "SPIR-V", HOST_OUTPUT),
    (b"\x07\x23\x02\x03", "SPIR-V", HOST_OUTPUT),
    (b"yuzuvkch", "a host pipeline cache", HOST_OUTPUT),
    (b"TOCH", "a host shader cache", HOST_OUTPUT),
    (b"\x20\0\0\0\x01\0\0\0", "a Vulkan pipeline cache", HOST_OUTPUT),
    (b"DXBC", "Direct3D bytecode", BRING),
    (b"\x7fELF", "an ELF file", "bring the bytes of its code section alone: .shader_text or .text"),
    (b"1234\x18\0\0\0", "a PS5 shader's header, without its code", "bring the code that goes with it"),
    (b"B00P", "a Radeon GPU Profiler trace", CONTAINER),
    (b"Shdr", "a PS4 shader", OTHER_CONSOLE),
    (b"yuzucach", "a Switch pipeline cache", SWITCH),
    (b"TOCG", "a Switch shader cache", SWITCH),
    (b"TOCS", "a Switch shader cache", SWITCH),
    (b"BNSH", "a Switch shader archive", SWITCH),
    (b"FSHA", "a Switch shader archive", SWITCH),
    (b"DKSH", "a Switch shader archive", SWITCH),
    (b"\x34\x12\x76\x98", "a Switch shader's control section", SWITCH),
    (b"\x78\x56\x34\x12\0\0\0\0", "a Switch shader", SWITCH),
    (b"\x79\x56\x34\x12\0\0\0\0", "a Switch shader", SWITCH),
    (b"\x89PNG", "a PNG picture", BRING),
    (b"\xff\xd8\xff\xe0", "a JPEG picture", BRING),
    (b"\xff\xd8\xff\xe1", "a JPEG picture", BRING),
    (b"GIF8", "a GIF picture", BRING),
    (b"%PDF", "a PDF document", BRING),
    (b"\0asm", "WebAssembly", BRING),
    (b"MZ\x90\0", "a Windows program", BRING),
    (b"PK\x03\x04", "a ZIP archive", UNPACK),
    (b"7z\xbc\xaf", "a 7-Zip archive", UNPACK),
    (b"Rar!", "a RAR archive", UNPACK),
    (b"\x1f\x8b\x08\0", "compressed with gzip", UNPACK),
    (b"\x1f\x8b\x08\x08", "compressed with gzip", UNPACK),
    (b"\x28\xb5\x2f\xfd", "compressed with Zstandard", UNPACK),
    (b"Yaz0", "compressed with Yaz0", UNPACK),
    (b"SARC", "a SARC archive", UNPACK),
];

pub(crate) fn refusal(what: &str, remedy: &str) -> Diagnostic {
    Diagnostic::error(Code::ForeignInput, format!("this file is {what}")).help(remedy)
}

pub(crate) fn refuse_by_signature(bytes: &[u8]) -> Result<(), Diagnostic> {
    match SIGNATURES.iter().find(|(magic, ..)| bytes.starts_with(magic)) {
        Some((_, what, remedy)) => Err(refusal(what, remedy)),
        None => Ok(()),
    }
}

/// The bytes without a byte-order mark, if they are text. Code never is: its end has a zero byte.
pub(crate) fn as_text(bytes: &[u8]) -> Option<&[u8]> {
    let text = bytes.strip_prefix(b"\xef\xbb\xbf").unwrap_or(bytes);
    let is_printable = |byte: &u8| *byte >= b' ' || byte.is_ascii_whitespace();
    (text.iter().all(is_printable) && str::from_utf8(text).is_ok()).then_some(text)
}
