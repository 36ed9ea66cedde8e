//! Lifts the instructions that read and write attributes, through the stage's [`Surface`].
//!
//! A physical attribute address is the logical one, and a vertex's handle is its number.

use shaderlift_ir::{Builtin, Code, Derivative, Diagnostic, Sampling, Stage, Value};
use smallvec::SmallVec;

use super::surface::{Place, Slot, Space, Surface};
use super::{Lifted, Lifter, system, unsupported};
use crate::attribute;
use crate::isa::{Instruction, Modifier, Opcode, Predicate, Register};

/// The unit of an `IPA.OFFSET`, in pixels.
const OFFSET_UNIT: f32 = 1.0 / 4096.0;

pub(super) fn lift(l: &mut Lifter, surface: &mut dyn Surface, i: &Instruction) -> Lifted {
    let done = match i.opcode {
        Opcode::S2R | Opcode::CS2R => return system::read_register(l, surface, i),
        Opcode::ISBERD if i.has(Modifier::O) || i.has(Modifier::SKEW) || names_other_table(i) => {
            return Err(unsupported(i));
        }
        Opcode::IPA if i.predicate.index != Predicate::TRUE.index => return Err(unsupported(i)),
        Opcode::AL2P | Opcode::ISBERD => {
            let address = address(l, i, 0);
            l.write(i.dst, address);
            l.set_predicate(i.predicate_dst[0], Value::TRUE);
            Some(())
        }
        Opcode::ALD => load(l, surface, i),
        Opcode::AST => store(l, surface, i),
        Opcode::IPA => interpolate(l, surface, i),
        Opcode::OUT => emit(l, surface, i),
        _ => read_pixel(l, i),
    };
    done.ok_or_else(|| misplaced(l, i))
}

fn names_other_table(i: &Instruction) -> bool {
    matches!(i.mode, Modifier::PATCH | Modifier::PRIM | Modifier::ATTR)
}

pub(super) fn misplaced(l: &Lifter, i: &Instruction) -> Diagnostic {
    let message =
        format!("this {} is not translated in a {} shader", i.opcode.name(), l.machine.stage.name());
    Diagnostic::error(Code::UnsupportedInstruction, message).help("check the stage")
}

/// The thread goes on as a helper.
pub(super) fn kill(l: &mut Lifter, i: &Instruction) -> Lifted {
    if l.machine.stage != Stage::Fragment {
        return Err(misplaced(l, i));
    }
    l.b.discard(l.guard);
    l.set_slot(Slot::Killed, Value::TRUE);
    Ok(())
}

fn address(l: &mut Lifter, i: &Instruction, word: u8) -> Value {
    let base = l.read(i.address.base);
    l.b.iadd_imm(base, (i.address.offset as u32).wrapping_add(4 * u32::from(word)))
}

pub(crate) fn space_of(i: &Instruction) -> Space {
    match i.opcode {
        _ if i.has(Modifier::P) => Space::Patch,
        Opcode::AST => Space::Output,
        _ if i.has(Modifier::O) => Space::Output,
        _ => Space::Input,
    }
}

/// How many words an attribute access moves.
pub(crate) fn words_of(i: &Instruction) -> u8 {
    if i.opcode == Opcode::IPA { 1 } else { (i.types[0].bits() / 32).max(1) as u8 }
}

/// Each word that an address may be, and whether it is.
fn candidates(
    l: &mut Lifter,
    surface: &dyn Surface,
    space: Space,
    address: Value,
) -> SmallVec<[(u32, Value); 1]> {
    match l.b.function.word(address) {
        Some(constant @ ..attribute::END) => SmallVec::from_buf([(constant & !3, Value::TRUE)]),
        Some(_) => SmallVec::new(),
        None => {
            let aligned = l.b.and_imm(address, !3);
            surface.reach(space).iter().map(|word| (word, l.b.ieq_imm(aligned, word))).collect()
        }
    }
}

fn load(l: &mut Lifter, surface: &mut dyn Surface, i: &Instruction) -> Option<()> {
    let (space, vertex) = (space_of(i), l.operand(i.c.operand));
    let mut words = [Value::ZERO; 4];
    for word in 0..words_of(i) {
        let address = address(l, i, word);
        for (address, is_picked) in candidates(l, surface, space, address) {
            let value = surface.load(l, Place { space, address, vertex })?;
            words[usize::from(word)] = l.b.select(is_picked, value, words[usize::from(word)]);
        }
    }
    (0..words_of(i)).zip(words).for_each(|(word, value)| l.write(i.dst.plus(word), value));
    Some(())
}

fn store(l: &mut Lifter, surface: &mut dyn Surface, i: &Instruction) -> Option<()> {
    let (space, guard) = (space_of(i), l.guard);
    for word in 0..words_of(i) {
        let (address, value) = (address(l, i, word), l.read(i.b.register().plus(word)));
        for (address, is_picked) in candidates(l, surface, space, address) {
            l.guard = l.b.and(guard, is_picked);
            surface.store(l, Place { space, address, vertex: Value::ZERO }, value)?;
        }
        l.guard = guard;
    }
    Some(())
}

fn interpolate(l: &mut Lifter, surface: &mut dyn Surface, i: &Instruction) -> Option<()> {
    let sampling = if i.has(Modifier::CENTROID) { Sampling::Centroid } else { Sampling::Center };
    let (address, mut value) = (address(l, i, 0), Value::ZERO);
    for (address, is_picked) in candidates(l, surface, Space::Input, address) {
        let mut candidate = surface.interpolate(l, address, sampling)?;
        if i.has(Modifier::OFFSET) && i.mode != Modifier::CONSTANT {
            candidate = displace(l, i, candidate);
        }
        value = l.b.select(is_picked, candidate, value);
    }
    if multiplies(i) {
        let factor = l.operand(i.b.operand);
        value = l.b.fmul(value, factor);
    }
    if i.has(Modifier::SAT) {
        value = l.b.fsaturate(value);
    }
    l.write(i.dst, value);
    Some(())
}

/// Whether an `IPA` multiplies by its operand, which is w for a perspective attribute.
pub(crate) fn multiplies(i: &Instruction) -> bool {
    match i.mode {
        Modifier::PASS | Modifier::CONSTANT => false,
        Modifier::SC => i.b.register() != Register::ZERO,
        _ => true,
    }
}

/// Moves a value that is linear in the window away from the pixel's centre.
fn displace(l: &mut Lifter, i: &Instruction, mut value: Value) -> Value {
    let (offsets, centre, unit) = (l.operand(i.c.operand), value, l.b.f32(OFFSET_UNIT));
    for (first_bit, axis) in [(0, Derivative::FineX), (16, Derivative::FineY)] {
        let units = l.b.signed_field(offsets, first_bit, 16);
        let units = l.b.s_to_f(units);
        let (distance, slope) = (l.b.fmul(units, unit), l.b.derivative(centre, axis));
        value = l.b.ffma(slope, distance, value);
    }
    value
}

fn emit(l: &mut Lifter, surface: &mut dyn Surface, i: &Instruction) -> Option<()> {
    let (guard, stream) = (l.guard, l.operand(i.b.operand));
    // The other streams reach only transform feedback.
    let is_drawn = l.b.ieq(stream, Value::ZERO);
    l.guard = l.b.and(guard, is_drawn);
    surface.emit(l, i.mode != Modifier::CUT, i.mode != Modifier::EMIT)?;
    l.guard = guard;
    l.write(i.dst, Value::ZERO);
    Some(())
}

fn read_pixel(l: &mut Lifter, i: &Instruction) -> Option<()> {
    if l.machine.stage != Stage::Fragment {
        return None;
    }
    let mut holds = Value::FALSE;
    let value = match i.mode {
        Modifier::MY_INDEX => l.b.builtin(Builtin::SampleIndex),
        Modifier::COVMASK => l.b.builtin(Builtin::SampleMask),
        Modifier::COVERED => {
            let (mask, sample) = (l.b.builtin(Builtin::SampleMask), address(l, i, 0));
            let shifted = l.b.shr(mask, sample);
            let bit = l.b.and_imm(shifted, 1);
            holds = l.b.ine(bit, Value::ZERO);
            l.b.select(holds, Value::ONES, Value::ZERO)
        }
        mode => {
            let message = "assuming that a pixel has one sample, at its centre";
            l.report(Diagnostic::warning(Code::AssumedFact, message).help("draw without multisampling"));
            l.b.u32(u32::from(!matches!(mode, Modifier::OFFSET | Modifier::CENTROID_OFFSET)))
        }
    };
    l.write(i.dst, value);
    l.set_predicate(i.predicate_dst[0], holds);
    Some(())
}
