//! Hides constants from the compilers after naga, which evaluate what they can and are stricter than
//! SPIR-V: an infinity, an overflow, a division by zero or a long shift is an error there, and a
//! negative zero loses its sign.

use rspirv::spirv::{GlslStd450Op as Glsl, Op};
use rustc_hash::{FxHashMap, FxHashSet};

use super::arithmetic::glsl_function;
use super::check::is_constant;
use super::editor::{Editor, Rewritten, Shape};
use super::refuse;
use crate::module::Id;
use crate::number::Numeric;
use crate::{Instruction, grammar};

pub(super) fn hide(e: &mut Editor) -> Rewritten {
    // The constants that are, or hold, a float with no literal.
    let mut unwritable = FxHashSet::default();
    for global in &e.globals {
        let holds_one = global.ids().any(|id| unwritable.contains(&id));
        if holds_one && global.op == Op::Variable {
            return Err(refuse(
                global,
                "a variable that starts as an infinity, a NaN, a denormal or negative zero",
            ));
        }
        if holds_one || global.op == Op::Constant && !has_literal(e, global) {
            unwritable.insert(global.id);
        }
    }
    let mut hidden = FxHashMap::default();
    e.rewrite_functions(|e, mut own| {
        if own.op == Op::Function {
            hidden.clear();
        }
        let risky = risky_operand(e, &own);
        for place in own.id_places() {
            let id = own.args[place];
            if own.op == Op::Variable && unwritable.contains(&id) {
                let (variable, value) = (own.id, own.args.remove(place));
                e.at_entry(|e| {
                    let value = rebuild(e, value, &unwritable, &mut hidden);
                    e.statement(Op::Store, &[variable, value]);
                });
            } else if unwritable.contains(&id) || risky == Some(place) {
                own.args[place] = e.at_entry(|e| rebuild(e, id, &unwritable, &mut hidden));
            }
        }
        e.keep(own)
    })
}

/// The digits of the largest float round up, past it.
fn has_literal(e: &Editor, constant: &Instruction) -> bool {
    match (e.shape(constant.ty).map(|shape| shape.scalar), &constant.args[..]) {
        (_, [0] | [0, 0]) => true,
        (Some(Numeric::Float(16)), &[bits]) => half::f16::from_bits(bits as u16).is_normal(),
        (Some(Numeric::Float(32)), &[bits]) => {
            f32::from_bits(bits).is_normal() && f32::from_bits(bits).abs() < f32::MAX
        }
        (Some(Numeric::Float(_)), &[low, high]) => {
            f64::from_bits(u64::from(high) << 32 | u64::from(low)).is_normal()
        }
        _ => true,
    }
}

/// A value equal to a constant. It recurses no deeper than types nest.
fn rebuild(e: &mut Editor, id: Id, unwritable: &FxHashSet<Id>, hidden: &mut FxHashMap<Id, Id>) -> Id {
    if let Some(&value) = hidden.get(&id) {
        return value;
    }
    let Instruction { op, ty, args, .. } = e.get(id).clone();
    let value = match (op, e.shape(ty).map(|shape| shape.width())) {
        _ if !unwritable.contains(&id) => e.through_variable(id),
        (Op::Constant, Some(16)) => {
            let bits = half::f16::from_bits(args[0] as u16).to_f32().to_bits();
            let single = e.ty(Shape { scalar: Numeric::Float(32), count: 1 });
            let single = from_words(e, single, &[bits]);
            e.op(Op::FConvert, ty, &[single])
        }
        (Op::Constant, _) => from_words(e, ty, &args),
        _ => {
            let part = |&part: &Id| {
                if unwritable.contains(&part) { rebuild(e, part, unwritable, hidden) } else { part }
            };
            let parts: Vec<Id> = args.iter().map(part).collect();
            e.op(Op::CompositeConstruct, ty, &parts)
        }
    };
    hidden.insert(id, value);
    value
}

fn from_words(e: &mut Editor, ty: Id, words: &[u32]) -> Id {
    let word = Shape { scalar: Numeric::Unsigned(32), count: 1 };
    let parts: Vec<Id> = words.iter().map(|&bits| e.splat(word, bits)).collect();
    let whole = e.ty(Shape { count: words.len() as u32, ..word });
    let bits = if let [bits] = parts[..] { bits } else { e.declare(Op::ConstantComposite, whole, &parts) };
    let bits = e.through_variable(bits);
    e.op(Op::Bitcast, ty, &[bits])
}

/// The place of a constant operand that could make a compiler reject the instruction.
fn risky_operand(e: &Editor, own: &Instruction) -> Option<usize> {
    let is_fixed = |place: usize| {
        let op = e.get(own.args[place]).op;
        is_constant(op) || op == Op::Undef
    };
    // The word of each component, where it is plain.
    let words = |place: usize| {
        let id = &own.args[place];
        let parts = e.args(*id, Op::ConstantComposite).unwrap_or(std::slice::from_ref(id));
        parts.iter().map(|&part| e.args(part, Op::Constant).map_or(0, |words| words[0])).collect::<Vec<_>>()
    };
    let class = grammar::of(own.op).class;
    let is_pure =
        matches!(class, "Arithmetic" | "Bit" | "Conversion" | "Composite" | "Relational_and_Logical");
    let mut operands = own.id_places().skip(usize::from(own.op == Op::ExtInst)).peekable();
    let first = *operands.peek()?;
    if (is_pure || own.op == Op::ExtInst) && operands.all(is_fixed) {
        return Some(first);
    }
    let last = own.args.len() - 1;
    let is_risky = match own.op {
        Op::SDiv | Op::UDiv | Op::SRem | Op::UMod => is_fixed(last) && words(last).contains(&0),
        Op::ShiftLeftLogical | Op::ShiftRightLogical | Op::ShiftRightArithmetic => {
            is_fixed(last) && words(last).iter().any(|&count| count >= 32)
        }
        Op::BitFieldInsert | Op::BitFieldSExtract | Op::BitFieldUExtract => {
            is_fixed(last) && words(last - 1).into_iter().chain(words(last)).map(u64::from).sum::<u64>() > 32
        }
        _ => {
            let is_reversed: fn(&(u32, u32)) -> bool = match glsl_function(e, own)? {
                Glsl::UClamp => |&(low, high)| low > high,
                Glsl::SClamp => |&(low, high)| low as i32 > high as i32,
                Glsl::FClamp => |&(low, high)| f32::from_bits(low) > f32::from_bits(high),
                _ => return None,
            };
            last == 4
                && is_fixed(last)
                && words(last - 1).into_iter().zip(words(last)).any(|pair| is_reversed(&pair))
        }
    };
    is_risky.then_some(last)
}
