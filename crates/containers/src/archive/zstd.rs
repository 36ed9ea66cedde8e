//! Zstandard, as in `.zs` and `.zst` files.

use std::io::Read;

use ruzstd::decoding::StreamingDecoder;
use ruzstd::decoding::errors::FrameDecoderError;
use shaderlift_input::MAX_CODE_BYTES;
use shaderlift_input::container::Container;
use shaderlift_ir::{Code, Diagnostic};

use super::{check_size, read_unpacked};
use crate::bytes::damaged;
use crate::walk::{Stop, Walk};
use crate::{File, MAX_EXPANSION, MAX_UNPACKED_BYTES};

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
    let undeclared_limit = MAX_CODE_BYTES as u64 + MAX_EXPANSION * rest.len() as u64;
    let undeclared_limit = undeclared_limit.min(MAX_UNPACKED_BYTES as u64);
    while Container::by_signature(rest) == Some(Container::Zstd) {
        let mut frame = StreamingDecoder::new(&mut rest).map_err(explain)?;
        let declared = frame.decoder.content_size();
        check_size(declared.saturating_add(bytes.len() as u64))?;
        // A frame need not declare its size, and finding it out must not take long.
        let room = if declared == 0 { undeclared_limit.saturating_sub(bytes.len() as u64) } else { declared };
        let read = frame.by_ref().take(room + 1).read_to_end(&mut bytes).map_err(cut_short)? as u64;
        walk.spend(read)?;
        if read > room {
            let message =
                format!("this Zstandard file does not declare its size rightly, and exceeds {room} bytes");
            return Err(Diagnostic::error(Code::LimitExceeded, message)
                .help("unpack it, and bring the result")
                .into());
        }
        let checksum = frame.decoder.get_checksum_from_data();
        if checksum.is_some() && checksum != frame.decoder.get_calculated_checksum() {
            return Err(cut_short("its checksum is wrong").into());
        }
    }
    read_unpacked(file, &bytes, walk)
}
