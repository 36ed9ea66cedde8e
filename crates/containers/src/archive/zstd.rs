//! Zstandard, as in `.zs` and `.zst` files.

use std::io::Read;

use ruzstd::decoding::StreamingDecoder;
use ruzstd::decoding::errors::FrameDecoderError;
use shaderlift_input::container::Container;
use shaderlift_ir::{Code, Diagnostic};

use super::{check_size, read_unpacked};
use crate::bytes::damaged;
use crate::walk::{Stop, Walk};
use crate::{File, MAX_UNPACKED_BYTES};

fn cut_short(error: impl std::fmt::Display) -> Diagnostic {
    damaged(format!("the Zstandard file is cut short or damaged: {error}"))
}

fn explain(error: FrameDecoderError) -> Diagnostic {
    match error {
        FrameDecoderError::DictNotProvided { .. } => Diagnostic::error(
            Code::ForeignInput,
            "this file is compressed with one of a game's Zstandard dictionaries",
        )
        .help("unpack it with `zstd -d -D DICTIONARY`, and bring the result"),
        FrameDecoderError::WindowSizeTooBig { .. } => Diagnostic::error(
            Code::LimitExceeded,
            format!("the Zstandard file needs too much memory: {error}"),
        )
        .help("unpack it, and bring the result"),
        _ => cut_short(error),
    }
}

pub(crate) fn read(file: File, walk: &mut Walk) -> Result<(), Stop> {
    let (mut rest, mut bytes) = (file.bytes, Vec::new());
    while Container::by_signature(rest) == Some(Container::Zstd) {
        let mut frame = StreamingDecoder::new(&mut rest).map_err(explain)?;
        // A frame need not declare its size, and then says 0.
        check_size(frame.decoder.content_size().saturating_add(bytes.len() as u64))?;
        let room = (MAX_UNPACKED_BYTES + 1 - bytes.len()) as u64;
        let read = frame.by_ref().take(room).read_to_end(&mut bytes).map_err(cut_short)?;
        walk.spend(read as u64)?;
        check_size(bytes.len() as u64)?;
        let checksum = frame.decoder.get_checksum_from_data();
        if checksum.is_some() && checksum != frame.decoder.get_calculated_checksum() {
            return Err(cut_short("its checksum is wrong").into());
        }
    }
    read_unpacked(file, &bytes, walk)
}
