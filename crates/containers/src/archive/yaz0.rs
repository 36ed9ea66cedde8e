//! Nintendo's Yaz0 compression, as in `.szs` files.
//!
//! After the header, each byte of flags says of eight items, from its top bit down, whether the item is a
//! literal byte or a copy of earlier output.

use super::{check_size, read_unpacked};
use crate::File;
use crate::bytes::{Bytes, damaged};
use crate::walk::{Stop, Walk};

const HEADER_BYTES: u64 = 16;

pub(crate) fn read(file: File, walk: &mut Walk) -> Result<(), Stop> {
    let packed = Bytes::new(file.bytes, "the Yaz0 file");
    let size = check_size(packed.u32(4)?.swap_bytes().into())?;
    walk.spend(size as u64)?;
    let bytes = expand(packed.at(HEADER_BYTES)?.data, size)
        .ok_or_else(|| damaged("the Yaz0 file is cut short or damaged"))?;
    read_unpacked(file, &bytes, walk)
}

fn expand(packed: &[u8], size: usize) -> Option<Vec<u8>> {
    let (mut input, mut output) = (packed.iter().copied(), Vec::new());
    let (mut flags, mut flags_left) = (0, 0);
    while output.len() < size {
        if flags_left == 0 {
            (flags, flags_left) = (input.next()?, 8);
        }
        flags_left -= 1;
        if flags >> flags_left & 1 != 0 {
            output.push(input.next()?);
            continue;
        }
        let item = usize::from(u16::from_be_bytes([input.next()?, input.next()?]));
        let start = output.len().checked_sub((item & 0xfff) + 1)?;
        let length = if item >> 12 == 0 { usize::from(input.next()?) + 0x12 } else { (item >> 12) + 2 };
        let end = size.min(output.len() + length);
        // A copy may overlap what it writes, and then repeats.
        while output.len() < end {
            output.extend_from_within(start..output.len().min(start + end - output.len()));
        }
    }
    Some(output)
}
