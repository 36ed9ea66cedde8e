//! What a GLSL module declares, down to the first line of its entry point.

use shaderlift_ir::{Diagnostic, Fence, Interpolation, ResourceKind, Sampling, Shape, Stage};

use super::Writer;
use crate::helpers::glsl_type;
use crate::layout::Member;
use crate::operation::Kind;
use crate::ports::{Place, Port};
use crate::{Dialect, lacks};

/// Each extension, and the words that need it.
const EXTENSIONS: &[(&str, &[&str])] = &[
    (
        "GL_EXT_samplerless_texture_functions",
        &["texelFetch(", "textureSize(", "textureQueryLevels(", "textureSamples("],
    ),
    ("GL_EXT_demote_to_helper_invocation", &[" demote;", "helperInvocationEXT("]),
    ("GL_EXT_texture_shadow_lod", &["ArrayShadow(", "CubeShadow("]),
    ("GL_ARB_shader_viewport_layer_array", &["gl_Layer", "gl_ViewportIndex"]),
    ("GL_ARB_gpu_shader_int64", &["uint64_t "]),
    ("GL_EXT_shader_atomic_int64", &["uint64_t "]),
    ("GL_KHR_shader_subgroup_basic", &["gl_Subgroup"]),
    ("GL_KHR_shader_subgroup_vote", &["subgroupAny("]),
    ("GL_KHR_shader_subgroup_ballot", &["subgroupBallot("]),
    ("GL_KHR_shader_subgroup_shuffle", &["subgroupShuffle("]),
];

/// Unused words that fill a block from `first` up to `end`.
fn padding(first: u32, end: u32) -> Vec<Member> {
    let (mut members, mut word) = (Vec::new(), first);
    while word < end {
        let rows = if word % 4 == 0 { (end - word) / 4 } else { 0 };
        let ty = Kind::Uint.times(if rows > 0 { 4 } else { 1 });
        members.push(Member {
            name: format!("padding_{}", word * 4),
            word,
            ty,
            rows: Some(rows).filter(|&rows| rows > 1),
        });
        word += (rows * 4).max(1);
    }
    members
}

fn member_declaration(member: &Member, name: &str) -> String {
    format!(
        "{} {name}{};",
        glsl_type(member.ty),
        member.rows.map_or(String::new(), |rows| format!("[{rows}]"))
    )
}

impl Writer<'_> {
    fn is_es(&self) -> bool {
        self.module.dialect == Dialect::GlslEs
    }

    pub(super) fn glsl_sections(&self, body: &str, helpers: String) -> Result<Vec<String>, Diagnostic> {
        let (ports, names, interface) =
            (self.module.ports, self.module.names, &self.module.program.interface);
        let mut head = vec![
            if self.is_es() {
                "#version 300 es\nprecision highp float;\nprecision highp int;"
            } else {
                "#version 460"
            }
            .to_owned(),
        ];
        let is_needed = |words: &[&str]| {
            !self.is_es() && words.iter().any(|word| body.contains(word) || helpers.contains(word))
        };
        let mut extensions: Vec<&str> =
            EXTENSIONS.iter().filter(|(_, words)| is_needed(words)).map(|&(name, _)| name).collect();
        extensions.extend(self.has_wide_shared().then_some("GL_EXT_shared_memory_block"));
        head.extend(extensions.into_iter().map(|name| format!("#extension {name} : require")));
        let mut stage = Vec::new();
        let [x, y, z] = interface.workgroup_size;
        match self.stage() {
            Stage::Compute => {
                stage.push(format!("layout(local_size_x = {x}, local_size_y = {y}, local_size_z = {z}) in;"))
            }
            Stage::Fragment if interface.early_fragment_tests && !self.is_es() => {
                stage.push("layout(early_fragment_tests) in;".into())
            }
            _ => {}
        }
        let mut inputs: Vec<usize> = self.survey.inputs.iter().map(|&port| port.into()).collect();
        inputs.sort_by_key(|&port| ports.inputs[port].rank());
        for port in inputs {
            stage.extend(self.glsl_port(&ports.inputs[port], &names.inputs[port], "in")?);
        }
        for (port, name) in ports.outputs.iter().zip(&names.outputs) {
            stage.extend(self.glsl_port(port, name, "out")?);
        }
        let mut resources = Vec::new();
        for resource in 0..interface.resources.len() as u16 {
            resources.extend(if self.is_es() {
                self.es_resource(resource)?
            } else {
                self.glsl_resource(resource)
            });
        }
        resources.extend(self.glsl_shared());
        Ok(vec![head.join("\n"), resources.join("\n"), stage.join("\n"), helpers, "void main() {".into()])
    }

    fn glsl_port(&self, port: &Port, name: &str, direction: &str) -> Result<Option<String>, Diagnostic> {
        let (location, qualifiers) = match port.place {
            Place::Builtin { glsl, .. } => {
                let common = [
                    "gl_Position",
                    "gl_VertexID",
                    "gl_InstanceID",
                    "gl_FragCoord",
                    "gl_FrontFacing",
                    "gl_FragDepth",
                ];
                if self.is_es() && !common.contains(&glsl) {
                    return Err(lacks(glsl.trim_end_matches("[0]")));
                }
                return Ok(port.length.map(|length| format!("out float {glsl}[{length}];")));
            }
            Place::Color(location) => (Some(location), String::new()),
            Place::Varying(varying) => {
                let kind = if varying.interpolation == Interpolation::Linear { "noperspective " } else { "" };
                let qualifiers = match varying.sampling {
                    _ if varying.interpolation == Interpolation::Flat => "flat ".into(),
                    _ if self.is_es() && !kind.is_empty() => {
                        return Err(lacks("interpolation without perspective"));
                    }
                    Sampling::Sample if self.is_es() => return Err(lacks("interpolation at samples")),
                    Sampling::Center => kind.into(),
                    Sampling::Centroid => format!("{kind}centroid "),
                    Sampling::Sample => format!("{kind}sample "),
                };
                (Some(varying.location).filter(|_| !self.is_es()), qualifiers)
            }
        };
        let layout = location.map_or(String::new(), |location| format!("layout(location = {location}) "));
        Ok(Some(format!("{layout}{qualifiers}{direction} {} {name};", glsl_type(port.ty))))
    }

    /// A uniform buffer's block, after its layout.
    fn uniform_block(&self, resource: u16, words: u32) -> String {
        let (memory, index, origin) = (self.memory(resource), usize::from(resource), self.origin(resource));
        let block = &self.module.names.blocks[index];
        if memory.layout.members.is_empty() {
            let (row, rows) = (glsl_type(memory.layout.element.times(4)), words.div_ceil(4).max(1));
            return format!("uniform {block} {{ {row} {}[{rows}]; }};{origin}", memory.name);
        }
        let (mut text, mut end) = (format!("uniform {block} {{{origin}\n"), 0u32);
        for (member, name) in memory.layout.members.iter().zip(&self.module.names.members[index]) {
            text += "    ";
            if end.next_multiple_of(member.ty.width.next_power_of_two().into()) != member.word {
                text += &match self.is_es() {
                    true => padding(end, member.word)
                        .iter()
                        .map(|gap| member_declaration(gap, &gap.name) + "\n    ")
                        .collect(),
                    false => format!("layout(offset = {}) ", member.word * 4),
                };
            }
            text += &(member_declaration(member, name) + "\n");
            end = member.end();
        }
        format!("{text}}} {};", memory.name)
    }

    fn es_resource(&self, resource: u16) -> Result<Vec<String>, Diagnostic> {
        let memory = self.memory(resource);
        let refuse =
            |what: &str| Err(lacks(format_args!("{what}, such as `{}`", self.resource(resource).name)));
        Ok(match memory.kind {
            ResourceKind::Uniform { words } => {
                vec![format!("layout(std140) {}", self.uniform_block(resource, words))]
            }
            ResourceKind::Texture { multisampled: true, .. } => return refuse("multisampled textures"),
            ResourceKind::Texture { shape: Shape::CubeArray, .. } => return refuse("arrays of cube maps"),
            ResourceKind::Texture { .. } => {
                let later = self
                    .survey
                    .pairs
                    .range((resource, 0)..=(resource, u16::MAX))
                    .skip(1)
                    .map(|pair| Some(pair.1));
                let ty = self.glsl_image_type(resource, "sampler");
                let declare = |sampler| {
                    format!(
                        "uniform highp {ty} {};{}",
                        self.handles(resource, sampler),
                        self.origin(resource)
                    )
                };
                [None].into_iter().chain(later).map(declare).collect()
            }
            ResourceKind::Sampler { .. } => Vec::new(),
            ResourceKind::Private { .. } => self.glsl_resource(resource),
            ResourceKind::StorageImage { .. } => return refuse("storage images"),
            ResourceKind::Storage { .. } | ResourceKind::Shared { .. } => return refuse("storage buffers"),
        })
    }

    fn glsl_resource(&self, resource: u16) -> Vec<String> {
        let (memory, (set, binding)) =
            (self.memory(resource), self.module.program.interface.slot(resource.into()));
        let (name, element, origin) = (memory.name, glsl_type(memory.layout.element), self.origin(resource));
        let slot = format!("set = {set}, binding = {binding}");
        vec![match memory.kind {
            ResourceKind::Shared { .. } => return Vec::new(),
            ResourceKind::Private { words } => format!("{element} {name}[{}];", words.max(1)),
            ResourceKind::Uniform { words } => {
                format!("layout({slot}) {}", self.uniform_block(resource, words))
            }
            ResourceKind::Storage { writable } => {
                let is_shared = self.survey.fences & Fence::STORAGE != 0 || memory.layout.has_atomics;
                let access = if !writable {
                    "readonly "
                } else if is_shared {
                    "coherent "
                } else {
                    ""
                };
                let (start, block) = (
                    format!("layout({slot}) {access}buffer"),
                    &self.module.names.blocks[usize::from(resource)],
                );
                let wide = memory.wide_name();
                let wide = memory
                    .layout
                    .has_wide_atomics
                    .then(|| format!("{start} {wide}_block {{ uint64_t {wide}[]; }};"));
                return [format!("{start} {block} {{ {element} {name}[]; }};{origin}")]
                    .into_iter()
                    .chain(wide)
                    .collect();
            }
            ResourceKind::Texture { .. } => format!(
                "layout({slot}) uniform {} {name};{origin}",
                self.glsl_image_type(resource, "texture")
            ),
            ResourceKind::StorageImage { format, readable, writable, .. } => {
                let endings =
                    [("unorm", ""), ("snorm", "_snorm"), ("uint", "ui"), ("sint", "i"), ("float", "f")];
                let format = endings
                    .into_iter()
                    .find_map(|(from, to)| Some(format.name().strip_suffix(from)?.to_owned() + to));
                let access = match (writable, readable) {
                    (false, _) => "readonly ",
                    (_, false) => "writeonly ",
                    _ if self.survey.fences & Fence::IMAGE != 0 => "coherent ",
                    _ => "",
                };
                let ty = self.glsl_image_type(resource, "image");
                format!("layout({slot}, {}) uniform {access}{ty} {name};{origin}", format.unwrap_or_default())
            }
            ResourceKind::Sampler { comparison } => format!(
                "layout({slot}) uniform sampler{} {name};{origin}",
                if comparison { "Shadow" } else { "" }
            ),
        }]
    }

    fn has_wide_shared(&self) -> bool {
        let mut resources = self.module.program.interface.resources.iter().zip(self.module.layouts);
        resources.any(|(resource, layout)| {
            matches!(resource.kind, ResourceKind::Shared { .. }) && layout.has_wide_atomics
        })
    }

    /// Two views of one array need blocks with explicit offsets, and then all workgroup memory does.
    fn glsl_shared(&self) -> Vec<String> {
        let (is_explicit, mut offset, mut lines) = (self.has_wide_shared(), 0, Vec::new());
        let mut declare = |declaration: String, offset: u32| {
            lines.push(match is_explicit {
                true => format!(
                    "shared atomic_block{} {{ layout(offset = {}) {declaration}; }};",
                    lines.len(),
                    offset * 4
                ),
                false => format!("shared {declaration};"),
            });
        };
        for memory in (0..self.module.layouts.len() as u16).map(|resource| self.memory(resource)) {
            let ResourceKind::Shared { words } = memory.kind else { continue };
            declare(
                format!("{} {}[{}]", glsl_type(memory.layout.element), memory.name, words.max(1)),
                offset,
            );
            if memory.layout.has_wide_atomics {
                declare(format!("uint64_t {}[{}]", memory.wide_name(), words.div_ceil(2).max(1)), offset);
            }
            offset += words.max(1).next_multiple_of(4);
        }
        if self.survey.votes {
            declare("uint vote".into(), offset);
        }
        lines
    }
}
