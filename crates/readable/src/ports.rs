//! A stage's inputs and outputs, as the variables that hold them.

use shaderlift_ir::{Builtin, Interface, Interpolation, Output, SampleType, Stage, Varying};

use crate::Dialect;
use crate::operation::{Kind, Ty};

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Place {
    Builtin {
        wgsl: &'static str,
        glsl: &'static str,
    },
    /// With the component 0.
    Varying(Varying),
    Color(u8),
}

#[derive(Clone)]
pub(crate) struct Port {
    pub name: String,
    /// Whether the container gave the name.
    pub is_named: bool,
    pub place: Place,
    pub ty: Ty,
    /// For an array of scalars.
    pub length: Option<u8>,
    /// A bit for each component that the shader writes anywhere.
    pub written: u8,
}

impl Port {
    /// Orders ports by location, with built-ins last.
    pub fn rank(&self) -> (u8, &str) {
        match self.place {
            Place::Varying(Varying { location, .. }) | Place::Color(location) => (location, ""),
            Place::Builtin { .. } => (u8::MAX, &self.name),
        }
    }
}

pub(crate) struct Ports<'a> {
    interface: &'a Interface,
    dialect: Dialect,
    pub inputs: Vec<Port>,
    pub outputs: Vec<Port>,
    /// The port and the component of each of the interface's outputs, if the dialect has it.
    pub of_output: Vec<Option<(u8, u8)>>,
}

pub(crate) fn sample_kind(sample_type: SampleType) -> Kind {
    match sample_type {
        SampleType::Float | SampleType::Depth => Kind::Float,
        SampleType::Uint => Kind::Uint,
        SampleType::Sint => Kind::Int,
    }
}

fn builtin(name: &str, wgsl: &'static str, glsl: &'static str, ty: impl Into<Ty>) -> Port {
    let (name, place, ty) = (name.into(), Place::Builtin { wgsl, glsl }, ty.into());
    Port { name, is_named: false, place, ty, length: None, written: 0 }
}

fn located(given: Option<&String>, name: String, place: Place, kind: Kind) -> Port {
    let (is_named, name) = (given.is_some(), given.cloned().unwrap_or(name));
    Port { name, is_named, place, ty: kind.times(4), length: None, written: 0 }
}

fn find_or_add(ports: &mut Vec<Port>, port: Port) -> u8 {
    let location = |port: &Port| match port.place {
        Place::Varying(varying) => Some(varying.location),
        _ => None,
    };
    let is_same = |known: &Port| {
        known.place == port.place || location(known).is_some() && location(known) == location(&port)
    };
    ports.iter().position(is_same).unwrap_or_else(|| {
        ports.push(port);
        ports.len() - 1
    }) as u8
}

impl<'a> Ports<'a> {
    /// Has every output, and no input yet.
    pub fn new(stage: Stage, interface: &'a Interface, dialect: Dialect) -> Self {
        let mut ports =
            Ports { interface, dialect, inputs: Vec::new(), outputs: Vec::new(), of_output: Vec::new() };
        if stage == Stage::Vertex {
            ports.add_output(Output::Position { component: 0 });
        }
        let mut sorted = interface.outputs.clone();
        sorted.sort_by_key(|output| match *output {
            Output::Varying(Varying { location, .. }) | Output::Color { location, .. } => location,
            _ => u8::MAX,
        });
        sorted.into_iter().for_each(|output| _ = ports.add_output(output));
        ports.of_output = interface.outputs.iter().map(|&output| ports.add_output(output)).collect();
        ports
    }

    /// GLSL's counters and masks are signed.
    fn counter(&self) -> Kind {
        if self.dialect == Dialect::Wgsl { Kind::Uint } else { Kind::Int }
    }

    fn varying(&self, given: Option<&String>, varying: Varying) -> Port {
        let kind = if varying.interpolation == Interpolation::Flat { Kind::Uint } else { Kind::Float };
        // GLSL ES joins the stages by name.
        let given = given.filter(|_| self.dialect != Dialect::GlslEs);
        located(
            given,
            format!("attribute{}", varying.location),
            Place::Varying(Varying { component: 0, ..varying }),
            kind,
        )
    }

    fn add_output(&mut self, output: Output) -> Option<(u8, u8)> {
        let name_at = |location| self.interface.output_names.get(&location);
        let array = |port: Port| Port { length: Some(0), ..port };
        let (port, lane) = match output {
            Output::PointSize | Output::CullDistance { .. } | Output::Layer | Output::ViewportIndex
                if self.dialect != Dialect::Glsl =>
            {
                return None;
            }
            Output::Position { component } => {
                (builtin("position", "position", "gl_Position", Kind::Float.times(4)), component)
            }
            Output::PointSize => (builtin("point_size", "", "gl_PointSize", Kind::Float), 0),
            Output::ClipDistance { index } => {
                (array(builtin("clip_distances", "clip_distances", "gl_ClipDistance", Kind::Float)), index)
            }
            Output::CullDistance { index } => {
                (array(builtin("cull_distances", "", "gl_CullDistance", Kind::Float)), index)
            }
            Output::Layer => (builtin("layer", "", "gl_Layer", Kind::Int), 0),
            Output::ViewportIndex => (builtin("viewport_index", "", "gl_ViewportIndex", Kind::Int), 0),
            Output::Depth => (builtin("depth", "frag_depth", "gl_FragDepth", Kind::Float), 0),
            Output::SampleMask => (builtin("coverage", "sample_mask", "gl_SampleMask[0]", self.counter()), 0),
            Output::Varying(varying) => (self.varying(name_at(varying.location), varying), varying.component),
            Output::Color { location, component, sample_type } => {
                let (name, kind) = (format!("color{location}"), sample_kind(sample_type));
                (located(name_at(location), name, Place::Color(location), kind), component)
            }
        };
        let index = find_or_add(&mut self.outputs, port);
        let length = &mut self.outputs[usize::from(index)].length;
        *length = length.map(|length| length.max(lane + 1));
        Some((index, lane))
    }

    /// Gives the port and the component, as do the next two.
    pub fn add_varying(&mut self, index: u16) -> (u8, u8) {
        let varying = self.interface.inputs[usize::from(index)];
        let port = self.varying(self.interface.input_names.get(&varying.location), varying);
        (find_or_add(&mut self.inputs, port), varying.component)
    }

    pub fn add_global_id(&mut self, axis: u8) -> (u8, u8) {
        let port = builtin("global_id", "global_invocation_id", "gl_GlobalInvocationID", Kind::Uint.times(3));
        (find_or_add(&mut self.inputs, port), axis)
    }

    pub fn add_builtin(&mut self, which: Builtin) -> Option<(u8, u8)> {
        use Builtin::*;
        let (three, counter, is_es) = (Kind::Uint.times(3), self.counter(), self.dialect == Dialect::GlslEs);
        let (port, first) = match which {
            Lane | Live => return None,
            LocalX | LocalY | LocalZ => {
                (builtin("local_id", "local_invocation_id", "gl_LocalInvocationID", three), LocalX)
            }
            LocalIndex => (
                builtin("local_index", "local_invocation_index", "gl_LocalInvocationIndex", Kind::Uint),
                which,
            ),
            GroupX | GroupY | GroupZ => {
                (builtin("group_id", "workgroup_id", "gl_WorkGroupID", three), GroupX)
            }
            Subgroup => (builtin("subgroup", "subgroup_id", "gl_SubgroupID", Kind::Uint), which),
            SubgroupLane => (
                builtin("subgroup_lane", "subgroup_invocation_id", "gl_SubgroupInvocationID", Kind::Uint),
                which,
            ),
            VertexIndex => {
                let glsl = if is_es { "gl_VertexID" } else { "gl_VertexIndex" };
                (builtin("vertex_index", "vertex_index", glsl, counter), which)
            }
            InstanceIndex => {
                let glsl = if is_es { "gl_InstanceID" } else { "gl_InstanceIndex" };
                (builtin("instance_index", "instance_index", glsl, counter), which)
            }
            FragX | FragY | FragZ | FragW => {
                (builtin("frag_coord", "position", "gl_FragCoord", Kind::Float.times(4)), FragX)
            }
            FrontFacing => (builtin("front_facing", "front_facing", "gl_FrontFacing", Kind::Bool), which),
            SampleIndex => (builtin("sample_index", "sample_index", "gl_SampleID", counter), which),
            SampleMask => (builtin("sample_mask", "sample_mask", "gl_SampleMaskIn[0]", counter), which),
            PrimitiveIndex => {
                (builtin("primitive_index", "primitive_index", "gl_PrimitiveID", counter), which)
            }
        };
        Some((find_or_add(&mut self.inputs, port), which as u8 - first as u8))
    }
}
