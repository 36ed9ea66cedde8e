//! The texture instructions: how their operands and results lie in registers.

use shaderlift_ir::Value;
use shaderlift_resources::image::{Access, Dim, Level, Operands, Operation};
use shaderlift_resources::window::Values;

use super::{Lifted, Lifter, Request, axes, bound_handle, dim, perform, unsupported};
use crate::isa::{Dimension, Instruction, Modifier, Opcode, Register};

/// The two groups of operands, as the registers that are read next.
struct Groups {
    next: [Register; 2],
    /// In a short form, how many operands the first group still has. The second has the rest.
    left: Option<usize>,
}

impl Groups {
    fn new(i: &Instruction, left: Option<usize>) -> Self {
        Groups { next: [i.a.register(), i.b.register()], left }
    }

    /// `group` is where the long forms have this operand.
    fn take(&mut self, l: &mut Lifter, group: usize) -> Value {
        let group = self.left.map_or(group, |left| usize::from(left == 0));
        self.left = self.left.map(|left| left.saturating_sub(1));
        let register = self.next[group];
        self.next[group] = register.plus(1);
        l.read(register)
    }
}

fn is_short(i: &Instruction) -> bool {
    matches!(i.opcode, Opcode::TEXS | Opcode::TLDS | Opcode::TLD4S)
}

fn is_array(i: &Instruction) -> bool {
    matches!(i.dimension, Dimension::Array1D | Dimension::Array2D | Dimension::ArrayCube)
}

fn describe(i: &Instruction) -> Option<Access> {
    use {Modifier::*, Opcode::*};
    let dim = match (if i.opcode == TLD4S { Dim::D2 } else { dim(i)? }, i.has(MS)) {
        (Dim::D2, true) => Dim::D2Msaa,
        (Dim::D2Array, true) => Dim::D2MsaaArray,
        (_, true) => return None,
        (dim, false) => dim,
    };
    let (operation, level) = match (i.opcode, i.mode) {
        (TLD | TLDS, _) if dim == Dim::Cube => return None,
        (TLD | TLDS, LL) => (Operation::Load, Level::Explicit),
        (TLD | TLDS, _) => (Operation::Load, Level::Zero),
        (TLD4 | TLD4S, _) if matches!(dim, Dim::D2 | Dim::D2Array | Dim::Cube) => {
            (Operation::Gather, Level::Zero)
        }
        (TLD4 | TLD4S, _) => return None,
        (TMML, _) => (Operation::QueryLevel, Level::Implicit),
        // Two groups cannot hold three gradients twice.
        (TXD, _) if axes(dim) == 3 => return None,
        (TXD, _) => (Operation::Sample, Level::Gradients),
        (_, LZ) => (Operation::Sample, Level::Zero),
        (_, LL | LLA) => (Operation::Sample, Level::Explicit),
        _ => (Operation::Sample, Level::Implicit),
    };
    let component = [R, G, B, A].iter().position(|&name| name == i.mode).unwrap_or(0);
    Some(Access {
        level,
        clamps_level: i.has(LC) && level != Level::Explicit,
        compares: i.has(DC),
        clamps_position: i.has(CL),
        dmask: if operation == Operation::Gather { 1 << component } else { 15 },
        ..Access::new(operation, dim)
    })
}

/// How many operands a short form has in its first group.
fn first_group(i: &Instruction, access: Access) -> usize {
    let has_level = access.level == Level::Explicit;
    let extras = [is_array(i), has_level, i.has(Modifier::AOFFI), i.has(Modifier::MS), access.compares];
    let count = axes(access.dim) + extras.into_iter().filter(|&has| has).count();
    if count <= 2 || i.opcode == Opcode::TLDS && is_array(i) { 1 } else { 2 }
}

fn unpack_offset(l: &mut Lifter, access: Access, word: Value, first: u32) -> [Value; 3] {
    let (step, width) = if access.operation == Operation::Gather { (8, 6) } else { (4, 4) };
    let count = if access.dim == Dim::Cube { 0 } else { axes(access.dim) };
    std::array::from_fn(|axis| {
        if axis < count { l.b.signed_field(word, first + step * axis as u32, width) } else { Value::ZERO }
    })
}

fn set_layer(l: &mut Lifter, access: Access, operands: &mut Operands<Value>, word: Value, width: u32) {
    let number = l.b.field(word, 0, width);
    let layer = if access.operation.has_sampler() { l.b.u_to_f(number) } else { number };
    if access.dim == Dim::Cube {
        operands.data[0] = layer;
    } else {
        operands.coordinates[2] = layer;
    }
}

/// The least level is 12 bits, of which 8 are a fraction.
fn least_level(l: &mut Lifter, word: Value, first: u32) -> Value {
    let fixed = l.b.field(word, first, 12);
    let (whole, scale) = (l.b.u_to_f(fixed), l.b.f32(1.0 / 256.0));
    l.b.fmul(whole, scale)
}

/// `TXD` has the handle, the coordinates and one word of small fields, and then the gradients.
fn read_with_gradients(
    l: &mut Lifter,
    i: &Instruction,
    access: Access,
    operands: &mut Operands<Value>,
) -> Value {
    let mut groups = Groups::new(i, None);
    let handle = if i.has(Modifier::BINDLESS) { groups.take(l, 0) } else { bound_handle(l, i.immediate) };
    for axis in 0..axes(access.dim) {
        operands.coordinates[axis] = groups.take(l, 0);
        for gradient in &mut operands.gradients {
            gradient[axis] = groups.take(l, 1);
        }
    }
    let (fields, layer_width) = (groups.take(l, 0), if access.clamps_level { 12 } else { 16 });
    if is_array(i) {
        set_layer(l, access, operands, fields, layer_width);
    }
    if i.has(Modifier::AOFFI) {
        operands.offset = unpack_offset(l, access, fields, layer_width);
    }
    if access.clamps_level {
        operands.level = least_level(l, fields, 20);
    }
    handle
}

/// Gives the handle, and the two words of `.PTP`.
fn read(
    l: &mut Lifter,
    i: &Instruction,
    access: Access,
    operands: &mut Operands<Value>,
) -> (Value, [Value; 2]) {
    use Modifier::*;
    let mut groups = Groups::new(i, is_short(i).then(|| first_group(i, access)));
    if is_array(i) || i.has(LC) {
        let word = groups.take(l, 0);
        if is_array(i) {
            set_layer(l, access, operands, word, 16);
        }
        if access.clamps_level {
            operands.level = least_level(l, word, 16);
        }
    }
    for axis in 0..axes(access.dim) {
        operands.coordinates[axis] = groups.take(l, 0);
    }
    let handle = if i.has(BINDLESS) { groups.take(l, 1) } else { bound_handle(l, i.immediate) };
    match i.mode {
        LL | LLA => operands.level = groups.take(l, 1),
        LB | LBA => operands.bias = groups.take(l, 1),
        _ => {}
    }
    if i.has(AOFFI) {
        let word = groups.take(l, 1);
        operands.offset = unpack_offset(l, access, word, 0);
    }
    let offsets = [(); 2].map(|()| if i.has(PTP) { groups.take(l, 1) } else { Value::ZERO });
    if i.has(MS) {
        operands.level = groups.take(l, 1);
    }
    if access.compares {
        operands.reference = groups.take(l, 1);
    }
    if access.operation == Operation::Load {
        for (coordinate, offset) in operands.coordinates.iter_mut().zip(&mut operands.offset) {
            *coordinate = l.b.iadd(*coordinate, std::mem::replace(offset, Value::ZERO));
        }
    }
    (handle, offsets)
}

pub(super) fn lift(l: &mut Lifter, i: &Instruction) -> Lifted {
    let access = describe(i).ok_or_else(|| unsupported(i))?;
    let (request, mut operands) = (Request::new(access), Operands::filled(Value::ZERO));
    let (handle, offsets) = match i.opcode {
        Opcode::TXD => (read_with_gradients(l, i, access, &mut operands), [Value::ZERO; 2]),
        _ => read(l, i, access, &mut operands),
    };
    let mut results = if i.has(Modifier::PTP) {
        // Each texel has its own offset, and is the one at that footprint's origin.
        std::array::from_fn(|texel| {
            operands.offset = unpack_offset(l, access, offsets[texel / 2], 16 * (texel as u32 % 2));
            perform(l, request, handle, operands)[3]
        })
    } else {
        perform(l, request, handle, operands)
    };
    match access.operation {
        Operation::Sample if access.compares => results = [results[0], results[0], results[0], l.b.f32(1.0)],
        Operation::QueryLevel => {
            let scale = l.b.f32(256.0);
            let [read, raw] = [0, 1].map(|number| l.b.fmul(results[number], scale));
            results = [l.b.f_to_s(raw), l.b.f_to_u(read), Value::ZERO, Value::ZERO];
        }
        _ => {}
    }
    write(l, i, results);
    Ok(())
}

pub(super) fn query(l: &mut Lifter, i: &Instruction) -> Lifted {
    if i.mode != Modifier::TEX_HEADER_DIMENSION {
        return Err(unsupported(i));
    }
    let mut groups = Groups::new(i, None);
    let handle = if i.has(Modifier::BINDLESS) { groups.take(l, 0) } else { bound_handle(l, i.immediate) };
    let level = if i.mask & 7 == 0 { Value::ZERO } else { groups.take(l, 0) };
    let dim = if i.mask & 4 == 0 { Dim::D2 } else { Dim::D2Array };
    let access = Access { level: Level::Explicit, ..Access::new(Operation::QuerySize, dim) };
    let results =
        perform(l, Request::new(access), handle, Operands { level, ..Operands::filled(Value::ZERO) });
    write(l, i, results);
    Ok(())
}

fn write(l: &mut Lifter, i: &Instruction, results: [Value; 4]) {
    let mask = if i.opcode == Opcode::TLD4S { 15 } else { i.mask };
    let chosen: Values =
        (0..4).filter(|component| mask >> component & 1 != 0).map(|index| results[index]).collect();
    if i.has(Modifier::F16) {
        for (register, pair) in [i.dst, i.dst2].into_iter().zip(chosen.chunks(2)) {
            let low = l.b.f_to_half(pair[0]);
            let high = pair.get(1).map_or(Value::ZERO, |&value| l.b.f_to_half(value));
            let raised = l.b.shl_imm(high, 16);
            let word = l.b.or(low, raised);
            l.write(register, word);
        }
        return;
    }
    for (number, value) in (0..).zip(chosen) {
        let register = if is_short(i) && number >= 2 { i.dst2.plus(number - 2) } else { i.dst.plus(number) };
        l.write(register, value);
    }
}
