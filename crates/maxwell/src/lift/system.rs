//! Lifts reads of system registers, barriers, and the instructions that only manage the machine.

use shaderlift_ir::{Atomic, Builtin, Code, Diagnostic, Fence, ResourceKind, Stage, Value};

use super::stage::misplaced;
use super::surface::{Identity, Slot, Surface};
use super::{Lifted, Lifter, unsupported};
use crate::isa::{Instruction, Modifier, Opcode};

/// The numbers of system registers.
pub(crate) mod register {
    pub const LANE: u32 = 0x00;
    pub const VIRTUAL_CONFIGURATION: u32 = 0x02;
    pub const VIRTUAL_ID: u32 = 0x03;
    pub const INVOCATION_ID: u32 = 0x11;
    pub const Y_DIRECTION: u32 = 0x12;
    pub const THREAD_KILL: u32 = 0x13;
    pub const AFFINITY: u32 = 0x1c;
    pub const INVOCATION_INFO: u32 = 0x1d;
    pub const W_SCALE_XY: u32 = 0x1e;
    pub const W_SCALE_Z: u32 = 0x1f;
    /// All three coordinates in one word.
    pub const THREAD: u32 = 0x20;
    pub const THREAD_X: u32 = 0x21;
    pub const THREAD_Y: u32 = 0x22;
    pub const THREAD_Z: u32 = 0x23;
    pub const GROUP_X: u32 = 0x25;
    pub const GROUP_Z: u32 = 0x27;
    pub const THREAD_COUNT: u32 = 0x28;
    pub const EQUAL_MASK: u32 = 0x38;
    pub const LESS_MASK: u32 = 0x39;
    pub const LESS_EQUAL_MASK: u32 = 0x3a;
    pub const GREATER_EQUAL_MASK: u32 = 0x3c;
    pub const CLOCK_LOW: u32 = 0x50;
    pub const CLOCK_HIGH: u32 = 0x51;
    pub const TIMER_LOW: u32 = 0x52;
    pub const TIMER_HIGH: u32 = 0x53;
}

const LOCAL_ID: [Builtin; 3] = [Builtin::LocalX, Builtin::LocalY, Builtin::LocalZ];
const GROUP_ID: [Builtin; 3] = [Builtin::GroupX, Builtin::GroupY, Builtin::GroupZ];
/// How far the clock moves at each read, so that a wait on it ends.
const TICKS_PER_READ: u32 = 1024;
const REDUCTION: &str = "barrier_count";

pub(super) fn read_register(l: &mut Lifter, surface: &mut dyn Surface, i: &Instruction) -> Lifted {
    use register::*;
    let value = match i.immediate {
        LANE => lane(l, surface),
        EQUAL_MASK..=GREATER_EQUAL_MASK => {
            let lane = lane(l, surface);
            lane_mask(l, i.immediate, lane)
        }
        INVOCATION_ID => surface.identity(l, Identity::Invocation).unwrap_or(Value::ZERO),
        // Byte 0 is the primitive's place in its batch, and each is alone in one.
        INVOCATION_INFO => {
            let vertices = surface.identity(l, Identity::InputVertices).unwrap_or(Value::ZERO);
            l.b.shl_imm(vertices, 16)
        }
        Y_DIRECTION | W_SCALE_XY | W_SCALE_Z => l.b.f32(1.0),
        THREAD_KILL if l.machine.stage == Stage::Fragment => {
            let (coverage, killed) = (l.b.builtin(Builtin::SampleMask), l.slot(Slot::Killed));
            let is_uncovered = l.b.ieq(coverage, Value::ZERO);
            let is_helper = l.b.or(is_uncovered, killed);
            l.b.select(is_helper, Value::ONES, Value::ZERO)
        }
        THREAD_KILL | AFFINITY => Value::ZERO,
        THREAD..=THREAD_COUNT if l.machine.stage != Stage::Compute => return Err(misplaced(l, i)),
        THREAD => LOCAL_ID.into_iter().zip([0, 16, 26]).fold(Value::ZERO, |word, (axis, first_bit)| {
            let coordinate = l.b.builtin(axis);
            let field = l.b.shl_imm(coordinate, first_bit);
            l.b.or(word, field)
        }),
        THREAD_X..=THREAD_Z => l.b.builtin(LOCAL_ID[(i.immediate - THREAD_X) as usize]),
        GROUP_X..=GROUP_Z => l.b.builtin(GROUP_ID[(i.immediate - GROUP_X) as usize]),
        THREAD_COUNT => l.b.u32(l.interface.workgroup_size.iter().product()),
        CLOCK_LOW | TIMER_LOW => {
            approximate(l, "the host has no clock, so this one only counts its reads");
            let earlier = l.slot(Slot::Clock);
            let now = l.b.iadd_imm(earlier, TICKS_PER_READ);
            l.set_slot(Slot::Clock, now);
            now
        }
        CLOCK_HIGH | TIMER_HIGH | VIRTUAL_CONFIGURATION | VIRTUAL_ID => {
            approximate(l, "the host has no such register, so it reads as 0");
            Value::ZERO
        }
        _ => return Err(unsupported(i)),
    };
    l.write(i.dst, value);
    Ok(())
}

fn approximate(l: &mut Lifter, message: &str) {
    l.report(
        Diagnostic::warning(Code::Approximated, message).help("do not rely on results that depend on it"),
    );
}

fn lane(l: &mut Lifter, surface: &mut dyn Surface) -> Value {
    surface.identity(l, Identity::Lane).unwrap_or_else(|| l.b.builtin(Builtin::Lane))
}

fn lane_mask(l: &mut Lifter, number: u32, lane: Value) -> Value {
    use register::*;
    let pattern = l.b.u32(match number {
        EQUAL_MASK => 1,
        LESS_MASK | GREATER_EQUAL_MASK => !0,
        _ => !1,
    });
    let mask = l.b.shl(pattern, lane);
    if matches!(number, LESS_MASK | LESS_EQUAL_MASK) { l.b.not(mask) } else { mask }
}

pub(super) fn lift(l: &mut Lifter, i: &Instruction) -> Lifted {
    match i.opcode {
        // Hosts keep helper lanes running, so entering and leaving quad mode does nothing.
        Opcode::NOP | Opcode::DEPBAR | Opcode::SAM | Opcode::RAM | Opcode::IDE => {}
        Opcode::BAR => return barrier(l, i),
        Opcode::B2R if i.mode == Modifier::RESULT => {
            let (word, answer) = (l.slot(Slot::BarrierWord), l.slot(Slot::BarrierPredicate));
            l.write(i.dst, word);
            l.set_predicate(i.predicate_dst[0], answer);
        }
        Opcode::BPT => approximate(l, "the host has no debugger, so this trap is passed over"),
        _ => return Err(unsupported(i)),
    }
    Ok(())
}

/// Every barrier is taken to be for the whole workgroup.
fn barrier(l: &mut Lifter, i: &Instruction) -> Lifted {
    if !matches!(l.machine.stage, Stage::Compute | Stage::TessControl) {
        return Err(misplaced(l, i));
    }
    if i.has(Modifier::ARV) || i.has(Modifier::SCAN) {
        return Err(unsupported(i));
    }
    l.branch_on_guard(|l| {
        l.b.barrier(Fence::ALL);
        if i.has(Modifier::RED) {
            reduce(l, i);
        }
    });
    Ok(())
}

/// Counts, in a word of shared memory, the threads that decide the answer.
fn reduce(l: &mut Lifter, i: &Instruction) {
    let declared = l.interface.resources.iter().position(|resource| resource.name == REDUCTION);
    let counter = match declared {
        Some(index) => index as u16,
        None => l.interface.add_resource(REDUCTION, ResourceKind::Shared { words: 1 }, None),
    };
    let (vote, wants_all) = (l.predicate(i.predicate), i.has(Modifier::AND));
    let b = &mut l.b;
    let (thread, one) = (b.builtin(Builtin::LocalIndex), b.u32(1));
    let (is_first, counts) = (b.ieq(thread, Value::ZERO), if wants_all { b.not(vote) } else { vote });
    b.store(counter, is_first, Value::ZERO, Value::ZERO);
    b.barrier(Fence::SHARED);
    b.atomic(Atomic::Add, counter, counts, Value::ZERO, &[one]);
    b.barrier(Fence::SHARED);
    let count = b.load(counter, Value::TRUE, Value::ZERO);
    let answer = if wants_all { b.ieq(count, Value::ZERO) } else { b.ine(count, Value::ZERO) };
    let word = if i.has(Modifier::POPC) { count } else { b.select(answer, Value::ONES, Value::ZERO) };
    l.set_slot(Slot::BarrierWord, word);
    l.set_slot(Slot::BarrierPredicate, answer);
}
