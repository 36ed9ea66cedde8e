//! Float idioms: sines of turns, scaled cube coordinates, and operations that change nothing.

use std::f32::consts::TAU;

use shaderlift_ir::{Function, ImageOp, Interface, Lod, Op, ResourceKind, Shape, Type, Value};

use super::patterns::Patterns;
use super::values::Rules;

pub(super) fn tidy_float(rules: &mut Rules, value: Value) -> Option<Value> {
    let function = &*rules.b.function;
    let inst = function.inst(value);
    let [x, y, _] = inst.args;
    if inst.ty != Type::B32 {
        return None;
    }
    match inst.op {
        Op::Sin | Op::Cos => {
            let angle = radians(rules, x)?;
            Some(rules.b.pure(inst.op, &[angle]))
        }
        Op::FAdd if x == y => {
            let two = rules.b.f32(2.0);
            Some(rules.b.fmul(x, two))
        }
        // Adding zero turns -0 into +0, which `sign` relies on.
        Op::FAdd => {
            let is_idle =
                |&(x, y): &(Value, Value)| float(function, y) == Some(0.0) && is_natural(function, x, 4);
            function.commuted(value, Op::FAdd).find(is_idle).map(|(x, _)| x)
        }
        Op::FMul => scaled(function, value).filter(|&(_, factor)| factor == 1.0).map(|(x, _)| x),
        Op::FAbs => is_natural(function, x, 4).then_some(x),
        Op::Select => plain_product(function, value),
        _ => None,
    }
}

fn float(function: &Function, value: Value) -> Option<f32> {
    function.word(value).map(f32::from_bits)
}

/// The other operand of a product with a constant, and the constant.
fn scaled(function: &Function, value: Value) -> Option<(Value, f32)> {
    function.commuted(value, Op::FMul).find_map(|(x, factor)| Some((x, float(function, factor)?)))
}

/// Whether a float is never below zero.
fn is_natural(function: &Function, value: Value, depth: u32) -> bool {
    let inst = function.inst(value);
    let [x, y, z] = inst.args;
    let natural = |operand: Value| depth > 0 && is_natural(function, operand, depth - 1);
    match inst.op {
        Op::Const => x.0 <= f32::INFINITY.to_bits(),
        Op::FAbs | Op::FSaturate | Op::Exp2 | Op::UToF => true,
        Op::FMul => x == y || natural(x) && natural(y),
        Op::FFma => (x == y || natural(x) && natural(y)) && natural(z),
        Op::FAdd => natural(x) && natural(y),
        Op::FMax => [x, y].iter().any(|&limit| function.op(limit) == Op::Const && natural(limit)),
        _ => false,
    }
}

/// A legacy product is zero if either factor is. With a finite constant, so is any product.
fn plain_product(function: &Function, value: Value) -> Option<Value> {
    let [is_zero, zero, product] = function.matches(value, Op::Select)?;
    let (x, factor) = scaled(function, product)?;
    (zero == Value::ZERO && factor.is_finite() && function.other(is_zero, Op::FEq, x)? == Value::ZERO)
        .then_some(product)
}

/// The angle whose turns, less the whole ones, `angle` converts back to radians.
fn radians(rules: &mut Rules, angle: Value) -> Option<Value> {
    let function = &*rules.b.function;
    let (mut turns, TAU) = scaled(function, angle)? else { return None };
    while let Some((whole, rounded)) = function.binary(turns, Op::FSub)
        && matches!(function.op(rounded), Op::RoundEven | Op::Floor)
        && function.operands(rounded) == [whole]
    {
        turns = whole;
    }
    // Turns that the author counted are exact, and would not stay so as radians.
    let (x, factor, phase) = match function.matches(turns, Op::FFma) {
        Some([x, factor, phase]) => {
            let (x, factor) = if function.op(x) == Op::Const { (factor, x) } else { (x, factor) };
            (x, float(function, factor)?, Some(float(function, phase)?))
        }
        None => scaled(function, turns).map(|(x, factor)| (x, factor, None))?,
    };
    let (factor, phase) =
        (rules.b.f32(in_radians(factor)), phase.map(|phase| rules.b.f32(in_radians(phase))));
    Some(match phase {
        Some(phase) => rules.b.ffma(x, factor, phase),
        None => rules.b.fmul(x, factor),
    })
}

/// Of the floats that a compiler may have divided by 2π to get `turns`, the shortest to write.
fn in_radians(turns: f32) -> f32 {
    let nearest = (f64::from(turns) * std::f64::consts::TAU) as f32;
    let candidates = [nearest, nearest.next_up(), nearest.next_down()];
    let is_source = |&radians: &f32| radians == nearest || radians * TAU.recip() == turns;
    candidates
        .into_iter()
        .filter(is_source)
        .min_by_key(|radians| radians.to_string().len())
        .unwrap_or(nearest)
}

/// Samples a cube by the direction itself, where the guest first divides it by its largest part.
pub(super) fn unscale_cube(function: &mut Function, interface: &Interface, read: Value) -> Option<()> {
    (function.op(read) == Op::ImageRead).then_some(())?;
    let access = interface.image_accesses[function.inst(read).aux() as usize];
    let ResourceKind::Texture { shape: Shape::Cube | Shape::CubeArray, .. } =
        interface.resources[usize::from(access.image)].kind
    else {
        return None;
    };
    let takes_direction = matches!(access.op, ImageOp::Gather { .. })
        || matches!(access.op, ImageOp::Sample { lod, .. } if lod != Lod::Gradients);
    let &[_, x, y, z, ..] = function.operands(read).iter().as_slice() else { return None };
    let direction = function.commuted(x, Op::FMul).find_map(|(first, scale)| {
        let direction = [first, function.other(y, Op::FMul, scale)?, function.other(z, Op::FMul, scale)?];
        let (one, largest) = function.binary(scale, Op::FDiv)?;
        let (two, third) =
            function.commuted(largest, Op::FMax).find(|&(two, _)| function.op(two) == Op::FMax)?;
        let (a, b) = function.binary(two, Op::FMax)?;
        let are_magnitudes = [a, b, third].iter().all(|&part| function.op(part) == Op::FAbs);
        (takes_direction && are_magnitudes && float(function, one)? == 1.0).then_some(direction)
    })?;
    function.operands_mut(read)[1..4].copy_from_slice(&direction);
    Some(())
}
