//! Reads the kernels of an HSA code object, as clang makes for OpenCL and HIP.

use std::collections::BTreeMap;

use shaderlift_input::amd::{LDS_BYTES, SCRATCH_BYTES, WAVE_SIZE};
use shaderlift_input::{NamedResource, ResourcePlace, Shader, State, Stated};
use shaderlift_ir::{Code, Diagnostic, Member, Stage};

use super::elf::{Elf, Image, Symbol};
use super::metadata::{self, Node};
use super::{registers, report};
use crate::bytes::Bytes;
use crate::walk::{Stop, Walk};

const DESCRIPTOR_SUFFIX: &[u8] = b".kd";
/// What user data starts with, each if its bit of the descriptor's properties is set: its words, and the
/// name of what it points to.
const SYSTEM_WORDS: [(u16, &str); 4] = [(4, ""), (2, "dispatch_packet"), (2, "queue"), (2, ARGUMENTS)];
const ARGUMENTS: &str = "arguments";
const WAVE32: u16 = 1 << 10;
const DYNAMIC_STACK: u16 = 1 << 11;
const MAX_ARGUMENTS: usize = 1024;

pub(super) fn read(elf: &Elf, stated: &Stated, walk: &mut Walk) -> Result<(), Stop> {
    let (image, note) = (elf.load()?, metadata::read(elf)?);
    let kernels = Node(&note).get("amdhsa.kernels").items();
    let mut described: BTreeMap<&[u8], Node> =
        kernels.filter_map(|kernel| Some((kernel.get(".symbol").text()?.as_bytes(), kernel))).collect();
    let functions = image.symbols.iter().filter(|symbol| symbol.is_function);
    let sizes: BTreeMap<u64, u64> = functions.map(|function| (function.address, function.size)).collect();
    let mut descriptors: Vec<&Symbol> =
        image.symbols.iter().filter(|symbol| symbol.name.ends_with(DESCRIPTOR_SUFFIX)).collect();
    descriptors.sort_by_key(|symbol| symbol.address);
    if descriptors.is_empty() {
        return Err(Diagnostic::error(Code::ForeignInput, "this HSA code object has no kernel descriptor")
            .help("bring one that has a kernel, and is of code object version 3 or later")
            .into());
    }
    descriptors.into_iter().try_for_each(|symbol| {
        let name = String::from_utf8_lossy(&symbol.name[..symbol.name.len() - DESCRIPTOR_SUFFIX.len()]);
        walk.attempt(&name, |walk| {
            let described = described.remove(symbol.name).unwrap_or(Node(&rmpv::ValueRef::Nil));
            let kernel = kernel(&image, symbol.address, &sizes, described, stated.clone());
            report("HSA", kernel, &image, walk)
        })
    })
}

/// The kernel whose descriptor is at `address`. `sizes` has those of the functions, by address.
fn kernel(
    image: &Image,
    address: u64,
    sizes: &BTreeMap<u64, u64>,
    described: Node,
    mut stated: Stated,
) -> Result<Shader, Diagnostic> {
    let descriptor = Bytes::new(&image.bytes, "the code object").part(address, 64)?;
    let ([lds, scratch], [rsrc3, rsrc1, rsrc2]) = (descriptor.u32s(0)?, descriptor.u32s(0x2c)?);
    let (entry, properties) = (address.wrapping_add(descriptor.u64(0x10)?), descriptor.u16(0x38)?);
    let arguments: Vec<Node> = described.get(".args").items().take(MAX_ARGUMENTS).collect();
    let adds_lds =
        |argument: &Node| matches!(kind_of(*argument), "dynamic_shared_pointer" | "hidden_dynamic_lds_size");
    let known = [
        ("COMPUTE_PGM_RSRC1", Some(rsrc1)),
        ("COMPUTE_PGM_RSRC2", Some(rsrc2)),
        ("COMPUTE_PGM_RSRC3", Some(rsrc3)),
        (WAVE_SIZE, Some(if properties & WAVE32 != 0 { 32 } else { 64 })),
        (LDS_BYTES, Some(lds).filter(|&bytes| bytes != 0 && !arguments.iter().any(adds_lds))),
        (SCRATCH_BYTES, (properties & DYNAMIC_STACK == 0).then_some(scratch)),
    ];
    let mut state =
        State::from_iter(known.into_iter().filter_map(|(name, value)| Some((name.into(), value?))));
    if let Some(size) = described.get(".reqd_workgroup_size").extents() {
        registers::record_workgroup_size(&mut state, size);
    }
    stated.names.resources = resources(properties, &arguments);
    let shader = image.shader(entry, sizes.get(&entry).copied().unwrap_or(0), stated)?;
    Ok(Shader { stage: Some(Stage::Compute), state: Some(state), ..shader })
}

fn kind_of<'a>(argument: Node<'a>) -> &'a str {
    argument.get(".value_kind").text().unwrap_or("")
}

/// What user data points to, and what the arguments point to.
fn resources(properties: u16, arguments: &[Node]) -> Vec<NamedResource> {
    let members = arguments.iter().enumerate().filter_map(|(index, &argument)| {
        let hidden = Some(kind_of(argument)).filter(|kind| kind.starts_with("hidden_"));
        let name =
            argument.get(".name").text().or(hidden).map_or_else(|| format!("argument{index}"), Into::into);
        Some((Member { name, offset: argument.get(".offset").number()?, layout: None }, kind_of(argument)))
    });
    let (mut resources, mut word) = (Vec::new(), 0);
    for (_, (words, name)) in
        SYSTEM_WORDS.into_iter().enumerate().filter(|(bit, _)| properties >> bit & 1 != 0)
    {
        let mut add = |name: &str, offsets, members| {
            resources.push(NamedResource {
                name: name.into(),
                place: ResourcePlace::UserData { word, offsets },
                members,
            });
        };
        if name == ARGUMENTS {
            for (member, _) in members.clone().filter(|(_, kind)| *kind != "by_value") {
                add(&member.name, vec![member.offset as i32], Vec::new());
            }
            add(name, Vec::new(), members.clone().map(|(member, _)| member).collect());
        } else if !name.is_empty() {
            add(name, Vec::new(), Vec::new());
        }
        word += words;
    }
    resources
}
