//! Nintendo's SARC archives, in either byte order: a header, a table of files, their names and their data.

use std::borrow::Cow;

use super::read_members;
use crate::File;
use crate::bytes::{Bytes, damaged};
use crate::walk::{Stop, Walk};

const TABLE: u64 = 0x14;
const NODES: u64 = TABLE + 0xc;
const NODE_BYTES: u64 = 16;
const NAMES_HEADER_BYTES: u64 = 8;
const MAX_NAME_BYTES: usize = 1024;

pub(crate) fn read(file: File, walk: &mut Walk) -> Result<(), Stop> {
    let archive = Bytes::new(file.bytes, "the SARC archive");
    let is_swapped = archive.array(6)? == [0xfe, 0xff];
    let word = |bytes: Bytes, offset| {
        bytes.u32(offset).map(|word| u64::from(if is_swapped { word.swap_bytes() } else { word }))
    };
    if archive.array(TABLE)? != *b"SFAT" {
        return Err(damaged("the SARC archive has no table of files").into());
    }
    let count = archive.u16(TABLE + 6)?;
    let count = u64::from(if is_swapped { count.swap_bytes() } else { count });
    let strings = archive.at(NODES + count * NODE_BYTES + NAMES_HEADER_BYTES)?;
    let data = word(archive, 0xc)?;
    let (mut names, mut extents) = (Vec::new(), Vec::new());
    for node in archive.records(NODES, count, NODE_BYTES)? {
        let (hash, attributes, start, end) =
            (word(node, 0)?, word(node, 4)?, word(node, 8)?, word(node, 12)?);
        let name = match strings.at(4 * (attributes & 0xff_ffff)) {
            Ok(name) if attributes >> 24 != 0 => name.text(MAX_NAME_BYTES),
            _ => String::new(),
        };
        names.push(if name.is_empty() { format!("{hash:08x}") } else { name });
        let size = end.saturating_sub(start);
        walk.spend(size.min(archive.len()))?;
        extents.push((data + start, size));
    }
    let unpack = |index: usize| Ok(Cow::Borrowed(archive.part(extents[index].0, extents[index].1)?.data));
    read_members(&names, &unpack, walk)
}
