//! Lays out and relocates a code object as a driver would, and cuts shaders out of the result.

use std::collections::BTreeMap;

use object::LittleEndian as Le;
use object::elf::{self, FileHeader64, SectionHeader64};
use object::read::elf::{FileHeader, Rela, SectionHeader, SectionTable, Sym, SymbolTable};
use shaderlift_input::{MAX_CODE_BYTES, Shader, Stated, words};
use shaderlift_ir::{Code, Diagnostic};

use crate::bytes::damaged;
use crate::walk::plain_text;

/// The address that a code object is loaded at. Only absolute relocations show it.
const BASE: u64 = 1 << 32;
const MAX_IMAGE_BYTES: u64 = 4 * MAX_CODE_BYTES as u64;
const SECTION_ALIGNMENT: u64 = 256;
const MAX_SECTIONS: usize = 1 << 14;

type Header = FileHeader64<Le>;

/// The driver whose conventions a code object follows.
#[derive(Clone, Copy)]
pub(super) enum Abi {
    Hsa,
    Pal,
    Other,
}

pub(super) struct Elf<'a> {
    pub abi: Abi,
    pub gpu: u8,
    data: &'a [u8],
    /// If so, its sections have no addresses yet, and its symbols count from their sections.
    is_relocatable: bool,
    sections: SectionTable<'a, Header>,
}

pub(super) struct Symbol<'a> {
    pub name: &'a [u8],
    /// In the image.
    pub address: u64,
    pub size: u64,
    pub is_function: bool,
    pub is_global: bool,
}

/// A loaded code object. Addresses count from its start.
pub(super) struct Image<'a> {
    pub bytes: Vec<u8>,
    pub symbols: Vec<Symbol<'a>>,
    /// The places that could not be relocated, and why.
    unresolved: BTreeMap<u64, String>,
}

fn invalid(error: object::Error) -> Diagnostic {
    damaged(format!("the ELF file is cut short or damaged: {error}"))
}

fn too_large(what: String) -> Diagnostic {
    Diagnostic::error(Code::LimitExceeded, format!("the code object has more than {what}"))
        .help("compile fewer shaders into one file")
}

impl<'a> Elf<'a> {
    pub fn parse(data: &'a [u8]) -> Result<Self, Diagnostic> {
        let header = Header::parse(data).map_err(invalid)?;
        let sections = header.sections(Le, data).map_err(invalid)?;
        if sections.len() > MAX_SECTIONS {
            return Err(too_large(format!("{MAX_SECTIONS} sections")));
        }
        let abi = match header.e_ident.os_abi.0 {
            64 => Abi::Hsa,
            65 => Abi::Pal,
            _ => Abi::Other,
        };
        let (gpu, is_relocatable) = (header.e_flags(Le).0 as u8, header.e_type(Le) == elf::ET_REL);
        Ok(Elf { abi, gpu, data, is_relocatable, sections })
    }

    pub fn section(&self, name: &str) -> Result<Option<&'a [u8]>, Diagnostic> {
        let found = self.sections.section_by_name(Le, name.as_bytes());
        found.map(|(_, section)| section.data(Le, self.data).map_err(invalid)).transpose()
    }

    /// The contents of the first note of a type.
    pub fn note(&self, kind: u32) -> Result<Option<&'a [u8]>, Diagnostic> {
        let mut read = 0;
        for section in self.sections.iter().filter(|section| section.sh_type(Le) == elf::SHT_NOTE) {
            self.count(&mut read, section)?;
            let Some(mut notes) = section.notes(Le, self.data).map_err(invalid)? else { continue };
            while let Some(note) = notes.next().map_err(invalid)? {
                if note.n_type(Le).0 == kind && note.name().starts_with(b"AMD") {
                    return Ok(Some(note.desc()));
                }
            }
        }
        Ok(None)
    }

    /// Sections that overlap could ask for far more work than the file's size.
    fn count(&self, read: &mut u64, section: &SectionHeader64<Le>) -> Result<(), Diagnostic> {
        *read = read.saturating_add(section.sh_size(Le));
        match *read <= self.data.len() as u64 {
            true => Ok(()),
            false => Err(damaged("the ELF file is cut short or damaged: its sections are larger than it is")),
        }
    }

    pub fn load(&self) -> Result<Image<'a>, Diagnostic> {
        let mut loader = Loader { elf: self, starts: Vec::new(), origin: 0, slots: BTreeMap::new(), read: 0 };
        let mut image = Image { bytes: loader.lay_out()?, symbols: Vec::new(), unresolved: BTreeMap::new() };
        let table = |kind| self.sections.symbols(Le, self.data, kind).map_err(invalid);
        let (all, exported) = (table(elf::SHT_SYMTAB)?, table(elf::SHT_DYNSYM)?);
        let named = if all.is_empty() { &exported } else { &all };
        for symbol in named.iter() {
            let Some(address) = loader.address(symbol) else { continue };
            image.symbols.push(Symbol {
                name: name_of(named, symbol, self)?,
                address,
                size: symbol.st_size(Le),
                is_function: symbol.st_type() == elf::STT_FUNC,
                is_global: !symbol.is_local(),
            });
        }
        for section in self.sections.iter() {
            let symbols = if section.link(Le) == exported.section() { &exported } else { &all };
            loader.relocate(section, symbols, &mut image)?;
        }
        Ok(image)
    }
}

/// A symbol's name, of which only so much is read: many symbols may share one long string.
fn name_of<'a>(
    table: &SymbolTable<'a, Header>,
    symbol: &elf::Sym64<Le>,
    file: &Elf<'a>,
) -> Result<&'a [u8], Diagnostic> {
    const MAX_NAME: usize = 4096;
    let strings =
        file.sections.section(table.string_section()).and_then(|section| section.data(Le, file.data));
    let rest = strings.map_err(invalid)?.get(symbol.st_name(Le) as usize..).unwrap_or_default();
    let rest = &rest[..rest.len().min(MAX_NAME)];
    Ok(std::ffi::CStr::from_bytes_until_nul(rest).map_or(rest, std::ffi::CStr::to_bytes))
}

struct Loader<'e, 'a> {
    elf: &'e Elf<'a>,
    /// Where each section that is loaded starts.
    starts: Vec<Option<u64>>,
    /// In a linked file, the address that the image starts at.
    origin: u64,
    /// For each address that the code loads from a table of pointers, where that pointer lies.
    slots: BTreeMap<u64, u64>,
    read: u64,
}

impl Loader<'_, '_> {
    fn lay_out(&mut self) -> Result<Vec<u8>, Diagnostic> {
        let is_loaded = |section: &&SectionHeader64<Le>| {
            section.sh_flags(Le).contains(elf::SHF_ALLOC)
                && [elf::SHT_PROGBITS, elf::SHT_NOBITS].contains(&section.sh_type(Le))
        };
        let sections = self.elf.sections;
        let lowest = sections.iter().filter(is_loaded).map(|section| section.sh_addr(Le)).min();
        self.origin = lowest.unwrap_or(0) / SECTION_ALIGNMENT * SECTION_ALIGNMENT;
        let mut bytes = Vec::new();
        for section in sections.iter() {
            let start = is_loaded(&section).then(|| match self.elf.is_relocatable {
                true => (bytes.len() as u64).next_multiple_of(SECTION_ALIGNMENT),
                false => section.sh_addr(Le) - self.origin,
            });
            self.starts.push(start);
            let Some(start) = start else { continue };
            let end = start.saturating_add(section.sh_size(Le));
            if end > MAX_IMAGE_BYTES {
                return Err(too_large(format!("{MAX_IMAGE_BYTES} bytes of code and data")));
            }
            bytes.resize(bytes.len().max(end.next_multiple_of(8) as usize), 0);
            let data = section.data(Le, self.elf.data).map_err(invalid)?;
            if !data.is_empty() {
                self.elf.count(&mut self.read, section)?;
                bytes[start as usize..end as usize].copy_from_slice(data);
            }
        }
        Ok(bytes)
    }

    /// Where a symbol's value or a relocation's offset lies in the image.
    fn place(&self, section: usize, value: u64) -> Option<u64> {
        match self.elf.is_relocatable {
            true => (*self.starts.get(section)?)?.checked_add(value),
            false => value.checked_sub(self.origin),
        }
    }

    fn address(&self, symbol: &elf::Sym64<Le>) -> Option<u64> {
        let section = usize::from(symbol.st_shndx(Le).0);
        self.starts.get(section)?.and(self.place(section, symbol.st_value(Le)))
    }

    fn relocate(
        &mut self,
        section: &SectionHeader64<Le>,
        symbols: &SymbolTable<'_, Header>,
        image: &mut Image,
    ) -> Result<(), Diagnostic> {
        let data = self.elf.data;
        let (explicit, implicit) =
            (section.rela(Le, data).map_err(invalid)?, section.rel(Le, data).map_err(invalid)?);
        // A linked file may keep the relocations that its linker has applied.
        let is_pending = self.elf.is_relocatable || section.sh_flags(Le).contains(elf::SHF_ALLOC);
        if !is_pending || explicit.is_none() && implicit.is_none() {
            return Ok(());
        }
        self.elf.count(&mut self.read, section)?;
        let explicit = explicit.iter().flat_map(|list| list.0).map(|&rela| (rela, true));
        for (rela, has_addend) in
            explicit.chain(implicit.iter().flat_map(|list| list.0).map(|&rel| (rel.into(), false)))
        {
            let Some(place) = self.place(section.sh_info(Le) as usize, rela.r_offset(Le)) else { continue };
            let kind = rela.r_type(Le, false).0;
            let width = if matches!(kind, ABS64 | REL64 | RELATIVE64) { 8 } else { 4 };
            let end = place.checked_add(width).filter(|&end| end <= image.bytes.len() as u64);
            let Some(field) = end.map(|end| place as usize..end as usize) else { continue };
            let stored = words(&image.bytes[field.clone()])[0] as i32;
            let addend = if has_addend { rela.r_addend(Le) } else { stored.into() };
            let symbol = symbols.symbol(object::SymbolIndex(rela.r_sym(Le, false) as usize)).ok();
            let target = symbol.and_then(|symbol| match symbol.st_shndx(Le) {
                elf::SHN_ABS => Some(symbol.st_value(Le)),
                _ => Some(BASE.wrapping_add(self.address(symbol)?)),
            });
            match self.value(kind, target, addend, BASE + place, &mut image.bytes) {
                Some(value) => image.bytes[field].copy_from_slice(&value.to_le_bytes()[..width as usize]),
                None if kind == NONE => {}
                None => {
                    let name = symbol
                        .filter(|_| target.is_none())
                        .and_then(|symbol| name_of(symbols, symbol, self.elf).ok());
                    let why = match name {
                        Some(name) => format!(
                            "`{}`, which is not in the file",
                            plain_text(&String::from_utf8_lossy(name))
                        ),
                        None => format!("a relocation of type {kind}, which is not applied"),
                    };
                    image.unresolved.insert(place, why);
                }
            }
        }
        Ok(())
    }

    /// What a relocation at the address `place` stores. A table of pointers grows at the end of `bytes`.
    fn value(
        &mut self,
        kind: u32,
        mut target: Option<u64>,
        addend: i64,
        place: u64,
        bytes: &mut Vec<u8>,
    ) -> Option<u64> {
        if matches!(kind, GOTPCREL | GOTPCREL32_LO | GOTPCREL32_HI) {
            let pointer = target?;
            target = Some(*self.slots.entry(pointer).or_insert_with(|| {
                bytes.extend(pointer.to_le_bytes());
                BASE + bytes.len() as u64 - 8
            }));
        }
        let absolute = || Some(target?.wrapping_add_signed(addend));
        Some(match kind {
            ABS32_LO | ABS32 | ABS64 => absolute()?,
            ABS32_HI => absolute()? >> 32,
            REL32 | REL64 | REL32_LO | GOTPCREL | GOTPCREL32_LO => absolute()?.wrapping_sub(place),
            REL32_HI | GOTPCREL32_HI => absolute()?.wrapping_sub(place) >> 32,
            RELATIVE64 => BASE.wrapping_sub(self.origin).wrapping_add_signed(addend),
            _ => return None,
        })
    }
}

// The `R_AMDGPU_*` types of LLVM's AMDGPU guide.
const NONE: u32 = 0;
const ABS32_LO: u32 = 1;
const ABS32_HI: u32 = 2;
const ABS64: u32 = 3;
const REL32: u32 = 4;
const REL64: u32 = 5;
const ABS32: u32 = 6;
const GOTPCREL: u32 = 7;
const GOTPCREL32_LO: u32 = 8;
const GOTPCREL32_HI: u32 = 9;
const REL32_LO: u32 = 10;
const REL32_HI: u32 = 11;
const RELATIVE64: u32 = 13;

impl Image<'_> {
    /// The shader whose entry point is at `address`. A `size` of 0 is not known.
    ///
    /// Code that takes its own address may reach functions and constants anywhere, so it keeps the whole image.
    pub fn shader(&self, address: u64, size: u64, stated: Stated) -> Result<Shader, Diagnostic> {
        const S_GETPC: u32 = 0xbe80_1f00;
        const ANY_DESTINATION: u32 = 0x7f << 16;
        let length = self.bytes.len() as u64;
        if address >= length || !address.is_multiple_of(4) {
            return Err(damaged("the code object is damaged: an entry point lies outside its code"));
        }
        let end = if size == 0 { length } else { address.saturating_add(size).min(length) };
        let code = words(&self.bytes[address as usize..end as usize]);
        let reaches_out = code.iter().any(|word| word & !ANY_DESTINATION == S_GETPC);
        let kept = if reaches_out { 0..length } else { address..end };
        if let Some((_, why)) = self.unresolved.range(kept).next() {
            return Err(Diagnostic::error(Code::MalformedInput, format!("the code refers to {why}"))
                .help("link the code object first"));
        }
        let (before, after) = self.bytes.split_at(address as usize);
        let (code, preceding) = if reaches_out { (words(after), words(before)) } else { (code, Vec::new()) };
        Ok(Shader {
            code,
            preceding,
            address: reaches_out.then_some(BASE + address),
            stated,
            ..Shader::default()
        })
    }
}
