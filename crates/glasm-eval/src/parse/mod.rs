//! The grammar of NV_gpu_program4 and 5, with the rules by which a program fails to load.

mod declarations;
mod instructions;
mod operands;
mod tokens;

use std::collections::HashMap;

use crate::Result;
use crate::opcodes::Opcode;
use crate::program::{Instruction, Program, Space, Stage, Target};
use tokens::Tokens;

/// What NVIDIA's drivers give for `MAX_PROGRAM_IF_DEPTH_NV` and `MAX_PROGRAM_LOOP_DEPTH_NV`.
const MAX_DEPTH: usize = 64;

const OPTIONS: &[(&str, Option<Stage>)] = &[
    ("ARB_draw_buffers", Some(Stage::Fragment)),
    ("ARB_shader_image_size", None),
    ("ARB_shader_texture_image_samples", None),
    ("EXT_shader_image_load_formatted", None),
    ("NV_bindless_texture", None),
    ("NV_early_fragment_tests", Some(Stage::Fragment)),
    ("NV_gpu_program_fp64", None),
    ("NV_shader_storage_buffer", None),
    ("NV_shader_thread_group", None),
    ("NV_shader_thread_shuffle", None),
    ("NV_texture_multisample", None),
    ("NV_viewport_array2", Some(Stage::Vertex)),
];

#[derive(Clone, Copy, PartialEq)]
enum Class {
    Temporary,
    Input,
    Result,
}

#[derive(Clone)]
enum Variable {
    Vectors { class: Class, vectors: Vec<usize>, is_array: bool },
    Memory(Space),
}

struct Parser<'a> {
    tokens: Tokens<'a>,
    program: Program,
    variables: HashMap<&'a str, Variable>,
    /// The instruction that opens each open block, and whether it has a way out.
    blocks: Vec<(usize, bool)>,
    /// A texture unit has one target.
    targets: HashMap<u32, Target>,
}

/// Loads a vertex, fragment or compute program.
pub fn parse(text: &str) -> Result<Program> {
    let (stage, rest) = match text.split_at_checked(9) {
        Some(("!!NVcp5.0", rest)) => (Stage::Compute, rest),
        Some(("!!NVvp5.0", rest)) => (Stage::Vertex, rest),
        Some(("!!NVfp5.0", rest)) => (Stage::Fragment, rest),
        _ => return Err("line 1: there is no header".into()),
    };
    let (tokens, comments) = Tokens::new(rest)?;
    let (options, vectors, inputs, results, instructions) = Default::default();
    let program = Program {
        stage,
        options,
        group_size: None,
        shared_bytes: 0,
        vectors,
        inputs,
        results,
        instructions,
        comments,
    };
    let mut parser =
        Parser { tokens, program, variables: HashMap::new(), blocks: Vec::new(), targets: HashMap::new() };
    parser.whole().map_err(|error| format!("line {}: {error}", parser.tokens.line()))?;
    Ok(parser.program)
}

fn require(holds: bool, complaint: &str) -> Result<()> {
    if holds { Ok(()) } else { Err(complaint.into()) }
}

impl Parser<'_> {
    fn whole(&mut self) -> Result<()> {
        while self.tokens.eat("OPTION") {
            let name = self.tokens.take();
            let fits = |stage: Option<Stage>| stage.is_none_or(|stage| stage == self.program.stage);
            require(
                OPTIONS.iter().any(|option| option.0 == name && fits(option.1)),
                "the option is unknown",
            )?;
            self.program.options.push(name.into());
            self.tokens.expect(";")?;
        }
        if self.program.stage == Stage::Compute {
            self.compute_declarations()?;
        }
        while !self.tokens.eat("END") {
            if !self.naming_statement()? {
                let instruction = self.instruction()?;
                self.append(instruction)?;
            }
            self.tokens.expect(";")?;
        }
        require(self.blocks.is_empty(), "a block is not closed")?;
        require(self.tokens.take().is_empty(), "there is text after END")
    }

    fn require_option(&self, name: &str) -> Result<()> {
        if self.program.has_option(name) { Ok(()) } else { Err(format!("this needs OPTION {name}")) }
    }

    /// Matches the ends of blocks, as section 2.X.5 asks.
    fn append(&mut self, mut instruction: Instruction) -> Result<()> {
        let (list, opcode) = (&mut self.program.instructions, instruction.opcode);
        let here = list.len();
        if matches!(opcode, Opcode::Else | Opcode::EndIf | Opcode::EndRep) {
            let (opener, has_exit) = self.blocks.pop().ok_or("no block is open")?;
            match (list[opener].opcode, opcode) {
                (Opcode::If, Opcode::Else | Opcode::EndIf) | (Opcode::Else, Opcode::EndIf) => {}
                (Opcode::Rep, Opcode::EndRep) => require(has_exit, "the loop has no BRK or RET")?,
                _ => return Err("this does not close the open block".into()),
            }
            (list[opener].partner, instruction.partner) = (here, opener);
        }
        let mut loops = self.blocks.iter_mut().rev().filter(|block| list[block.0].opcode == Opcode::Rep);
        match opcode {
            Opcode::Brk | Opcode::Cont => loops.next().ok_or("no loop is open")?.1 |= opcode == Opcode::Brk,
            Opcode::Ret => loops.for_each(|block| block.1 = true),
            Opcode::If | Opcode::Else | Opcode::Rep => self.blocks.push((here, false)),
            _ => {}
        }
        list.push(instruction);
        require(self.blocks.len() < MAX_DEPTH, "blocks nest too deep")
    }
}
