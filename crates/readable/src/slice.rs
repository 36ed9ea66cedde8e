//! Which effects a slice keeps. [`prune`](crate::prune) finds what feeds them.

use shaderlift_ir::{Program, ResourceKind};

use crate::Dialect;
use crate::operation::Op;
use crate::ports::Ports;

#[derive(Clone, Copy)]
pub(crate) enum Slice {
    Output { port: u8, lane: Option<u8> },
    Resource(u16),
}

impl Slice {
    pub fn lane(self) -> Option<u8> {
        match self {
            Self::Output { lane, .. } => lane,
            Self::Resource(_) => None,
        }
    }
}

/// The outputs, and the resources that the caller sees written, by name.
pub(crate) fn choices(program: &Program, dialect: Dialect) -> Vec<(String, Slice)> {
    let outputs = Ports::new(program.stage, &program.interface, dialect).outputs.into_iter().zip(0..);
    let outputs = outputs.map(|(output, port)| (output.name, Slice::Output { port, lane: None }));
    let written = program.interface.resources.iter().zip(0..).filter(|(resource, _)| {
        matches!(
            resource.kind,
            ResourceKind::Storage { writable: true } | ResourceKind::StorageImage { writable: true, .. }
        )
    });
    outputs.chain(written.map(|(resource, index)| (resource.name.clone(), Slice::Resource(index)))).collect()
}

/// The component that `wanted` asks for, if any, if it names this choice.
fn component(choice: &str, wanted: &str) -> Option<Option<u8>> {
    match wanted.strip_prefix(choice)?.as_bytes() {
        [] => Some(None),
        [b'.', letter] => {
            b"xyzwrgba".iter().position(|known| known == letter).map(|lane| Some(lane as u8 % 4))
        }
        _ => None,
    }
}

/// Whether `wanted` names one of a module's slices, or a component of that, as `color0.a` does.
pub fn has_slice(choice: &str, wanted: &str) -> bool {
    component(choice, wanted).is_some()
}

pub(crate) fn find(choices: &[(String, Slice)], wanted: &str) -> Option<Slice> {
    choices.iter().find_map(|(name, slice)| match (*slice, component(name, wanted)?) {
        (Slice::Output { port, .. }, lane) => Some(Slice::Output { port, lane }),
        (resource, _) => Some(resource),
    })
}

/// Whether a step is kept for its own sake.
pub(crate) fn keeps(slice: Option<Slice>, op: Op) -> bool {
    match slice {
        None => op.has_effect(),
        Some(Slice::Output { port: wanted, .. }) => matches!(op, Op::Output { port, .. } if port == wanted),
        Some(Slice::Resource(resource)) => op.resource() == Some(resource),
    }
}
