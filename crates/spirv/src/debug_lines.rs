//! Embeds a source file in a module, and says which of its lines each instruction comes from.

use rspirv::spirv::{Op, SourceLanguage};

use crate::module::{HEADER_WORDS, encode_string};
use crate::{Instruction, Module};

/// An instruction has under 65,536 words, so longer source takes several.
const MAX_CHUNK_BYTES: usize = 1 << 17;

/// `line_of` is asked about the index of each instruction's first word.
///
/// Also gives each such index with the one that it has become, in order.
pub fn with_debug_lines(
    module: Module,
    file_name: &str,
    source: &str,
    line_of: impl Fn(u32) -> Option<u32>,
) -> (Module, Vec<(u32, u32)>) {
    let file = module.bound;
    let mut debug = vec![Instruction::new(Op::String, 0, file, &encode_string(file_name))];
    let mut rest = source;
    while !rest.is_empty() {
        let (chunk, after) = rest.split_at(rest.floor_char_boundary(MAX_CHUNK_BYTES));
        let (op, head) = match debug.len() {
            1 => (Op::Source, &[SourceLanguage::Unknown as u32, 0, file][..]),
            _ => (Op::SourceContinued, &[][..]),
        };
        debug.push(Instruction::new(op, 0, 0, &[head, &encode_string(chunk)].concat()));
        rest = after;
    }
    let (mut instructions, mut moves) = (Vec::<Instruction>::new(), Vec::new());
    let (mut current, mut next_word) = (None, HEADER_WORDS as u32);
    for instruction in module.instructions {
        use Op::*;
        let (word, start) = (instruction.offset / 4, instructions.len());
        if !matches!(
            instruction.op,
            Capability | Extension | ExtInstImport | MemoryModel | EntryPoint | ExecutionMode
        ) {
            instructions.append(&mut debug);
        }
        // Nothing may come between a merge and its branch, or between blocks.
        let follows_merge =
            instructions.last().is_some_and(|last| matches!(last.op, SelectionMerge | LoopMerge));
        let line = line_of(word);
        if line != current && !follows_merge && !instruction.is_label() {
            instructions.push(match line {
                Some(line) => Instruction::new(Line, 0, 0, &[file, line, 0]),
                None => Instruction::new(NoLine, 0, 0, &[]),
            });
            current = line;
        }
        if instruction.ends_block() {
            current = None;
        }
        next_word += instructions[start..].iter().map(|added| added.word_count() as u32).sum::<u32>();
        moves.push((word, next_word));
        let offset = 4 * next_word;
        next_word += instruction.word_count() as u32;
        instructions.push(Instruction { offset, ..instruction });
    }
    (Module { bound: file + 1, instructions, ..module }, moves)
}
