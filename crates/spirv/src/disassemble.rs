//! Prints a module as the text that `spirv-as` assembles, with friendly names.

use std::fmt::Write;

use rspirv::spirv::Op;
use rustc_hash::FxHashMap;

use crate::Module;
use crate::grammar::{self, Form};
use crate::index::Index;
use crate::module::decode_string;
use crate::names::Names;
use crate::number::Numeric;

/// The lines of comments ahead of the first instruction.
pub const HEADER_LINES: u32 = 4;

/// The column at which opcodes start.
const INDENT: usize = 15;

/// The text of a whole module, and the line on which each of its instructions starts.
pub fn disassemble(module: &Module) -> (String, Vec<u32>) {
    let (version, generator, bound) = (module.version_name(), module.generator, module.bound);
    let mut text =
        format!("; SPIR-V\n; Version: {version}\n; Generator: {generator:#010x}\n; Bound: {bound}\n");
    let (mut starts, mut line) = (Vec::with_capacity(module.instructions.len()), HEADER_LINES + 1);
    for (own, instruction) in instruction_texts(module).iter().zip(&module.instructions) {
        let result = if instruction.id == 0 { 0 } else { own.find("= ").map_or(0, |place| place + 2) };
        writeln!(text, "{:1$}{own}", "", INDENT.saturating_sub(result)).expect("a string takes any text");
        starts.push(line);
        line += 1 + own.matches('\n').count() as u32;
    }
    (text, starts)
}

/// The text of each instruction. A string in it may have line breaks.
pub fn instruction_texts(module: &Module) -> Vec<String> {
    let index = Index::new(module);
    let names = Names::new(module, &index);
    let sets: FxHashMap<_, _> = module
        .all(Op::ExtInstImport)
        .map(|import| (import.id, grammar::extended_set(&decode_string(&import.args))))
        .collect();
    let print = |instruction: &crate::Instruction| {
        let mut parts = Vec::with_capacity(instruction.args.len() + 3);
        parts.extend((instruction.id != 0).then(|| format!("%{} =", names.of(instruction.id))));
        parts.push(instruction.name().into());
        parts.extend((instruction.ty != 0).then(|| format!("%{}", names.of(instruction.ty))));
        for operand in instruction.operands() {
            let words = &instruction.args[operand.words];
            parts.push(match operand.form {
                Form::Id => format!("%{}", names.of(words[0])),
                Form::Integer => words[0].to_string(),
                Form::Float => Numeric::Float(32).print(words),
                Form::Typed => {
                    let selector = || index.get(instruction.args[0]).map_or(0, |selector| selector.ty);
                    let ty = if instruction.op == Op::Switch { selector() } else { instruction.ty };
                    index.numeric(ty).unwrap_or(Numeric::Other).print(words)
                }
                Form::String => {
                    format!("\"{}\"", decode_string(words).replace('\\', "\\\\").replace('"', "\\\""))
                }
                Form::Enumeration => grammar::spell(operand.kind, words[0]),
                Form::Extended => {
                    let mut set = sets.get(&instruction.args[0]).into_iter().flatten();
                    let known = set.find(|known| u32::from(known.opcode) == words[0]);
                    known.map_or_else(|| words[0].to_string(), |known| known.opname.into())
                }
                Form::Opcode => grammar::by_opcode(words[0]).map_or("", |meta| &meta.opname[2..]).into(),
            });
        }
        parts.join(" ")
    };
    module.instructions.iter().map(print).collect()
}
