//! Turns P0 + i × P10 + j × P20 back into the host's interpolated inputs.
//!
//! The pair of VGPRs that i and j come from gives the qualifiers. An attribute is affine in them, so
//! where the code moves the sample point, as in `i + dx × ddx(i)`, the same is done to the attribute.

use rustc_hash::{FxHashMap, FxHashSet};
use shaderlift_ir::{
    Builder, Code, Diagnostic, Function, Inst, Interpolation, Op, Sampling, Type, Value, Varying,
    remove_dead_code, rewrite, rewrite_only,
};

use smallvec::SmallVec;

use super::PixelInput;
use super::routes::{Route, Routes};
use crate::lift::{Channel, Parameter, Register, Term};

const MAX_LOCATIONS: u8 = 32;
/// How many operations are followed from one interpolation.
const BUDGET: u32 = 96;
/// In a set of barycentrics: the value mixes in other pixels'. Below it, bit 2n is the i of
/// `PixelInput` n, and bit 2n + 1 its j.
const MOVED: u16 = 1 << 15;

/// One component that a pixel shader reads, and the export that it comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Link {
    pub attribute: u8,
    pub parameter: u8,
    /// As in [`Channel::half`].
    pub half: Option<u8>,
    pub varying: Varying,
    /// Whether the primitive's own thread exports it, and not a vertex's.
    pub belongs_to_primitive: bool,
}

/// Requires a simplified function whose only arguments are barycentrics. Link n is input n.
pub(super) fn recover(
    function: &mut Function,
    inputs: &[PixelInput],
    routes: &Routes,
) -> Result<Vec<Link>, Diagnostic> {
    let read = function.inputs().iter().filter_map(|&value| Parameter::of(function, value));
    let reserved = read.fold(0, |set: u64, parameter| set | 1 << parameter.channel.attribute);
    let mut recovery = Recovery {
        carried: carried_barycentrics(function, inputs),
        varyings: Varyings { routes, reserved, locations: Vec::new(), links: Vec::new() },
        budget: 0,
    };
    recovery.replace_interpolations(function)?;
    remove_dead_code(function);
    refuse_leftovers(function)?;
    let mut varyings = recovery.varyings;
    let is_left = |function: &Function, value: Value| {
        function.op(value) == Op::Argument || Parameter::of(function, value).is_some()
    };
    if function.inputs().iter().any(|&value| is_left(function, value)) {
        rewrite(function, |b, value| match Parameter::of(b.function, value) {
            Some(Parameter { channel, .. }) => {
                Some(varyings.read(b, channel, Interpolation::Flat, Sampling::Center))
            }
            None => is_left(b.function, value).then(|| b.function.undef(Type::B32)),
        });
        remove_dead_code(function);
    }
    if varyings.links.iter().any(|link| link.varying.location >= MAX_LOCATIONS) {
        let message = format!("the shader's inputs need more than {MAX_LOCATIONS} locations");
        return Err(
            Diagnostic::error(Code::LimitExceeded, message).help("bring a shader with fewer attributes")
        );
    }
    Ok(varyings.links)
}

/// The channel, the coordinate and the addend of a multiplication by `term`.
fn step(function: &Function, value: Value, term: Term) -> Option<(Channel, Value, Value)> {
    let [slope, coordinate, addend] = function.matches(value, Op::FFma)?;
    let slope = Parameter::of(function, slope).filter(|slope| slope.term == term)?;
    Some((slope.channel, coordinate, addend))
}

/// The values that a select or a phi chooses among.
fn choices(function: &Function, value: Value) -> &[Value] {
    match function.op(value) {
        Op::Select => &function.operands(value)[1..],
        Op::Phi => function.operands(value),
        _ => &[],
    }
}

/// For each value, the barycentrics that it may be a copy of, or be moved from.
///
/// A VGPR that is reused keeps a barycentric in its inactive lanes, so a set may hold too much.
fn carried_barycentrics(function: &Function, inputs: &[PixelInput]) -> Vec<u16> {
    let mut carried = vec![0; function.value_count()];
    for &value in function.inputs().iter().filter(|&&value| function.op(value) == Op::Argument) {
        if let Register::Vgpr(number) = Register::from_variable(function.inst(value).aux())
            && let Some((input, axis)) = PixelInput::in_vgpr(inputs, number)
            && input.qualifiers().is_some()
        {
            carried[value.index()] = 1 << (2 * input as usize + axis);
        }
    }
    let has_loop = function.block_ids().any(|block| function.block(block).is_header(block));
    // Blocks are in an order in which each sweep settles one more level of loops.
    for _ in 0..=shaderlift_ir::cfg::MAX_LOOP_DEPTH {
        let mut changed = false;
        for &value in function.blocks.iter().flat_map(|block| block.phis.iter().chain(&block.insts)) {
            let union = |values: &[Value]| values.iter().fold(0, |set, value| set | carried[value.index()]);
            let set = match function.op(value) {
                Op::QuadSwizzle | Op::Derivative => match union(function.operands(value)) {
                    0 => 0,
                    set => set | MOVED,
                },
                Op::FFma if Parameter::of(function, function.operands(value)[0]).is_some() => 0,
                Op::FAdd | Op::FSub | Op::FMul | Op::FFma | Op::FNeg => match union(function.operands(value))
                {
                    ..MOVED => 0,
                    set => set,
                },
                _ => union(choices(function, value)),
            };
            changed |= std::mem::replace(&mut carried[value.index()], set) != set;
        }
        if !changed || !has_loop {
            break;
        }
    }
    carried
}

/// The first steps that may give the addend of a second step.
fn first_steps(function: &Function, channel: Channel, addend: Value) -> SmallVec<[Value; 4]> {
    let (mut found, mut seen) = (SmallVec::new(), FxHashSet::default());
    let mut work = SmallVec::<[Value; 4]>::from_slice(&[addend]);
    while let Some(value) = work.pop().filter(|_| seen.len() < BUDGET as usize) {
        if step(function, value, Term::P10).is_some_and(|first| first.0 == channel) {
            found.push(value);
        } else if seen.insert(value) {
            work.extend(choices(function, value).iter().rev().copied());
        }
    }
    found
}

fn custom_interpolation(what: &str, offset: u32) -> Diagnostic {
    Diagnostic::error(
        Code::UnsupportedInstruction,
        format!("{what}, and hosts give only interpolated values"),
    )
    .at(offset)
    .help("check the fact `pixel-inputs`; custom interpolation is not translated")
}

/// Refuses the slopes and the barycentrics that are used as numbers.
fn refuse_leftovers(function: &Function) -> Result<(), Diagnostic> {
    let is_slope =
        |value: Value| Parameter::of(function, value).is_some_and(|parameter| parameter.term != Term::P0);
    if !function.inputs().iter().any(|&input| is_slope(input) || function.op(input) == Op::Argument) {
        return Ok(());
    }
    for &value in function.blocks.iter().flat_map(|block| block.phis.iter().chain(&block.insts)) {
        // Bitwise operations keep the stale half of a register that gets a 16-bit result.
        let only_carries = matches!(function.op(value), Op::Select | Op::Phi | Op::And | Op::Or);
        for &operand in function.operands(value) {
            if is_slope(operand) {
                let what = "the shader reads an attribute's values at the vertices";
                return Err(custom_interpolation(what, function.offset(value)));
            }
            if function.op(operand) == Op::Argument && !only_carries {
                return Err(custom_interpolation(
                    "the shader computes with a barycentric",
                    function.offset(value),
                ));
            }
        }
    }
    Ok(())
}

struct Recovery<'a> {
    carried: Vec<u16>,
    varyings: Varyings<'a>,
    budget: u32,
}

impl Recovery<'_> {
    fn replace_interpolations(&mut self, function: &mut Function) -> Result<(), Diagnostic> {
        let mut first_of =
            FxHashMap::with_capacity_and_hasher(function.inputs().len() / 2, Default::default());
        let mut is_first = vec![false; function.value_count()];
        for value in function.find_all(&[Op::FFma]) {
            if let Some((channel, _, addend)) = step(function, value, Term::P20) {
                let found = first_steps(function, channel, addend);
                first_of.extend(found.first().map(|&first| (value, first)));
                found.iter().for_each(|first| is_first[first.index()] = true);
            }
        }
        let mut fault = None;
        rewrite_only(function, &[Op::FFma], |b, value| {
            if is_first[value.index()] {
                return Some(b.function.undef(Type::B32));
            }
            let (channel, j, _) = step(b.function, value, Term::P20)?;
            let (_, i, _) = step(b.function, *first_of.get(&value)?, Term::P10)?;
            self.budget = BUDGET;
            let interpolated = self.at(b, channel, i, j).filter(|&(_, weight)| weight == 1);
            if interpolated.is_none() {
                fault.get_or_insert(custom_interpolation(
                    "these are not the barycentrics of a pixel",
                    b.offset,
                ));
            }
            Some(interpolated?.0)
        });
        fault.map_or(Ok(()), Err)
    }

    fn carried(&self, value: Value) -> u16 {
        self.carried.get(value.index()).copied().unwrap_or(0)
    }

    /// Does to the attribute what was done to both barycentrics. Also gives the sum of the weights of
    /// the samples in the result, which is 1 for a point and 0 for a difference.
    fn at(&mut self, b: &mut Builder, channel: Channel, i: Value, j: Value) -> Option<(Value, i32)> {
        self.budget = self.budget.checked_sub(1)?;
        let (from_i, from_j) = (self.carried(i), self.carried(j));
        // Bit 2n for each pair n of which `i` may be the i, and `j` the j.
        let pairs = from_i & from_j >> 1 & 0x1555;
        if (from_i | from_j) & MOVED == 0 && pairs.is_power_of_two() {
            let (interpolation, sampling) = PixelInput::ALL[pairs.ilog2() as usize / 2].qualifiers()?;
            return Some((self.varyings.read(b, channel, interpolation, sampling), 1));
        }
        let (first, second) = (b.function.inst(i), b.function.inst(j));
        if pairs == 0 || (first.op, first.imm) != (second.op, second.imm) {
            return None;
        }
        let [x, y, z] = [0, 1, 2].map(|index| (first.args[index], second.args[index]));
        let mut of = |b: &mut Builder, (i, j): (Value, Value)| self.at(b, channel, i, j);
        match first.op {
            Op::Select if x.0 == x.1 => {
                let (accept, reject) = (of(b, y)?, of(b, z)?);
                (accept.1 == reject.1).then(|| (b.select(x.0, accept.0, reject.0), accept.1))
            }
            Op::QuadSwizzle | Op::Derivative | Op::FNeg => {
                let (operand, weight) = of(b, x)?;
                let weight = match first.op {
                    Op::Derivative => 0,
                    Op::FNeg => -weight,
                    _ => weight,
                };
                Some((b.push(Inst::new(first.op, Type::B32, first.imm, &[operand])), weight))
            }
            Op::FAdd | Op::FSub => {
                let (left, right) = (of(b, x)?, of(b, y)?);
                let weight = if first.op == Op::FAdd { left.1 + right.1 } else { left.1 - right.1 };
                Some((b.pure(first.op, &[left.0, right.0]), weight))
            }
            Op::FMul | Op::FFma => {
                let (factor, scaled) = if x.0 == x.1 { (x, y) } else { (y, x) };
                let (difference, _) =
                    of(b, scaled).filter(|&(_, weight)| weight == 0 && factor.0 == factor.1)?;
                if first.op == Op::FMul {
                    return Some((b.fmul(difference, factor.0), 0));
                }
                let (addend, weight) = of(b, z)?;
                Some((b.ffma(difference, factor.0, addend), weight))
            }
            _ => None,
        }
    }
}

/// An attribute, one of its halves or none, and how it is interpolated.
type LocationKey = (u8, Option<u8>, Interpolation, Sampling);

/// Gives a location to each way in which an attribute is read.
struct Varyings<'a> {
    routes: &'a Routes,
    /// A bit for each attribute that is read.
    reserved: u64,
    locations: Vec<(LocationKey, u8)>,
    links: Vec<Link>,
}

impl Varyings<'_> {
    fn read(
        &mut self,
        b: &mut Builder,
        channel: Channel,
        interpolation: Interpolation,
        sampling: Sampling,
    ) -> Value {
        let Channel { attribute, component, half } = channel;
        let parameter = match self.routes.of(attribute) {
            Route::Parameter(parameter) => parameter,
            Route::Default(choice) => {
                // One bit for w, and one for the other components.
                let is_one = choice >> u8::from(component != 3) & 1 != 0;
                return b.f32(if is_one { 1.0 } else { 0.0 });
            }
        };
        let (belongs_to_primitive, is_flat) =
            (self.routes.belongs_to_primitive(attribute), self.routes.is_flat(attribute));
        let (interpolation, sampling) =
            if is_flat { (Interpolation::Flat, Sampling::Center) } else { (interpolation, sampling) };
        let location = self.location((attribute, half, interpolation, sampling));
        let link = Link {
            attribute,
            parameter,
            half,
            belongs_to_primitive,
            varying: Varying { location, component, interpolation, sampling },
        };
        let index = self.links.iter().position(|&known| known == link).unwrap_or_else(|| {
            self.links.push(link);
            self.links.len() - 1
        });
        b.input(Op::Varying, index as u16)
    }

    /// A linked pair packs its locations. Alone, an attribute's first use takes its own number.
    fn location(&mut self, key: LocationKey) -> u8 {
        if let Some(&(_, location)) = self.locations.iter().find(|known| known.0 == key) {
            return location;
        }
        let is_free = |location: u8| self.locations.iter().all(|known| known.1 != location);
        let is_alone = !self.routes.is_linked;
        let is_spare =
            |&location: &u8| is_free(location) && !(is_alone && self.reserved >> location & 1 != 0);
        let location = if is_alone && is_free(key.0) {
            key.0
        } else {
            (0..MAX_LOCATIONS).find(is_spare).unwrap_or(MAX_LOCATIONS)
        };
        self.locations.push((key, location));
        location
    }
}
