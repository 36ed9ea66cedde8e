//! The MessagePack note in which a compiler describes a code object.

use rmpv::ValueRef;
use shaderlift_ir::{Code, Diagnostic};

use super::elf::Elf;
use crate::bytes::damaged;

const NOTE: u32 = 32;
const MAX_BYTES: usize = 8 << 20;
/// In the decoder's steps, of which a level of nesting takes two.
const MAX_DEPTH: usize = 64;

/// Nil if there is no such note.
pub(super) fn read<'a>(elf: &Elf<'a>) -> Result<ValueRef<'a>, Diagnostic> {
    let Some(mut note) = elf.note(NOTE)? else { return Ok(ValueRef::Nil) };
    if note.len() > MAX_BYTES {
        let message =
            format!("the code object's metadata has {} bytes; the limit is {MAX_BYTES}", note.len());
        return Err(
            Diagnostic::error(Code::LimitExceeded, message).help("compile fewer shaders into one file")
        );
    }
    rmpv::decode::read_value_ref_with_max_depth(&mut note, MAX_DEPTH)
        .map_err(|error| damaged(format!("the code object's metadata is damaged: {error}")))
}

/// A value of the metadata. One that is absent, or of another type than is asked for, has nothing in it.
#[derive(Clone, Copy)]
pub(super) struct Node<'a>(pub &'a ValueRef<'a>);

impl<'a> Node<'a> {
    pub fn pairs(self) -> impl Iterator<Item = (Self, Self)> {
        let pairs = if let ValueRef::Map(pairs) = self.0 { &pairs[..] } else { &[] };
        pairs.iter().map(|(key, value)| (Node(key), Node(value)))
    }

    pub fn items(self) -> impl Iterator<Item = Self> {
        if let ValueRef::Array(items) = self.0 { &items[..] } else { &[] }.iter().map(Node)
    }

    pub fn get(self, key: &str) -> Self {
        self.pairs().find(|pair| pair.0.text() == Some(key)).map_or(Node(&ValueRef::Nil), |pair| pair.1)
    }

    pub fn is_absent(self) -> bool {
        matches!(self.0, ValueRef::Nil)
    }

    pub fn text(self) -> Option<&'a str> {
        if let ValueRef::String(text) = self.0 { text.as_str() } else { None }
    }

    /// A Boolean is 0 or 1.
    pub fn number(self) -> Option<u32> {
        match self.0 {
            &ValueRef::Boolean(flag) => Some(flag.into()),
            other => other.as_u64()?.try_into().ok(),
        }
    }

    /// A workgroup's size.
    pub fn extents(self) -> Option<[u32; 3]> {
        let extents: Vec<u32> = self.items().take(4).map(Self::number).collect::<Option<_>>()?;
        extents.try_into().ok().filter(|extents: &[u32; 3]| !extents.contains(&0))
    }
}
