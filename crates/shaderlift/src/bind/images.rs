//! Gives a job the textures and samplers that a program's descriptors describe, and finds the way
//! back to guest memory for the images that it writes.

use shaderlift_ir::guest::Guest;
use shaderlift_ir::origin::{Origin, Source};
use shaderlift_ir::texel::{Format, Layout};
use shaderlift_ir::{Capabilities, Code, Diagnostic, Resource, ResourceKind, SampleType, Shape};
use shaderlift_job::{self as job, Job, Readback, RowCopy, StorageAccess, TextureFormat, ViewDimension};
use shaderlift_resources::image::{Descriptor, Descriptors, Header, Sampler, host_layout};

use super::texels::Texels;

/// What a resource makes of an image.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Holder {
    Texture { depth: bool, multisampled: bool },
    Storage,
    Buffer,
}

/// An image of the guest that is in the job.
struct Held {
    descriptor: Descriptor,
    holder: Holder,
    /// Among the job's buffers or textures.
    index: usize,
    is_written: bool,
}

pub(crate) struct Images {
    capabilities: Capabilities,
    held: Vec<Held>,
    /// The bytes of all the texels so far.
    bytes: u64,
}

impl Images {
    pub fn new(capabilities: Capabilities) -> Self {
        Images { capabilities, held: Vec::new(), bytes: 0 }
    }

    /// Whether a resource is for [`Images::bind`]. A buffer may hold an image.
    pub fn claims(resource: &Resource) -> bool {
        matches!(resource.origin, Some(Origin::Image { .. } | Origin::Sampler { .. }))
    }

    /// Adds what a resource needs to the job. A descriptor that `guest` lacks gets a stand-in.
    pub fn bind(
        &mut self,
        resource: &Resource,
        guest: &Guest,
        descriptors: &dyn Descriptors,
        job: &mut Job,
    ) -> Result<job::Resource, Diagnostic> {
        match &resource.origin {
            Some(Origin::Image { descriptor: source, layout }) => {
                let words = words(source, guest).filter(|words| descriptors.knows(words));
                let descriptor = words.map_or(Ok(None), |words| descriptors.image(&words))?;
                let layout = match (resource.kind, descriptor) {
                    // A texture whose format was assumed serves in any format of that sample type.
                    (ResourceKind::Texture { sample_type, .. }, Some(Descriptor { encoding, .. }))
                        if source.requires.is_empty() && encoding.numeric().sample_type() == sample_type =>
                    {
                        host_layout(encoding, sample_type, &self.capabilities)
                    }
                    _ => *layout,
                };
                self.bind_image(resource, descriptor, layout, guest, job)
            }
            Some(Origin::Sampler { descriptor }) => {
                let state = words(descriptor, guest).and_then(|words| descriptors.sampler(&words));
                let state = state.unwrap_or(Sampler::USUAL);
                let comparison = resource.kind == ResourceKind::Sampler { comparison: true };
                Ok(job::Resource::Sampler {
                    sampler: job.add_sampler(state.on_host(comparison, &self.capabilities)),
                })
            }
            _ => Err(not_an_image(resource)),
        }
    }

    fn bind_image(
        &mut self,
        resource: &Resource,
        descriptor: Option<Descriptor>,
        layout: Option<Layout>,
        guest: &Guest,
        job: &mut Job,
    ) -> Result<job::Resource, Diagnostic> {
        let (holder, shape, writes) = match resource.kind {
            ResourceKind::Texture { shape, sample_type, multisampled } => {
                (Holder::Texture { depth: sample_type == SampleType::Depth, multisampled }, shape, false)
            }
            ResourceKind::StorageImage { shape, writable, .. } => (Holder::Storage, shape, writable),
            ResourceKind::Storage { writable } => (Holder::Buffer, Shape::D2Array, writable),
            _ => return Err(not_an_image(resource)),
        };
        let known =
            self.held.iter_mut().find(|held| Some(held.descriptor) == descriptor && held.holder == holder);
        let index = if let Some(held) = known {
            held.is_written |= writes;
            held.index
        } else {
            let has_levels = !matches!(holder, Holder::Storage | Holder::Texture { multisampled: true, .. });
            let texels = match descriptor {
                Some(descriptor) => {
                    let levels = if has_levels { descriptor.levels } else { 1 };
                    Texels::read(
                        guest,
                        &descriptor,
                        layout,
                        levels,
                        !self.capabilities.portable,
                        &mut self.bytes,
                    )?
                }
                None => {
                    let layout = layout.ok_or_else(|| not_an_image(resource))?;
                    Texels::pattern(shape, layout, has_levels, job.textures.len())
                }
            };
            let index = add(job, &resource.name, holder, texels);
            self.held.extend(descriptor.map(|descriptor| Held {
                descriptor,
                holder,
                index,
                is_written: writes,
            }));
            index
        };
        Ok(match resource.kind {
            ResourceKind::Texture { sample_type, multisampled, .. } => {
                let sample_type = match sample_type {
                    SampleType::Float if multisampled => job::SampleType::UnfilterableFloat,
                    SampleType::Float => job::SampleType::Float,
                    SampleType::Uint => job::SampleType::Uint,
                    SampleType::Sint => job::SampleType::Sint,
                    SampleType::Depth => job::SampleType::Depth,
                };
                job::Resource::Texture {
                    texture: index,
                    view: view(&job.textures[index], shape),
                    sample_type,
                }
            }
            ResourceKind::StorageImage { readable, writable, .. } => {
                let access = match (readable, writable) {
                    (true, true) => StorageAccess::ReadWrite,
                    (true, false) => StorageAccess::ReadOnly,
                    (false, _) => StorageAccess::WriteOnly,
                };
                job::Resource::StorageTexture {
                    texture: index,
                    view: view(&job.textures[index], shape),
                    access,
                }
            }
            _ => job::Resource::StorageBuffer { buffer: index, writable: writes },
        })
    }

    /// Reads the written images back. Each copy goes to a guest address, whatever its `to` says.
    pub fn written(&self, job: &mut Job) -> Vec<(u64, RowCopy)> {
        let mut copies = Vec::new();
        for &Held { descriptor, holder, index, .. } in self.held.iter().filter(|held| held.is_written) {
            let (readback, mut from, levels) = match holder {
                Holder::Buffer => {
                    (Readback::Buffer { buffer: index }, 4 * Header::WORDS as usize, descriptor.levels)
                }
                _ => (Readback::Texture { texture: index }, 0, 1),
            };
            let readback = job.add_readback(readback);
            for rows in descriptor.all_rows(levels) {
                let [row_bytes, count, pitch] =
                    [rows.row_bytes, rows.count, rows.pitch].map(|number| number as usize);
                copies.push((rows.address, RowCopy { readback, from, to: 0, row_bytes, rows: count, pitch }));
                from += row_bytes * count;
            }
        }
        copies
    }
}

fn not_an_image(resource: &Resource) -> Diagnostic {
    Diagnostic::error(Code::Internal, format!("{} cannot be bound as an image", resource.name))
}

fn words(source: &Source, guest: &Guest) -> Option<Vec<u32>> {
    source.words.evaluate(guest).into_iter().collect()
}

/// Adds a texture or a buffer, and gives its index.
fn add(job: &mut Job, label: &str, holder: Holder, texels: Texels) -> usize {
    if holder == Holder::Buffer {
        return job.add_buffer(job::Buffer::with_data(label, texels.with_header()));
    }
    let mut texture = texels.into_texture(label);
    if let Holder::Texture { depth: true, .. } = holder {
        let is_short = texture.format.name() == Format::R16Unorm.name();
        texture.format = if is_short { TextureFormat::Depth16Unorm } else { TextureFormat::Depth32Float };
    }
    if let Holder::Texture { multisampled: true, .. } = holder {
        (texture.samples, texture.data) = (4, Vec::new());
    }
    job.add_texture(texture)
}

fn view(texture: &job::Texture, shape: Shape) -> job::TextureView {
    let layers = texture.layers();
    let (dimension, layers) = match shape {
        Shape::D2 => (ViewDimension::D2, 1),
        Shape::D2Array => (ViewDimension::D2Array, layers),
        Shape::D3 => (ViewDimension::D3, 1),
        Shape::Cube => (ViewDimension::Cube, 6),
        Shape::CubeArray => (ViewDimension::CubeArray, layers - layers % 6),
    };
    job::TextureView { layers, ..texture.whole_view(dimension) }
}
