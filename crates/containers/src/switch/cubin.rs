//! CUDA's cubin files: an ELF with a section of code for each kernel, and sections about it.

use std::collections::BTreeMap;

use object::LittleEndian;
use object::elf::FileHeader64;
use object::read::elf::{FileHeader, SectionHeader};
use shaderlift_input::{NamedResource, ResourcePlace, Shader, Stated};
use shaderlift_ir::{Code, Diagnostic, Member, Stage};

use super::{embedded, entry, shader, state_handle_slot};
use crate::bytes::{Bytes, damaged};
use crate::walk::{Stop, Walk};
use crate::{File, Found};

const WITNESS: &str = "the cubin";
/// Pascal kept Maxwell's encodings.
const ARCHITECTURES: std::ops::RangeInclusive<u32> = 50..=62;
/// The constant buffer with the driver's data, the parameters and the texture handles.
const DRIVER_SLOT: u8 = 0;
/// The one with the compiler's own constants and jump tables.
const COMPILER_SLOT: u8 = 2;
/// Longer than any mangled name.
const MAX_SECTION_NAME: usize = 1 << 12;

const MAX_RECORDS: usize = 1 << 12;
/// The attributes of `.nv.info`.
const PARAMETER_BANK: u8 = 0x0a;
const REQUIRED_THREADS: u8 = 0x10;
const PARAMETER: u8 = 0x17;

#[derive(Clone, Copy)]
struct Section {
    offset: u64,
    size: u64,
}

pub(crate) fn read(file: File, walk: &mut Walk) -> Result<(), Stop> {
    let cubin = Bytes::new(file.bytes, WITNESS);
    if cubin.array(4)? != [2, 1] {
        let refusal = Diagnostic::error(Code::ForeignInput, "this file is a 32-bit cubin");
        return walk.report("", Found::Foreign(refusal.help("compile the kernel with `--machine 64`")));
    }
    // Version 8 of the ABI moved the number up by a byte.
    let architecture = cubin.u32(0x30)? >> (if cubin.u8(8)? >= 8 { 8 } else { 0 }) & 0xff;
    if !ARCHITECTURES.contains(&architecture) {
        let age = if architecture < *ARCHITECTURES.start() { "an older" } else { "a newer" };
        let message = format!("this cubin is for sm_{architecture}, {age} GPU with another instruction set");
        return Err(Diagnostic::error(Code::ForeignInput, message)
            .help("compile the kernel for sm_53")
            .into());
    }
    let (names, sections) = sections(cubin)?;
    for kernel in names.iter().filter_map(|name| name.strip_prefix(".text.")) {
        let section = |prefix: &str| sections.get(&format!("{prefix}.{kernel}")).copied();
        walk.attempt(kernel, |walk| walk.entry("", entry("cubin", program(cubin, &section)?)?))?;
    }
    Ok(())
}

/// The names in order, and the sections by name.
fn sections(cubin: Bytes) -> Result<(Vec<String>, BTreeMap<String, Section>), Diagnostic> {
    let broken = |error: object::Error| damaged(format!("the cubin is cut short or damaged: {error}"));
    let header = FileHeader64::<LittleEndian>::parse(cubin.data).map_err(broken)?;
    let headers = header.section_headers(LittleEndian, cubin.data).map_err(broken)?;
    let strings = headers.get(header.shstrndx(LittleEndian, cubin.data).map_err(broken)? as usize);
    let strings = strings.ok_or_else(|| damaged("the cubin's sections have no names"))?;
    let strings = cubin.part(strings.sh_offset(LittleEndian), strings.sh_size(LittleEndian))?;
    let (mut names, mut sections) = (Vec::new(), BTreeMap::new());
    for section in headers.iter().take(u16::MAX.into()) {
        let name = strings.at(section.sh_name(LittleEndian).into())?.text(MAX_SECTION_NAME);
        let (offset, size) = (section.sh_offset(LittleEndian), section.sh_size(LittleEndian));
        if sections.insert(name.clone(), Section { offset, size }).is_none() {
            names.push(name);
        }
    }
    Ok((names, sections))
}

/// `section` finds the kernel's own section with a prefix.
fn program(cubin: Bytes, section: &dyn Fn(&str) -> Option<Section>) -> Result<Shader, Diagnostic> {
    let contents =
        |prefix: &str| section(prefix).map(|found| cubin.part(found.offset, found.size)).transpose();
    let mut stated = Stated::by(WITNESS);
    state_handle_slot(&mut stated, DRIVER_SLOT.into());
    stated.embedded = contents(".nv.constant2")?.and_then(|constants| embedded(COMPILER_SLOT, constants));
    // An empty section stands for memory whose size the launch gives.
    if let Some(shared) = section(".nv.shared").filter(|shared| shared.size != 0) {
        stated.add_fact("shared-bytes", &u32::try_from(shared.size).unwrap_or(u32::MAX));
    }
    if [".rel.text", ".rela.text"].into_iter().filter_map(section).any(|patches| patches.size != 0) {
        let assumption = "the addresses that CUDA's loader writes into this code are 0";
        stated
            .assumptions
            .push(format!("{assumption}: those of global variables and of other kernels' functions"));
    }
    if let Some(info) = contents(".nv.info")? {
        read_info(info, &mut stated)?;
    }
    shader(contents(".text")?.expect("the kernel is named after this section"), Stage::Compute, stated)
}

fn read_info(mut rest: Bytes, stated: &mut Stated) -> Result<(), Diagnostic> {
    const HAS_PAYLOAD: u8 = 4;
    let (mut bank_offset, mut parameters) = (0x140, BTreeMap::new());
    // A kernel has a few dozen records, and many sections may share the same bytes.
    for _ in 0..MAX_RECORDS {
        let Ok(head) = rest.take(4) else { break };
        let payload = rest.take(if head.u8(0)? == HAS_PAYLOAD { head.u16(2)?.into() } else { 0 })?;
        match head.u8(1)? {
            PARAMETER_BANK => bank_offset = payload.u16(4)?.into(),
            REQUIRED_THREADS => stated.add_fact("workgroup-size", &payload.u32s::<3>(0)?),
            PARAMETER => drop(parameters.insert(payload.u16(4)?, u32::from(payload.u16(6)?))),
            _ => {}
        }
    }
    let member = |(ordinal, offset)| Member {
        name: format!("parameter{ordinal}"),
        offset: bank_offset + offset,
        layout: None,
    };
    let members: Vec<Member> = parameters.into_iter().map(member).collect();
    for Member { name, offset, .. } in &members {
        let place = ResourcePlace::InConstants { slot: DRIVER_SLOT, offset: *offset };
        stated.names.resources.push(NamedResource {
            name: format!("{name}_data"),
            place,
            members: Vec::new(),
        });
    }
    if !members.is_empty() {
        let place = ResourcePlace::ConstantBuffer(DRIVER_SLOT);
        stated.names.resources.push(NamedResource { name: "launch".into(), place, members });
    }
    Ok(())
}
