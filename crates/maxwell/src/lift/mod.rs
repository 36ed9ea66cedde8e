//! Lifts one machine instruction at a time, as one thread sees it.
//!
//! Branches are per lane. Within an instruction, a write is `select(guard, new, old)`, and an
//! effect takes the guard as its own.

mod alu;
mod company;
pub mod memory;
mod registers;
mod single;
mod stage;
mod surface;
mod system;
pub mod texture;
mod whole;

use rustc_hash::FxHashMap;
use shaderlift_ir::{Builder, Code, Diagnostic, Function, Interface, Stage, Value, Variables};

use crate::isa::{Condition, Instruction, Opcode, Predicate};
pub(crate) use registers::Usage;
pub use registers::{CONSTANT_READ, Flag, Variable};
pub use single::{Step, lift_step};
pub(crate) use stage::{multiplies, space_of, words_of};
pub(crate) use surface::{Identity, Place, Slot, Space, Surface};
pub(crate) use system::register as system_register;
pub(crate) use whole::{LiftedShader, build_shader, lift_shader};

/// The number of threads in a warp.
pub const WARP_SIZE: u32 = 32;

/// An instruction is lifted, or refused. [`Lifter::lift`] adds the offset.
pub(crate) type Lifted = Result<(), Diagnostic>;

/// What the meaning of an instruction depends on, apart from registers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Machine {
    pub stage: Stage,
    /// The constant buffer that holds the handles of bound textures.
    pub texture_handle_slot: u8,
}

/// The state of lifting: the function under construction, and what each register holds.
pub(crate) struct Lifter<'f> {
    pub b: Builder<'f>,
    pub machine: Machine,
    /// Whether the current instruction takes effect.
    pub guard: Value,
    pub variables: Variables,
    pub diagnostics: Vec<Diagnostic>,
    /// What the stage has declared.
    pub interface: Interface,
    /// Whether the current instruction's results depend on its operands where its guard is false.
    sees_other_lanes: bool,
    /// Whether the shader reads no flag but the carry, as most do.
    reads_only_carry: bool,
    /// The depth of the reconvergence stack, if the shader has votes that depend on it.
    depth: Option<u32>,
    usage: Usage,
    /// The words of constant buffers that the current block has read, by slot and offset.
    constants: FxHashMap<(u8, u32), Value>,
}

/// An empty function whose branches are per lane.
fn new_function(instructions: usize, blocks: usize) -> Function {
    let mut function = Function::with_room(WARP_SIZE, instructions, blocks);
    function.branches_per_lane = true;
    function
}

impl<'f> Lifter<'f> {
    /// Starts in the entry block, where every register is an `Op::Argument`.
    pub fn new(function: &'f mut Function, machine: Machine) -> Self {
        Lifter {
            b: Builder::new(function),
            machine,
            guard: Value::TRUE,
            variables: Variables::new(Slot::end(), Slot::type_of),
            diagnostics: Vec::new(),
            interface: Interface::default(),
            sees_other_lanes: false,
            reads_only_carry: false,
            depth: None,
            usage: Usage::default(),
            constants: FxHashMap::with_capacity_and_hasher(28, Default::default()),
        }
    }

    /// Makes an instruction the current one, and reads its guard.
    fn begin(&mut self, instruction: &Instruction) {
        self.b.offset = instruction.offset;
        self.variables.at(instruction.offset);
        self.guard = Value::TRUE;
        self.usage = Usage::default();
        if instruction.guard != Predicate::TRUE {
            self.guard = self.predicate(instruction.guard);
            self.usage.is_guarded = self.guard != Value::TRUE;
        }
        self.sees_other_lanes = match Unit::of(instruction.opcode) {
            Unit::Alu => crosses_lanes(instruction.opcode),
            unit => unit == Unit::Texture && self.machine.stage == Stage::Fragment,
        };
        if instruction.condition != Condition::T && Unit::of(instruction.opcode) == Unit::Control {
            let holds = self.test_flags(instruction.condition);
            self.guard = self.b.and(self.guard, holds);
        }
    }

    /// The same, only for what most instructions are: arithmetic within a lane, with no guard.
    #[inline(always)]
    fn begin_if_plain(&mut self, instruction: &Instruction) -> bool {
        let is_plain = instruction.guard == Predicate::TRUE
            && Unit::of(instruction.opcode) == Unit::Alu
            && !crosses_lanes(instruction.opcode)
            && !self.variables.is_watched();
        if is_plain {
            (self.b.offset, self.guard, self.sees_other_lanes) = (instruction.offset, Value::TRUE, false);
        }
        is_plain
    }

    /// Lifts the current instruction, if it means the same in every stage.
    #[inline]
    fn lift(&mut self, instruction: &Instruction) -> Lifted {
        match Unit::of(instruction.opcode) {
            Unit::Alu => alu::lift(self, instruction),
            Unit::Memory => memory::lift(self, instruction),
            Unit::Texture => texture::lift(self, instruction),
            Unit::Stage | Unit::Control | Unit::System => Ok(()),
        }
    }

    /// Adds a diagnostic about the current instruction. An error fails the translation.
    pub fn report(&mut self, diagnostic: Diagnostic) {
        self.diagnostics.push(diagnostic.at(self.b.offset));
    }
}

/// Whether an arithmetic instruction reads its operands in other lanes.
fn crosses_lanes(opcode: Opcode) -> bool {
    matches!(opcode, Opcode::SHFL | Opcode::FSWZADD)
}

/// The part of the machine that runs an instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unit {
    Alu,
    Memory,
    /// Textures and surfaces.
    Texture,
    /// Attributes and system registers, whose meaning depends on the stage.
    Stage,
    /// Jumps, the reconvergence stack, `EXIT` and `KIL`.
    Control,
    /// Barriers, and what manages the machine.
    System,
}

impl Unit {
    #[inline]
    pub const fn of(opcode: Opcode) -> Self {
        const UNITS: [Unit; Opcode::ALL.len()] = {
            let (mut units, mut index) = ([Unit::Alu; _], 0);
            while index < units.len() {
                units[index] = Unit::running(Opcode::ALL[index]);
                index += 1;
            }
            units
        };
        UNITS[opcode as usize]
    }

    const fn running(opcode: Opcode) -> Self {
        use Opcode::*;
        match opcode {
            TEX | TEXS | TLD | TLD4 | TLD4S | TLDS | TMML | TXA | TXD | TXQ | STP => Unit::Texture,
            SUATOM | SULD | SURED | SUST => Unit::Texture,
            ATOM | ATOMS | CCTL | CCTLL | CCTLT | MEMBAR | RED => Unit::Memory,
            LD | LDC | LDG | LDL | LDS | ST | STG | STL | STS => Unit::Memory,
            AL2P | ALD | AST | IPA | ISBERD | OUT | PIXLD | S2R | CS2R => Unit::Stage,
            BRA | BRK | BRX | CAL | CONT | EXIT | JCAL | JMP | JMX | KIL | LONGJMP => Unit::Control,
            PBK | PCNT | PEXIT | PLONGJMP | PRET | RET | SSY | SYNC => Unit::Control,
            B2R | BAR | BPT | DEPBAR | GETCRSPTR | GETLMEMBASE | IDE | LEPC | NOP => Unit::System,
            R2B | RAM | RTT | SAM | SETCRSPTR | SETLMEMBASE => Unit::System,
            _ => Unit::Alu,
        }
    }
}

/// The refusal of an instruction that has no translation.
pub(crate) fn unsupported(instruction: &Instruction) -> Diagnostic {
    let message = format!("this form of {} is not translated", instruction.opcode.name());
    Diagnostic::error(Code::UnsupportedInstruction, message)
        .help("report this instruction, so that it can be added")
}
