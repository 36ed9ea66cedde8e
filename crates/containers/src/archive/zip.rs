//! ZIP archives, stored or deflated.

use std::borrow::Cow;
use std::cell::RefCell;
use std::io::{Cursor, Read};

use shaderlift_ir::{Code, Diagnostic};
use zip::{CompressionMethod, ZipArchive};

use super::{check_size, read_members};
use crate::File;
use crate::bytes::damaged;
use crate::walk::{Stop, Walk};

const METHODS: [CompressionMethod; 3] =
    [CompressionMethod::Stored, CompressionMethod::Deflated, CompressionMethod::Deflate64];

fn explain(error: impl std::fmt::Display) -> Diagnostic {
    damaged(format!("the ZIP archive is cut short or damaged: {error}"))
}

pub(crate) fn read(file: File, walk: &mut Walk) -> Result<(), Stop> {
    let archive = ZipArchive::new(Cursor::new(file.bytes)).map_err(explain)?;
    walk.expect(archive.len() as u64)?;
    let mut names = Vec::new();
    for index in 0..archive.len() {
        let member = archive.by_index_data(index).map_err(explain)?;
        walk.spend(check_size(member.size()).unwrap_or(0) as u64)?;
        names.push(member.name().unwrap_or_else(|_| String::from_utf8_lossy(member.name_raw())).into_owned());
    }
    let archive = RefCell::new(archive);
    let unpack = |index: usize| {
        let mut archive = archive.borrow_mut();
        let listed = archive.by_index_data(index).map_err(explain)?;
        if listed.encrypted() || !METHODS.contains(&listed.compression()) {
            let message = "this part of the ZIP archive has a password, or is not compressed with Deflate";
            return Err(
                Diagnostic::error(Code::ForeignInput, message).help("unpack it, and bring the folder")
            );
        }
        let member = archive.by_index(index).map_err(explain)?;
        let (size, mut bytes) = (check_size(member.size())?, Vec::new());
        // One more, so that the reader comes to the end and tests the checksum.
        member.take(size as u64 + 1).read_to_end(&mut bytes).map_err(explain)?;
        if bytes.len() != size {
            return Err(damaged(format!(
                "this does not unpack to the {size} bytes that the ZIP archive declares"
            )));
        }
        Ok(Cow::Owned(bytes))
    };
    read_members(&names, &unpack, walk)
}
