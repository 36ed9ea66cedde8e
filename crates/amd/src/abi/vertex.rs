//! What a vertex wave starts with, and where positions and parameters go.
//!
//! An NGG shader is given a group of one full wave. EXEC then folds to true, and what is left once
//! the allocation and the primitive's export are dropped is the work of one vertex in each lane.

use shaderlift_input::{Facts, Finding};
use shaderlift_ir::{
    Builder, Builtin, Diagnostic, Function, Interface, Interpolation, Op, Output, Program, Sampling, Stage,
    Type, Value, Varying,
};

use shaderlift_stages::{Assembly, position_unless_absent};

use super::registers::Registers;
use super::{
    Evidence, Link, Outputs, Start, Surface, decide_user_sgprs, fact_names, start_of_merged_sgpr,
    stray_export,
};
use crate::isa::Target;
use crate::lift::{Message, Register, Slot};

fact_names! {
    /// What the position exports after the first may hold, in the hardware's order.
    PositionPart {
        /// These three share one vector.
        PointSize = "point-size",
        Layer = "layer",
        Viewport = "viewport",
        /// Each takes the next component of the vectors that follow.
        Clip = "clip",
        Cull = "cull",
        Unused = "unused",
    }
}

impl PositionPart {
    fn is_distance(self) -> bool {
        self >= Self::Clip
    }

    /// From `PA_CL_VS_OUT_CNTL`.
    fn from_register(word: u32) -> Vec<Self> {
        let bit = |number: u32| word >> number & 1 != 0;
        let mut parts = Vec::new();
        if bit(21) {
            let flagged = [(Self::PointSize, 16), (Self::Layer, 18), (Self::Viewport, 19)];
            parts.extend(flagged.into_iter().filter(|&(_, flag)| bit(flag)).map(|(part, _)| part));
            // The vector takes its place even if nothing is read from it.
            parts.extend(parts.is_empty().then_some(Self::PointSize));
        }
        let distance = |index: u32| match (bit(index), bit(8 + index)) {
            (true, _) => Self::Clip,
            (_, true) => Self::Cull,
            _ => Self::Unused,
        };
        parts.extend((0..8).filter(|index| bit(22 + index / 4)).map(distance));
        while parts.pop_if(|part| *part == Self::Unused).is_some() {}
        parts
    }
}

/// What the code shows.
pub(crate) struct Findings {
    pub user_sgprs: Finding<u32>,
    pub position_parts: Finding<Vec<PositionPart>>,
}

#[derive(Clone, Debug)]
pub(crate) struct Vertex {
    pub ngg: bool,
    pub user_sgprs: u8,
    position_parts: Vec<PositionPart>,
    flat_parameters: Vec<u32>,
}

impl Vertex {
    /// A shader that `is_alone` has no pixel shader to say how its parameters are interpolated.
    pub fn decide(
        facts: &mut Facts,
        evidence: Evidence<Findings>,
        ngg: bool,
        is_alone: bool,
    ) -> Result<Self, Diagnostic> {
        let none = || Finding::assumed(Vec::new(), "only the pixel shader says which are flat");
        let flat_parameters = is_alone.then(|| facts.decide("flat-parameters", none()));
        let stated_parts = |from: Registers| from.finding("PA_CL_VS_OUT_CNTL", PositionPart::from_register);
        Ok(Vertex {
            flat_parameters: flat_parameters.transpose()?.unwrap_or_default(),
            ngg,
            user_sgprs: decide_user_sgprs(
                facts,
                evidence.find(Registers::user_sgprs, |code| &code.user_sgprs),
            )?,
            position_parts: facts
                .decide("position-exports", evidence.find(stated_parts, |code| &code.position_parts))?,
        })
    }

    fn first_vgpr(&self) -> u8 {
        if self.ngg { 5 } else { 0 }
    }

    /// As a host vertex shader.
    pub(super) fn start_of(&self, register: Register, lanes: u32) -> Start {
        match (self.ngg, register) {
            // The group's vertices and primitives; then the wave's, and the count of waves.
            (true, Register::Sgpr(2)) => Start::Constant(lanes << 12 | lanes << 22),
            (true, Register::Sgpr(3)) => Start::Constant(lanes | lanes << 8 | 1 << 28),
            (true, Register::Sgpr(4)) => Start::Built,
            (true, Register::Sgpr(number)) => start_of_merged_sgpr(number, self.user_sgprs),
            (false, Register::Sgpr(number)) => match number.checked_sub(self.user_sgprs) {
                None => Start::Input(Op::UserData, number.into()),
                Some(1) => Start::Built,
                // The scratch offset comes last.
                Some(0 | 2) => Start::ZERO,
                Some(_) => Start::Anything,
            },
            (_, Register::Vgpr(number)) if (self.first_vgpr()..self.first_vgpr() + 4).contains(&number) => {
                Start::Built
            }
            _ => Start::Anything,
        }
    }

    /// With no `links`, parameter n goes to location n.
    pub fn exports<'a>(&'a self, links: Option<&'a [Link]>) -> VertexExports<'a> {
        let mut outputs = Outputs::default();
        for component in 0..4 {
            outputs.declare(Output::Position { component });
        }
        for link in links.unwrap_or_default() {
            outputs.declare(Output::Varying(link.varying));
        }
        VertexExports {
            outputs,
            position_parts: &self.position_parts,
            links,
            flat_parameters: &self.flat_parameters,
        }
    }

    /// Makes a host vertex shader. `interface` has the resources that `feed` reads.
    pub fn program(
        &self,
        mut function: Box<Function>,
        mut interface: Interface,
        links: Option<&[Link]>,
        feed: impl Fn(&mut Builder) -> VertexInputs,
    ) -> Result<Program, Diagnostic> {
        let inputs = VertexInputs { exists: Value::TRUE, words: [Value::ZERO; 4], off_chip: None };
        let mut surface = VertexSurface { vertex: self, exports: self.exports(links), feed, inputs };
        super::bind_leaving_dead_code(&mut function, &mut surface)?;
        interface.outputs = surface.exports.outputs.list;
        Ok(Program { stage: Stage::Vertex, function, interface })
    }
}

/// What one vertex starts with.
#[derive(Clone, Copy)]
pub(crate) struct VertexInputs {
    /// False where the host draws a vertex that the guest does not have.
    pub exists: Value,
    /// Its index, an unused word, its primitive and its instance; or u, v, and its patch's two numbers.
    pub words: [Value; 4],
    /// For an evaluation shader.
    pub off_chip: Option<Value>,
}

impl VertexInputs {
    /// `numbered` tells how vertices make primitives, if each is to be told its primitive's number.
    pub fn of_draw(b: &mut Builder, numbered: Option<Assembly>) -> Self {
        let (index, unused) = (b.builtin(Builtin::VertexIndex), b.function.undef(Type::B32));
        let primitive = numbered.map_or(unused, |assembly| assembly.provoked_by(b, index));
        let words = [index, unused, primitive, b.builtin(Builtin::InstanceIndex)];
        VertexInputs { exists: Value::TRUE, words, off_chip: None }
    }
}

/// Turns position and parameter exports into the outputs of a host vertex shader.
pub(crate) struct VertexExports<'a> {
    pub outputs: Outputs,
    position_parts: &'a [PositionPart],
    links: Option<&'a [Link]>,
    flat_parameters: &'a [u32],
}

impl VertexExports<'_> {
    pub fn export(
        &mut self,
        b: &mut Builder,
        slot: Slot,
        guard: Value,
        value: Value,
    ) -> Result<(), Diagnostic> {
        match slot {
            Slot::Export { target: Target::Pos(vector), component, compressed: false } => {
                self.position(b, vector, component, guard, value);
            }
            Slot::Export { target: Target::Param(parameter), component, compressed: false } => {
                self.parameter(b, parameter, component, guard, value);
            }
            _ => return Err(stray_export()),
        }
        Ok(())
    }

    /// Writes one component of `pos0` to `pos4`.
    fn position(&mut self, b: &mut Builder, vector: u8, component: u8, guard: Value, value: Value) {
        let parts = self.position_parts;
        let has_misc = parts.iter().any(|part| !part.is_distance());
        if vector == 0 {
            self.outputs.write(b, Output::Position { component }, guard, value);
        } else if vector == 1 && has_misc {
            for part in parts {
                let (output, value) = match (part, component) {
                    (PositionPart::PointSize, 0) => (Output::PointSize, value),
                    (PositionPart::Layer, 2) => (Output::Layer, b.field(value, 0, 11)),
                    (PositionPart::Viewport, 2) => (Output::ViewportIndex, b.field(value, 16, 4)),
                    _ => continue,
                };
                self.outputs.write(b, output, guard, value);
            }
        } else {
            let position = usize::from(4 * (vector - 1 - u8::from(has_misc)) + component);
            let distances = || parts.iter().filter(|part| part.is_distance());
            let part = distances().nth(position);
            let index = distances().take(position).filter(|&earlier| Some(earlier) == part).count() as u8;
            match part {
                Some(PositionPart::Clip) => {
                    self.outputs.write(b, Output::ClipDistance { index }, guard, value)
                }
                Some(PositionPart::Cull) => {
                    self.outputs.write(b, Output::CullDistance { index }, guard, value)
                }
                _ => {}
            }
        }
    }

    /// Writes one component of a parameter, to each varying that the pixel shader reads it through.
    fn parameter(&mut self, b: &mut Builder, parameter: u8, component: u8, guard: Value, value: Value) {
        let Some(links) = self.links else {
            let is_flat = self.flat_parameters.contains(&parameter.into());
            let interpolation = if is_flat { Interpolation::Flat } else { Interpolation::Perspective };
            let varying =
                Varying { location: parameter, component, interpolation, sampling: Sampling::Center };
            return self.outputs.write(b, Output::Varying(varying), guard, value);
        };
        for link in
            links.iter().filter(|link| link.parameter == parameter && link.varying.component == component)
        {
            let passed = link.half.map_or(value, |half| {
                let bits = b.field(value, 16 * u32::from(half), 16);
                b.half_to_f(bits)
            });
            self.outputs.write(b, Output::Varying(link.varying), guard, passed);
        }
    }
}

struct VertexSurface<'a, Feed> {
    vertex: &'a Vertex,
    exports: VertexExports<'a>,
    feed: Feed,
    inputs: VertexInputs,
}

impl<Feed: Fn(&mut Builder) -> VertexInputs> Surface for VertexSurface<'_, Feed> {
    fn start(&mut self, b: &mut Builder) {
        self.inputs = (self.feed)(b);
    }

    fn entry(&mut self, b: &mut Builder, register: Register, _: Value) -> Option<Value> {
        let VertexInputs { words, off_chip, .. } = self.inputs;
        self.vertex.start_of(register, b.function.wave_size).value(b, |_| match register {
            Register::Vgpr(number) => Some(words[usize::from(number - self.vertex.first_vgpr())]),
            _ => off_chip,
        })
    }

    fn export(&mut self, b: &mut Builder, slot: Slot, guard: Value, value: Value) -> Result<(), Diagnostic> {
        let value = match slot {
            Slot::Export { target: Target::Prim, .. } | Slot::Message(Message::Allocate)
                if self.vertex.ngg =>
            {
                return Ok(());
            }
            Slot::Export { target: Target::Pos(0), component, .. } => {
                position_unless_absent(b, self.inputs.exists, component, value)
            }
            _ => value,
        };
        self.exports.export(b, slot, guard, value)
    }
}
