//! Fetches the attributes that a vertex shader starts with.

use shaderlift_input::GuestMemory;
use shaderlift_input::maxwell::{Step, VertexAttribute};
use shaderlift_ir::texel::Codec;
use shaderlift_maxwell::attribute::{GENERIC, INSTANCE_ID, VERTEX_ID};
use shaderlift_maxwell::vertex_format::{BGRA, layout_of};

use super::attributes::Record;
use crate::Result;
use crate::gpu::inconsistent;

pub(super) struct Fetcher<'s>(Vec<(&'s VertexAttribute, Codec)>);

impl<'s> Fetcher<'s> {
    pub fn new(attributes: &'s [VertexAttribute]) -> Result<Self> {
        let prepare = |attribute: &'s VertexAttribute| {
            let unknown = || inconsistent(format!("{:?} is not a vertex format", attribute.format));
            Ok((attribute, Codec::unpacking(layout_of(&attribute.format).ok_or_else(unknown)?)))
        };
        attributes.iter().map(prepare).collect::<Result<_>>().map(Fetcher)
    }

    /// What lies outside the capture's memory reads as zero.
    pub fn fetch(&mut self, memory: &GuestMemory, vertex: u32, instance: u32) -> Record {
        let mut record = Record::default();
        for (attribute, codec) in &mut self.0 {
            let index = if attribute.step == Step::Vertex { vertex } else { instance };
            let address = attribute.address.wrapping_add(u64::from(attribute.stride) * u64::from(index));
            let mut components = codec.run_on_bytes(memory.tail(address).unwrap_or_default());
            if attribute.format == BGRA {
                components.swap(0, 2);
            }
            record.set(GENERIC.start + 16 * u32::from(attribute.location), &components);
        }
        record.set(INSTANCE_ID, &[instance]);
        record.set(VERTEX_ID, &[vertex]);
        record
    }
}
