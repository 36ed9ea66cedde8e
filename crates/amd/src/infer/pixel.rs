//! Infers what a pixel shader's first VGPRs hold, its user data, and how its colours are encoded.
//!
//! The hardware fills VGPRs with a subset of its inputs in a fixed order. Of all subsets, the one
//! that fits the registers' uses best is taken, and common inputs are preferred to rare ones.

use shaderlift_input::Finding;
use shaderlift_ir::{Function, Op, Value};

use super::live_in::{Roles, argument, user_sgprs, vgpr_uses};
use crate::abi::PixelInput;
use crate::abi::pixel::{ColorFormat, Findings};
use crate::flow::Flow;
use crate::isa::{Export, Fields, Opcode, Operand, Target};
use crate::lift::{Parameter, Register, Term};

/// How many VGPRs all inputs together take.
const INPUT_VGPRS: usize = 24;
/// How many selects and phis a barycentric is followed through.
const MAX_COPIES: usize = 32;
/// The cost of an input that nothing reads, and of a use that no input explains.
const UNUSED: u32 = 4;
const MISFIT: u32 = 100;

/// How a register is used. Where it has several uses, the last of this list counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Use {
    None,
    FloatSign,
    IntegerZero,
    Float,
    Reciprocal,
    Integer,
    SampleField,
    Halves,
    I,
    J,
}

pub(crate) fn findings(flow: &Flow, function: &Function) -> Findings {
    let roles = Roles::new(flow);
    let uses = uses(flow, function);
    let inputs = best_inputs(&uses);
    let is_face = |&vgpr: &u8| matches!(PixelInput::in_vgpr(&inputs, vgpr), Some((PixelInput::FrontFace, _)));
    let integer_face =
        (0..INPUT_VGPRS as u8).find(is_face).is_some_and(|vgpr| uses[usize::from(vgpr)] == Use::IntegerZero);
    let user_sgprs = match roles.primitive_mask {
        Some(sgpr) => Finding::inferred(sgpr.into(), format!("s{sgpr} goes to M0 for interpolation")),
        None => Finding::inferred(user_sgprs(function, &roles, 0), "the highest SGPR that is read"),
    };
    let inputs = match uses[2..].iter().all(|&used| used == Use::None) {
        true => Finding::inferred(inputs, "no other VGPR is an input, and a lone pair is the usual one"),
        false => Finding::assumed(inputs, "the best fit to how the first VGPRs are used"),
    };
    Findings {
        user_sgprs,
        inputs,
        integer_face: Finding::inferred(integer_face, "how it is compared"),
        color_formats: color_formats(flow),
        early_tests: Finding::assumed(false, "the usual order"),
    }
}

fn uses(flow: &Flow, function: &Function) -> [Use; INPUT_VGPRS] {
    let mut uses = [Use::None; INPUT_VGPRS];
    let mut note = |vgpr: u8, used: Use| {
        if let Some(strongest) = uses.get_mut(usize::from(vgpr)) {
            *strongest = used.max(*strongest);
        }
    };
    for (vgpr, user, index) in vgpr_uses(flow, function) {
        note(vgpr, use_of(function, user, index));
    }
    let vgpr_of = |value: Value| match argument(function, value)? {
        Register::Vgpr(number) => Some(number),
        _ => None,
    };
    let mut copies = Vec::with_capacity(MAX_COPIES);
    for [slope, coordinate, _] in
        function.instructions().filter_map(|value| function.matches(value, Op::FFma))
    {
        let used = match Parameter::of(function, slope).map(|slope| slope.term) {
            Some(Term::P10) => Use::I,
            Some(Term::P20) => Use::J,
            _ => continue,
        };
        // Code may choose between two pairs.
        if let Some([_, x, y]) = function.matches(coordinate, Op::Select)
            && let (Some(x), Some(y)) = (vgpr_of(x), vgpr_of(y))
            && x.abs_diff(y) == 2
        {
            note(x.max(y), used);
        }
        // Other registers that reach it are stale lanes of temporaries, which come after the inputs.
        let mut lowest = u8::MAX;
        copies.clear();
        copies.push(coordinate);
        for _ in 0..MAX_COPIES {
            let Some(copy) = copies.pop() else { break };
            match function.op(copy) {
                Op::Select => copies.extend(&function.operands(copy)[1..]),
                Op::Phi => copies.extend(function.operands(copy).iter().take(MAX_COPIES).rev()),
                _ => lowest = lowest.min(vgpr_of(copy).unwrap_or(u8::MAX)),
            }
        }
        note(lowest, used);
    }
    uses
}

/// What an instruction does with its operand `index`.
fn use_of(function: &Function, user: Value, index: usize) -> Use {
    use Op::*;
    let other = function.operands(user).get(index ^ 1).and_then(|&other| function.word(other));
    match (function.op(user), other) {
        (And, Some(0xffff)) | (Shr | Sar, Some(16..)) | (Shl, Some(16)) => Use::Halves,
        (Shr, Some(8)) | (And, Some(0xf00)) => Use::SampleField,
        (FLt | FLe, Some(0)) | (SLt, Some(0 | u32::MAX)) => Use::FloatSign,
        (IEq | ULt, Some(0)) => Use::IntegerZero,
        (FDiv, _) if index == 1 => Use::Reciprocal,
        (
            And | Or | Xor | Not | IAdd | ISub | IMul | Shl | Shr | Sar | IEq | ULt | BitCount | FindLsb
            | UToF,
            _,
        ) => Use::Integer,
        _ => Use::Float,
    }
}

/// The cost of `input` in VGPRs with these uses, where `previous` is the input before it.
fn cost(input: PixelInput, previous: Option<PixelInput>, uses: &[Use]) -> u32 {
    use PixelInput::*;
    let rarity = match input {
        PerspectiveCenter | FrontFace | PackedPosition | Ancillary => 0,
        Y if previous == Some(X) => 0,
        W if uses == [Use::Reciprocal] => 0,
        LinearCenter | Z | Coverage => 2,
        PerspectiveCentroid | X | Y => 3,
        PerspectiveSample | LinearCentroid | W => 4,
        LinearSample => 5,
        PullModel | LineStipple => 9,
    };
    rarity
        + match (input, uses) {
            _ if uses.iter().all(|&used| used == Use::None) => UNUSED,
            (_, [Use::I, Use::J]) => 0,
            // The sample point is moved before they are used.
            (_, [Use::Float, Use::Float]) => 2 * UNUSED,
            (X | Y | Z | W, [Use::Float | Use::Reciprocal]) => 0,
            (X | Y | Z | W, [Use::FloatSign | Use::Integer]) | (FrontFace, [Use::Float]) => 2 * UNUSED,
            (FrontFace, [Use::FloatSign | Use::IntegerZero]) => 0,
            (Ancillary, [Use::SampleField]) | (Coverage, [Use::Integer | Use::IntegerZero]) => 0,
            (PackedPosition, [Use::Halves]) => 0,
            (PackedPosition, [Use::Integer]) => 1,
            (Ancillary | PackedPosition, [Use::Halves | Use::Integer | Use::SampleField]) => UNUSED,
            _ => MISFIT * uses.len() as u32,
        }
}

fn best_inputs(uses: &[Use; INPUT_VGPRS]) -> Vec<PixelInput> {
    // For each input and number of VGPRs, the cheapest set that ends with that input and fills them.
    let mut best: Vec<(usize, (u32, u16))> = Vec::with_capacity(128);
    let mut unexplained = [0; INPUT_VGPRS + 1];
    for filled in (0..INPUT_VGPRS).rev() {
        unexplained[filled] =
            unexplained[filled + 1] + if uses[filled] == Use::None { 0 } else { MISFIT / 2 };
    }
    // Costs only grow, so a set that is already dearer than this is not extended.
    let mut cheapest = (u32::MAX, 0);
    for &input in PixelInput::ALL {
        let mut row = [(u32::MAX, 0); INPUT_VGPRS + 1];
        // The hardware hangs unless some barycentrics are enabled.
        let first = input.qualifiers().map(|_| (0, (0, 0)));
        for &(filled, (so_far, set)) in best.iter().chain(&first).filter(|entry| entry.1.0 <= cheapest.0) {
            let previous = set.checked_ilog2().map(|last| PixelInput::ALL[last as usize]);
            let end = filled + input.width();
            row[end] =
                row[end].min((so_far + cost(input, previous, &uses[filled..end]), set | 1 << input as u16));
        }
        for (filled, (cost, set)) in row.into_iter().enumerate().filter(|(_, entry)| entry.0 != u32::MAX) {
            best.push((filled, (cost, set)));
            cheapest = cheapest.min((cost + unexplained[filled], set));
        }
    }
    PixelInput::ALL.iter().copied().filter(|&input| cheapest.1 >> input as u16 & 1 != 0).collect()
}

/// A compressed export has the format of the instruction that packed it.
fn color_formats(flow: &Flow) -> Finding<Vec<ColorFormat>> {
    let mut packed_as = [ColorFormat::Float16; 256];
    let mut formats = Vec::new();
    for instruction in flow.instructions() {
        match instruction.fields {
            Fields::Valu(valu) => {
                let Operand::Vgpr(dst) = valu.dst else { continue };
                packed_as[usize::from(dst)] = match instruction.opcode {
                    Opcode::v_cvt_pknorm_u16_f32 | Opcode::v_cvt_pknorm_u16_f16 => ColorFormat::Unorm16,
                    Opcode::v_cvt_pknorm_i16_f32 | Opcode::v_cvt_pknorm_i16_f16 => ColorFormat::Snorm16,
                    Opcode::v_cvt_pk_u16_u32 => ColorFormat::Uint16,
                    Opcode::v_cvt_pk_i16_i32 => ColorFormat::Sint16,
                    _ => ColorFormat::Float16,
                };
            }
            Fields::Export(Export {
                target: Target::Mrt(target),
                enable: enable @ 1..,
                src,
                compressed,
                ..
            }) => {
                formats.resize(formats.len().max(usize::from(target) + 1), ColorFormat::Float32);
                if compressed {
                    formats[usize::from(target)] = packed_as[usize::from(src[usize::from(enable & 3 == 0)])];
                }
            }
            _ => {}
        }
    }
    match formats.contains(&ColorFormat::Float32) {
        true => Finding::assumed(formats, "32-bit exports are usually floats"),
        false => Finding::inferred(formats, "the instructions that pack the exports"),
    }
}
