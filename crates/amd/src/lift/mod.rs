//! Lifts one machine instruction at a time into exact wave form.
//!
//! EXEC is one Boolean for each lane, and any other mask is the ballot that the hardware holds. A
//! VGPR write is `select(exec, new, old)`. Effects are guarded by EXEC, and scalar memory by true.

pub(crate) mod alu;
mod control;
mod export;
pub(crate) mod image;
mod interpolate;
mod machine;
pub(crate) mod memory;
mod registers;
mod single;
mod whole;

use shaderlift_ir::{Builder, Code, Diagnostic, Function, Variables};

use crate::isa::{Fields, Instruction};
pub use control::Transfer;
pub use export::{Message, Slot};
pub use interpolate::{Channel, Parameter, Term};
pub use machine::{FloatMode, Machine, PRIVATE_APERTURE, Rounding, SHARED_APERTURE};
pub use registers::Register;
pub use single::{Step, lift_step};
pub(crate) use whole::{Start, Starts, WaveShader, lift_shader};

/// An instruction is lifted, or refused. [`Lifter::lift`] adds the offset.
pub(crate) type Lifted = Result<(), Diagnostic>;

/// The state of lifting: the function under construction, and what each register holds.
pub(crate) struct Lifter<'f> {
    pub b: Builder<'f>,
    pub machine: Machine,
    pub variables: Variables,
    pub diagnostics: Vec<Diagnostic>,
    pub images: image::Accesses,
    /// What to add to an offset to get its distance in the guest from the entry point.
    displacement: u64,
}

impl<'f> Lifter<'f> {
    /// Starts in the entry block, where every register is an `Op::Argument`.
    pub fn new(function: &'f mut Function, machine: Machine) -> Self {
        Lifter {
            b: Builder::new(function),
            machine,
            variables: Variables::new(Register::COUNT, |variable| Register::from_variable(variable).ty()),
            diagnostics: Vec::new(),
            images: image::Accesses::default(),
            displacement: 0,
        }
    }

    pub fn wave_size(&self) -> u32 {
        self.machine.wave_size
    }

    pub fn wave64(&self) -> bool {
        self.machine.wave_size == 64
    }

    /// Lifts an instruction, and says where control goes. A refusal joins the diagnostics.
    #[inline]
    pub fn lift(&mut self, instruction: &Instruction) -> Transfer {
        self.b.offset = instruction.offset;
        self.variables.at(instruction.offset);
        self.dispatch(instruction).unwrap_or_else(|refusal| {
            self.report(refusal);
            Transfer::Next
        })
    }

    #[inline(always)]
    fn dispatch(&mut self, instruction: &Instruction) -> Result<Transfer, Diagnostic> {
        match &instruction.fields {
            Fields::Salu(salu) if control::handles(instruction) => {
                return control::lift(self, instruction, salu);
            }
            Fields::Salu(_) | Fields::Valu(_) => alu::lift(self, instruction)?,
            Fields::Smem(_) | Fields::Ds(_) | Fields::Buffer(_) | Fields::Flat(_) => {
                memory::lift(self, instruction)?;
            }
            Fields::Image(_) => image::lift(self, instruction)?,
            Fields::Interp(interp) => interpolate::lift(self, instruction, interp),
            Fields::Export(export) => export::lift(self, export),
        }
        Ok(Transfer::Next)
    }

    /// Adds a diagnostic about the current instruction. An error fails the translation.
    pub fn report(&mut self, diagnostic: Diagnostic) {
        self.diagnostics.push(diagnostic.at(self.b.offset));
    }
}

/// The refusal of an instruction that has no translation.
pub(crate) fn unsupported(instruction: &Instruction) -> Diagnostic {
    Diagnostic::error(
        Code::UnsupportedInstruction,
        format!("{} is not translated", instruction.opcode.name()),
    )
    .help("report this instruction, so that it can be added")
}
