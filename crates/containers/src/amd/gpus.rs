//! The GPU that a code object's flags name.

use shaderlift_input::Stated;
use shaderlift_ir::{Code, Diagnostic};

/// Each GPU that is read, by its number, and the chip whose opcodes it has. gfx1011 and gfx1012 lie between
/// two chips, so their code decides.
const READ: &[(&[u8], Option<&str>)] = &[
    (&[0x33, 0x52], Some("gfx1010")),
    (&[0x42], Some("gfx1013")),
    (&[0x36, 0x37, 0x38, 0x39, 0x3d, 0x3e, 0x45, 0x53], Some("gfx1030")),
    (&[0x00, 0x34, 0x35], None),
];

/// The other GPUs, by family.
#[rustfmt::skip]
const REFUSED: &[(&str, &[(u8, &str)])] = &[
    ("an older GPU (GCN)", &[
        (0x20, "gfx600"), (0x21, "gfx601"), (0x3a, "gfx602"), (0x22, "gfx700"), (0x23, "gfx701"), (0x24, "gfx702"),
        (0x25, "gfx703"), (0x26, "gfx704"), (0x3b, "gfx705"), (0x28, "gfx801"), (0x29, "gfx802"), (0x2a, "gfx803"),
        (0x3c, "gfx805"), (0x2b, "gfx810"), (0x2c, "gfx900"), (0x2d, "gfx902"), (0x2e, "gfx904"), (0x2f, "gfx906"),
        (0x31, "gfx909"), (0x32, "gfx90c"), (0x51, "gfx9-generic"),
    ]),
    ("an accelerator (CDNA)", &[
        (0x30, "gfx908"), (0x3f, "gfx90a"), (0x40, "gfx940"), (0x4b, "gfx941"), (0x4c, "gfx942"), (0x4f, "gfx950"),
        (0x5f, "gfx9-4-generic"), (0x49, "gfx1250"), (0x5a, "gfx1251"),
    ]),
    ("a newer GPU (RDNA 3)", &[
        (0x41, "gfx1100"), (0x46, "gfx1101"), (0x47, "gfx1102"), (0x44, "gfx1103"), (0x43, "gfx1150"),
        (0x4a, "gfx1151"), (0x55, "gfx1152"), (0x58, "gfx1153"), (0x54, "gfx11-generic"),
    ]),
    ("a newer GPU (RDNA 4)", &[(0x48, "gfx1200"), (0x4e, "gfx1201"), (0x59, "gfx12-generic")]),
];

/// What a code object for this GPU states of every shader, or why it is not read.
pub(super) fn stated(gpu: u8, witness: &str) -> Result<Stated, Diagnostic> {
    if let Some((_, chip)) = READ.iter().find(|(numbers, _)| numbers.contains(&gpu)) {
        let mut stated = Stated::by(witness);
        stated.facts.extend(chip.map(|chip| ("chip".into(), chip.into())));
        return Ok(stated);
    }
    let named = REFUSED.iter().find_map(|(family, gpus)| {
        gpus.iter().find(|known| known.0 == gpu).map(|(_, name)| format!("{name}, {family}"))
    });
    let named = named.unwrap_or_else(|| format!("GPU number {gpu:#x}, which is not RDNA 1 or 2"));
    Err(Diagnostic::error(Code::ForeignInput, format!("this file is code for {named}"))
        .help("bring the same shader compiled for RDNA 1 or 2: gfx1010 to gfx1036"))
}
