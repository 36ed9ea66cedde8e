//! Lists the constants, vertices, textures and outputs of a capture, and paints its textures.

use std::ops::Range;

use shaderlift_input::{GuestMemory, Region, Source, Work};
use shaderlift_ir::origin::Origin;
use shaderlift_ir::texel::{Layout, Numeric};
use shaderlift_ir::{Diagnostic, Member, MemberLayout, Output, ResourceKind, SampleType};
use shaderlift_resources::image::Descriptor;

use super::draft::Launch;
use super::mesh::{Attribute, Role};
use super::paint::{Pictures, paint};
use super::survey::{Fixed, Home, last_matrix, survey};
use super::{Constant, Part, Place, Scene, Stream, Surface, Texture, View, rdna};
use crate::bind::colour;
use crate::pipeline::Pipeline;

/// A binding's name, after its stage if there are several.
pub(super) fn label(pipeline: &Pipeline, part: Part, name: &str) -> String {
    match pipeline.source.shaders.len() {
        1 => name.into(),
        _ => format!("{} {name}", pipeline.front_end.stage(part.shader).name()),
    }
}

fn region_at(memory: &GuestMemory, address: u64) -> Option<(&Region, usize)> {
    memory.locate(address).map(|(index, offset)| (&memory.regions()[index], offset))
}

fn file_at(memory: &GuestMemory, address: u64) -> Option<(String, usize)> {
    region_at(memory, address).and_then(|(region, offset)| Some((region.file.clone()?, offset)))
}

pub(super) fn streams(memory: &GuestMemory, attributes: &[Attribute], count: u32) -> Vec<Stream> {
    let has_position = attributes.iter().any(|attribute| attribute.role == Role::Position);
    let stream = |&Attribute { address, stride, components, role }: &Attribute| {
        let (file, offset) = file_at(memory, address)?;
        let room = memory.tail(address)?.len().checked_sub(4 * components as usize)? / stride as usize + 1;
        let (count, is_normal) = (count.min(room as u32), role == Role::Normal);
        (is_normal || role == Role::Position).then_some(Stream {
            file,
            offset,
            stride,
            components,
            count,
            is_normal,
        })
    };
    attributes.iter().filter(|_| has_position).filter_map(stream).collect()
}

pub(super) fn list(
    source: &mut Source,
    pipeline: &Pipeline,
    parts: &[Part],
    launches: &[Launch],
    pictures: &Pictures,
    scene: &mut Scene,
) -> Result<(), Diagnostic> {
    let mut memory = source.memory.take().unwrap_or_default();
    let (mut images, mut scalings) = (Vec::<(String, Descriptor, bool)>::new(), 0);
    for &part in parts {
        let (launch, resources) = (&launches[part.shader], &part.program.interface.resources);
        let guest = launch.guest(&memory);
        let found = survey(part.program, &guest);
        for (&home, word) in &found.fixed {
            let group = label(pipeline, part, &resources[word.binding].name);
            if let Some(mut constant) = constant(source, &memory, launch, home, word, group) {
                let is_read = |offsets: Range<u32>| {
                    let [start, end] =
                        [offsets.start, offsets.end].map(|it| Home::Memory(word.base + u64::from(it)));
                    found.fixed.range(start..end).any(|(_, other)| other.binding == word.binding)
                };
                constant.name = member_at(&resources[word.binding].members, constant.offset, is_read);
                if word.uses.scalings > scalings {
                    (scalings, scene.time) = (word.uses.scalings, Some(scene.constants.len()));
                }
                scene.constants.push(constant);
            }
        }
        let spans = found.indexed.values().map(|buffer| buffer.span.0);
        let spans = spans.chain(found.attributes.iter().map(|attribute| attribute.address));
        scene.buffers.extend(spans.filter_map(|address| Some(file_at(&memory, address)?.0)));
        if let (false, Some(Work::Draw(draw))) = (scene.stand_ins, source.work) {
            scene.streams.extend(streams(&memory, &found.attributes, draw.vertices));
            scene.is_projected |= last_matrix(&found.fixed).is_some();
        }
        let descriptors = pipeline.front_end.descriptors(source);
        for resource in resources {
            let Some(Origin::Image { descriptor, .. }) = &resource.origin else { continue };
            let words: Option<Vec<u32>> = descriptor.words.evaluate(&guest).into_iter().collect();
            let image = words.map_or(Ok(None), |words| descriptors.image(&words))?;
            if let Some(image) = image.filter(|new| images.iter().all(|known| known.1.address != new.address))
            {
                let is_read = !matches!(resource.kind, ResourceKind::StorageImage { readable: false, .. });
                images.push((label(pipeline, part, &resource.name), image, is_read));
            }
        }
    }
    scene.buffers.sort();
    scene.buffers.dedup();
    scene.outputs = outputs(source, &memory, parts, images.iter().map(|image| &image.1));
    for (variant, (name, image, _)) in images.into_iter().filter(|image| image.2).enumerate() {
        let view = surface(&memory, &image)
            .and_then(|(region, surface)| Some(View { name: region.file.clone()?, surface: Some(surface) }));
        match (view.as_ref().and(image.encoding.layout()), pictures.get(&name)) {
            (Some(layout), Some(picture)) => {
                paint(&mut memory, &image, layout, |at, size| picture.colour(at, size))
            }
            (Some(layout), None) if scene.stand_ins => {
                paint(&mut memory, &image, layout, |at, size| colour(at, size[0] >= 8, variant));
            }
            _ => {}
        }
        scene.textures.push(Texture { name, view });
    }
    source.memory = Some(memory);
    Ok(())
}

fn constant(
    source: &Source,
    memory: &GuestMemory,
    launch: &Launch,
    home: Home,
    word: &Fixed,
    group: String,
) -> Option<Constant> {
    let (group, offset, bits, place) = match home {
        Home::Memory(address) => {
            let (file, offset) = file_at(memory, address)?;
            let is_table = group.ends_with("parameters");
            let group = if is_table { format!("{group} in {file}") } else { group };
            (
                group,
                address.wrapping_sub(word.base) as u32,
                memory.word(address)?,
                Place::File { file, offset },
            )
        }
        Home::UserData(index) => {
            let register = rdna::user_register(&source.shaders[launch.shader], index)?;
            let bits = launch.user_data.get(&index).copied().unwrap_or(0);
            let place = Place::Register { shader: launch.shader, register };
            (format!("{group} in user data"), 4 * u32::from(index), bits, place)
        }
    };
    Some(Constant { group, offset, name: None, is_float: word.uses.is_float, bits, place })
}

/// A member's name, with the vector and the component that an offset is in. A member without a type is
/// as long as what is read of it.
fn member_at(members: &[Member], offset: u32, is_read: impl Fn(Range<u32>) -> bool) -> Option<String> {
    let index = members.iter().rposition(|member| member.offset <= offset)?;
    let Member { name, offset: start, layout } = &members[index];
    let bytes = match layout {
        Some(MemberLayout { rows: 1, length: None, columns, .. }) => 4 * u32::from(*columns),
        Some(_) => u32::MAX,
        None => {
            let end = members.get(index + 1).map_or(u32::MAX, |next| next.offset);
            let is_within = |bytes: &u32| !is_read(start.saturating_add(*bytes).min(end)..end);
            [4, 16].into_iter().find(is_within).unwrap_or(u32::MAX)
        }
    };
    let (vector, component) =
        ((offset - start) / 16, ["x", "y", "z", "w"][((offset - start) / 4 % 4) as usize]);
    (offset - start < bytes).then(|| match bytes {
        ..=4 => name.clone(),
        5..=16 => format!("{name}.{component}"),
        _ => format!("{name}[{vector}].{component}"),
    })
}

/// The first level and layer of a linear, uncompressed image that lies in one region.
fn surface<'m>(memory: &'m GuestMemory, image: &Descriptor) -> Option<(&'m Region, Surface)> {
    let (layout, rows) = (image.encoding.layout()?, image.require_linear().ok().map(|()| image.rows(0, 0))?);
    memory.bytes(rows.address, usize::try_from((rows.count - 1) * rows.pitch + rows.row_bytes).ok()?)?;
    let ((region, offset), [width, height, _]) = (region_at(memory, rows.address)?, image.size(0));
    Some((region, Surface { offset, pitch: rows.pitch as u32, size: [width, height], layout }))
}

/// The targets, and then the memory that is read back.
fn outputs<'d>(
    source: &Source,
    memory: &GuestMemory,
    parts: &[Part],
    images: impl Iterator<Item = &'d Descriptor>,
) -> Vec<View> {
    let mut views = Vec::new();
    if let Some(Work::Draw(draw)) = source.work {
        let target = |name: String, layout: Layout| {
            let surface =
                Surface { offset: 0, pitch: draw.size[0] * layout.bytes(), size: draw.size, layout };
            View { name, surface: Some(surface) }
        };
        let numeric = |target: u32| {
            let mut outputs = parts.iter().flat_map(|part| &part.program.interface.outputs);
            outputs.find_map(|output| match *output {
                Output::Color { location, sample_type, .. } if u32::from(location) == target => {
                    match sample_type {
                        SampleType::Uint => Some(Numeric::Uint),
                        SampleType::Sint => Some(Numeric::Sint),
                        _ => None,
                    }
                }
                _ => None,
            })
        };
        let layout = |index| Layout::uniform(4, 32, numeric(index).unwrap_or(Numeric::Float));
        views.extend((0..draw.targets).map(|index| target(format!("color{index}"), layout(index))));
        views.extend(draw.depth.then(|| target("depth".into(), Layout::uniform(1, 32, Numeric::Float))));
    }
    let surfaces: Vec<_> = images.filter_map(|image| surface(memory, image)).collect();
    views.extend(memory.regions().iter().filter_map(|region| {
        let surface = surfaces.iter().find(|found| found.0.address == region.address).map(|found| found.1);
        Some(View { name: region.output.clone()?, surface })
    }));
    views
}
