//! What a WGSL module declares, down to the first line of its entry point.

use shaderlift_ir::{Interpolation, ResourceKind, SampleType, Sampling, Shape, Stage};

use super::Writer;
use crate::helpers::wgsl_type;
use crate::import::texel_kind;
use crate::layout::Member;
use crate::ports::{Place, Port};

fn member_type(member: &Member) -> String {
    member.rows.map_or(wgsl_type(member.ty), |rows| format!("array<{}, {rows}>", wgsl_type(member.ty)))
}

fn shape_name(shape: Shape) -> &'static str {
    match shape {
        Shape::D2 => "2d",
        Shape::D2Array => "2d_array",
        Shape::D3 => "3d",
        Shape::Cube => "cube",
        Shape::CubeArray => "cube_array",
    }
}

fn attributes(port: &Port) -> String {
    match port.place {
        Place::Builtin { wgsl, .. } => format!("@builtin({wgsl})"),
        Place::Color(location) => format!("@location({location})"),
        Place::Varying(varying) => {
            let kind = if varying.interpolation == Interpolation::Linear { "linear" } else { "perspective" };
            let interpolation = match (varying.interpolation, varying.sampling) {
                (Interpolation::Flat, _) => " @interpolate(flat)".into(),
                (Interpolation::Perspective, Sampling::Center) => String::new(),
                (_, Sampling::Center) => format!(" @interpolate({kind})"),
                (_, Sampling::Centroid) => format!(" @interpolate({kind}, centroid)"),
                (_, Sampling::Sample) => format!(" @interpolate({kind}, sample)"),
            };
            format!("@location({}){interpolation}", varying.location)
        }
    }
}

fn port_declaration(port: &Port, name: &str) -> String {
    let ty = port.length.map_or(wgsl_type(port.ty), |length| format!("array<f32, {length}>"));
    format!("{} {name}: {ty}", attributes(port))
}

impl Writer<'_> {
    pub(super) fn wgsl_sections(&self) -> Vec<String> {
        let (ports, names, interface) =
            (self.module.ports, self.module.names, &self.module.program.interface);
        let directives = [
            (ports.outputs.iter().any(|port| port.length.is_some()), "enable clip_distances;"),
            // The guest samples wherever it likes, and keeps the neighbours that it needs running.
            (self.survey.needs_quads, "diagnostic(off, derivative_uniformity);"),
        ];
        let mut sections = vec![
            directives
                .iter()
                .filter(|directive| directive.0)
                .map(|directive| directive.1)
                .collect::<Vec<_>>()
                .join("\n"),
        ];
        let resources = 0..interface.resources.len() as u16;
        sections.extend(resources.clone().map(|resource| self.wgsl_struct(resource)));
        let mut variables: Vec<String> = resources.map(|resource| self.wgsl_resource(resource)).collect();
        variables.extend(self.survey.votes.then(|| "var<workgroup> vote: atomic<u32>;".into()));
        sections.push(variables.join("\n"));
        let result = match (&ports.outputs[..], self.lone_output()) {
            ([], _) => String::new(),
            ([port], Some(_)) => format!(" -> {} {}", attributes(port), wgsl_type(port.ty)),
            (outputs, _) => {
                let members = outputs
                    .iter()
                    .zip(&names.outputs)
                    .map(|(port, name)| format!("    {},\n", port_declaration(port, name)));
                sections.push(format!("struct Outputs {{\n{}}}", members.collect::<String>()));
                " -> Outputs".into()
            }
        };
        let mut inputs: Vec<usize> = self.survey.inputs.iter().map(|&port| port.into()).collect();
        inputs.sort_by_key(|&port| ports.inputs[port].rank());
        let parameters: Vec<String> = inputs
            .into_iter()
            .map(|port| port_declaration(&ports.inputs[port], &names.inputs[port]))
            .collect();
        let parameters = if parameters.len() > 1 {
            format!("\n    {},\n", parameters.join(",\n    "))
        } else {
            parameters.concat()
        };
        let [x, y, z] = interface.workgroup_size;
        let size = if self.stage() == Stage::Compute {
            format!(" @workgroup_size({x}, {y}, {z})")
        } else {
            String::new()
        };
        sections.push(format!("@{}{size}\nfn main({parameters}){result} {{", self.stage().name()));
        sections
    }

    fn wgsl_struct(&self, resource: u16) -> String {
        let (members, index) = (&self.memory(resource).layout.members, usize::from(resource));
        let Some(first) = members.first() else { return String::new() };
        let mut text = format!("struct {} {{\n", self.module.names.blocks[index]);
        if first.word > 0 {
            let size = if first.word > 1 { format!("@size({}) ", first.word * 4) } else { String::new() };
            text += &format!("    {size}padding_0: u32,\n");
        }
        for (position, (member, name)) in members.iter().zip(&self.module.names.members[index]).enumerate() {
            let next = members.get(position + 1).filter(|next| {
                member.end().next_multiple_of(u32::from(next.ty.width.next_power_of_two())) != next.word
            });
            let size =
                next.map_or(String::new(), |next| format!("@size({}) ", (next.word - member.word) * 4));
            text += &format!("    {size}{name}: {},\n", member_type(member));
        }
        text + "}"
    }

    fn wgsl_resource(&self, resource: u16) -> String {
        let memory = self.memory(resource);
        let element =
            if memory.is_atomic() { "atomic<u32>".into() } else { wgsl_type(memory.layout.element) };
        let (space, ty) = match memory.kind {
            ResourceKind::Shared { words } => {
                return format!("var<workgroup> {}: array<{element}, {}>;", memory.name, words.max(1));
            }
            ResourceKind::Private { words } => {
                return format!("var<private> {}: array<{element}, {}>;", memory.name, words.max(1));
            }
            ResourceKind::Uniform { words } if memory.layout.members.is_empty() => (
                "<uniform>",
                format!("array<{}, {}>", wgsl_type(memory.layout.element.times(4)), words.div_ceil(4).max(1)),
            ),
            ResourceKind::Uniform { .. } => {
                ("<uniform>", self.module.names.blocks[usize::from(resource)].clone())
            }
            ResourceKind::Storage { writable } => {
                (if writable { "<storage, read_write>" } else { "<storage>" }, format!("array<{element}>"))
            }
            ResourceKind::Texture { shape, sample_type, multisampled } => {
                let shape =
                    format!("{}{}", if multisampled { "multisampled_" } else { "" }, shape_name(shape));
                match sample_type {
                    SampleType::Depth => ("", format!("texture_depth_{shape}")),
                    _ => ("", format!("texture_{shape}<{}>", wgsl_type(texel_kind(memory.kind)))),
                }
            }
            ResourceKind::StorageImage { shape, format, readable, writable } => {
                let access = if !writable {
                    "read"
                } else if readable {
                    "read_write"
                } else {
                    "write"
                };
                ("", format!("texture_storage_{}<{}, {access}>", shape_name(shape), format.name()))
            }
            ResourceKind::Sampler { comparison } => {
                ("", if comparison { "sampler_comparison" } else { "sampler" }.into())
            }
        };
        let (group, binding) = self.module.program.interface.slot(resource.into());
        format!(
            "@group({group}) @binding({binding}) var{space} {}: {ty};{}",
            memory.name,
            self.origin(resource)
        )
    }
}
