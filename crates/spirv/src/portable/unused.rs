//! Keeps one entry point and what it uses. Emulators declare many types, built-ins and resources
//! that they never use, and that naga would reject.

use rspirv::spirv::{BuiltIn, Decoration, Op, StorageClass};
use rustc_hash::{FxHashMap, FxHashSet};
use shaderlift_ir::Diagnostic;

use super::{ill_formed, refuse};
use crate::index::Index;
use crate::interface::EntryPoint;
use crate::module::{Id, decode_string};
use crate::{Instruction, Module, grammar};

/// Also removes debug information but for names, and the numbers of specialization constants.
pub(super) fn remove(module: &Module, entry: &EntryPoint) -> Result<Module, Diagnostic> {
    let index = Index::new(module);
    let declaration = &module.instructions[entry.instruction];
    let is_remark = |import: &&Instruction| decode_string(&import.args).starts_with("NonSemantic.");
    let remarks: FxHashSet<Id> =
        module.all(Op::ExtInstImport).filter(is_remark).map(|import| import.id).collect();
    let has_meaning = |instruction: &&Instruction| match instruction.op {
        Op::ExtInst | Op::ExtInstWithForwardRefsKHR => !remarks.contains(&instruction.args[0]),
        Op::EntryPoint => std::ptr::eq(*instruction, declaration),
        Op::Name | Op::MemberName => true,
        Op::Nop | Op::DecorateString | Op::MemberDecorateString => false,
        op => grammar::of(op).class != "Debug",
    };
    // Everything in a function stays or goes with it.
    let (mut owned, mut function) = (Vec::new(), None);
    let mut needs: FxHashMap<Id, Vec<Id>> = FxHashMap::default();
    for instruction in module.instructions.iter().filter(has_meaning) {
        match instruction.op {
            Op::Function if function.replace(instruction.id).is_some() => {
                return Err(ill_formed(instruction, "is inside a function"));
            }
            Op::DecorationGroup => return Err(refuse(instruction, "decoration groups")),
            _ => {}
        }
        let owner = function.unwrap_or(instruction.id);
        needs.entry(owner).or_default().extend(instruction.ids().chain([instruction.ty]));
        owned.push((owner, instruction));
        function = function.filter(|_| instruction.op != Op::FunctionEnd);
    }
    let is_kept = |&id: &Id| {
        index.args(id, Op::Variable).is_some_and(|variable| variable[0] == StorageClass::Output as u32)
            || index.decoration((id, None), Decoration::BuiltIn) == Some(BuiltIn::WorkgroupSize as u32)
    };
    let modes = module.all(Op::ExecutionModeId).filter(|mode| mode.args[0] == declaration.args[1]);
    let constants = module.all(Op::ConstantComposite).chain(module.all(Op::SpecConstantComposite));
    let mut pending: Vec<Id> =
        declaration.ids().chain(constants.map(|constant| constant.id)).filter(is_kept).collect();
    pending.extend(modes.flat_map(Instruction::ids).chain([declaration.args[1]]));
    // naga needs some vectors of words that no instruction names.
    let is_word = |ty: Id| index.get(ty).is_some_and(|ty| ty.args.first() == Some(&32));
    pending
        .extend(module.all(Op::TypeVector).filter(|vector| is_word(vector.args[0])).map(|vector| vector.id));
    let mut used = FxHashSet::default();
    while let Some(id) = pending.pop() {
        if id != 0 && used.insert(id) {
            pending.extend(needs.get(&id).into_iter().flatten());
        }
    }
    used.extend(
        owned.iter().filter(|(owner, _)| used.contains(owner)).map(|(_, own)| own.id).collect::<Vec<_>>(),
    );
    let keep = |(owner, instruction): (Id, &Instruction)| {
        if instruction.op == Op::EntryPoint {
            let listed = instruction.id_places().nth(1).unwrap_or(instruction.args.len());
            let (head, variables) = instruction.args.split_at(listed);
            let args = head.iter().chain(variables.iter().filter(|id| used.contains(id))).copied().collect();
            return Some(Instruction { args, ..instruction.clone() });
        }
        let subject = if owner == 0 { instruction.ids().next() } else { Some(owner) };
        subject.is_none_or(|id| used.contains(&id)).then(|| instruction.clone())
    };
    Ok(Module { instructions: owned.into_iter().filter_map(keep).collect(), ..*module })
}
