//! The containers of RDNA code: the PS5's shader files, and the code objects of AMD's drivers.

mod agc;
mod agc_names;
mod elf;
mod gpus;
mod hsa;
mod metadata;
mod pal;
mod pal_fields;
mod registers;

use shaderlift_input::{Shader, Stated};
use shaderlift_ir::Diagnostic;

use crate::bytes::damaged;
use crate::walk::{Stop, Walk};
use crate::{Entry, File, Found};
pub(crate) use agc::read_header;
use elf::{Abi, Elf, Image};

const ISA: Option<&str> = Some("rdna2");

pub(crate) fn read_elf(file: File, walk: &mut Walk) -> Result<(), Stop> {
    let elf = Elf::parse(file.bytes)?;
    if let Some(code) = elf.section(".shader_text")? {
        return walk.entry("", agc::entry(elf.section(".shader_header")?, code, elf.section(".metadata")?)?);
    }
    let stated = |witness| gpus::stated(elf.gpu, witness);
    let outcome = match elf.abi {
        Abi::Pal => stated("the PAL code object").map(|stated| pal::read(&elf, &stated, walk)),
        Abi::Hsa => stated("the HSA code object").map(|stated| hsa::read(&elf, &stated, walk)),
        Abi::Other => stated("the code object").map(|stated| read_functions(&elf, &stated, walk)),
    };
    outcome.unwrap_or_else(|refusal| walk.report("", Found::Foreign(refusal)))
}

/// Without a driver's metadata, each exported function is a bare dump.
fn read_functions(elf: &Elf, stated: &Stated, walk: &mut Walk) -> Result<(), Stop> {
    let image = elf.load()?;
    let mut functions =
        image.symbols.iter().filter(|symbol| symbol.is_function && symbol.is_global).peekable();
    functions.peek().ok_or_else(|| damaged("the code object exports no function"))?;
    functions.try_for_each(|function| {
        walk.attempt(&String::from_utf8_lossy(function.name), |walk| {
            let shader = image.shader(function.address, function.size, stated.clone());
            report("code object", shader, &image, walk)
        })
    })
}

/// Hands over one shader of many. One that fails may have cost as much as the whole image, so that is counted.
fn report(
    format: &'static str,
    shader: Result<Shader, Diagnostic>,
    image: &Image,
    walk: &mut Walk,
) -> Result<(), Stop> {
    let entry = shader.and_then(|shader| Entry::new(format, ISA, &[shader]));
    walk.spend(if entry.is_err() { image.bytes.len() as u64 } else { 0 })?;
    walk.entry("", entry?)
}
