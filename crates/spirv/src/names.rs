//! Friendly names for identifiers, in the manner of `spirv-dis`: `%uv`, `%v4float`, `%uint_3`.

use rspirv::spirv::{Decoration, Op};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::grammar::spell_named;
use crate::index::Index;
use crate::module::{Id, decode_string};
use crate::number::Numeric;
use crate::{Instruction, Module};

/// Types are named after their parts, so without a limit names could grow with the module.
const MAX_LENGTH: usize = 64;

pub(crate) struct Names(FxHashMap<Id, String>);

impl Names {
    pub fn new(module: &Module, index: &Index) -> Self {
        let (mut names, mut taken) = (Self(FxHashMap::default()), FxHashSet::default());
        for instruction in module.instructions.iter().filter(|instruction| instruction.id != 0) {
            let given = index.name((instruction.id, None));
            let Some(wanted) = given.or_else(|| names.derive(instruction, index)) else { continue };
            let plain = |letter: char| if letter.is_ascii_alphanumeric() { letter } else { '_' };
            let mut name: String = wanted.chars().take(MAX_LENGTH).map(plain).collect();
            if name.starts_with(|letter: char| letter.is_ascii_digit()) {
                name.insert(0, '_');
            }
            while !taken.insert(name.clone()) {
                name += &format!("_{}", instruction.id);
            }
            names.0.insert(instruction.id, name);
        }
        names
    }

    pub fn of(&self, id: Id) -> String {
        self.0.get(&id).cloned().unwrap_or_else(|| id.to_string())
    }

    fn derive(&self, instruction: &Instruction, index: &Index) -> Option<String> {
        let Instruction { op, ty, id, ref args, .. } = *instruction;
        let part = |place: usize| self.of(args[place]);
        if let Some(built_in) = index.decoration((id, None), Decoration::BuiltIn) {
            return Some(format!("gl_{}", spell_named("BuiltIn", built_in)));
        }
        Some(match op {
            Op::TypeVoid => "void".into(),
            Op::TypeBool => "bool".into(),
            Op::TypeSampler => "sampler".into(),
            Op::TypeInt | Op::TypeFloat => scalar_name(Numeric::of(instruction)?)?,
            Op::TypeVector => format!("v{}{}", args[1], part(0)),
            Op::TypeMatrix => format!("mat{}{}", args[1], part(0)),
            Op::TypeArray => format!("_arr_{}_{}", part(0), part(1)),
            Op::TypeRuntimeArray => format!("_runtimearr_{}", part(0)),
            Op::TypePointer => format!("_ptr_{}_{}", spell_named("StorageClass", args[0]), part(1)),
            Op::TypeStruct => format!("_struct_{id}"),
            Op::TypeImage => format!("_image_{}_{}", spell_named("Dim", args[1]), part(0)),
            Op::TypeSampledImage => format!("_sampled{}", part(0)),
            Op::ExtInstImport => decode_string(args),
            Op::ConstantTrue => "true".into(),
            Op::ConstantFalse => "false".into(),
            Op::ConstantNull => format!("{}_null", self.of(ty)),
            Op::Constant => format!("{}_{}", self.of(ty), index.numeric(ty)?.print(args).replace('-', "n")),
            _ => return None,
        })
    }
}

fn scalar_name(numeric: Numeric) -> Option<String> {
    let integer = |width| {
        [(8, "char"), (16, "short"), (32, "int"), (64, "long")].into_iter().find(|entry| entry.0 == width)
    };
    Some(match numeric {
        Numeric::Signed(width) => integer(width)?.1.into(),
        Numeric::Unsigned(width) => format!("u{}", integer(width)?.1),
        Numeric::Float(16) => "half".into(),
        Numeric::Float(32) => "float".into(),
        Numeric::Float(_) => "double".into(),
        Numeric::Other => return None,
    })
}
