//! Checks what the rewrites and naga take for granted: the order of a module, its identifiers, and
//! the size of its types. naga's validator checks the rest.

use rspirv::spirv::{Op, StorageClass};
use rustc_hash::{FxHashMap, FxHashSet};
use shaderlift_ir::Diagnostic;

use super::{ill_formed, refuse, too_large};
use crate::index::Index;
use crate::module::Id;
use crate::{Instruction, Module, grammar};

const MAX_TYPE_DEPTH: u32 = 16;
/// The scalars in one value or variable outside buffers. naga may write out each of them.
const MAX_SCALARS: u64 = 1 << 16;
/// The same, over all constants.
const MAX_CONSTANT_SCALARS: u64 = 1 << 20;
/// The scalars in any type, so that no size overflows.
const MAX_BUFFER_SCALARS: u64 = 1 << 24;

#[derive(Clone, Copy, PartialEq)]
enum Place {
    Declarations,
    /// After an `OpFunction`, or an instruction that ends a block.
    BetweenBlocks {
        has_blocks: bool,
    },
    InBlock,
    BetweenFunctions,
}

pub(super) fn is_type(op: Op) -> bool {
    grammar::of(op).class == "Type-Declaration"
}

pub(super) fn is_constant(op: Op) -> bool {
    grammar::of(op).class == "Constant-Creation"
}

pub(super) fn check(module: &Module, index: &Index) -> Result<(), Diagnostic> {
    let (mut defined, mut place) = (FxHashSet::default(), Place::Declarations);
    let mut sizes = Sizes::default();
    for instruction in &module.instructions {
        let Instruction { op, ty, id, .. } = *instruction;
        place = advance(place, instruction).ok_or_else(|| ill_formed(instruction, "is out of place"))?;
        if op == Op::TypeForwardPointer {
            return Err(refuse(instruction, "pointers to physical storage"));
        }
        let looks_ahead = op == Op::Phi || place == Place::Declarations && id == 0;
        for operand in instruction.ids() {
            let definition =
                index.get(operand).ok_or_else(|| ill_formed(instruction, "uses an undefined identifier"))?;
            if !looks_ahead
                && !matches!(definition.op, Op::Label | Op::Function)
                && !defined.contains(&operand)
            {
                return Err(ill_formed(instruction, "uses an identifier before its definition"));
            }
        }
        if op == Op::FunctionCall && index.args(instruction.args[0], Op::Function).is_none() {
            return Err(ill_formed(instruction, "calls something that is no function"));
        }
        if ty != 0 && !sizes.of_types.contains_key(&ty) {
            return Err(ill_formed(instruction, "has a result whose type is no type"));
        }
        if id != 0 && !defined.insert(id) {
            return Err(ill_formed(instruction, "defines an identifier again"));
        }
        sizes.check(instruction, index)?;
    }
    match place {
        Place::BetweenFunctions => Ok(()),
        _ => Err(crate::module::malformed("it ends before its last function does")),
    }
}

fn advance(place: Place, instruction: &Instruction) -> Option<Place> {
    use Place::*;
    let op = instruction.op;
    let class = grammar::of(op).class;
    let is_declaration = is_type(op)
        || is_constant(op)
        || matches!(class, "Debug" | "Annotation" | "Mode-Setting")
        || matches!(op, Op::Extension | Op::ExtInstImport);
    Some(match (place, op) {
        (Declarations | BetweenFunctions, Op::Function) => BetweenBlocks { has_blocks: false },
        (Declarations, _) if is_declaration || matches!(op, Op::Variable | Op::Undef) => place,
        (BetweenBlocks { has_blocks: false }, Op::FunctionParameter) => place,
        (BetweenBlocks { .. }, Op::Label) => InBlock,
        (BetweenBlocks { has_blocks: true }, Op::FunctionEnd) => BetweenFunctions,
        (InBlock, Op::Label | Op::FunctionParameter | Op::FunctionEnd) => return None,
        (InBlock, _) if instruction.ends_block() => BetweenBlocks { has_blocks: true },
        (InBlock, _) if !is_declaration => place,
        _ => return None,
    })
}

#[derive(Default)]
struct Sizes {
    /// The depth and the scalars of each type.
    of_types: FxHashMap<Id, (u32, u64)>,
    constant_scalars: u64,
}

impl Sizes {
    fn check(&mut self, instruction: &Instruction, index: &Index) -> Result<(), Diagnostic> {
        let Instruction { op, ty, id, ref args, .. } = *instruction;
        if is_type(op) {
            let size = self.of_type(instruction, index)?;
            self.of_types.insert(id, size);
            return Ok(());
        }
        let is_buffer = op == Op::Variable
            && matches!(
                StorageClass::from_u32(args[0]),
                Some(StorageClass::Uniform | StorageClass::StorageBuffer)
            );
        let pointee = index.pointee(ty);
        if op == Op::Variable && index.args(ty, Op::TypePointer).is_none_or(|pointer| pointer[0] != args[0]) {
            return Err(ill_formed(instruction, "has a type that is no pointer of its storage class"));
        }
        let scalars = self.of_types.get(&pointee.unwrap_or(ty)).map_or(0, |size| size.1);
        let is_declared = is_constant(op) || op == Op::Undef;
        self.constant_scalars += if is_declared { scalars } else { 0 };
        if scalars > MAX_SCALARS && !is_buffer && (op == Op::Variable || pointee.is_none()) {
            return Err(too_large(instruction, format!("a value has over {MAX_SCALARS} scalars")));
        }
        if self.constant_scalars > MAX_CONSTANT_SCALARS {
            return Err(too_large(
                instruction,
                format!("constants have over {MAX_CONSTANT_SCALARS} scalars"),
            ));
        }
        // A constant is then no deeper and no larger than its type.
        if matches!(op, Op::ConstantComposite | Op::SpecConstantComposite) {
            let composite = index.get(ty).expect("the type was checked");
            let fits = |(place, &part): (usize, &Id)| {
                let wanted = composite.args.get(if composite.op == Op::TypeStruct { place } else { 0 });
                index.get(part).is_some_and(|part| Some(&part.ty) == wanted)
            };
            if args.len() as u64 > scalars || !args.iter().enumerate().all(fits) {
                return Err(ill_formed(instruction, "has parts that do not fit its type"));
            }
        }
        Ok(())
    }

    fn of_type(&self, ty: &Instruction, index: &Index) -> Result<(u32, u64), Diagnostic> {
        let (parts, count): (Vec<Id>, _) = match (ty.op, &ty.args[..]) {
            (Op::TypeInt | Op::TypeFloat, [16 | 32 | 64, ..]) => (Vec::new(), 1),
            (Op::TypeInt | Op::TypeFloat, [width, ..]) => {
                return Err(refuse(ty, format!("numbers of {width} bits")));
            }
            (Op::TypeVector | Op::TypeMatrix, &[part, count @ 2..=4]) => (vec![part], count),
            (Op::TypeVector | Op::TypeMatrix, _) => return Err(ill_formed(ty, "has no valid size")),
            (Op::TypeArray, &[element, length]) => {
                let length = index.constant(length).filter(|&length| length != 0);
                (
                    vec![element],
                    length.ok_or_else(|| refuse(ty, "an array whose length is no plain constant"))?,
                )
            }
            _ => (ty.ids().collect(), 1),
        };
        let (mut depth, mut scalars) = (0, 0);
        for part in parts {
            let size =
                self.of_types.get(&part).ok_or_else(|| ill_formed(ty, "has a part that is no type"))?;
            (depth, scalars) = (depth.max(size.0), scalars + size.1);
        }
        let scalars = scalars.max(1).saturating_mul(count.into());
        if depth >= MAX_TYPE_DEPTH || scalars > MAX_BUFFER_SCALARS {
            let message =
                format!("a type nests over {MAX_TYPE_DEPTH} deep, or has over {MAX_BUFFER_SCALARS} scalars");
            return Err(too_large(ty, message));
        }
        Ok((depth + 1, scalars))
    }
}
