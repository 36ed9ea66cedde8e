//! ZIP, SARC, Yaz0 and Zstandard.

use std::collections::HashMap;
use std::io::{Cursor, Write};

use super::{Writer, words};

pub fn zip(files: &[(&str, &[u8])]) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    let options =
        zip::write::SimpleFileOptions::default().compression_method(zip::CompressionMethod::Deflated);
    for (name, bytes) in files {
        archive.start_file(*name, options).unwrap();
        archive.write_all(bytes).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

pub fn zstd(bytes: &[u8]) -> Vec<u8> {
    ruzstd::encoding::compress_to_vec(bytes, ruzstd::encoding::CompressionLevel::Fastest)
}

/// A file with an empty name gets none.
pub fn sarc(files: &[(&str, &[u8])]) -> Vec<u8> {
    let (mut nodes, mut names, mut data) = (Vec::new(), Writer::default(), Writer::default());
    for (name, bytes) in files {
        let hash = name.bytes().fold(0u32, |hash, byte| hash.wrapping_mul(101).wrapping_add(byte.into()));
        let place = names.add(&[name.as_bytes(), &[0]].concat()) as u32 / 4;
        let start = data.add(bytes) as u32;
        let attributes = if name.is_empty() { 0 } else { 1 << 24 | place };
        nodes.extend(words(&[hash, attributes, start, start + bytes.len() as u32]));
    }
    let count = (files.len() as u16).to_le_bytes();
    let head: [&[u8]; 8] = [
        b"SARC\x14\0\xff\xfe",
        &words(&[0, 0, 0x100]),
        b"SFAT\x0c\0",
        &count,
        &words(&[101]),
        &nodes,
        b"SFNT\x08\0\0\0",
        &names.0,
    ];
    let mut file = Writer(head.concat());
    let start = file.add(&data.0) as u32;
    file.put_words(8, &[file.0.len() as u32, start]);
    file.0
}

/// Copies from the last place that had the same three bytes.
pub fn yaz0(bytes: &[u8]) -> Vec<u8> {
    let mut packed = [&b"Yaz0"[..], &(bytes.len() as u32).to_be_bytes(), &[0; 8]].concat();
    let (mut seen, mut offset) = (HashMap::new(), 0);
    while offset < bytes.len() {
        let flags = packed.len();
        packed.push(0);
        for bit in (0..8).rev() {
            let rest = &bytes[offset..];
            let earlier = rest.get(..3).and_then(|key| seen.insert(key, offset));
            let Some(earlier) = earlier.filter(|earlier| offset - earlier <= 0x1000) else {
                packed[flags] |= 1 << bit;
                packed.extend(rest.first());
                offset = bytes.len().min(offset + 1);
                continue;
            };
            let length = rest.iter().zip(&bytes[earlier..]).take(0x111).take_while(|(a, b)| a == b).count();
            let short = if length < 0x12 { length - 2 } else { 0 };
            packed.extend(((short << 12 | (offset - earlier - 1)) as u16).to_be_bytes());
            packed.extend((length >= 0x12).then(|| (length - 0x12) as u8));
            offset += length;
        }
    }
    packed
}
