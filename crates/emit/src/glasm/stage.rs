//! What a stage gets from the pipeline and gives to it: built-ins, varyings, outputs and discards.

use std::collections::BTreeSet;
use std::fmt;

use shaderlift_ir::{
    Builtin, Derivative, Diagnostic, Inst, Interpolation, Op, Output, SampleType, Sampling, Stage, Value,
    Varying,
};

use super::operands::Kind::{self, F32, S32, U32};
use super::registers::COMPONENTS;
use super::{Emitter, lacks, write_line};

/// A result variable, and its index if it is one of several.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Port(&'static str, Option<u8>);

impl fmt::Display for Port {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match *self {
            Port(name, Some(index)) => write!(formatter, "result.{name}[{index}]"),
            Port(name, None) => write!(formatter, "result.{name}"),
        }
    }
}

fn varying_kind(varying: Varying) -> Kind {
    if varying.interpolation == Interpolation::Flat { U32 } else { F32 }
}

/// An output's variable, its component there and its type.
fn port(output: Output) -> Option<(Port, u8, Kind)> {
    Some(match output {
        Output::Position { component } => (Port("position", None), component, F32),
        Output::PointSize => (Port("pointsize", None), 0, F32),
        Output::ClipDistance { index } => (Port("clip", Some(index)), 0, F32),
        Output::CullDistance { .. } => return None,
        Output::Layer => (Port("layer", None), 0, S32),
        Output::ViewportIndex => (Port("viewport", None), 0, S32),
        Output::Varying(varying) => {
            (Port("attrib", Some(varying.location)), varying.component, varying_kind(varying))
        }
        Output::Color { location, component, sample_type } => {
            let kind = match sample_type {
                SampleType::Uint => U32,
                SampleType::Sint => S32,
                SampleType::Float | SampleType::Depth => F32,
            };
            (Port("color", Some(location)), component, kind)
        }
        Output::Depth => (Port("depth", None), 2, F32),
        Output::SampleMask => (Port("samplemask", None), 0, S32),
    })
}

fn attribute(builtin: Builtin) -> Option<(Stage, &'static str, Kind)> {
    use {Builtin::*, Stage::*};
    Some(match builtin {
        Lane | Live | Subgroup | SubgroupLane => return None,
        LocalX => (Compute, "invocation.localid.x", U32),
        LocalY => (Compute, "invocation.localid.y", U32),
        LocalZ => (Compute, "invocation.localid.z", U32),
        LocalIndex => (Compute, "invocation.localindex.x", U32),
        GroupX => (Compute, "invocation.groupid.x", U32),
        GroupY => (Compute, "invocation.groupid.y", U32),
        GroupZ => (Compute, "invocation.groupid.z", U32),
        VertexIndex => (Vertex, "vertex.id.x", S32),
        InstanceIndex => (Vertex, "vertex.instance.x", S32),
        FragX => (Fragment, "fragment.position.x", F32),
        FragY => (Fragment, "fragment.position.y", F32),
        FragZ => (Fragment, "fragment.position.z", F32),
        FragW => (Fragment, "fragment.position.w", F32),
        FrontFacing => (Fragment, "fragment.facing.x", F32),
        SampleIndex => (Fragment, "fragment.sampleid.x", S32),
        SampleMask => (Fragment, "fragment.samplemask.x", S32),
        PrimitiveIndex => (Fragment, "primitive.id.x", S32),
    })
}

fn interpolation_modifiers(varying: Varying) -> [&'static str; 2] {
    let sampling = match varying.sampling {
        Sampling::Center => "",
        Sampling::Centroid => "CENTROID ",
        Sampling::Sample => "SAMPLE ",
    };
    match varying.interpolation {
        Interpolation::Perspective => ["", sampling],
        Interpolation::Linear => ["NOPERSPECTIVE ", sampling],
        Interpolation::Flat => ["FLAT ", ""],
    }
}

impl Emitter<'_> {
    /// Copies the inputs to registers and clears the outputs. Gives the inputs' declarations.
    pub(super) fn start_stage(&mut self) -> Result<String, Diagnostic> {
        let (mut declarations, mut declared) = (String::new(), BTreeSet::new());
        for value in std::mem::take(&mut self.registers.inputs) {
            if let Some(varying) = self.input(value)?
                && declared.insert(varying.location)
            {
                let ([interpolation, sampling], at) = (interpolation_modifiers(varying), varying.location);
                let line = format_args!("{interpolation}{sampling}ATTRIB input{at} = fragment.attrib[{at}];");
                write_line(&mut declarations, line);
            }
        }
        self.clear_outputs()?;
        if self.stage == Stage::Fragment {
            self.options.extend(self.interface.early_fragment_tests.then_some("NV_early_fragment_tests"));
            self.start_tracking_death();
        }
        Ok(declarations)
    }

    /// `KIL` ends an invocation whose neighbours may still need it for derivatives, so it waits
    /// until the end. Meanwhile the invocation, like a helper, must not write or wait for memory.
    fn start_tracking_death(&mut self) {
        let has = |ops: &[Op]| {
            self.registers.instructions().iter().any(|&value| ops.contains(&self.function.op(value)))
        };
        let (discards, writes) = (has(&[Op::Discard]), has(&[Op::Atomic, Op::ImageWrite]));
        self.tracks_death = discards || writes;
        if writes {
            self.options.insert("NV_shader_thread_group");
            put!(self, "SNE.S32 DEAD.x, fragment.helperthread.x, 0");
        } else if discards {
            put!(self, "MOV.S32 DEAD.x, 0");
        }
    }

    pub(super) fn end_stage(&mut self) {
        if self.tracks_death {
            put!(self, "KIL.S32 DEAD.x");
        }
    }

    fn input(&mut self, value: Value) -> Result<Option<Varying>, Diagnostic> {
        let (inst, result) = (self.function.inst(value), self.registers.of(value));
        let index = usize::from(inst.imm);
        match inst.op {
            Op::Varying if self.stage == Stage::Fragment => {
                let varying = self.interface.inputs[index];
                let (kind, component) = (varying_kind(varying), COMPONENTS[usize::from(varying.component)]);
                put!(self, "MOV.{kind} {result}, input{}.{component}", varying.location);
                return Ok(Some(varying));
            }
            Op::Length => {
                use shaderlift_ir::ResourceKind::{Private, Shared, Uniform};
                match (self.interface.resources[index].kind, self.bindings.locals[index]) {
                    (Uniform { words } | Shared { words } | Private { words }, _) => {
                        put!(self, "MOV.U32 {result}, {words}")
                    }
                    (_, Some(local)) => put!(self, "MOV.U32 {result}, program.local[{local}].x"),
                    _ => return Err(self.unexpected(value)),
                }
            }
            Op::Builtin => match attribute(Builtin::ALL[index]) {
                Some((Stage::Fragment, name, _)) if Builtin::ALL[index] == Builtin::FrontFacing => {
                    put!(self, "SGT.F32 T.x, {name}, 0.0");
                    put!(self, "SNE.U32 {result}, T.x, 0");
                }
                Some((stage, name, kind)) if stage == self.stage => put!(self, "MOV.{kind} {result}, {name}"),
                None if self.interface.subgroup_size.is_some() => {
                    return Err(lacks("subgroups of a known size"));
                }
                _ => return Err(self.unexpected(value)),
            },
            _ => return Err(self.unexpected(value)),
        }
        Ok(None)
    }

    fn clear_outputs(&mut self) -> Result<(), Diagnostic> {
        let position = (self.stage == Stage::Vertex).then_some(Output::Position { component: 0 });
        let mut cleared = BTreeSet::new();
        for &output in position.iter().chain(&self.interface.outputs) {
            let (port, _, kind) = port(output).ok_or_else(|| lacks("cull distances"))?;
            self.options.extend(match output {
                Output::Layer | Output::ViewportIndex => Some("NV_viewport_array2"),
                Output::Color { .. } => Some("ARB_draw_buffers"),
                _ => None,
            });
            if cleared.insert(port) {
                put!(self, "MOV.{kind} {port}, 0");
            }
        }
        Ok(())
    }

    pub(super) fn output(&mut self, inst: Inst) {
        if let Some((port, component, kind)) = port(self.interface.outputs[usize::from(inst.imm)]) {
            let source = self.read(inst.args[1], kind);
            put!(self, "MOV.{kind} {port}.{}, {source}", COMPONENTS[usize::from(component)]);
        }
    }

    /// `DDX` and `DDY` may be fine or coarse, so this shuffles. The bits 8 to 12 of a shuffle's mask
    /// say which bits of the source thread's number are this thread's own.
    pub(super) fn derivative(&mut self, value: Value) -> Result<(), Diagnostic> {
        if self.stage != Stage::Fragment {
            return Err(self.unexpected(value));
        }
        let (inst, result) = (self.function.inst(value), self.registers.of(value));
        let (step, mask) = match Derivative::ALL[usize::from(inst.imm)] {
            Derivative::FineX => (1, 0x1e1f),
            Derivative::FineY => (2, 0x1d1f),
            Derivative::CoarseX => (1, 0x1c1f),
            Derivative::CoarseY => (2, 0x1c1f),
        };
        self.options.extend(["NV_shader_thread_group", "NV_shader_thread_shuffle"]);
        let x = self.read(inst.args[0], U32);
        put!(self, "SHFIDX.U T.xy, {x}, 0, {mask:#x}");
        put!(self, "SHFIDX.U A.xy, {x}, {step}, {mask:#x}");
        put!(self, "SUB.F32.PREC {result}, A.y, T.y");
        Ok(())
    }
}
