//! What a module says of each identifier: its definition, its name and its decorations.

use rspirv::spirv::{Decoration, Op};
use rustc_hash::FxHashMap;

use crate::module::{Id, decode_string};
use crate::number::Numeric;
use crate::{Instruction, Module};

/// An identifier, or a member of a structure.
pub(crate) type Target = (Id, Option<u32>);

pub(crate) struct Index<'m> {
    definitions: FxHashMap<Id, &'m Instruction>,
    names: FxHashMap<Target, &'m [u32]>,
    decorations: FxHashMap<(Target, u32), &'m [u32]>,
}

impl<'m> Index<'m> {
    pub fn new(module: &'m Module) -> Self {
        let (definitions, names, decorations) = Default::default();
        let mut index = Self { definitions, names, decorations };
        for instruction in &module.instructions {
            match (instruction.op, &instruction.args[..]) {
                (Op::Name, [id, name @ ..]) => _ = index.names.insert((*id, None), name),
                (Op::MemberName, [id, member, name @ ..]) => {
                    index.names.insert((*id, Some(*member)), name);
                }
                (Op::Decorate, [id, kind, rest @ ..]) => {
                    index.decorations.insert(((*id, None), *kind), rest);
                }
                (Op::MemberDecorate, [id, member, kind, rest @ ..]) => {
                    index.decorations.insert(((*id, Some(*member)), *kind), rest);
                }
                _ if instruction.id != 0 => {
                    index.definitions.entry(instruction.id).or_insert(instruction);
                }
                _ => {}
            }
        }
        index
    }

    pub fn get(&self, id: Id) -> Option<&'m Instruction> {
        self.definitions.get(&id).copied()
    }

    /// The operands of an identifier's definition, if that is an `op`.
    pub fn args(&self, id: Id, op: Op) -> Option<&'m [u32]> {
        self.get(id).filter(|definition| definition.op == op).map(|definition| &definition.args[..])
    }

    pub fn name(&self, target: Target) -> Option<String> {
        self.names.get(&target).map(|words| decode_string(words)).filter(|name| !name.is_empty())
    }

    pub fn has(&self, target: Target, decoration: Decoration) -> bool {
        self.decorations.contains_key(&(target, decoration as u32))
    }

    /// The first operand of a decoration.
    pub fn decoration(&self, target: Target, decoration: Decoration) -> Option<u32> {
        self.decorations.get(&(target, decoration as u32))?.first().copied()
    }

    /// The low word of a scalar constant.
    pub fn constant(&self, id: Id) -> Option<u32> {
        let definition = self.get(id)?;
        match definition.op {
            Op::Constant | Op::SpecConstant => definition.args.first().copied(),
            Op::ConstantNull => Some(0),
            _ => None,
        }
    }

    pub fn numeric(&self, ty: Id) -> Option<Numeric> {
        Numeric::of(self.get(ty)?)
    }

    /// The type that a pointer type points to.
    pub fn pointee(&self, pointer: Id) -> Option<Id> {
        Some(self.args(pointer, Op::TypePointer)?[1])
    }
}
