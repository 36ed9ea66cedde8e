//! A fragment shader's inputs and results.
//!
//! The hardware interpolates value / w, and the code multiplies by w. A host interpolates the value
//! itself, so an input is lifted as value × (1 / w), and the two factors are cancelled afterwards.

use shaderlift_ir::{
    Builtin, Function, Interpolation, Op, Output, SampleType, Sampling, Value, rewrite_only,
};

use super::raster::Links;
use super::write_output;
use crate::attribute::{self, AttributeSet};
use crate::isa::Register;
use crate::lift::{Lifter, Place, Space, Surface};
use crate::setup::{Modes, Setup};

const WINDOW_POSITION: [Builtin; 4] = [Builtin::FragX, Builtin::FragY, Builtin::FragZ, Builtin::FragW];

/// What a fragment shader leaves in its registers.
#[derive(Clone, Debug, Default)]
pub(crate) struct Targets {
    /// For each target, a bit for each component that is written, and their type.
    pub colors: Vec<(u32, SampleType)>,
    pub sample_mask: bool,
    pub depth: bool,
    pub early_tests: bool,
}

pub(crate) struct Fragment {
    targets: Targets,
    inputs: AttributeSet,
    modes: Modes,
    /// Whether the stage before writes the primitive's number, in place of the rasteriser.
    is_given_primitive: bool,
    pub links: Links,
}

impl Fragment {
    pub fn new(setup: &Setup, targets: &Targets, is_linked: bool, is_given_primitive: bool) -> Self {
        let Setup { inputs, modes, .. } = *setup;
        Fragment {
            targets: targets.clone(),
            inputs,
            modes,
            is_given_primitive,
            links: Links::new(inputs, is_linked),
        }
    }

    pub fn without_outputs(modes: Modes) -> Self {
        let (targets, inputs, links) = Default::default();
        Fragment { targets, inputs, modes, is_given_primitive: false, links }
    }
}

impl Surface for Fragment {
    fn start(&mut self, l: &mut Lifter) -> Value {
        l.interface.group = 1;
        l.interface.early_fragment_tests = self.targets.early_tests;
        Value::TRUE
    }

    fn reach(&self, _: Space) -> AttributeSet {
        self.inputs
            - AttributeSet::of(0..attribute::GENERIC.start)
            - AttributeSet::of(attribute::POINT_COORDINATES)
    }

    fn load(&mut self, l: &mut Lifter, place: Place) -> Option<Value> {
        let is_interpolated =
            self.modes.of(place.address) != Interpolation::Flat && place.address != attribute::FRONT_FACING;
        if place.space != Space::Input || is_interpolated {
            return None;
        }
        self.interpolate(l, place.address, Sampling::Center)
    }

    fn interpolate(&mut self, l: &mut Lifter, address: u32, sampling: Sampling) -> Option<Value> {
        let b = &mut l.b;
        if let Some(&axis) = WINDOW_POSITION.get(address.wrapping_sub(attribute::POSITION) as usize / 4) {
            return Some(b.builtin(axis));
        }
        match address {
            attribute::FRONT_FACING => {
                let is_front = b.builtin(Builtin::FrontFacing);
                return Some(b.select(is_front, Value::ONES, Value::ZERO));
            }
            attribute::PRIMITIVE_ID if !self.is_given_primitive => {
                return Some(b.builtin(Builtin::PrimitiveIndex));
            }
            _ if attribute::POINT_COORDINATES.contains(&address) => return None,
            _ => {}
        }
        let interpolation = self.modes.of(address);
        let sampling = if interpolation == Interpolation::Flat { Sampling::Center } else { sampling };
        let index = self.links.add(address, interpolation, sampling);
        let value = b.input(Op::Varying, index as u16);
        if interpolation != Interpolation::Perspective {
            return Some(value);
        }
        let inverse_w = b.builtin(Builtin::FragW);
        Some(b.fmul(value, inverse_w))
    }

    /// A target with any component has four registers. The depth's follows the sample mask's,
    /// whether or not that is written.
    fn finish(&mut self, l: &mut Lifter) {
        let mut next = Register(0);
        for (location, &(mask, sample_type)) in
            (0..).zip(&self.targets.colors).filter(|(_, color)| color.0 != 0)
        {
            for component in (0..4).filter(|component| mask >> component & 1 != 0) {
                let value = l.read(next.plus(component));
                write_output(l, Output::Color { location, component, sample_type }, value);
            }
            next = next.plus(4);
        }
        let rest = [(self.targets.sample_mask, Output::SampleMask), (self.targets.depth, Output::Depth)];
        for (place, (_, output)) in (0..).zip(rest).filter(|(_, (is_written, _))| *is_written) {
            let value = l.read(next.plus(place));
            write_output(l, output, value);
        }
    }
}

/// Turns value × (1 / w) × w back into the value. It leaves dead code.
pub(crate) fn cancel_w(function: &mut Function) {
    let is_w = |f: &Function, value: Value| {
        f.matches(value, Op::FDiv).is_some_and(|[one, inverse, _]| {
            f.word(one) == Some(1f32.to_bits()) && f.is_builtin(inverse, Builtin::FragW)
        })
    };
    let undivided = |f: &Function, value: Value| {
        let [x, y, _] = f.matches(value, Op::FMul)?;
        let mut orders = [(x, y), (y, x)].into_iter();
        Some(
            orders
                .find(|&(input, inverse)| {
                    f.op(input) == Op::Varying && f.is_builtin(inverse, Builtin::FragW)
                })?
                .0,
        )
    };
    rewrite_only(function, &[Op::FMul, Op::FFma], |b, value| {
        let (f, inst) = (&*b.function, b.function.inst(value));

        let [x, y, addend] = inst.args;
        let input =
            [(x, y), (y, x)].into_iter().find_map(|(raw, w)| undivided(f, raw).filter(|_| is_w(f, w)))?;
        Some(if inst.op == Op::FMul { input } else { b.fadd(input, addend) })
    });
}
