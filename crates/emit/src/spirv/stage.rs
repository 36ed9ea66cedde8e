//! What a stage gets from the pipeline and gives to it: built-ins, varyings and outputs.

use rspirv::spirv::{BuiltIn, Capability, Decoration, ExecutionMode, Op as Spv, StorageClass};
use shaderlift_ir::numerals::numbered;
use shaderlift_ir::{
    Builtin, Derivative, Diagnostic, Inst, Interface, Interpolation, Op, Output, SampleType, Sampling, Stage,
    Value, Varying,
};

use smallvec::SmallVec;

use super::Emitter;
use super::routines::Callee;
use super::writer::Kind::{self, Bool, Float, Int, Uint};
use super::writer::{Id, Writer, op};

#[derive(Clone, Copy, PartialEq)]
enum Port {
    BuiltIn(BuiltIn),
    Location(u8),
}

#[derive(Clone, Copy)]
enum Layout {
    Vector(usize),
    Array(u32),
}

const SCALAR: Layout = Layout::Vector(1);

#[derive(Default)]
pub(super) struct StageVariables {
    /// The loaded value of each input that is used.
    inputs: SmallVec<[(Port, Id, Kind); 6]>,
    outputs: SmallVec<[(Port, Id, Kind); 6]>,
}

fn find(variables: &[(Port, Id, Kind)], port: Port) -> Option<(Id, Kind)> {
    variables.iter().find(|variable| variable.0 == port).map(|&(_, id, kind)| (id, kind))
}

fn varying_kind(varying: Varying) -> Kind {
    if varying.interpolation == Interpolation::Flat { Uint } else { Float }
}

pub(super) fn sample_kind(sample_type: SampleType) -> Kind {
    match sample_type {
        SampleType::Float | SampleType::Depth => Float,
        SampleType::Uint => Uint,
        SampleType::Sint => Int,
    }
}

/// The host type of a built-in or a varying.
pub(super) fn input_kind(interface: &Interface, inst: Inst) -> Kind {
    if inst.op == Op::Varying {
        return varying_kind(interface.inputs[usize::from(inst.imm)]);
    }
    match Builtin::ALL[usize::from(inst.imm)] {
        Builtin::FragX | Builtin::FragY | Builtin::FragZ | Builtin::FragW => Float,
        Builtin::FrontFacing => Bool,
        _ => Uint,
    }
}

pub(super) fn output_kind(output: Output) -> Kind {
    match output {
        Output::Varying(varying) => varying_kind(varying),
        Output::Color { sample_type, .. } => sample_kind(sample_type),
        Output::Layer | Output::ViewportIndex | Output::SampleMask => Uint,
        _ => Float,
    }
}

/// An output's variable, and its component there.
fn output_port(output: Output) -> (Port, Option<u8>) {
    match output {
        Output::Position { component } => (Port::BuiltIn(BuiltIn::Position), Some(component)),
        Output::PointSize => (Port::BuiltIn(BuiltIn::PointSize), None),
        Output::ClipDistance { index } => (Port::BuiltIn(BuiltIn::ClipDistance), Some(index)),
        Output::CullDistance { index } => (Port::BuiltIn(BuiltIn::CullDistance), Some(index)),
        Output::Layer => (Port::BuiltIn(BuiltIn::Layer), None),
        Output::ViewportIndex => (Port::BuiltIn(BuiltIn::ViewportIndex), None),
        Output::Depth => (Port::BuiltIn(BuiltIn::FragDepth), None),
        Output::SampleMask => (Port::BuiltIn(BuiltIn::SampleMask), Some(0)),
        Output::Varying(Varying { location, component, .. }) | Output::Color { location, component, .. } => {
            (Port::Location(location), Some(component))
        }
    }
}

/// A container's names for locations.
type Names = std::collections::BTreeMap<u8, String>;

/// The name, the layout and the capability of a built-in.
fn describe(built_in: BuiltIn, distances: u32) -> (&'static str, Layout, Option<Capability>) {
    use {BuiltIn::*, Layout::*};
    match built_in {
        LocalInvocationId => ("local_id", Vector(3), None),
        LocalInvocationIndex => ("local_index", SCALAR, None),
        WorkgroupId => ("group_id", Vector(3), None),
        SubgroupId => ("subgroup", SCALAR, Some(Capability::GroupNonUniform)),
        SubgroupLocalInvocationId => ("subgroup_lane", SCALAR, Some(Capability::GroupNonUniform)),
        VertexIndex => ("vertex_index", SCALAR, None),
        InstanceIndex => ("instance_index", SCALAR, None),
        FragCoord => ("frag_coord", Vector(4), None),
        FrontFacing => ("front_facing", SCALAR, None),
        SampleId => ("sample_index", SCALAR, Some(Capability::SampleRateShading)),
        SampleMask => ("sample_mask", Array(1), None),
        PrimitiveId => ("primitive_index", SCALAR, Some(Capability::Geometry)),
        PointSize => ("point_size", SCALAR, None),
        ClipDistance => ("clip_distances", Array(distances), Some(Capability::ClipDistance)),
        CullDistance => ("cull_distances", Array(distances), Some(Capability::CullDistance)),
        Layer => ("layer", SCALAR, Some(Capability::ShaderLayer)),
        ViewportIndex => ("viewport_index", SCALAR, Some(Capability::ShaderViewportIndex)),
        FragDepth => ("depth", SCALAR, None),
        _ => ("position", Vector(4), None),
    }
}

impl Writer {
    /// Gives the variable and its type.
    fn built_in(&mut self, class: StorageClass, built_in: BuiltIn, kind: Kind, distances: u32) -> (Id, Id) {
        let (name, layout, capability) = describe(built_in, distances);
        capability.into_iter().for_each(|capability| self.require(capability));
        let ty = match layout {
            Layout::Vector(count) => self.vector_type(kind, count),
            Layout::Array(length) => {
                let element = self.ty(kind);
                self.array_type(element, length)
            }
        };
        let variable = self.global(name, class, ty);
        self.decorate(variable, Decoration::BuiltIn, &[built_in as u32]);
        (variable, ty)
    }

    fn location(
        &mut self,
        class: StorageClass,
        prefix: &str,
        names: &Names,
        location: u8,
        kind: Kind,
    ) -> (Id, Id) {
        let ty = self.vector_type(kind, 4);
        let name = names.get(&location).cloned().unwrap_or_else(|| numbered(prefix, location));
        let variable = self.global(&name, class, ty);
        self.decorate(variable, Decoration::Location, &[location.into()]);
        (variable, ty)
    }

    fn varying(&mut self, class: StorageClass, names: &Names, varying: Varying) -> (Id, Id) {
        let (variable, ty) =
            self.location(class, "attribute", names, varying.location, varying_kind(varying));
        match varying.interpolation {
            Interpolation::Perspective => {}
            Interpolation::Linear => self.decorate(variable, Decoration::NoPerspective, &[]),
            Interpolation::Flat => self.decorate(variable, Decoration::Flat, &[]),
        }
        match varying.sampling {
            _ if varying.interpolation == Interpolation::Flat => {}
            Sampling::Center => {}
            Sampling::Centroid => self.decorate(variable, Decoration::Centroid, &[]),
            Sampling::Sample => {
                self.require(Capability::SampleRateShading);
                self.decorate(variable, Decoration::Sample, &[]);
            }
        }
        (variable, ty)
    }

    fn component_pointer(&mut self, class: StorageClass, variable: Id, kind: Kind, component: u8) -> Id {
        let element = self.ty(kind);
        let (ty, component) = (self.pointer_type(class, element), self.uint(component.into()));
        self.typed(Spv::AccessChain, ty, &[variable, component])
    }
}

impl Emitter<'_> {
    /// Reads a built-in, a varying or a length at the start of the function.
    #[inline(never)]
    pub(super) fn input(&mut self, value: Value) -> Result<(Id, Kind), Diagnostic> {
        let inst = self.function.inst(value);
        let varying = (inst.op == Op::Varying).then(|| self.interface.inputs[usize::from(inst.imm)]);
        let (port, component) = match (inst.op, varying) {
            (Op::Length, _) => {
                let length = self.length(value)?;
                return Ok((self.w.at_entry(|w| w.opaque(length)), Uint));
            }
            (_, Some(varying)) => (Port::Location(varying.location), Some(varying.component)),
            (Op::Builtin, _) => self.built_in_port(inst).ok_or_else(|| self.unexpected(value))?,
            _ => return Err(self.unexpected(value)),
        };
        let (kind, stage, inputs) =
            (input_kind(self.interface, inst), self.stage, &mut self.stage_variables.inputs);
        let names = &self.interface.input_names;
        Ok(self.w.at_entry(|w| {
            let (whole, kind) = find(inputs, port).unwrap_or_else(|| {
                let class = StorageClass::Input;
                let (variable, ty) = match (port, varying) {
                    (Port::BuiltIn(built_in), _) => w.built_in(class, built_in, kind, 0),
                    (_, varying) => {
                        w.varying(class, names, varying.expect("only varyings have input locations"))
                    }
                };
                let is_mask = port == Port::BuiltIn(BuiltIn::SampleMask);
                if stage == Stage::Fragment && kind == Uint && varying.is_none() && !is_mask {
                    w.decorate(variable, Decoration::Flat, &[]);
                }
                let whole = if is_mask {
                    op!(w, Load, kind, w.component_pointer(class, variable, kind, 0))
                } else {
                    w.typed(Spv::Load, ty, &[variable])
                };
                inputs.push((port, whole, kind));
                (whole, kind)
            });
            (
                component.map_or(whole, |component| op!(w, CompositeExtract, kind, whole, component.into())),
                kind,
            )
        }))
    }

    fn built_in_port(&self, inst: Inst) -> Option<(Port, Option<u8>)> {
        use Builtin::*;
        let builtin = Builtin::ALL[usize::from(inst.imm)];
        let from = |first: Builtin| Some(builtin as u8 - first as u8);
        let (stage, built_in, component) = match builtin {
            Lane | Live => return None,
            LocalX | LocalY | LocalZ => (Stage::Compute, BuiltIn::LocalInvocationId, from(LocalX)),
            LocalIndex => (Stage::Compute, BuiltIn::LocalInvocationIndex, None),
            GroupX | GroupY | GroupZ => (Stage::Compute, BuiltIn::WorkgroupId, from(GroupX)),
            Subgroup => (Stage::Compute, BuiltIn::SubgroupId, None),
            SubgroupLane => (self.stage, BuiltIn::SubgroupLocalInvocationId, None),
            VertexIndex => (Stage::Vertex, BuiltIn::VertexIndex, None),
            InstanceIndex => (Stage::Vertex, BuiltIn::InstanceIndex, None),
            FragX | FragY | FragZ | FragW => (Stage::Fragment, BuiltIn::FragCoord, from(FragX)),
            FrontFacing => (Stage::Fragment, BuiltIn::FrontFacing, None),
            SampleIndex => (Stage::Fragment, BuiltIn::SampleId, None),
            SampleMask => (Stage::Fragment, BuiltIn::SampleMask, None),
            PrimitiveIndex => (Stage::Fragment, BuiltIn::PrimitiveId, None),
        };
        (stage == self.stage).then_some((Port::BuiltIn(built_in), component))
    }

    /// Declares every output that the profile has, and sets it to zero.
    pub(super) fn declare_outputs(&mut self) {
        let position = (self.stage == Stage::Vertex).then_some(Output::Position { component: 0 });
        let (all, class, w) = (&self.interface.outputs, StorageClass::Output, &mut self.w);
        let names = &self.interface.output_names;
        for &output in position.iter().chain(all) {
            let (port, kind) = (output_port(output).0, output_kind(output));
            let is_missing = w.portable
                && matches!(
                    output,
                    Output::PointSize | Output::CullDistance { .. } | Output::Layer | Output::ViewportIndex
                );
            if is_missing || find(&self.stage_variables.outputs, port).is_some() {
                continue;
            }
            let (variable, ty) = match (output, port) {
                (Output::Varying(varying), _) => w.varying(class, names, varying),
                (_, Port::Location(location)) => w.location(class, "color", names, location, kind),
                (_, Port::BuiltIn(built_in)) => {
                    let components =
                        all.iter().map(|&other| output_port(other)).filter(|other| other.0 == port);
                    let last = components.filter_map(|(_, component)| component).max();
                    w.built_in(class, built_in, kind, u32::from(last.unwrap_or(0)) + 1)
                }
            };
            let zeroing = match output {
                Output::SampleMask => [w.component_pointer(class, variable, kind, 0), w.uint(0)],
                _ => [variable, w.null(ty)],
            };
            w.statement(Spv::Store, &zeroing);
            if output == Output::Depth {
                w.mode(ExecutionMode::DepthReplacing, &[]);
            }
            self.stage_variables.outputs.push((port, variable, kind));
        }
    }

    pub(super) fn output(&mut self, inst: Inst) -> Result<(), Diagnostic> {
        let output = self.interface.outputs[usize::from(inst.imm)];
        let (port, component) = output_port(output);
        // Legalizing has warned of the outputs that the portable profile lacks.
        let Some((variable, kind)) = find(&self.stage_variables.outputs, port) else {
            return Ok(());
        };
        let (mut stored, w) = (self.get(inst.args[1], kind)?, &mut self.w);
        if w.portable && output == (Output::Position { component: 1 }) {
            // In WebGPU's clip space, y points up.
            stored = op!(w, FNegate, Float, stored);
        }
        let pointer = component.map_or(variable, |component| {
            w.component_pointer(StorageClass::Output, variable, kind, component)
        });
        w.statement(Spv::Store, &[pointer, stored]);
        Ok(())
    }

    pub(super) fn discard(&mut self, value: Value) -> Result<(), Diagnostic> {
        self.require_fragment(value)?;
        let w = &mut self.w;
        if !w.portable {
            w.require(Capability::DemoteToHelperInvocation);
            w.statement(Spv::DemoteToHelperInvocation, &[]);
            return Ok(());
        }
        // `OpKill` ends its block, but the `discard` that it becomes runs on. Behind a call, the
        // statements after it are kept.
        let void = w.void_type();
        w.call_once_defined(Callee::Discard, void, &[], |w| {
            w.function("discard_fragment", void, &[], |w, _| {
                w.terminate(Spv::Kill, &[]);
                None
            })
        });
        Ok(())
    }

    pub(super) fn derivative(&mut self, value: Value, inst: Inst) -> Result<Id, Diagnostic> {
        self.require_fragment(value)?;
        self.w.require(Capability::DerivativeControl);
        let op = match Derivative::ALL[usize::from(inst.imm)] {
            Derivative::FineX => Spv::DPdxFine,
            Derivative::FineY => Spv::DPdyFine,
            Derivative::CoarseX => Spv::DPdxCoarse,
            Derivative::CoarseY => Spv::DPdyCoarse,
        };
        let x = self.get(inst.args[0], Float)?;
        Ok(self.w.op(op, Float, &[x]))
    }

    fn require_fragment(&self, value: Value) -> Result<(), Diagnostic> {
        if self.stage == Stage::Fragment { Ok(()) } else { Err(self.unexpected(value)) }
    }
}
